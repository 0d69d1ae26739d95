\name{cp_individuals}
\alias{cp_individuals}
\alias{cp_beliefs}
\title{How people differ}
\description{
  Tables of single participants, from their own direct answers. On a service they need read-write access. A bundle
  never holds them.
}
\usage{
cp_individuals(x, item = NULL, lowest = NULL, highest = NULL)
cp_beliefs(x, item = NULL, crowd_share = NULL)
}
\arguments{
  \item{x}{Priors from \code{\link{cp_fit}} or \code{\link{cp_priors}}.}
  \item{item}{Only these items.}
  \item{lowest, highest}{How far an open bin reaches: one number, or numbers named by their items. By default
    the bins file says. Without that, its item has no \code{mean} or \code{sd}.}
  \item{crowd_share}{The share of the crowd's prior in \code{mixed}, by default 0.02.}
}
\value{
  A data frame that ends with the items' factors. \code{participant} is the uploaded id, as text.

  \code{cp_individuals} has a row for each participant and item: \code{mean} and \code{sd} on the item's number line,
  \code{mean_bin} and \code{sd_bin} in bin numbers, \code{entropy} in nats, \code{flagged} and \code{flags}. Where the
  answers give no such number it is \code{NA}, and \code{note} says why.

  \code{cp_beliefs} has a row for each participant, item and bin: their \code{own} probability, and that \code{mixed}
  with the crowd's prior, which has no zeros.
}
\examples{
\dontrun{
people <- merge(cp_individuals(priors, item = "watch", highest = 1000), read.csv("ages.csv"))
summary(lm(mean ~ age, people))
}
}

\name{cp_ask}
\alias{cp_ask}
\alias{cp_contrast}
\title{Questions and contrasts}
\description{
  \code{cp_ask} puts a question to every item. \code{cp_contrast} compares items, under the default model from the
  participants' own answers. On a bundle from \code{\link{cp_load}}, which has no answers, its interval
  is from the draws.
}
\usage{
cp_ask(x, question, ...)
cp_contrast(x, question = "mean", ..., weights = NULL)
}
\arguments{
  \item{x}{Priors from \code{\link{cp_fit}}, \code{\link{cp_priors}} or \code{\link{cp_load}}. Filtered priors answer
    for the items that are left.}
  \item{question}{\code{"mean"}, \code{"sd"}, \code{"probability"}, \code{"quantiles"} or \code{"bins"}. For \code{cp_ask} also
    \code{"plan"}, \code{"stand-in"}, or a difference such as \code{"difference/mean"}.}
  \item{...}{The question's parameters, such as \code{item}, \code{at_least}, \code{p}, \code{edges}, \code{highest},
    \code{participants} and \code{mass}. For a contrast also \code{factor}, \code{level}, \code{other_level},
    \code{by} and \code{over}. \code{lowest} and \code{highest} are one number, or numbers named by their items.}
  \item{weights}{In place of a factor, numbers named by their items.}
}
\value{
  A data frame with the estimates, their HDIs and the items' factors. A contrast over all items comes first, and then
  one for each level of \code{by}. Its \code{basis} and \code{note} say what it was worked out from.
}
\examples{
\dontrun{
cp_ask(priors, "mean", highest = c(watch = 1000, commute = 150))
cp_ask(priors, "quantiles", p = c(0.1, 0.9))
cp_contrast(priors, factor = "weather", level = "storm", other_level = "calm", by = "route")
}
}

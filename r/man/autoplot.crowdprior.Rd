\name{autoplot.crowdprior}
\alias{autoplot.crowdprior}
\title{A figure for an article}
\description{
  Gives a ggplot with a panel for each item, in which the levels of one factor stand side by side. Bars are the bins'
  probabilities, lines their HDIs, and circles the plain averages of sliders. It needs the package \pkg{ggplot2}.
}
\usage{
\method{autoplot}{crowdprior}(object, item = unique(object$item), factor = NULL,
         separate = FALSE, ...)
}
\arguments{
  \item{object}{Priors, or some of their rows.}
  \item{item}{Only these items, in this order.}
  \item{factor}{The factor whose levels share a panel. They must have the same bins. By default that with the fewest
    levels, from 2 to 6.}
  \item{separate}{Whether to give every item a panel of its own.}
  \item{...}{Passed to \code{facet_wrap}, such as \code{ncol}.}
}
\value{
  A ggplot, to which themes, scales and labels can be added.
}
\examples{
\dontrun{
library(ggplot2)
ggsave("figure.pdf", autoplot(priors), width = 7, height = 3)
}
}

\name{plot.crowdprior}
\alias{plot.crowdprior}
\title{Plot priors}
\description{
  Draws a panel for each item, twelve to a page. Bars are the bins' probabilities, lines their HDIs, and circles the
  mean sliders. The first and the last bin are always labelled. For an article, see
  \code{\link{autoplot.crowdprior}}.
}
\usage{
\method{plot}{crowdprior}(x, item = unique(x$item), col = "#9ecae1", ...)
}
\arguments{
  \item{x}{Priors, or some of their rows.}
  \item{item}{Only these items.}
  \item{col}{The bars' colour.}
  \item{...}{Passed to \code{\link[graphics]{barplot}}.}
}
\value{
  \code{x}, invisibly.
}

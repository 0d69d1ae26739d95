\name{cp_draws}
\alias{cp_draws}
\title{Draws of the priors}
\description{
  Gives draws that are joint across items: the same \code{draw} of two items belongs together. Run a model on each,
  and its predictions have intervals.
}
\usage{
cp_draws(x, n = 500, item = NULL, ..., values = FALSE)
}
\arguments{
  \item{x}{Priors from \code{\link{cp_fit}}, \code{\link{cp_priors}} or \code{\link{cp_load}}.}
  \item{n}{How many draws. A fit that has fewer gives all that it has.}
  \item{item}{Only these items.}
  \item{...}{\code{edges}, \code{lowest} and \code{highest}, for other bins than the study's.}
  \item{values}{With a bundle or a fit made here, whether an item that rests on numbers gets a row for each value that people gave, and
    for each span, in place of each bin. A span's mass is even between \code{lower} and \code{upper}.}
}
\value{
  A data frame with a row for each item, draw and bin: its \code{probability}, label and bounds, and the item's factors.
}
\examples{
\dontrun{
draws <- cp_draws(cp_load("example.zip"), item = "watch")
quantile(with(draws, tapply(probability * (lower >= 250), draw, sum)), c(0.025, 0.975))
}
}

\name{cp_export}
\alias{cp_export}
\title{Save priors for another program}
\description{
  Writes the priors for Stan, WebPPL, NumPy or ArviZ.
}
\usage{
cp_export(x, format, ..., file = format)
}
\arguments{
  \item{x}{Priors from \code{\link{cp_fit}}, \code{\link{cp_priors}} or \code{\link{cp_load}}.}
  \item{format}{\code{"stan.json"}, \code{"priors.wppl"}, \code{"priors.csv"}, \code{"draws.csv"}, \code{"draws.npz"},
    \code{"posterior.nc"}, or \code{"density.json"} for a model that goes on learning the priors.}
  \item{...}{\code{item}, \code{edges}, \code{lowest}, \code{highest}, and \code{n}, the number of draws.}
  \item{file}{Where to save it. A file that is there is replaced.}
}
\value{
  The path, invisibly.
}
\examples{
\dontrun{
cp_export(priors, "density.json", item = "watch")
}
}

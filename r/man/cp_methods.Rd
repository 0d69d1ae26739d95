\name{cp_methods}
\alias{cp_methods}
\title{The methods paragraph}
\description{
  Writes a paragraph for an article, with this fit's own numbers and exclusions, and then its references. It is about
  the whole fit, also where the priors are filtered.
}
\usage{
cp_methods(x)
}
\arguments{
  \item{x}{Priors from \code{\link{cp_fit}}, \code{\link{cp_priors}} or \code{\link{cp_load}}.}
}
\value{
  One string.
}
\examples{
\dontrun{
writeLines(cp_methods(priors), "methods.txt")
}
}

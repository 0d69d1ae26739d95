\name{cp_priors}
\alias{cp_priors}
\alias{cp_publish}
\alias{cp_save}
\alias{cp_load}
\title{Fetch, publish, save and load priors}
\description{
  \code{cp_priors} fetches a fit's priors from a service, and \code{cp_publish} gives them a name and a version. \code{cp_save}
  writes the fit's bundle, one file that can go with a paper, and \code{cp_load} reads it with no service.
}
\usage{
cp_priors(source, mass = NULL, url = Sys.getenv("CROWDPRIOR_URL"))
cp_publish(x, name)
cp_save(x, file)
cp_load(file)
}
\arguments{
  \item{source}{A fit's id, a name, or \code{"name@version"}.}
  \item{mass}{The share that an HDI holds, by default 0.95.}
  \item{url}{The service's address. A token is read from the variable \env{CROWDPRIOR_TOKEN}.}
  \item{x}{Priors from \code{cp_priors} or \code{\link{cp_fit}}.}
  \item{name}{The name to publish under.}
  \item{file}{A path. \code{cp_save} replaces a file that is there, and \code{cp_load} takes a URL too.}
}
\value{
  \code{cp_priors} and \code{cp_load} give a data frame of class \code{crowdprior}, with a row for each item and bin:
  its label and bounds, \code{probability}, the HDI, and the item's factors. Its attribute \code{"source"} is the
  fit's id or the pinned version. From a bundle, the attribute \code{"fit"} has the lineage and diagnostics.

  \code{cp_publish} gives \code{"name@version"}, and \code{cp_save} the path.
}
\examples{
\dontrun{
cp_save(cp_priors("example@1"), "example.zip")
priors <- cp_load("example.zip")
}
}

\name{cp_fit}
\alias{cp_fit}
\alias{cp_dry_run}
\alias{cp_flags}
\alias{crowdprior}
\title{Fit a study}
\description{
  \code{cp_fit} sends a study to a service, waits for its fit, and gives the priors. \code{cp_dry_run} only shows
  how the study is understood, and stores nothing. \code{cp_flags} lists the fitted participants who were careless.
}
\usage{
cp_fit(responses, bins = NULL, ..., participants = NULL, settings = NULL,
       progress = interactive(), url = Sys.getenv("CROWDPRIOR_URL"))
cp_dry_run(responses, bins = NULL, ..., participants = NULL,
           url = Sys.getenv("CROWDPRIOR_URL"))
cp_flags(x)
}
\arguments{
  \item{x}{Priors from a service. It needs read-write access.}
  \item{responses}{A data frame, paths of files, or a list of either.}
  \item{bins}{The bins, as a data frame or a path.}
  \item{...}{The service's other fields: \code{model}, \code{seed}, \code{exclude}, \code{exclude_flagged} (kinds
    of flag, such as \code{c("random", "level")}), and options for reading, such as
    \code{item_column = c("route", "weather")}.}
  \item{participants}{Each participant's group, as a data frame or a path.}
  \item{settings}{The model's settings, such as \code{list(draws = 1000)}.}
  \item{progress}{Whether to show a progress bar.}
  \item{url}{The service's address. A token is read from the variable \env{CROWDPRIOR_TOKEN}.}
}
\details{
  Every refusal in this package is an error of class \code{crowdprior_error}. One from the service has its
  explanation, its \code{status}, and \code{errors}, a data frame with each fault's file, row and column.
}
\value{
  \code{cp_fit} gives what \code{\link{cp_priors}} gives, with the fit's record as the attribute \code{"fit"}.
  \code{cp_dry_run} gives a list. \code{cp_flags} gives a data frame with a row for each flag: the
  \code{participant}, their \code{label} in the report, the \code{kind} and the \code{cause}.
}
\examples{
\dontrun{
priors <- cp_fit("responses.csv", "bins.csv", url = "http://127.0.0.1:8000")
plot(priors)
}
}

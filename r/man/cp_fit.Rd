\name{cp_fit}
\alias{cp_fit}
\alias{cp_dry_run}
\alias{cp_flags}
\alias{cp_report}
\alias{crowdprior}
\title{Fit a study}
\description{
  \code{cp_fit} fits a study and gives the priors. \code{cp_dry_run} only shows how the study is understood.
  \code{cp_flags} lists the fitted participants who were careless, and \code{cp_report} saves the fit's report.
}
\usage{
cp_fit(responses, bins = NULL, ..., participants = NULL, settings = NULL,
       progress = interactive(), url = Sys.getenv("CROWDPRIOR_URL"))
cp_dry_run(responses, bins = NULL, ..., participants = NULL,
           url = Sys.getenv("CROWDPRIOR_URL"))
cp_flags(x)
cp_report(x, file = "report.html")
}
\arguments{
  \item{x}{Priors from \code{cp_fit}, or from a service with read-write access.}
  \item{file}{Where to save the report. A file that is there is replaced.}
  \item{responses}{A data frame, paths of files, or a list of either.}
  \item{bins}{The bins, as a data frame or a path.}
  \item{...}{Further choices: \code{model}, \code{seed}, \code{exclude}, \code{exclude_flagged} (kinds
    of flag, such as \code{c("random", "level")}), and options for reading, such as
    \code{item_column = c("route", "weather")}.}
  \item{participants}{Each participant's group, as a data frame or a path.}
  \item{settings}{The model's settings, such as \code{list(draws = 1000)}.}
  \item{progress}{Whether to show a progress bar.}
  \item{url}{A service's address. With none, the study is fitted on this machine. A token is read from the variable \env{CROWDPRIOR_TOKEN}.}
}
\details{
  With no address the work is done by the command \command{crowdprior}, which is looked for on the \env{PATH}, or at
  \env{CROWDPRIOR_COMMAND}. The answers then stay in memory for contrasts, and are not saved with the priors.

  Every refusal in this package is an error of class \code{crowdprior_error}. One of a study or a question has its
  explanation, its \code{status}, and \code{errors}, a data frame with each fault's file, row and column.
}
\value{
  \code{cp_fit} gives what \code{\link{cp_priors}} gives, with the fit's record as the attribute \code{"fit"}.
  \code{cp_dry_run} gives a list. \code{cp_flags} gives a data frame with a row for each flag: the
  \code{participant}, their \code{label} in the report, the \code{kind} and the \code{cause}.
}
\examples{
\dontrun{
priors <- cp_fit("responses.csv", "bins.csv")
plot(priors)
}
}

# Fit a study, on this machine or on a service.

cp_fit <- function(responses, bins = NULL, ..., participants = NULL, settings = NULL, progress = interactive(),
                   url = Sys.getenv("CROWDPRIOR_URL")) {
  options <- study_options(list(..., settings = settings))
  files <- study_files(responses, bins, participants, private_folder())
  priors <- if (is_address(url)) fit_there(files, options, progress, url) else fit_here(files, options, progress)
  for (note in attr(priors, "fit")$notes) message("Note: ", note)
  priors
}

cp_dry_run <- function(responses, bins = NULL, ..., participants = NULL, url = Sys.getenv("CROWDPRIOR_URL")) {
  options <- study_options(list(...))
  files <- study_files(responses, bins, participants, private_folder())
  if (is_address(url)) {
    return(upload(service_request(url, "datasets", list(dry_run = TRUE)), files, options))
  }
  run_fit(files, options, "--dry-run")
}

cp_publish <- function(x, name) {
  origin <- whole_origin(x, "A published version")
  if (!on_service(origin)) {
    refuse("Publishing needs a service. Give cp_fit its url, or keep these priors in a file with cp_save.")
  }
  request <- service_request(origin$url, c("priors", name)) |>
    httr2::req_body_json(list(fit = origin$fit)) |>
    httr2::req_method("PUT")
  version <- json_of(perform(request))
  for (note in version$notes) message(note)
  paste0(version$name, "@", version$version)
}

is_address <- function(url) {
  !is.null(url) && !identical(url, "")
}

fit_here <- function(files, options, progress) {
  bundle <- file.path(private_folder(), "bundle.zip")
  fitted <- run_fit(files, options, c(paste0("--save=", bundle), if (progress) "--progress"))
  priors <- cp_load(bundle)
  attr(priors, "origin")$study <- kept_study(files, options)
  structure(priors, fit = fitted$fit)
}

run_fit <- function(files, options, flags) {
  flags <- c(flags, "--json", study_flags(files, options, private_folder()))
  from_json(run_command("fit", flags, files[names(files) == "responses"]))
}

fit_there <- function(files, options, progress, url) {
  fit <- wait_for(upload(service_request(url, "fits"), files, options), url, progress)
  structure(cp_priors(fit$id, url = url), fit = fit)
}

upload <- function(request, files, options) {
  parts <- c(lapply(files, curl::form_file), options = options)
  json_of(perform(do.call(httr2::req_body_multipart, c(list(request), parts))))
}

# Give the fit once it has succeeded.
wait_for <- function(fit, url, progress) {
  if (progress) {
    bar <- utils::txtProgressBar(style = 3, file = stderr())
    on.exit(close(bar))
  }
  while (fit$state %in% c("queued", "running")) {
    fit <- json_of(perform(service_request(url, c("fits", fit$id), list(wait = 1), restarting = TRUE)))
    if (progress) utils::setTxtProgressBar(bar, fit$progress)
  }
  if (fit$state != "succeeded") {
    refuse(sprintf("Fit %s failed. %s", fit$id, fit$error), fit = fit)
  }
  fit
}

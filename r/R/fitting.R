# Send a study to a service, and wait for its fit.

cp_fit <- function(responses, bins = NULL, ..., participants = NULL, settings = NULL, progress = interactive(),
                   url = Sys.getenv("CROWDPRIOR_URL")) {
  choices <- list(...)
  if (length(settings)) {
    choices$settings <- jsonlite::toJSON(as.list(settings), auto_unbox = TRUE, digits = NA)
  }
  tables <- list(responses = responses, bins = bins, participants = participants)
  fit <- wait_for(upload(service_request(url, "fits"), tables, choices), url, progress)
  for (note in fit$notes) message("Note: ", note)
  structure(cp_priors(fit$id, url = url), fit = fit)
}

cp_dry_run <- function(responses, bins = NULL, ..., participants = NULL, url = Sys.getenv("CROWDPRIOR_URL")) {
  tables <- list(responses = responses, bins = bins, participants = participants)
  upload(service_request(url, "datasets", list(dry_run = TRUE)), tables, list(...))
}

cp_flags <- function(x) {
  origin <- service_of(x, "Listing flags")
  request <- service_request(origin$url, c("fits", origin$fit, "checks"), list(wait = 60), restarting = TRUE)
  checks <- jsonlite::parse_json(httr2::resp_body_string(perform(request), "UTF-8"))
  if (is.null(checks$too_short_to_tell)) {
    refuse("This fit is from a release that had no such flags. Fit the study again.")
  }
  rows <- list(data.frame(participant = character(), label = character(), kind = character(), cause = character()))
  for (one in checks$participants) {
    for (flag in one$flags) {
      rows <- c(rows, list(data.frame(participant = one$id, label = one$label, kind = flag$kind, cause = flag$cause)))
    }
  }
  do.call(rbind, rows)
}

cp_publish <- function(x, name) {
  origin <- service_of(x, "Publishing")
  request <- service_request(origin$url, c("priors", name)) |>
    httr2::req_body_json(list(fit = origin$fit)) |>
    httr2::req_method("PUT")
  version <- json_of(perform(request))
  for (note in version$notes) message(note)
  paste0(version$name, "@", version$version)
}

# Post tables, of which each field may have several, with these choices.
upload <- function(request, tables, choices) {
  dir.create(folder <- tempfile())
  on.exit(unlink(folder, recursive = TRUE))
  parts <- as_fields(choices)
  for (field in names(tables)) {
    several <- if (is.data.frame(tables[[field]])) tables[field] else as.list(tables[[field]])
    for (number in seq_along(several)) {
      file <- as_file(several[[number]], file.path(folder, sprintf("%s %d.csv", field, number)))
      parts <- c(parts, structure(list(curl::form_file(file)), names = field))
    }
  }
  json_of(perform(do.call(httr2::req_body_multipart, c(list(request), parts))))
}

# Give a table's path, having written a data frame to `spare`.
as_file <- function(table, spare) {
  if (is.data.frame(table)) {
    write_table(table, spare)
    return(spare)
  }
  if (!is.character(table) || !utils::file_test("-f", table)) {
    refuse(sprintf("%s is neither a data frame nor a file.", toString(table, width = 200)))
  }
  table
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

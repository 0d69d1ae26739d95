# A study's tables as files, and keeping them for the questions that need the answers.

# Give the tables' paths, named by their fields, having written any data frames into `folder`.
study_files <- function(responses, bins, participants, folder) {
  tables <- list(responses = responses, bins = bins, participants = participants)
  files <- character()
  for (field in names(tables)) {
    several <- if (is.data.frame(tables[[field]])) tables[field] else as.list(tables[[field]])
    for (number in seq_along(several)) {
      file <- as_file(several[[number]], file.path(folder, sprintf("%s %d.csv", field, number)))
      files <- c(files, rlang::set_names(file, field))
    }
  }
  if (!"responses" %in% names(files)) {
    refuse("responses is empty. Give one file or more. If a pattern found none, check it.")
  }
  files
}

# Give a table's path, having written a data frame to `spare`.
as_file <- function(table, spare) {
  if (is.data.frame(table)) {
    return(write_table(table, spare))
  }
  if (!rlang::is_string(table) || !utils::file_test("-f", table)) {
    refuse(sprintf("%s is neither a data frame nor a file.", toString(table, width = 200)))
  }
  # The name stays, even a link's, since it may say who answered.
  file.path(normalizePath(dirname(table)), basename(table))
}

# Keep a study in memory. R does not save what a weak reference holds, so saveRDS(priors) gives no answers away.
kept_study <- function(files, options) {
  key <- new.env(parent = emptyenv())
  list(files = files, options = options, key = key, contents = rlang::new_weakref(key, lapply(files, read_bytes)))
}

# Write a kept study into `folder`, and give the paths. Priors from an earlier session have only the original paths.
restored_files <- function(study, folder) {
  contents <- rlang::wref_value(study$contents)
  if (is.null(contents) && !all(file.exists(study$files))) {
    refuse(paste(
      "This needs the participants' answers, which are not saved with the priors, and their files are gone.",
      "Run cp_fit again, which gives the same priors."
    ))
  }
  files <- study$files
  for (number in seq_along(contents)) {
    dir.create(file.path(folder, number))
    files[number] <- write_whole(contents[[number]], file.path(folder, number, basename(files[number])))
  }
  files
}

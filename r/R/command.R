# With no service, the command `crowdprior` does the work. It is run with no shell, so text stays text.

INTERRUPTED <- 130
HOW_TO_INSTALL <- paste(
  "In a clone of crowdprior, run `make install`, and add the line",
  "CROWDPRIOR_COMMAND=/path/to/the/clone/.venv/bin/crowdprior to ~/.Renviron. Or name a service with url."
)

find_command <- function() {
  name <- Sys.getenv("CROWDPRIOR_COMMAND")
  name <- if (nzchar(name)) path.expand(name) else "crowdprior"
  path <- unname(Sys.which(name))
  if (!nzchar(path)) {
    refuse(sprintf("With no service this needs the command %s, which was not found. %s", name, HOW_TO_INSTALL))
  }
  path
}

# Run a command with options and then arguments, and give the bytes that it printed.
run_command <- function(command, options, arguments) {
  refusal <- file.path(private_folder(), "refusal.json")
  # The empty address overrides CROWDPRIOR_URL, so that nothing is sent anywhere.
  words <- c(paste0("--refusal=", refusal), command, "--url=", options, "--", arguments)
  printed <- rawConnection(raw(), "wb")
  on.exit(close(printed), add = TRUE)
  said <- raw()
  # Progress is shown as it comes. An error is raised instead.
  show <- function(part) {
    said <<- c(said, part)
    if (!length(grepRaw("(Error|Usage): ", said))) cat(as_utf8(part), file = stderr())
  }
  code <- sys::exec_wait(find_command(), words, std_out = printed, std_err = show, std_in = FALSE)
  if (code == INTERRUPTED) {
    # The command took R's Ctrl-C. A loop with try() must stop too.
    rlang::interrupt()
  }
  if (code != 0) {
    refuse_as_command(refusal, as_utf8(said))
  }
  rawConnectionValue(printed)
}

refuse_as_command <- function(refusal, said) {
  if (file.exists(refusal)) {
    problem <- from_json(read_bytes(refusal))
    refuse(problem$detail, status = problem$status, errors = problem$errors, fit = problem$fit)
  }
  if (grepl("No such (command|option.{1,3}--refusal)", said)) {
    refuse(paste("The command crowdprior is older than this package.", HOW_TO_INSTALL))
  }
  if (!grepl("Error: ", said)) {
    refuse("The command crowdprior was stopped before it had finished. The machine may have run out of memory.")
  }
  message <- trimws(sub("(?s)^.*?Error: ", "", said, perl = TRUE))
  # Speak of R's arguments, not of the command's options.
  options <- gregexpr("--[a-z-]+", message)
  as_argument <- function(option) chartr("-", "_", substring(option, 3))
  regmatches(message, options) <- lapply(regmatches(message, options), as_argument)
  refuse(message)
}

as_options <- function(query) {
  fields <- as_fields(query)
  sprintf("--%s=%s", chartr("_", "-", names(fields)), fields)
}

# Run a command on priors that are not on a service. `last` follows their files.
run_on_bundle <- function(origin, command, options, last = NULL, with_answers = FALSE) {
  folder <- private_folder()
  bundle <- write_whole(origin$bundle, file.path(folder, "bundle.zip"))
  if (!with_answers || is.null(origin$study)) {
    return(run_command(command, options, c(bundle, last)))
  }
  files <- restored_files(origin$study, folder)
  options <- c(options, study_flags(files, origin$study$options, folder))
  run_command(command, options, c(bundle, files[names(files) == "responses"], last))
}

# The same for a command that writes a file, whose bytes it gives.
written_by <- function(origin, command, options, ...) {
  file <- file.path(private_folder(), "written")
  run_on_bundle(origin, command, c(options, paste0("--out=", file)), ...)
  read_bytes(file)
}

# Give all of a study but its responses. The options go in a file, since anyone on a machine can read a command line.
study_flags <- function(files, options, folder) {
  others <- files[names(files) != "responses"]
  file <- write_whole(charToRaw(enc2utf8(options)), file.path(folder, "options.json"))
  c(sprintf("--%s=%s", names(others), others), paste0("--options=", file))
}

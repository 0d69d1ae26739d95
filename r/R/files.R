# Reading and writing files.

read_bytes <- function(file) {
  readBin(file, "raw", file.size(file))
}

# Write a file. One that is there is replaced only when the new one is whole.
write_whole <- function(content, file) {
  target <- normalizePath(file, mustWork = FALSE)
  partial <- tempfile(".partial-", tmpdir = dirname(target))
  force(content)
  on.exit(unlink(partial))
  # On a full disk, R only warns.
  cause <- tryCatch(
    {
      writeBin(content, partial)
      if (file.exists(target)) Sys.chmod(partial, file.mode(target), use_umask = FALSE)
      if (file.size(partial) == length(content) && file.rename(partial, target)) NULL else "the disk may be full"
    },
    warning = conditionMessage
  )
  if (!is.null(cause)) {
    refuse(sprintf("%s was not written: %s.", file, cause))
  }
  invisible(file)
}

# Make a folder that only this user can read, and remove it when the calling function ends, however it ends.
private_folder <- function(caller = parent.frame()) {
  folder <- tempfile("crowdprior-", tmpdir = tempdir(check = TRUE))
  dir.create(folder, mode = "0700")
  do.call(on.exit, list(call("unlink", folder, recursive = TRUE), add = TRUE), envir = caller)
  folder
}

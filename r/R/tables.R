# Data frames to and from CSV.

WHOLE_NUMBERS <- c(
  "bin", "column", "chains", "draws", "columns", "participants", "pilot_participants", "items", "items_left_out"
)
NUMBERS <- c(
  "lower", "upper", "p", "mean", "probability", "hdi_lower", "hdi_upper", "hdi_mass", "probability_greater",
  "mean_slider", "mean_width", "pilot_mean_width", "mass", "error", "value",
  "sd", "mean_bin", "sd_bin", "entropy", "own", "mixed"
)

# Read one of crowdprior's tables. Items, labels and levels stay text, so that "NA" and "007" are as they were.
read_table <- function(...) {
  table <- utils::read.csv(..., colClasses = "character", na.strings = "", check.names = FALSE, encoding = "UTF-8")
  names(table) <- unescaped(names(table))
  table[] <- Map(typed, table, names(table))
  table
}

typed <- function(text, column) {
  numbers <- suppressWarnings(as.numeric(text))
  # A factor may have the name of a column of numbers.
  if (column %in% c(NUMBERS, WHOLE_NUMBERS) && identical(is.na(numbers), is.na(text))) {
    return(if (column %in% WHOLE_NUMBERS) as.integer(numbers) else numbers)
  }
  if (column %in% c("fits", "flagged") && all(text %in% c("True", "False"))) as.logical(text) else unescaped(text)
}

# Take off the apostrophe that keeps a spreadsheet from running text as a formula.
unescaped <- function(text) {
  sub("^'('*[-=+@\t\r])", "\\1", text)
}

# Write a data frame as UTF-8 in any locale, which write.csv does not.
write_table <- function(table, file) {
  if (!all(vapply(table, function(column) is.atomic(column) && is.null(dim(column)), TRUE))) {
    refuse("A data frame with a list or a matrix for a column cannot be sent. Unnest that column, or drop it.")
  }
  quoted <- function(values) sprintf("\"%s\"", gsub("\"", "\"\"", as_text(values), fixed = TRUE))
  rows <- do.call(paste, c(unname(lapply(table, quoted)), sep = ","))
  writeLines(c(paste(quoted(names(table)), collapse = ","), rows), file, useBytes = TRUE)
}

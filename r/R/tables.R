# Data frames to and from CSV and JSON.

WHOLE_NUMBERS <- c(
  "bin", "column", "chains", "draws", "columns", "participants", "pilot_participants", "participants_per_item",
  "items", "items_left_out"
)
NUMBERS <- c(
  "lower", "upper", "p", "mean", "probability", "hdi_lower", "hdi_upper", "hdi_mass", "probability_greater",
  "mean_slider", "mean_width", "pilot_mean_width", "mass", "error", "value",
  "sd", "mean_bin", "sd_bin", "entropy", "own", "mixed",
  "at_least", "at_most", "lowest", "highest", "other_lowest", "other_highest",
  "effect", "power", "wanted_power", "wanted_width", "pilot_mean"
)

# Read one of crowdprior's tables. Items, labels and levels stay text, so that "NA" and "007" are as they were.
read_table <- function(...) {
  table <- utils::read.csv(..., colClasses = "character", na.strings = "", check.names = FALSE, encoding = "UTF-8")
  names(table) <- unescaped(names(table))
  table[] <- Map(typed, table, names(table))
  table
}

from_csv <- function(content) {
  read_table(text = as_utf8(content))
}

from_json <- function(content, simplify = TRUE) {
  jsonlite::parse_json(as_utf8(content), simplifyVector = simplify)
}

as_utf8 <- function(content) {
  text <- rawToChar(content)
  Encoding(text) <- "UTF-8"
  text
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
  Map(check_digits, table, sprintf("The column '%s'", names(table)))
  quoted <- function(values) sprintf("\"%s\"", gsub("\"", "\"\"", as_text(values), fixed = TRUE))
  rows <- do.call(paste, c(unname(lapply(table, quoted)), sep = ","))
  lines <- c(paste(quoted(names(table)), collapse = ","), rows)
  write_whole(charToRaw(paste0(lines, "\n", collapse = "")), file)
}

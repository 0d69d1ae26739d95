# R's values as the service and the command read them. Nothing that a user gave is dropped on the way.

REACHES <- c("lowest", "highest", "other_lowest", "other_highest")
# A question's arguments that take several values.
LISTS <- c("item", "p", "edges", "by", "weights")
# Options for reading that are written as name=value.
PAIRS <- c("where", "require", "levels", "task_names")
# Above this, a double no longer holds every whole number.
LARGEST_EXACT <- 2^53

# R's own conversions round to 7 or 15 digits, or write 100000 as 1e+05.
as_text <- function(values) {
  if (is.numeric(values) && !inherits(values, "integer64")) {
    numbers <- as.double(values)
    # A whole number may be an id, and keeps every digit. In others, those past 15 are the noise of 0.1 + 0.2.
    is_long <- numbers == round(numbers) & abs(numbers) >= 1e15 & abs(numbers) <= LARGEST_EXACT
    text <- sprintf("%.15g", numbers)
    text[which(is_long)] <- sprintf("%.0f", numbers[which(is_long)])
  } else {
    text <- enc2utf8(as.character(values))
  }
  replace(text, is.na(values), "")
}

# Refuse ids that were read as doubles and are too long for them, since two people may have become one.
check_digits <- function(values, what) {
  if (!is.double(values) || inherits(values, "integer64")) {
    return()
  }
  sizes <- abs(as.double(values[is.finite(values)]))
  # Ids are all long, and unlike an answer such as 1e20 they are not round.
  too_long <- sizes[sizes >= LARGEST_EXACT]
  if (any(as.double(sprintf("%.15g", too_long)) != too_long) && mean(sizes >= 1e15) > 0.5) {
    refuse(paste(
      what, "has numbers that are too long for R, which has changed their last digits. Read them as text, as with",
      "read.csv(colClasses = \"character\"), or give the file's path."
    ))
  }
}

# Give the arguments that are not NULL, each of which must have a name of its own.
named_once <- function(arguments) {
  if (!all(nzchar(rlang::names2(arguments)))) {
    refuse("Further arguments need names, such as highest = 1000.")
  }
  arguments <- Filter(Negate(is.null), arguments)
  if (anyDuplicated(names(arguments))) {
    refuse(sprintf("%s is given twice.", names(arguments)[anyDuplicated(names(arguments))]))
  }
  arguments
}

# Turn a question's arguments into named text, in which one with several values is repeated.
as_fields <- function(arguments) {
  arguments <- named_once(arguments)
  fields <- Map(as_field, arguments, names(arguments))
  structure(as.character(unlist(fields, use.names = FALSE)), names = rep(names(fields), lengths(fields)))
}

as_field <- function(values, name) {
  if (!length(values)) {
    refuse(sprintf("%s is empty. Give a value, or leave it out.", name))
  }
  if (name %in% REACHES && !is.null(names(values))) {
    return(reach_by_item(values, name))
  }
  values <- unlist(values)
  if (length(values) > 1 && name %in% REACHES) {
    refuse(sprintf("%s has several numbers, so name each by its item, as in c(watch = 1000, commute = 150).", name))
  }
  if (length(values) > 1 && !name %in% LISTS) {
    refuse(sprintf("%s takes one value, and was given %d.", name, length(values)))
  }
  if (is.logical(values)) tolower(as_text(values)) else as_text(values)
}

# Write reaches as JSON, which is safe for any item's name. jsonlite would rename an item that stands twice.
reach_by_item <- function(values, name) {
  items <- rlang::names2(values)
  if (!all(nzchar(items)) || anyDuplicated(items) || any(lengths(values) != 1)) {
    refuse(sprintf("%s must have one number for each item that it names, as in c(watch = 1000, commute = 150).", name))
  }
  as.character(jsonlite::toJSON(lapply(values, as_text), auto_unbox = TRUE))
}

# Write a fit's choices and its options for reading as one JSON object.
study_options <- function(arguments) {
  arguments <- Filter(length, named_once(arguments))
  options <- rlang::set_names(Map(as_option, arguments, names(arguments)), rlang::names2(arguments))
  as.character(jsonlite::toJSON(options, auto_unbox = TRUE, digits = NA))
}

as_option <- function(values, name) {
  if (name == "settings") {
    return(as.list(values))
  }
  if (name == "seed" && is.numeric(values)) {
    return(values)
  }
  if (name == "exclude") {
    return(I(participant_ids(values)))
  }
  values <- unlist(values)
  text <- if (is.logical(values)) tolower(as_text(values)) else as_text(values)
  names <- rlang::names2(values)
  if (name %in% PAIRS) ifelse(nzchar(names), paste0(names, "=", text), text) else text
}

participant_ids <- function(ids) {
  if (is.data.frame(ids) && ncol(ids) > 1) {
    refuse("exclude is a table. Give the one column that has the participants' ids.")
  }
  if (is.list(ids)) {
    return(unlist(lapply(ids, participant_ids), use.names = FALSE))
  }
  check_digits(ids, "exclude")
  setdiff(as_text(ids), "")
}

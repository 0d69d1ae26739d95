# Priors are a data frame that remembers its origin: a service's `url`, or a `bundle`, with its `study` if fitted here.

# `served` has each item's whole prior.
as_priors <- function(table, served, origin) {
  units <- vapply(served, function(prior) toString(prior[["unit"]]), "")
  origin <- c(origin, list(fit = table$fit[1], bins = table, units = units))
  structure(table, origin = origin, source = origin$source, class = c("crowdprior", "data.frame"))
}

# subset() and dplyr's verbs on groups would drop the attributes.
`[.crowdprior` <- function(x, ...) keeping_origin(NextMethod(), x)
group_by.crowdprior <- function(.data, ...) keeping_origin(NextMethod(), .data)
ungroup.crowdprior <- function(x, ...) keeping_origin(NextMethod(), x)
dplyr_row_slice.crowdprior <- function(data, i, ...) keeping_origin(NextMethod(), data)
dplyr_col_modify.crowdprior <- function(data, cols) keeping_origin(NextMethod(), data)

keeping_origin <- function(part, whole) {
  if (is.data.frame(part)) {
    for (name in c("origin", "source", "fit")) attr(part, name) <- attr(whole, name, exact = TRUE)
    class(part) <- union("crowdprior", class(part))
  }
  part
}

origin_of <- function(x) {
  origin <- attr(x, "origin")
  if (is.null(origin) || !"item" %in% names(x)) {
    refuse("This needs priors from cp_fit, cp_priors or cp_load, with their column item. They may be filtered.")
  }
  if (!all(x$item %in% origin$bins$item) || !all(x[["fit"]] == origin$fit)) {
    refuse("These rows have been renamed, or are from several fits. Use the priors of one fit, with their own names.")
  }
  origin
}

on_service <- function(origin) {
  !is.null(origin$url)
}

# Give the items that filtered priors still have, or NULL for all. An answer is always about a whole item.
items_left <- function(x) {
  bins <- origin_of(x)$bins
  items <- unique(as.character(x$item))
  if (!length(items)) {
    refuse("These priors have no rows left. Check the filter.")
  }
  rows_in <- function(table) tabulate(match(table$item, items), length(items))
  in_part <- items[rows_in(x) != rows_in(bins)]
  if (length(in_part)) {
    advice <- "Filter by items or factors, and give a range as at_least and at_most."
    refuse(sprintf("These priors do not have each bin of '%s' once. %s", in_part[1], advice))
  }
  if (nrow(x) < nrow(bins)) items
}

# Give the items that a call is about: those that it names, or else those left by a filter.
chosen_items <- function(x, item) {
  left <- items_left(x)
  if (is.null(item)) {
    return(left)
  }
  if (!length(item)) {
    refuse("item is empty. Name an item or more, or leave it out to get them all.")
  }
  unknown <- setdiff(as_text(item), x$item)
  if (length(unknown)) {
    have <- toString(unique(x$item), width = 400)
    refuse(sprintf("These priors have no item '%s'. They have %s.", unknown[1], have), status = 404L)
  }
  item
}

# Give a call's arguments, with the items that it is about.
query_about <- function(x, arguments) {
  query <- named_once(arguments)
  for (name in setdiff(names(query), c(REACHES, "item", "weights"))) {
    if (any(names(query[[name]]) %in% x$item)) {
      refuse(sprintf("%s is the same for every item, so it takes no items' names. Make a call for each item.", name))
    }
  }
  if (!is.null(query[["weights"]]) && is.null(query[["item"]])) {
    refuse("weights need their items' names, as in c(commute = 1, film = -1).")
  }
  query[["item"]] <- chosen_items(x, query[["item"]])
  query
}

# For what holds every item, which a filter must not seem to leave out.
whole_origin <- function(x, what) {
  if (!is.null(items_left(x))) {
    refuse(paste(what, "holds every item of a fit, and these priors are filtered. Give all the rows."))
  }
  origin_of(x)
}

# For what needs the participants' answers.
owners_origin <- function(x) {
  origin <- origin_of(x)
  if (!on_service(origin) && is.null(origin$study)) {
    refuse("These priors are from a bundle, which leaves out all that is about single participants. Use cp_fit.")
  }
  origin
}

# The factors come last in a fit's table.
factor_names <- function(bins) {
  names(bins)[-seq_len(match("fit", names(bins)))]
}

# A fit's priors as a data frame that remembers where it came from, and what can be had from there.

cp_priors <- function(source, mass = NULL, url = Sys.getenv("CROWDPRIOR_URL")) {
  response <- perform(service_request(url, c("exports", source, "priors.csv"), list(mass = mass)))
  # Pinned, so that draws and answers agree with these priors whatever is published meanwhile.
  address <- httr2::resp_header(response, "Content-Location")
  pinned <- if (is.null(address)) source else sub(".*/v1/exports/([^/]+)/.*", "\\1", address)
  table <- table_of(response)
  as_priors(table, list(url = url, source = pinned, fit = table$fit[1]))
}

cp_ask <- function(x, question, ...) {
  path <- strsplit(paste0(question, ".csv"), "/", fixed = TRUE)[[1]]
  table_of(fetch(service_of(x, "A question"), "questions", path, list(...)))
}

cp_contrast <- function(x, question = "mean", ..., weights = NULL) {
  cp_ask(x, paste0("contrast/", question), ..., item = names(weights), weights = weights)
}

cp_draws <- function(x, n = 500, item = NULL, ..., values = FALSE) {
  if (is.null(origin_of(x)$url) && !...length()) {
    return(bundle_draws(origin_of(x), n, item, values))
  }
  if (values) {
    refuse("Draws on values come from a bundle, and take no edges. Use cp_save and cp_load.")
  }
  origin <- service_of(x, "Cutting other bins")
  bins <- table_of(fetch(origin, "exports", "priors.csv", list(item = item, ...)))
  draws <- json_of(fetch(origin, "draws", NULL, list(n = n, item = item, ...)))$items
  tidy_draws(draws, without_estimates(bins))
}

as_priors <- function(table, origin) {
  structure(table, origin = c(origin, size = nrow(table)), source = origin$source, class = c("crowdprior", "data.frame"))
}

origin_of <- function(x) {
  origin <- attr(x, "origin")
  # Some rows keep the attributes of the whole, and would be answered for as the whole.
  if (is.null(origin) || origin$size != nrow(x)) {
    refuse("This needs all the rows that cp_fit, cp_priors or cp_load gave. Choose some items with item.")
  }
  origin
}

service_of <- function(x, need) {
  if (is.null(origin_of(x)$url)) {
    refuse(paste(need, "needs a service, and these priors are from a bundle. Use cp_priors, or work from cp_draws."))
  }
  origin_of(x)
}

fetch <- function(origin, resource, path, query = list()) {
  perform(service_request(origin$url, c(resource, origin$source, path), query, restarting = TRUE))
}

without_estimates <- function(bins) {
  bins[setdiff(names(bins), c("probability", "hdi_lower", "hdi_upper", "hdi_mass", "mean_slider", "describes", "fit"))]
}

# Join each item's matrix of (draw, column) with the rows that describe its columns.
tidy_draws <- function(draws, columns) {
  count <- nrow(draws[[1]])
  rows <- split(seq_len(nrow(columns)), columns$item)[names(draws)]
  described <- lapply(columns, `[`, unlist(lapply(rows, rep, count), use.names = FALSE))
  draw <- unlist(lapply(rows, function(own) rep(seq_len(count), each = length(own))), use.names = FALSE)
  probability <- unlist(lapply(draws, t), use.names = FALSE)
  list2DF(c(described[1], list(draw = draw), described[2], list(probability = probability), described[-(1:2)]))
}

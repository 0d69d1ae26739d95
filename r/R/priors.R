# Fetch a fit's priors, and get answers, draws and files from them.

OWNERS_TABLES <- c("individuals.csv", "beliefs.csv")

cp_priors <- function(source, mass = NULL, url = Sys.getenv("CROWDPRIOR_URL")) {
  response <- perform(service_request(url, c("exports", source, "priors.csv"), list(mass = mass)))
  # Pinned, so that draws and answers agree with these priors whatever is published meanwhile.
  address <- httr2::resp_header(response, "Content-Location")
  pinned <- if (is.null(address)) source else sub(".*/v1/exports/([^/]+)/.*", "\\1", address)
  origin <- list(url = url, source = pinned)
  served <- from_json(fetch(origin, "priors"), simplify = FALSE)$items
  as_priors(from_csv(httr2::resp_body_raw(response)), served, origin)
}

cp_ask <- function(x, question, ...) {
  origin <- origin_of(x)
  query <- query_about(x, list(...))
  if (!rlang::is_string(question)) {
    refuse("question must be one word, such as \"mean\".")
  }
  path <- strsplit(paste0(question, ".csv"), "/", fixed = TRUE)[[1]]
  if (on_service(origin)) {
    return(from_csv(fetch(origin, "questions", path, query)))
  }
  is_comparison <- length(path) > 1
  from_csv(run_on_bundle(origin, "ask", c("--csv", as_options(query)), question, with_answers = is_comparison))
}

cp_contrast <- function(x, question = "mean", ..., weights = NULL) {
  cp_ask(x, paste0("contrast/", question), ..., item = names(weights), weights = weights)
}

cp_draws <- function(x, n = 500, item = NULL, ..., values = FALSE) {
  origin <- origin_of(x)
  query <- query_about(x, list(item = unique(item), ...))
  if (!on_service(origin) && all(names(query) == "item")) {
    return(bundle_draws(origin, n, query[["item"]], values))
  }
  if (values) {
    refuse("Draws on values come from a bundle or a fit with no service, and take no edges. Use cp_save and cp_load.")
  }
  bins <- from_csv(exported(origin, "priors.csv", query))
  data <- from_json(exported(origin, "stan.json", c(query, n = n)), simplify = FALSE)
  if (data$D < 1) {
    refuse("n must be a whole number, 1 or more.")
  }
  padded <- array(unlist(data$Q_draws), c(data$K, data$J, data$D))
  draws <- lapply(seq_len(data$J), function(j) t(matrix(padded[seq_len(data$bins[[j]]), j, ], ncol = data$D)))
  tidy_draws(rlang::set_names(draws, unique(bins$item)), without_estimates(bins))
}

cp_export <- function(x, format, ..., file = format) {
  if (identical(format, "bundle.zip") && !...length()) {
    return(cp_save(x, file))
  }
  origin <- if (format %in% OWNERS_TABLES) owners_origin(x) else origin_of(x)
  write_whole(exported(origin, format, query_about(x, list(...))), file)
}

# Give an export's bytes.
exported <- function(origin, format, query) {
  if (on_service(origin)) {
    return(fetch(origin, "exports", format, query))
  }
  names(query)[names(query) == "n"] <- "draws"
  written_by(origin, "export", as_options(query), format, with_answers = format %in% OWNERS_TABLES)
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

# HTTP calls to one service, and the errors that they end in.

PATIENCE_SECONDS <- 60

# Stop with a condition that carries these fields, such as the service's status and errors.
refuse <- function(message, ...) {
  stop(errorCondition(message, ..., class = "crowdprior_error"))
}

# Give values as the service reads them. R's own conversions round to 7 digits, or write 100000 as 1e+05.
as_text <- function(values) {
  text <- if (is.numeric(values)) sprintf("%.15g", as.double(values)) else enc2utf8(as.character(values))
  replace(text, is.na(values), "")
}

# No field would be sent for an empty item, and the service would answer for all items.
check_chosen <- function(item) {
  if (!is.null(item) && !length(item)) {
    refuse("item is empty. Name an item or more, or leave it out to get them all.")
  }
}

# Turn named arguments into fields, of which one with several values is repeated.
as_fields <- function(arguments) {
  if (sum(nzchar(names(arguments))) < length(arguments)) {
    refuse("Further arguments need names, such as highest = 1000.")
  }
  check_chosen(arguments[["item"]])
  values <- lapply(arguments, function(each) if (is.logical(each)) tolower(each) else as_text(each))
  structure(as.list(unlist(values, use.names = FALSE)), names = rep(names(values), lengths(values)))
}

escaped <- function(text) {
  gsub("%40", "@", curl::curl_escape(as_text(text)), fixed = TRUE)
}

# Begin a request. A proxy has no business with one that is bound for this machine.
request_to <- function(address) {
  request <- httr2::req_error(httr2::request(address), is_error = function(response) FALSE)
  is_local <- grepl("^https?://(localhost|127\\.[0-9.]+|\\[::1\\])(:|/|$)", address)
  if (is_local) httr2::req_options(request, noproxy = "*") else request
}

# Begin a call to a service. One that is busy is asked again, and with `restarting` one that does not answer.
service_request <- function(url, path, query = list(), restarting = FALSE) {
  # No default address: on a shared machine, whoever listens there would be sent the study and the token.
  if (!isTRUE(grepl("^https?://", url))) {
    refuse("Give the service's address as url, such as \"http://127.0.0.1:8000\", or set CROWDPRIOR_URL.")
  }
  address <- paste(c(sub("/+$", "", url), "v1", escaped(path)), collapse = "/")
  if (length(fields <- as_fields(query))) {
    address <- paste0(address, "?", paste0(escaped(names(fields)), "=", escaped(unlist(fields)), collapse = "&"))
  }
  request <- request_to(address) |>
    # A redirect could take the study to another host.
    httr2::req_options(followlocation = FALSE, connecttimeout = 10) |>
    httr2::req_retry(max_seconds = PATIENCE_SECONDS, retry_on_failure = restarting, backoff = function(tries) 1)
  token <- Sys.getenv("CROWDPRIOR_TOKEN")
  if (nzchar(token)) httr2::req_auth_bearer_token(request, token) else request
}

# Send a request, and give the response or stop with the service's explanation.
perform <- function(request) {
  address <- sub("\\?.*", "", request$url)
  response <- tryCatch(httr2::req_perform(request), httr2_failure = function(error) {
    refuse(sprintf("Nothing answered at %s. Check the address, or start a service with `crowdprior serve`.", address))
  })
  status <- httr2::resp_status(response)
  if (status < 300) {
    return(response)
  }
  if (!identical(httr2::resp_content_type(response), "application/problem+json")) {
    refuse(sprintf("%s answered %d.", address, status), status = status)
  }
  problem <- json_of(response)
  refuse(problem$detail, status = status, errors = problem$errors)
}

json_of <- function(response) {
  jsonlite::parse_json(httr2::resp_body_string(response, "UTF-8"), simplifyVector = TRUE)
}

table_of <- function(response) {
  read_table(text = httr2::resp_body_string(response, "UTF-8"))
}

# HTTP calls to one service, and the errors that they end in.

PATIENCE_SECONDS <- 60

# Stop with a condition that carries these fields, such as the service's status and errors.
refuse <- function(message, ...) {
  stop(errorCondition(message, ..., class = "crowdprior_error"))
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
  fields <- as_fields(query)
  if (length(fields)) {
    address <- paste0(address, "?", paste0(escaped(names(fields)), "=", escaped(fields), collapse = "&"))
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
  if (status == 414) {
    refuse("This call names more items than an address holds. Ask for all of them, or for fewer.", status = status)
  }
  if (!identical(httr2::resp_content_type(response), "application/problem+json")) {
    refuse(sprintf("%s answered %d.", address, status), status = status)
  }
  problem <- json_of(response)
  refuse(problem$detail, status = status, errors = problem$errors)
}

json_of <- function(response) {
  from_json(httr2::resp_body_raw(response))
}

# Give the bytes of something that a service has of a fit.
fetch <- function(origin, resource, path = NULL, query = list()) {
  request <- service_request(origin$url, c(resource, origin$source, path), query, restarting = TRUE)
  httr2::resp_body_raw(perform(request))
}

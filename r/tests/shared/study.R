# A simulated study with awkward names, and what the tests share.

near <- function(one, other) isTRUE(all.equal(as.vector(one), as.vector(other), tolerance = 1e-10))
refusal <- function(call, words) {
  error <- tryCatch(call, crowdprior_error = identity)
  stopifnot(inherits(error, "crowdprior_error"), grepl(words, conditionMessage(error)))
  invisible(error)
}

set.seed(1)
items <- c("007", "a b/c & d?", "=1+1 \"caf\u00e9\"", "-5")
responses <- expand.grid(bin = 1:6, item = items, participant = 1e5 * 1:12, stringsAsFactors = FALSE)
responses$task <- "slider"
responses$value <- round(100 * dnorm(responses$bin, match(responses$item, items) + 1) + runif(nrow(responses), 0, 9))
bins <- expand.grid(bin = 1:6, item = items, stringsAsFactors = FALSE)
bins <- transform(bins, label = paste("bin", bin), lower = bin - 1, upper = bin)
bins[["factor:route"]] <- rep(c("coast", "hill"), each = 12)
bins[["factor:weather"]] <- rep(c("calm", "storm"), each = 6)

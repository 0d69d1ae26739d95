# With the installed command, on a simulated study.
library(crowdprior)

if (!nzchar(Sys.which("crowdprior")) || !requireNamespace("dplyr") || !requireNamespace("ggplot2")) {
  message("Skipped: it needs the command crowdprior, dplyr and ggplot2.")
  quit()
}
Sys.unsetenv("CROWDPRIOR_URL")
source("shared/study.R")

# Ids of 16 digits, a name that a shell would run, and open bins that begin at different places
ids <- 1234567890123450 + 1:12
responses$participant <- ids[responses$participant / 1e5]
responses$value[responses$participant == ids[3]] <- 50
renamed <- "--x=$(touch ran), '1'; `touch ran`"
responses$item[responses$item == items[2]] <- bins$item[bins$item == items[2]] <- renamed
items[2] <- renamed
bins[bins$item == items[1], c("lower", "upper")] <- 10 * bins[bins$item == items[1], c("lower", "upper")]
bins$upper[bins$bin == 6 & bins$item %in% items[1:2]] <- NA
bins$unit <- "minutes"
write.csv(bins, bins_file <- tempfile(fileext = ".csv"), row.names = FALSE, na = "", fileEncoding = "UTF-8")

before <- list.files(tempdir(), all.files = TRUE)
priors <- cp_fit(responses, bins_file, exclude = ids[12], settings = list(draws = 500))
stopifnot(identical(attr(priors, "fit")$exclude, "1234567890123462"))
unlink(bins_file)

# A reach for each item, and a contrast that is the one by hand
kept <- subset(responses, participant != ids[12])
middles <- list(c(5, 15, 25, 35, 45, 75), c(0.5, 1.5, 2.5, 3.5, 4.5, 7))
own_means <- function(number) {
  rated <- subset(kept, item == items[number])
  with(rated, tapply(value * middles[[number]][bin], as.character(participant - ids[1]), sum) /
    tapply(value, as.character(participant - ids[1]), sum))
}
reaches <- setNames(c(100, 9), items[1:2])
coast <- dplyr::filter(priors, route == "coast")
asked <- cp_ask(coast, "mean", highest = reaches)
stopifnot(
  setequal(asked$item, items[1:2]),
  isTRUE(all.equal(asked$mean[match(items[1:2], asked$item)], c(mean(own_means(1)), mean(own_means(2))), 1e-3))
)
delay <- cp_contrast(coast, factor = "weather", level = "storm", highest = reaches)
stopifnot(delay$basis == "answers", near(delay$mean, mean(own_means(2) - own_means(1))), !file.exists("ran"))
flags <- cp_flags(priors)
stopifnot(identical(unique(flags$participant), "1234567890123453"))

# Nothing is dropped unsaid
refusal(cp_ask(priors, "mean", highest = c(100, 9)), "name each by its item")
refusal(cp_ask(priors, "mean", highest = c("007" = 100, 9)), "one number for each item")
refusal(cp_ask(priors, "mean", highest = 100, highest = 9), "given twice")
refusal(cp_ask(priors, "probability", at_least = 1:2), "one value")
refusal(cp_ask(priors, "probability", at_least = c("007" = 1)), "the same for every item")
refusal(cp_contrast(coast, weights = c(1, -1)), "names")
refusal(cp_ask(priors, "mean", hihgest = 9), "Did you mean.*highest")
refusal(cp_fit(transform(responses, participant = participant * 8), bins), "'participant' has .* too long")
error <- refusal(cp_dry_run(transform(responses, value = replace(value, 3, -4)), bins), "negative")
stopifnot(error$status == 422, error$errors$row[1] == 4)

# Filtered priors are those items' priors, or are refused
stopifnot(
  setequal(cp_draws(subset(priors, weather == "calm"), 5)$item, items[c(1, 3)]),
  identical(cp_draws(dplyr::arrange(priors, probability), 5), cp_draws(priors, 5))
)
by_group <- priors |>
  dplyr::group_by(route) |>
  dplyr::mutate(peak = max(probability)) |>
  dplyr::filter(route == "hill")
stopifnot(identical(cp_draws(dplyr::ungroup(by_group), 5), cp_draws(subset(priors, route == "hill"), 5)))
refusal(cp_draws(dplyr::filter(priors, bin > 2)), "each bin")
refusal(cp_draws(coast, item = items[3]), "no item")
refusal(cp_draws(rbind(priors, transform(priors, fit = "other"))), "several fits")
refusal(cp_save(coast, "coast.zip"), "filtered")

# No answers are left in the temporary folder, or saved with the priors
stopifnot(all(list.files(tempdir(), all.files = TRUE) %in% before))
saved <- serialize(priors, NULL)
stopifnot(!length(grepRaw("1234567890123451", saved)))
refusal(cp_individuals(unserialize(saved)), "Run cp_fit again")
refusal(cp_publish(priors, "mine"), "needs a service")
refusal(cp_save(priors, file.path("nowhere", "priors.zip")), "was not written")

# Both plots label the first and the last bin, however little room there is
pdf(picture <- tempfile(), 3, 3, compress = FALSE, useKerning = FALSE)
plot(priors)
invisible(dev.off())
times_drawn <- function(text) sum(grepl(text, readLines(picture, warn = FALSE), fixed = TRUE, useBytes = TRUE))
stopifnot(times_drawn("(bin 1)") == 4, times_drawn("(bin 6)") == 4, times_drawn("007 \\(minutes\\)") == 1)
panels <- function(figure) ggplot2::ggplot_build(figure)$layout$panel_params
hill <- ggplot2::autoplot(dplyr::filter(priors, route == "hill"))
stopifnot(
  length(panels(hill)) == 1, identical(as.character(panels(hill)[[1]]$x$get_labels()), paste("bin", 1:6)),
  near(sort(ggplot2::layer_data(hill)$y), sort(priors$probability[priors$route == "hill"])),
  # The coast's items have different bins, and so cannot share a panel.
  length(panels(ggplot2::autoplot(priors))) == 4
)

Sys.setenv(CROWDPRIOR_COMMAND = "no-such-command")
refusal(cp_ask(priors, "mean"), "make install")
cat("Passed with no service.\n")

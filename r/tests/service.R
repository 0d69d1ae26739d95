# Against the service at CROWDPRIOR_TEST_URL, on a simulated study. It is not CROWDPRIOR_URL, since this publishes.
library(crowdprior)

if (!nzchar(Sys.getenv("CROWDPRIOR_TEST_URL"))) {
  message("Skipped: CROWDPRIOR_TEST_URL is not set.")
  quit()
}
Sys.setenv(CROWDPRIOR_URL = Sys.getenv("CROWDPRIOR_TEST_URL"))

source("shared/study.R")

# Fitting
stopifnot(cp_dry_run(responses, bins)$counts$participants == 12)
priors <- cp_fit(responses, bins, exclude = c(1e5, 2e5), seed = 1e5, settings = list(draws = 500), progress = TRUE)
stopifnot(
  setequal(priors$item, items), nrow(priors) == 24, near(sum(priors$probability), 4),
  identical(attr(priors, "fit")$exclude, c("100000", "200000"))
)
idle <- transform(responses, value = ifelse(participant == 3e5, 50, value))
flags <- cp_flags(cp_fit(idle, bins))
stopifnot(
  identical(unique(flags$participant), "300000"), "level" %in% flags$kind, nrow(cp_flags(priors)) == 0,
  identical(attr(cp_fit(idle, bins, exclude_flagged = c("random", "level")), "fit")$exclude, "300000")
)
halves <- split(responses, responses$participant > 6e5)
write.csv(halves[[1]], half <- tempfile(fileext = ".csv"), row.names = FALSE)
stopifnot(cp_dry_run(list(half, halves[[2]]), bins)$counts$participants == 12)
groups <- data.frame(participant = 1e5 * 1:12, group = c("young", "old"))
stopifnot(cp_dry_run(responses, bins, participants = groups)$counts$items == 8)

error <- refusal(cp_fit(transform(responses, value = replace(value, 3, -4)), bins), "negative")
stopifnot(error$status == 422, error$errors$row[1] == 4)
refusal(cp_fit("nowhere.csv"), "neither a data frame nor a file")
refusal(cp_priors("example", url = ""), "CROWDPRIOR_URL")

# Priors stay with their version
version <- cp_publish(priors, "from-r")
named <- cp_priors("from-r")
cp_publish(cp_fit(responses, bins), "from-r")
stopifnot(attr(named, "source") == version, identical(named$probability, priors$probability))

# Answers are those of the draws, and contrasts those of the plain averages
draws <- cp_draws(named, 4000)
means <- with(draws, tapply(probability * (lower + upper) / 2, list(draw, item), sum))
asked <- cp_ask(named, "mean")
stopifnot(near(asked$mean, colMeans(means)[asked$item]), setequal(asked$weather, c("calm", "storm")))
stopifnot(identical(cp_ask(named, "quantiles", p = c(0.1, 0.9), item = items[2])$p, c(0.1, 0.9)))
stopifnot(all(cp_ask(named, "plan", participants = 1e5)$mean_width < asked$hdi_upper - asked$hdi_lower))
stopifnot(isTRUE(cp_ask(named, "stand-in", item = items[2])$fits[1]))
plain <- with(named, tapply(mean_slider * (lower + upper) / 2, item, sum))
effects <- plain[items[c(2, 4)]] - plain[items[c(1, 3)]]
by_route <- cp_contrast(named, factor = "weather", level = "storm", by = "route")
stopifnot(near(by_route$mean[order(by_route$route)], c(effects, mean(effects))))
stopifnot(near(cp_contrast(named, weights = setNames(c(-1, 1), items[1:2]))$mean, effects[1]))
halved <- cp_draws(named, 4000, items[3], edges = c(-Inf, 3, Inf))
stopifnot(near(sum(halved$probability[halved$bin == 1]), with(draws, sum(probability[item == items[3] & bin <= 3]))))
refusal(cp_ask(named, "mean", item = "wtach"), "no item 'wtach'")
stopifnot(identical(cp_ask(named[named$item == "007", ], "mean")$item, "007"))

# Single participants, without the two who were excluded
rated <- subset(responses, participant > 2e5 & item == items[3])
own <- with(rated, tapply(value * (bin - 0.5), participant, sum) / tapply(value, participant, sum))
people <- cp_individuals(named, item = items[3])
stopifnot(near(people$mean[order(as.numeric(people$participant))], own), is.logical(people$flagged))
beliefs <- cp_beliefs(named, crowd_share = 0.5)
stopifnot(nrow(beliefs) == 240, setequal(beliefs$item, items), near(sum(beliefs$own), 40), all(beliefs$mixed > 0))

# A bundle gives the same with no service
file <- cp_save(named, tempfile(fileext = ".zip"))
loaded <- cp_load(file)
stopifnot(identical(c(loaded), c(named)), attr(loaded, "fit")$participants_excluded == 2)
stopifnot(isTRUE(all.equal(cp_draws(loaded, 37), cp_draws(named, 37), tolerance = 1e-12)))
address <- paste0(Sys.getenv("CROWDPRIOR_URL"), "/v1/exports/", version, "/bundle.zip")
stopifnot(identical(cp_load(address), loaded), identical(cp_methods(loaded), cp_methods(named)))
refusal(cp_individuals(loaded), "single participants")
refusal(cp_load(half), "not a crowdprior bundle")
content <- readBin(file, "raw", file.size(file))
writeBin(replace(content, 20000, !content[20000]), file)
refusal(cp_load(file), "damaged")
writeBin(content[1:20000], file)
refusal(cp_load(file), "damaged")

# The command gives what the service does, and is sent nothing though CROWDPRIOR_URL is set
here <- cp_fit(responses, bins, exclude = c(1e5, 2e5), seed = 1e5, settings = list(draws = 500), url = "")
stopifnot(
  identical(c(here), c(named)), !length(attr(here, "fit")$published),
  identical(cp_contrast(here, factor = "weather", level = "storm", by = "route"), by_route),
  identical(cp_individuals(here, item = items[3]), people),
  identical(cp_draws(here, 4000, items[3], edges = c(-Inf, 3, Inf)), halved)
)
cat("Passed against the service.\n")

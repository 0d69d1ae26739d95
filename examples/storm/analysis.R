# From the bundle alone: a Bayesian model's predictions, and the draws' own contrast. It takes only the R package.
library(crowdprior)

storm_base_rate <- 0.2

priors <- cp_load("storm.zip")
draws <- transform(cp_draws(priors, 2000), minutes = (lower + upper) / 2)

# Each draw's expected value of something that depends on the bin, as an array of (draw, route, weather).
expected <- function(values) tapply(draws$probability * values, draws[c("draw", "route", "weather")], sum)

show <- function(by_draw) {
  ends <- apply(by_draw, 2, quantile, c(0.025, 0.975))
  cat(sprintf("%s: %.3f [%.3f, %.3f]\n", colnames(by_draw), colMeans(by_draw), ends[1, ], ends[2, ]), sep = "")
}

cat("The chance of a storm, for a listener who hears \"it took ages\"\n")
# A driver grows likely to say so past 50 minutes.
took_ages <- expected(plogis(draws$minutes, 50, 5))
storm <- storm_base_rate * took_ages[, , "storm"]
calm <- (1 - storm_base_rate) * took_ages[, , "calm"]
show(storm / (storm + calm))

cat("Expected minutes, storm minus calm\n")
minutes <- expected(draws$minutes)
delay <- minutes[, , "storm"] - minutes[, , "calm"]
show(cbind(delay, "all routes" = rowMeans(delay)))

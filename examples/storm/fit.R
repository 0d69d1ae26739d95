# Fit the raw export on the service at CROWDPRIOR_URL, and save the bundle that goes with the paper.
library(crowdprior)

priors <- cp_fit(
  read.csv("export.csv"),
  where = "trial_name=sliders", item_column = c("route", "weather"), bin_edges = "0:80:10"
)
cp_save(priors, "storm.zip")

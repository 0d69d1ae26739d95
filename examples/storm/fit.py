"""Fit the raw export, and save the bundle that goes with the paper. It takes the full install, but no service."""

import crowdprior

priors = crowdprior.fit("export.csv", where="trial_name=sliders", item_column=["route", "weather"], bin_edges="0:80:10")
priors.save("storm.zip")

"""From the raw export to a paper's figure, methods paragraph, contrast and bundle. It needs no service."""

from pathlib import Path

import crowdprior

priors = crowdprior.fit("export.csv", "bins.csv", item_column=["route", "weather"])
priors.plot().savefig("figure.pdf")
Path("methods.txt").write_text(priors.methods() + "\n", encoding="utf-8")
delay = priors.to_frame(priors.contrast("mean", factor="weather", level="storm", by="route"))
delay.to_csv("contrast.csv", index=False)
print(delay[["route", "mean", "hdi_lower", "hdi_upper"]])
priors.save("storm.zip")

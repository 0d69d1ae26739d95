# From the raw export to a paper's figure, methods paragraph, contrast and bundle. It needs no service.
library(crowdprior)
library(ggplot2)

priors <- cp_fit("export.csv", "bins.csv", item_column = c("route", "weather"))
ggsave("figure.pdf", autoplot(priors), width = 7, height = 3)
writeLines(cp_methods(priors), "methods.txt")
delay <- cp_contrast(priors, "mean", factor = "weather", level = "storm", by = "route")
write.csv(delay, "contrast.csv", row.names = FALSE)
print(delay[c("route", "mean", "hdi_lower", "hdi_upper")])
cp_save(priors, "storm.zip")

# A panel for each item.

PANELS_A_PAGE <- 12

plot.crowdprior <- function(x, item = unique(x$item), col = "#9ecae1", ...) {
  if (length(unknown <- setdiff(item, x$item))) {
    refuse(sprintf("These priors have no item '%s'.", unknown[1]))
  }
  before <- graphics::par(
    mfrow = grDevices::n2mfrow(min(length(item), PANELS_A_PAGE)), mar = c(2.5, 4, 2, 0.5), mgp = c(2.8, 0.6, 0),
    las = 1, ask = length(item) > PANELS_A_PAGE && grDevices::dev.interactive()
  )
  on.exit(graphics::par(before))
  for (name in item) {
    bins <- x[x$item == name, ]
    at <- graphics::barplot(
      bins$probability,
      names.arg = bins$label, main = name, ylab = "probability", col = col, border = NA,
      ylim = c(0, 1.05 * max(bins$hdi_upper, bins$mean_slider, na.rm = TRUE)), ...
    )
    graphics::segments(at, bins$hdi_lower, at, bins$hdi_upper)
    graphics::points(at, bins$mean_slider, cex = 0.7)
  }
  invisible(x)
}

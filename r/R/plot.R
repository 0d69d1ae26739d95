# A panel for each item, in base graphics.

PANELS_A_PAGE <- 12

plot.crowdprior <- function(x, item = unique(x$item), col = "#9ecae1", ...) {
  x <- rows_to_plot(x, item)
  before <- graphics::par(
    mfrow = grDevices::n2mfrow(min(length(item), PANELS_A_PAGE)), mar = c(2.5, 4, 2, 0.5), mgp = c(2.8, 0.6, 0),
    las = 1, ask = length(item) > PANELS_A_PAGE && grDevices::dev.interactive()
  )
  on.exit(graphics::par(before))
  for (name in item) {
    bins <- x[x$item == name, ]
    at <- graphics::barplot(
      bins$probability,
      main = with_unit(name, units_of(x, name)), ylab = "probability", col = col, border = NA,
      ylim = c(0, 1.05 * max(bins$hdi_upper, bins$mean_slider, na.rm = TRUE)), ...
    )
    graphics::segments(at, bins$hdi_lower, at, bins$hdi_upper)
    graphics::points(at, bins$mean_slider, cex = 0.7)
    label_bins(at, bins$label)
  }
  invisible(x)
}

# Give these items' rows, in order of the items and their bins.
rows_to_plot <- function(x, item) {
  unknown <- setdiff(item, x$item)
  if (length(unknown)) {
    refuse(sprintf("These priors have no item '%s'.", unknown[1]))
  }
  if (!length(item)) {
    refuse("There is nothing to plot. Check the filter, or item.")
  }
  if (anyDuplicated(x[c("item", "bin")])) {
    refuse("These rows have an item's bin twice, as from two fits. Plot each fit by itself.")
  }
  x <- x[x$item %in% item, ]
  x[order(match(x$item, item), x$bin), ]
}

units_of <- function(x, items) {
  units <- c(character(), attr(x, "origin")$units)[as.character(items)]
  unname(ifelse(is.na(units), "", units))
}

with_unit <- function(titles, units) {
  paste0(titles, ifelse(nzchar(units), sprintf(" (%s)", units), ""))
}

# Label the first and the last bin, and those between that there is room for. R's own axis may leave out the last.
label_bins <- function(at, labels) {
  panel <- graphics::par("usr")[1:2]
  last <- length(at)
  gap <- graphics::strwidth("m")
  widths <- graphics::strwidth(labels)
  size <- min(1, diff(panel) / (widths[1] + gap + widths[last]))
  widths <- widths * size
  # A label is moved inwards where it would stick out of the panel.
  left <- pmin(pmax(at - widths / 2, panel[1]), panel[2] - widths)
  right <- left + widths
  shown <- 1
  for (bin in seq_len(last)[-c(1, last)]) {
    if (left[bin] > right[max(shown)] + gap && right[bin] < left[last] - gap) shown <- c(shown, bin)
  }
  shown <- unique(c(shown, last))
  graphics::axis(1, at[shown], labels = FALSE, lwd = 0, lwd.ticks = 1, tcl = -0.3)
  graphics::mtext(labels[shown], 1, line = 0.5, at = left[shown], adj = 0, cex = size * graphics::par("cex"))
}

# A figure for an article, as a ggplot.

# Okabe and Ito's, which colour-blind readers can tell apart.
COLOURS <- c("#56B4E9", "#E69F00", "#009E73", "#CC79A7", "#0072B2", "#D55E00")
LABELS_A_PANEL <- 8
# A reader cannot guess the bounds of bins whose widths differ.
UNEVEN_LABELS_A_PANEL <- 16

autoplot.crowdprior <- function(object, item = unique(object$item), factor = NULL, separate = FALSE, ...) {
  bins <- rows_to_plot(object, item)
  factor <- if (!separate) shared_factor(bins, factor)
  units <- units_of(bins, bins$item)
  has_one_unit <- length(unique(units)) == 1
  titles <- with_unit(panel_titles(bins, factor), if (has_one_unit) "" else units)

  bins <- data.frame(bins, check.names = FALSE)
  bins$.panel <- in_order(titles)
  bins$.level <- in_order(if (is.null(factor)) "" else bins[[factor]])
  # Each panel has bins of its own.
  bins$.bin <- in_order(paste(as.integer(bins$.panel), bins$bin))
  labelled <- labelled_bins(bins)
  # Heights can be compared between items with equally many bins.
  scales <- if (length(unique(table(bins$item))) == 1) "free_x" else "free"

  beside <- ggplot2::position_dodge(width = 0.85)
  ggplot2::ggplot(bins, ggplot2::aes(.data$.bin, .data$probability, group = .data$.level)) +
    ggplot2::geom_col(ggplot2::aes(fill = .data$.level), position = beside, width = 0.85) +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$hdi_lower, ymax = .data$hdi_upper),
      position = beside, linewidth = 0.3
    ) +
    plain_averages(bins, beside) +
    ggplot2::facet_wrap(ggplot2::vars(.data$.panel), scales = scales, ...) +
    ggplot2::scale_x_discrete(breaks = labelled$.bin, labels = labelled$label) +
    ggplot2::guides(x = ggplot2::guide_axis(angle = 45)) +
    ggplot2::scale_y_continuous(expand = ggplot2::expansion(c(0, 0.05))) +
    ggplot2::scale_fill_manual(values = COLOURS, guide = if (is.null(factor)) "none" else "legend") +
    ggplot2::labs(x = if (has_one_unit && nzchar(units[1])) units[1], y = y_title(bins), fill = factor, shape = NULL) +
    ggplot2::theme_classic(base_size = 10) +
    ggplot2::theme(legend.position = "bottom", strip.background = ggplot2::element_blank())
}

in_order <- function(values) {
  factor(values, unique(values))
}

# Give the factor whose levels share a panel: the one asked for, or else that with the fewest levels, or NULL.
shared_factor <- function(bins, asked) {
  factors <- fit_factors(bins)
  usable <- Filter(function(factor) can_share(bins, factor), factors)
  if (is.null(asked)) {
    counts <- vapply(bins[usable], function(levels) length(unique(levels)), 0L)
    return(if (length(usable)) usable[which.min(counts)])
  }
  if (!isTRUE(asked %in% factors)) {
    refuse(sprintf("These priors have no factor '%s'. They have: %s.", toString(asked), toString(factors)))
  }
  if (!asked %in% usable) {
    refuse(sprintf("To share panels, %s needs 2 to %d levels, with the same bins.", asked, length(COLOURS)))
  }
  asked
}

# Leave out any columns that the user has added.
fit_factors <- function(bins) {
  intersect(factor_names(origin_of(bins)$bins), names(bins))
}

can_share <- function(bins, factor) {
  levels <- bins[[factor]]
  if (anyNA(levels) || !length(unique(levels)) %in% 2:length(COLOURS)) {
    return(FALSE)
  }
  place <- data.frame(panel = panel_titles(bins, factor), bin = bins$bin)
  meaning <- data.frame(bins$label, bins$lower, bins$upper, units_of(bins, bins$item))
  has_one_meaning <- nrow(unique(cbind(place, meaning))) == nrow(unique(place))
  has_one_meaning && !anyDuplicated(cbind(place, levels)) && anyDuplicated(place) > 0
}

# Name each row's panel: by its item, or by the levels of the factors that are not shared.
panel_titles <- function(bins, factor) {
  if (is.null(factor)) {
    return(as.character(bins$item))
  }
  others <- setdiff(fit_factors(bins), factor)
  # A level that is a number needs its factor's name.
  words <- lapply(others, function(other) {
    levels <- as.character(bins[[other]])
    ifelse(grepl("^[0-9.]+$", levels), paste(other, levels), levels)
  })
  if (length(others)) do.call(paste, c(words, sep = ", ")) else rep("", nrow(bins))
}

# Choose every so many bins of each panel, and its last. Categories are all labelled.
labelled_bins <- function(bins) {
  by_panel <- lapply(split(bins, bins$.panel), function(own) {
    own <- own[!duplicated(own$.bin), ]
    last <- nrow(own)
    steps <- diff(own$lower[-1])
    is_even <- !anyNA(steps) && isTRUE(all.equal(steps, rep(steps[1], length(steps))))
    is_category <- all(is.na(own$lower) & is.na(own$upper))
    step <- if (is_category) 1 else ceiling(last / if (is_even) LABELS_A_PANEL else UNEVEN_LABELS_A_PANEL)
    own[unique(c(seq(1, max(1, last - step), by = step), last)), c(".bin", "label")]
  })
  do.call(rbind, by_panel)
}

plain_averages <- function(bins, position) {
  if (all(is.na(bins$mean_slider))) {
    return(NULL)
  }
  circles <- ggplot2::aes(y = .data$mean_slider, shape = "Plain average")
  list(
    ggplot2::geom_point(circles, position = position, size = 1, stroke = 0.3, na.rm = TRUE),
    ggplot2::scale_shape_manual(values = 1)
  )
}

y_title <- function(bins) {
  what <- c(beliefs = "Crowd's belief", best_guesses = "Share of best guesses")[unique(bins$describes)]
  sprintf("%s,\nwith %g%% interval", if (length(what) == 1) what else "Probability", 100 * bins$hdi_mass[1])
}

"""From the smoother's result to an item's prior: the mean that its draws are made around."""

import numpy as np

from crowdprior.fitting.models.crowd.calibration import Margin, calibrated
from crowdprior.fitting.models.crowd.constants import MOST_SMOOTHED_GUESSES
from crowdprior.fitting.models.crowd.sample import Sample
from crowdprior.priors.summaries import normalised
from crowdprior.shapes import Floats


def point_estimate(sample: Sample, smoothed: Floats, margins: list[Margin]) -> Floats:
    """Give the prior over the item's cells, or its bins if it has none, with the participants' own expected value."""
    estimate = _inside_bins(sample, _with_pseudo_counts(sample, _limited(sample, smoothed)))
    for margin in margins:
        estimate = calibrated(estimate[None], margin, np.array([margin.mean]))[0]
    return estimate


def _limited(sample: Sample, smoothed: Floats) -> Floats:
    """Hold back smoothing that moves the average further than sampling error could have (Efron & Morris 1972)."""
    sampling_variance = (sample.influence(sample.shares, sample.weights) ** 2).sum()
    move = smoothed - sample.average
    if move @ move <= sampling_variance:
        return smoothed
    return sample.average + move * sampling_variance / (move @ move)


def _with_pseudo_counts(sample: Sample, shares: Floats) -> Floats:
    """Add a Dirichlet prior, so that no bin gets 0."""
    if sample.describes == "beliefs":
        return normalised(sample.size * shares + sample.pseudo_counts)
    # Counts have spikes, which smoothing would wear down. So past a few guesses, the rest stay where they are.
    smoothed_guesses = min(sample.effective_size, MOST_SMOOTHED_GUESSES)
    plain_guesses = sample.effective_size - smoothed_guesses
    return normalised(smoothed_guesses * shares + plain_guesses * sample.average + sample.pseudo_counts)


def _inside_bins(sample: Sample, shares: Floats) -> Floats:
    """Divide each bin's share among its cells as the answers do. One more participant is spread evenly over the bin."""
    cells = sample.cells
    if cells is None:
        return shares
    plain_by_bin = np.bincount(cells.bin, weights=cells.plain)
    # A bin that nobody used is all in its one cell.
    unseen = np.where(plain_by_bin > 0, plain_by_bin / sample.size, 1)
    inside = cells.plain + cells.is_whole_bin * unseen[cells.bin]
    return shares[cells.bin] * inside / (plain_by_bin + unseen)[cells.bin]

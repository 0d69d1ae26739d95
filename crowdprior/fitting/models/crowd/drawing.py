"""Draws of Q, in one way for every task: the estimate, with the participants' sampling error around it."""

from collections.abc import Iterator, Sequence

import numpy as np
import scipy

from crowdprior.fitting.models.crowd.bootstrap import SplitError, sampling_errors, split_error, stand_out
from crowdprior.fitting.models.crowd.calibration import Margin, calibrated, margins_of
from crowdprior.fitting.models.crowd.constants import BIAS_SD, OUTLIER_SKEWNESS, RAKING_ROUNDS, TINY
from crowdprior.fitting.models.crowd.estimate import point_estimate
from crowdprior.fitting.models.crowd.sample import Sample
from crowdprior.priors.summaries import normalised
from crowdprior.shapes import Floats

# The normal scores at which a Beta's quantiles are worked out, to be interpolated between.
SCORES = np.linspace(-6, 6, 121)
# An end that is this many standard errors away makes no difference to a mean's distribution.
OUT_OF_REACH = 100


def draw_priors(
    samples: Sequence[Sample], smoothed: Sequence[Floats], count: int, rng: np.random.Generator
) -> Iterator[Floats]:
    """Give each item's (draw, cell), or (draw, bin) where it has no cells. `rng` must be secret."""
    margins = [margins_of(sample) for sample in samples]
    errors = sampling_errors(map(_split_error, samples, margins, strict=True), count, rng)
    # The smoother may be wrong in the same way on every item, so one multiplier serves them all.
    bias_multiplier = rng.standard_normal((count, 1))

    for sample, shares, item_margins, error in zip(samples, smoothed, margins, errors, strict=True):
        estimate = point_estimate(sample, shares, item_margins)
        bin_errors, margin_errors = np.split(error, [sample.bin_count], axis=1)
        q = _draw_bins(sample, _by_bin(sample, estimate), bin_errors, bias_multiplier, rng)
        q = _draw_inside_bins(sample, q, estimate, rng)
        means = [_draw_means(sample, *each, estimate, rng) for each in zip(item_margins, margin_errors.T, strict=True)]
        # Each of the two steps slightly undoes the other.
        for _ in range(RAKING_ROUNDS):
            q = _raked(sample, q, estimate)
            for margin, its_means in zip(item_margins, means, strict=True):
                q = calibrated(q, margin, its_means)
        yield q


def _split_error(sample: Sample, margins: list[Margin]) -> SplitError:
    """Prepare the sampling error of each bin, and then of each margin."""
    on_bins = sample.influence(sample.shares, sample.weights)
    on_margins = np.zeros((sample.size, len(margins)))
    for column, margin in enumerate(margins):
        on_margins[:, column] = _unit_vector(margin.influence)
    # As long as all the bins together, which makes a margin one of the first principal components.
    on_margins *= np.linalg.norm(on_bins) or 1
    stands_out = stand_out(sample.shares, on_bins, on_margins)
    return split_error(sample.who, np.hstack([on_bins, on_margins]), stands_out)


def _draw_bins(
    sample: Sample, estimate: Floats, sampling_error: Floats, bias_multiplier: Floats, rng: np.random.Generator
) -> Floats:
    """Give the estimate three errors: the sample's, that of what the sample did not show, and the smoother's bias."""
    unseen_variance = sample.unseen_variance * estimate
    if sample.describes == "best_guesses":
        # A count's variance goes with its mean, so a bin that got too few guesses also shows too little variance.
        unseen_variance += (estimate - sample.average).clip(min=0) / sample.effective_size
    unseen = np.sqrt(unseen_variance) * rng.standard_normal(sampling_error.shape)
    noise = sample.student_factor * sampling_error + unseen
    bias = BIAS_SD * (estimate - sample.average) * bias_multiplier
    return normalised(estimate * _lognormal_factor(noise / estimate) * _lognormal_factor(bias / estimate))


def _lognormal_factor(relative_error: Floats) -> Floats:
    """Turn normal (draw, bin) errors into factors with a mean of 1 and the same variance, which keep bins above 0."""
    sd = relative_error.std(axis=0).clip(min=TINY)
    log_sd = np.sqrt(np.log1p(sd**2))
    return np.exp(relative_error * (log_sd / sd) - log_sd**2 / 2)


def _draw_inside_bins(sample: Sample, q: Floats, estimate: Floats, rng: np.random.Generator) -> Floats:
    """Divide each bin among its cells by a Dirichlet draw. No other item shares it, so single values are not linked."""
    if sample.cells is None:
        return q
    concentration = sample.effective_size / sample.student_factor**2
    # In logs, since a gamma of a small shape underflows to 0.
    shape = np.broadcast_to(concentration * estimate, (len(q), len(estimate)))
    log_gammas = np.log(rng.standard_gamma(shape + 1)) - rng.standard_exponential(shape.shape) / shape
    bin = sample.cells.bin
    first_cells = np.flatnonzero(np.diff(bin, prepend=-1))
    gammas = np.exp(log_gammas - np.maximum.reduceat(log_gammas, first_cells, axis=1)[:, bin])
    return (q / np.add.reduceat(gammas, first_cells, axis=1))[:, bin] * gammas


def _draw_means(sample: Sample, margin: Margin, error: Floats, estimate: Floats, rng: np.random.Generator) -> Floats:
    """Draw a margin's mean in the order of `error`, from a Beta on its scale that is as wide as Student's t."""
    span = np.ptp(margin.positions)
    deviations = (margin.positions - margin.mean) / span
    one_guess_variance = normalised(estimate[margin.columns]) @ deviations**2
    sampling_sd = sample.student_factor * np.linalg.norm(margin.influence / span)
    other_sd = np.sqrt(sample.unseen_variance * one_guess_variance + (margin.offset / span) ** 2)
    scores = sampling_sd * _standardised(error) + other_sd * rng.standard_normal(len(error))
    sd = max(float(np.hypot(sampling_sd, other_sd)), TINY)

    # In standard deviations.
    reach_below, reach_above = _reach(sample, margin)
    room_below = min(-deviations.min() / sd, reach_below)
    room_above = min(deviations.max() / sd, reach_above)
    concentration = max(room_below * room_above - 1, 0.5)
    room = room_below + room_above
    alpha = concentration * room_below / room
    quantiles = scipy.special.betaincinv(alpha, concentration - alpha, scipy.special.ndtr(SCORES))
    standard_errors = room * np.interp(_standardised(scores), SCORES, quantiles) - room_below
    # With no Monte Carlo error left in their mean, the served expected value is the one by hand.
    standard_errors = (standard_errors - standard_errors.mean()).clip(-room_below, room_above)
    return margin.mean + span * sd * standard_errors


def _reach(sample: Sample, margin: Margin) -> Floats:
    """Say how many standard errors a mean may go down and up, apart from the ends of the scale.

    Values have no natural ends, so theirs are the two points that have the answers' first three moments. That gives
    their mean the skew of a Bayesian bootstrap.
    """
    if sample.cells is None:
        return np.full(2, OUT_OF_REACH, float)
    skewness = np.sqrt(sample.size) * (_unit_vector(margin.influence) ** 3).sum()
    stretch = np.exp(np.arcsinh(skewness / 2))
    reach = np.sqrt(sample.size + 1) * np.array([1 / stretch, stretch])
    if abs(skewness) > OUTLIER_SKEWNESS:
        # Stop just short of the mean without the outliers. To get past it, a draw would have to distort the rest.
        reach[reach.argmin()] *= (sample.size - 2) / (sample.size + 1) / sample.student_factor
    return reach


def _raked(sample: Sample, q: Floats, estimate: Floats) -> Floats:
    """Scale each bin so that its mean over the draws is the estimate again."""
    factors = _by_bin(sample, estimate) / _by_bin(sample, q.mean(axis=0))
    return normalised(q * (factors if sample.cells is None else factors[sample.cells.bin]))


def _by_bin(sample: Sample, shares: Floats) -> Floats:
    if sample.cells is None:
        return shares
    return np.bincount(sample.cells.bin, weights=shares).astype(float)


def _standardised(values: Floats) -> Floats:
    return _unit_vector(values - values.mean()) * np.sqrt(len(values))


def _unit_vector(vector: Floats) -> Floats:
    # Scaled first, so that the squares of huge or tiny values stay finite.
    scaled = vector / (abs(vector).max() or 1)
    return scaled / (np.linalg.norm(scaled) or 1)

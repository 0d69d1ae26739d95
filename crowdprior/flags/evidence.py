"""What one item's answers say against their being random, as terms that average 0 under random answers."""

from typing import NamedTuple

import numpy as np
import scipy

from crowdprior.flags.outliers import far_from_median
from crowdprior.shapes import Floats, Ints, Mask
from crowdprior.study.scale import Scale
from crowdprior.study.tasks import Answers, Choices, Comparisons, Probabilities, Sliders

# Values with no bins of their own are put in this many, of equal width.
GRID = 20
# On an ordered scale, a bin borrows from its neighbours by a normal kernel of this share of the scale.
BANDWIDTH = 0.06


class Terms(NamedTuple):
    """A term for each of `who`, and the variance that it would have if they answered at random."""

    who: Ints
    value: Floats
    variance: Floats


def agreement(answers: Answers, scale: Scale, in_crowd: Mask) -> Terms:
    """Measure how well each participant's answer goes with those of the others who are `in_crowd`."""
    counted = in_crowd[answers.who]
    if isinstance(answers, Sliders):
        return _slider_agreement(answers, counted)
    if isinstance(answers, Comparisons):
        return _comparison_agreement(answers, scale, counted)
    return _pick_agreement(answers, scale, counted)


def smoothness(answers: Answers, scale: Scale) -> Terms | None:
    """Give the lag-1 autocorrelation of sliders on ordered bins. An honest answer is smooth, however unusual."""
    bins = len(scale)
    if not isinstance(answers, Sliders) or scale.kind == "categories" or bins < 3:
        return None
    profiles = _profiles(answers)
    moved = profiles.any(axis=1)
    autocorrelation = (profiles[:, 1:] * profiles[:, :-1]).sum(axis=1)
    # Its mean and variance among independent values. A longer answer says more, and weighs more.
    mean = -1 / bins
    variance = (bins - 2) ** 2 / (bins**2 * (bins - 1))
    weight = moved * np.sqrt(bins)
    return Terms(answers.who, weight * (autocorrelation - mean), weight**2 * variance)


def lean(answers: Answers, scale: Scale) -> Terms | None:
    """Give how high on its scale each single value lies. Someone who is always high or always low is not random."""
    if isinstance(answers, Sliders | Comparisons) or scale.kind == "categories":
        return None
    picks = _picks(answers, scale)
    heights = np.linspace(-1, 1, picks.shape[1])
    heights -= heights.mean()
    return Terms(answers.who, picks @ heights, np.full(len(picks), heights.var()))


def _slider_agreement(sliders: Sliders, counted: Mask) -> Terms:
    """Correlate each answer with the others' mean. The variance is exact over all orders of the answer's ratings."""
    profiles = _profiles(sliders)
    others = _mean_of_others(profiles, counted)
    value = (profiles * others).sum(axis=1)
    bins = profiles.shape[1]
    variance = (profiles**2).sum(axis=1) * (others**2).sum(axis=1) / max(bins - 1, 1)
    return Terms(sliders.who, bins * value, bins**2 * variance)


def _pick_agreement(answers: Answers, scale: Scale, counted: Mask) -> Terms:
    """Give the log of the others' share in the bin that each participant picked, less its mean over the bins."""
    picks = _picks(answers, scale)
    others = _smoothed(_mean_of_others(picks, counted), scale)
    # A tenth is spread evenly, so that no one answer can count for much against anyone.
    log_shares = np.log(0.9 * others + 0.1 / picks.shape[1])
    log_shares -= log_shares.mean(axis=1, keepdims=True)
    return Terms(answers.who, (picks * log_shares).sum(axis=1), log_shares.var(axis=1))


def _comparison_agreement(comparisons: Comparisons, scale: Scale, counted: Mask) -> Terms:
    """Give how much more often the others' winners are each participant's. A coin would flip each term's sign."""
    owner = np.searchsorted(comparisons.who, comparisons.participant)
    wins = np.zeros((len(comparisons.who), len(scale)))
    losses = np.zeros_like(wins)
    np.add.at(wins, (owner, comparisons.chosen), 1)
    np.add.at(losses, (owner, comparisons.other), 1)
    others_wins = _smoothed(_mean_of_others(wins, counted), scale)
    others_losses = _smoothed(_mean_of_others(losses, counted), scale)
    # Half a win and half a loss keep the log odds finite.
    half = 0.5 / max(int(counted.sum()), 1)
    log_odds = np.log((others_wins + half) / (others_losses + half))
    margin = (log_odds[owner, comparisons.chosen] - log_odds[owner, comparisons.other]) / 2
    value = np.bincount(owner, margin).astype(float)
    variance = np.bincount(owner, margin**2).astype(float)
    return Terms(comparisons.who, value, variance)


def _profiles(sliders: Sliders) -> Floats:
    """Centre each participant's ratings and give them length 1, as (participant, bin). Level ones become all 0."""
    ratings = sliders.by_participant(sliders.ratings / sliders.ratings.max(axis=1, keepdims=True))
    centred = ratings - ratings.mean(axis=1, keepdims=True)
    length = np.linalg.norm(centred, axis=1, keepdims=True)
    return np.divide(centred, length, out=np.zeros_like(centred), where=length > 1e-9)


def _picks(answers: Answers, scale: Scale) -> Floats:
    """Give the share of each participant's answers in each bin, as (participant, bin)."""
    if isinstance(answers, Choices) and scale.bins:
        return answers.histograms(scale)
    values = answers.arrays["value"]
    if isinstance(answers, Probabilities):
        low, high = 0, 1
    else:
        ordinary = values[~far_from_median(values)]
        low, high = ordinary.min(), ordinary.max()
    inner_edges = np.linspace(low, high, GRID + 1)[1:-1]
    bin = np.searchsorted(inner_edges, values)
    return answers.by_participant(bin[:, None] == np.arange(GRID))


def _mean_of_others(rows: Floats, counted: Mask) -> Floats:
    """Give each participant the mean of the `counted` rows without their own."""
    own = rows * counted[:, None]
    other_count = counted.sum() - counted
    return (own.sum(axis=0) - own) / np.maximum(other_count, 1)[:, None]


def _smoothed(rows: Floats, scale: Scale) -> Floats:
    if scale.kind == "categories":
        return rows
    return scipy.ndimage.gaussian_filter1d(rows, BANDWIDTH * rows.shape[1], axis=1)

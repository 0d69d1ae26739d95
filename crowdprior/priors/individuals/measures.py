"""What one participant's direct answer says: where their belief lies, and how sure they are."""

from typing import NamedTuple

import numpy as np

from crowdprior.priors.direct import DirectAnswers
from crowdprior.priors.number_line import NumberLine
from crowdprior.priors.questions import expected_value, standard_deviation
from crowdprior.shapes import Floats

# The crowd's share in a mixed belief. benchmarks/mixing.py measures it.
CROWD_SHARE = 0.02


class OwnMoments(NamedTuple):
    """Each participant's expected value, and the standard deviation of their belief."""

    mean: Floats
    sd: Floats


def moments_of_values(
    item: str, answers: DirectAnswers, lowest: float | None = None, highest: float | None = None
) -> OwnMoments | None:
    """Give the moments on the item's number line, or None if it has no number line or an open bin is left open."""
    if answers.pieces is not None:
        return OwnMoments(answers.pieces.means(), np.sqrt(answers.pieces.variances()))
    if answers.scale != "numbers":
        return None
    line = NumberLine.of(item, answers.bins, lowest, highest)
    if np.isinf(line.lower).any() or np.isinf(line.upper).any():
        return None
    return _moments(line, answers.shares)


def moments_of_bin_numbers(shares: Floats) -> OwnMoments:
    """Give the moments of (participant, bin), with the bins at 1, 2, 3 and so on."""
    numbers = np.arange(1.0, shares.shape[1] + 1)
    return _moments(NumberLine("bin numbers", lower=numbers, upper=numbers), shares)


def _moments(line: NumberLine, shares: Floats) -> OwnMoments:
    return OwnMoments(expected_value(line, shares), standard_deviation(line, shares))


def entropy(shares: Floats) -> Floats:
    """Give −Σ p log p over the last axis, in nats."""
    logs = np.log(shares, out=np.zeros_like(shares), where=shares > 0)
    return abs((shares * logs).sum(axis=-1))


def mixed(own: Floats, crowd: Floats, crowd_share: float) -> Floats:
    """Mix a belief with the crowd's prior, which has no zeros."""
    return (1 - crowd_share) * own + crowd_share * crowd

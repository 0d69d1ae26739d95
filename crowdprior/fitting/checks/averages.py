"""Set what is served beside the plain average of the answers, which is what a careful analyst would get by hand."""

import numpy as np
import scipy

from crowdprior.errors import BadInput
from crowdprior.fitting.checks.shapes import ByHand, Pair
from crowdprior.priors.prior import Prior
from crowdprior.shapes import Floats
from crowdprior.study.scale import Scale
from crowdprior.study.study import Item
from crowdprior.study.tasks import Answers, Choices, Numbers, Quantiles
from crowdprior.study.tasks.base import Beliefs

# A share parts from the plain one when it is this many standard errors away, and a quarter of a participant more.
STANDARD_ERRORS = 3
PARTICIPANTS = 0.25


def by_hand(item: Item, prior: Prior) -> ByHand | None:
    """Set the served expected value, and the share that differs most, beside the plain averages."""
    answers = _most_informative(item)
    if answers is None or len(answers.who) < 2:
        return None
    histograms = answers.histograms(item.scale)  # (participant, bin)
    served = prior.probabilities
    plain = histograms.mean(axis=0)

    variance = histograms.var(axis=0, ddof=1)
    if isinstance(answers, Choices):
        # A bin that nobody chose shows no variance, so allow at least min(p, 1 − p) / 2 for its served share p.
        least_variance = np.minimum(served, 0.5) * (1 - np.maximum(served, 0.5))
        variance = np.maximum(variance, least_variance)
    count = len(answers.who)
    standard_error = np.sqrt(variance / count)
    margin = STANDARD_ERRORS * standard_error + max(PARTICIPANTS / count, 0.01)

    worst_bin = int(np.argmax(abs(served - plain) / margin))
    return {
        "task": answers.task,
        "mean": _compare_means(item.scale, answers, histograms, prior),
        "bin": worst_bin + 1,
        "share": _pair(served[worst_bin], plain[worst_bin], margin[worst_bin]),
    }


def _most_informative(item: Item) -> Answers | None:
    """Pick whole distributions if there are any, or else choices or numbers. Comparisons have no plain average."""
    for kind in (Beliefs, Choices):
        for answers in item.answers.values():
            if isinstance(answers, kind):
                return answers
    return None


def _compare_means(scale: Scale, answers: Answers, histograms: Floats, prior: Prior) -> Pair | None:
    """Set the served expected value beside the participants' mean, with Student's 95% interval."""
    try:
        served = prior.mean()
    except BadInput:
        # It has no place on a number line, or an open end.
        return None
    means = _participant_means(scale, answers, histograms)
    plain = means.mean()
    critical_t = scipy.special.stdtrit(len(means) - 1, 0.975)
    margin = critical_t * means.std(ddof=1) / np.sqrt(len(means))
    has_width = margin > 1e-9 * abs(plain)
    if not has_width:
        # Everyone agrees, so the served interval's width stands in.
        served_width = served["hdi"]["upper"] - served["hdi"]["lower"]
        margin = max(served_width, 1e-6 * abs(plain))
    return _pair(served["mean"], plain, margin)


def _participant_means(scale: Scale, answers: Answers, histograms: Floats) -> Floats:
    """Give each participant's expected value, from their own values where they gave any, or else from bins' middles."""
    if isinstance(answers, Quantiles):
        return answers.pieces(scale).means()
    with np.errstate(invalid="ignore"):
        middles = scale.extents.mean(axis=0)
        if isinstance(answers, Numbers):
            values = np.where(np.isnan(answers.value), middles[answers.bin], answers.value)
            return answers.by_participant(values)
        return histograms @ middles


def _pair(served: float, plain: float, margin: float) -> Pair:
    return {
        "served": float(served),
        "plain": float(plain),
        "lower": float(plain - margin),
        "upper": float(plain + margin),
        "apart": bool(abs(served - plain) > margin),
    }

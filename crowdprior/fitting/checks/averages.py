"""Set what is served beside the plain average of the answers, which is what a careful analyst would get by hand."""

import numpy as np

from crowdprior.errors import BadInput
from crowdprior.fitting.checks.shapes import ByHand, Pair
from crowdprior.priors.direct import DirectAnswers
from crowdprior.priors.individuals.measures import moments_of_values
from crowdprior.priors.prior import Prior
from crowdprior.priors.student import student_bound
from crowdprior.shapes import Floats
from crowdprior.study.direct import direct_tasks
from crowdprior.study.study import Item

# A share parts from the plain one when it is this many standard errors away, and a quarter of a participant more.
STANDARD_ERRORS = 3
PARTICIPANTS = 0.25
# Whatever its standard error, it does so when it is this far away, and by more than this many participants.
WIDE_GAP = 0.25
WIDE_GAP_PARTICIPANTS = 3


def by_hand(item: Item, answers: DirectAnswers | None, prior: Prior) -> ByHand | None:
    """Set the served expected value, and the share that differs most, beside the plain averages."""
    if answers is None or len(answers.who) < 2:
        return None
    served = prior.probabilities
    plain = answers.shares.mean(axis=0)
    gaps = abs(served - plain)
    margins = _share_margins(answers, served)
    is_apart = gaps > margins
    # The widest gap of those that are apart or, if none is, of all.
    worst_bin = int(np.argmax(gaps * is_apart if is_apart.any() else gaps))
    return {
        "task": direct_tasks(item)[0].task,
        "mean": _compare_means(answers, prior),
        "bin": worst_bin + 1,
        "label": answers.bins[worst_bin].label,
        "share": _pair(served[worst_bin], plain[worst_bin], margins[worst_bin]),
    }


def _share_margins(answers: DirectAnswers, served: Floats) -> Floats:
    """Give how far each bin's served share may lie from the plain one."""
    count = len(answers.who)
    variance = answers.shares.var(axis=0, ddof=1)
    if answers.describes == "best_guesses":
        # A bin that nobody chose shows no variance, so allow at least min(p, 1 − p) / 2 for its served share p.
        least_variance = np.minimum(served, 0.5) * (1 - np.maximum(served, 0.5))
        variance = np.maximum(variance, least_variance)
    standard_error = np.sqrt(variance / count)
    margins = STANDARD_ERRORS * standard_error + max(PARTICIPANTS / count, 0.01)
    return margins.clip(max=max(WIDE_GAP, WIDE_GAP_PARTICIPANTS / count))


def _compare_means(answers: DirectAnswers, prior: Prior) -> Pair | None:
    """Set the served expected value beside the participants' mean, with Student's 95% interval."""
    try:
        served = prior.mean()
        moments = moments_of_values(prior.item, answers, **prior.reach)
    except BadInput:
        # It has no place on a number line, or an open bin with no reach.
        return None
    if moments is None:
        return None
    count = len(answers.who)
    plain = moments.mean.mean()
    margin = student_bound(count - 1, 0.95) * moments.mean.std(ddof=1) / np.sqrt(count)
    has_width = margin > 1e-9 * abs(plain)
    if not has_width:
        # Everyone agrees, so the served interval's width stands in.
        served_width = served["hdi"]["upper"] - served["hdi"]["lower"]
        margin = max(served_width, 1e-6 * abs(plain))
    return _pair(served["mean"], plain, margin)


def _pair(served: float, plain: float, margin: float) -> Pair:
    return {
        "served": float(served),
        "plain": float(plain),
        "lower": float(plain - margin),
        "upper": float(plain + margin),
        "apart": bool(abs(served - plain) > margin),
    }

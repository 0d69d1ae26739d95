"""Set what is served beside the plain average of the answers, which is what a careful analyst would get by hand."""

import numpy as np
import scipy

from crowdprior.errors import BadInput
from crowdprior.fitting.checks.shapes import ByHand, Pair
from crowdprior.priors.prior import Prior
from crowdprior.shapes import Floats
from crowdprior.study.study import Item
from crowdprior.study.tasks import Choices, Numbers, Quantiles
from crowdprior.study.tasks.base import Beliefs

# A share parts from the plain one when it is this many standard errors away, and a quarter of a participant more.
STANDARD_ERRORS, PARTICIPANTS = 3, 0.25


def by_hand(item: Item, prior: Prior) -> ByHand | None:
    """Compare with the answers that say the most. Comparisons have no plain average."""
    answers = next((x for kind in (Beliefs, Choices) for x in item.answers.values() if isinstance(x, kind)), None)
    if answers is None or len(answers.who) < 2:
        return None
    shares, served, count = answers.histograms(item.scale), prior.probabilities, len(answers.who)
    plain, variance = shares.mean(axis=0), shares.var(axis=0, ddof=1)
    if isinstance(answers, Choices):
        variance = np.maximum(variance, np.minimum(served, 0.5) * (1 - np.maximum(served, 0.5)))
    reach = STANDARD_ERRORS * np.sqrt(variance / count) + max(PARTICIPANTS / count, 0.01)
    worst = int(np.argmax(abs(served - plain) / reach))
    share = _pair(served[worst], plain[worst], reach[worst])
    return {"task": answers.task, "mean": _mean(item, answers, shares, prior), "bin": worst + 1, "share": share}


def _mean(item: Item, answers: object, shares: Floats, prior: Prior) -> Pair | None:
    try:
        served = prior.mean()
    except BadInput:
        # It has no place on a number line, or an open end.
        return None
    with np.errstate(invalid="ignore"):
        values = shares @ item.scale.extents.mean(axis=0)
    if isinstance(answers, Numbers):
        values = answers.by_participant(
            np.where(np.isnan(answers.value), item.scale.extents.mean(axis=0)[answers.bin], answers.value)
        )
    elif isinstance(answers, Quantiles):
        values = answers.means(item.scale)
    reach = scipy.special.stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / np.sqrt(len(values))
    # Where all agree, Student's interval has no width, and the served one's stands in.
    width = served["hdi"]["upper"] - served["hdi"]["lower"]
    return _pair(
        served["mean"],
        values.mean(),
        reach if reach > 1e-9 * abs(values.mean()) else max(width, 1e-6 * abs(values.mean())),
    )


def _pair(served: float, plain: float, reach: float) -> Pair:
    bounds = {"lower": float(plain - reach), "upper": float(plain + reach)}
    return {"served": float(served), "plain": float(plain), **bounds, "apart": bool(abs(served - plain) > reach)}  # type: ignore[typeddict-item]

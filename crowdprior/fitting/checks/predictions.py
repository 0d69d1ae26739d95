"""What was observed beside what the fit predicts, and where the two part."""

from collections.abc import Sequence

import numpy as np
import scipy

from crowdprior.fitting.checks.shapes import Prediction, Surprise, TaskChecks
from crowdprior.priors.summaries import DEFAULT_MASS, estimate
from crowdprior.shapes import Floats
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import Answers

# The chance that a study which follows the model has any plain miss, and that one of its tasks has too many surprises.
PLAIN_LEVEL = 0.05
TOO_MANY_LEVEL = 0.01
# Sums that are equal but for rounding must count as ties.
TIE = 1e-9


def upper_tail(real: Floats, replicates: Floats, tie: float = TIE) -> Floats:
    """Give the share of replicates that are at least as large. The real value counts as one, so this is never 0."""
    return (1 + (replicates >= real - tie).sum(axis=0)) / (1 + len(replicates))


def smaller_tail(real: Floats, replicates: Floats, tie: float = TIE) -> Floats:
    return np.minimum(upper_tail(real, replicates, tie), upper_tail(-real, -replicates, tie))


def plain_beyond(study: Study) -> float:
    """Give the standard deviations that chance seldom passes in any of a study's shares."""
    shares = sum(len(answers.share_bins(item.scale)) for item in study.items for answers in item.answers.values())
    return -scipy.special.ndtri(PLAIN_LEVEL / 2 / shares)


def predict(
    item: Item, answers: Answers, replicates: Floats, same_people: bool, beyond: float
) -> tuple[Prediction, list[Surprise]]:
    """Set one task's observed shares beside (draw, share), and pick out those outside their HDI."""
    average, predicted, bins = answers.observed(item.scale), estimate(replicates), answers.share_bins(item.scale)
    observed, lower, upper = np.array(average["probabilities"]), predicted["hdi"]["lower"], predicted["hdi"]["upper"]
    p = smaller_tail(observed, replicates, answers.resolution)
    # Standard deviations reach further into the tails than a few hundred draws do.
    real, again = (np.arcsin(np.sqrt(shares.clip(0, 1))) for shares in (observed, replicates))
    deviations = abs(real - again.mean(axis=0)) / np.maximum(again.std(axis=0), answers.least_spread())
    surprises: list[Surprise] = [
        {
            "item": item.name,
            "task": answers.task,
            "bins": (bins[at] + 1).tolist(),
            "labels": [item.scale.bins[k].label for k in bins[at]],
            "observed": float(observed[at]),
            "predicted": {
                "mean": predicted["mean"][at],
                "hdi": {"mass": DEFAULT_MASS, "lower": lower[at], "upper": upper[at]},
            },
            "p": round(float(p[at]), 4),
            "deviations": round(float(deviations[at]), 2),
            "plain": bool(p[at] < 1.5 / (len(replicates) + 1) and deviations[at] > beyond),
        }
        for at in np.flatnonzero(np.maximum(lower - observed, observed - upper) > answers.resolution)
    ]
    prediction: Prediction = {
        "predicted_for": "same_participants" if same_people else "new_participants",
        "bins": (bins + 1).tolist(),
        "observed": {"mean": average["probabilities"], "lower": average["lower"], "upper": average["upper"]},
        "predicted": predicted,
        "p": p.round(4).tolist(),
    }
    return prediction, surprises


def overall(predictions: Sequence[Prediction], surprises: int) -> TaskChecks:
    """Sum up one task over all items."""
    errors = np.concatenate([np.subtract(each["observed"]["mean"], each["predicted"]["mean"]) for each in predictions])
    chance = 1 - DEFAULT_MASS
    return {
        "checked": len(errors),
        "surprising": surprises,
        "by_chance": round(chance * len(errors), 2),
        "too_many": bool(surprises and scipy.special.bdtrc(surprises - 1, len(errors), chance) < TOO_MANY_LEVEL),
        "rmse": float(np.sqrt(np.mean(errors**2))),
    }

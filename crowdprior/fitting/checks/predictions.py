"""What was observed beside what the fit predicts, and where the two part."""

from collections.abc import Sequence

import numpy as np
import scipy

from crowdprior.fitting.checks.shapes import Prediction, Surprise, TaskChecks
from crowdprior.priors.summaries import DEFAULT_MASS, estimate
from crowdprior.shapes import Floats
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import Answers

# The chance that a study which follows the model has any plain miss.
PLAIN_LEVEL = 0.05
# The chance that a task of such a study has too many surprises.
TOO_MANY_LEVEL = 0.01
# Sums that are equal but for rounding must count as ties.
TIE = 1e-9


def upper_tail(real: Floats, replicates: Floats, tie: float = TIE) -> Floats:
    """Give the Monte Carlo p-value: the share of replicates, along the first axis, that are at least as large.

    The real value counts as one of them, so this is never 0.
    """
    at_least_as_large = (replicates >= real - tie).sum(axis=0)
    return (1 + at_least_as_large) / (1 + len(replicates))


def smaller_tail(real: Floats, replicates: Floats, tie: float = TIE) -> Floats:
    """Give the one-sided p-value, on whichever side the real value lies."""
    upper = upper_tail(real, replicates, tie)
    lower = upper_tail(-real, -replicates, tie)
    return np.minimum(upper, lower)


def plain_miss_threshold(study: Study) -> float:
    """Give the z-score that chance seldom passes in any of a study's shares: two-sided, by Bonferroni's correction."""
    share_count = 0
    for item in study.items:
        for answers in item.answers.values():
            share_count += len(answers.share_bins(item.scale))
    return -scipy.special.ndtri(PLAIN_LEVEL / 2 / share_count)


def compare_shares(
    item: Item, answers: Answers, replicates: Floats, same_people: bool, threshold: float
) -> tuple[Prediction, list[Surprise]]:
    """Set one task's observed shares beside replicates, which are (draw, share). Those outside their HDI are surprises.

    A surprise is a plain miss if no replicate is as far out, and its z-score is past `threshold`.
    """
    average = answers.observed(item.scale)
    observed = np.array(average["probabilities"])
    predicted = estimate(replicates)
    bins = answers.share_bins(item.scale)
    p = smaller_tail(observed, replicates, answers.resolution)
    prediction: Prediction = {
        "predicted_for": "same_participants" if same_people else "new_participants",
        "bins": (bins + 1).tolist(),
        "observed": {"mean": average["probabilities"], "lower": average["lower"], "upper": average["upper"]},
        "predicted": predicted,
        "p": p.round(4).tolist(),
    }

    lower = predicted["hdi"]["lower"]
    upper = predicted["hdi"]["upper"]
    beyond_hdi = np.maximum(lower - observed, observed - upper)
    # Standard deviations reach further into the tails than a few hundred draws do.
    deviations = _absolute_z_scores(observed, replicates, answers.least_spread())
    # The least p-value is 1 / (draws + 1), and the next is twice that.
    beyond_every_replicate = p < 1.5 / (len(replicates) + 1)
    is_plain = beyond_every_replicate & (deviations > threshold)
    surprises: list[Surprise] = [
        {
            "item": item.name,
            "task": answers.task,
            "bins": (bins[share] + 1).tolist(),
            "labels": [item.scale.bins[bin].label for bin in bins[share]],
            "observed": float(observed[share]),
            "predicted": {
                "mean": predicted["mean"][share],
                "hdi": {"mass": DEFAULT_MASS, "lower": lower[share], "upper": upper[share]},
            },
            "p": round(float(p[share]), 4),
            "deviations": round(float(deviations[share]), 2),
            "plain": bool(is_plain[share]),
        }
        for share in np.flatnonzero(beyond_hdi > answers.resolution)
    ]
    return prediction, surprises


def _absolute_z_scores(observed: Floats, replicates: Floats, least_spread: Floats | float) -> Floats:
    """Measure how many standard deviations each observed share lies from its replicates, on the arcsine scale."""
    transformed = _arcsine(replicates)
    spread = np.maximum(transformed.std(axis=0), least_spread)
    return abs(_arcsine(observed) - transformed.mean(axis=0)) / spread


def _arcsine(shares: Floats) -> Floats:
    """Apply the variance-stabilising transform for proportions, arcsin(√p)."""
    return np.arcsin(np.sqrt(shares.clip(0, 1)))


def summarise_task(predictions: Sequence[Prediction], surprise_count: int) -> TaskChecks:
    """Sum up one task over all items, with a binomial test of whether it has more surprises than chance gives."""
    errors_by_item = [
        np.subtract(prediction["observed"]["mean"], prediction["predicted"]["mean"]) for prediction in predictions
    ]
    errors = np.concatenate(errors_by_item)
    chance = 1 - DEFAULT_MASS
    too_many = False
    if surprise_count:
        # bdtrc(k, n, p) is the binomial probability of more than k.
        p_this_many_or_more = scipy.special.bdtrc(surprise_count - 1, len(errors), chance)
        too_many = bool(p_this_many_or_more < TOO_MANY_LEVEL)
    return {
        "checked": len(errors),
        "surprising": surprise_count,
        "by_chance": round(chance * len(errors), 2),
        "too_many": too_many,
        "rmse": float(np.sqrt(np.mean(errors**2))),
    }

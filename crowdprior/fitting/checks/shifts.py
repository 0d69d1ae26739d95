"""How far a fit's exclusions moved each item's plain average."""

import numpy as np

from crowdprior.fitting.checks.shapes import Shift
from crowdprior.priors.direct import DirectAnswers
from crowdprior.priors.individuals.measures import moments_of_values
from crowdprior.shapes import Mask
from crowdprior.study.binning import with_bins
from crowdprior.study.direct import direct_answers
from crowdprior.study.study import Item, Study


def shifts(whole: Study, exclude: list[str]) -> list[Shift]:
    """Give the items whose direct answers lost some participants and kept others, the most moved first."""
    if not exclude:
        return []
    is_excluded = np.isin(whole.participants, exclude)
    found = []
    for item in with_bins(whole).items:
        answers = direct_answers(item)
        if answers is None:
            continue
        kept = ~is_excluded[answers.who]
        if kept.any() and not kept.all():
            found.append(_shift(item, answers, kept))
    return sorted(found, key=lambda shift: -shift["total_variation"])


def _shift(item: Item, answers: DirectAnswers, kept: Mask) -> Shift:
    moved = answers.shares[kept].mean(axis=0) - answers.shares.mean(axis=0)
    moments = moments_of_values(item.name, answers, **item.scale.reach)
    return {
        "item": item.name,
        "left_out": int((~kept).sum()),
        "mean_of_all": float(moments.mean.mean()) if moments else None,
        "mean_of_kept": float(moments.mean[kept].mean()) if moments else None,
        "total_variation": float(abs(moved).sum() / 2),
    }

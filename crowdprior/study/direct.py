"""Which of an item's answers are its direct ones, and each participant's distribution according to them."""

import numpy as np

from crowdprior.bins import Bin
from crowdprior.errors import BadInput
from crowdprior.priors.direct import DirectAnswers, Pieces
from crowdprior.priors.summaries import normalised
from crowdprior.shapes import ServedPrior
from crowdprior.study.binning import on_scale
from crowdprior.study.scale import Scale
from crowdprior.study.study import Item
from crowdprior.study.tasks import Answers, Choices, Numbers, Quantiles
from crowdprior.study.tasks.base import Beliefs


def direct_tasks(item: Item) -> list[Answers]:
    """Give the answers that show whole beliefs, or else the numbers and choices. Comparisons are never direct."""
    beliefs: list[Answers] = [answers for answers in item.answers.values() if isinstance(answers, Beliefs)]
    return beliefs or [answers for answers in item.answers.values() if isinstance(answers, Choices)]


def direct_answers(item: Item) -> DirectAnswers | None:
    """Give a distribution for each participant who answered directly. The item must have bins."""
    tasks = direct_tasks(item)
    if not tasks:
        return None
    who = np.unique(np.concatenate([answers.who for answers in tasks]))
    shares = np.zeros((len(who), len(item.scale)))
    for answers in tasks:
        shares[np.searchsorted(who, answers.who)] += answers.histograms(item.scale)
    return DirectAnswers(
        describes="beliefs" if isinstance(tasks[0], Beliefs) else "best_guesses",
        who=who,
        bins=item.scale.bins,
        scale=item.scale.kind,
        shares=normalised(shares),
        pieces=_pieces(tasks[0], item.scale) if len(tasks) == 1 else None,
    )


def answers_behind(prior: ServedPrior, item: Item) -> DirectAnswers:
    """Give an item's direct answers on its prior's bins, which the fit chose if the study has none."""
    if not item.scale.bins:
        item = on_scale(item, Scale(tuple(Bin(**bin) for bin in prior["bins"])))
    answers = direct_answers(item)
    if answers is None:
        raise BadInput(f"{item.name!r} has only comparisons, and no direct answers.")
    return answers


def _pieces(answers: Answers, scale: Scale) -> Pieces | None:
    """Place quantiles or numbers on the number line. Other answers say no more than their bins."""
    if isinstance(answers, Quantiles):
        return answers.pieces(scale)
    if not isinstance(answers, Numbers) or scale.kind != "numbers" or np.isnan(answers.value).all():
        return None
    # A number that was given only as a bin is spread over that bin, which must then be closed.
    lower, upper = np.where(np.isnan(answers.value), scale.extents[:, answers.bin], answers.value)
    if not np.isfinite([lower, upper]).all():
        return None
    owner = np.searchsorted(answers.who, answers.participant)
    return Pieces(owner, lower, upper, mass=1 / np.bincount(owner)[owner])

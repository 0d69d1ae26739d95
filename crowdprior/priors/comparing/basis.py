"""What a comparison can rest on: the participants' answers where the caller may have them, and else the draws."""

from collections.abc import Sequence

from crowdprior.errors import BadInput
from crowdprior.priors.comparing.from_answers import sum_of_answers
from crowdprior.priors.comparing.from_draws import sum_of_draws
from crowdprior.priors.comparing.sums import Term, WeightedSum
from crowdprior.priors.item import FittedItem
from crowdprior.priors.open_bins import ReachNeeded, for_each
from crowdprior.shapes import Basis

NOTES: dict[Basis, str] = {
    "answers": "Worked out from the participants' own answers, with no smoothing.",
    "plain_average": "The estimate is the plain average's. The interval is from the priors' draws, and may be wider or "
    "narrower than the one that the study's owner gets from the answers.",
    "posterior": "Worked out from the model's posterior draws.",
    "smoothed": "This comparison is smoothed, which can invent an effect or erase one. It is from an older version of "
    "the crowd model, and the study should be fitted again.",
}


def basis_for(items: Sequence[FittedItem]) -> Basis:
    """Say what a comparison of these items can rest on, or refuse one that their answers cannot support."""
    by_crowd = [item for item in items if item.served["model"] == "crowd"]
    for item in by_crowd:
        _check_comparable(item)
    if len(by_crowd) == len(items) and all(item.origin.has_answers for item in items):
        return "answers"
    if not all(item.has_plain_average for item in by_crowd):
        return "smoothed"
    return "plain_average" if len(by_crowd) == len(items) else "posterior"


def added_up(terms: Sequence[Term], question: str, basis: Basis) -> WeightedSum:
    sum_of = sum_of_answers if basis == "answers" else sum_of_draws
    try:
        return sum_of(terms, question)
    except ReachNeeded:
        # That names only the first item that lacks a reach. This names them all.
        for_each(terms, lambda term: sum_of([term], question))
        raise


def _check_comparable(item: FittedItem) -> None:
    advice = "Leave it out, by naming the others in item."
    if item.served["tasks"] == ["comparison"]:
        raise BadInput(f"{item.name!r} has only comparisons, which give no average to set beside another. {advice}")
    if item.direct_participants() < 2:
        cause = f"Only one participant answered {item.name!r} directly, which says nothing of how people differ."
        raise BadInput(f"{cause} {advice}")

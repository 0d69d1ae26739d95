"""Differences between two items, of one fit or of two."""

from collections.abc import Mapping, Sequence

from crowdprior.errors import BadInput
from crowdprior.priors.asking import Query, check_question, with_arrays
from crowdprior.priors.comparing.basis import NOTES, added_up, basis_for
from crowdprior.priors.comparing.sums import Term, summarised
from crowdprior.priors.item import FittedItem
from crowdprior.priors.open_bins import ENDS, End, for_each
from crowdprior.priors.queries import OtherEndsQuery, checked, split_off
from crowdprior.priors.questions import QUESTIONS
from crowdprior.priors.reaches import GivenReach, with_own_reach, with_reach
from crowdprior.priors.what_was_asked import asked_of_difference
from crowdprior.shapes import Difference

# An item, and the one that is subtracted from it.
type Pair = tuple[FittedItem, FittedItem]


def differences(
    items: Sequence[FittedItem], other: FittedItem | Mapping[str, FittedItem], question: str, query: Query
) -> dict[str, Difference]:
    """Subtract from each of one fit's items one other item, or else its namesake in another fit."""
    check_question(question, QUESTIONS)
    other_ends, query = split_off(OtherEndsQuery, query)
    parameters = checked(QUESTIONS[question].query, query)
    one_other = other if isinstance(other, FittedItem) else next(iter(other.values()))
    service = items[0].origin.service
    other_service = one_other.origin.service
    if service and other_service and service.url == other_service.url:
        which = {"item": [item.name for item in items], "other_source": other_service.source}
        if isinstance(other, FittedItem):
            which["other_item"] = other.name
        return service.ask(f"difference/{question}", {**parameters, **other_ends, **which})["items"]

    if isinstance(other, FittedItem):
        pairs = [(item, other) for item in items if item.subject != other.subject]
    else:
        pairs = [(item, other[item.name]) for item in items]
    for end in ENDS:
        pairs = _with_reach(pairs, end, parameters.pop(end, None), other_ends.get(f"other_{end}"))
    found = for_each(pairs, lambda pair: _difference(*pair, question, parameters))
    return {difference["item"]: difference for difference in found}


def _with_reach(pairs: list[Pair], end: End, given: GivenReach | None, for_others: GivenReach | None) -> list[Pair]:
    """Give both sides one end's reach. The subtracted items have the same, unless they are given their own."""
    items = [item for item, _ in pairs]
    others = [other for _, other in pairs]
    if for_others is None:
        both = with_reach(items + others, end, given, field=end)
        items, others = both[: len(pairs)], both[len(pairs) :]
    else:
        items = with_reach(items, end, given, field=end)
        # An item that `for_others` leaves out may be named in `given`.
        if isinstance(given, Mapping):
            others = [with_own_reach(other, end, given) for other in others]
        others = with_reach(others, end, for_others, field=f"other_{end}")
    return list(zip(items, others, strict=True))


def _difference(item: FittedItem, other: FittedItem, question: str, query: Query) -> Difference:
    """Subtract the other item's answer from this one's, here in this process."""
    if item.subject == other.subject:
        raise minus_itself(item.name)
    parameters = dict(query)
    mass = parameters.pop("mass")
    basis = basis_for([item, other])
    total = added_up([Term(item, 1, parameters), Term(other, -1, parameters)], question, basis)
    about = {
        **asked_of_difference(item, other, question, parameters),
        "joint": item.served["fit"] == other.served["fit"],
    }
    return with_arrays({**total.heading, **about, **summarised(total, mass), "basis": basis, "note": NOTES[basis]})


def minus_itself(item: str) -> BadInput:
    return BadInput(f"That is {item!r} minus itself. Name another in other_item or other_source.")

"""Differences between two items, of one fit or of two."""

from collections.abc import Mapping, Sequence

from crowdprior.errors import BadInput
from crowdprior.priors.asking import Query, check_question, with_arrays
from crowdprior.priors.comparing.basis import NOTES, added_up, basis_for
from crowdprior.priors.comparing.sums import Term, summarised
from crowdprior.priors.item import FittedItem
from crowdprior.priors.queries import OtherEndsQuery, checked, split_off
from crowdprior.priors.questions import QUESTIONS
from crowdprior.shapes import Difference


def differences(
    items: Sequence[FittedItem], other: FittedItem | Mapping[str, FittedItem], question: str, query: Query
) -> dict[str, Difference]:
    """Subtract from each of one fit's items one other item, or else its namesake in another fit."""
    check_question(question, QUESTIONS)
    one_other = other if isinstance(other, FittedItem) else next(iter(other.values()))
    service = items[0].origin.service
    other_service = one_other.origin.service
    if service and other_service and service.url == other_service.url:
        which = {"item": [item.name for item in items], "other_source": other_service.source}
        if isinstance(other, FittedItem):
            which["other_item"] = other.name
        return service.ask(f"difference/{question}", {**query, **which})["items"]

    if isinstance(other, FittedItem):
        return {item.name: difference(item, other, question, query) for item in items if item.subject != other.subject}
    return {item.name: difference(item, other[item.name], question, query) for item in items}


def difference(item: FittedItem, other: FittedItem, question: str, query: Query) -> Difference:
    """Subtract the other item's answer from this one's, here in this process."""
    if item.subject == other.subject:
        raise minus_itself(item.name)
    other_ends, query = split_off(OtherEndsQuery, query)
    parameters = checked(QUESTIONS[question].query, query)
    mass = parameters.pop("mass")
    other_parameters = parameters | {name.removeprefix("other_"): end for name, end in other_ends.items()}

    basis = basis_for([item, other])
    total = added_up([Term(item, 1, parameters), Term(other, -1, other_parameters)], question, basis)
    about = {"other": other.subject, "joint": item.served["fit"] == other.served["fit"]}
    return with_arrays({**total.heading, **about, **summarised(total, mass), "basis": basis, "note": NOTES[basis]})


def minus_itself(item: str) -> BadInput:
    return BadInput(f"That is {item!r} minus itself. Name another in other_item or other_source.")

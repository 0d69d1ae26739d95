"""Give each item the reach that a call names for it, which takes the place of its bins file's."""

from collections.abc import Mapping, Sequence
from typing import Any

from crowdprior.errors import BadInput, quoted
from crowdprior.priors.item import BinnedItem, FittedItem
from crowdprior.priors.open_bins import ENDS, End, example, for_each, listed

# One number for all the items, or one for each.
type GivenReach = float | Mapping[str, float]


def with_reaches(items: Sequence[FittedItem], query: Mapping[str, Any]) -> tuple[list[FittedItem], dict[str, Any]]:
    """Move `lowest` and `highest` from a checked query to the items. Give those, and the rest of the query."""
    for end in ENDS:
        items = with_reach(items, end, query.get(end), field=end)
    return list(items), {name: value for name, value in query.items() if name not in ENDS}


def with_reach(items: Sequence[FittedItem], end: End, given: GivenReach | None, field: str) -> list[FittedItem]:
    """Give the items one end's reach. `field` is what the caller called it."""
    if given is None:
        return list(items)
    if isinstance(given, Mapping):
        _check_names(items, given, field)
        return [with_own_reach(item, end, given) for item in items]
    _check_alike(items, end, field)
    return [item.reaching(end, given) for item in items]


def with_own_reach(item: FittedItem, end: End, given: Mapping[str, float]) -> FittedItem:
    """Give an item the reach that stands under its fullest name, if any does."""
    for name in _names_for(item.name):
        if name in given:
            return item.reaching(end, given[name])
    return item


def _names_for(item: str) -> list[str]:
    """List an item's names, the fullest first. As in a bins file, `watch` stands for `watch/US` and `watch/UK`."""
    levels = item.split("/")
    return ["/".join(levels[:count]) for count in range(len(levels), 0, -1)]


def on_bins(items: Sequence[FittedItem], query: Mapping[str, Any]) -> list[BinnedItem]:
    """Put the items on the bins that a checked query asks for, with its `edges`, reaches and `mass`."""
    items, parameters = with_reaches(items, query)
    binned = [item.on_bins(**parameters) for item in items]
    for_each(binned, BinnedItem.check_edges)
    return binned


def _check_names(items: Sequence[FittedItem], given: Mapping[str, float], field: str) -> None:
    """Refuse a misspelt name, whose item would quietly keep its bins file's reach. Other items may be named."""
    unknown = given.keys() - {name for item in items for name in _names_for(item.name)}
    if not unknown:
        return
    origins = {item.served["fit"]: item.origin for item in items}
    known = dict.fromkeys(name for origin in origins.values() for name in origin.item_names())
    unknown -= {name for item in known for name in _names_for(item)}
    if unknown:
        cause = f"names {quoted(sorted(unknown))}, which is not among the items"
        raise BadInput.of_field(field, cause, f"They are {quoted(known)}.")


def _check_alike(items: Sequence[FittedItem], end: End, field: str) -> None:
    """Refuse one number for open bins that begin at different places, or are in different units."""
    open_bins = []
    units = set()
    for item in items:
        bin = item.open_bin(end)
        # A prior that rests on values has its bins only as a view, and no number closes them.
        if bin and item.rests_on == "bins":
            open_bins.append(bin)
            units.add(item.unit.casefold())
    if len({bin.begins for bin in open_bins}) > 1:
        cause = f"is one number, but the open bins begin at different places: {listed(open_bins)}"
    elif len(units - {""}) > 1:
        cause = f"is one number, but the open bins have different units: {quoted(sorted(units - {''}))}"
    else:
        return
    is_one_item = len({bin.item for bin in open_bins}) == 1
    advice = f"Give other_{end} too." if is_one_item else f"Give each item its own{example(open_bins)}."
    raise BadInput.of_field(field, cause, advice)

"""The question form's fields for how far open bins reach: all of them at once, so that one reply gets an answer."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from crowdprior.errors import BadInput
from crowdprior.priors.item import FittedItem
from crowdprior.priors.open_bins import ENDS, End

# With more open bins than this, those that are alike share a field.
MOST_APART = 12
# The form is sent as an address, which has room for about twice as many.
MOST_FIELDS = 200


class FormReach(NamedTuple):
    name: str
    items: list[str]
    end: End
    begins: float
    unit: str
    # The bins file's reach.
    default: float | None

    @property
    def label(self) -> str:
        others = f" and {len(self.items) - 1:,} like it" if len(self.items) > 1 else ""
        return f"{self.items[0]}{others}: from {self.begins:.15g} {'up' if self.end == 'highest' else 'down'} to"


def reach_fields(items: list[FittedItem]) -> list[FormReach]:
    """Make a field for each open bin that answers rest on. Those that lack a reach come first."""
    open_bins = []
    for item in items:
        for bin in filter(None, map(item.open_bin, ENDS)):
            if item.rests_on == "bins":
                open_bins.append((item.name, (bin.end, bin.begins, item.unit, item.reach.get(bin.end))))
    groups = defaultdict(list)
    for name, likeness in open_bins:
        groups[likeness, name if len(open_bins) <= MOST_APART else ""].append(name)
    fields = []
    for number, ((likeness, _), names) in enumerate(groups.items(), 1):
        fields.append(FormReach(f"reach:{number}", names, *likeness))
    return sorted(fields, key=lambda field: field.default is not None)[:MOST_FIELDS]


def reaches_given(fields: list[FormReach], form: Mapping[str, str]) -> dict[str, dict[str, float]]:
    """Read the fields that were filled in, as a question's `lowest` and `highest`. Refuse all wrong ones at once."""
    reaches: dict[str, dict[str, float]] = defaultdict(dict)
    causes = []
    for field in fields:
        text = form.get(field.name, "").strip()
        if not text:
            continue
        try:
            reach = float(text)
        except ValueError:
            causes.append(f"{field.label} {text[:40]}? Write a plain number, with no unit or commas.")
            continue
        is_in_bin = reach > field.begins if field.end == "highest" else reach < field.begins
        if not is_in_bin:
            causes.append(f"{field.label} {text[:40]}? It must lie beyond {field.begins:.15g}, inside the open bin.")
        reaches[field.end] |= dict.fromkeys(field.items, reach)
    if causes:
        raise BadInput("\n".join(causes))
    return reaches

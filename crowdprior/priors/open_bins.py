"""The refusal of an answer that depends on how far open bins reach. It names them all, so that one reply settles it."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from crowdprior.errors import BadInput, Fault

type End = Literal["lowest", "highest"]
ENDS: tuple[End, End] = ("lowest", "highest")


class OpenBin(NamedTuple):
    item: str
    end: End
    # Its one bound.
    begins: float

    @property
    def place(self) -> str:
        return f"{'below' if self.end == 'lowest' else 'above'} {self.begins:.15g}"


class ReachNeeded(BadInput):
    """`open_bins` are those whose reach nobody has given. `other_way` is advice on how to do without."""

    def __init__(self, open_bins: Iterable[OpenBin], other_way: str = "") -> None:
        self.open_bins = list(dict.fromkeys(open_bins))
        self.other_way = other_way
        ends = [end for end in ENDS if any(bin.end == end for bin in self.open_bins)]
        detail = (
            f"This depends on how far the study's open bins reach: {listed(self.open_bins)}. "
            f"Say so with {' and '.join(ends)}{example(self.open_bins)}, or in a column reach of the bins file."
        )
        faults = [Fault(f"must say how far {bin.item!r} reaches {bin.place}", column=bin.end) for bin in self.open_bins]
        super().__init__(f"{detail} {other_way}".strip(), faults)

    def __reduce__(self) -> tuple[object, ...]:
        return ReachNeeded, (self.open_bins, self.other_way)


def listed(open_bins: list[OpenBin]) -> str:
    """Name every item, with those together whose bins begin at the same place."""
    items_at = defaultdict(list)
    for bin in dict.fromkeys(open_bins):
        items_at[bin.place].append(repr(bin.item))
    return "; ".join(f"{', '.join(items)} {place}" for place, items in items_at.items())


def example(open_bins: list[OpenBin]) -> str:
    """Show how a reach is given for each item, if there are several."""
    end = open_bins[-1].end
    items = list(dict.fromkeys(bin.item for bin in open_bins if bin.end == end))[:2]
    if len(items) < 2:
        return ""
    in_code = ", ".join(f"{json.dumps(item, ensure_ascii=False)}: …" for item in items)
    in_text = ",".join(f"{item}=…" for item in items)
    return f", as {{{in_code}}} or as the text {in_text}"


def together(refusals: list[ReachNeeded]) -> ReachNeeded:
    return ReachNeeded((bin for refusal in refusals for bin in refusal.open_bins), refusals[0].other_way)


def for_each[Each, Result](all_of: Iterable[Each], work: Callable[[Each], Result]) -> list[Result]:
    """Do the work on each. Where some lack a reach, go on to the last, and refuse them together."""
    results = []
    refusals = []
    for each in all_of:
        try:
            results.append(work(each))
        except ReachNeeded as refusal:
            # Its traceback would keep the item's draws in memory.
            refusals.append(refusal.with_traceback(None))
    if refusals:
        raise together(refusals)
    return results

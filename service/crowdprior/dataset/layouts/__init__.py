"""The layouts in which responses come. Each gives a file's entries, or None if the file is not of its kind."""

from collections.abc import Callable

from crowdprior.dataset.entries import Entries
from crowdprior.dataset.layouts import long, packed, survey, wide
from crowdprior.dataset.layouts.source import Source

# Tried in this order. A file that is none of them is long.
LAYOUTS: tuple[Callable[[Source], Entries | None], ...] = (survey.read, wide.read, packed.read)


def read_entries(source: Source) -> Entries:
    for layout in LAYOUTS:
        if (entries := layout(source)) is not None:
            return entries
    return long.read(source)

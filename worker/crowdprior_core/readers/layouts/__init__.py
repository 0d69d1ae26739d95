"""The layouts in which responses come. Each gives a file's entries, or None if the file is not of its kind."""

from collections.abc import Callable

from crowdprior_core.readers.entries import Entries
from crowdprior_core.readers.layouts import long, packed, survey, wide
from crowdprior_core.readers.layouts.sheet import Sheet

# Tried in this order. A file that is none of them is long.
LAYOUTS: tuple[Callable[[Sheet], Entries | None], ...] = (survey.read, wide.read, packed.read)


def read_entries(sheet: Sheet) -> Entries:
    for layout in LAYOUTS:
        if (entries := layout(sheet)) is not None:
            return entries
    return long.read(sheet)

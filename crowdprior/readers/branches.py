"""A question that a survey repeats in each of its branches, so that each person fills only one of its columns."""

import re

import numpy as np

from crowdprior.readers.sheet import Sheet
from crowdprior.readers.slots.headers import caption

# What pandas, R and readr put after a name that is there twice: ferry.1, ferry...5
_COPY_NUMBER = re.compile(r"(\.|\.\.\.)[0-9]{1,4}$")


def join_branches(sheet: Sheet) -> Sheet:
    """Make one column of those with one name and wording, if no row has something in two of them."""
    named_one_by_one = {*sheet.picked("value_column")} if "#" in (sheet.options.value_column or "") else set()
    copies: dict[tuple[str, str], list[int]] = {}
    for position, name in enumerate(sheet.names):
        if name and position not in named_one_by_one:
            copies.setdefault((_COPY_NUMBER.sub("", name), caption(sheet, position)), []).append(position)
    for (name, _), positions in copies.items():
        if len(positions) > 1 and _are_branches(sheet, name, positions):
            sheet = _joined(sheet, name, positions)
    return sheet


def _are_branches(sheet: Sheet, name: str, positions: list[int]) -> bool:
    names = [sheet.names[position] for position in positions]
    # Without a first one called so, ferry.1 and ferry.2 are two sliders.
    is_repeated = name in names or all("..." in own for own in names)
    is_named_apart = any(own != name and own in sheet.references("value_column") for own in names)
    if not is_repeated or is_named_apart:
        return False
    filled = np.array([sheet.given(position) for position in positions])  # (copy, row)
    return bool(filled.sum(axis=0).max(initial=0) == 1 and filled.any(axis=1).sum() > 1)


def _joined(sheet: Sheet, name: str, positions: list[int]) -> Sheet:
    first, *others = positions
    cells = sheet.cells(first)
    for position in others:
        cells = cells.but(sheet.given(position), sheet.cells(position))
    sheet = sheet.with_cells(first, cells).without_columns(others).with_name(first, name)
    return sheet.with_use([position for position in others if sheet.table.header[position] != name], "another branch")

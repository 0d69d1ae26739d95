"""Paired comparisons as most tools log them: the two options that were shown, and the one that was picked."""

from itertools import combinations

from crowdprior.readers.conditions import value_key
from crowdprior.readers.findings import shown
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.table import Column

# How many of a table's first rows and columns are searched for such a layout.
ROWS_SEARCHED = 200
COLUMNS_SEARCHED = 60


def settle_pairs(sheet: Sheet) -> Sheet:
    """Where other_bin_column names both options, keep in each row the one that was not picked."""
    options = sheet.positions("other_bin")
    if len(options) < 2:
        return sheet
    if len(options) > 2 or "bin" not in sheet.roles:
        raise sheet.refusal("other_bin_column takes the two options that were shown, and bin_column the one picked")
    picked = sheet.column("bin")
    first, second = map(sheet.cells, options)
    keys = [cells.map(value_key, object) for cells in (picked, first, second)]
    picked_first = keys[0] == keys[1]
    answered = sheet.filled("bin")
    neither = answered & ~picked_first & (keys[0] != keys[2])

    def cause(row: int) -> str:
        return f"{shown(picked.text(row))} is neither {shown(first.text(row))} nor {shown(second.text(row))}"

    sheet.findings.flag(sheet.table, neither, cause, sheet.name("bin"))
    sheet.findings.stop_at_faults()
    other = first.but(picked_first, second).but(~answered, Column.filled("", len(picked)))
    sheet = sheet.with_cells(options[0], other).with_use(options[1:], "other_bin")
    return sheet.with_role("other_bin", options[:1])


def possible_pairs(sheet: Sheet) -> list[dict[str, str]]:
    """Offer the columns of which one always repeats now the first, now the second of two others."""
    positions = [*sheet.positions("bin", "value"), *sheet.free()][:COLUMNS_SEARCHED]
    cells = {position: sheet.cells(position)[:ROWS_SEARCHED].map(value_key, object) for position in positions}
    fixes = []
    for picked in positions:
        answered = sheet.given(picked)[:ROWS_SEARCHED]
        repeats = {other: (cells[other] == cells[picked])[answered] for other in positions}
        sometimes = [other for other in positions if repeats[other].any() and not repeats[other].all()]
        for first, second in combinations(sometimes, 2):
            if answered.sum() > 3 and (repeats[first] != repeats[second]).all():
                columns = {"bin_column": sheet.reference(picked), "other_bin_column": sheet.listing([first, second])}
                fixes.append({"task": "comparison", **columns})
    return fixes

"""Trials of our own jsPsych plugin, which say what their bins and factors are, and so need no options."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from crowdprior.readers.bins import check_counts
from crowdprior.readers.columns import RESPONSES, find
from crowdprior.readers.conditions import value_key
from crowdprior.readers.findings import Findings, shown
from crowdprior.readers.formats.records import cell_text
from crowdprior.readers.names import is_missing, keyword, loose, tidy, tidy_level
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.packed import decoded
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.table import Column, Table, combined
from crowdprior.shapes import Mask

PLUGIN = "crowdprior"
# The plugin's columns that have a role, each under that role's name.
_ROLES = ("item", "task", "bin", "other_bin", "value", "level")
# What the plugin and the experiment record for the lab's own use. None is a factor.
_RECORDS = ("typed", "shown_first", "drawn_name", "list", "session", "started", "prolific_study", "prolific_session")
# The plugin writes factor:weather, of which R makes factor.weather or factor_weather.
_FACTOR = re.compile("^factor[:._ ] ?", re.IGNORECASE)
_BIN_COLUMNS = ("label", "lower", "upper", "scale", "unit", "reach")
FAILED_CHECKS = "Attention checks failed by participants who were kept (require=passed=true leaves them out)"

# A bins file's rows for one item, without the item.
type BinLines = list[dict[str, str]]


def plugin_rows(table: Table) -> Mask:
    """Mark the rows that are the plugin's trials."""
    if cells_called(table, "bins") is None:
        return np.zeros(len(table), bool)
    return _rows_with(table, "trial_type", PLUGIN)


def cells_called(table: Table, name: str) -> Column | None:
    positions = find(table.header, name)
    return table.columns[positions[0]] if positions else None


def factor_name(header: str) -> str:
    """Give the factor that a column is for, or else its whole name."""
    return _FACTOR.sub("", header)


def for_plugin_files(tables: Sequence[Table], options: ReadOptions) -> ReadOptions:
    """Settle the decimal mark where the plugin wrote all the numbers, unless a spreadsheet has been at them."""
    all_ours = all(plugin_rows(table).any() and not table.semicolons for table in tables)
    return replace(options, decimal="point") if all_ours and not options.decimal else options


def are_all_simulated(tables: Sequence[Table]) -> bool:
    """Tell whether the study has no real participant's answers, as when a lab tries its analysis."""
    for table in tables:
        ours = plugin_rows(table)
        not_real = _rows_with(table, "is_simulated", "true") | _rows_with(table, "is_preview", "true")
        if not ours.any() or not not_real[ours].all():
            return False
    return True


def recognise(sheet: Sheet) -> Sheet:
    """Note that a sheet is to be read as the plugin's, unless the caller asks for other trials' answers."""
    ours = plugin_rows(sheet.table)
    if not ours.any() or not sheet.called("bins") or _asks_for_other_trials(sheet):
        return sheet
    return replace(sheet, from_plugin=True).with_use(sheet.called("bins"), "bins")


def usual_names(sheet: Sheet) -> dict[str, str]:
    """Give the names by which columns get their roles. A lab's other trials may have a `response` or a `repeat`."""
    if not sheet.from_plugin:
        return RESPONSES
    return RESPONSES | {role: role.replace("_", "") for role in _ROLES}


def with_factors(sheet: Sheet) -> Sheet:
    """Add the columns such as factor:weather to the item's, unless the caller has named those."""
    if not sheet.from_plugin or "item_column" in sheet.options_found or "item" not in sheet.roles:
        return sheet
    factors = [position for position, name in sheet.free().items() if _FACTOR.match(name)]
    return sheet.with_role("item", sheet.positions("item") + factors)


def without_other_trials(sheet: Sheet) -> Sheet:
    """Leave out practice, attention checks and a lab's own trials, and simulated answers among real ones."""
    if not sheet.from_plugin:
        return sheet
    failed = _rows_with(sheet.table, "passed", "false") & _rows_with(sheet.table, "trial_type", "attention check")
    sheet.findings.count(FAILED_CHECKS, sheet.participants()[failed])
    sheet = sheet.without_rows(~plugin_rows(sheet.table), "rows of other trials")
    simulated = _rows_with(sheet.table, "is_simulated", "true")
    if not sheet.all_simulated:
        sheet = sheet.without_rows(simulated, "simulated answers")
    elif simulated.any():
        sheet.findings.remark("The answers are simulated, and say nothing of what people believe.")
    records = set(map(keyword, _RECORDS))
    return sheet.without_columns(position for position, name in sheet.free().items() if keyword(name) in records)


def bins_in_trials(sheets: Sequence[Sheet], findings: Findings) -> Table | None:
    """Gather the bins that the trials recorded, as the table of a bins file. Its rows say where they were found."""
    first_seen: dict[str, tuple[BinLines, str, int]] = {}
    # Every participant's file has the same few texts.
    lines_in = cache(_bin_lines)
    for sheet in filter(lambda sheet: sheet.from_plugin, sheets):
        table = sheet.table
        cells = sheet.cells(sheet.called("bins")[0])
        levels = [sheet.cells(position) for position in sheet.positions("item")]
        _, example_rows = combined([*levels, cells], len(table))
        causes = {}
        for row in np.sort(example_rows[~cells.map(is_missing)[example_rows]]).tolist():
            item = "/".join(filter(None, (tidy_level(column.text(row)) for column in levels)))
            lines = lines_in(cells.text(row))
            if not lines:
                causes[row] = "this is not the JSON in which the experiment records an item's bins"
                continue
            earlier, file, earlier_row = first_seen.setdefault(item, (lines, table.name, int(table.row[row])))
            if lines is not earlier and _meaning(lines) != _meaning(earlier):
                advice = "fit each version of the experiment by itself"
                causes[row] = (
                    f"item {shown(item)} has other bins or another unit in {file}, row {earlier_row}; {advice}"
                )
        findings.flag_rows(table, causes, "bins")
        check_counts(items=len(first_seen))
    findings.stop_at_faults()
    if not first_seen:
        return None
    rows = [({"item": item, **line}, file, row) for item, (lines, file, row) in first_seen.items() for line in lines]
    header = ["item", *_BIN_COLUMNS]
    return Table(
        file=Column.of(file for _, file, _ in rows),
        row=np.array([row for _, _, row in rows]),
        name="the column bins",
        header=header,
        columns=[Column.of(line[name] for line, _, _ in rows) for name in header],
    )


def _rows_with(table: Table, column: str, value: str) -> Mask:
    cells = cells_called(table, column)
    if cells is None:
        return np.zeros(len(table), bool)
    return cells.map(lambda text: value_key(text) == value)


def _asks_for_other_trials(sheet: Sheet) -> bool:
    named = sheet.references("value_column") + sheet.references("slider_columns")
    conditions = sheet.conditions_on(find(sheet.table.header, "trial_type")[0])
    kinds = [value_key(condition.value) for condition in conditions if condition.sign == "="]
    return any(name != "value" for name in named) or any(kind != PLUGIN for kind in kinds)


def _bin_lines(text: str) -> BinLines:
    """Read a JSON object with a list for each of a bins file's columns, or one value for all rows. Else give none."""
    columns: Any = decoded(text)
    if not isinstance(columns, dict) or not isinstance(columns.get("label"), list):
        return []
    count = len(columns["label"])
    check_counts(bins=count)
    lines: BinLines = [{} for _ in range(count)]
    for name in _BIN_COLUMNS:
        given = columns.get(name)
        cells = given if isinstance(given, list) else [given] * count
        if len(cells) != count:
            return []
        for line, cell in zip(lines, cells, strict=True):
            line[name] = tidy(cell_text(cell))
    return lines


def _meaning(lines: BinLines) -> list[tuple[str, ...]]:
    """Give what must be the same for answers to be pooled. A bin with bounds may have been labelled anew."""
    return [
        (line["lower"], line["upper"], loose(line["unit"]), "" if line["lower"] or line["upper"] else line["label"])
        for line in lines
    ]

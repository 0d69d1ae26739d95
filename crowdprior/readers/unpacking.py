"""Entries whose one cell holds a whole answer: JSON, or ratings between bars or commas."""

import re
from dataclasses import replace

import numpy as np

from crowdprior.readers.entries import QUANTILE, SLIDER, UNKNOWN, Entries
from crowdprior.readers.findings import shown
from crowdprior.readers.formats.records import check_json_size
from crowdprior.readers.names import families, has_digit, is_missing
from crowdprior.readers.options import BINS_BY
from crowdprior.readers.packed import PACKED, parts_of
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.table import Column, check_values, expand, starts_of
from crowdprior.shapes import Ints, Mask


def unpack(sheet: Sheet, entries: Entries) -> Entries:
    """Give an entry to each part of the cells that hold a whole answer."""
    no_bin = entries.bin.map(is_missing)
    sliders = no_bin & (entries.tasks == SLIDER)
    all_text = "\n".join(entries.value[no_bin].compact().texts)
    sliders_need_bins = "bin" not in sheet.roles and sliders.any()
    if not PACKED.search(all_text) and not sliders_need_bins:
        return entries
    check_json_size(sheet.table.name, all_text)
    check_values(all_text.count("|") + all_text.count(","))

    # With no bins to count them against, 0,5 must not pass for two ratings.
    commas_separate = sheet.bins_file or re.search(",.*,", all_text)
    cell, parts = _split_cells(entries.value, no_bin, sliders, "|;, " if commas_separate else "|; ")
    part_counts = np.array([len(cell_parts) for cell_parts in parts], np.int64)
    size = part_counts[cell]
    blank = sliders & entries.value.map(is_missing)
    too_few = sliders & (size == 1) & ~blank
    too_many = ~sliders & (size > 1) & (entries.tasks != QUANTILE) & (entries.tasks != UNKNOWN)

    def cause(row: int) -> str:
        value = shown(entries.value.text(row))
        if too_few[row]:
            return f"{value} is not a set of ratings; if it is a number, say so with task"
        first_key = next(iter(parts[cell[row]]))
        path = f"{entries.column.text(row)}.{first_key}"
        return f"{value} holds several values; name one in value_column, as in {shown(path)}"

    sheet.findings.leave_out(entries, blank, "slider answers that are blank", entries.participant)
    sheet.findings.flag(entries, too_few | too_many, cause, entries.column)

    row, place = expand(np.where(blank | too_few | too_many, 0, size))
    part = starts_of(part_counts)[cell[row]] + place
    names = Column.of(name for cell_parts in parts for name in cell_parts)[part]
    values = Column.of(value for cell_parts in parts for value in cell_parts.values())[part]
    has_keys = entries.value.map(lambda text: "{" in text) & (size > 1)
    by_position = "{" not in all_text and "bin" not in sheet.roles and not entries.form.padded
    unpacked = replace(
        entries.take(row),
        form=entries.form._replace(layout="packed", readings=("index1",) if by_position else BINS_BY),
        value=values,
        bin=entries.bin[row].but(sliders[row], names),
        level=entries.level[row].but(has_keys[row], names),
    )
    return _without_other_inputs(sheet, unpacked, names, sliders[row])


def _split_cells(
    values: Column, no_bin: Mask, sliders: Mask, slider_separators: str
) -> tuple[Ints, list[dict[str, str]]]:
    """Split each distinct cell once. Give the number of each row's cell, and each cell's parts by name."""
    # A comma or a space parts ratings, but is inside a number or a label. A value with a bin has no separators.
    separators = ("", "|", slider_separators)
    way = np.select([sliders, no_bin], [2, 1], default=0)
    values = values.compact()
    distinct, cell = np.unique(way * len(values.texts) + values.codes, return_inverse=True)
    ways, codes = np.divmod(distinct, len(values.texts))
    cells = zip(values.texts[codes], ways.tolist(), strict=True)
    return cell, [parts_of(text, separators[cell_way]) for text, cell_way in cells]


def _without_other_inputs(sheet: Sheet, entries: Entries, names: Column, sliders: Mask) -> Entries:
    """Leave out a comment box or a hidden field that a form holds beside its numbered sliders."""
    slider_names = dict(enumerate(names[sliders].compact().texts))
    if not sheet.bins_file or len(families(slider_names)) != 1:
        return entries
    other_inputs = sliders & ~names.map(has_digit)
    sheet.findings.leave_out(entries, other_inputs, "other inputs in a form with sliders", entries.participant)
    return entries.where(~other_inputs)

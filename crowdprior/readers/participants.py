"""The participants file, which gives each participant's group."""

from dataclasses import replace

import numpy as np
import orjson

from crowdprior.readers.columns import RESPONSES
from crowdprior.readers.entries import Entries
from crowdprior.readers.findings import Findings, either, shown
from crowdprior.readers.names import tidy, tidy_id
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.roles import assign_roles
from crowdprior.readers.sheet import describe, open_sheet
from crowdprior.readers.summary import FileRead
from crowdprior.readers.table import Column, Table, first_of_each, pairs


def read_groups(table: Table, options: ReadOptions, findings: Findings) -> tuple[dict[str, str], FileRead]:
    """Give each participant's group, and how the file was read."""
    options = ReadOptions(participant_column=options.participant_column, group_column=options.group_column or "group")
    # As one of several files, its column of ids may have its usual name here, and another in the responses.
    sheet = open_sheet(table, options, findings, one_of_several=True)
    sheet = assign_roles(sheet, {role: RESPONSES[role] for role in ("participant", "group")})
    for role in ("participant", "group"):
        if role not in sheet.roles:
            raise sheet.lacks(role, fixes=either(f"{role}_column", sheet.free().values()))
    participant = sheet.column("participant").distinct(tidy_id)
    group = sheet.column("group").distinct(tidy).per_row()
    group_of = dict(zip(participant.per_row(), group, strict=True))
    in_two = participant.map(group_of.__getitem__, object) != group
    findings.flag(table, in_two, lambda row: f"participant {shown(participant.text(row))} is in two groups")
    return group_of, describe(sheet, "participants")


def with_groups(entries: Entries, group_of: dict[str, str], findings: Findings) -> Entries:
    """Make each participant's group one more factor."""

    def no_group(row: int) -> str:
        return f"participant {shown(entries.participant.text(row))} has no group in the participants file"

    group = entries.participant.distinct(lambda name: group_of.get(name, ""))
    findings.flag(entries, first_of_each(entries.participant.codes, group.blank), no_group)
    codes, design_codes, group_codes = pairs(entries.design.codes, group.codes)
    designs = []
    for design, level in zip(entries.design.texts[design_codes], group.texts[group_codes], strict=True):
        factors = orjson.loads(design) | {"group": level}
        designs.append(orjson.dumps(factors).decode())
    form = entries.form._replace(factor=entries.form.factor or "item")
    entries = replace(entries, form=form, design=Column(codes, np.array(designs, object)))
    return entries.where(~group.blank)

"""The participants file, which has their groups or columns for `require`, and those who are in no group."""

from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
import orjson

from crowdprior.readers.columns import LIKE_IDS, RESPONSES, find
from crowdprior.readers.entries import Entries
from crowdprior.readers.findings import Findings, either, listed, shown
from crowdprior.readers.names import is_missing, keyword, tidy_id, tidy_level
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.requiring import judge
from crowdprior.readers.roles import assign_roles
from crowdprior.readers.sheet import Sheet, Verdict, describe, open_sheet
from crowdprior.readers.summary import FileRead
from crowdprior.readers.table import Column, Table, first_of_each, pairs

# What Prolific writes in place of an answer.
_WITHHELD = {"consentrevoked", "dataexpired"}
_NO_GROUP = "answers of participants with no group"


class People(NamedTuple):
    """The participants file, by the ids that the study has. `group_of` is None if the file has no groups."""

    group_of: dict[str, str] | None
    verdicts: list[Verdict]
    file: FileRead


def read_people(table: Table, responses: list[Sheet], options: ReadOptions, findings: Findings) -> People:
    """Join the participants file to the responses, on the pair of columns that share most ids."""
    own_options = ReadOptions(
        group_column=options.group_column or "group", require=options.require, decimal=options.decimal
    )
    # As one of several files, it need not have every column that the options name.
    sheet = open_sheet(table, own_options, findings, one_of_several=True)
    sheet = assign_roles(sheet, {"group": RESPONSES["group"]})
    position, participants_with = _join(sheet, responses, options)
    sheet = judge(sheet.with_role("participant", [position]))
    if "group" not in sheet.roles and (options.group_column or not sheet.verdicts):
        raise sheet.lacks("group", fixes=either("group_column", _possible_groups(sheet)))

    def in_study(ids: set[str]) -> set[str]:
        return {name for own_id in ids for name in participants_with.get(own_id, ())}

    verdicts = [
        Verdict(rule, in_study(judged), in_study(failed), texts) for rule, judged, failed, texts in sheet.verdicts
    ]
    group_of = None
    if "group" in sheet.roles:
        group_of = {name: group for own_id, group in _groups(sheet).items() for name in in_study({own_id})}
    return People(group_of, verdicts, describe(sheet, "participants"))


def with_groups(entries: Entries, group_of: dict[str, str], findings: Findings) -> Entries:
    """Make each participant's group one more factor."""

    def unlisted(row: int) -> str:
        return f"participant {shown(entries.participant.text(row))} has no group in the participants file"

    is_listed = entries.participant.isin(group_of)
    findings.flag(entries, first_of_each(entries.participant.codes, ~is_listed), unlisted)
    group = entries.participant.distinct(lambda name: group_of.get(name, ""))
    findings.leave_out(entries, group.blank & is_listed, _NO_GROUP, entries.participant)
    codes, design_codes, group_codes = pairs(entries.design.codes, group.codes)
    designs = []
    for design, level in zip(entries.design.texts[design_codes], group.texts[group_codes], strict=True):
        factors = orjson.loads(design) | {"group": level}
        designs.append(orjson.dumps(factors).decode())
    form = entries.form._replace(factor=entries.form.factor or "item")
    entries = replace(entries, form=form, design=Column(codes, np.array(designs, object)))
    return entries.where(~group.blank)


def settle_groups(sheet: Sheet) -> Sheet:
    """Fill in a group that the responses give in only some of a participant's rows, as one trial's answer."""
    if "group" not in sheet.roles:
        return sheet
    group = sheet.column("group").distinct(_group_name)
    participant = sheet.participants()
    blank = group.blank
    first_rows = np.flatnonzero(first_of_each(participant.codes, ~blank)).tolist()
    group_of = {participant.text(row): group.text(row) for row in first_rows}
    of_participant = participant.distinct(lambda name: group_of.get(name, ""))
    return sheet.with_cells(sheet.roles["group"][0], group.but(blank, of_participant))


def without_ungrouped(sheet: Sheet) -> Sheet:
    if "group" not in sheet.roles:
        return sheet
    return sheet.without_rows(sheet.column("group").blank, "rows of participants with no group")


def _group_name(text: str) -> str:
    return "" if is_missing(text) or keyword(text) in _WITHHELD else tidy_level(text)


def _groups(sheet: Sheet) -> dict[str, str]:
    """Give the group of each id in the file, or "" if it has none."""
    participant = sheet.participants()
    group = sheet.column("group").distinct(_group_name)
    group_of = dict.fromkeys(participant.texts, "")
    filled = ~group.blank
    group_of.update(zip(participant[filled].per_row(), group[filled].per_row(), strict=True))
    in_two = filled & (participant.map(group_of.__getitem__, object) != group.per_row()) & ~participant.blank
    sheet.findings.flag(sheet.table, in_two, lambda row: f"participant {shown(participant.text(row))} is in two groups")
    return group_of


def _possible_groups(sheet: Sheet) -> list[str]:
    """Name the columns that have a few levels, the fewest first."""
    level_count = {position: len(sheet.cells(position).distinct().texts) for position in sheet.free()}
    few = [position for position, count in level_count.items() if 1 < count < len(sheet.table)]
    return [sheet.reference(position) for position in sorted(few or level_count, key=level_count.__getitem__)]


def _join(sheet: Sheet, responses: list[Sheet], options: ReadOptions) -> tuple[int, dict[str, set[str]]]:
    """Give the file's column of ids, and the study's participants who have each id."""
    usual = [position for tier in RESPONSES["participant"].split("|") for position in sheet.called(*tier.split())]
    same_name = [
        position for name in {own.name("participant") for own in responses} for position in find(sheet.names, name)
    ]
    named = find(sheet.names, options.participant_column or "")
    # Among equally good joins, the first is taken.
    candidates = list(dict.fromkeys([*named, *sorted(same_name), *usual, *sheet.matching(LIKE_IDS)]))
    candidates = candidates or list(sheet.free())[:1]
    ids_in = {position: set(sheet.cells(position).distinct(tidy_id).texts) for position in candidates}
    joins = list(product(_ids_in_responses(responses), candidates))

    def shared_ids(join: tuple[dict[str, set[str]], int]) -> int:
        participants_with, position = join
        return len(ids_in[position].intersection(participants_with))

    if not any(map(shared_ids, joins)):
        examples = [name for own in responses[:3] for name in own.participants().compact().texts[:3]]
        raise sheet.refusal(f"no column of ids has the responses' participants, such as {listed(examples, 3)}")
    participants_with, position = max(joins, key=shared_ids)
    return position, participants_with


def _ids_in_responses(responses: list[Sheet]) -> list[dict[str, set[str]]]:
    """Give the participants by their own ids, and then by those in each other column of ids, such as a recruiter's."""
    by_column: dict[str, dict[str, set[str]]] = {"": {}}
    for sheet in responses:
        participant = sheet.participants()
        judged = {name for verdict in sheet.verdicts for name in verdict.judged}
        by_column[""].update({name: {name} for name in [*participant.compact().texts, *judged] if name})
        for position in sheet.matching(LIKE_IDS):
            other_id = sheet.cells(position).distinct(tidy_id)
            _, id_codes, participant_codes = pairs(other_id.codes, participant.codes)
            # A column that differs within a participant, such as trial_id, is no id of theirs.
            if len(participant_codes) > len(set(participant_codes)):
                continue
            participants_with = by_column.setdefault(keyword(sheet.names[position]), {})
            for text, name in zip(other_id.texts[id_codes], participant.texts[participant_codes], strict=True):
                if text:
                    participants_with.setdefault(text, set()).add(name)
    return list(by_column.values())

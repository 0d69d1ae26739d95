"""A study's tables of responses, each taken through the steps: unnest, assign roles, select, and melt into entries."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from crowdprior.readers import plugin_trials, selecting, unnesting
from crowdprior.readers.bins import Catalogue
from crowdprior.readers.branches import join_branches
from crowdprior.readers.columns import RESPONSES, find, usual_names
from crowdprior.readers.conditions import COMPARISONS, value_key
from crowdprior.readers.copies import without_copies
from crowdprior.readers.entries import Entries
from crowdprior.readers.findings import Findings, either, listed, refusal, shown
from crowdprior.readers.lookalikes import check_lookalikes
from crowdprior.readers.melting import melt
from crowdprior.readers.names import keyword
from crowdprior.readers.options import COLUMN_OPTIONS, ReadOptions
from crowdprior.readers.pairs import settle_pairs
from crowdprior.readers.participants import settle_groups, without_ungrouped
from crowdprior.readers.roles import assign_roles
from crowdprior.readers.rounds import with_rounds_as_patterns
from crowdprior.readers.sheet import Sheet, open_sheet
from crowdprior.readers.slots.finding import find_slots
from crowdprior.readers.slots.subquestions import name_subquestions
from crowdprior.readers.stacking import stack_groups
from crowdprior.readers.table import Column, Table, check_values, combined
from crowdprior.readers.tasks import name_tasks


class TableRead(NamedTuple):
    """A table after its last step: the sheet says how each column was used, and the entries hold its answers."""

    sheet: Sheet
    entries: Entries


def read_responses(
    tables: list[Table], catalogue: Catalogue, options: ReadOptions, findings: Findings, groups_elsewhere: bool
) -> tuple[list[TableRead], list[Sheet]]:
    """Read every table. Give those that have answers, and the sheets of all."""
    if groups_elsewhere:
        options = replace(options, group_column=None)
    sheets = []
    answered = []
    kinds_answered: set[str] = set()
    stems: Counter[str] = Counter()
    value_count = 0
    unfinished = _may_be_unfinished(tables, options)
    all_simulated = plugin_trials.are_all_simulated(tables)
    # Whole files come first, since they show which kinds of trial hold answers.
    for number in sorted(range(len(tables)), key=unfinished.__getitem__):
        table = tables[number]
        stem = table.stem
        stems[stem] += 1
        source = stem if stems[stem] == 1 else f"{stem} ({stems[stem]})"
        if unfinished[number] and kinds_answered.isdisjoint(_trial_kinds(table)):
            findings.leave_out(table, table.row > 0, "rows of files with no answers", _who_left(table, options, source))
            continue
        sheet = open_sheet(table, options, findings, len(tables) > 1, catalogue.name)
        sheet = replace(sheet, source=source, groups_elsewhere=groups_elsewhere, all_simulated=all_simulated)
        sheet, entries = _read_table(sheet, catalogue)
        sheets.append(sheet)
        if entries is not None:
            value_count += len(entries)
            check_values(value_count)
            answered.append(TableRead(sheet, entries))
            kinds_answered |= _trial_kinds(sheet.table)
    _check_options_found(sheets, tables[0], options)
    _check_where_found(sheets, tables[0], options)
    if len(answered) > 1:
        kept = without_copies(answered, options, findings)
        answered = [TableRead(sheet, entries) for (sheet, _), entries in zip(answered, kept, strict=True) if entries]
    if not options.ids:
        _check_sessions(answered)
        _check_ids([entries for same_form in by_form(answered) for entries in same_form])
    return _end_to_end(answered), sheets


def by_form(tables: list[TableRead]) -> list[list[Entries]]:
    """Group the tables' entries by their form."""
    groups: dict[object, list[Entries]] = {}
    for table in tables:
        groups.setdefault(table.entries.form, []).append(table.entries)
    return list(groups.values())


def _end_to_end(tables: list[TableRead]) -> list[TableRead]:
    """Count the entries' places on through all the tables."""
    placed = []
    start = 0
    for sheet, entries in tables:
        placed.append(TableRead(sheet, replace(entries, place=entries.place + start)))
        start += len(sheet.table)
    return placed


def _read_table(sheet: Sheet, catalogue: Catalogue) -> tuple[Sheet, Entries | None]:
    """Take one table through the steps. It has no entries if all its rows are left out."""
    _check_not_bins(sheet)
    sheet = selecting.take_captions(sheet)
    sheet = unnesting.open_paths(sheet)
    sheet = selecting.select_columns(sheet)
    sheet = join_branches(sheet)
    sheet = with_rounds_as_patterns(sheet)
    sheet = stack_groups(sheet)
    sheet = plugin_trials.recognise(sheet)
    sheet = assign_roles(sheet, plugin_trials.usual_names(sheet))
    sheet = plugin_trials.with_factors(sheet)
    _check_header(sheet)
    sheet = _without_blank_ids(sheet)
    sheet = settle_groups(sheet)
    sheet = unnesting.spread_lists(sheet)
    sheet = selecting.select_rows(sheet)
    sheet = plugin_trials.without_other_trials(sheet)
    if not len(sheet.table):
        return sheet, None
    if _items_may_be_in_cells(sheet):
        sheet = unnesting.open_items(sheet)
        sheet = _without_blank_ids(assign_roles(sheet, RESPONSES))
        sheet = unnesting.spread_lists(sheet)
    sheet = name_tasks(sheet)
    sheet = settle_pairs(sheet)
    sheet = name_subquestions(sheet)
    sheet, slots = find_slots(sheet, catalogue)
    sheet = replace(sheet, items_in_header=len({slot.item for slot in slots if slot.item}))
    sheet = selecting.select_answers(sheet, slots)
    sheet = without_ungrouped(sheet)
    if not len(sheet.table):
        return sheet, None
    check_lookalikes(sheet, slots, catalogue)
    return melt(sheet, slots)


def _without_blank_ids(sheet: Sheet) -> Sheet:
    """Treat a column of participants that was left blank throughout as absent."""
    if "participant" in sheet.roles and sheet.column("participant").blank.all():
        return sheet.without_columns(sheet.positions("participant")).without_roles("participant")
    return sheet


def _items_may_be_in_cells(sheet: Sheet) -> bool:
    if not sheet.has_item:
        return True
    # jsPsych writes a column called stimulus whether or not it is used.
    return sheet.name("item") == "stimulus" and bool(sheet.column("item").blank.all())


def _check_not_bins(sheet: Sheet) -> None:
    has_bounds = sheet.called("lower") and sheet.called("upper")
    if has_bounds and not sheet.called(*RESPONSES["participant"].split()):
        raise sheet.refusal("this looks like a bins file; send it as bins, not among the responses")


def _check_header(sheet: Sheet) -> None:
    """Refuse a file with no header, whose first answers would be lost once its columns are given by position."""
    for role in ("participant", "item"):
        name = sheet.name(role)
        option = getattr(sheet.options, f"{role}_column") or ""
        if not name or "#" not in option:
            continue
        if name.isdecimal() or name in sheet.column(role).compact().texts:
            raise sheet.refusal(f"the first row has the {role} {shown(name)}; put a header of column names above it")


def _may_be_unfinished(tables: list[Table], options: ReadOptions) -> list[bool]:
    """Mark the files of people who may have left before the first answer, so that its columns were never made."""
    widest = max(tables, key=lambda table: len(table.header))
    fullest = set(widest.header)
    needed = []
    for role in ("item", "value"):
        keywords = {*usual_names(role), *map(keyword, options.references(f"{role}_column"))}
        names = {name for name in fullest if keyword(name) in keywords}
        if names:
            needed.append(names)

    def is_unfinished(table: Table) -> bool:
        has_fewer_columns = set(table.header) < fullest
        lacks_a_role = any(names.isdisjoint(table.header) for names in needed)
        return has_fewer_columns and lacks_a_role and bool(_trial_kinds(table))

    return [is_unfinished(table) for table in tables]


def _who_left(table: Table, options: ReadOptions, source: str) -> Column:
    """Give each row's participant in a file with no answers, so that a list of exclusions may name them."""
    sheet = Sheet(table, options, Findings(), table.header, len(table), one_of_several=True, source=source)
    return assign_roles(sheet, {"participant": RESPONSES["participant"]}).participants()


def _trial_kinds(table: Table) -> set[str]:
    kinds: set[str] = set()
    for name, column in zip(table.header, table.columns, strict=True):
        if keyword(name) in selecting.KINDS:
            kinds.update(column.compact().texts)
    return kinds


def _check_options_found(sheets: list[Sheet], first: Table, options: ReadOptions) -> None:
    """Refuse an option that named no column of any file. A misspelt one must not fall back on another column."""
    for option in COLUMN_OPTIONS:
        text = getattr(options, option)
        # The column of `require` may be in the participants file.
        if text and option != "require" and not any(option in sheet.options_found for sheet in sheets):
            columns = listed(_nameable_columns(first, sheets))
            raise refusal(f"{option} has {shown(text)}, but the columns are {columns}", first.name)


def _nameable_columns(table: Table, sheets: list[Sheet]) -> list[str]:
    """Give a table's header, and the columns that came out of its JSON cells."""
    for sheet in sheets:
        if sheet.table.name == table.name:
            return table.header + [sheet.table.header[position] for position in sheet.json_keys]
    return table.header


def _check_where_found(sheets: list[Sheet], first: Table, options: ReadOptions) -> None:
    """Refuse a value of `where` that is in no file."""
    for name, sign, value in options.conditions():
        if sign in COMPARISONS or any(value_key(value) in sheet.where_found for sheet in sheets):
            continue
        present: list[str] = []
        for position in find(sheets[0].names, name):
            present.extend(sheets[0].cells(position).texts)
        raise refusal(f"where has {shown(value)}, but {shown(name)} has {listed(present)}", first.name)


def _check_sessions(tables: list[TableRead]) -> None:
    """Refuse someone who took our experiment twice, and offer to keep only the first time."""
    sessions_of: dict[str, dict[str, tuple[str, Sheet]]] = {}
    for sheet, entries in tables:
        session = plugin_trials.cells_called(sheet.table, "session")
        started = plugin_trials.cells_called(sheet.table, "started")
        if not sheet.from_plugin or session is None or started is None:
            continue
        session = session[entries.place]
        started = started[entries.place]
        _, example_rows = combined([entries.participant, session], len(entries))
        for row in example_rows:
            sessions_of.setdefault(entries.participant.text(row), {})[session.text(row)] = (started.text(row), sheet)
    repeaters = {name: sessions for name, sessions in sessions_of.items() if len(sessions) > 1}
    if not repeaters:
        return
    later = []
    for sessions in repeaters.values():
        later += sorted(sessions, key=lambda session: sessions[session][0])[1:]
    _, sheet = next(iter(repeaters.values()))[later[0]]
    conditions = [sheet.options.where, *(f"session!={session}" for session in later)]
    cause = f"{listed(list(repeaters), 6)} took part more than once, unless several people had one id"
    raise sheet.refusal(cause, [{"where": "\n".join(filter(None, conditions))}, {"ids": "per_file"}])


def _check_ids(files: list[Entries]) -> None:
    """Refuse an id that is in two files with the same columns, since each batch may count its people from 0."""
    first_file: dict[object, Entries] = {}
    for entries in files:
        columns = tuple(keyword(name) for _, name in entries.form.columns)
        for name in filter(None, entries.participant.compact().texts):
            other = first_file.setdefault((columns, name), entries)
            if other is not entries:
                cause = f"participant {shown(name)} is also in {other.file.text(0)}, and may be one person or two"
                # One person would hardly answer the same items again.
                same_items = _questions(entries, name) & _questions(other, name)
                choices = ["per_file", "shared"] if same_items else ["shared", "per_file"]
                raise refusal(cause, entries.file.text(0), fixes=either("ids", choices))


def _questions(entries: Entries, participant: str) -> set[tuple[str, str, str]]:
    own = entries.where(entries.participant.isin({participant}))
    return set(zip(own.item.per_row(), own.design.per_row(), own.task.per_row(), strict=True))

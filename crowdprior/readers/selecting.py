"""Which rows and columns hold answers. What is left out is counted, and what may be an answer is asked about."""

import re
from dataclasses import replace

import numpy as np

from crowdprior.readers import requiring
from crowdprior.readers.conditions import COMPARISONS, meets, value_key
from crowdprior.readers.entries import UNKNOWN, task_codes
from crowdprior.readers.findings import listed
from crowdprior.readers.marks import is_sosci, without_test_runs
from crowdprior.readers.names import has_digit, is_missing, keyword, tidy
from crowdprior.readers.packed import parts_of
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.slots.headers import Slot
from crowdprior.readers.table import Column, count_pairs
from crowdprior.shapes import Mask

# The columns in which jsPsych and magpie say what kind of trial a row is.
KINDS = ("trialtype", "trialname")
_TOTALS = {"total", "totals", "sum", "mean", "average", "median"}


def take_captions(sheet: Sheet) -> Sheet:
    """Take away the header rows that survey tools write under the first, such as Qualtrics' captions and tags."""
    if sheet.called("collectorid") and sheet.cells(sheet.called("collectorid")[0])[:1].blank.all():
        return _with_two_header_rows(sheet)
    id_columns = sheet.called("responseid")
    tagged = np.zeros(min(2, len(sheet.table)), bool)
    for position in [0, *id_columns]:
        tagged |= sheet.cells(position)[:2].map(lambda text: '"ImportId"' in text)
    header_rows = int(tagged.sum())
    starts_with_caption = bool(id_columns) and _starts_with_caption(sheet.cells(id_columns[0]))
    if not tagged[0] and (starts_with_caption or tagged[-1]):
        sheet = replace(sheet, captions=[tidy(column.text(0)) for column in sheet.table.columns])
        header_rows += 1
    if is_sosci(sheet) and not has_digit(sheet.cells(sheet.called("case")[0]).text(0)):
        # SoSci Survey may describe its variables in the second row.
        header_rows = 1
    return replace(sheet, table=sheet.table.take(slice(header_rows, None)))


def select_columns(sheet: Sheet) -> Sheet:
    """Treat as absent the columns that the caller says, and a survey's record of the order it showed things in."""
    ignored = sheet.picked("ignore_columns")
    display_orders = [position for position, name in enumerate(sheet.names) if re.search("_DO(_|$)", name)]
    sheet = sheet.with_option_found("ignore_columns", ignored)
    return sheet.without_columns(ignored + display_orders)


def select_rows(sheet: Sheet) -> Sheet:
    """Keep the rows that meet `require` and `where`, and are no test runs."""
    sheet = requiring.judge(sheet)
    sheet = _apply_where(sheet)
    sheet = requiring.without_failed(sheet)
    return without_test_runs(sheet)


def select_answers(sheet: Sheet, slots: list[Slot]) -> Sheet:
    """Leave out instructions, remarks and the like. What could be a damaged answer stays, and is refused later."""
    answer_columns = [slot.column for slot in slots]
    items_in_header = any(slot.item for slot in slots)
    sheet = _without_other_trials(sheet, answer_columns, items_in_header)

    participant = sheet.column("participant")
    no_item = ~_has_item(sheet, items_in_header)
    totals = participant.map(lambda name: name.strip().lower() in _TOTALS)
    if len(answer_columns) <= 1:
        totals &= no_item
    sheet.findings.flag(sheet.table, totals, "this row sums up the others; remove it")

    empty = no_item | participant.blank if "participant" in sheet.roles else no_item
    if empty.any():
        empty = empty & ~sheet.given(*answer_columns, *sheet.positions("bin"))
    sheet = replace(sheet, table=sheet.table.where(~totals))
    return sheet.without_rows(empty[~totals], "rows with no answer")


def _with_two_header_rows(sheet: Sheet) -> Sheet:
    """Join SurveyMonkey's header rows. The first has a question above its first column, and the second its parts."""
    names = []
    question = ""
    for name, column in zip(sheet.table.header, sheet.table.columns, strict=True):
        question = name or question
        part = tidy(column.text(0))
        is_a_part = part not in ("", "Response", "Open-Ended Response")
        names.append(f"{question} [{part}]" if is_a_part else name)
    table = replace(sheet.table.take(slice(1, None)), header=names)
    return replace(sheet, table=table, names=names)


def _starts_with_caption(response_ids: Column) -> bool:
    """Tell whether the first cell is "Response ID" in some language, and no id such as R_1a2b."""
    first = response_ids.text(0)
    if keyword(first) == "responseid":
        return True
    second_is_id = len(response_ids) > 1 and response_ids.text(1).startswith("R_")
    return second_is_id and re.fullmatch(r"(?!R_)\D+", first) is not None


def _apply_where(sheet: Sheet) -> Sheet:
    """Keep the rows that meet the conditions on every column."""
    positions = sheet.picked("where")
    keep = np.ones(len(sheet.table), bool)
    values_found: set[str] = set()
    for position in positions:
        conditions = sheet.conditions_on(position)
        cells = sheet.cells(position).compact()
        values = {value_key(rule.value) for rule in conditions if rule.sign not in COMPARISONS}
        if values:
            values_found |= values.intersection(map(value_key, cells.texts))
        keep &= meets(cells, conditions, sheet.options.decimal)
    sheet = replace(sheet, where_found=frozenset(values_found))
    sheet = sheet.with_option_found("where", positions).with_use(positions, "where")
    return sheet.without_rows(~keep, "rows that don't meet where")


def _has_item(sheet: Sheet, items_in_header: bool) -> Mask:
    if items_in_header:
        return np.ones(len(sheet.table), bool)
    return ~sheet.column("item").blank


def _without_other_trials(sheet: Sheet, answer_columns: list[int], items_in_header: bool) -> Sheet:
    """Keep the answers, and the rows that have an item and are of the same kind of trial as an answer."""
    foreign_tasks = [position for position, use in sheet.uses.items() if use == "foreign task"]
    kind_columns = sheet.called(*KINDS) + foreign_tasks
    if not kind_columns:
        return sheet
    has_item = _has_item(sheet, items_in_header)
    answers = _answer_rows(sheet, answer_columns, has_item)
    like_answers = has_item
    for position in kind_columns:
        kind = sheet.cells(position).distinct().codes
        like_answers = like_answers & np.isin(kind, kind[answers])
        _check_one_kind(sheet, position, answers)
        sheet = sheet.with_use([position], "kind of trial")
    return sheet.without_rows(~answers & ~like_answers, "rows of other trials")


def _answer_rows(sheet: Sheet, answer_columns: list[int], has_item: Mask) -> Mask:
    """Mark the rows that name a task or a bin, or have what looks like an answer."""
    answers = task_codes(sheet.column("task")) != UNKNOWN
    if "task" in sheet.roles and sheet.options.task_names:
        return answers
    answers |= sheet.filled("bin")
    for position in answer_columns:
        answers |= _look_like_answers(sheet, sheet.cells(position), has_item)
    return answers


def _look_like_answers(sheet: Sheet, cells: Column, has_item: Mask) -> Mask:
    if sheet.name("item") == "stimulus":
        # Every jsPsych button has a stimulus, so the true answers may well be in the forms that have none.
        has_item = has_item | cells.map(lambda text: text.startswith("{"))
    answers = has_item & ~cells.map(is_missing)
    if sheet.options.task != "choice":
        answers &= cells.map(has_digit)
    # A row with no item is an answer too if it has the same sliders as one: it is then refused, not lost.
    sliders_in = {text: frozenset(parts_of(text)) for text in cells.texts}
    known_sliders = {sliders_in[text] for text in cells[answers].compact().texts if len(sliders_in[text]) > 1}
    return answers | cells.map(lambda text: sliders_in[text] in known_sliders)


def _check_one_kind(sheet: Sheet, position: int, answers: Mask) -> None:
    """Refuse to pool one task's answers from several kinds of trial, unless the caller chose among those."""
    if sheet.uses.get(position) == "where" or position in sheet.positions(*sheet.roles):
        return
    kinds = sheet.cells(position)[answers].distinct(tidy)
    # Codes must count from 0.
    task = task_codes(sheet.column("task"))[answers] - UNKNOWN
    if count_pairs(task, kinds.codes) > len(np.unique(task)):
        fixes = [sheet.keeping(position, kind) for kind in kinds.texts[:5]]
        fixes.append(sheet.keeping(position, *kinds.texts))
        raise sheet.refusal(f"what look like answers come from several kinds of trial: {listed([*kinds.texts])}", fixes)

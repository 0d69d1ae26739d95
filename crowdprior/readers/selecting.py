"""Which rows and columns hold answers. What is left out is counted, and what may be an answer is asked about."""

import re
from dataclasses import replace

import numpy as np

from crowdprior.readers.columns import find
from crowdprior.readers.entries import SLIDER, UNKNOWN, Entries, task_codes
from crowdprior.readers.findings import Findings, either, listed
from crowdprior.readers.names import is_missing, keyword, loose, tidy, tidy_id
from crowdprior.readers.options import ReadOptions, split
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.table import pairs
from crowdprior.readers.unnesting import parts_of
from crowdprior.shapes import Mask

# The columns in which jsPsych and magpie say what kind of trial a row is.
KINDS = ("trialtype", "trialname")
# Qualtrics writes a response's status as words, or as the sum of these flags: preview, test, spam, synthetic.
_NOT_REAL_FLAGS = 1 | 2 | 8 | 256
_NOT_REAL = re.compile("preview|test|spam|synthetic|vorschau|aperçu|vista previa|anteprima|voorbeeld")
_TOTALS = {"total", "totals", "sum", "mean", "average", "median"}
_USUAL_CODES = {f"{code}{end}" for code in (-77, -99, -999, -9999) for end in ("", ".0", ".00", ",0", ",00")}


def take_captions(sheet: Sheet) -> None:
    """Take away the header rows that Qualtrics writes under the first, in whatever language."""
    columns, ids = sheet.table.columns, sheet.called("responseid")
    tagged = np.any([columns[at][:2].map(lambda text: '"ImportId"' in text) for at in [0, *ids]], axis=0)
    first, second = [*(columns[ids[0]].text(row) for row in range(len(tagged)) if ids), "", ""][:2]
    unlike = keyword(first) == "responseid" or (second[:2] == "R_" and re.fullmatch(r"(?!R_)\D+", first) is not None)
    if len(tagged) and not tagged[0] and (unlike or tagged[-1]):
        sheet.captions = [tidy(column.text(0)) for column in columns]
    sheet.table = sheet.table.take(slice(bool(sheet.captions) + int(tagged.sum()), None))


def select_columns(sheet: Sheet) -> None:
    """Treat as absent the columns that the caller says, and a survey's record of the order it showed things in."""
    records = [at for at, name in enumerate(sheet.names) if re.search("_DO(_|$)", name)]
    for at in sheet.picked("ignore_columns") + records:
        sheet.names[at] = ""


def select_rows(sheet: Sheet) -> None:
    """Keep the rows that meet `where`, in which values for one column are alternatives, and that are no previews."""
    keep = np.ones(len(sheet.table), bool)
    conditions = [(name, loose(tidy_id(value)), kept) for name, value, kept in sheet.options.conditions()]
    for at in sheet.picked("where"):
        own = [(value, kept) for name, value, kept in conditions if at in find(sheet.names, name)]
        wanted, unwanted = ({value for value, kept in own if kept == sign} for sign in (True, False))
        cells = sheet.table.columns[at].distinct(lambda text: loose(tidy_id(text)))
        sheet.met |= (wanted | unwanted).intersection(cells.texts)
        keep &= cells.map(((wanted or {*cells.texts}) - unwanted).__contains__)
        sheet.uses[at] = "where"
    sheet.leave_out(~keep, "rows that don't meet where")
    for at in sheet.called("status", "distributionchannel") if sheet.called("responseid") else ():
        sheet.uses[at] = "status"
        sheet.leave_out(sheet.table.columns[at].map(_not_real), "previews, tests and spam")


def select_answers(sheet: Sheet, columns: list[int], items_in_header: bool) -> None:
    """Leave out instructions, remarks and the like. What could be a damaged answer stays, and is refused later."""
    if kinds := sheet.called(*KINDS) + [at for at, use in sheet.uses.items() if use == "foreign task"]:
        answers = _answers(sheet, columns, placed := items_in_header | ~sheet.column("item").blank)
        for at in kinds:
            kind = sheet.table.columns[at].distinct().codes
            placed &= np.isin(kind, kind[answers])
            _check_one_kind(sheet, at, answers)
        sheet.leave_out(~answers & ~placed, "rows of other trials")
    who = sheet.column("participant")
    unplaced = sheet.column("item").blank & (not items_in_header)
    totals = who.map(lambda name: name.strip().lower() in _TOTALS) & (unplaced | (len(columns) > 1))
    sheet.findings.flag(sheet.table, totals, "this row sums up the others; remove it")
    if (empty := unplaced | (who.blank & ("participant" in sheet.roles))).any():
        empty &= ~sheet.given(*columns, *sheet.roles.get("bin", []))
    sheet.findings.leave_out(sheet.table, empty, "rows with no answer")
    sheet.table = sheet.table.where(~empty & ~totals)


def mark_missing(entries: Entries, options: ReadOptions, findings: Findings) -> Entries:
    """Turn the codes for no answer into NA, and leave out what is then no answer at all."""
    if codes := {_code(code) for code in split(options.missing) if options.missing != "none"}:
        cells = {role: getattr(entries, role) for role in ("bin", "other_bin", "value")}
        marked = {role: own.distinct(lambda t: "NA" if _code(t) in codes else t) for role, own in cells.items()}
        entries = replace(entries, **marked)
    elif not options.missing and entries.form.layout != "own" and not _USUAL_CODES.isdisjoint(entries.value.texts):
        _check_codes(entries, findings)
    single = ((entries.tasks != SLIDER) | entries.form.balls) & (entries.tasks != UNKNOWN)
    if not (empty := single & entries.bin.map(is_missing)).any():
        return entries
    empty &= entries.value.map(is_missing) & entries.other_bin.map(is_missing)
    # In our own layout nobody would write a row with nothing in it, so something was lost.
    empty &= ~entries.value.blank | (entries.form.layout != "own")
    findings.leave_out(entries, empty, "answers that are blank or missing")
    return entries.where(~empty)


def _code(text: str) -> str:
    return re.sub(r"[.,]0+$", "", text.strip().casefold())


def _check_codes(entries: Entries, findings: Findings) -> None:
    coded, item = entries.value.map(_USUAL_CODES.__contains__), entries.item.distinct().codes
    negative = entries.value.map(lambda text: text.strip().startswith(("-", "−"))) & ~coded
    coded &= ~np.isin(item, item[negative])
    fixes = either("missing", [",".join(sorted(entries.value[coded].distinct(_code).texts)), "none"])
    cause = entries.quoting("may be a code for no answer, since nothing else is negative")
    findings.flag(entries, coded, cause, entries.column, fixes)
    findings.stop_at_faults()


def _not_real(status: str) -> bool:
    if status.strip().isdecimal() and len(status) < 10:
        return bool(int(status) & _NOT_REAL_FLAGS)
    return bool(_NOT_REAL.search(status.lower()))


def _answers(sheet: Sheet, columns: list[int], placed: Mask) -> Mask:
    answers = task_codes(sheet.column("task")) != UNKNOWN
    if "task" in sheet.roles and sheet.options.task_names:
        return answers
    answers |= sheet.filled("bin")
    for cells in (sheet.table.columns[at] for at in columns):
        own = cells.map(lambda text: any(map(str.isdigit, text))) | (sheet.options.task == "choice")
        # Every jsPsych button has a stimulus, so the true answers may well be in the forms that have none.
        forms = cells.map(lambda text: text.startswith("{")) & (sheet.name("item") == "stimulus")
        own &= (placed | forms) & ~cells.map(is_missing)
        # A row with no item is an answer too if it has the same sliders as one: it is then refused, not lost.
        shapes = {text: frozenset(parts_of(text)) for text in cells.texts}
        known = {shapes[text] for text in cells[own].compact().texts if len(shapes[text]) > 1}
        answers |= own | cells.map({text for text, shape in shapes.items() if shape in known}.__contains__)
    return answers


def _check_one_kind(sheet: Sheet, at: int, answers: Mask) -> None:
    """Refuse to pool one task's answers from several kinds of trial, unless the caller chose among those."""
    kinds, task = sheet.table.columns[at][answers].distinct(tidy), task_codes(sheet.column("task"))[answers] + 1
    settled = sheet.uses.get(at) == "where" or any(at in columns for columns in sheet.roles.values())
    sheet.uses[at] = "kind of trial"
    if not settled and len(pairs(task, kinds.codes)[1]) > len(np.unique(task)):
        fixes = [*(sheet.keeping(at, kind) for kind in kinds.texts[:5]), sheet.keeping(at, *kinds.texts)]
        raise sheet.refusal(f"what look like answers come from several kinds of trial: {listed([*kinds.texts])}", fixes)

"""items.csv: what is asked, with which tasks, on which bins. Each mistake is refused with its row and column."""

from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache

from marshmallow import ValidationError

from crowdprior import limits
from crowdprior.errors import BadInput, TooLarge
from crowdprior.escaping import unescape
from crowdprior.experiment.attachments import Attachments
from crowdprior.experiment.options import ExperimentOptions, task_named
from crowdprior.experiment.scales import ItemScale, read_scale
from crowdprior.experiment.tables import Mistake, open_table
from crowdprior.readers.bins import check_counts
from crowdprior.readers.columns import find
from crowdprior.readers.findings import listed, shown
from crowdprior.readers.names import flaw, keyword, loose, tidy, tidy_level
from crowdprior.readers.options import split
from crowdprior.readers.sheet import Sheet
from crowdprior.study.tasks import TASKS
from crowdprior.uploads import Upload

SCALE_COLUMNS = ("bins", "points", "labels", "scale", "unit", "reach")
COLUMNS = {
    "item": "item itemname itemid",
    "context": "context",
    "question": "question",
    "bins": "bins binedges edges",
    "points": "points binpoints",
    "labels": "labels binlabels",
    "scale": "scale",
    "unit": "unit units",
    "reach": "reach",
    "task": "task tasks",
    "picture": "picture image",
    "picture_text": "picturetext",
    **{f"{task}_question": f"{task}question" for task in TASKS},
}


@dataclass(frozen=True)
class AskedItem:
    """One row of items.csv."""

    row: int
    name: str
    # Only the factors in which it has a level.
    factors: dict[str, str]
    context: str
    # The question for each of its tasks.
    questions: dict[str, str]
    scale: ItemScale
    # Its path within the site.
    picture: str | None
    picture_text: str

    @property
    def full_name(self) -> str:
        """Its name in a fit, such as ferry/storm."""
        return "/".join([self.name, *self.factors.values()])


def read_items(
    upload: Upload, options: ExperimentOptions, attachments: Attachments
) -> tuple[list[AskedItem], list[str]]:
    """Give the items, and the names of their factors."""
    sheet = open_table(upload, COLUMNS, needed=("item", "question"))
    table = sheet.table
    check_counts(items=len(table))
    factor_columns = _factor_columns(sheet, options)
    # Many items have the same bins.
    scale_of = cache(read_scale)

    items = []
    bin_count = 0
    first_row_of: dict[str, int] = {}
    mistakes: dict[str, dict[int, str]] = {}
    for index, row in enumerate(table.row.tolist()):
        cells = dict.fromkeys(COLUMNS, "") | {role: sheet.column(role).text(index) for role in sheet.roles}
        levels = {factor: sheet.cells(position).text(index) for factor, position in factor_columns.items()}
        try:
            item = _item(row, cells, levels, options, scale_of, attachments)
            _check_is_new(item, first_row_of)
            items.append(item)
            bin_count += item.scale.bin_count
        except Mistake as mistake:
            mistakes.setdefault(mistake.column, {})[index] = mistake.cause
        if bin_count > limits.BINS_PER_FIT:
            raise TooLarge(
                f"The items have more than the {limits.BINS_PER_FIT:,} bins that a fit takes. Split the study."
            )
    for column, causes in mistakes.items():
        sheet.findings.flag_rows(table, causes, sheet.name(column) or column)
    sheet.findings.stop_at_faults()

    for task in options.task:
        if not any(task in item.questions for item in items):
            _, misfit = _misfit(task, items[0].scale) or ("", "its column task names others")
            raise BadInput.of_field("task", f"has {task}, which no item can take", f"In row {items[0].row}, {misfit}.")
    return items, [factor for factor in factor_columns if any(factor in item.factors for item in items)]


def _factor_columns(sheet: Sheet, options: ExperimentOptions) -> dict[str, int]:
    """Take every other column for a factor, unless it looks like one of ours, misspelt."""
    ignored: list[int] = []
    for name in options.ignore_columns:
        if not find(sheet.names, name):
            raise sheet.refusal(f"ignore_columns has {shown(name)}, but the columns are {listed(sheet.table.header)}")
        ignored += find(sheet.names, name)
    factors: dict[str, int] = {}
    absent = [role for role in COLUMNS if role not in sheet.roles]
    for position, name in sheet.without_columns(ignored).free().items():
        meant = get_close_matches(name.lower(), absent, n=1, cutoff=0.82)
        if meant:
            raise sheet.refusal(f"the column {shown(name)} would be a factor; call it {meant[0]!r}, or else rename it")
        if flaw(name) or keyword(name) in map(keyword, factors) or keyword(name) in " ".join(COLUMNS.values()).split():
            raise sheet.refusal(f"the column {shown(name)} needs a short name that no other column has")
        factors[name] = position
    # R and pandas number the rows in a first column with no name.
    for position, name in enumerate(sheet.names):
        filled = ~sheet.cells(position).blank
        if position and not name and filled.any():
            cause = "this cell's column has no name; if it is the rest of a list, put quotes around the list"
            sheet.findings.flag(sheet.table, filled, cause, f"#{position + 1}")
    return factors


def _item(
    row: int,
    cells: dict[str, str],
    levels: dict[str, str],
    options: ExperimentOptions,
    scale_of: Callable[..., ItemScale],
    attachments: Attachments,
) -> AskedItem:
    for column, cell in cells.items():
        if len(cell) > limits.OPTION_LENGTH:
            raise Mistake(column, f"this is longer than {limits.OPTION_LENGTH:,} characters")
    name = _name("item", tidy_level(cells["item"]))
    factors = {factor: _name(factor, tidy_level(level)) for factor, level in levels.items() if tidy_level(level)}
    scale = scale_of(*(tidy(cells[column]) for column in SCALE_COLUMNS))
    questions = {}
    for task in _tasks(cells["task"], scale, options):
        questions[task] = _text(cells[f"{task}_question"]) or _text(cells["question"])
        if not questions[task]:
            raise Mistake("question", "the question is empty")
    path = cells["picture"].strip()
    picture = attachments.add_picture(path) if path else None
    return AskedItem(
        row, name, factors, _text(cells["context"]), questions, scale, picture, tidy(cells["picture_text"])
    )


def _name(column: str, name: str) -> str:
    if flaw(name):
        raise Mistake(column, f"the name {flaw(name)}")
    if {".", ".."}.intersection(name.split("/")):
        raise Mistake(column, f"{shown(name)} cannot be part of an address, where . and .. have a meaning; rename it")
    return name


def _check_is_new(item: AskedItem, first_row_of: dict[str, int]) -> None:
    if flaw(item.full_name):
        raise Mistake("item", f"with its factors, the name {flaw(item.full_name)}")
    # The readers take names that differ only in case or spacing for a slip.
    first_row = first_row_of.setdefault("/".join(map(loose, item.full_name.split("/"))), item.row)
    if first_row != item.row:
        advice = "rename it, or tell the two apart in a column for a factor"
        raise Mistake("item", f"{shown(item.full_name)} is in row {first_row} too; {advice}")


def _tasks(cell: str, scale: ItemScale, options: ExperimentOptions) -> list[str]:
    """Give the tasks that a row names, or else those of the experiment's that suit its bins."""
    try:
        own = [task_named(name) for name in split(cell.replace(";", ",")) if name]
    except ValidationError as error:
        raise Mistake("task", error.messages[0].removesuffix(".")) from error
    wanted = own or options.task or ("slider",)
    misfits = {task: _misfit(task, scale) for task in wanted}
    suited = [task for task, misfit in misfits.items() if not misfit]
    for misfit in filter(None, misfits.values()):
        if own or not suited:
            raise Mistake(*misfit)
    if "probability" in suited and len(suited) > 1:
        raise Mistake(
            "task", "an item is either an event, with a probability, or an amount; give this row its own task"
        )
    if "comparison" in suited and any(max(pair) > scale.bin_count for pair in options.pairs):
        raise Mistake(scale.column, f"there are {scale.bin_count} bins, and pairs names a higher one")
    if "number" in suited and scale.stored.bins and scale.stored.excluded_edges:
        raise Mistake("labels", f"the labels put {scale.stored.excluded_edges[0]:g} in no bin, and someone may type it")
    return suited


def _misfit(task: str, scale: ItemScale) -> tuple[str, str] | None:
    """Give the column and the cause, if a task cannot be asked on this scale."""
    if task == "probability":
        return (scale.column, "a probability is for one event, and takes no bins") if scale.is_given else None
    if task in ("number", "quantile"):
        has_only_labels = scale.column == "labels"
        return ("labels", f"the task {task} needs a number line, and no categories") if has_only_labels else None
    if scale.bin_count < 2:
        return "bins", f"the task {task} needs two bins or more: give edges such as 0:60:10,inf, or points, or labels"
    return None


def _text(cell: str) -> str:
    """Give a cell as a participant is to see it, with its line breaks."""
    return "\n".join(unescape(cell.strip()).splitlines())

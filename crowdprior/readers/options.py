"""What a caller may say about how to read their files. Ordinary files need none of it."""

import csv
import dataclasses
from collections.abc import Iterable
from typing import Any

from marshmallow import Schema, fields, validate

from crowdprior import limits
from crowdprior.errors import BadInput
from crowdprior.readers.conditions import Condition, parse_condition
from crowdprior.readers.names import keyword
from crowdprior.study.tasks import TASKS

BINS_BY = ("index0", "index1", "label", "value")
SCALES = ("ordered", "categories")
# The options that hold a condition on each line.
FILTERS = ("where", "require")
ENCODINGS = ("cp1252", "cp1250", "cp1251", "mac-roman", "shift-jis", "gb18030")


def split(text: str | None) -> list[str]:
    """Split a list at its commas. A part that holds one has double quotes round it."""
    rows = csv.reader((text or "").splitlines(), skipinitialspace=True)
    return [part.strip() for row in rows for part in row]


def joined(parts: Iterable[str]) -> str:
    """Write a list as `split` reads it."""
    return ",".join(map(_quoted, parts))


def _quoted(part: str) -> str:
    if "," not in part and '"' not in part:
        return part
    escaped = part.replace('"', '""')
    return f'"{escaped}"'


class Text(fields.String):
    """Takes numbers and lists too, as JSON and Python give them, and makes of them what a form would send."""

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> str:
        join = self.metadata["join"]
        is_list = isinstance(value, Iterable) and not isinstance(value, str | bytes | dict)
        if join and is_list:
            value = join(map(str, value))
        elif isinstance(value, int | float):
            value = str(value)
        text = super()._deserialize(value, *args, **kwargs)
        return text.lower() if isinstance(self.validate, validate.OneOf) else text


def _option(description: str, choices: Iterable[str] = (), join: Any = None) -> Any:
    """Declare an option. One that takes a list has `join`, which writes the list as text."""
    rule = validate.OneOf(tuple(choices)) if choices else validate.Length(1, limits.OPTION_LENGTH)
    field = Text(validate=rule, metadata={"description": description, "join": join})
    return dataclasses.field(default=None, metadata={"field": field})


@dataclasses.dataclass(frozen=True)
class ReadOptions:
    participant_column: str | None = _option("The column that says who answered.")
    item_column: str | None = _option("The column that says what was asked about, or several factors.", join=joined)
    task_column: str | None = _option("The column that says each row's task.")
    bin_column: str | None = _option("The column with the bin that was rated or chosen.")
    other_bin_column: str | None = _option("The bin that was not chosen, or the two that were shown.", join=joined)
    value_column: str | None = _option("The column with the answer, or several with one each.", join=joined)
    level_column: str | None = _option("The column with a quantile's level, such as 0.05 or 5%.")
    trial_column: str | None = _option("The column that tells a participant's repeated slider answers apart.")
    condition_column: str | None = _option("The column that splits each item into item/condition.")
    group_column: str | None = _option("The column, in the responses or the participants file, with people's groups.")
    slider_columns: str | None = _option("The sliders: a pattern such as p_*, or a list in bin order.", join=joined)
    ignore_columns: str | None = _option("Columns to treat as absent.", join=joined)
    rows: str | None = _option("The rows that hold the table, header included, such as 2-40.")
    where: str | None = _option("The rows to keep: block=main, block!=demo or rt>=1500. Repeatable.", join="\n".join)
    require: str | None = _option("The participants to keep, written as for where. Repeatable.", join="\n".join)
    missing: str | None = _option("Codes or ranges that mean no answer, such as -99,>100, or none.", join=joined)
    ids: str | None = _option("Whether an id in two files is one person.", ("shared", "per_file", "per_row"))
    item_name: str | None = _option("The item's name, for files that have no item column.")
    task: str | None = _option("The task, for files that have no task column.", TASKS)
    task_names: str | None = _option("Your names for tasks, such as histogram=slider,guess=number.", join=joined)
    levels: str | None = _option("The levels of quantiles in words: low=0.05,best=0.5,high=0.95.", join=joined)
    repeats: str | None = _option("Whether a second answer to an item is a repeat.", ("true", "false"))
    bin_points: str | None = _option("Bins that are points: a list, or a range such as 0:10.", join=joined)
    bin_edges: str | None = _option("The bins' edges: a list, or a range such as 0:100:5.", join=joined)
    bin_labels: str | None = _option("The bins' labels, as a list.", join=joined)
    bins_by: str | None = _option("How the responses name a bin: by index, by label, or by a value in it.", BINS_BY)
    scale: str | None = _option("Whether bins that are only labels have an order.", SCALES)
    probability_scale: str | None = _option("The rating that means certainty, in the task probability.", ("1", "100"))
    blank_slider: str | None = _option("Whether a blank slider is a zero, or its answer is left out.", ("zero", "skip"))
    decimal: str | None = _option("The decimal mark, which settles numbers such as 1,200.", ("point", "comma"))
    sheet: str | None = _option("The sheet to read, in a workbook with several.")
    encoding: str | None = _option("The encoding of text files that are neither UTF-8 nor UTF-16.", ENCODINGS)

    def conditions(self, option: str = "where") -> list[Condition]:
        """Parse the lines of `where` or `require`."""
        lines = (getattr(self, option) or "").splitlines()
        return [parse_condition(line) for line in lines if line.strip()]

    def level_names(self) -> dict[str, str]:
        """Parse `levels`, and give each level under its word's keyword."""
        pairs = [pair.rpartition("=") for pair in split(self.levels)]
        if not all(keyword(word) for word, _, _ in pairs):
            raise BadInput.of_field("levels", "must give each word its level, as in low=0.05,best=0.5,high=0.95")
        return {keyword(word): level.strip() for word, _, level in pairs}

    def references(self, option: str) -> list[str]:
        """Give the names, positions, paths or patterns by which an option names columns."""
        if option in FILTERS:
            return [condition.column for condition in self.conditions(option)]
        text = getattr(self, option)
        takes_a_list = FIELDS[option].metadata["join"]
        names = split(text) if takes_a_list else [text]
        return [name for name in names if name]


FIELDS = {option.name: option.metadata["field"] for option in dataclasses.fields(ReadOptions)}
ANSWER_OPTIONS = ("value_column", "slider_columns")
COLUMN_OPTIONS = [name for name in FIELDS if "_column" in name or name in FILTERS]


class ReadOptionsSchema(Schema.from_dict(FIELDS)):  # type: ignore[misc]
    pass

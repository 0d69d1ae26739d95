"""What a caller may say about how to read their files. Ordinary files need none of it."""

from dataclasses import dataclass

from marshmallow import Schema, fields, validate

from crowdprior import limits
from crowdprior_core.study.tasks import TASKS

BINS_BY = ("index0", "index1", "label", "value")
SCALES = ("ordered", "categories")
ENCODINGS = ("cp1252", "cp1250", "cp1251", "mac-roman", "shift-jis", "gb18030")


@dataclass(frozen=True)
class ReadOptions:
    participant_column: str | None = None
    item_column: str | None = None
    task_column: str | None = None
    bin_column: str | None = None
    other_bin_column: str | None = None
    value_column: str | None = None
    level_column: str | None = None
    trial_column: str | None = None
    condition_column: str | None = None
    slider_columns: str | None = None
    item_name: str | None = None
    task: str | None = None
    bins_by: str | None = None
    scale: str | None = None
    probability_scale: str | None = None
    blank_slider: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    encoding: str | None = None


def _text(description: str) -> fields.String:
    return fields.String(validate=validate.Length(1, limits.NAME_LENGTH), metadata={"description": description})


def _choice(choices: tuple[str, ...], description: str) -> fields.String:
    return fields.String(validate=validate.OneOf(choices), metadata={"description": description})


class ReadOptionsSchema(Schema):
    participant_column = _text("The column that says who answered.")
    item_column = _text("The column that says what was asked about.")
    task_column = _text("The column that says slider, number or comparison.")
    bin_column = _text("The column with the bin that was rated or chosen.")
    other_bin_column = _text("The column with the bin that was not chosen in a comparison.")
    value_column = _text("The column with the rating, the number, or all of an answer's ratings.")
    level_column = _text("The column with a quantile's level, such as 0.05 or 5%.")
    trial_column = _text("The column that tells a participant's repeated slider answers apart.")
    condition_column = _text("The column that splits each item into item/condition.")
    slider_columns = _text("The columns with one slider each, as a pattern such as p_* or a list with commas.")
    item_name = _text("The item's name, for files that have no item column.")
    task = _choice(tuple(TASKS), "The task, for files that have no task column.")
    bins_by = _choice(BINS_BY, "How the responses name a bin: by index from 0 or 1, by label, or by a value in it.")
    scale = _choice(SCALES, "Whether bins that are only labels have an order.")
    probability_scale = _choice(("1", "100"), "The rating that means certainty, in the task probability.")
    blank_slider = _choice(("zero", "skip"), "Whether a blank slider is a zero, or its whole answer is left out.")
    decimal = _choice(("point", "comma"), "The decimal mark, which settles numbers such as 1,200.")
    sheet = _text("The sheet to read, in a workbook with several.")
    encoding = _choice(ENCODINGS, "The encoding of text files that are neither UTF-8 nor UTF-16.")

"""What a lab may choose about its experiment. The command line, the API and the page take their fields from here."""

import dataclasses
import re
from collections.abc import Callable, Mapping
from typing import Any, Self

from marshmallow import Schema, ValidationError, fields, validate

from crowdprior import limits
from crowdprior.errors import BadInput
from crowdprior.priors.queries import about, checked
from crowdprior.readers.findings import listed, shown
from crowdprior.readers.options import Text, joined, split
from crowdprior.readers.values import level_in
from crowdprior.study.tasks import TASKS

PROLIFIC = "https://app.prolific.com/submissions/complete?cc="
_ADDRESS = r"https?://[^\s\"'<>]+"


class ListField(Text):
    """A list, or text with commas between its parts. `read` turns a part into its value."""

    def __init__(self, read: Callable[[str], Any], description: str) -> None:
        super().__init__(metadata={"description": description, "join": joined})
        self.read = read

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        text = super()._deserialize(value, *args, **kwargs)
        validate.Length(1, limits.OPTION_LENGTH)(text)
        parts = tuple(dict.fromkeys(map(self.read, filter(None, split(text)))))
        if not parts:
            raise ValidationError("Must not be empty.")
        return parts


def task_named(text: str) -> str:
    for task, kind in TASKS.items():
        if text.lower() in (task, kind.words.plural):
            return task
    raise ValidationError(f"{shown(text)} is not one of {listed(list(TASKS))}.")


def _level(text: str) -> float:
    level = level_in(text)
    if not 0 < level < 1:
        raise ValidationError(f"{shown(text)} is no level such as 0.05 or 5%.")
    return level


def _pair(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([1-9][0-9]{0,3}) ?[-–] ?([1-9][0-9]{0,3})", text)
    if not match or match[1] == match[2]:
        raise ValidationError(f"{shown(text)} is no pair of bins such as 2-6. Bins count from 1.")
    return int(match[1]), int(match[2])


def _matching(pattern: str, error: str, description: str) -> fields.String:
    def matches(text: str) -> None:
        if not re.fullmatch(pattern, text):
            raise ValidationError(error)

    rules: list[Callable[[str], Any]] = [validate.Length(max=limits.OPTION_LENGTH), matches]
    return Text(validate=rules, metadata={"description": description, "join": None})


class ExperimentSchema(Schema):
    task = ListField(task_named, f"One or more of {', '.join(TASKS)}. By default slider.")
    items_each = fields.Integer(validate=validate.Range(1), metadata=about("How many items each person gets."))
    between = ListField(str, "The factors of which each person sees one level.")
    rotate = ListField(str, "The factors whose level changes from item to item, as in a Latin square.")
    ignore_columns = ListField(str, "Columns of the items that are no factors, such as notes.")
    pairs = ListField(_pair, "The bins to compare, such as 1-2,2-6. By default five pairs along the scale.")
    levels = ListField(_level, "The quantiles to ask for. By default 0.05,0.5,0.95.")
    attention_checks = fields.Integer(validate=validate.Range(0, 20), metadata=about("How many. By default 2."))
    datapipe = _matching(r"[\w-]+", "Must be the id alone, with no address.", "Your experiment's id on DataPipe.")
    datapipe_url = _matching(_ADDRESS, "Must start with https://.", "The address of a DataPipe of your own.")
    jatos = fields.Boolean(metadata=about("Run on JATOS, and store the files there."))
    completion = _matching(
        rf"{_ADDRESS}|[A-Za-z0-9_-]+",
        "Must be Prolific's completion code, or an address that starts with https://.",
        "Prolific's completion code, or any address to go to at the end.",
    )
    jspsych = fields.String(metadata=about("Your own copy of jsPsych 8 for browsers: its file, or its address."))


@dataclasses.dataclass(frozen=True)
class ExperimentOptions:
    task: tuple[str, ...] = ()
    items_each: int | None = None
    between: tuple[str, ...] = ()
    rotate: tuple[str, ...] = ()
    ignore_columns: tuple[str, ...] = ()
    pairs: tuple[tuple[int, int], ...] = ()
    levels: tuple[float, ...] = (0.05, 0.5, 0.95)
    attention_checks: int = 2
    datapipe: str | None = None
    datapipe_url: str = "https://pipe.jspsych.org"
    jatos: bool = False
    completion: str | None = None
    jspsych: str | None = None

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        options = cls(**checked(ExperimentSchema, given))
        if options.datapipe and options.jatos:
            raise BadInput.of_field("datapipe", "cannot go with jatos", "Choose one place for the files.")
        if len(options.levels) < 2:
            raise BadInput.of_field("levels", "needs two or more, to show how wide a belief is")
        return options

    @property
    def completion_address(self) -> str | None:
        if self.completion is None or is_address(self.completion):
            return self.completion
        return PROLIFIC + self.completion


def is_address(text: str) -> bool:
    return bool(re.fullmatch(_ADDRESS, text))

"""Keywords that several public calls share, with the types that they take. Tests hold them to the schemas."""

import os
from collections.abc import Iterable, Mapping
from typing import IO, TYPE_CHECKING, Any, Literal, TypedDict

if TYPE_CHECKING:
    import pandas as pd

type StudyFile = str | os.PathLike[str] | pd.DataFrame | IO[str] | IO[bytes]
type StudyFiles = StudyFile | Iterable[StudyFile]
type Ids = str | float | Iterable[str | float]
# One name or several.
type Texts = str | Iterable[str]
# Numbers, or the same as text such as "0,50,inf".
type NumberSeries = str | float | Iterable[float]
# How far an open bin goes: one number, or one for each item, also as text such as "watch=1000,commute=150".
type Reaches = float | Mapping[str, float] | Texts
type QuestionName = Literal["mean", "sd", "probability", "quantiles", "bins"]


class ReadingKeywords(TypedDict, total=False):
    """How to read a study's files. `crowdprior fit --help` describes each."""

    participant_column: str | int | None
    item_column: Texts | int | None
    task_column: str | int | None
    bin_column: str | int | None
    other_bin_column: Texts | int | None
    value_column: Texts | int | None
    level_column: str | int | None
    trial_column: str | int | None
    condition_column: str | int | None
    group_column: str | int | None
    slider_columns: Texts | None
    ignore_columns: Texts | None
    rows: str | None
    where: Texts | None
    require: Texts | None
    missing: Ids | None
    ids: str | None
    item_name: str | None
    task: str | None
    task_names: Texts | None
    levels: Texts | None
    repeats: bool | str | None
    bin_points: NumberSeries | None
    bin_edges: NumberSeries | None
    bin_labels: Texts | None
    bins_by: str | None
    scale: str | None
    probability_scale: int | str | None
    blank_slider: str | None
    decimal: str | None
    sheet: str | None
    encoding: str | None


class FitKeywords(ReadingKeywords, total=False):
    """What to fit, and how to read the files."""

    model: str | None
    seed: int | None
    exclude: Ids | None
    exclude_flagged: Texts | None
    settings: Mapping[str, Any] | None


class BinKeywords(TypedDict, total=False):
    """Other bins than the study's, and how far its open bins reach."""

    edges: NumberSeries | None
    lowest: Reaches | None
    highest: Reaches | None


class QuestionKeywords(BinKeywords, total=False):
    """What the questions take between them. Each refuses those that it has no use for."""

    at_least: float | None
    at_most: float | None
    p: NumberSeries | None
    mass: float | None


class DifferenceKeywords(QuestionKeywords, total=False):
    other_lowest: Reaches | None
    other_highest: Reaches | None


class AskKeywords(QuestionKeywords, total=False):
    participants: int | None
    width: float | None
    power: float | None
    effect: float | None
    family: str | None
    points: bool | None


class BayesKeywords(BinKeywords, total=False):
    odds: Iterable[int] | None
    mass: float

"""The shapes of priors and of answers about them. They type the code, and make the OpenAPI document."""

from typing import Any, Literal, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Vector = list[float]
# A number, or a vector with one for each bin or level.
Describes = Literal["beliefs", "best_guesses"]
ScaleKind = Literal["numbers", "ordered", "categories"]
Basis = Literal["answers", "plain_average", "posterior", "smoothed"]
RestsOn = Literal["values", "bins", "comparisons"]


class Hdi[Value](TypedDict):
    """The narrowest interval that holds this share of the draws."""

    mass: float
    lower: Value
    upper: Value


class Estimate[Value](TypedDict):
    mean: Value
    hdi: Hdi[Value]


class Distribution(TypedDict):
    """Each bin's posterior mean, and its interval."""

    probabilities: Vector
    hdi: Hdi[Vector]


class ServedBin(TypedDict):
    """A null bound is an open end."""

    label: str
    lower: float | None
    upper: float | None


class Reach(TypedDict, total=False):
    """How far an item's open bins go. An end is left out where nobody has said."""

    lowest: float
    highest: float


class Average(TypedDict):
    """The mean of the participants' normalised answers, with bootstrap 95% intervals."""

    probabilities: Vector
    lower: Vector
    upper: Vector


class PlainAverage(TypedDict):
    """The mean of the direct answers over the bins, with no smoothing, and how many participants gave them."""

    participants: int
    probabilities: Vector


class Subject(TypedDict):
    """Numbers alone describe `best_guesses`, which are sharper than `beliefs`."""

    item: str
    fit: str
    describes: Describes


class ServedPrior(Subject, Distribution):
    """Questions rest on the `values` that people gave, or on `bins`; `comparisons` alone answer none about numbers."""

    model: str
    participants: int
    tasks: list[str]
    bins: list[ServedBin]
    mean_slider: Average | None
    # Fits of release 0.1.0 lack these.
    scale: NotRequired[ScaleKind]
    factors: NotRequired[dict[str, str]]
    rests_on: NotRequired[RestsOn]
    # Only from crowd's version 3 on, and there null for an item with only comparisons.
    plain_average: NotRequired[PlainAverage | None]
    # Only where the study's bins file gives them.
    unit: NotRequired[str]
    reach: NotRequired[Reach]


class ServedPriors(TypedDict):
    items: dict[str, ServedPrior]


class AboutItem(Subject):
    """`reach` is how far its open bins were taken to go."""

    unit: NotRequired[str]
    reach: NotRequired[Reach]


class WhatWasAsked(TypedDict):
    """`asked` says it all in a sentence."""

    question: str
    at_least: NotRequired[float]
    at_most: NotRequired[float]
    unit: NotRequired[str]
    asked: str


class AskedOfItem(Subject, WhatWasAsked):
    reach: NotRequired[Reach]


class Answer(AskedOfItem):
    """`mean` is a number, or has one for each level in `p`. The question `bins` gives `probabilities` in its place."""

    rests_on: RestsOn
    p: NotRequired[Vector]
    bins: NotRequired[list[ServedBin]]
    mean: NotRequired[Any]
    probabilities: NotRequired[Vector]
    hdi: Hdi[Any]


class Difference(Answer):
    """The item minus the `other`. `joint` is true within a fit; two fits count as independent.

    `probability_greater` is that of being above 0. `basis` says what it rests on, and `note` says that in words.
    """

    other: AboutItem
    joint: bool
    probability_greater: Any
    basis: Basis
    note: str

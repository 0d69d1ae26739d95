"""The shape of a fit's checks. A `p` is the share of replicates at least as far out on the observed side."""

from typing import Literal, NotRequired, TypedDict

from crowdprior.shapes import Distribution, Estimate, ServedBin, Vector


class Observed(TypedDict):
    """Each share, with a bootstrap 95% interval."""

    mean: Vector
    lower: Vector
    upper: Vector


class Prediction(TypedDict):
    """One item's shares in one task. `bins` has each share's bin, or pair of bins, from 1."""

    predicted_for: Literal["same_participants", "new_participants"]
    bins: list[list[int]]
    observed: Observed
    predicted: Estimate[Vector]
    p: Vector


class Nearness(TypedDict):
    """Of Q and the mean sliders. The correlation is null where either is flat."""

    correlation: float | None
    total_variation: float
    bins_in_hdi: int


class PValues(TypedDict):
    """For the mean and the entropy of each slider answer. `own_belief` is null unless the model has noisy answers."""

    participants: list[int]
    new_participant: dict[str, Vector]
    own_belief: dict[str, Vector] | None


class Pair(TypedDict):
    """They are `apart` where the served value lies outside the plain one's bounds."""

    served: float
    plain: float
    lower: float
    upper: float
    apart: bool


class ByHand(TypedDict):
    """The expected value, and the share of the bin that differs most, beside the plain ones from one task's answers."""

    task: str
    mean: Pair | None
    bin: int
    # Checks of releases before 0.3.0 lack it. Their bin is the one that differs most for its standard error.
    label: NotRequired[str]
    share: Pair


MeasuredOn = Literal["values", "bin_numbers", "categories"]


class Interval(TypedDict):
    """An estimate with its 95% interval."""

    estimate: float
    lower: float
    upper: float


class VarianceSplit(TypedDict):
    """People's `own` uncertainty and their `disagreement` add up to the plain average's variance.

    `share` is the disagreement's part of it.
    """

    on: MeasuredOn
    own: Interval
    disagreement: Interval
    share: Interval


class ItemChecks(TypedDict):
    tasks: dict[str, Prediction]
    nearness: Nearness | None
    p_values: PValues | None
    # Checks of release 0.1.0 lack it.
    by_hand: NotRequired[ByHand | None]
    # Checks of releases before 0.3.0 lack it.
    variance: NotRequired[VarianceSplit | None]


class TaskChecks(TypedDict):
    """How many shares were checked, how many lie outside their 95% HDI, and how many chance gives at most."""

    checked: int
    surprising: int
    by_chance: float
    too_many: bool
    rmse: float


class Surprise(TypedDict):
    """A `plain` miss is too many standard deviations out for chance, however many shares were checked."""

    item: str
    task: str
    bins: list[int]
    labels: list[str]
    observed: float
    predicted: Estimate[float]
    p: float
    deviations: float
    plain: bool


class Identity(TypedDict):
    """The id as uploaded, which `exclude` takes, its place among the sorted ids, and its name in the report."""

    number: int
    id: str
    # Checks of release 0.1.0 lack it.
    label: NotRequired[str]


class Reason(TypedDict):
    """A flag's kind, which `exclude_flagged` takes, and its cause in plain words."""

    kind: str
    cause: str


class Participant(Identity):
    flagged: bool
    # Checks of releases before 0.3.0 lack it. They flagged whoever was far from the crowd.
    flags: NotRequired[list[Reason]]


class Shift(TypedDict):
    """How far a fit's exclusions moved an item's plain average. The means are null unless it has an expected value."""

    item: str
    left_out: int
    mean_of_all: float | None
    mean_of_kept: float | None
    total_variation: float


class Checks(TypedDict):
    """`too_short_to_tell` counts the participants who answered too little for random answers to show."""

    fit: str
    model: str
    excluded: list[Identity]
    draws: int
    tasks: dict[str, TaskChecks]
    surprising: list[Surprise]
    correlation: float | None
    participants: list[Participant]
    # Checks of releases before 0.3.0 lack these two.
    too_short_to_tell: NotRequired[int]
    shifts: NotRequired[list[Shift]]
    items: dict[str, ItemChecks]


class Belief(Identity, Distribution):
    pass


class ServedBeliefs(TypedDict):
    fit: str
    item: str
    bins: list[ServedBin]
    participants: list[Belief]

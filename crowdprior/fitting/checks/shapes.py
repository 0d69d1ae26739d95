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


class Participant(Identity):
    """`distance` from the crowd is in standard deviations above the rest."""

    distance: float
    p: float
    flagged: bool


class Checks(TypedDict):
    """`flag_level` is an ordinary participant's chance of a flag; they `spread` this many times wider than new ones."""

    fit: str
    model: str
    excluded: list[Identity]
    draws: int
    tasks: dict[str, TaskChecks]
    surprising: list[Surprise]
    correlation: float | None
    flag_level: float
    spread: float
    participants: list[Participant]
    items: dict[str, ItemChecks]


class Belief(Identity, Distribution):
    pass


class ServedBeliefs(TypedDict):
    fit: str
    item: str
    bins: list[ServedBin]
    participants: list[Belief]

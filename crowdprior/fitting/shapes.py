"""The shape of a fit's record, which types the code and makes the OpenAPI document."""

from typing import Any, Literal, NotRequired, TypedDict

from crowdprior.shapes import Hdi


class Rule(TypedDict):
    """A rule of `require`, or a kind of flag in `exclude_flagged`. Someone who fails two rules counts under both.

    `untested` counts those whom it could not be applied to: they had no cell, no response times or too few answers.
    """

    option: Literal["require", "exclude_flagged"]
    rule: str
    left_out: int
    untested: int


class Request(TypedDict):
    """All that settles a fit's numbers and notes. `model_hash` is the SHA-256 of the model's name and version."""

    id: str
    dataset: str
    model: str
    model_version: int
    model_hash: str
    settings: dict[str, Any]
    seed: int
    # Those who were named, and those whom `exclude_flagged` left out.
    exclude: list[str]
    # Only where they are not empty, so that a fit with no rules has the id that it always had.
    exclude_flagged: NotRequired[list[str]]
    rules: NotRequired[list[Rule]]
    reading_notes: list[str]
    # With `exclude`: the items whose bins came from what people chose, and are inferred again from those who are kept.
    inferred_bins: NotRequired[dict[str, Any]]


class Parameter(TypedDict):
    """A `fixed` one is held at a setting, not estimated."""

    mean: float
    hdi: Hdi[float] | None
    fixed: bool


class Diagnostics(TypedDict):
    """Over what Stan samples: the parameters, and under franke2016 Q too. `draws` is per chain.

    `min_ess_bulk_q` is over Q alone. Under crowd, whose draws of Q are independent, it is their number.
    """

    max_rhat: float | None
    min_ess_bulk: float | None
    min_ess_tail: float | None
    min_ess_bulk_q: float | None
    divergences: int
    chains: int
    draws: int


class Timing(TypedDict):
    """From the start of the work until the priors are ready, Stan's processes included."""

    wall_seconds: float
    cpu_seconds: float
    stan_wall_seconds: float
    stan_cpu_seconds: float


class Provenance(TypedDict):
    model_hash: str
    versions: dict[str, str]


class Descriptions(TypedDict):
    """The model's own words when it made the fit: on itself, on its parameters, and on what its predictions test."""

    model: str
    parameters: dict[str, str]
    predictions: str


class StudyCounts(TypedDict):
    """Of the answers that were fitted. `by_task` counts participants, and the fit chose bins for items without any."""

    participants: int
    by_task: dict[str, int]
    items_without_bins: int
    items_with_repeats: int
    items_with_repeated_guesses: int


class Outcome(TypedDict):
    parameters: dict[str, Parameter] | None
    diagnostics: Diagnostics | None
    timing: Timing | None
    provenance: Provenance | None
    descriptions: Descriptions | None
    # Null also in a fit of release 0.3.0 or before.
    counts: StudyCounts | None
    notes: list[str]


class Fit(Request, Outcome):
    """`attempts` is above 1 if it was interrupted, and `published` has each name@version."""

    created: str
    state: Literal["queued", "running", "succeeded", "failed"]
    # Only on a fit that is `failed` because somebody stopped it.
    stopped: NotRequired[bool]
    progress: float
    attempts: int
    checks: Literal["pending", "ready", "failed"] | None
    published: list[str]
    error: str | None

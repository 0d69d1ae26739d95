"""A weighted sum worked out from the direct answers, with the participants as the unit. Nothing here is smoothed.

Means, ranges and bins are averages over participants, so resampling these has a closed form: the cluster-robust
standard error, with Student's t. That is the paired t test where the same people answered, and Welch's where others
did. Standard deviations become such averages by the jackknife. Quantiles take a Bayesian bootstrap.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from crowdprior import limits
from crowdprior.errors import TooLarge
from crowdprior.priors.comparing import by_participant
from crowdprior.priors.comparing.sums import Term, WeightedSum, check_same_bins
from crowdprior.priors.direct import DirectAnswers
from crowdprior.priors.questions import quantiles
from crowdprior.priors.student import student_factor
from crowdprior.priors.summaries import DEFAULT_MASS, hdi, normalised, robust_mean
from crowdprior.shapes import Floats, Ints, Mask

# As many resamples as this many weights allow, within bounds.
RESAMPLED_WEIGHTS = 20_000_000
FEWEST_RESAMPLES = 400
MOST_RESAMPLES = 4000
# Less than this share of the least standard error is only rounding.
NO_SPREAD = 1e-6


class Answered(NamedTuple):
    term: Term
    answers: DirectAnswers
    # The place of each of its participants among all those of the sum.
    rows: Ints


def sum_of_answers(terms: Sequence[Term], question: str) -> WeightedSum:
    items, people = with_answers(terms)
    headings = [_heading(item, question) for item in items]
    for heading in headings:
        check_same_bins(headings[0], heading)
    if question == "quantiles":
        return _of_quantiles(headings[0], items, people)

    outputs = len(headings[0]["bins"]) if question == "bins" else 1
    values = outputs * sum(len(item.rows) for item in items)
    if values > limits.CROWD_BELIEFS:
        raise TooLarge(f"Participants times bins come to {values:,}, over {limits.CROWD_BELIEFS:,}. Give fewer edges.")
    total = Averages.of(items, people, question)
    variance = np.where(total.has_spread, total.variance, total.least_variance)
    return WeightedSum(headings[0], total.estimate, total.centre, variance, total.degrees_of_freedom())


@dataclass(frozen=True, eq=False)
class Averages:
    """A weighted sum of averages over participants. Each array's last axis is the question's outputs."""

    items: list[Answered]
    people: int
    estimate: Floats
    centre: Floats
    # (person, output): each one's part in the sum's error. Their squares add up to its variance.
    errors: Floats
    item_variances: list[Floats]
    least_variance: float

    @classmethod
    def of(cls, items: list[Answered], people: int, question: str) -> Self:
        estimate: Any = 0
        centre: Any = 0
        influences = []
        for item in items:
            plain, values = _plain_and_values(item, question)
            values = item.term.weight * values
            average = values.mean(axis=0)
            estimate = estimate + item.term.weight * plain
            centre = centre + average
            influences.append((values - average) / np.sqrt(len(values) * (len(values) - 1)))
        errors = _by_person(items, influences, people)
        item_variances = [(influence**2).sum(axis=0) for influence in influences]
        return cls(items, people, estimate, centre, errors, item_variances, _least_variance(items, question))

    @cached_property
    def variance(self) -> Floats:
        return (self.errors**2).sum(axis=0)

    @property
    def has_spread(self) -> Mask:
        return self.variance > NO_SPREAD**2 * self.least_variance

    def degrees_of_freedom(self, growth: float = 1) -> Floats:
        return _degrees_of_freedom(self.items, self.item_variances, self.people, growth)


def _plain_and_values(item: Answered, question: str) -> tuple[Floats, Floats]:
    """Give an item's plain answer, and (participant, output) whose average estimates it without bias."""
    values = by_participant.answers_to(question, item.term, item.answers)
    if question != "sd":
        return values.mean(axis=0), values

    # The crowd's spread is no average of people's own, so take the jackknife's pseudo-values (Tukey 1958).
    count = len(values)
    means = by_participant.answers_to("mean", item.term, item.answers)
    deviations = means - means.mean()
    squares = values**2 + deviations**2
    plain = np.sqrt(squares.mean(axis=0))
    variance_without_each = (squares.sum() - squares) / (count - 1) - (deviations / (count - 1)) ** 2
    return plain, count * plain - (count - 1) * np.sqrt(variance_without_each.clip(min=0))


def _of_quantiles(heading: dict[str, Any], items: list[Answered], people: int) -> WeightedSum:
    count = int(np.clip(RESAMPLED_WEIGHTS // people, FEWEST_RESAMPLES, MOST_RESAMPLES))
    # A weight for each participant, the same for all their items. The old generator's stream is frozen for good.
    generator = np.random.RandomState(0)
    weights = np.array([generator.standard_exponential(people).astype(np.float32) for _ in range(count)])

    estimate: Any = 0
    centre: Any = 0
    errors: Any = 0
    item_variances = []
    for item in items:
        line, shares = by_participant.on_common_spans(item.term, item.answers)
        levels = item.term.parameters["p"]
        (plain,) = quantiles(line, shares.mean(axis=0, keepdims=True), levels)
        resampled_shares = weights[:, item.rows] @ shares.astype(np.float32)
        resampled = quantiles(line, normalised(resampled_shares.astype(float)), levels)
        # The resamples' mean is Harrell and Davis's (1982) estimate, which hardly depends on the sample's size.
        item_centre = robust_mean(resampled)
        item_errors = item.term.weight * _widening(len(shares)) * (resampled - item_centre)
        centre = centre + item.term.weight * item_centre
        estimate = estimate + item.term.weight * plain
        errors = errors + item_errors
        item_variances.append(item_errors.var(axis=0))

    degrees_of_freedom = _degrees_of_freedom(items, item_variances, people)
    lower, upper = hdi(errors, DEFAULT_MASS)
    least_sd = np.sqrt(_least_variance(items, "quantiles"))
    has_no_spread = upper - lower <= NO_SPREAD * least_sd
    errors = errors + has_no_spread * least_sd * generator.standard_t(degrees_of_freedom, errors.shape)
    return WeightedSum(heading, estimate, centre, errors.var(axis=0), degrees_of_freedom, centre + errors)


def _widening(participants: int) -> float:
    """Give the factor that would make a Bayesian bootstrap's interval for a mean as wide as Student's."""
    return student_factor(participants - 1) * ((participants + 1) / (participants - 1)) ** 0.5


def _least_variance(items: list[Answered], question: str) -> float:
    """Where everyone agrees, allow for one participant on each item who would have answered a bin further on."""
    variance = 0.0
    for term, answers, rows in items:
        if question in ("mean", "sd", "quantiles"):
            middles = np.array([np.mean(bin.extent) for bin in answers.bins if np.isfinite(bin.extent).all()])
            change = np.median(np.diff(middles)) if len(middles) > 1 else 1
        else:
            change = answers.shares.max(axis=1).mean()
        variance += float(term.weight * change / len(rows)) ** 2
    return variance


def _degrees_of_freedom(items: list[Answered], item_variances: list[Floats], people: int, growth: float = 1) -> Floats:
    """Satterthwaite's approximation, from each participant's share of the items' variances.

    It gives n − 1 where the same n people answered every item, and Welch's value for two groups. `growth` is for
    a planned study, in which each participant stands for so many.
    """
    total = np.sum(item_variances, axis=0)
    parts = []
    for item, variance in zip(items, item_variances, strict=True):
        # Where no item varies, they count equally.
        item_share = np.divide(variance, total, out=np.full(len(total), 1 / len(items)), where=total > 0)
        size = growth * len(item.rows)
        parts.append(np.tile(item_share / np.sqrt(size * (size - 1)), (len(item.rows), 1)))
    return (1 / (growth * (_by_person(items, parts, people) ** 2).sum(axis=0))).clip(min=1)


def _by_person(items: list[Answered], parts: list[Floats], people: int) -> Floats:
    """Add up each item's (participant, output) over the items that a person answered."""
    totals = np.zeros((people, parts[0].shape[1]))
    for item, part in zip(items, parts, strict=True):
        totals[item.rows] += part
    return totals


def with_answers(terms: Sequence[Term]) -> tuple[list[Answered], int]:
    """Fetch each term's answers, and count the people behind them. Those of two fits count as different people."""
    answers = [term.item.origin.direct_answers(term.item.served) for term in terms]
    first_fit = terms[0].item.served["fit"]
    keys = []
    for term, its_answers in zip(terms, answers, strict=True):
        is_first_fit = term.item.served["fit"] == first_fit
        keys.append(its_answers.who if is_first_fit else -1 - its_answers.who)
    people = np.unique(np.concatenate(keys))
    rows = [np.searchsorted(people, key) for key in keys]
    return [Answered(*each) for each in zip(terms, answers, rows, strict=True)], len(people)


def _heading(item: Answered, question: str) -> dict[str, Any]:
    fitted, _, parameters = item.term
    heading: dict[str, Any] = {**fitted.subject, "rests_on": "bins" if item.answers.pieces is None else "values"}
    if question == "bins":
        heading["bins"] = fitted.on_bins(parameters.get("edges")).bins
    if question == "quantiles":
        heading["p"] = parameters["p"]
    return heading

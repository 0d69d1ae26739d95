"""A weighted sum of items' answers to a question, and its interval."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from crowdprior.bins import Bin
from crowdprior.errors import BadInput
from crowdprior.priors.item import FittedItem
from crowdprior.priors.student import student_bound, student_cdf
from crowdprior.priors.summaries import hdi
from crowdprior.shapes import Floats


class Term(NamedTuple):
    item: FittedItem
    weight: float
    # The question's checked parameters, without `mass` and the reaches, which the item has.
    parameters: Mapping[str, Any]


class WeightedSum(NamedTuple):
    """The arrays have a number for each of the question's outputs: one, or one for each level or bin."""

    # Of the first item: its subject, and the levels `p` or the `bins` that the outputs stand for.
    heading: dict[str, Any]
    # The plain one.
    estimate: Floats
    # The same without the bias of a small sample, which standard deviations and quantiles have.
    centre: Floats
    variance: Floats
    degrees_of_freedom: Floats
    # (draw, output). Where there are none, the interval is Student's.
    draws: Floats | None = None


class DifferentBins(BadInput):
    pass


def summarised(total: WeightedSum, mass: float) -> dict[str, Any]:
    """Give `mean`, `hdi` and `probability_greater`, as they are served. The interval always holds the estimate."""
    if total.draws is None:
        lower, upper, greater = _by_student(total, mass)
    else:
        lower, upper = hdi(total.draws, mass)
        greater = (total.draws > 0).mean(axis=0)
    lower = np.minimum(lower, total.estimate)
    upper = np.maximum(upper, total.estimate)

    def served(values: Floats) -> Any:
        has_several_outputs = "p" in total.heading or "bins" in total.heading
        return values if has_several_outputs else float(values[0])

    interval = {"mass": mass, "lower": served(lower), "upper": served(upper)}
    return {"mean": served(total.estimate), "hdi": interval, "probability_greater": served(greater)}


def _by_student(total: WeightedSum, mass: float) -> tuple[Floats, Floats, Floats]:
    """Give the interval's ends, and the probability that the sum is above 0."""
    standard_error = np.sqrt(total.variance)
    half_width = standard_error * [student_bound(df, mass) for df in total.degrees_of_freedom]
    t = np.divide(total.centre, standard_error, out=np.zeros(len(half_width)), where=standard_error > 0)
    greater = [student_cdf(df, each) for df, each in zip(total.degrees_of_freedom, t, strict=True)]
    return total.centre - half_width, total.centre + half_width, np.array(greater)


def check_same_bins(heading: Mapping[str, Any], other: Mapping[str, Any]) -> None:
    """Refuse to set two answers side by side unless their bins have the same bounds or, having none, labels."""
    first = _bounds_or_labels(heading)
    second = _bounds_or_labels(other)
    if first != second:
        has_labels = any(isinstance(bin, str) for bin in first + second)
        advice = "Compare only items with the same labels, in one order" if has_labels else "Give edges that span both"
        cause = f"{heading['item']!r} and {other['item']!r} have different bins"
        raise DifferentBins(f"{cause}. {advice}, or take the items one at a time.")


def _bounds_or_labels(heading: Mapping[str, Any]) -> list[tuple[float, float] | str]:
    bins = [Bin(**bin) for bin in heading.get("bins", [])]
    return [bin.extent if bin.has_bounds else bin.label for bin in bins]

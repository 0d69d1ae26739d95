"""Choose a stand-in: a continuous distribution, perhaps with point masses, that can take a prior's place."""

from collections.abc import Iterator, Mapping
from typing import Any, TypedDict

import numpy as np

from crowdprior.errors import BadInput
from crowdprior.priors.families import FAMILIES
from crowdprior.priors.matching import FamilyFitter, FittedFamily, Match
from crowdprior.priors.number_line import NumberLine
from crowdprior.priors.outline import Outline
from crowdprior.priors.summaries import interval
from crowdprior.priors.tables import Row
from crowdprior.shapes import AskedOfItem, Floats, Hdi

# A Student t can always match a normal, so each further parameter has to lower the error by this factor.
PRICE_OF_A_PARAMETER = 1.1
# The largest gap between the two CDFs that is allowed.
TOLERANCE = 0.05
# The CDF of few people's values is jagged, so there the tolerance may rise to this.
JAGGED_TOLERANCE = 0.1
# The mass that a family may put outside the item's range.
MOST_OUTSIDE = 0.01
# A half-normal loses half. Far past that only a tail is left, and its parameters say nothing of the prior.
MOST_CUT_OFF = 0.6


class PointMass(TypedDict):
    value: float
    probability: float
    hdi: Hdi[float]


class StandIn(AskedOfItem):
    """`family` has the mass that `points` leave. Where nothing `fits` it is null, and `verdict` says why.

    `others` has what else was tried, and `left_out` says why a family was not.
    """

    fits: bool
    verdict: str
    family: str | None
    parameters: dict[str, float]
    hdi: dict[str, Hdi[float]]
    points: list[PointMass]
    error: float | None
    outside: float | None
    tolerance: float
    others: list[Match]
    left_out: dict[str, str]


# A trial step may overflow. It is then no better than the last, and is not taken.
@np.errstate(all="ignore")
def stand_in(
    subject: AskedOfItem,
    draws: Floats,
    line: NumberLine,
    mass: float,
    family: str | None = None,
    points: bool | None = None,
    on_values: bool = False,
) -> StandIn:
    """Fit the best family, or the one asked for, to the mean of `draws`, which are (draw, span of `line`).

    `points` says whether spikes become point masses. By default they do, unless a family is asked for. `on_values`
    says that the prior rests on the values that people gave, not on bins.
    """
    if points is None:
        points = not family
    outline = Outline.of(line, draws, on_values, with_spikes=points)
    if len(outline.cuts) < 5:
        raise BadInput(f"Nothing can stand in for {line.item!r}: any family matches a prior on fewer than 4 bins.")
    fitter = FamilyFitter(outline)
    tolerance = _tolerance_for_values(outline) if on_values else TOLERANCE

    best: FittedFamily | None
    if family:
        objection = fitter.objection(family)
        if objection:
            raise BadInput(f"Nothing can stand in for {line.item!r}: {family} {objection}.")
        left_out = {}
        best = fitter.fit(family)
        tried = [best]
    else:
        left_out = _objections(fitter)
        tried = _try_families(fitter, left_out, tolerance)
        best = _first_that_fits(tried, tolerance)

    if best:
        fits = not _fault(best.match, tolerance)
        chosen = {**best.match, "hdi": fitter.intervals(best, mass)}
    else:
        fits = False
        chosen = {"family": None, "parameters": {}, "error": None, "outside": None, "hdi": {}}
    answer: Any = {
        **subject,
        "fits": fits,
        "verdict": _verdict(best, tried, outline, tolerance),
        **chosen,
        "points": _point_masses(outline, mass),
        "tolerance": tolerance,
        "others": [fitted.match for fitted in tried if fitted is not best],
        "left_out": left_out,
    }
    return answer


def rows(found: Mapping[str, Any]) -> Iterator[Row]:
    """Give a stand-in as a table: a row for each parameter and point mass, or one empty row if it has no family."""

    def row(parameter: str | None, value: float | None, hdi: Mapping[str, float]) -> Row:
        return {
            "fits": found["fits"],
            "family": found["family"],
            "error": found["error"],
            "parameter": parameter,
            "value": value,
            "hdi_lower": hdi.get("lower"),
            "hdi_upper": hdi.get("upper"),
        }

    if not found["family"]:
        yield row(parameter=None, value=None, hdi={})
        return
    for parameter, value in found["parameters"].items():
        yield row(parameter, value, found["hdi"][parameter])
    for point in found["points"]:
        yield row(f"mass at {point['value']:.15g}", point["probability"], point["hdi"])


def _objections(fitter: FamilyFitter) -> dict[str, str]:
    """Give the families that cannot be tried, each with the reason."""
    objections = {name: fitter.objection(name) for name in FAMILIES}
    return {name: objection for name, objection in objections.items() if objection}


def _try_families(fitter: FamilyFitter, left_out: Mapping[str, str], tolerance: float) -> list[FittedFamily]:
    """Fit each single family, and the mixtures only if none of those fits. The best comes first."""
    allowed = [name for name in FAMILIES if name not in left_out]
    tried = [fitter.fit(name) for name in allowed if FAMILIES[name].components == 1]
    if not _first_that_fits(tried, tolerance):
        tried += [fitter.fit(name) for name in allowed if FAMILIES[name].components == 2]
    return sorted(tried, key=_penalised_error)


def _first_that_fits(tried: list[FittedFamily], tolerance: float) -> FittedFamily | None:
    for fitted in tried:
        if not _fault(fitted.match, tolerance):
            return fitted
    return None


def _penalised_error(fitted: FittedFamily) -> float:
    """Raise a family's error for each parameter that it has. Truncation counts as one."""
    family = FAMILIES[fitted.match["family"]]
    parameter_count = family.free_count
    if family.cut_off:
        parameter_count += 1
    return fitted.match["error"] * PRICE_OF_A_PARAMETER**parameter_count


def _tolerance_for_values(outline: Outline) -> float:
    """Allow a family to be as far from the mean CDF as a typical draw is, by the Kolmogorov–Smirnov distance."""
    mean_cdf = outline.below.mean(axis=0)
    distances = abs(outline.below - mean_cdf).max(axis=1)
    return float(np.clip(np.median(distances), TOLERANCE, JAGGED_TOLERANCE))


def _point_masses(outline: Outline, mass: float) -> list[PointMass]:
    return [
        PointMass(value=value, probability=float(draws.mean()), hdi=interval(draws, mass))
        for value, draws in zip(outline.spikes.tolist(), outline.spike_shares.T, strict=True)
    ]


def _fault(match: Match, tolerance: float) -> str:
    """Say why a fitted family is not good enough, or "" if it is."""
    if match["outside"] > MOST_OUTSIDE:
        return f"puts {match['outside']:.1%} of its mass outside the item's range"
    family = FAMILIES[match["family"]]
    if family.cut_off and family.cut_off(**match["parameters"]) > MOST_CUT_OFF:
        return "is cut off so far that only a tail is left"
    if match["error"] > tolerance:
        return f"is out by {match['error']:.3f}, where {tolerance:.3f} is allowed"
    return ""


def _verdict(best: FittedFamily | None, tried: list[FittedFamily], outline: Outline, tolerance: float) -> str:
    """Say in words what fits, or why nothing does."""
    if not best:
        cause = "None keeps to its range and comes close enough" if tried else "It has too few bins or values"
        return f"No family fits this prior. {cause}. Use its bins or draws."
    name = best.match["family"]
    fault = _fault(best.match, tolerance)
    if fault:
        return f"{name} does not fit: it {fault}."
    error = best.match["error"]
    if outline.spikes.size:
        spikes = ", ".join(f"{value:.15g}" for value in outline.spikes)
        return f"{name} fits, beside point masses at {spikes}, to within {error:.3f}."
    return f"{name} fits, to within {error:.3f}."

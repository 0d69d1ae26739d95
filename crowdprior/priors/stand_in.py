"""A continuous distribution, perhaps with point masses, that can take a prior's place. It is fitted to the CDF."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypedDict

import numpy as np

from crowdprior.errors import BadInput
from crowdprior.extras import extra
from crowdprior.priors.families import FAMILIES, Parameters
from crowdprior.priors.number_line import NumberLine
from crowdprior.priors.outline import Outline
from crowdprior.priors.summaries import interval, thinned
from crowdprior.priors.tables import Row
from crowdprior.shapes import Floats, Hdi, Subject

REFITTED_DRAWS = 500
# A Student t can always match a normal, so each further parameter has to lower the error by this factor.
PRICE_OF_A_PARAMETER = 1.1
# Free numbers are held within this, where every family's parameters are finite.
FURTHEST = 30
# The error that is allowed. The CDF of few people's values is jagged, so there it may reach the second.
TOLERANCE, JAGGED_TOLERANCE = 0.05, 0.1
MOST_OUTSIDE = 0.01
# A half-normal loses half. Far past that only a tail is left, and its parameters say nothing of the prior.
MOST_CUT_OFF = 0.6


class Match(TypedDict):
    """`error` is the largest gap between the two CDFs at a cut, and `outside` the mass beyond the item's range."""

    family: str
    parameters: dict[str, float]
    error: float
    outside: float


class PointMass(TypedDict):
    value: float
    probability: float
    hdi: Hdi[float]


class StandIn(Subject):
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


class Solved(NamedTuple):
    match: Match
    free: Floats


class Solver:
    """Fits families to an outline by least squares."""

    def __init__(self, outline: Outline) -> None:
        self.leastsq = extra("scipy.optimize").leastsq
        known = np.isfinite(outline.cuts)
        self.outline, self.moments = outline, outline.moments
        self.cuts, self.cdfs = outline.cuts[known], (outline.below / outline.below[:, -1:])[:, known]
        mean = outline.below.mean(axis=0)
        self.share, self.cdf = mean[-1], mean[known] / mean[-1]

    def objection(self, name: str) -> str:
        """Say why a family cannot be tried, if so."""
        if self.outline.places < (least := FAMILIES[name].free + 2):
            return f"would match any prior on fewer than {least} bins or values"
        return FAMILIES[name].objection(self.moments)

    def solve(self, name: str) -> Solved:
        """Fit a family to the mean CDF."""
        # A prior with two camps has a local best fit on each, so begin in several places.
        found = (self._least(name, self.cdf, np.array(start)) for start in FAMILIES[name].starts)
        free, gaps = min(found, key=lambda each: each[1] @ each[1])
        parameters = self._parameters(name, free)
        ends = np.array([self.outline.lower, self.outline.upper])
        outside = np.nan_to_num(1 - np.diff(FAMILIES[name].cdf(ends, **parameters))[0], nan=1)
        match: Match = {
            "family": name,
            "parameters": {each: float(value) for each, value in parameters.items()},
            "error": float(self.share * abs(gaps).max()),
            "outside": float(self.share * outside),
        }
        return Solved(match, free)

    def intervals(self, solved: Solved, mass: float) -> dict[str, Hdi[float]]:
        """Fit the family to single draws."""
        # From a little way in, because a parameter that has run to its limit feels no pull back.
        name, start = solved.match["family"], solved.free.clip(-3, 3)
        refitted = np.array([self._least(name, cdf, start)[0] for cdf in thinned(self.cdfs, REFITTED_DRAWS)])
        return {each: interval(values, mass) for each, values in self._parameters(name, refitted).items()}

    def _parameters(self, name: str, free: Floats) -> Parameters:
        return FAMILIES[name].parameters(self.moments, *free.clip(-FURTHEST, FURTHEST).T)

    def _least(self, name: str, cdf: Floats, start: Floats) -> tuple[Floats, Floats]:
        """Give the best free numbers near a start, and the gaps that they leave."""

        # Counted from -FURTHEST, because MINPACK's finite differences shrink to nothing near 0.
        def gaps(shifted: Floats) -> Floats:
            found = FAMILIES[name].cdf(self.cuts, **self._parameters(name, shifted - FURTHEST)) - cdf
            return np.where(np.isfinite(found), found, 1)

        options = {"full_output": True, "ftol": 1e-7, "epsfcn": 1e-14, "factor": 0.1}
        shifted, _, found, *_ = self.leastsq(gaps, start + FURTHEST, **options)
        return shifted - FURTHEST, found["fvec"]


# A trial step may overflow. It is then no better than the last, and is not taken.
@np.errstate(all="ignore")
def stand_in(
    subject: Subject,
    draws: Floats,
    line: NumberLine,
    mass: float,
    family: str | None = None,
    points: bool | None = None,
    on_values: bool = False,
) -> StandIn:
    """Fit the best family, or the one asked for, to the mean of (draw, span)."""
    outline = Outline.of(line, draws, on_values, with_spikes=not family if points is None else points)
    if len(outline.cuts) < 5:
        raise BadInput(f"Nothing can stand in for {line.item!r}: any family matches a prior on fewer than 4 bins.")
    solver, tolerance = Solver(outline), _tolerance(outline) if on_values else TOLERANCE
    left_out = {name: cause for name in ([family] if family else FAMILIES) if (cause := solver.objection(name))}
    if family in left_out:
        raise BadInput(f"Nothing can stand in for {line.item!r}: {family} {left_out[family]}.")

    tried = [solver.solve(family)] if family else _search(solver, left_out, tolerance)
    best = next((each for each in tried if family or not _fault(each.match, tolerance)), None)
    found: Any = {"family": None, "parameters": {}, "error": None, "outside": None, "hdi": {}}
    if best:
        found = {**best.match, "hdi": solver.intervals(best, mass)}
    answer: Any = {
        **subject,
        "fits": bool(best and not _fault(best.match, tolerance)),
        "verdict": _verdict(best, tried, outline, tolerance),
        **found,
        "points": [
            PointMass(value=value, probability=float(shares.mean()), hdi=interval(shares, mass))
            for value, shares in zip(outline.spikes.tolist(), outline.spike_shares.T, strict=True)
        ],
        "tolerance": tolerance,
        "others": [each.match for each in tried if each is not best],
        "left_out": left_out,
    }
    return answer


def rows(found: Mapping[str, Any]) -> Iterator[Row]:
    """Give a row for each parameter and point mass, or one empty row where there is no family."""
    values = [(name, value, found["hdi"][name]) for name, value in found["parameters"].items()]
    values += [(f"mass at {each['value']:.15g}", each["probability"], each["hdi"]) for each in found["points"]]
    about = {name: found[name] for name in ("fits", "family", "error")}
    for name, value, hdi in values if found["family"] else [(None, None, {})]:
        yield about | {"parameter": name, "value": value, "hdi_lower": hdi.get("lower"), "hdi_upper": hdi.get("upper")}


def _search(solver: Solver, left_out: Mapping[str, str], tolerance: float) -> list[Solved]:
    """Try each family, and two components only if no single one fits. The best comes first."""
    tried: list[Solved] = []
    for components in (1, 2):
        if all(_fault(each.match, tolerance) for each in tried):
            names = [name for name in FAMILIES if FAMILIES[name].components == components and name not in left_out]
            tried += map(solver.solve, names)
    return sorted(tried, key=lambda each: each.match["error"] * PRICE_OF_A_PARAMETER ** _size(each.match))


def _size(match: Match) -> int:
    family = FAMILIES[match["family"]]
    return family.free + bool(family.cut_off)


def _tolerance(outline: Outline) -> float:
    """Allow as much as a typical draw is itself from the mean."""
    distances = abs(outline.below - outline.below.mean(axis=0)).max(axis=1)
    return float(np.clip(np.median(distances), TOLERANCE, JAGGED_TOLERANCE))


def _fault(match: Match, tolerance: float) -> str:
    if match["outside"] > MOST_OUTSIDE:
        return f"puts {match['outside']:.1%} of its mass outside the item's range"
    if (cut_off := FAMILIES[match["family"]].cut_off) and cut_off(**match["parameters"]) > MOST_CUT_OFF:
        return "is cut off so far that only a tail is left"
    return f"is out by {match['error']:.3f}, where {tolerance:.3f} is allowed" if match["error"] > tolerance else ""


def _verdict(best: Solved | None, tried: list[Solved], outline: Outline, tolerance: float) -> str:
    if not best:
        cause = "None keeps to its range and comes close enough" if tried else "It has too few bins or values"
        return f"No family fits this prior. {cause}. Use its bins or draws."
    name = best.match["family"]
    if fault := _fault(best.match, tolerance):
        return f"{name} does not fit: it {fault}."
    spikes = ", ".join(f"{value:.15g}" for value in outline.spikes)
    return f"{name} fits{f', beside point masses at {spikes}' if spikes else ''}, to within {best.match['error']:.3f}."

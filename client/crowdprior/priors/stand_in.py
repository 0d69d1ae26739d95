"""A continuous distribution to stand in for a prior, fitted to its CDF where one bin ends and the next begins."""

from itertools import product
from typing import TypedDict

import numpy as np

from crowdprior.errors import BadInput
from crowdprior.priors.families import FAMILIES, Family, Moments
from crowdprior.priors.number_line import NumberLine
from crowdprior.priors.summaries import interval, thinned
from crowdprior.shapes import Floats, Hdi, Subject

REFITTED_DRAWS = 500
# A Student t can always match a normal, so each further parameter has to lower the error by this factor.
PRICE_OF_A_PARAMETER = 1.1
# Free numbers are held within this, where every family's parameters are finite.
FURTHEST = 30


class Match(TypedDict):
    """`error` is the largest gap between the two CDFs at a bin's edge."""

    family: str
    parameters: dict[str, float]
    error: float


class StandIn(Subject, Match):
    """`others` has the next best first, and `left_out` says why a family was not tried."""

    hdi: dict[str, Hdi[float]]
    others: list[Match]
    left_out: dict[str, str]


# A trial step may overflow. It is then no better than the last, and is not taken.
@np.errstate(all="ignore")
def stand_in(subject: Subject, draws: Floats, line: NumberLine, mass: float, family: str | None = None) -> StandIn:
    """Fit the best family, or the one asked for, to the mean of (draw, bin). HDIs come from fits to single draws."""
    from scipy.optimize import leastsq

    cuts, mean = _cuts(line), draws.mean(axis=0)
    moments, known = _moments(mean, cuts, line), np.isfinite(cuts)

    def parameters(name: str, free: Floats) -> dict[str, Floats]:
        return FAMILIES[name].parameters(moments, *free.clip(-FURTHEST, FURTHEST).T)

    def misses(free: Floats, name: str, cdf: Floats) -> Floats:
        return np.nan_to_num(FAMILIES[name].cdf(cuts[known], **parameters(name, free)) - cdf, nan=1)

    def solve(name: str, probabilities: Floats, start: Floats) -> tuple[float, Floats, Floats]:
        cdf = np.append(0, probabilities.cumsum())[known]
        # Counted from -FURTHEST, because MINPACK's finite differences shrink to nothing near 0.
        options = {"full_output": True, "ftol": 1e-7, "epsfcn": 1e-14, "factor": 0.1}
        free, _, found, *_ = leastsq(lambda x: misses(x - FURTHEST, name, cdf), start + FURTHEST, **options)
        return found["fvec"] @ found["fvec"], free - FURTHEST, found["fvec"]

    def match(name: str) -> tuple[Match, Floats]:
        # A prior with two camps has a local best fit on each, so begin in several places.
        starts = np.array(list(product((-1.0, 0.0, 1.0), repeat=FAMILIES[name].free)))
        _, free, gaps = min((solve(name, mean, start) for start in starts), key=lambda found: found[0])
        values = {each: float(value) for each, value in parameters(name, free).items()}
        return {"family": name, "parameters": values, "error": float(abs(gaps).max())}, free

    objections = {name: _objection(FAMILIES[name], moments, mean.size) for name in ([family] if family else FAMILIES)}
    matches = [match(name) for name, cause in objections.items() if not cause]
    if not (matches := [each for each in matches if each[0]["error"] < 1]):
        causes = "; ".join(f"{name} {cause or 'found no fit'}" for name, cause in objections.items())
        raise BadInput(f"Nothing can stand in for {line.item!r}: {causes}.")
    (best, free), *others = sorted(matches, key=lambda each: each[0]["error"] * PRICE_OF_A_PARAMETER ** each[1].size)
    # From a little way in, because a parameter that has run to its limit feels no pull back.
    refitted = np.array([solve(best["family"], draw, free.clip(-3, 3))[1] for draw in thinned(draws, REFITTED_DRAWS)])
    return {
        **subject,
        **best,
        "hdi": {name: interval(values, mass) for name, values in parameters(best["family"], refitted).items()},
        "others": [other for other, _ in others],
        "left_out": {name: cause for name, cause in objections.items() if cause},
    }


def _cuts(line: NumberLine) -> Floats:
    """The values that would be put in each bin lie between two cuts. A point at an end gets as much room outside."""
    inner = (line.upper[:-1] + line.lower[1:]) / 2
    first = 2 * line.lower[0] - inner[0] if line.is_point[0] else line.lower[0]
    last = 2 * line.upper[-1] - inner[-1] if line.is_point[-1] else line.upper[-1]
    return np.array([first, *inner, last])


def _moments(probabilities: Floats, cuts: Floats, line: NumberLine) -> Moments:
    # Only a starting point, so an open bin may count as lying on its edge.
    finite = cuts[np.isfinite(cuts)]
    closed = cuts.clip(max(finite[0], line.lower[0]), finite[-1])
    middles = (closed[:-1] + closed[1:]) / 2
    mean = (probabilities * middles).sum()
    variance = (probabilities * ((middles - mean) ** 2 + np.diff(closed) ** 2 / 12)).sum()
    return Moments(mean, np.sqrt(variance), line.lower[0], line.upper[-1])


def _objection(family: Family, moments: Moments, bins: int) -> str:
    if bins < family.free + 2:
        return f"would match any prior on fewer than {family.free + 2} bins"
    return family.objection(moments)

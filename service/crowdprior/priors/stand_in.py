"""A continuous distribution to stand in for a prior, fitted to its CDF where one bin ends and the next begins."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from crowdprior.dataset.study import Floats
from crowdprior.errors import BadInput
from crowdprior.priors.families import FAMILIES, Family, Parameters, Sketch
from crowdprior.priors.least_squares import least_squares
from crowdprior.priors.scale import Scale
from crowdprior.priors.summaries import interval, thinned

REFITTED_DRAWS = 500
# A Student t can always match a normal, so each further parameter has to lower the error by this factor.
PRICE_OF_A_PARAMETER = 1.1


@dataclass(frozen=True)
class Curve:
    """A family's CDF at the cuts, as a function of (row, free number)."""

    family: Family
    sketch: Sketch
    cuts: Floats

    def parameters(self, free: Floats) -> Parameters:
        return self.family.parameters(self.sketch, *free.T[..., None])

    def __call__(self, free: Floats) -> Floats:
        return self.family.cdf(self.cuts, **self.parameters(free))


@dataclass(frozen=True)
class Match:
    name: str
    curve: Curve
    free: Floats
    error: float

    def described(self) -> dict[str, Any]:
        values = {name: value.item() for name, value in self.curve.parameters(self.free).items()}
        return {"family": self.name, "parameters": values, "error": self.error}


# A trial step may overflow. It is then no better than the last, and is not taken.
@np.errstate(all="ignore")
def stand_in(draws: Floats, scale: Scale, mass: float, family: str | None = None) -> dict[str, Any]:
    """The best family for the mean of (draw, bin), or the one asked for. HDIs come from fitting it to single draws."""
    cuts, mean = _cuts(scale), draws.mean(axis=0, keepdims=True)
    sketch, known = _sketch(mean[0], cuts, scale), np.isfinite(cuts)
    objections = {name: _objection(FAMILIES[name], sketch, mean.size) for name in ([family] if family else FAMILIES)}
    curves = {name: Curve(FAMILIES[name], sketch, cuts[known]) for name, cause in objections.items() if not cause}
    matches = [_match(name, curve, _cdf(mean)[:, known]) for name, curve in curves.items()]
    matches = [match for match in matches if np.isfinite(match.error)]
    if not matches:
        causes = "; ".join(f"{name} {cause or 'found no fit'}" for name, cause in objections.items())
        raise BadInput(f"Nothing can stand in for {scale.item!r}: {causes}.")
    best, *others = sorted(matches, key=lambda match: match.error * PRICE_OF_A_PARAMETER**match.free.size)
    return best.described() | {
        "hdi": _intervals(best, _cdf(thinned(draws[None], REFITTED_DRAWS))[:, known], mass),
        "others": [match.described() for match in others],
        "left_out": {name: cause for name, cause in objections.items() if cause},
    }


def _cdf(draws: Floats) -> Floats:
    return np.pad(draws.cumsum(axis=1), ((0, 0), (1, 0)))


def _cuts(scale: Scale) -> Floats:
    """The values that would be put in each bin lie between two cuts. A point at an end gets as much room outside."""
    inner = (scale.upper[:-1] + scale.lower[1:]) / 2
    first = 2 * scale.lower[0] - inner[0] if scale.is_point[0] else scale.lower[0]
    last = 2 * scale.upper[-1] - inner[-1] if scale.is_point[-1] else scale.upper[-1]
    return np.array([first, *inner, last])


def _sketch(probabilities: Floats, cuts: Floats, scale: Scale) -> Sketch:
    # Only a starting point, so an open bin may count as lying on its edge.
    finite = cuts[np.isfinite(cuts)]
    closed = cuts.clip(max(finite[0], scale.lower[0]), finite[-1])
    middles = (closed[:-1] + closed[1:]) / 2
    mean = (probabilities * middles).sum()
    variance = (probabilities * ((middles - mean) ** 2 + np.diff(closed) ** 2 / 12)).sum()
    return Sketch(mean, np.sqrt(variance), scale.lower[0], scale.upper[-1])


def _objection(family: Family, sketch: Sketch, bins: int) -> str:
    if bins < family.free + 2:
        return f"would match any prior on fewer than {family.free + 2} bins"
    return family.objection(sketch)


def _match(name: str, curve: Curve, target: Floats) -> Match:
    # A prior with two camps has a local best fit on each, so begin in several places.
    starts = np.array(list(product((-1.0, 0.0, 1.0), repeat=curve.family.free)))
    found = least_squares(curve, target.repeat(len(starts), axis=0), starts)
    misses = curve(found) - target
    best = np.nan_to_num((misses**2).sum(axis=1), nan=np.inf).argmin()
    return Match(name, curve, found[[best]], float(abs(misses[best]).max()))


def _intervals(match: Match, targets: Floats, mass: float) -> dict[str, Any]:
    # From a little way in, because a parameter that has run to its limit feels no pull back.
    starts = match.free.clip(-3, 3).repeat(len(targets), axis=0)
    found = least_squares(match.curve, targets, starts)
    return {name: interval(values[:, 0], mass) for name, values in match.curve.parameters(found).items()}

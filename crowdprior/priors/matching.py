"""Fit one parametric family to a prior, by least squares on the cumulative distribution function (CDF)."""

from typing import NamedTuple, TypedDict

import numpy as np

from crowdprior.extras import extra
from crowdprior.priors.families import FAMILIES, Family, Parameters
from crowdprior.priors.outline import Outline
from crowdprior.priors.summaries import interval, thinned
from crowdprior.shapes import Floats, Hdi

REFITTED_DRAWS = 500
# Free parameters are held within ± this, where every family's parameters are finite.
FREE_LIMIT = 30


class Match(TypedDict):
    """`error` is the largest gap between the two CDFs at a cut, and `outside` the mass beyond the item's range."""

    family: str
    parameters: dict[str, float]
    error: float
    outside: float


class FittedFamily(NamedTuple):
    match: Match
    free_parameters: Floats


class LocalMinimum(NamedTuple):
    free_parameters: Floats
    # At each cut, the family's CDF minus the prior's.
    residuals: Floats

    def sum_of_squares(self) -> float:
        return float(self.residuals @ self.residuals)


class FamilyFitter:
    """Fits families to the part of a prior that its spikes leave."""

    def __init__(self, outline: Outline) -> None:
        self.leastsq = extra("scipy.optimize").leastsq
        self.outline = outline
        self.moments = outline.moments

        is_finite = np.isfinite(outline.cuts)
        self.cuts = outline.cuts[is_finite]
        # Without the spikes the mass is less than 1, so each CDF is divided by its last value. (draw, cut)
        self.draw_cdfs = (outline.below / outline.below[:, -1:])[:, is_finite]
        mean_below = outline.below.mean(axis=0)
        self.continuous_mass = mean_below[-1]
        self.mean_cdf = mean_below[is_finite] / self.continuous_mass

    def objection(self, name: str) -> str:
        """Say why a family cannot be tried, or "" if it can."""
        family = FAMILIES[name]
        fewest_places = family.free_count + 2
        if self.outline.places < fewest_places:
            return f"would match any prior on fewer than {fewest_places} bins or values"
        return family.objection(self.moments)

    def fit(self, name: str) -> FittedFamily:
        """Fit a family to the posterior mean of the CDF."""
        family = FAMILIES[name]
        # A prior with two modes has a local minimum on each, so begin in several places.
        minima = [self._least_squares(family, self.mean_cdf, np.array(start)) for start in family.starts]
        best = min(minima, key=LocalMinimum.sum_of_squares)
        parameters = self._named_parameters(family, best.free_parameters)

        ends = np.array([self.outline.lower, self.outline.upper])
        below_lower, below_upper = family.cdf(ends, **parameters)
        outside = np.nan_to_num(1 - (below_upper - below_lower), nan=1)
        match: Match = {
            "family": name,
            "parameters": {parameter: float(value) for parameter, value in parameters.items()},
            "error": float(self.continuous_mass * abs(best.residuals).max()),
            "outside": float(self.continuous_mass * outside),
        }
        return FittedFamily(match, best.free_parameters)

    def intervals(self, fitted: FittedFamily, mass: float) -> dict[str, Hdi[float]]:
        """Give each parameter's HDI, by fitting the family again to single draws."""
        family = FAMILIES[fitted.match["family"]]
        # From a little way in, because a parameter that has run to its limit feels no pull back.
        start = fitted.free_parameters.clip(-3, 3)
        minima = [self._least_squares(family, cdf, start) for cdf in thinned(self.draw_cdfs, REFITTED_DRAWS)]
        free_by_draw = np.array([minimum.free_parameters for minimum in minima])
        parameters = self._named_parameters(family, free_by_draw)
        return {parameter: interval(draws, mass) for parameter, draws in parameters.items()}

    def _named_parameters(self, family: Family, free_parameters: Floats) -> Parameters:
        """Turn free parameters, as (parameter,) or (draw, parameter), into the family's named ones."""
        limited = free_parameters.clip(-FREE_LIMIT, FREE_LIMIT)
        return family.parameters(self.moments, *limited.T)

    def _least_squares(self, family: Family, target_cdf: Floats, start: Floats) -> LocalMinimum:
        """Find the best free parameters near a start, by the Levenberg–Marquardt method."""

        # The optimiser sees them offset by FREE_LIMIT, because MINPACK's finite differences shrink to nothing near 0.
        def residuals(offset_parameters: Floats) -> Floats:
            parameters = self._named_parameters(family, offset_parameters - FREE_LIMIT)
            gaps = family.cdf(self.cuts, **parameters) - target_cdf
            # A CDF that overflowed counts as the worst possible.
            return np.where(np.isfinite(gaps), gaps, 1)

        solution, _, details, *_ = self.leastsq(
            residuals, start + FREE_LIMIT, full_output=True, ftol=1e-7, epsfcn=1e-14, factor=0.1
        )
        return LocalMinimum(solution - FREE_LIMIT, residuals=details["fvec"])

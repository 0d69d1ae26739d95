"""A fit as the sentences of its paragraph see it, and the phrases that they share."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from crowdprior.priors.origin import Json
from crowdprior.shapes import ServedPrior
from crowdprior.words import counted


@dataclass(frozen=True)
class DescribedFit:
    record: Json
    priors: Sequence[ServedPrior]
    # The share of the draws that the priors' intervals hold.
    mass: float

    @property
    def tasks(self) -> set[str]:
        return {task for prior in self.priors for task in prior["tasks"]}

    def count(self, name: str) -> int:
        """Give one of the record's `counts`, or 0 for a fit of a release that kept none."""
        return (self.record.get("counts") or {}).get(name, 0)

    def for_items(self, some: Collection[ServedPrior]) -> str:
        """Say how many items a step applied to, unless it is all of them."""
        return "" if len(some) == len(self.priors) else f" ({counted(len(some), 'item')})"

    @property
    def intervals(self) -> str:
        return f"{100 * self.mass:g}% highest-density intervals"

    @property
    def stan(self) -> str:
        """Name Stan and how its chains went. The diagnostics are rounded so that the bounds stay true."""
        diagnostics = self.record["diagnostics"]
        rhat = math.ceil(1000 * diagnostics["max_rhat"]) / 1000
        effective_size = math.floor(min(diagnostics["min_ess_bulk"], diagnostics["min_ess_tail"]))
        divergences = diagnostics["divergences"]
        return (
            f"Stan {self.record['provenance']['versions']['stan']} (Carpenter et al., 2017; {diagnostics['chains']} "
            f"chains of {diagnostics['draws']:,} draws, R-hat ≤ {rhat:.3f}, "
            f"effective sample size ≥ {effective_size:,}, "
            f"{counted(divergences, 'divergent transition') if divergences else 'no divergent transitions'})"
        )


def joined(parts: Sequence[str], conjunction: str = "and") -> str:
    """Join phrases as in `a, b and c`."""
    if len(parts) < 2:
        return "".join(parts)
    return f"{', '.join(parts[:-1])} {conjunction} {parts[-1]}"


def span(numbers: Collection[int]) -> str:
    """Give the least and the greatest, or the one number if they are equal."""
    if min(numbers) == max(numbers):
        return f"{min(numbers):,}"
    return f"{min(numbers):,} to {max(numbers):,}"

"""Some or all of a fit's priors, on the bins that the caller wants."""

from collections.abc import Iterator, Sequence

import numpy as np

from crowdprior import limits
from crowdprior.api.plumbing import store
from crowdprior.dataset.study import Floats
from crowdprior.errors import TooLarge
from crowdprior.priors.rebinning import Binning
from crowdprior.priors.scale import Prior
from crowdprior.priors.summaries import DEFAULT_MASS, distribution, pooled


class Selection:
    def __init__(self, fit_id: str, items: Sequence[str], binning: Binning) -> None:
        self.results, self.fit_id, self.binning = store().results, fit_id, binning
        chosen = [self.results.prior(fit_id, item) for item in items]
        self.priors = chosen or list(self.results.priors(fit_id).values())
        if binning.edges and len(self.priors) * (len(binning.edges) - 1) > limits.BINS_PER_FIT:
            raise TooLarge(f"One call gives at most {limits.BINS_PER_FIT:,} bins. Ask for fewer edges or items.")

    def check_size(self, count: int, most: int = limits.VALUES_PER_CALL, padded: bool = False) -> None:
        sizes = [len(self.binning.bins(prior)) for prior in self.priors]
        each = len(sizes) * max(sizes) if padded else sum(sizes)
        if count * each > most and len(pooled(self.draws(self.priors[0]))) * each > most:
            raise TooLarge(f"This call gives at most {most:,} numbers. Ask for n={most // each} draws, or fewer items.")

    def draws(self, prior: Prior) -> Floats:
        """(chain, draw, bin)."""
        return self.binning.apply(prior, self.results.draws(self.fit_id, prior["item"]))

    def each(self, with_draws: bool, mass: float = DEFAULT_MASS) -> Iterator[tuple[Prior, Floats]]:
        """One item's draws are in memory at a time, and only if something needs them."""
        as_stored = not self.binning.edges and mass == DEFAULT_MASS
        for prior in self.priors:
            draws = np.empty((0, 0, len(prior["bins"]))) if as_stored and not with_draws else self.draws(prior)
            yield prior if as_stored else self._summarised(prior, draws, mass), draws

    def _summarised(self, prior: Prior, draws: Floats, mass: float) -> Prior:
        slider = prior["mean_slider"]
        # Only its mean: the bootstrap's intervals cannot be moved to other bins.
        moved = slider and {"probabilities": self.binning.apply(prior, np.array(slider["probabilities"])).tolist()}
        return prior | distribution(pooled(draws), mass) | {"bins": self.binning.bins(prior), "mean_slider": moved}

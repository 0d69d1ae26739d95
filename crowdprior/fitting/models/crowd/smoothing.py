"""The hierarchical smoother: a multivariate Fay–Herriot model of the items that have the same bins.

An item's average is a shape common to these items, plus the item's own departure from it, plus sampling error. The
model works on x = 2 √(K · average + 1 / n), where people disagree about equally in each of the K bins. It uses a basis
of cosines without the constant one, so an item's level, which only makes it sum to 1, is never shrunk.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import scipy

from crowdprior.fitting.models.crowd import constants
from crowdprior.fitting.models.crowd.sample import Sample
from crowdprior.priors.summaries import normalised
from crowdprior.shapes import Floats


class CosineRows(NamedTuple):
    """What Stan sees of the averages. A row has coefficients whose variance is kernels · variances + noise."""

    observations: Floats
    mean_square: Floats
    noise: Floats
    # (row, kernel), with the common shape's kernels first and then the departures'.
    kernels: Floats


@lru_cache(maxsize=4)
def cosines(bin_count: int) -> Floats:
    """Give the orthonormal basis as (bin, cosine)."""
    return scipy.fft.dct(np.eye(bin_count), norm="ortho", axis=0).T[:, 1:]


@lru_cache(maxsize=4)
def kernels(bin_count: int, ordered: bool) -> Floats:
    """Give each of KERNELS as a covariance of the cosines: (kernel, cosine, cosine)."""
    on_bins = {name: np.zeros((bin_count, bin_count)) for name in constants.KERNELS}
    if ordered:
        bins_apart = scipy.linalg.toeplitz(np.arange(bin_count))
        for name, share in zip(("broad", "medium", "narrow"), constants.LENGTH_SCALES, strict=True):
            length_scale = max(bin_count * share, constants.SHORTEST_LENGTH_SCALE)
            on_bins[name] = np.exp(-0.5 * (bins_apart / length_scale) ** 2)
        on_bins["single"] = np.eye(bin_count)
        on_bins["ends"][[0, -1], [0, -1]] = 1
    else:
        on_bins["categories"] = np.eye(bin_count)
    return cosines(bin_count).T @ np.array(list(on_bins.values())) @ cosines(bin_count)


class SimilarItems:
    """Items with the same bins and the same kind of answers, which lend to one another."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        self.samples = samples
        self.bin_count = samples[0].bin_count
        self.ordered = samples[0].item.scale.kind != "categories" and self.bin_count > 2
        sizes = np.array([sample.size for sample in samples])
        # Each item's weight in the common shape, and its sampling variance beside that of an item of the mean size.
        self.item_weights = sizes / sizes.sum()
        self.relative_noise = sizes.mean() / sizes

        roots = np.array([_roots(sample) for sample in samples])
        self.levels = roots.mean(axis=1)
        coefficients = roots @ cosines(self.bin_count)
        self.common = self.item_weights @ coefficients
        self.departures = coefficients - self.common
        self.common_noise, self.departure_noise = self._sampling_covariances()

    def rows(self) -> list[CosineRows]:
        """Give Stan a row for each cosine of the common shape and, with several items, of the departures."""
        spectra = kernels(self.bin_count, self.ordered).diagonal(axis1=1, axis2=2).T.clip(min=0)
        unused = np.zeros_like(spectra)
        ones = np.ones(len(spectra))
        rows = [CosineRows(ones, self.common**2, self.common_noise.diagonal(), np.hstack([spectra, unused]))]
        others = len(self.samples) - 1
        if others:
            mean_square = (self.departures**2).sum(axis=0) / others
            noise = self.departure_noise.diagonal() * self.relative_noise.mean()
            rows.append(CosineRows(others * ones, mean_square, noise, np.hstack([unused, spectra])))
        return rows

    def smoothed(self, variances: Floats) -> list[Floats]:
        """Give each item's posterior mean over its bins, given the kernels' variances."""
        common_prior, departure_prior = np.tensordot(variances.reshape(2, -1), kernels(self.bin_count, self.ordered), 1)
        coefficients = NormalPosterior(self.common[None], common_prior, self.common_noise, np.ones(1)).means
        if len(self.samples) > 1:
            coefficients = coefficients + self._departures(departure_prior).means
        roots = self.levels[:, None] + coefficients @ cosines(self.bin_count).T
        return [_shares(sample, its_roots) for sample, its_roots in zip(self.samples, roots, strict=True)]

    def _departures(self, kernel: Floats) -> NormalPosterior:
        """Learn the departures' covariance from the items by EM, with an inverse-Wishart prior around the kernel."""
        others = len(self.samples) - 1
        posterior = NormalPosterior(self.departures, kernel, self.departure_noise, self.relative_noise)
        for _ in range(constants.EM_STEPS):
            scatter = posterior.means.T @ posterior.means + others * posterior.mean_covariance()
            prior_df = constants.PRIOR_DEGREES_OF_FREEDOM
            covariance = (scatter + prior_df * kernel) / (others + prior_df)
            posterior = NormalPosterior(self.departures, covariance, self.departure_noise, self.relative_noise)
        return posterior

    def _sampling_covariances(self) -> tuple[Floats, Floats]:
        """Estimate the sampling covariance of the common shape, and of a departure by an item of the mean size.

        What the same people do on every item is noise in the common shape, and cancels in the departures.
        """
        people = np.unique(np.concatenate([sample.who for sample in self.samples]))
        on_common_shape = np.zeros((len(people), self.bin_count - 1))
        mean_item_covariance = np.zeros((self.bin_count - 1, self.bin_count - 1))
        for sample, weight in zip(self.samples, self.item_weights, strict=True):
            # The delta method: the slope of the roots, times each participant's influence on the average.
            slope = 2 * self.bin_count / _roots(sample)
            influence = (slope * sample.influence(sample.shares, sample.weights)) @ cosines(self.bin_count)
            on_common_shape[np.searchsorted(people, sample.who)] += weight * influence
            mean_item_covariance += weight * influence.T @ influence

        common = on_common_shape.T @ on_common_shape
        others = len(self.samples) - 1
        effective_items = 1 / (self.item_weights @ self.item_weights)
        departure = (mean_item_covariance - common) / (1 - 1 / effective_items) if others else common
        return self._regularised(common, 0, effective_items), self._regularised(departure, others, 1)

    def _regularised(self, covariance: Floats, degrees_of_freedom: int, items_averaged: float) -> Floats:
        """Mend what few participants cannot show of a sampling covariance, which is that of a mean over some items."""
        covariance = self._shrunk(covariance, degrees_of_freedom)
        identity = np.eye(len(covariance))
        if self.samples[0].describes == "best_guesses":
            # A bin that nobody chose shows no noise. But on this scale a count's variance is known: K / n.
            variances = [self.bin_count / sample.effective_size for sample in self.samples]
            multinomial = self.item_weights @ variances / items_averaged * identity
            covariance = (covariance + multinomial) / 2
        # It must be positive definite, even where everyone agrees.
        unseen = self.item_weights @ [sample.unseen_variance for sample in self.samples]
        return covariance + (self.bin_count * unseen / items_averaged + 1e-9 * covariance.trace()) * identity

    def _shrunk(self, covariance: Floats, degrees_of_freedom: int) -> Floats:
        """Shrink a covariance towards independent cosines, with a nugget. For categories it is all nugget."""
        variances = covariance.diagonal().clip(min=0)
        white = np.full(len(variances), variances.mean())
        nugget = constants.NUGGET if self.ordered else 1
        variances = (1 - nugget) * variances + nugget * white
        trust = degrees_of_freedom / (degrees_of_freedom + constants.PRIOR_DEGREES_OF_FREEDOM)
        return trust * covariance + (1 - trust) * np.diag(variances)


class NormalPosterior:
    """The posterior of vectors with a common normal prior, each observed with its own multiple of one noise.

    In the generalised eigenvectors of the two covariances both are diagonal, so each coordinate is shrunk by itself.
    """

    def __init__(self, observed: Floats, prior: Floats, noise: Floats, relative_noise: Floats) -> None:
        signal, eigenvectors = scipy.linalg.eigh(prior, noise)
        signal = signal.clip(min=0)
        # (vector, coordinate)
        reliability = signal / (signal + relative_noise[:, None])
        self.coordinate_variances = reliability * relative_noise[:, None]
        self.from_coordinates = (noise @ eigenvectors).T
        self.means = (reliability * (observed @ eigenvectors)) @ self.from_coordinates

    def mean_covariance(self) -> Floats:
        """Give the posterior covariance, averaged over the vectors."""
        return (self.from_coordinates.T * self.coordinate_variances.mean(axis=0)) @ self.from_coordinates


def _roots(sample: Sample) -> Floats:
    """Put the average on the model's scale. Adding 1 / n keeps the slope finite at 0."""
    return 2 * np.sqrt(sample.bin_count * sample.average + 1 / sample.size)


def _shares(sample: Sample, roots: Floats) -> Floats:
    """Undo `_roots`."""
    return normalised((roots.clip(min=0) ** 2 / 4 - 1 / sample.size).clip(min=constants.TINY))

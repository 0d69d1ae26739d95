"""The Fay-Herriot model of the items that share their columns: a common shape, and each item's departure from it.

It works on x = 2 √(K (q + padding)), where people disagree about equally in every column, and in a basis of cosines
without the constant one. So an item's level, which only makes it sum to 1, is never shrunk.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import scipy

from crowdprior.fitting.models.crowd import constants
from crowdprior.fitting.models.crowd.sample import Sample
from crowdprior.shapes import Floats


@lru_cache(maxsize=4)
def cosines(size: int) -> Floats:
    """Give (column, cosine), orthonormal."""
    return scipy.fft.dct(np.eye(size), norm="ortho", axis=0).T[:, 1:]


@lru_cache(maxsize=4)
def kernels(size: int, ordered: bool) -> Floats:
    """Give (kernel, cosine, cosine), in the order of KERNELS."""
    result, apart = np.zeros((len(constants.KERNELS), size, size)), scipy.linalg.toeplitz(np.arange(size))
    if ordered:
        result[:3] = [np.exp(-0.5 * (apart / max(size * length, 0.7)) ** 2) for length in constants.LENGTH_SCALES]
        result[3], result[4, [0, -1], [0, -1]] = np.eye(size), 1
    else:
        result[5] = np.eye(size)
    return cosines(size).T @ result @ cosines(size)


def unknown(sample: Sample) -> float:
    """Give the weight of what so few participants cannot show, which soon fades."""
    return min(1 / sample.size**2, 0.9)


def roots(sample: Sample) -> Floats:
    """Give the average answer on the model's scale. One flat participant's padding keeps the slope finite at 0."""
    return 2 * np.sqrt(len(sample.columns) * (sample.weights @ sample.shares) + 1 / sample.size)


def unroot(sample: Sample, squares: Floats, prior: Floats | float = 1) -> Floats:
    """Go back from x² to shares, and add the prior participant, whose belief has a mean of 1 a column."""
    padding = 1 / sample.size
    return ((squares / 4 - padding).clip(0) + constants.PRIOR_WEIGHT[sample.describes] * prior * padding) / len(
        sample.columns
    )


def influence(sample: Sample, values: Floats, weights: Floats) -> Floats:
    """Give each participant's part in the error of a weighted mean. Their squares add up to its variance."""
    count = len(sample.who)
    return ((values - weights @ values).T * weights).T * np.sqrt(count / max(count - 1, 1))


def root_influence(sample: Sample) -> Floats:
    return influence(sample, sample.shares, sample.weights) * 2 * len(sample.columns) / roots(sample)


class SimilarItems:
    def __init__(self, samples: Sequence[Sample]) -> None:
        self.samples, self.size = samples, len(samples[0].columns)
        self.ordered = samples[0].columns.kind != "categories" and self.size > 2
        self.counts = np.array([sample.size for sample in samples])
        self.parts = self.counts / self.counts.sum()
        self.overlap = self.parts @ self.parts
        x = np.array([roots(sample) for sample in samples])
        self.levels, x = x.mean(axis=1), x @ cosines(self.size)
        self.common = self.parts @ x
        self.departures = x - self.common
        self.common_noise, self.departure_noise = self._noises()

    def rows(self) -> Iterator[Floats]:
        """Give Stan (cosine, …): the mean square, its count, its noise, and the common and own kernels' variances."""
        spectra, ones = kernels(self.size, self.ordered).diagonal(axis1=1, axis2=2).T.clip(0), np.ones(self.size - 1)
        yield np.column_stack([self.common**2, ones, self.common_noise.diagonal(), spectra, 0 * spectra])
        if others := len(self.samples) - 1:
            noise = self.departure_noise.diagonal() * self.counts.mean() * np.mean(1 / self.counts)
            yield np.column_stack(
                [(self.departures**2).sum(axis=0) / others, others * ones, noise, 0 * spectra, spectra]
            )

    def posterior(self, variances: Floats) -> "Shrinkage":
        """Learn the departures' covariance around its kernel by EM, given Stan's variances."""
        common, kernel = np.tensordot(variances.reshape(2, -1), kernels(self.size, self.ordered), 1)
        own, others, noises = kernel, len(self.samples) - 1, self.counts.mean() / self.counts[:, None]
        for _ in range(constants.EM_STEPS if others else 0):
            level = Level(own, self.departure_noise, noises)
            estimates = (self.departures @ level.into * level.gain) @ level.back
            left = (level.back.T * (level.gain * noises).mean(axis=0)) @ level.back
            own = (estimates.T @ estimates + others * left + constants.PRIOR_ITEMS * kernel) / (
                others + constants.PRIOR_ITEMS
            )
        shared = Level(common, self.common_noise, np.ones((1, 1)))
        return Shrinkage(self, shared, Level(own, self.departure_noise, noises) if others else None)

    def _noises(self) -> tuple[Floats, Floats]:
        """Estimate the sampling covariance of the common shape, and of a departure by an item of the mean size.

        What the same people do on every item is noise of the common shape, and cancels in the departures.
        """
        people = np.unique(np.concatenate([sample.who for sample in self.samples]))
        totals, within = np.zeros((len(people), self.size - 1)), np.zeros((self.size - 1, self.size - 1))
        for sample, part in zip(self.samples, self.parts, strict=True):
            errors = root_influence(sample) @ cosines(self.size)
            totals[np.searchsorted(people, sample.who)] += part * errors
            within += part * errors.T @ errors
        common, others = totals.T @ totals, len(self.samples) - 1
        departure = (within - common) / (1 - self.overlap) if others else within
        return self._smoothed(common, 0, self.overlap), self._smoothed(departure, others, 1)

    def _smoothed(self, noise: Floats, items: int, scale: float) -> Floats:
        """Shrink a covariance towards independent cosines, or independent categories, and towards white noise."""
        first, identity = self.samples[0], np.eye(self.size - 1)
        level, white = noise.diagonal().mean().clip(0), constants.WHITE_NOISE[first.describes]
        plain = np.diag(noise.diagonal().clip(0)) if self.ordered else level * identity
        trust = items / (items + constants.PRIOR_ITEMS)
        if first.describes == "beliefs":
            noise = trust * noise + (1 - trust) * ((1 - white) * plain + white * level * identity)
        else:
            # A count's noise is known, even in a column that nobody chose.
            noise = (1 - white) * (
                trust * noise + (1 - trust) * plain
            ) + white * scale * self.size / self.counts.mean() * identity
        floor = self.size * (self.parts @ [unknown(sample) ** 2 for sample in self.samples])
        return noise + (scale * floor + 1e-9 * level) * identity


class Level:
    """A prior and a noise covariance in the basis where both are diagonal, so that each item's gain is a vector."""

    def __init__(self, prior: Floats, noise: Floats, noises: Floats) -> None:
        signal, self.into = scipy.linalg.eigh(prior, noise)
        self.signal, self.back = signal.clip(0), (noise @ self.into).T
        self.gain, self.noises = self.signal / (self.signal + noises), noises


class Shrinkage:
    """A family's posterior, on the model's scale."""

    def __init__(self, family: SimilarItems, common: Level, own: Level | None) -> None:
        self.family, self.common, self.own = family, common, own

    def moments(self) -> Iterator[tuple[Floats, Floats]]:
        """Give each item's mean and variance."""
        family, basis = self.family, cosines(self.family.size).T
        levels = [(self.common, family.common[None])] + ([(self.own, family.departures)] if self.own else [])
        means: Any = sum((x @ level.into * level.gain) @ level.back @ basis for level, x in levels)
        variances: Any = sum((level.gain * level.noises) @ (level.back @ basis) ** 2 for level, _ in levels)
        return zip(means + family.levels[:, None], variances, strict=True)

    def errors(self, noises: Sequence[Floats], rng: np.random.Generator) -> Iterator[Floats]:
        """Turn draws of each item's sampling error into its posterior's, by conditioning a draw of the prior."""
        basis = cosines(self.family.size)
        # The gains were learned from these few cosines, with this relative error. So much of the noise is left in.
        doubt = min(np.sqrt(2 / (self.family.size - 1)), 1)

        def conditioned(level: Level, row: int, noise: Floats) -> Floats:
            gain, prior = level.gain[row], np.sqrt(level.signal) * rng.standard_normal((len(noise), len(level.signal)))
            error = (1 - gain) * prior + (gain + doubt * (1 - gain)) * (noise @ (basis @ level.into))
            return error @ (level.back @ basis.T)

        common: Any = sum(part * x for part, x in zip(self.family.parts, noises, strict=True))
        shared = conditioned(self.common, 0, common)
        for row, noise in enumerate(noises):
            own = conditioned(self.own, row, noise - common) if self.own else 0
            yield shared + own + noise.mean(axis=1, keepdims=True)

"""Draws of Q, given Stan's variances."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from crowdprior.fitting.models.crowd import calibration
from crowdprior.fitting.models.crowd.calibration import Margin, calibrated, targets
from crowdprior.fitting.models.crowd.constants import BORROWED_GUESSES, EXTREME_GUESSES, INFERRED_GUESSES, TINY
from crowdprior.fitting.models.crowd.family import SimilarItems, influence, root_influence, unknown, unroot
from crowdprior.fitting.models.crowd.sample import Sample
from crowdprior.fitting.random import dirichlet
from crowdprior.priors.summaries import normalised
from crowdprior.shapes import Floats

# Multipliers at a time, which bounds the memory.
BLOCK = 4_000_000


def draw(
    families: Sequence[SimilarItems], variances: Floats, count: int, rng: np.random.Generator
) -> Iterator[tuple[Sample, Floats]]:
    """Give each sample's (draw, cell), or (draw, column) where it has no cells."""
    margins = {sample: list(calibration.margins(sample)) for family in families for sample in family.samples}
    errors = _sampling_errors(margins, count, rng)
    for family in families:
        posterior = family.posterior(variances)
        noises = [errors[each][:, len(margins[each]) :] for each in family.samples]
        spreads = posterior.errors(noises, rng)
        for sample, (mean, variance) in zip(family.samples, posterior.moments(), strict=True):
            own = margins[sample]
            expected = _expected(sample, own, mean.clip(0) ** 2 + variance)
            wanted = [
                targets(sample, each, error, expected[0, each.cells], rng)
                for each, error in zip(own, errors.pop(sample).T, strict=False)
            ]
            if sample.describes == "beliefs":
                q = _beliefs(sample, mean + next(spreads), expected, rng)
            else:
                q = _guesses(sample, expected, count, rng)
                # Only their means move with other items', so the draws cannot show who gave which two answers.
                if own:
                    ranks = np.argsort(np.lexsort((rng.random(count), wanted[-1])))
                    q = q[np.argsort(q[:, own[-1].cells] @ own[-1].positions)[ranks]]
            for margin, means in zip(own, wanted, strict=True):
                q = calibrated(q, margin, means)
            # Users take logs of draws, and a mass that has rounded to 0 in all of them would not count as converged.
            yield sample, np.maximum(q, TINY * (1 + rng.random((count, 1))))


def _beliefs(sample: Sample, roots: Floats, expected: Floats, rng: np.random.Generator) -> Floats:
    roots += unknown(sample) * np.sqrt(len(sample.columns)) * rng.standard_normal(roots.shape)
    q = normalised(unroot(sample, roots.clip(0) ** 2, rng.standard_exponential(roots.shape)))
    # Widening the roots must not move the mean.
    return normalised(q * expected / q.mean(axis=0))


def _guesses(sample: Sample, expected: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Draw from the Dirichlet that is as wide as Student's interval. Peaks inferred from comparisons say little."""
    worth = (sample.size - 1) / calibration.widening(sample) ** 2
    concentration = np.clip(worth, 1, np.inf if sample.direct else INFERRED_GUESSES)
    return dirichlet(np.broadcast_to(concentration * expected, (count, expected.shape[1])), rng)


def _expected(sample: Sample, margins: list[Margin], squares: Floats) -> Floats:
    """Give the posterior mean as one row over the cells, from the expected squares of the roots."""
    q = normalised(unroot(sample, squares))[None]
    if sample.describes == "best_guesses":
        q += max(1 - BORROWED_GUESSES / sample.size, 0) * (sample.weights @ sample.shares - q)
        # The next guess may well be more extreme than any so far.
        q[0, [0, -1]] += (sample.positions is not None) * EXTREME_GUESSES / sample.size
        q = normalised(q)
    if sample.cells is not None:
        q = q[:, sample.cells.column] * sample.cells.share
    for margin in margins:
        q = calibrated(q, margin, np.array([calibration.centre(sample, margin)]))
    return q


def _sampling_errors(margins: dict[Sample, list[Margin]], count: int, rng: np.random.Generator) -> dict[Sample, Floats]:
    """Draw the standardised errors of each sample's margins, then for beliefs its roots', by the multiplier bootstrap.

    A participant has one normal multiplier for all items, so that items which the same people answered move together.
    """
    influences = {}
    for sample, own in margins.items():
        shape = (
            calibration.widening(sample) * root_influence(sample)
            if sample.describes == "beliefs"
            else np.empty((len(sample.who), 0))
        )
        influences[sample] = np.column_stack(
            [*(_unit(influence(sample, each.values, each.weights)) for each in own), shape]
        ).astype(np.float32)
    errors: dict[Sample, Any] = {
        sample: np.zeros((count, each.shape[1]), np.float32) for sample, each in influences.items()
    }
    people, step = max(sample.who[-1] for sample in margins) + 1, max(BLOCK // count, 1)
    for start in range(0, people, step):
        multipliers = rng.standard_normal((min(step, people - start), count), np.float32)
        for sample, each in influences.items():
            rows = slice(*np.searchsorted(sample.who, [start, start + step]))
            errors[sample] += multipliers[sample.who[rows] - start].T @ each[rows]
    return errors


def _unit(vector: Floats) -> Floats:
    return vector / (np.linalg.norm(vector) or 1)

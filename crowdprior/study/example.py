"""Simulated studies: the bundled example, and ones of any size for tests and benchmarks. Nobody gave these answers."""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

import numpy as np

from crowdprior.bins import Bin
from crowdprior.shapes import Floats
from crowdprior.study.scale import Scale
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import Comparisons, Numbers, Sliders

COMPARISONS_EACH = 3


def example_study() -> Study:
    """Simulate 24 participants on four everyday quantities, in all three tasks."""
    scales = {
        "commute": (_ranges(10, "{} to {} min", "{} min or more"), 0.25),
        "film length": (_ranges(20, "{} to {} min", "{} min or more"), 0.48),
        "text messages": (_ranges(5, "{} to {}", "{} or more"), 0.12),
        "watch": (_ranges(50, "${} to ${}", "${} or more"), 0.18),
    }
    truth = {name: _bump(len(bins), peak, 0.16) for name, (bins, peak) in scales.items()}
    return simulate(truth, 24, np.random.default_rng(1), bins={name: bins for name, (bins, _) in scales.items()})


def random_truth(items: int, bins: int, rng: np.random.Generator) -> dict[str, Floats]:
    return {f"item {j + 1:04}": _bump(bins, rng.uniform(), rng.uniform(0.12, 0.3)) for j in range(items)}


def simulate(
    truth: Mapping[str, Floats],
    participants: int,
    rng: np.random.Generator,
    tasks: Collection[str] = ("slider", "number", "comparison"),
    bins: Mapping[str, Sequence[Bin]] | None = None,
) -> Study:
    """Simulate answers much as franke2016 has them, with each item's Q as given and sliders rounded to 0-100."""
    names = tuple(f"p{number + 1:0{len(str(participants))}}" for number in range(participants))
    items = []
    for name, q in sorted(truth.items()):
        own_bins = bins[name] if bins else [Bin.between(k, k + 1) for k in range(len(q))]
        beliefs = rng.dirichlet(2 * len(q) * q, participants).clip(1e-9)
        answers = [answer(beliefs, rng) for task, answer in _ANSWER.items() if task in tasks]
        items.append(Item.of(name, Scale(tuple(own_bins)), *answers))
    return Study(names, tuple(items))


def _ranges(width: int, label: str, last_label: str, count: int = 12) -> list[Bin]:
    edges = range(0, width * count, width)
    closed = [Bin(label.format(lower, upper), lower, upper) for lower, upper in pairwise(edges)]
    return [*closed, Bin(last_label.format(edges[-1]), edges[-1], None)]


def _bump(bins: int, peak: float, width: float) -> Floats:
    height = np.exp(-0.5 * ((np.linspace(0, 1, bins) - peak) / width) ** 2) + 0.08
    return height / height.sum()


def _sliders(beliefs: Floats, rng: np.random.Generator) -> Sliders:
    felt = beliefs * np.exp(rng.normal(0, 0.25, beliefs.shape))
    return Sliders(np.arange(len(beliefs)), np.round(100 * felt / felt.max(axis=1, keepdims=True)))


def _numbers(beliefs: Floats, rng: np.random.Generator) -> Numbers:
    named = (20 * beliefs + rng.gumbel(size=beliefs.shape)).argmax(axis=1)
    return Numbers(np.arange(len(beliefs)), named, np.full(len(beliefs), np.nan))


def _comparisons(beliefs: Floats, rng: np.random.Generator) -> Comparisons:
    count, bins = beliefs.shape
    who = np.repeat(np.arange(count), COMPARISONS_EACH)
    low = np.tile(np.linspace(0, bins - 1, COMPARISONS_EACH + 1).astype(int)[:-1], count)
    high = np.minimum(low + max(1, bins // COMPARISONS_EACH - 1), bins - 1)
    mode = beliefs.argmax(axis=1)[who]
    low_wins = rng.logistic(size=len(who)) < 2.5 * np.sign(abs(high - mode) - abs(low - mode))
    return Comparisons(who, np.where(low_wins, low, high), np.where(low_wins, high, low))


_ANSWER = {"slider": _sliders, "number": _numbers, "comparison": _comparisons}

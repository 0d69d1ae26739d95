"""Simulated studies: the bundled example, and ones of any size for tests and benchmarks. Nobody gave these answers."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from crowdprior.bins import Bin
from crowdprior.shapes import Floats
from crowdprior.study.scale import Scale
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import Comparisons, Numbers, Sliders

COMPARISONS_EACH = 3


def example_study() -> Study:
    """Simulate 24 participants on four everyday quantities, with sliders, numbers and comparisons."""
    scales = {
        "commute": Scale(_ranges(10, "{} to {} min", "{} min or more"), unit="minutes", highest=150.0),
        "film length": Scale(_ranges(20, "{} to {} min", "{} min or more"), unit="minutes", highest=240.0),
        "text messages": Scale(_ranges(5, "{} to {}", "{} or more"), unit="messages", highest=100.0),
        "watch": Scale(_ranges(50, "${} to ${}", "${} or more"), unit="dollars", highest=1000.0),
    }
    bins = {name: scale.bins for name, scale in scales.items()}
    peaks = {"commute": 0.25, "film length": 0.48, "text messages": 0.12, "watch": 0.18}
    truth = {name: _bump(len(bins[name]), peak, width=0.16) for name, peak in peaks.items()}
    study = simulate(truth, 24, np.random.default_rng(1), bins=bins)
    return replace(study, items=tuple(replace(item, scale=scales[item.name]) for item in study.items))


def random_truth(items: int, bins: int, rng: np.random.Generator) -> dict[str, Floats]:
    """Make up a Q with one peak for each of so many items."""
    truth = {}
    for number in range(1, items + 1):
        peak = rng.uniform()
        width = rng.uniform(0.12, 0.3)
        truth[f"item {number:04}"] = _bump(bins, peak, width)
    return truth


def simulate(
    truth: Mapping[str, Floats],
    participants: int,
    rng: np.random.Generator,
    tasks: Collection[str] = ("slider", "number", "comparison"),
    bins: Mapping[str, Sequence[Bin]] | None = None,
) -> Study:
    """Simulate answers much as franke2016 has them, with each item's Q as given and sliders rounded to 0-100."""
    digits = len(str(participants))
    names = tuple(f"p{number:0{digits}}" for number in range(1, participants + 1))
    items = []
    for name, q in sorted(truth.items()):
        item_bins = bins[name] if bins else _unit_bins(len(q))
        concentration = 2 * len(q)
        beliefs = rng.dirichlet(concentration * q, participants).clip(min=1e-9)  # (participant, bin)
        answers = [simulator(beliefs, rng) for task, simulator in _SIMULATORS.items() if task in tasks]
        items.append(Item.of(name, Scale(tuple(item_bins)), *answers))
    return Study(names, tuple(items))


def _unit_bins(count: int) -> list[Bin]:
    return [Bin.between(lower, lower + 1) for lower in range(count)]


def _ranges(width: int, label: str, last_label: str, count: int = 12) -> tuple[Bin, ...]:
    """Make bins of one width from 0, the last of them open. The labels are templates for the bounds."""
    edges = range(0, width * count, width)
    closed = [Bin(label.format(lower, upper), lower, upper) for lower, upper in pairwise(edges)]
    return (*closed, Bin(last_label.format(edges[-1]), edges[-1], None))


def _bump(bins: int, peak: float, width: float) -> Floats:
    """Make a normal curve on a low floor. `peak` and `width` are shares of the whole scale."""
    z_scores = (np.linspace(0, 1, bins) - peak) / width
    height = np.exp(-0.5 * z_scores**2) + 0.08
    return height / height.sum()


def _sliders(beliefs: Floats, rng: np.random.Generator) -> Sliders:
    """Rate each bin with lognormal noise, the highest at 100."""
    noisy = beliefs * np.exp(rng.normal(0, 0.25, beliefs.shape))
    ratings = np.round(100 * noisy / noisy.max(axis=1, keepdims=True))
    return Sliders(participant=np.arange(len(beliefs)), ratings=ratings)


def _numbers(beliefs: Floats, rng: np.random.Generator) -> Numbers:
    """Name a bin, and no value, with the probabilities softmax(20 · belief), by the Gumbel-max trick."""
    named_bins = (20 * beliefs + rng.gumbel(size=beliefs.shape)).argmax(axis=1)
    return Numbers(participant=np.arange(len(beliefs)), bin=named_bins, value=np.full(len(beliefs), np.nan))


def _comparisons(beliefs: Floats, rng: np.random.Generator) -> Comparisons:
    """Ask everyone the same pairs, spread over the scale. They mostly choose the bin nearer their belief's mode."""
    participant_count, bin_count = beliefs.shape
    participant = np.repeat(np.arange(participant_count), COMPARISONS_EACH)
    pair_starts = np.linspace(0, bin_count - 1, COMPARISONS_EACH + 1).astype(int)[:-1]
    gap = max(1, bin_count // COMPARISONS_EACH - 1)
    low = np.tile(pair_starts, participant_count)
    high = np.minimum(low + gap, bin_count - 1)

    mode = beliefs.argmax(axis=1)[participant]
    log_odds_of_low = 2.5 * np.sign(abs(high - mode) - abs(low - mode))
    low_wins = rng.logistic(size=len(participant)) < log_odds_of_low
    return Comparisons(participant, chosen=np.where(low_wins, low, high), other=np.where(low_wins, high, low))


_SIMULATORS = {"slider": _sliders, "number": _numbers, "comparison": _comparisons}

"""Simulated crowds whose mean belief is known. None of them is drawn from the crowd model itself.

A crowd is a large population of beliefs, (person, item, bin); a study asks a few of its people. Items come in pairs
that are alike but for a small shift, which is the contrast that borrowing could wash out.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from crowdprior.bins import Bin
from crowdprior.fitting.random import categorical, dirichlet
from crowdprior.study.scale import Scale
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import Comparisons, Numbers, Sliders

POPULATION = 4000
SHIFT = 0.04


def centres(items, rng):
    """Where each item's mass lies, on a scale from 0 to 1."""
    centre = rng.uniform(0.25, 0.75, items)
    centre[1::2] = centre[:-1:2] + SHIFT
    return centre


def traits(items, rng):
    """Standard normals per person and item, half of whose variance is the person's own."""
    return (rng.normal(size=(POPULATION, 1)) + rng.normal(size=(POPULATION, items))) / np.sqrt(2)


def bumps(centre, width, bins):
    return softmax(-0.5 * ((np.linspace(0, 1, bins) - centre[..., None]) / width[..., None]) ** 2, axis=-1)


def like_the_paper(items, bins, rng):
    q = 0.9 * bumps(centres(items, rng), np.full(items, 0.18), bins) + 0.1 / bins
    return dirichlet(np.broadcast_to(15 * q, (POPULATION, items, bins)), rng)


def shifted(items, bins, rng):
    """People differ in where they put the mass, and in how widely they spread it."""
    return bumps(centres(items, rng) + 0.12 * traits(items, rng), 0.12 * np.exp(0.35 * traits(items, rng)), bins)


def two_camps(items, bins, rng):
    camp = np.where(rng.random((POPULATION, 1)) < 0.35, 0.22, -0.15)
    centre = centres(items, rng) + camp + 0.05 * rng.normal(size=(POPULATION, items))
    return bumps(centre, 0.08 * np.exp(0.2 * traits(items, rng)), bins)


def spikes(items, bins, rng):
    """All or nothing, in part: much of the mass is on the first and last bins."""
    lean = 8 * (centres(items, rng) - 0.5) + traits(items, rng)
    certainty = expit(1.5 * traits(items, rng) - 0.5)[..., None]
    ends = np.zeros((POPULATION, items, bins))
    ends[..., 0], ends[..., -1] = expit(-2 * lean), expit(2 * lean)
    return certainty * ends + (1 - certainty) * bumps(expit(lean), np.full(lean.shape, 0.4), bins)


CROWDS = {"like the paper": like_the_paper, "shifted": shifted, "two camps": two_camps, "spikes": spikes}


@dataclass(frozen=True)
class Simulated:
    study: Study
    # (item, bin): the population's mean belief, and the distribution of the numbers that it would give.
    q: np.ndarray
    best_guesses: np.ndarray


def simulated(crowd, rng, raters=10, namers=0, comparers=0, items=6, bins=12, everything=False):
    """Each group is other people, unless the raters do `everything`."""
    population = CROWDS[crowd](items, bins, rng)
    naming = softmax(3 * np.log(population + 1e-4), axis=-1)
    count = raters + namers + comparers
    asked = rng.integers(POPULATION, size=count)
    rating, named, comparing = np.split(np.arange(count), [raters, raters + namers])
    if everything:
        named = comparing = rating
    scale = Scale(tuple(Bin(str(k + 1), k, k + 1) for k in range(bins)))
    made = [
        Item.of(
            f"item {j:04}",
            scale,
            sliders(rating, population[asked[rating], j]),
            Numbers(named, categorical(naming[asked[named], j], rng), np.full(len(named), np.nan)),
            comparisons(comparing, population[asked[comparing], j], rng),
        )
        for j in range(items)
    ]
    dataset = Study(tuple(f"p{i:05}" for i in range(count)), tuple(made))
    return Simulated(dataset, population.mean(axis=0), naming.mean(axis=0))


def sliders(who, beliefs):
    """The likeliest bin is put at 100, and the rest in whole steps."""
    return Sliders(who, np.round(100 * beliefs / beliefs.max(axis=1, keepdims=True))) if len(who) else Sliders()


def comparisons(who, beliefs, rng, each=4):
    """Random pairs, with noise on the log odds."""
    row, bins = np.repeat(np.arange(len(who)), each), beliefs.shape[1]
    first = rng.integers(bins, size=len(row))
    second = (first + rng.integers(1, bins, size=len(row))) % bins
    logs = np.log(beliefs + 1e-4)
    kept = rng.random(len(row)) < expit(1.5 * (logs[row, first] - logs[row, second]))
    return Comparisons(who[row], np.where(kept, first, second), np.where(kept, second, first))

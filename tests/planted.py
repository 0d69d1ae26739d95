"""Simulated studies for the checks: drawn from a model itself, or with somebody planted in them."""

from dataclasses import replace

import numpy as np
import orjson
from scipy.special import expit, logit, softmax

from crowdprior.dataset.example import random_truth, simulate
from crowdprior.dataset.study import Comparisons, Sliders
from crowdprior.models import MODELS
from crowdprior_worker.checks import criticism
from crowdprior_worker.fitting import fit
from crowdprior_worker.random import categorical


def fitted(study, model, folder, seed=1):
    return fit(study, model, MODELS[model].defaults(), seed, folder)


def checks_of(result, seed=1):
    return orjson.loads(criticism.results({"id": "", "model": "", "seed": seed, "exclude": []}, result)["checks"])


def flagged(checks):
    return [each["number"] for each in checks["participants"] if each["flagged"]]


def backwards(study, number):
    """One participant reads every scale from the wrong end, and picks the less likely bin of each pair."""

    def turned(item):
        sliders, numbers, pairs = item.answers.values()
        rated, named, chose = (answers.participant == number - 1 for answers in item.answers.values())
        chosen, other = np.where(chose, [pairs.other, pairs.chosen], [pairs.chosen, pairs.other])
        return replace(
            item,
            sliders=replace(sliders, ratings=np.where(rated[:, None], sliders.ratings[:, ::-1], sliders.ratings)),
            numbers=replace(numbers, bin=np.where(named, len(item.bins) - 1 - numbers.bin, numbers.bin)),
            comparisons=replace(pairs, chosen=chosen, other=other),
        )

    return replace(study, items=tuple(map(turned, study.items)))


def from_franke2016(participants, items, bins, rng, w=15, a=20, b=1.2):
    """Straight from the paper's equations, sharing no code with the model's own simulator."""
    truth = random_truth(items, bins, rng)
    design = simulate(truth, participants, rng)

    def answered(item):
        beliefs = rng.dirichlet(w * truth[item.name], participants).clip(1e-9, 1 - 1e-9)
        pairs = item.comparisons
        mode = beliefs.argmax(axis=1)[pairs.participant]
        kept = rng.random(len(pairs)) < expit(2 * b * np.sign(abs(pairs.other - mode) - abs(pairs.chosen - mode)))
        ratings = expit(rng.normal(logit(beliefs), 0.28))
        return _with_answers(item, ratings, categorical(softmax(a * beliefs, axis=1), rng), kept)

    return replace(design, items=tuple(map(answered, design.items)))


def from_fit(result, rng):
    """New participants, asked the same questions, from one draw of a fitted model."""
    model, draws = result.model, {name: values[:1] for name, values in result.chains.read().items()}

    def answered(item, q):
        again = model.simulate(item, model.newcomers(item, q, draws, rng), draws, rng)
        return _with_answers(item, again.sliders[0], again.numbers[0], again.comparisons[0])

    items = map(answered, model.dataset.items, model.dataset.by_item(result.posterior.q[:1]))
    return replace(model.dataset, items=tuple(items))


def from_crowd(participants, items, bins, rng, folder):
    """The crowd model has no equation for a belief: it needs a first study to draw new people from."""
    folder.mkdir()
    return from_fit(fitted(simulate(random_truth(items, bins, rng), participants, rng), "crowd", folder), rng)


def _with_answers(item, ratings, numbers, kept):
    pairs = item.comparisons
    return replace(
        item,
        sliders=Sliders(item.sliders.participant, ratings),
        numbers=replace(item.numbers, bin=numbers),
        comparisons=Comparisons(
            pairs.participant, *np.where(kept, [pairs.chosen, pairs.other], [pairs.other, pairs.chosen])
        ),
    )

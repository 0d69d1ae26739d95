"""Simulated studies for the checks: drawn from a model itself, or with somebody planted in them."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit, softmax

from crowdprior.fitting.fit import fit
from crowdprior.fitting.random import categorical
from crowdprior.fitting.request import FitChoices, request_for
from crowdprior.flags.outliers import far_from_median
from crowdprior.study.example import random_truth, simulate
from crowdprior.study.tasks import Choices, Comparisons, Numbers, Probabilities, Sliders


def fitted(study, model="crowd", seed=1, on_progress=lambda share: None, **settings):
    request = request_for(study, "", FitChoices().load({"model": model, "seed": seed, "settings": settings}))
    return fit(study, request, on_progress)


def checks_of(result):
    return result.criticise().checks


def flagged(checks):
    return [each["number"] for each in checks["participants"] if each["flagged"]]


def at_random(study, numbers, rng):
    """These participants, counted from 1, answer every task at random: evenly over the scale, or by a coin."""

    def answered(answers, scale):
        theirs = np.isin(answers.participant + 1, numbers)
        count = len(answers)
        if isinstance(answers, Sliders):
            ratings = answers.ratings.max() * rng.uniform(0.005, 1, answers.ratings.shape).round(2)
            return replace(answers, ratings=np.where(theirs[:, None], ratings, answers.ratings))
        if isinstance(answers, Probabilities):
            return replace(answers, value=np.where(theirs, rng.random(count).round(2), answers.value))
        if isinstance(answers, Comparisons):
            pairs = np.array([answers.chosen, answers.other])
            chosen, other = np.where(theirs & (rng.random(count) < 0.5), pairs[::-1], pairs)
            return replace(answers, chosen=chosen, other=other)
        if not scale.bins:
            ordinary = answers.value[~far_from_median(answers.value)]
            values = rng.uniform(ordinary.min(), ordinary.max(), count).round()
            return replace(answers, value=np.where(theirs, values, answers.value))
        if isinstance(answers, Numbers):
            answers = replace(answers, value=np.where(theirs, np.nan, answers.value))
        return replace(answers, bin=np.where(theirs, rng.integers(len(scale), size=count), answers.bin))

    return _with_each_task(study, answered)


def unvarying(study, numbers):
    """These participants leave the sliders in the middle, and give one probability, number or choice throughout."""

    def answered(answers, scale):
        theirs = np.isin(answers.participant + 1, numbers)
        if isinstance(answers, Sliders):
            return replace(answers, ratings=np.where(theirs[:, None], answers.ratings.max() / 2, answers.ratings))
        if isinstance(answers, Probabilities):
            return replace(answers, value=np.where(theirs, 0.5, answers.value))
        if isinstance(answers, Numbers):
            answers = replace(answers, value=np.where(theirs, np.nan if scale.bins else 10, answers.value))
        if isinstance(answers, Choices) and scale.bins:
            return replace(answers, bin=np.where(theirs, 1, answers.bin))
        return answers

    return _with_each_task(study, answered)


def with_one_at_random(study, number):
    return at_random(study, [number], np.random.default_rng(0))


def _with_each_task(study, answered):
    items = [item.having(*(answered(own, item.scale) for own in item.answers.values())) for item in study.items]
    return replace(study, items=tuple(items))


def backwards(study, number):
    """One participant reads every scale from the wrong end, and picks the less likely bin of each pair."""

    def turned(item):
        sliders, numbers, pairs = item[Sliders], item[Numbers], item[Comparisons]
        rated, named, chose = (answers.participant == number - 1 for answers in (sliders, numbers, pairs))
        chosen, other = np.where(chose, [pairs.other, pairs.chosen], [pairs.chosen, pairs.other])
        return item.having(
            replace(sliders, ratings=np.where(rated[:, None], sliders.ratings[:, ::-1], sliders.ratings)),
            replace(numbers, bin=np.where(named, len(item.scale) - 1 - numbers.bin, numbers.bin)),
            replace(pairs, chosen=chosen, other=other),
        )

    return replace(study, items=tuple(map(turned, study.items)))


def from_franke2016(participants, items, bins, rng, w=15, a=20, b=1.2):
    """Straight from the paper's equations, sharing no code with the model's own simulator."""
    truth = random_truth(items, bins, rng)
    design = simulate(truth, participants, rng)

    def answered(item):
        beliefs = rng.dirichlet(w * truth[item.name], participants).clip(1e-9, 1 - 1e-9)
        pairs = item[Comparisons]
        mode = beliefs.argmax(axis=1)[pairs.participant]
        kept = rng.random(len(pairs)) < expit(2 * b * np.sign(abs(pairs.other - mode) - abs(pairs.chosen - mode)))
        ratings = expit(rng.normal(logit(beliefs), 0.28))
        return _with_answers(item, ratings, categorical(softmax(a * beliefs, axis=1), rng), kept)

    return replace(design, items=tuple(map(answered, design.items)))


def with_bumps(study, rng):
    """Give everyone sliders that are a bump over a noisy floor, which no Dirichlet describes."""

    def answered(item):
        participants, bins = item[Sliders].ratings.shape
        peaks = rng.normal(rng.uniform(0.15, 0.85), 0.12, (participants, 1))
        bumps = 90 * np.exp(-0.5 * ((np.linspace(0, 1, bins) - peaks) / 0.12) ** 2)
        return item.having(replace(item[Sliders], ratings=np.round(bumps + rng.uniform(0, 10, bumps.shape))))

    return replace(study, items=tuple(map(answered, study.items)))


def by_the_peak(study, rng, comparisons=5):
    """Everyone names the very peak of their sliders, and of two random bins always picks the one nearer to it."""

    def answered(item):
        peaks, bins = item[Sliders].ratings.argmax(axis=1), len(item.scale)
        who = item[Sliders].participant.repeat(comparisons)
        first = rng.integers(bins, size=len(who))
        pairs = np.array([first, (first + rng.integers(1, bins, len(who))) % bins])
        distances = abs(pairs - peaks.repeat(comparisons))
        chosen, other = np.where(distances[0] <= distances[1], pairs, pairs[::-1])
        return item.having(replace(item[Numbers], bin=peaks), Comparisons(who, chosen, other))

    return replace(study, items=tuple(map(answered, study.items)))


def from_fit(result, rng):
    """New participants, asked the same questions, from one draw of a fitted model."""
    model, draws = result.sampled.program, {name: values[:1] for name, values in result.sampled.checked_draws.items()}

    def answered(item, q):
        again = model.simulate(item, model.newcomers(item, q, draws, rng), draws, rng, item.tasks)
        return _with_answers(item, *(np.asarray(answers)[0] for answers in again.values()))

    items = map(answered, model.study.items, model.study.by_item(result.sampled.checked_q[:1]), strict=True)
    return replace(model.study, items=tuple(items))


def from_crowd(participants, items, bins, rng):
    """The crowd model has no equation for a belief: it needs a first study to draw new people from."""
    return from_fit(fitted(simulate(random_truth(items, bins, rng), participants, rng)), rng)


def _with_answers(item, ratings, numbers, kept):
    pairs = item[Comparisons]
    return item.having(
        Sliders(item[Sliders].participant, ratings),
        replace(item[Numbers], bin=numbers),
        Comparisons(pairs.participant, *np.where(kept, [pairs.chosen, pairs.other], [pairs.other, pairs.chosen])),
    )

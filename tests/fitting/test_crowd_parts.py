"""The crowd model's arithmetic, without Stan."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdprior.bins import Bin
from crowdprior.priors.summaries import normalised
from crowdprior_core.fitting.models.crowd import bootstrap
from crowdprior_core.fitting.models.crowd.estimates import ESTIMATES, Estimates, kernel
from crowdprior_core.fitting.models.crowd.evidence import predictions
from crowdprior_core.fitting.models.crowd.links import choosing_chances, naming_chances
from crowdprior_core.fitting.models.crowd.model import SIMPLEXES, Crowd
from crowdprior_core.fitting.models.crowd.panels import Panel
from crowdprior_core.study.scale import Scale
from crowdprior_core.study.study import Item, Study
from crowdprior_core.study.tasks import Comparisons, Numbers, Sliders
from harness.crowds import simulated as study

PEOPLE = 12


@st.composite
def datasets(draw):
    """Small studies of any design, with many zeros and repeated answers."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))

    def item(name):
        bins = draw(st.sampled_from([2, 3, 9]))
        counts = draw(st.tuples(*[st.sampled_from([0, 1, 2, 15])] * 3).filter(any))
        rating, naming, comparing = (np.sort(rng.integers(PEOPLE, size=count)) for count in counts)
        ratings = rng.multinomial(draw(st.sampled_from([1, 100])), np.full(bins, 1 / bins), len(rating)).astype(float)
        chosen = rng.integers(bins, size=len(comparing))
        return Item.of(
            name,
            Scale(tuple(Bin(str(k)) for k in range(bins))),
            Sliders(rating, ratings) if len(rating) else Sliders(),
            Numbers(naming, rng.integers(bins, size=len(naming)), np.full(len(naming), np.nan)),
            Comparisons(comparing, chosen, (chosen + rng.integers(1, bins, size=len(chosen))) % bins),
        )

    return Study(tuple(map(str, range(PEOPLE))), tuple(map(item, "abcd"[: draw(st.integers(1, 4))])))


def any_draws(model, count, rng):
    return {name: rng.dirichlet(np.ones(model.data[size]), count) for name, (size, *_) in SIMPLEXES.items()}


def estimates_of(items, people):
    """By item and estimate, with everyone counting alike."""
    panels, weights = [Panel.of(item) for item in items], np.ones((1, people))
    own = {panel: normalised(weights[:, panel.members]) for panel in panels}
    found = Estimates(panels, people).given(weights, own)
    return {panel.item.name: dict(zip(ESTIMATES, values[:, 0], strict=True)) for panel, values in found}


@given(datasets())
def test_every_study_gives_positive_distributions_that_vary(dataset):
    model, rng = Crowd(dataset, {}), np.random.default_rng(0)
    draws = any_draws(model, 20, rng)
    assert all(np.isfinite(value).all() for value in model.data.values())
    for item, q in zip(dataset.items, dataset.by_item(model.posterior(draws, rng).q), strict=True):
        assert q.min() > 0
        assert q.std(axis=0).min() > 0
        for beliefs in (q, model.beliefs(item, q, draws, rng), new := model.newcomers(item, q, draws, rng)):
            assert np.allclose(beliefs.sum(axis=-1), 1)
        again = model.simulate(item, new, draws, rng)
        assert [again[task].shape[1] for task in item.tasks] == [len(answers) for answers in item.answers.values()]


def test_drawing_in_blocks_changes_nothing_but_the_random_numbers(monkeypatch):
    model, rng = Crowd(study("shifted", np.random.default_rng(0), namers=5).study, {}), np.random.default_rng(0)
    draws = any_draws(model, 20_000, rng)
    whole = model.posterior(draws, rng).q
    monkeypatch.setattr(bootstrap, "BLOCK", 200_000)
    pieces = model.posterior(draws, rng).q
    assert np.quantile(pieces, [0.1, 0.9], axis=0) == pytest.approx(np.quantile(whole, [0.1, 0.9], axis=0), abs=0.01)


@given(st.integers(2, 100), st.floats(0.5, 20))
def test_smoothing_loses_no_mass(bins, width):
    assert np.allclose(kernel(bins, width).sum(axis=1), 1)


def test_only_items_with_the_same_bins_lend_to_each_other():
    first, second = study("shifted", np.random.default_rng(0), items=2).study.items
    in_cents = tuple(Bin(own.label, 100 * own.lower, 100 * own.upper) for own in second.scale.bins)
    together, apart = (
        estimates_of([first, x], 10)[first.name] for x in (second, replace(second, scale=Scale(in_cents)))
    )
    assert not np.allclose(together["similar"], together["average"], atol=0.005)
    assert np.allclose(apart["similar"], apart["average"])


def test_balancing_acts_only_where_items_had_different_people():
    items = study("shifted", np.random.default_rng(0), raters=30).study.items
    complete = estimates_of(items, 30)[items[0].name]
    assert np.allclose(complete["balanced"], complete["average"])

    heights = sum(item[Sliders].given(item.scale) @ np.arange(12) for item in items[1:])
    high_only = estimates_of(
        [items[0].having(items[0][Sliders].without(np.argsort(heights)[:20].tolist())), *items[1:]], 30
    )[items[0].name]
    assert (high_only["balanced"] - high_only["average"]) @ np.arange(12) < -0.2


def test_a_participant_cannot_predict_themselves_through_a_twin_item():
    (item,) = study("like the paper", np.random.default_rng(0), items=1).study.items
    twins = Estimates([Panel.of(item), Panel.of(replace(item, name="twin"))], 10)
    for _, predicted in predictions(twins, 10):
        assert np.allclose(predicted[ESTIMATES.index("similar")], predicted[0])


@given(st.lists(st.integers(0, 100), min_size=3, max_size=20).filter(any))
def test_the_chances_of_all_answers_add_up(ratings):
    belief, ends = normalised(np.array([ratings], float)), np.array([0, len(ratings) - 1])
    assert np.allclose(naming_chances(belief).sum(axis=1), 1)
    assert np.allclose(choosing_chances(belief, ends, ends[::-1]).sum(axis=0), 1)


def test_between_two_empty_bins_people_choose_the_one_nearer_their_peak():
    chances = choosing_chances(np.eye(6)[[1]], np.array([2, 5, 0]), np.array([5, 2, 2]))
    assert chances.tolist() == [[1, 1, 0.5], [0, 0, 0.5], [0.5, 0.5, 0.5]]

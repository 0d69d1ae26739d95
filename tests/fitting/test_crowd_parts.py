"""The crowd model's arithmetic, without Stan."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdprior.bins import Bin
from crowdprior.fitting.models.crowd import bootstrap
from crowdprior.fitting.models.crowd.calibration import Margin, calibrated
from crowdprior.fitting.models.crowd.model import VARIANCES, Crowd
from crowdprior.fitting.models.crowd.strategies import choosing_chances, naming_chances
from crowdprior.priors.summaries import normalised
from crowdprior.study.binning import MOST_BINS, with_bins
from crowdprior.study.scale import NOWHERE, YES_OR_NO, Scale
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import Choices, Comparisons, Numbers, Probabilities, Quantiles, Sliders
from harness.crowds import simulated

PEOPLE = 12
SCALES = [
    Scale(),
    YES_OR_NO,
    Scale(tuple(map(Bin, "abc"))),
    Scale(tuple(map(Bin, "abcd")), "ordered"),
    Scale(tuple(Bin.between(k, k) for k in range(6))),
    Scale((Bin.between(None, 0), Bin.between(0, None))),
    Scale((Bin.between(None, 0), Bin.between(0, 0), Bin.between(0, 2), Bin.between(3, 5), Bin.between(5, None))),
]
wild = st.one_of(st.integers(-3, 100).map(float), st.floats(-1e15, 1e15), st.sampled_from([0.0, 1.0, 1e-9, 1e90]))


@st.composite
def studies(draw):
    """Small studies of any tasks, scales and design, with many zeros, ties and repeated answers."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))

    def answers(kind, scale):
        who = np.sort(rng.integers(PEOPLE, size=draw(st.sampled_from([1, 2, 15]))))
        bins, shape = rng.integers(len(scale) or 1, size=len(who)), (len(who), 3)
        values = rng.choice(draw(st.lists(wild, min_size=1, max_size=6)), shape)
        if scale.bins and scale.kind == "numbers":
            values = values.clip(scale.extents.min(), scale.extents.max())
        if kind is Sliders:
            even = np.full(len(scale), 1 / len(scale))
            return Sliders(who, 1.0 * rng.multinomial(draw(st.sampled_from([1, 100])), even, len(who)))
        if kind is Quantiles:
            who = np.unique(who)
            return Quantiles(who.repeat(3), np.tile([0.05, 0.5, 0.95], len(who)), np.sort(values[: len(who)]).ravel())
        if kind is Numbers and scale.kind == "numbers":
            return Numbers(who, scale.bin_of(values[:, 0]), values[:, 0])
        if kind is Comparisons:
            return Comparisons(who, bins, (bins + rng.integers(1, len(scale), size=len(who))) % len(scale))
        return Probabilities(who, rng.choice([0, 0.3, 1], len(who))) if kind is Probabilities else Choices(who, bins)

    def item(name):
        scale = draw(st.sampled_from(SCALES))
        kinds = [Sliders, Comparisons, Choices] * bool(scale.bins) + [Numbers, Quantiles] * (scale.kind == "numbers")
        kinds = [Probabilities, Choices] if scale is YES_OR_NO else kinds
        return Item.of(
            name,
            scale,
            *(answers(kind, scale) for kind in draw(st.lists(st.sampled_from(kinds), min_size=1, max_size=3))),
        )

    return with_bins(Study(tuple(map(str, range(PEOPLE))), tuple(map(item, "abcd"[: draw(st.integers(1, 4))]))))


def any_draws(count, rng):
    links = {name: rng.dirichlet(np.ones(3), count) for name in ("naming", "choosing")}
    return links | {"variances": rng.lognormal(-2, 1, (count, len(VARIANCES)))}


@settings(max_examples=200)
@given(studies())
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_every_study_gives_positive_distributions_that_vary(study):
    model, rng = Crowd(study, {}), np.random.default_rng(0)
    draws = any_draws(40, rng)
    assert all(np.isfinite(value).all() for value in model.data.values())
    posterior = model.posterior(draws, rng)
    for item, own, q in zip(study.items, posterior.items, study.by_item(posterior.q()), strict=True):
        assert q.min() > 0
        assert own.draws.on_bins().shape == (40, len(item.scale))
        assert own.draws.on_bins().astype(float).std(axis=0).max() > 0
        assert own.draws.cells is None or np.isfinite(own.draws.cells).all()
        for beliefs in (q, model.beliefs(item, q, draws, rng), new := model.newcomers(item, q, draws, rng)):
            assert np.allclose(np.sum(beliefs, axis=-1), 1)
        again = model.simulate(item, new, draws, rng, item.tasks)
        assert [np.shape(again[task])[1] for task in item.tasks] == [len(answers) for answers in item.answers.values()]


@given(st.lists(wild, min_size=1, max_size=40))
def test_the_bins_that_we_choose_hold_every_value(values):
    numbers = Numbers(np.arange(len(values)), np.full(len(values), NOWHERE), np.array(values))
    (item,) = with_bins(Study((), (Item.of("x", Scale(), numbers),))).items
    lower, upper = item.scale.extents
    assert 2 <= len(lower) <= MOST_BINS + 3
    assert (lower[1:] >= upper[:-1]).all()
    assert ((lower[item[Numbers].bin] <= values) & (values <= upper[item[Numbers].bin])).all()
    assert lower[0] >= 0 or min(values) < 0


def test_an_absurd_outlier_takes_one_bin_and_skewed_values_a_log_scale():
    def edges(values):
        numbers = Numbers(np.arange(len(values)), np.full(len(values), NOWHERE), values)
        return with_bins(Study((), (Item.of("x", Scale(), numbers),))).items[0].scale.extents[1]

    rng = np.random.default_rng(0)
    with_outlier = edges(np.append(rng.uniform(20, 80, 50), 5.9e10))
    assert with_outlier[-2] <= 100 < 5.9e10 < with_outlier[-1]
    assert {10, 100, 1000} <= set(edges(rng.lognormal(5, 2, 200)))


@given(st.integers(0, 10**6), st.sampled_from([1, 1e9]))
def test_calibration_gives_the_wanted_mean(seed, far):
    rng = np.random.default_rng(seed)
    positions, q = np.append(np.arange(7.0), 7 * far), rng.dirichlet(np.full(8, 0.3), 20)
    wanted = rng.uniform(0.01, 6.9, 20)
    moved = calibrated(q, Margin(np.ones(8, bool), positions, None, None, None), wanted)
    assert moved @ positions == pytest.approx(wanted, rel=1e-6)
    assert moved.sum(axis=1) == pytest.approx(1)


def test_drawing_in_blocks_changes_nothing_but_the_random_numbers(monkeypatch):
    model, rng = Crowd(simulated("shifted", np.random.default_rng(0), namers=5).study, {}), np.random.default_rng(0)
    draws = any_draws(20_000, rng)
    whole = model.posterior(draws, rng).q()
    monkeypatch.setattr(bootstrap, "BLOCK", 60_000)
    pieces = model.posterior(draws, rng).q()
    assert np.quantile(pieces, [0.1, 0.9], axis=0) == pytest.approx(np.quantile(whole, [0.1, 0.9], axis=0), abs=0.01)


def test_only_items_with_the_same_bins_lend_to_each_other():
    first, second, third = simulated("shifted", np.random.default_rng(0), items=3).study.items
    in_cents = Scale(tuple(Bin(own.label, 100 * own.lower, 100 * own.upper) for own in third.scale.bins))
    model = Crowd(Study(tuple(map(str, range(10))), (first, second, Item(third.name, in_cents, third.answers))), {})
    assert sorted(len(family.samples) for family in model.families) == [1, 2]


@given(st.integers(0, 10**6), st.integers(1, 5))
def test_a_curve_through_stated_quantiles_is_a_distribution_with_those_quantiles(seed, count):
    rng = np.random.default_rng(seed)
    levels = np.sort(rng.choice([0.001, 0.05, 0.25, 0.5, 0.9, 0.9999], count, replace=False))
    values = np.sort(rng.choice([-3, 0, 2, 2.5, 1e3, 1e9], (4, count)))
    pieces = Quantiles(np.arange(4).repeat(count), np.tile(levels, 4), values.ravel()).pieces(Scale())
    assert (pieces.lower <= pieces.upper).all()
    for owner, stated in enumerate(values):
        below, up_to = (
            pieces.shares_between(np.array([x]))[owner, 0] for x in (stated[0], np.nextafter(stated[0], np.inf))
        )
        assert below - 1e-9 <= levels[0] <= up_to + 1e-9
    assert pieces.shares_between(np.unique(values)).sum(axis=1) == pytest.approx(1)


@given(st.lists(st.integers(0, 100), min_size=3, max_size=20).filter(any), st.sampled_from(["ordered", "categories"]))
def test_the_chances_of_all_answers_add_up(ratings, kind):
    belief, ends = normalised(np.array(ratings, float)), np.array([0, len(ratings) - 1])
    assert np.allclose(naming_chances(belief).sum(axis=0), 1)
    assert np.allclose(
        choosing_chances(belief[None], Scale((Bin("x"),) * len(ratings), kind), ends, ends[::-1])[0].sum(axis=0), 1
    )


def test_between_two_empty_bins_people_choose_the_one_nearer_their_peak():
    chances = choosing_chances(np.eye(6)[[1]], SCALES[4], np.array([2, 5, 0]), np.array([5, 2, 2]))
    assert chances[0].tolist() == [[1, 1, 0.5], [0, 0, 0.5], [0.5, 0.5, 0.5]]

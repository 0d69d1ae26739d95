from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from crowdprior.bins import Bin
from crowdprior.fitting.models import DEFAULT_MODEL
from crowdprior.local import read
from crowdprior.priors.summaries import hdi, normalised
from crowdprior.study.scale import Scale
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import TASKS, Numbers, Sliders
from harness import crowds, planted

REAL = ["franke2016", "kao-hyperbole", "marbles-number", "ecb-spf", "navarro-trivia", "degen-facts", "jern-everyday"]
SUBSETS = [tasks for size in (1, 2, 3) for tasks in combinations(("slider", "number", "comparison"), size)]


def fitted(study):
    """A fit that does not converge raises."""
    return planted.fitted(study).sampled


def simulated(crowd="shifted", seed=0, **design):
    return crowds.simulated(crowd, np.random.default_rng(seed), **design)


def rated(*ratings):
    """A study with an item for each (participant, bin) array."""
    items = [
        Item.of(f"item {j}", Scale(tuple(Bin(str(k)) for k in range(own.shape[1]))), Sliders(np.arange(len(own)), own))
        for j, own in enumerate(np.array(each, float) for each in ratings)
    ]
    return Study(tuple(f"p{i:04}" for i in range(max(map(len, ratings)))), tuple(items))


def only(tasks, dataset):
    emptied = [kind() for task, kind in TASKS.items() if task not in tasks]
    return replace(dataset, items=tuple(item.having(*emptied) for item in dataset.items))


def widths(q):
    lower, upper = hdi(q)
    return upper - lower


def test_is_the_default():
    assert DEFAULT_MODEL == "crowd"


@pytest.mark.parametrize("name", REAL)
def test_real_studies_converge_near_their_averages(name, real_data):
    bins = real_data / name / "bins.csv"
    result = fitted(read(real_data / name / "responses.csv", bins if bins.exists() else None).study)
    averages = np.concatenate([result.program.samples[item.name].average for item in result.program.study.items])
    assert np.corrcoef(result.posterior.q().mean(axis=0), averages)[0, 1] > 0.98


@pytest.mark.parametrize("tasks", SUBSETS, ids="+".join)
def test_any_tasks_will_do(tasks):
    made = simulated(raters=30, everything=True)
    posterior = fitted(only(tasks, made.study)).posterior
    truth = made.q if "slider" in tasks else made.best_guesses

    assert np.corrcoef(posterior.q().mean(axis=0), truth.ravel())[0, 1] > 0.8
    assert posterior.q().min() > 0
    assert {item.describes for item in posterior.items} == {"beliefs" if "slider" in tasks else "best_guesses"}
    assert any("best guesses" in note for note in posterior.notes) == ("slider" not in tasks)
    assert any("Only comparisons" in note for note in posterior.notes) == (tasks == ("comparison",))
    # Numbers alone say nothing of how a number follows from a belief.
    assert ("naming_peak" in posterior.parameters) == ({"slider", "number"} <= set(tasks))


def test_items_may_differ_in_tasks_bins_and_participants():
    first, second, third = (simulated(bins=bins, items=1, everything=True).study for bins in (5, 9, 30))
    parts = first.without(["p00003"]), only(["number"], second), only(["comparison"], third)
    items = tuple(replace(part.items[0], name=name) for name, part in zip("abc", parts, strict=True))
    posterior = fitted(replace(first, items=items)).posterior
    assert posterior.q().shape[1] == 44
    assert [item.rests_on for item in posterior.items] == ["bins", "bins", "comparisons"]


@pytest.mark.parametrize("tasks", [["slider"], ["number"], ["comparison"]], ids="+".join)
def test_one_participant_and_one_item_give_wide_intervals_and_a_note(tasks):
    posterior = fitted(only(tasks, simulated(raters=1, items=1, everything=True).study)).posterior
    assert widths(posterior.q() @ np.arange(12)) > 3
    assert any("intervals are wide" in note for note in posterior.notes)


def test_two_bins():
    first = np.random.default_rng(0).integers(55, 86, 20)
    q = fitted(rated(np.column_stack([first, 100 - first]))).posterior.q()
    assert q[:, 0].mean() == pytest.approx(first.mean() / 100, abs=0.02)


@pytest.mark.parametrize("count", [1, 2, 10, 3000])
def test_everyone_may_give_two_bins_the_same_lopsided_answer(count):
    q = fitted(rated([[1, 99]] * count)).posterior.q()[:, 0]
    assert q.mean() == pytest.approx(0.01, abs=0.008 / count)
    assert count > 10 or widths(q) > 0


def test_one_hot_sliders():
    q = fitted(rated(np.eye(8)[[2] * 12 + [5] * 8])).posterior.q()
    assert q.mean(axis=0)[[2, 5]] == pytest.approx([0.6, 0.4], abs=0.07)
    assert q.min() > 0


@pytest.mark.parametrize("answer", [[0, 0, 100, 0, 0], [10, 20, 40, 20, 10], [50] * 5])
def test_when_everyone_agrees_there_is_still_room_for_someone_else(answer):
    posterior = fitted(rated([answer] * 12)).posterior
    assert posterior.q().mean(axis=0) == pytest.approx(np.divide(answer, sum(answer)), abs=0.02)
    assert widths(posterior.q()).min() > 0.002
    assert any("same answer" in note for note in posterior.notes)


@pytest.mark.parametrize("crowd", ["two camps", "spikes"])
def test_with_many_participants_it_is_their_average(crowd):
    dataset = simulated(crowd, raters=1500, items=2).study
    result = fitted(dataset)
    averages = np.concatenate([item[Sliders].given(item.scale).mean(axis=0) for item in dataset.items])
    assert abs(result.posterior.q().mean(axis=0) - averages).max() < 0.002
    assert not result.posterior.notes


def test_stan_sees_every_answer_in_a_bounded_number_of_rows():
    some, many = (fitted(simulated(raters=n, items=2, everything=True).study) for n in (40, 4000))
    data = many.program.data
    assert (data["named_count"].sum(), data["compared_count"].sum(), data["count"].sum()) == (8000, 32000, 22)
    assert max(data["N"], data["C"]) < 300
    assert many.posterior.parameters["naming_peak"].std() < 0.2 * some.posterior.parameters["naming_peak"].std()


def test_pooling_stans_rows_hardly_changes_their_likelihood():
    program = fitted(simulated(bins=200, items=5).study).program
    (family,) = program.families
    data = program.data
    assert data["R"] < 200

    def log_likelihood(variances, count, squares, noise, kernels):
        total = kernels @ variances + noise
        return -0.5 * count @ (squares / total + np.log(total))

    near = np.tile(data["typical"], 2) * np.random.default_rng(0).lognormal(0, 0.3, (20, 12))
    pooled = [log_likelihood(each, *(data[name] for name in ("count", "squares", "noise", "kernels"))) for each in near]
    whole = [sum(log_likelihood(each, *rows) for rows in family.rows()) for each in near]
    assert np.std(np.subtract(pooled, whole)) < 0.2 * np.std(whole)


def test_neither_the_scale_nor_a_one_for_a_zero_matters():
    ratings = np.array([item[Sliders].ratings for item in simulated(items=2, raters=40).study.items])
    assert (ratings == 0).mean() > 0.1
    scales = np.geomspace(1e-3, 1e3, ratings.shape[1])[:, None]
    plain, scaled, raised = (
        fitted(rated(*each)).posterior.q().mean(axis=0) for each in (ratings, ratings * scales, ratings.clip(1))
    )
    assert abs(scaled - plain).max() < 0.004
    # The ones move the answers' own average a little, and may move the prior as far.
    own = (normalised(ratings.clip(1)) - normalised(ratings)).mean(axis=1).ravel()
    assert abs(raised - plain - own).max() < 0.004


def test_learns_how_people_name_a_number():
    dataset = simulated("like the paper", raters=40, everything=True).study
    rng = np.random.default_rng(0)
    for strategy, name in [("peak", lambda r: r.argmax(axis=1)), ("random", lambda r: rng.integers(12, size=len(r)))]:
        items = (item.having(replace(item[Numbers], bin=name(item[Sliders].ratings))) for item in dataset.items)
        assert fitted(replace(dataset, items=tuple(items))).posterior.parameters[f"naming_{strategy}"].mean() > 0.8


def test_careless_numbers_from_a_multitude_do_not_overrule_the_sliders():
    dataset, rng = simulated(namers=500).study, np.random.default_rng(0)
    items = (item.having(replace(item[Numbers], bin=rng.integers(12, size=500))) for item in dataset.items)
    careless, alone = (
        fitted(each).posterior.q() for each in (replace(dataset, items=tuple(items)), only(["slider"], dataset))
    )
    assert abs(careless.mean(axis=0) - alone.mean(axis=0)).max() < 0.01


def for_checks(result, item=0):
    draws = result.checked_draws
    q = result.program.study.by_item(result.checked_q)[item]
    return result.program.study.items[item], q, draws, np.random.default_rng(0)


@pytest.mark.parametrize("raters", [0, 40])
def test_beliefs_and_replicates_follow_the_answers(raters):
    result = fitted(simulated(raters=raters, namers=120, comparers=30).study)
    item, q, draws, rng = for_checks(result)
    beliefs, newcomers = result.program.beliefs(item, q, draws, rng), result.program.newcomers(item, q, draws, rng)
    again = result.program.simulate(item, beliefs, draws, rng, item.tasks)

    beliefs, newcomers = np.asarray(beliefs), np.asarray(newcomers)
    assert beliefs.shape == newcomers.shape == (len(q), raters + 150, 12)
    assert np.allclose([beliefs.sum(axis=2), newcomers.sum(axis=2)], 1)
    assert newcomers.mean(axis=(0, 1)) == pytest.approx(q.mean(axis=0), abs=0.02)
    assert not raters or np.shape(again["slider"]) == (len(q), raters, 12)
    assert np.corrcoef(again["number"].mean(axis=0), item[Numbers].bin)[0, 1] > 0.8
    assert again["comparison"].mean() > 0.7


def test_someone_who_answers_backwards_is_unlike_the_newcomers_and_others_are_not():
    rng = np.random.default_rng(0)
    ratings = rng.dirichlet(30 * np.geomspace(0.4, 0.01, 8), 40)
    ratings[7] = ratings[7, ::-1]
    result = fitted(rated(ratings))
    new = np.asarray(result.program.newcomers(*for_checks(result)))
    p = (new @ np.arange(8) >= ratings @ np.arange(8)).mean(axis=0)
    assert p[7] < 0.01
    assert np.delete(p, 7).min() > 0.02
    assert 0.4 < p.mean() < 0.6

import json
from urllib.parse import quote

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from crowdprior import Client
from crowdprior.priors.questions import QUESTIONS
from crowdprior.priors.stand_in import StandIn
from crowdprior.priors.summaries import hdi
from crowdprior.shapes import Answer, Difference
from crowdprior.study.example import example_study
from crowdprior.study.tasks import Sliders
from tests.awkward import BINS, awkward_study
from tests.shapes import shaped
from tests.studies_without_reach import example_without_reaches

MIDDLES = np.append(np.arange(25, 550, 50), 775)


def ask(service, fit, question, **query):
    return service.get(f"/v1/questions/{fit.rpartition('/')[2]}/{question}", **query)


def draws_of(service, fit):
    return {item: np.array(draws) for item, draws in service.get(f"{fit}/draws", n=4000).json()["items"].items()}


def assert_summarises(answer, values, mass=0.95):
    assert_allclose(answer.get("mean", answer.get("probabilities")), values.mean(axis=0))
    assert_allclose([answer["hdi"]["lower"], answer["hdi"]["upper"]], hdi(values, mass))


def test_answers_are_summaries_of_the_served_draws(service, example_fit):
    draws = draws_of(service, example_fit)["watch"]
    assert_summarises(ask(service, example_fit, "mean/watch", highest=1000, mass=0.8).json(), draws @ MIDDLES, 0.8)
    in_range = ask(service, example_fit, "probability/watch", at_least=75, at_most=150).json()
    assert_summarises(in_range, draws[:, 1] / 2 + draws[:, 2])
    medians = np.array([np.interp([0.25, 0.5], draw.cumsum(), np.arange(50, 601, 50)) for draw in draws])
    assert_summarises(ask(service, example_fit, "quantiles/watch", p="0.25,0.5").json(), medians)
    halves = np.add.reduceat(draws, [0, 2], axis=1)
    assert_summarises(ask(service, example_fit, "bins/watch", edges=[0, 100, "inf"]).json(), halves)
    assert_allclose(
        service.get(f"{example_fit}/draws", n=4000, item="watch", edges="0,100,inf").json()["items"]["watch"], halves
    )


def test_items_of_one_fit_are_compared_participant_by_participant(service, example_fit):
    said = {item.name: item[Sliders].given(item.scale) for item in example_study().items}

    def assert_is_paired_t_test(answer, differences):
        interval = stats.ttest_1samp(differences, 0).confidence_interval()
        assert_allclose([answer["hdi"]["lower"], answer["hdi"]["upper"]], interval, rtol=1e-5)
        assert (answer["joint"], answer["mean"]) == (True, pytest.approx(differences.mean()))

    answer = ask(service, example_fit, "difference/probability/watch", other_item="commute", at_most=50).json()
    assert_is_paired_t_test(answer, said["watch"][:, 0] - said["commute"][:, :5].sum(axis=1))
    reaches = {"highest": 1000, "other_highest": 200}
    answer = ask(service, example_fit, "difference/mean/watch", other_item="commute", **reaches).json()
    assert_is_paired_t_test(answer, said["watch"] @ MIDDLES - said["commute"] @ (MIDDLES / 5))


def test_a_reach_for_each_item_goes_by_address_by_body_and_by_client(service, example_fit):
    fit = service.fit(example_without_reaches())
    source = fit.rpartition("/")[2]
    assert_allclose(draws_of(service, fit)["watch"], draws_of(service, example_fit)["watch"])
    refusal = ask(service, fit, "mean").json()
    assert [fault["column"] for fault in refusal["errors"]] == ["highest"] * 4
    assert "two ends" in ask(service, fit, "stand-in/watch", family="beta").json()["detail"]

    reaches = {"watch": 1000, "commute": 200}
    in_body = service.post(f"/v1/questions/{source}/mean", json={"item": list(reaches), "highest": reaches}).json()
    assert_summarises(in_body["items"]["commute"], draws_of(service, fit)["commute"] @ (MIDDLES / 5))
    for written in ("watch=1000,commute=200", ["watch=1000", "commute=200"], json.dumps(reaches)):
        assert ask(service, fit, "mean", item=list(reaches), highest=written).json() == in_body
        assert ask(service, fit, "mean/watch", highest=written).json() == in_body["items"]["watch"]

    client = Client(service.url)
    assert client.prior(source, "watch").mean(highest=reaches)["mean"] == in_body["items"]["watch"]["mean"]
    people = client.priors(source).individuals(highest=reaches)
    assert set(people.dropna(subset="mean")["item"]) == set(reaches)
    posterior = client.bayes(f"{source}/commute", [0, 1], edges=[0, 155, 200], highest=reaches)
    assert posterior["evidence"]["mean"] == pytest.approx(draws_of(service, fit)["commute"][:, -1].mean() / 2)


def test_two_fits_with_one_seed_are_compared_as_independent(service, example_fit):
    # With a setting that changes nothing, this is another fit with the very same draws.
    twin = service.fit(example_study(), settings={"max_draws": 19_999})
    values = draws_of(service, example_fit)["watch"] @ MIDDLES
    assert_allclose(draws_of(service, twin)["watch"] @ MIDDLES, values)
    answer = ask(
        service, example_fit, "difference/mean/watch", other_source=twin.rpartition("/")[2], highest=1000
    ).json()
    assert answer["joint"] is False
    assert answer["hdi"]["upper"] - answer["hdi"]["lower"] == pytest.approx(3.92 * np.sqrt(2) * values.std(), rel=0.1)
    assert answer["probability_greater"] == pytest.approx(0.5, abs=0.05)


def test_a_difference_has_a_pinned_address_only_if_the_other_side_is_pinned(service, example_fit):
    service.put("/v1/priors/sides", json={"fit": example_fit.rpartition("/")[2]})
    for other, is_pinned in {"sides@1": True, "sides": False}.items():
        reply = ask(service, "sides", "difference/quantiles/watch", other_source=other, other_item="commute")
        assert ("Content-Location" in reply.headers, reply.headers["Cache-Control"]) == (is_pinned, "private, no-cache")


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("mean?highest=1000", "begin at different places"),
        ("mean/watch?highest=wacth=900", "not among the items"),
        ("mean/watch?highest=900&highest=60", "one for each item"),
        ("mean/watch?highest=550", "must be above 550"),
        ("mean/watch?highest=nan", "highest"),
        ("mean/watch?highest=1e308", "highest"),
        ("mean/watch?higest=900", "higest"),
        ("probability/watch", "at_least, at_most or both"),
        ("probability/watch?at_least=2&at_most=1", "above at_most"),
        ("quantiles/watch?p=1", "less than 1"),
        ("quantiles/watch?p=", "Write numbers with commas"),
        ("bins/watch?edges=0,100", "mass is lost"),
        ("bins/watch?edges=50,inf", "mass is lost"),
        ("bins/watch?edges=0,nan,inf", "edges"),
        ("bins/watch?edges=0,9,5,inf", "must rise"),
        ("bins/watch?edges=0,0,0,inf", "must rise"),
        ("bins/watch?edges=0,inf,inf", "must rise"),
        ("bins/watch?edges=" + ",".join(map(str, range(502))), "501"),
        ("difference/mean/watch", "minus itself"),
        ("difference/bins/watch?other_item=commute", "different bins"),
    ],
    ids=lambda text: text[:40],
)
def test_a_question_without_an_answer_is_refused_in_words(service, example_fit, question, words):
    reply = ask(service, example_fit, question)
    assert reply.status_code == 422
    assert words in reply.json()["detail"]


def test_every_kind_of_bin_gets_an_answer_in_the_schema_or_a_reason(service):
    fit, refused = service.fit(awkward_study()), set()
    own = {"probability": {"at_least": 2}, "bins": {"edges": "-inf,0,0,3,inf"}}
    routes = [(name, Answer, {}) for name in QUESTIONS]
    routes += [(f"difference/{name}", Difference, {"other_item": "NA"}) for name in QUESTIONS]
    for route, schema, query in [*routes, ("stand-in", StandIn, {})]:
        for item in BINS.keys() - query.values():
            more = query | own.get(route.rpartition("/")[2], {})
            reply = ask(service, fit, f"{route}/{quote(item)}", lowest=-5, highest=50, **more)
            if reply.ok:
                shaped(reply.json(), schema)
            else:
                assert reply.status_code == 422
                refused.add("has no bounds" if "has no bounds" in reply.text else (route, len(BINS[item])))
    assert refused == {"has no bounds", ("stand-in", 3)}
    counts = draws_of(service, fit)["NA"]
    assert_summarises(ask(service, fit, "probability/NA", at_least=2, at_most=3).json(), counts[:, 2:4].sum(axis=1))

import numpy as np
import pytest
from numpy.testing import assert_allclose

from crowdprior.priors.bayes import Solution
from crowdprior.priors.summaries import hdi
from tests.shapes import shaped


def bayes(service, **request):
    reply = service.post("/v1/bayes", json=request)
    assert reply.ok, reply.text
    shaped(reply.json(), Solution)
    return reply.json()


def test_the_taxi_cab(service):
    answer = bayes(service, prior=[0.2, 0.8], likelihood=[0.75, 0.25])
    assert answer["probabilities"] == pytest.approx([3 / 7, 4 / 7])
    assert answer["evidence"] == {"mean": pytest.approx(0.35), "hdi": None}


def test_monty_hall(service):
    answer = bayes(service, prior=[1 / 3] * 3, likelihood=[0.5, 0, 1], odds=[3, 1])
    assert answer["probabilities"] == pytest.approx([1 / 3, 0, 2 / 3])
    assert answer["odds"]["posterior"]["value"] == 2


def test_one_tail_makes_the_odds_for_a_fair_coin_infinite(service):
    answer = bayes(service, prior=[999, 1], likelihood=[1 / 32, 0])
    assert answer["probabilities"] == [1, 0]
    assert answer["odds"]["prior"]["value"] == 999
    assert answer["odds"]["posterior"] == {"kind": "infinite", "value": None, "log": None, "hdi": None}


@pytest.mark.parametrize(("heads", "odds"), [(5, 31.2), (10, 1 / 1.025)])
def test_a_run_of_heads(service, heads, odds):
    answer = bayes(service, prior=[999, 1], likelihood=[2**-heads, 1])
    assert answer["odds"]["posterior"]["value"] == pytest.approx(odds, rel=1e-3)


@pytest.mark.parametrize(("threshold", "heads"), [(1, 5), (0.1, 10), (3, 200)])
def test_backwards_from_growing_suspicious(service, threshold, heads):
    answer = bayes(service, posterior=[threshold, 1], likelihood=[2.0**-heads, 1])
    assert answer["solved_for"] == "prior"
    assert answer["odds"]["prior"]["value"] == pytest.approx(threshold * 2**heads)
    assert answer["probabilities"][0] / answer["probabilities"][1] == pytest.approx(threshold * 2**heads)


def test_odds_of_nothing_against_nothing_are_undefined(service):
    assert (
        bayes(service, prior=[1, 1, 1], likelihood=[0, 0, 1], odds=[1, 2])["odds"]["posterior"]["kind"] == "undefined"
    )


def test_a_served_prior_is_updated_draw_by_draw(service, example_fit):
    draws = np.array(service.get(f"{example_fit}/draws", n=4000).json()["items"]["film length"])
    likelihood, source = np.arange(12.0) ** 3, f"{example_fit.rpartition('/')[2]}/film length"
    answer = bayes(service, prior=source, likelihood=likelihood.tolist(), odds=[7, 3])
    evidence = draws @ likelihood
    posteriors = draws * likelihood / evidence[:, None]
    assert_allclose(answer["probabilities"], posteriors.mean(axis=0))
    assert_allclose([answer["hdi"]["lower"], answer["hdi"]["upper"]], hdi(posteriors))
    assert answer["evidence"]["mean"] == pytest.approx(evidence.mean())
    assert answer["odds"]["posterior"]["value"] == pytest.approx(np.median(posteriors[:, 6] / posteriors[:, 2]))
    assert answer["odds"]["posterior"]["value"] == pytest.approx(27 * answer["odds"]["prior"]["value"])
    flat = bayes(service, prior=source, likelihood=[1, 1], edges=[0, 100, "inf"])
    assert flat["probabilities"][0] == pytest.approx(draws[:, :5].sum(axis=1).mean())


@pytest.mark.parametrize(
    ("request_body", "words"),
    [
        ({"prior": [1, 1], "likelihood": [0, 0]}, "impossible"),
        ({"prior": [1, 0], "likelihood": [0, 1]}, "impossible"),
        ({"posterior": [1, 1], "likelihood": [1, 0]}, "is 0 for bin 2"),
        ({"prior": [0, 0], "likelihood": [1, 1]}, "more than 0"),
        ({"prior": [1, -1], "likelihood": [1, 1]}, "prior.1"),
        ({"prior": [1, "nan"], "likelihood": [1, 1]}, "prior.1"),
        ({"prior": [1, 1], "likelihood": [1e308, 1]}, "likelihood.0"),
        ({"prior": [], "likelihood": []}, "Length"),
        ({"prior": [1, 1], "likelihood": [1]}, "each of 2 bins"),
        ({"prior": "watch", "likelihood": [1]}, "name@version/item"),
        ({"likelihood": [1, 1]}, "either prior"),
        ({"prior": [1, 1], "posterior": [1, 1], "likelihood": [1, 1]}, "either prior"),
        ({"prior": [1, 1], "likelihood": [1, 1], "odds": [1, 3]}, "from 1 to 2"),
        ({"prior": [1, 1], "likelihood": [1, 1], "edges": [0, 1, 2]}, "served prior"),
    ],
)
def test_a_request_without_an_answer_is_refused_in_words(service, request_body, words):
    reply = service.post("/v1/bayes", json=request_body)
    assert reply.status_code == 422
    assert words in reply.json()["detail"]

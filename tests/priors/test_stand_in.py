import numpy as np
import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

from crowdprior.errors import BadInput
from crowdprior.priors.number_line import NumberLine
from crowdprior.priors.stand_in import stand_in

# SciPy's own distributions, from our parameters' names.
FROZEN = {
    "normal": lambda mean, sd: stats.norm(mean, sd),
    "lognormal": lambda meanlog, sdlog: stats.lognorm(sdlog, scale=np.exp(meanlog)),
    "gamma": lambda shape, rate, scale: stats.gamma(shape, scale=1 / rate),
    "beta": lambda alpha, beta, lower, upper: stats.beta(alpha, beta, lower, upper - lower),
    "student_t": lambda df, location, scale: stats.t(df, location, scale),
}


def between(edges):
    edges = np.array(edges, float)
    return NumberLine("x", edges[:-1], edges[1:])


@pytest.mark.parametrize(
    ("family", "truth", "edges"),
    [
        ("normal", {"mean": -3, "sd": 2}, [-np.inf, *range(-7, 3), np.inf]),
        ("normal", {"mean": 1e9, "sd": 2}, [-np.inf, *(1e9 + np.arange(-4, 5)), np.inf]),
        ("lognormal", {"meanlog": 4, "sdlog": 0.9}, [*range(0, 400, 25), np.inf]),
        ("gamma", {"shape": 2.5, "rate": 0.02, "scale": 50}, [*range(0, 400, 25), np.inf]),
        ("gamma", {"shape": 0.6, "rate": 1e6, "scale": 1e-6}, [*np.arange(9) * 3e-7, np.inf]),
        ("beta", {"alpha": 0.7, "beta": 3, "lower": 10, "upper": 20}, range(10, 21)),
        ("student_t", {"df": 3, "location": 1, "scale": 0.5}, [-np.inf, *np.arange(-1, 4, 0.5), np.inf]),
    ],
)
def test_a_binned_distribution_is_recovered(family, truth, edges):
    shares = np.diff(FROZEN[family](**truth).cdf(edges))
    found = stand_in({}, np.random.default_rng(1).dirichlet(3000 * shares, 2000), between(edges), 0.95)
    assert found["family"] == family
    assert found["parameters"] == pytest.approx(truth, rel=0.02)
    assert found["error"] < 0.002
    for name, value in truth.items():
        assert found["hdi"][name]["lower"] <= value <= found["hdi"][name]["upper"]


def test_the_error_is_the_gap_between_the_cdfs_and_shows_two_camps():
    shares, edges = np.array([0.02, 0.44, 0.02, 0.01, 0.02, 0.47, 0.02]), [*range(7), np.inf]
    found = stand_in({}, shares[None], between(edges), 0.95)
    for match in (found, *found["others"]):
        gaps = FROZEN[match["family"]](**match["parameters"]).cdf(edges[:-1]) - np.append(0, shares.cumsum()[:-1])
        assert match["error"] == pytest.approx(abs(gaps).max())
    assert found["error"] > 0.1
    assert list(found["left_out"]) == ["beta"]


def test_intervals_match_scipy_fitting_each_draw():
    edges = np.array([*range(0, 100, 10), np.inf])
    draws = np.random.default_rng(2).dirichlet(40 * np.diff(stats.gamma(3, scale=12).cdf(edges)), 40)

    def cdf(x, shape, scale):
        return stats.gamma.cdf(x, shape, scale=scale)

    shapes = [optimize.curve_fit(cdf, edges[1:-1], draw.cumsum()[:-1], (3, 12))[0][0] for draw in draws]
    found = stand_in({}, draws, between(edges), 0.999, "gamma")["hdi"]["shape"]
    assert (found["lower"], found["upper"]) == pytest.approx((min(shapes), max(shapes)), rel=1e-3)


@settings(max_examples=25)
@given(st.integers(0, 2**32 - 1), st.integers(4, 12), st.sampled_from([1e-90, 1, 1e90]), st.booleans())
def test_any_prior_gets_finite_parameters(seed, bins, unit, points):
    rng = np.random.default_rng(seed)
    edges = np.append(0, np.exp(rng.normal(0, 3, bins)).cumsum()) * unit
    scale = NumberLine("x", edges[:-1], edges[:-1] if points else edges[1:])
    draws = rng.dirichlet(np.full(bins, 0.02), 2).clip(1e-38)
    assert b"null" not in orjson.dumps(stand_in({}, draws, scale, 0.95))


def test_too_few_bins_are_refused():
    with pytest.raises(BadInput, match="fewer than 4 bins"):
        stand_in({}, np.full((5, 3), 1 / 3), between([0, 1, 2, 3]), 0.95)

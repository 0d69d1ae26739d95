import numpy as np
import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

from crowdprior.errors import BadInput
from crowdprior.priors.number_line import NumberLine
from crowdprior.priors.stand_in import stand_in
from tests.priors.made import made, on_values

# SciPy's own distributions, from our parameters' names.
FROZEN = {
    "normal": lambda mean, sd: stats.norm(mean, sd),
    "lognormal": lambda meanlog, sdlog: stats.lognorm(sdlog, scale=np.exp(meanlog)),
    "gamma": lambda shape, rate, scale: stats.gamma(shape, scale=1 / rate),
    "beta": lambda alpha, beta, lower, upper: stats.beta(alpha, beta, lower, upper - lower),
    "student_t": lambda df, location, scale: stats.t(df, location, scale),
    "truncated_normal": lambda mean, sd, lower, upper=np.inf: stats.truncnorm(
        (lower - mean) / sd, (upper - mean) / sd, mean, sd
    ),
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
        ("truncated_normal", {"mean": 1, "sd": 3, "lower": 0}, [*range(10), np.inf]),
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


def cdf(match, x):
    """By SciPy's own distributions."""
    parameters = dict(match["parameters"])
    if match["family"] == "two_betas":
        weight, ends = parameters["weight"], (parameters["lower"], parameters["upper"])
        first, second = (FROZEN["beta"](parameters[f"alpha_{k}"], parameters[f"beta_{k}"], *ends) for k in (1, 2))
        return weight * first.cdf(x) + (1 - weight) * second.cdf(x)
    return FROZEN[match["family"]](**parameters).cdf(x)


def test_two_camps_get_two_components_and_the_error_is_the_gap_between_the_cdfs():
    edges = np.linspace(0, 1, 21)
    below = 0.3 * stats.beta(6, 24).cdf(edges) + 0.7 * stats.beta(30, 10).cdf(edges)
    found = stand_in({}, np.random.default_rng(3).dirichlet(5000 * np.diff(below) + 1e-3, 50), between(edges), 0.95)
    assert (found["family"], found["fits"]) == ("two_betas", True)
    assert found["hdi"]["weight"]["lower"] < 0.3 < found["hdi"]["weight"]["upper"]
    for match in (found, *(other for other in found["others"] if other["family"] in FROZEN)):
        assert match["error"] == pytest.approx(abs(cdf(match, edges) - below).max(), abs=0.005)
        assert match["outside"] == pytest.approx(1 - np.diff(cdf(match, [0, 1]))[0], abs=1e-9)


def test_the_far_tail_of_a_truncated_family_does_not_win():
    edges = np.arange(11)
    found = stand_in({}, np.diff(stats.truncexpon(1, scale=10).cdf(edges))[None], between(edges), 0.95)
    assert found["family"] == "beta"
    assert found["others"][0]["error"] < found["error"]


def test_where_nothing_fits_no_winner_is_named():
    camps = np.tile([1, 0.001, 0.001, 0.001, 0.001, 0.001], 4)
    found = stand_in({}, camps[None] / camps.sum(), between(range(25)), 0.95)
    assert (found["fits"], found["family"], found["parameters"]) == (False, None, {})
    assert "No family fits" in found["verdict"]
    asked = stand_in({}, camps[None] / camps.sum(), between(range(25)), 0.95, "normal")
    assert (asked["fits"], asked["family"]) == (False, "normal")
    assert "outside the item's range" in asked["verdict"]


def test_a_percentage_keeps_its_spikes_and_its_range():
    rng = np.random.default_rng(4)
    values = np.concatenate([np.zeros(80), np.full(40, 100), np.round(100 * rng.beta(4, 8, 80))])
    as_values = made({"x": on_values(values, [-np.inf, 25, 50, np.inf], rng, draws=100)})["x"]
    shares = np.bincount(values.astype(int), minlength=101)
    as_points = NumberLine("x", *np.tile(np.arange(101.0), (2, 1)))
    for found in (as_values.stand_in(), stand_in({}, rng.dirichlet(shares + 1e-3, 100), as_points, 0.95)):
        assert {each["value"]: each["probability"] for each in found["points"]} == pytest.approx(
            {0: 0.4, 100: 0.2}, abs=0.02
        )
        assert np.diff(cdf(found, [0, 100]))[0] > 0.97
        assert cdf(found, 33) == pytest.approx(0.53, abs=0.12)
    assert not as_values.stand_in(family="normal")["fits"]
    assert as_values.stand_in(family="beta", points=True)["parameters"]["upper"] == 100


@pytest.mark.parametrize(("ties", "spikes"), [(4, []), (15, [50])])
def test_a_few_ties_are_no_spike(ties, spikes):
    values = [*range(37, 50), *[50] * ties, *range(51, 64)]
    prior = made({"x": on_values(values, [0, 50, 100], np.random.default_rng(6), draws=100)})["x"]
    assert [point["value"] for point in prior.stand_in()["points"]] == spikes


def test_absurd_values_do_not_carry_a_stand_in_off():
    rng = np.random.default_rng(5)
    values = np.append(np.round(rng.lognormal(4, 0.5, 200)), [5e10, 3e8])
    found = made({"x": on_values(values, [-np.inf, 50, np.inf], rng, draws=50)})["x"].stand_in(family="lognormal")
    assert found["parameters"] == pytest.approx({"meanlog": 4, "sdlog": 0.5}, abs=0.12)


def test_intervals_match_scipy_fitting_each_draw():
    edges = np.array([*range(0, 100, 10), np.inf])
    draws = np.random.default_rng(2).dirichlet(40 * np.diff(stats.gamma(3, scale=12).cdf(edges)), 40)

    def cdf(x, shape, scale):
        return stats.gamma.cdf(x, shape, scale=scale)

    shapes = [optimize.curve_fit(cdf, edges[1:-1], draw.cumsum()[:-1], (3, 12))[0][0] for draw in draws]
    found = stand_in({}, draws, between(edges), 0.999, "gamma")["hdi"]["shape"]
    assert (found["lower"], found["upper"]) == pytest.approx((min(shapes), max(shapes)), rel=1e-3)


@settings(max_examples=15)
@given(st.integers(0, 2**32 - 1), st.integers(4, 12), st.sampled_from([1e-90, 1, 1e90]), st.booleans())
def test_any_prior_gets_finite_parameters(seed, bins, unit, points):
    rng = np.random.default_rng(seed)
    edges = np.append(0, np.exp(rng.normal(0, 3, bins)).cumsum()) * unit
    scale = NumberLine("x", edges[:-1], edges[:-1] if points else edges[1:])
    draws = rng.dirichlet(np.full(bins, 0.02), 2).clip(1e-38)
    found = stand_in({}, draws, scale, 0.95)
    assert b"null" not in orjson.dumps([found["parameters"], found["hdi"], found["points"], found["others"]])
    assert not found["family"] or (found["outside"] <= 0.01 and found["error"] <= 0.05)


def test_too_few_bins_are_refused():
    with pytest.raises(BadInput, match="fewer than 4 bins"):
        stand_in({}, np.full((5, 3), 1 / 3), between([0, 1, 2, 3]), 0.95)

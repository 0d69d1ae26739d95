"""The Stan program against the model's equations, written out again with SciPy's distributions."""

from dataclasses import replace

import numpy as np
import pytest
from cmdstanpy import CmdStanModel
from scipy import stats
from scipy.special import expit, logit, softmax

from crowdprior.fitting.models import MODELS
from crowdprior.fitting.models.franke2016.model import Franke2016
from crowdprior.study.example import simulate
from crowdprior.study.tasks import Comparisons, Numbers, Sliders
from crowdprior_stan.build import executable

TRUTH = {"long": np.array([0.1, 0.4, 0.3, 0.15, 0.05]), "short": np.array([0.6, 0.3, 0.1])}


def complete():
    return simulate(TRUTH, 3, np.random.default_rng(0))


def ragged():
    """A repeated slider with a zero in it, a cell without sliders, and a missing cell."""
    study = complete()
    long, short = study.items
    sliders = Sliders(np.array([0, 0, 2]), np.array([[1.0, 9, 5, 0, 2], [3, 9, 4, 1, 1], [5, 2, 9, 3, 1]]))
    return replace(
        study,
        items=(
            long.having(sliders),
            short.having(Sliders(), short[Numbers].without([1]), short[Comparisons].without([1])),
        ),
    )


def only(*tasks):
    return lambda: simulate(TRUTH, 2, np.random.default_rng(1), tasks)


def natural(model, z):
    """The model's own variables, and the spare coordinates that the program gives standard normals."""
    data, rated = model.data, model.cells.rated
    scalars = np.exp(data["log_centre"] + data["log_scale"] * z["z_scalars"])
    draws = {name: value[None] for name, value in z.items()} | {"scalars": scalars[None]}
    items, spare = [], []
    for j, item in enumerate(model.study.items):
        size, axis, own = len(item.scale), data["q_axis"][:, j], z["z_q"][:, j]
        q = softmax((data["q_centre"][:, j] + data["q_scale"][:, j] * (own - axis * (axis @ own)))[:size])
        spare += [axis @ own, *own[size:]]
        cells = []
        for column, p in zip(model.cells.columns[item.name], model.beliefs(item, q[None], draws, None)[0], strict=True):
            if column < rated:
                spare += [data["p_axis"][:, column] @ z["z_p"][:, column], *z["z_p"][size:, column]]
                cells.append((p, None))
            else:
                alpha = np.append(scalars[0] * q, np.ones(data["K"] - size))
                shape = alpha + 1
                gamma = shape * np.exp(z["z_gamma"][:, column - rated] / np.sqrt(shape))
                uniform = expit(1.5 * z["z_uniform"][:, column - rated])
                assert np.allclose(p, softmax((np.log(gamma) + np.log(uniform) / alpha)[:size]))
                cells.append((p, (shape, gamma, uniform)))
        items.append((q, cells))
    return scalars, items, np.array(spare)


def coordinates(model, z):
    scalars, items, spare = natural(model, z)
    free = [scalars, spare]
    for q, cells in items:
        free += [np.log(q[:-1]), *(np.concatenate(parts[1:]) if parts else np.log(p[:-1]) for p, parts in cells)]
    return np.concatenate(free)


def log_jacobian(model, z, step=1e-5):
    rows = []
    for name, value in z.items():
        for unit in np.eye(value.size).reshape(-1, *value.shape):
            up, down = (coordinates(model, z | {name: value + sign * step * unit}) for sign in (1, -1))
            rows.append((up - down) / (2 * step))
    return np.linalg.slogdet(rows)[1]


def answers_density(item, who, p, kappa, a, b, settings):
    total, epsilon = 0.0, settings["epsilon"]
    for ratings in item[Sliders].ratings[item[Sliders].participant == who]:
        shares = (1 - 2 * epsilon) * ratings / ratings.sum() + epsilon
        total += stats.norm.logpdf(logit(shares), kappa * logit(p), settings["sigma"]).sum()
    total += np.log(softmax(a * p))[item[Numbers].bin[item[Numbers].participant == who]].sum()
    own = item[Comparisons].participant == who
    pairs = list(zip(item[Comparisons].chosen[own], item[Comparisons].other[own], strict=True))
    if settings["comparison_link"] == "difference":
        return total + sum(np.log(expit(2 * b * (p[x] - p[y]))) for x, y in pairs)
    given_mode = [np.prod([expit(2 * b * np.sign(abs(y - m) - abs(x - m))) for x, y in pairs]) for m in range(len(p))]
    return total + np.log(softmax(settings["sharpness"] * p) @ given_mode)


def log_density(model, z):
    settings = model.settings
    scalars, items, spare = natural(model, z)
    w, kappa, a, b = scalars
    total = stats.norm.logpdf(spare).sum() + log_jacobian(model, z)
    for name, value in zip(("w", "kappa", "a", "b"), scalars, strict=True):
        total += stats.gamma.logpdf(value, settings[f"{name}_shape"], scale=1 / settings[f"{name}_rate"])
    for item, (q, cells) in zip(model.study.items, items, strict=True):
        total += stats.dirichlet.logpdf(q, np.full(len(q), settings["q_concentration"])) + np.log(q[:-1]).sum()
        for who, (p, parts) in zip(item.participants, cells, strict=True):
            if parts:
                total += stats.gamma.logpdf(parts[1], parts[0]).sum()
            else:
                total += stats.dirichlet.logpdf(p, w * q) + np.log(p[:-1]).sum()
            total += answers_density(item, who, p, kappa, a, b, settings)
    return total


@pytest.mark.parametrize(
    ("study", "settings"),
    [
        (complete, {}),
        (ragged, {}),
        (ragged, {"comparison_link": "difference"}),
        (complete, {"sigma": 0.5, "epsilon": 1e-3, "sharpness": 30, "q_concentration": 2.5, "w_rate": 1, "a_shape": 4}),
        *((only(task), {}) for task in ("slider", "number", "comparison")),
    ],
)
def test_stan_has_the_density_of_the_equations(study, settings):
    model = Franke2016(study(), MODELS["franke2016"].settings().load(settings))
    program, rng = CmdStanModel(exe_file=executable("franke2016")), np.random.default_rng(2)
    points = [model.start(rng) for _ in range(4)]
    stan = np.array([program.log_prob(z, model.data, sig_figs=15)["lp__"].item() for z in points])
    ours = np.array([log_density(model, z) for z in points])
    assert np.ptp(stan) > 0.5
    assert np.ptp(stan - ours) < 1e-4

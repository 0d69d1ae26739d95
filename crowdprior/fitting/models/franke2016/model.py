"""How franke2016 is sampled, read and simulated."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from scipy.special import expit, log_expit, logit, softmax

from crowdprior import limits
from crowdprior.errors import BadInput, TooLarge
from crowdprior.fitting.chains import Draws
from crowdprior.fitting.models.base import Model
from crowdprior.fitting.models.franke2016.cells import SCALARS, BeliefCells
from crowdprior.fitting.models.franke2016.geometry import geometry
from crowdprior.fitting.models.franke2016.settings import Settings
from crowdprior.fitting.models.franke2016.tuning import tuning
from crowdprior.fitting.random import categorical, dirichlet
from crowdprior.fitting.sampling import (
    ItemPosterior,
    Posterior,
    Program,
    Sampled,
    SamplingPlan,
    packed_by_chain,
    sample,
)
from crowdprior.priors import draws as stored
from crowdprior.progress import Progress
from crowdprior.shapes import Floats
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import Comparisons, Numbers, Sliders
from crowdprior.study.tasks.comparison import nearer

NEEDS_TASK = {"kappa": "slider", "a": "number", "b": "comparison"}
# Beliefs are rebuilt in blocks of about this many values, which bounds the memory.
BLOCK = 1_000_000


class Franke2016(Program):
    def __init__(self, study: Study, settings: Mapping[str, Any]) -> None:
        super().__init__(study, settings)
        self.cells = BeliefCells(study, settings)
        self.data = self.cells.stan_data()
        self.data |= geometry(self.cells, self.data)

    def plan(self) -> SamplingPlan:
        variables, options = ["scalars", "Q"], {"sig_figs": 6}
        # The worst R-hat among more bins is worse by chance alone, so they need longer chains.
        draws = max(600, round(85 * np.log(self.cells.is_bin.sum())))
        if any(2 * len(item[Sliders].who) < len(item.participants) for item in self.study.items):
            # Where sliders are scarce the scales are not known in advance, so Stan has to learn them.
            return SamplingPlan("franke2016", self.data, variables, warmup=300, draws=draws, options=options)
        first_try = tuning(self.data)
        return SamplingPlan(
            "franke2016", self.data, variables, warmup=60, draws=draws, options=options, first_try=first_try
        )

    def start(self, rng: np.random.Generator) -> dict[str, Any]:
        bins, items, rated, unrated = (self.data[size] for size in "KJSU")
        columns = {"z_q": items, "z_p": rated, "z_gamma": unrated, "z_uniform": unrated}
        return {"z_scalars": rng.normal(size=4)} | {
            name: rng.normal(size=(bins, n)) for name, n in columns.items() if n
        }

    def posterior(self, draws: Draws, rng: np.random.Generator) -> Posterior:
        informed = [name for name in SCALARS if name == "w" or NEEDS_TASK[name] in self.study.tasks]
        unrated = [item.name for item in self.study.items if "slider" not in item.tasks]
        notes = [
            f"{len(unrated)} of {len(self.study.items)} items have no sliders. For those, franke2016 cannot tell "
            "sharp beliefs from a strong liking for the mode, so Q leans on the priors of w, a and b."
        ]
        return Posterior(
            items=[
                ItemPosterior(packed_by_chain(stored.Draws(draws["Q"][:, : len(item.scale), j])))
                for j, item in enumerate(self.study.items)
            ],
            parameters={name: draws["scalars"][:, SCALARS.index(name)] for name in informed},
            fixed={"sigma": self.settings["sigma"]} if self.cells.rated else {},
            notes=notes if unrated else [],
        )

    def beliefs(self, item: Item, q: Floats, draws: Draws, rng: np.random.Generator) -> Floats:
        # Stan would have to write P out with every draw, so it is rebuilt here for the few that the checks use.
        beliefs = np.empty((len(q), len(item.participants), len(item.scale)))
        step = max(1, BLOCK // beliefs[0].size)
        for rows in (slice(start, start + step) for start in range(0, len(q), step)):
            beliefs[rows] = self._rebuilt(item, q[rows], {name: values[rows] for name, values in draws.items()})
        return beliefs

    def _rebuilt(self, item: Item, q: Floats, draws: Draws) -> Floats:
        size, columns = len(item.scale), self.cells.columns[item.name]
        rated = columns < self.cells.rated
        w, kappa, a = draws["scalars"].T[:3, :, None, None]
        alpha, log_mass = w * q[..., None], np.empty((len(q), size, len(columns)))
        if rated.any():
            own = np.s_[..., :size, columns[rated]]
            names = ("p_centre", "p_by_kappa", "p_by_a", "p_scale", "p_axis")
            centre, by_kappa, by_a, scale, axis = (self.data[name][own] for name in names)
            pulled = draws["z_p"][own] + scale * alpha
            along = (axis * pulled).sum(axis=1, keepdims=True)
            log_mass[..., rated] = centre + (1 / kappa - 1) * by_kappa + a * by_a + scale * (pulled - axis * along)
        if not rated.all():
            own = np.s_[..., :size, columns[~rated] - self.cells.rated]
            log_gamma = np.log1p(alpha) + draws["z_gamma"][own] / np.sqrt(1 + alpha)
            log_mass[..., ~rated] = log_gamma + log_expit(1.5 * draws["z_uniform"][own]) / alpha
        return softmax(log_mass, axis=1).transpose(0, 2, 1)

    def newcomers(self, item: Item, q: Floats, draws: Draws, rng: np.random.Generator) -> Floats:
        alpha = draws["scalars"][:, :1] * q
        return dirichlet(np.repeat(alpha[:, None], len(item.participants), axis=1), rng)

    def simulate(
        self, item: Item, beliefs: Floats, draws: Draws, rng: np.random.Generator, tasks: Collection[str]
    ) -> dict[str, Any]:
        kappa, a, b = draws["scalars"].T[1:, :, None, None]
        rating, naming, comparing = item.rows_of(Sliders), item.rows_of(Numbers), item.rows_of(Comparisons)

        # Real sliders were moved in from 0 and 1, so replicates are too.
        logits = kappa * logit(beliefs[:, rating].clip(self.settings["epsilon"], 1 - self.settings["epsilon"]))
        sliders = expit(rng.normal(logits, self.settings["sigma"]))
        numbers = categorical(softmax(a * beliefs[:, naming], axis=-1), rng)

        pairs = item[Comparisons]
        lead: np.ndarray
        if self.settings["comparison_link"] == "mode":
            modes = categorical(softmax(self.settings["sharpness"] * beliefs, axis=-1), rng)
            lead = nearer(pairs.chosen, pairs.other, len(item.scale))[np.arange(len(pairs)), modes[:, comparing]]
        else:
            lead = beliefs[:, comparing, pairs.chosen] - beliefs[:, comparing, pairs.other]
        again = rng.random(lead.shape) < expit(2 * b[..., 0] * lead)
        return {"slider": sliders, "number": numbers, "comparison": again}

    def values_per_draw(self, item: Item) -> int:
        # The checks also hold Stan's parameters: padded to the longest item, and two to a belief without sliders.
        unrated = int((self.cells.columns[item.name] >= self.cells.rated).sum())
        return max(super().values_per_draw(item), self.cells.bins * (2 + len(item.participants) + unrated))

    def as_seen(self, sliders: Floats) -> Floats:
        return self.cells.moved_in(sliders)


def fit(study: Study, settings: Mapping[str, Any], rng: np.random.Generator, on_progress: Progress) -> Sampled:
    return sample(Franke2016(study, settings), rng, on_progress)


def check(study: Study) -> None:
    for item in study.items:
        if cause := _objection(item):
            raise BadInput(f"franke2016 cannot take the item {item.name!r}: {cause}. Use the model crowd.")
    beliefs = sum(len(item.participants) for item in study.items) * max(len(item.scale) for item in study.items)
    if beliefs > limits.FRANKE2016_BELIEFS:
        raise TooLarge(
            f"franke2016 has a parameter for each participant, item and bin: {beliefs:,} here, and it takes "
            f"{limits.FRANKE2016_BELIEFS:,}. Use the model crowd, which is made for large studies."
        )


def _objection(item: Item) -> str:
    if other := [task for task in item.tasks if task not in NEEDS_TASK.values()]:
        return f"the paper has no {other[0]} task"
    if not item.scale.bins:
        return "it has no bins, and the paper's model is a model of bins"
    if item.scale.stated == "categories" and item[Comparisons]:
        return "its categories have no order, and the paper's comparisons go by the nearer bin"
    return ""


PARAMETERS = {
    "w": "How closely individual beliefs follow Q.",
    "kappa": "How much sliders sharpen (above 1) or flatten a belief.",
    "sigma": "Slider noise, on the logit scale.",
    "a": "How strongly a number favours the likeliest bin.",
    "b": "How reliably a comparison follows the belief.",
}
FRANKE2016 = Model(
    fit,
    2,
    {"model": "The model of Franke et al. (2016).", "parameters": PARAMETERS, "predictions": ""},
    Settings,
    check,
)

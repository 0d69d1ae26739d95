"""How crowd is sampled, read and simulated."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from crowdprior import limits
from crowdprior.errors import TooLarge
from crowdprior.fitting.chains import Draws
from crowdprior.fitting.models.base import Model
from crowdprior.fitting.models.crowd import constants, links, people, weighting
from crowdprior.fitting.models.crowd.constants import KERNELS, STRATEGIES
from crowdprior.fitting.models.crowd.drawing import draw
from crowdprior.fitting.models.crowd.family import SimilarItems
from crowdprior.fitting.models.crowd.notes import notes
from crowdprior.fitting.models.crowd.sample import Sample, sample_of
from crowdprior.fitting.picked import Picked
from crowdprior.fitting.sampling import ItemPosterior, Posterior, Program, Sampled, SamplingPlan, sample
from crowdprior.priors import draws as stored
from crowdprior.progress import Progress
from crowdprior.shapes import Floats
from crowdprior.study.binning import with_bins
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import Choices, Comparisons

LEVELS = {"common": "the shape common to items with the same bins", "own": "an item's own departure from that shape"}
VARIANCES = {
    f"{level}_{name}": f"The variance of {text}, in {whose}."
    for level, whose in LEVELS.items()
    for name, (_, text) in KERNELS.items()
}
LINKS = {"naming": "numbers and choices", "choosing": "comparisons"}
# Stan's own split of so short a warm-up leaves 10 iterations for the step size, which then comes out half as long.
TUNING = {"adapt_init_phase": 10, "adapt_metric_window": 55, "adapt_step_size": 35, "adapt_delta": 0.75}


class Crowd(Program):
    def __init__(self, study: Study, settings: Mapping[str, Any]) -> None:
        super().__init__(study, settings)
        most_values = min(constants.VALUES_PER_ITEM, limits.BINS_PER_FIT // len(study.items))
        self.samples = {item.name: sample_of(item, most_values) for item in study.items}
        samples = list(self.samples.values())
        self.balanced = weighting.balanced(samples)
        self.families = self._families()
        rows = np.vstack([each for family in self.families for each in family.rows()])
        # Not evenly, which could pick the same few cosines of every item.
        rows = rows[np.sort(np.random.default_rng(0).permutation(len(rows))[: constants.STAN_ROWS])]
        for level in (rows[:, 3 : 3 + len(KERNELS)].any(axis=1), rows[:, 3 + len(KERNELS) :].any(axis=1)):
            rows[level, 1] /= max(rows[level, 1].sum() / constants.MOST_OBSERVATIONS, 1)
        named, compared = (weighting.strategy_rows(samples, kind) for kind in (Choices, Comparisons))
        self.data: dict[str, Any] = {
            **{"R": len(rows), "W": len(KERNELS), "N": len(named), "C": len(compared)},
            **{"squares": rows[:, 0], "count": rows[:, 1], "noise": rows[:, 2], "kernels": rows[:, 3:]},
            "typical": [typical for typical, _ in KERNELS.values()],
            "log_scale": constants.PRIOR_LOG_SCALE,
            **{"named": named, "compared": compared, "strategy_prior": links.STRATEGY_PRIOR},
        }

    def plan(self) -> SamplingPlan:
        return SamplingPlan("crowd", self.data, ["variances", *LINKS], warmup=100, draws=500, first_try=TUNING)

    def start(self, rng: np.random.Generator) -> dict[str, Any]:
        return {"z": rng.normal(size=(2, 2)), "split": rng.dirichlet(np.full(len(KERNELS) - 1, 3), 2)} | {
            name: rng.dirichlet(3 * links.STRATEGY_PRIOR) for name in LINKS
        }

    def posterior(self, draws: Draws, rng: np.random.Generator) -> Posterior:
        self.strategies = [draws[name].mean(axis=0) for name in LINKS]
        if any(len(each.who) < len(each.item.participants) for each in self.samples.values()):
            self.families = self._families(self.strategies)
        variances = draws["variances"].mean(axis=0)
        found = {
            each: _item_posterior(each, q) for each, q in draw(self.families, variances, len(draws["naming"]), rng)
        }
        # One that no answer informs is left out.
        parameters = {
            name: draws["variances"][:, at] for at, name in enumerate(VARIANCES) if self.data["kernels"][:, at].any()
        }
        for link in (link for link, count in zip(LINKS, "NC", strict=True) if self.data[count]):
            parameters |= {f"{link}_{name}": draws[link][:, at] for at, name in enumerate(STRATEGIES)}
        return Posterior(
            [found[each] for each in self.samples.values()], parameters, notes=notes([*self.samples.values()])
        )

    def takes_at_its_word(self, item: Item, task: str) -> bool:
        return item.answers[task] in (self.samples[item.name].direct or item.answers.values())

    def values_per_draw(self, item: Item) -> int:
        return 3 * sum(map(len, item.answers.values()))

    def beliefs(self, item: Item, q: Floats, draws: Draws, rng: np.random.Generator) -> Picked:
        return people.beliefs(self.samples[item.name], self.strategies, len(q), rng)

    def newcomers(self, item: Item, q: Floats, draws: Draws, rng: np.random.Generator) -> Picked:
        return people.newcomers(self.samples[item.name], q, rng)

    def simulate(self, item: Item, beliefs: Picked, draws: Draws, rng: np.random.Generator) -> dict[str, Any]:
        return people.simulate(self.samples[item.name], beliefs, draws, rng)

    def _families(self, strategies: list[Floats] | None = None) -> list[SimilarItems]:
        """Weight the participants, and group the items that describe the same thing on the same columns."""
        grouped = defaultdict(list)
        for each, weights in zip(self.samples.values(), self.balanced, strict=True):
            each.weights = weights
            if strategies:
                each.weights = weighting.with_indirect(each, *strategies)
            grouped[each.describes, bool(each.direct), each.columns.key].append(each)
        return [SimilarItems(samples) for samples in grouped.values()]


def _item_posterior(sample: Sample, q: Floats) -> ItemPosterior:
    cells = None if sample.cells is None else np.array(sample.cells[:3], float)
    rests_on = "comparisons" if not sample.direct else "bins" if cells is None else "values"
    return ItemPosterior(stored.Draws(q.astype(np.float32), cells), sample.describes, rests_on)  # type: ignore[arg-type]


def fit(study: Study, settings: Mapping[str, Any], rng: np.random.Generator, on_progress: Progress) -> Sampled:
    return sample(Crowd(study, settings), rng, on_progress)


def check(study: Study) -> None:
    sizes = (
        len(item.scale)
        * max(len(item.participants), *(len(x) for x in item.answers.values() if x.task != "comparison"), 0)
        for item in with_bins(study).items
    )
    if (size := sum(sizes)) > limits.CROWD_BELIEFS:
        raise TooLarge(
            f"The items' answers times their bins come to {size:,}, and one fit takes {limits.CROWD_BELIEFS:,}. "
            "Fit fewer items at a time, or use fewer bins."
        )


CROWD = Model(
    fit,
    version=2,
    check=check,
    descriptions={
        "model": "The mean of people's beliefs. It borrows its shape from nearby bins and from items with the same "
        "bins, and keeps the participants' own expected value.",
        "parameters": VARIANCES
        | {
            f"{link}_{name}": f"The share of {what} that follow this strategy."
            for link, what in LINKS.items()
            for name in STRATEGIES
        },
        "predictions": "This model is built on each item's most direct answers, so it seldom misses them. The other "
        "tasks are the harder test.",
    },
)

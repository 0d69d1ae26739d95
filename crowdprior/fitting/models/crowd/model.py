"""crowd: the participants' average, smoothed by a hierarchical model, with intervals from a bootstrap of participants.

Stan learns the smoother's variances and the strategies' shares. Given their posterior means, Q needs no chain.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np

from crowdprior import limits
from crowdprior.errors import TooLarge
from crowdprior.fitting.chains import Draws
from crowdprior.fitting.models.base import Model
from crowdprior.fitting.models.crowd import indirect, people
from crowdprior.fitting.models.crowd.calibration import calibrated, margins_of
from crowdprior.fitting.models.crowd.constants import KERNELS, STRATEGY_PRIOR, VALUES_PER_ITEM
from crowdprior.fitting.models.crowd.drawing import draw_priors
from crowdprior.fitting.models.crowd.notes import notes
from crowdprior.fitting.models.crowd.sample import Sample, sample_of
from crowdprior.fitting.models.crowd.secret import item_digests, secret_generator
from crowdprior.fitting.models.crowd.smoothing import SimilarItems
from crowdprior.fitting.models.crowd.stan_data import stan_data
from crowdprior.fitting.models.crowd.strategies import PRIOR_COUNTS, StrategyShares
from crowdprior.fitting.picked import Picked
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
from crowdprior.shapes import Floats, PlainAverage
from crowdprior.study.binning import with_bins
from crowdprior.study.direct import direct_tasks
from crowdprior.study.study import Item, Study

LEVELS = {"common": "the shape common to items with the same bins", "own": "an item's own departure from that shape"}
VARIANCES = {
    f"{level}_{kernel}": f"The variance of {allowed_for}, in {shape}."
    for level, shape in LEVELS.items()
    for kernel, (_, allowed_for) in KERNELS.items()
}
INDIRECT_ANSWERS = {"naming": "numbers and choices", "choosing": "comparisons"}
STRATEGY_SHARES = {
    f"{kind}_{strategy}": f"The share of {answers} that follow this strategy."
    for kind, answers in INDIRECT_ANSWERS.items()
    for strategy in STRATEGY_PRIOR
}
# Stan's own split of so short a warm-up leaves 10 iterations for the step size, which then comes out half as long.
TUNING = {"adapt_init_phase": 10, "adapt_metric_window": 55, "adapt_step_size": 35, "adapt_delta": 0.75}


class Crowd(Program):
    samples_q = False

    def __init__(self, study: Study, settings: Mapping[str, Any]) -> None:
        super().__init__(study, settings)
        self.digests = item_digests(study)
        # In the order of their content, so that the items' names change no number.
        items = sorted(study.items, key=lambda item: self.digests[item.name])
        most_values = min(VALUES_PER_ITEM, limits.BINS_PER_FIT // len(items))
        self.samples = {item.name: sample_of(item, most_values) for item in items}
        self.families = _families(self.samples.values())
        self.data = stan_data(list(self.samples.values()), self.families)

    def plan(self) -> SamplingPlan:
        variables = ["variances", *INDIRECT_ANSWERS]
        return SamplingPlan("crowd", self.data, variables, warmup=100, draws=500, first_try=TUNING)

    def start(self, rng: np.random.Generator) -> dict[str, Any]:
        return {
            "z": rng.normal(size=(2, 2)),
            "split": rng.dirichlet(np.full(len(KERNELS) - 1, 3), 2),
            "naming": rng.dirichlet(3 * PRIOR_COUNTS),
            "choosing": rng.dirichlet(3 * PRIOR_COUNTS),
        }

    def posterior(self, draws: Draws, rng: np.random.Generator) -> Posterior:
        self.strategy_shares = StrategyShares(draws["naming"].mean(axis=0), draws["choosing"].mean(axis=0))
        families = self.families
        if any(map(indirect.has_others, self.samples.values())):
            families = _families(indirect.with_indirect(each, self.strategy_shares) for each in self.samples.values())

        variances = draws["variances"].mean(axis=0)
        weighted = [each for family in families for each in family.samples]
        smoothed = [shares for family in families for shares in family.smoothed(variances)]
        secret = secret_generator(list(self.digests.values()), rng)
        priors = draw_priors(weighted, smoothed, len(draws["variances"]), secret)

        by_name = {}
        for each, q in zip(weighted, priors, strict=True):
            by_name[each.item.name] = _item_posterior(self.samples[each.item.name], q)
        names = [item.name for item in self.study.items]
        item_notes = notes([self.samples[name] for name in names])
        return Posterior([by_name[name] for name in names], self._parameters(draws), notes=item_notes)

    def takes_at_its_word(self, item: Item, task: str) -> bool:
        # With only comparisons, the beliefs are worked out from those.
        return item.answers[task] in (direct_tasks(item) or item.answers.values())

    def values_per_draw(self, item: Item) -> int:
        return len(STRATEGY_PRIOR) * sum(map(len, item.answers.values()))

    def values_held_per_draw(self, item: Item) -> int:
        # A simulated comparison takes one byte, and any other answer at least two numbers of eight.
        sizes = [len(answers) // 16 if task == "comparison" else len(answers) for task, answers in item.answers.items()]
        return max(len(item.participants), *sizes)

    def beliefs(self, item: Item, q: Floats, draws: Draws, rng: np.random.Generator) -> Picked:
        return people.beliefs(self.samples[item.name], self.strategy_shares, len(q), rng)

    def newcomers(self, item: Item, q: Floats, draws: Draws, rng: np.random.Generator) -> Picked:
        return people.newcomers(self.samples[item.name], q, rng)

    def simulate(
        self, item: Item, beliefs: Picked, draws: Draws, rng: np.random.Generator, tasks: Collection[str]
    ) -> dict[str, Any]:
        return {task: people.simulate(item, item.answers[task], beliefs, draws, rng) for task in tasks}

    def _parameters(self, draws: Draws) -> dict[str, Floats]:
        """Name Stan's draws. A parameter that no answer informs is left out."""
        parameters = {}
        for column, name in enumerate(VARIANCES):
            if self.data["kernels"][:, column].any():
                parameters[name] = draws["variances"][:, column]
        for kind, answer_count in (("naming", self.data["N"]), ("choosing", self.data["C"])):
            if answer_count:
                names = [f"{kind}_{strategy}" for strategy in STRATEGY_PRIOR]
                parameters |= dict(zip(names, draws[kind].T, strict=True))
        return parameters


def _families(samples: Iterable[Sample]) -> list[SimilarItems]:
    """Group the items that describe the same kind of thing on the same bins."""
    groups = defaultdict(list)
    for each in samples:
        groups[each.describes, each.rests_on == "comparisons", each.item.scale.key].append(each)
    return [SimilarItems(group) for group in groups.values()]


def _item_posterior(unweighted: Sample, q: Floats) -> ItemPosterior:
    """Put an item's draws together with the plain average, which readers' comparisons rest on."""
    draws = stored.Draws(q.astype(np.float32))
    cells = unweighted.cells
    if cells is not None:
        # Spans only approximate quantiles' curves, so give the plain shares the participants' very mean.
        (margin,) = margins_of(unweighted)
        plain = calibrated(cells.plain[None], margin, np.array([margin.mean - margin.offset]))[0]
        draws = draws._replace(cells=np.array([cells.lower, cells.upper, cells.bin], float), plain=plain)
    average: PlainAverage | None = None
    if unweighted.rests_on != "comparisons":
        average = {"participants": unweighted.size, "probabilities": unweighted.average.tolist()}
    return ItemPosterior(packed_by_chain(draws), unweighted.describes, unweighted.rests_on, average)


def fit(study: Study, settings: Mapping[str, Any], rng: np.random.Generator, on_progress: Progress) -> Sampled:
    return sample(Crowd(study, settings), rng, on_progress)


def check(study: Study) -> None:
    """Refuse a study whose answers, each as a distribution over its item's bins, would not fit in memory."""
    size = 0
    for item in with_bins(study).items:
        rows = [len(answers) for answers in item.answers.values() if answers.task != "comparison"]
        size += len(item.scale) * max(len(item.participants), *rows, 0)
    if size > limits.CROWD_BELIEFS:
        raise TooLarge(
            f"The items' answers times their bins come to {size:,}, and one fit takes {limits.CROWD_BELIEFS:,}. "
            "Fit fewer items at a time, or use fewer bins."
        )


CROWD = Model(
    fit,
    version=3,
    check=check,
    descriptions={
        "model": "The participants' average, smoothed by a hierarchical model whose variances Stan learns. It keeps "
        "their own expected value, and its intervals come from a bootstrap of participants. R-hat and ESS speak for "
        "Stan's parameters, not for the priors.",
        "parameters": VARIANCES | STRATEGY_SHARES,
        "predictions": "This model is built on each item's most direct answers, so it seldom misses them. The other "
        "tasks are the harder test.",
    },
)

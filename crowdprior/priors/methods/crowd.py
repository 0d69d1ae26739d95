"""The sentences on the model crowd, in each version that a stored fit or a bundle may have."""

from collections import defaultdict
from collections.abc import Iterator

from crowdprior.priors.methods.described import DescribedFit, joined
from crowdprior.shapes import ServedPrior

BELIEF_TASKS = ("slider", "probability", "quantile")
GUESS_TASKS = ("number", "choice")
# What becomes of a participant's direct answer to each task.
DISTRIBUTIONS = {
    "slider": "Each participant's ratings of an item were normalised to sum to 1",
    "probability": "A rated probability was taken as the participant's distribution over yes and no",
    "quantile": "Each participant's quantiles were joined into a distribution {curve}",
    "number": "A number counted as a distribution with all its mass on that answer",
    "choice": "A choice counted as a distribution with all its mass on that bin",
    "comparison": "With only comparisons, a participant's distribution was the posterior of where their belief peaks",
}
INDIRECT_ANSWERS = {"number": "numbers", "choice": "choices", "comparison": "comparisons"}
RESEMBLANCE = (
    "who answered an item only in a less direct task added weight, by Bayes' rule, to the participants whom they "
    "resembled, and together counted for at most 10 participants."
)
SPIKES = "Of best guesses, only the weight of at most 15 was smoothed, so that spikes remain."
SMOOTHER = "on the square-root scale by a multivariate Fay–Herriot model (Fay & Herriot, 1979)"


def version_3(fit: DescribedFit) -> Iterator[str]:
    yield from _distributions(fit, curve="by a monotone curve through the values against their normal scores")
    if fit.count("items_with_repeats"):
        yield "A participant's repeated answers were first averaged."
    if fit.count("items_with_repeated_guesses"):
        yield "Several guesses from one person counted for as many as their variance showed (Rao & Scott, 1981)."

    has_others = any(map(_has_indirect_participants, fit.priors))
    if has_others:
        yield f"Those {RESEMBLANCE}"
    elif _indirect_answers(fit):
        yield f"Where an item had more direct answers, its {joined(_indirect_answers(fit))} did not enter the prior."

    bootstrap = "a multiplier bootstrap of participants (Wu, 1986), widened for the sample's size as Student's t is"
    # Calibration undoes all the smoothing of two bins.
    if all(len(prior["bins"]) == 2 and prior["rests_on"] == "bins" for prior in fit.priors):
        yield "With two bins that average is the prior, except that no bin was left at 0."
        yield f"We report it with {fit.intervals} of {_draws(fit)} from {bootstrap}."
        return

    yield f"The average was smoothed {SMOOTHER}{_borrowing(fit)}."
    estimated = "variance components and the response strategies' shares" if has_others else "variance components"
    yield f"Its {estimated} were estimated in {fit.stan}, and then held at their posterior means."
    yield (
        "Smoothing that moved the average by more than its sampling error was held back (Efron & Morris, 1972), and "
        "pseudo-counts kept every bin above 0."
    )
    if any(prior["describes"] == "best_guesses" for prior in fit.priors):
        yield SPIKES
    yield from _calibration(fit)
    if any(prior["rests_on"] == "values" for prior in fit.priors):
        yield "Within each bin the prior follows the values that people gave, with Dirichlet draws of their shares."
    yield f"We report means and {fit.intervals} of {_draws(fit)} from {bootstrap}, and for the smoother's bias."


def version_2(fit: DescribedFit) -> Iterator[str]:
    yield from _distributions(fit, curve="that is uniform between the stated values")
    if len(fit.priors) > 1:
        yield (
            "Where items had different participants, the weights were adjusted by crossed random effects (Baayen et "
            "al., 2008) for how high and how conventionally each participant answered."
        )
    if _indirect_answers(fit):
        yield f"Any {RESEMBLANCE}"
    yield f"The average was smoothed {SMOOTHER}{_borrowing(fit)}."
    yield f"Its variance components were estimated in {fit.stan}, and then held at their posterior means."
    described = {prior["describes"] for prior in fit.priors}
    if "beliefs" in described:
        yield "Draws of beliefs were conditioned on a multiplier bootstrap of participants (Wu, 1986)."
    if "best_guesses" in described:
        yield "Draws of best guesses came from a Dirichlet distribution around the estimate (Ferguson, 1973)."
    yield from _calibration(fit)
    yield f"We report means and {fit.intervals} of the draws."


def version_1(fit: DescribedFit) -> Iterator[str]:
    yield from _distributions(fit, curve="")
    if _indirect_answers(fit):
        yield f"Any {RESEMBLANCE}"
    yield (
        "The average was blended with a robust average, two kernel smooths, the averages of any similar items and a "
        "correction for which participants saw the item."
    )
    yield f"The blend's weights were learned by cross-validation over participants, in {fit.stan}."
    yield (
        f"We report means and {fit.intervals} of draws from a Bayesian bootstrap of participants (Rubin, 1981), with "
        "one added pseudo-participant."
    )


def _direct_tasks(prior: ServedPrior) -> list[str]:
    """Give the tasks that an item's prior is made from."""
    beliefs = [task for task in prior["tasks"] if task in BELIEF_TASKS]
    guesses = [task for task in prior["tasks"] if task in GUESS_TASKS]
    return beliefs or guesses or prior["tasks"]


def _distributions(fit: DescribedFit, curve: str) -> Iterator[str]:
    priors_by_task = defaultdict(list)
    for prior in fit.priors:
        for task in _direct_tasks(prior):
            priors_by_task[task].append(prior)
    for task, sentence in DISTRIBUTIONS.items():
        if task in priors_by_task:
            yield f"{sentence.format(curve=curve)}{fit.for_items(priors_by_task[task])}."
    yield "These distributions were averaged over participants."
    guessed = [prior for prior in fit.priors if prior["describes"] == "best_guesses"]
    if guessed:
        yield f"The prior{fit.for_items(guessed)} thus describes people's best guesses, not their whole beliefs."


def _indirect_answers(fit: DescribedFit) -> list[str]:
    """Name the kinds of answer that some item has beside more direct ones."""
    tasks = {task for prior in fit.priors for task in prior["tasks"] if task not in _direct_tasks(prior)}
    return [answers for task, answers in INDIRECT_ANSWERS.items() if task in tasks]


def _has_indirect_participants(prior: ServedPrior) -> bool:
    average = prior["plain_average"]
    return average is not None and average["participants"] < prior["participants"]


def _borrowing(fit: DescribedFit) -> str:
    """Say what the smoother had to borrow from. A fit has only the parameters that its answers informed."""
    parameters = fit.record["parameters"]
    parts = []
    if "common_broad" in parameters:
        parts.append("Gaussian-process priors over neighbouring bins (Rasmussen & Williams, 2006)")
    if "common_categories" in parameters:
        parts.append("exchangeable priors over unordered bins")
    if any(name.startswith("own_") for name in parameters):
        parts.append("partial pooling across items with the same bins")
    return f", with {joined(parts)}" if parts else ""


def _calibration(fit: DescribedFit) -> Iterator[str]:
    calibrated = [prior for prior in fit.priors if _has_expected_value(prior)]
    if not calibrated:
        return
    kept = "the participants' own expected value"
    if any(_has_open_bin(prior) and prior["rests_on"] == "bins" for prior in calibrated):
        kept += " and the share of any open-ended bin"
    yield f"The result{fit.for_items(calibrated)} was calibrated (Deville & Särndal, 1992) to keep {kept}."


def _has_expected_value(prior: ServedPrior) -> bool:
    is_ordered = prior["scale"] != "categories" or len(prior["bins"]) == 2
    return is_ordered and prior["rests_on"] != "comparisons"


def _has_open_bin(prior: ServedPrior) -> bool:
    return prior["scale"] == "numbers" and None in (prior["bins"][0]["lower"], prior["bins"][-1]["upper"])


def _draws(fit: DescribedFit) -> str:
    # These draws are independent, so their effective number is their number.
    return f"{fit.record['diagnostics']['min_ess_bulk_q']:,.0f} draws"

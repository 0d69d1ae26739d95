"""The sentences on the model franke2016, with this fit's settings and estimates."""

from collections.abc import Iterator

from crowdprior.priors.methods.described import DescribedFit, joined
from crowdprior.priors.origin import Json
from crowdprior.words import counted

SYMBOLS = {"w": "w", "kappa": "κ", "a": "a", "b": "b"}


def sentences(fit: DescribedFit) -> Iterator[str]:
    settings = fit.record["settings"]
    yield (
        "In this hierarchical Bayesian model (Franke et al., 2016), each participant's belief P about an item is drawn "
        "from Dirichlet(wQ), where Q is the crowd's belief, which we use as the prior."
    )
    yield from _links(fit.tasks, settings)

    estimated = [name for name in SYMBOLS if name in fit.record["parameters"]]
    concentration = f"{settings['q_concentration']:g}"
    hyperpriors = [f"Q ~ Dirichlet({concentration}, …, {concentration})"]
    for name in estimated:
        hyperpriors.append(f"{SYMBOLS[name]} ~ Gamma({settings[f'{name}_shape']:g}, {settings[f'{name}_rate']:g})")
    yield f"The hyperpriors were {joined(hyperpriors)}, with Gamma given by shape and rate."
    unrated = [prior for prior in fit.priors if "slider" not in prior["tasks"]]
    if unrated:
        yield f"For {counted(len(unrated), 'item')} without slider ratings, Q leans on these hyperpriors."

    yield f"The posterior was sampled in {fit.stan}."
    estimates = [_estimate(SYMBOLS[name], fit.record["parameters"][name]) for name in estimated]
    yield f"Posterior means, with 95% highest-density intervals, were {joined(estimates)}."
    yield f"For Q we report posterior means and {fit.intervals}."


def _links(tasks: set[str], settings: Json) -> Iterator[str]:
    """Say how each task's answers follow from a belief."""
    if "slider" in tasks:
        yield (
            f"Ratings were normalised to sum to 1 and moved in from 0 and 1 by ε = {settings['epsilon']:g}, and their "
            "logits were modelled as Normal(κ logit P, σ)."
        )
        yield f"Unlike the original authors we fixed σ, at {settings['sigma']:g}, since the data do not identify it."
    if "number" in tasks:
        yield "A number counted as its bin, which was drawn from softmax(aP)."
    if "comparison" in tasks and settings["comparison_link"] == "mode":
        yield (
            "In a comparison, the bin nearer the mode of P was chosen with log odds 2b. The mode was latent, drawn "
            f"from softmax({settings['sharpness']:g}P), and summed out."
        )
    elif "comparison" in tasks:
        yield "In a comparison, the log odds of choosing a bin were 2b times its lead over the other bin in P."


def _estimate(symbol: str, parameter: Json) -> str:
    hdi = parameter["hdi"]
    return f"{symbol} = {parameter['mean']:.2f} [{hdi['lower']:.2f}, {hdi['upper']:.2f}]"

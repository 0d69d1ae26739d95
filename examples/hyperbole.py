"""What does "the kettle cost $1,000" mean? A model of hyperbole whose prior over prices comes from crowdprior.

The model is that of Kao, Wu, Bergen & Goodman (2014), "Nonliteral understanding of number words". It runs on every
draw of the prior, so each prediction has an interval. By default the study is simulated: nobody gave those answers.

    python examples/hyperbole.py
    python examples/hyperbole.py --study FOLDER --url http://127.0.0.1:8000 --out predictions.csv
"""

from pathlib import Path

import click
import numpy as np
import pandas as pd

import crowdprior
from crowdprior.client import Client, Priors
from crowdprior.priors.summaries import hdi
from crowdprior_cli.calling import exit_codes, url_option
from crowdprior_cli.saving import check_free, save

# A goal is what the speaker wants to get across: (the price, whether the affect), and how often.
GOALS = {
    ("exact", False): 1 / 6,
    ("exact", True): 1 / 6,
    ("rounded", False): 1 / 6,
    ("rounded", True): 1 / 6,
    ("any", True): 1 / 3,
}
ROUND_WEIGHT = 3.4
LISTENER_POWER = 0.25


def speaker(prices: np.ndarray, affect: np.ndarray) -> np.ndarray:
    """S1 as (utterance, state, affect), averaged over goals. `affect` is P(affect | state) as (state, affect)."""
    rounded = np.round(prices, -1)
    agrees = {"exact": prices[:, None] == prices, "rounded": rounded[:, None] == rounded}
    agrees["any"] = np.ones_like(agrees["exact"])
    weight = np.where(prices == rounded, ROUND_WEIGHT, 1)
    total = np.zeros((len(prices), *affect.shape))
    for (price, with_affect), share in GOALS.items():
        # A literal listener takes the utterance for the price, and infers the affect from that.
        understood = agrees[price][:, :, None] * (affect[:, None, :] if with_affect else 1)
        score = weight[:, None, None] * understood
        total += share * score / score.sum(axis=0).clip(np.finfo(float).tiny)
    return total


def listener(draws: np.ndarray, prices: np.ndarray, p_affect: np.ndarray) -> np.ndarray:
    """L1 as (draw, utterance, state), from the prior's (draw, state)."""
    affect = np.stack([1 - p_affect, p_affect], axis=1)
    belief = ((draws[:, None, :, None] * affect * speaker(prices, affect)) ** LISTENER_POWER).sum(axis=-1)
    return belief / belief.sum(axis=-1, keepdims=True)


def predict(priors: Priors, affect: pd.DataFrame) -> pd.DataFrame:
    """A row for each item, utterance and state."""
    p_affect, tables = affect.set_index(["item", "state"])["p_affect"], []
    for item, draws in priors.draws(1000).items():
        prices = np.array([bin["lower"] for bin in priors[item].bins])
        heard = listener(draws, prices, p_affect[item][prices].to_numpy()).reshape(len(draws), -1)
        lower, upper = hdi(heard)
        cells = pd.MultiIndex.from_product([[item], prices, prices], names=["item", "utterance", "state"])
        tables.append(pd.DataFrame({"predicted": heard.mean(axis=0), "lower": lower, "upper": upper}, cells))
    return pd.concat(tables).reset_index()


def simulated_study(participants: int = 30) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Invented sliders, their bins, and an invented chance of being upset by each price."""
    rng = np.random.default_rng(1)
    prices = np.array([50, 51, 500, 501, 1000, 1001, 5000, 5001, 10000, 10001])
    sliders, bins, affect = [], [], []
    for item, usual in {"kettle": 40, "laptop": 900, "watch": 200}.items():
        for participant in range(1, participants + 1):
            dearness = np.log(prices / usual) + rng.normal(0, 0.4)
            felt = np.exp(-(dearness**2) / 4 + rng.normal(0, 0.2, len(prices)))
            ratings = np.round(100 * felt / felt.max())
            sliders += [(f"p{participant}", item, "slider", bin, rating) for bin, rating in enumerate(ratings, 1)]
        bins += [(item, bin, f"${price}", price, price) for bin, price in enumerate(prices, 1)]
        affect += [(item, price, price / (price + 2 * usual)) for price in prices]
    return (
        pd.DataFrame(sliders, columns=["participant", "item", "task", "bin", "value"]),
        pd.DataFrame(bins, columns=["item", "bin", "label", "lower", "upper"]),
        pd.DataFrame(affect, columns=["item", "state", "p_affect"]),
    )


def show(predictions: pd.DataFrame, human: Path | None) -> None:
    for item, rows in predictions[predictions.utterance == 1000].groupby("item"):
        click.echo(f'\n"The {item} cost $1,000." What did it cost?')
        for row in rows.itertuples():
            click.echo(f"  ${row.state:<7,.0f} {row.predicted:.3f}  (95% HDI {row.lower:.3f} to {row.upper:.3f})")
    if human and human.exists():
        both = predictions.merge(pd.read_csv(human), on=["item", "utterance", "state"])
        click.echo(f"\nCorrelation with {len(both)} human interpretations: {both.predicted.corr(both.probability):.4f}")


@click.command(help=__doc__.partition("\n")[0])
@click.option(
    "--study",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder with responses.csv, bins.csv, affect_priors.csv and perhaps human_interpretations.csv.",
)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="A CSV file for every prediction.")
@url_option
@exit_codes()
def main(study: Path | None, out: Path | None, url: str | None) -> None:
    check_free([out] if out else [], overwrite=False)
    responses: Path | pd.DataFrame
    bins: Path | pd.DataFrame
    if study:
        responses, bins, affect = study / "responses.csv", study / "bins.csv", pd.read_csv(study / "affect_priors.csv")
    else:
        click.echo("The study is simulated: nobody gave these answers.")
        responses, bins, affect = simulated_study()
    fit = Client(url).fit if url else crowdprior.fit
    predictions = predict(fit(responses, bins, progress=False), affect)
    show(predictions, study and study / "human_interpretations.csv")
    if out:
        save(out, predictions.to_csv(index=False).encode(), overwrite=False)


if __name__ == "__main__":
    main()

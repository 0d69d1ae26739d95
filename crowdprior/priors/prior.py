"""One item's prior, as users hold it."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from crowdprior.errors import BadInput
from crowdprior.keywords import DifferenceKeywords, NumberSeries, QuestionName, Reaches
from crowdprior.priors import asking, notebook
from crowdprior.priors.answer_tables import answer_table
from crowdprior.priors.bayes import Solution
from crowdprior.priors.comparing.differences import differences, minus_itself
from crowdprior.priors.item import FittedItem, bin_table
from crowdprior.priors.planning.items import Plan
from crowdprior.priors.queries import DEFAULT_DRAWS, OneItemDrawsQuery, checked
from crowdprior.priors.reaches import on_bins
from crowdprior.priors.stand_in import StandIn
from crowdprior.priors.summaries import DEFAULT_MASS
from crowdprior.public import public
from crowdprior.shapes import Answer, Difference, Floats, Hdi, Reach, ServedBin, ServedPrior

if TYPE_CHECKING:
    import pandas as pd


class Prior:
    """What the crowd believes about one item: a probability for each bin, with its uncertainty.

    Get one from `Priors`, by the item's name, or from `Client.prior`. Its questions are worked out on each posterior
    draw, and answered with the mean over the draws and an HDI, the narrowest interval that holds 95% of them.

    Examples
    --------
    >>> watch = crowdprior.load("prices.zip")["watch"]
    >>> watch.bins[0]
    {'label': '$0 to $50', 'lower': 0.0, 'upper': 50.0}
    >>> print(watch.probabilities.sum().round(6))
    1.0
    """

    def __init__(self, fitted: FittedItem, source: str) -> None:
        self._fitted = fitted
        self._source = source

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Prior) and self.served == other.served

    def __hash__(self) -> int:
        return hash((self.served["fit"], self.item))

    def __repr__(self) -> str:
        return f"<Prior {self.item!r} from {self.source}: {len(self.bins)} bins>"

    def _repr_html_(self) -> str:
        return notebook.bins_html(f"{self.item}, from {self.source}", self.served)

    @property
    def item(self) -> str:
        """The item's name."""
        return self._fitted.name

    @property
    def source(self) -> str:
        """The fit's id, or the name@version that it was fetched by."""
        return self._source

    @property
    def bins(self) -> list[ServedBin]:
        """Each bin's `label`, `lower` and `upper`. A bound of None is an open end."""
        return self.served["bins"]

    @property
    def unit(self) -> str:
        """The unit that the bins file gives, such as "minutes", or else ""."""
        return self._fitted.unit

    @property
    def reach(self) -> Reach:
        """How far the bins file says that the open bins go, as `lowest` and `highest`. It may have neither."""
        return self._fitted.reach

    @property
    def probabilities(self) -> Floats:
        """Each bin's probability. They sum to 1."""
        return np.array(self.served["probabilities"])

    @property
    def hdi(self) -> Hdi[Floats]:
        """The arrays `lower` and `upper` with each bin's HDI, and the `mass` that it holds."""
        return asking.with_arrays(self.served["hdi"])

    @property
    def factors(self) -> dict[str, str]:
        """The item's level of each of the study's factors."""
        return self._fitted.factors

    @property
    def served(self) -> ServedPrior:
        """The whole prior as a dict, just as a service sends it."""
        return self._fitted.served

    @public
    def to_frame(self, answers: Mapping[str, Any] | None = None) -> pd.DataFrame:
        """Give a DataFrame with a row for each bin, or with the answer to a question.

        Parameters
        ----------
        answers : dict, optional
            What one of this prior's questions gave.

        Returns
        -------
        pandas.DataFrame

        Examples
        --------
        >>> len(watch.to_frame())
        12
        >>> watch.to_frame(watch.quantiles([0.25, 0.5]))["p"].tolist()
        [0.25, 0.5]
        """
        if answers is None:
            return bin_table([self.served]).to_frame()
        return answer_table(answers, {self.item: self.served}).to_frame()

    @public
    def draws(
        self,
        n: int = DEFAULT_DRAWS,
        *,
        edges: NumberSeries | None = None,
        lowest: Reaches | None = None,
        highest: Reaches | None = None,
    ) -> Floats:
        """Give posterior draws of the prior, to carry its uncertainty into your own model.

        Parameters
        ----------
        n : int
            How many. A fit that has fewer gives all that it has.
        edges : list of float, optional
            Other bins than the study's.
        lowest, highest : float, optional
            How far an open lowest or highest bin reaches, if an edge cuts it.

        Returns
        -------
        numpy.ndarray
            Of shape (draw, bin). Each row sums to 1.

        Examples
        --------
        >>> watch.draws(100).shape
        (100, 12)
        """
        query = checked(OneItemDrawsQuery, {"n": n, "edges": edges, "lowest": lowest, "highest": highest})
        count = query.pop("n")
        (binned,) = on_bins([self._fitted], query)
        return binned.draws(count)

    @public
    def mean(
        self, *, lowest: Reaches | None = None, highest: Reaches | None = None, mass: float = DEFAULT_MASS
    ) -> Answer:
        """Give the expected value.

        Parameters
        ----------
        lowest, highest : float, optional
            How far an open lowest or highest bin reaches. By default the bins file's `reach`.
        mass : float
            The share of the draws that the HDI holds.

        Returns
        -------
        dict
            With `mean`, and `hdi` with its `lower` and `upper`.

        Examples
        --------
        >>> price = watch.mean(highest=1000)
        >>> price["hdi"]["lower"] < price["mean"] < price["hdi"]["upper"]
        True
        """
        return asking.answer("mean", self._fitted, {"lowest": lowest, "highest": highest, "mass": mass})

    @public
    def sd(
        self, *, lowest: Reaches | None = None, highest: Reaches | None = None, mass: float = DEFAULT_MASS
    ) -> Answer:
        """Give the standard deviation: how widely the crowd's belief is spread.

        Parameters
        ----------
        lowest, highest : float, optional
            How far an open lowest or highest bin reaches. By default the bins file's `reach`.
        mass : float
            The share of the draws that the HDI holds.

        Returns
        -------
        dict
            With the standard deviation as `mean`, and its `hdi`.

        Examples
        --------
        >>> priors["commute"].sd(highest=180)["mean"] < priors["film length"].sd(highest=300)["mean"]
        True
        """
        return asking.answer("sd", self._fitted, {"lowest": lowest, "highest": highest, "mass": mass})

    @public
    def probability(
        self,
        at_least: float | None = None,
        at_most: float | None = None,
        *,
        lowest: Reaches | None = None,
        highest: Reaches | None = None,
        mass: float = DEFAULT_MASS,
    ) -> Answer:
        """Give the probability of a range.

        Parameters
        ----------
        at_least, at_most : float, optional
            The range's ends, which belong to it. Give one or both.
        lowest, highest : float, optional
            How far an open lowest or highest bin reaches, if the range cuts it.
        mass : float
            The share of the draws that the HDI holds.

        Returns
        -------
        dict
            With the probability as `mean`, and its `hdi`.

        Examples
        --------
        >>> round(watch.probability(at_least=0)["mean"], 6)
        1.0
        """
        query = {"at_least": at_least, "at_most": at_most, "lowest": lowest, "highest": highest, "mass": mass}
        return asking.answer("probability", self._fitted, query)

    @public
    def quantiles(
        self,
        p: NumberSeries | None = None,
        *,
        lowest: Reaches | None = None,
        highest: Reaches | None = None,
        mass: float = DEFAULT_MASS,
    ) -> Answer:
        """Give quantiles: for each level, the least value with that much probability at or below it.

        Parameters
        ----------
        p : list of float, default the quartiles
            The levels, between 0 and 1.
        lowest, highest : float, optional
            How far an open lowest or highest bin reaches, if a quantile may fall in it.
        mass : float
            The share of the draws that the HDI holds.

        Returns
        -------
        dict
            With `p`, and with `mean` and `hdi` as arrays that have a number for each level.

        Examples
        --------
        >>> watch.quantiles([0.1, 0.5, 0.9], highest=1000)["mean"].shape
        (3,)
        """
        return asking.answer("quantiles", self._fitted, {"p": p, "lowest": lowest, "highest": highest, "mass": mass})

    @public
    def rebin(
        self,
        edges: NumberSeries,
        *,
        lowest: Reaches | None = None,
        highest: Reaches | None = None,
        mass: float = DEFAULT_MASS,
    ) -> Answer:
        """Give the prior on other bins than the study's.

        Parameters
        ----------
        edges : list of float
            They must rise, and span the prior. The first may be -inf and the last inf.
        lowest, highest : float, optional
            How far an open lowest or highest bin reaches, if an edge cuts it.
        mass : float
            The share of the draws that each HDI holds.

        Returns
        -------
        dict
            With `bins`, `probabilities` and `hdi`.

        Examples
        --------
        >>> [bin["label"] for bin in watch.rebin([0, 100, float("inf")])["bins"]]
        ['0 to 100', '100 or more']
        """
        query = {"edges": edges, "lowest": lowest, "highest": highest, "mass": mass}
        return asking.answer("bins", self._fitted, query)

    @public
    def minus(
        self, other: Prior, question: QuestionName = "mean", **keywords: Unpack[DifferenceKeywords]
    ) -> Difference:
        """Give this item's answer to a question, minus another's.

        Under the model crowd it is worked out from the participants' own answers, as a paired or Welch's t test is.
        A bundle and a read-only caller do not have those, and the answer's `basis` and `note` say what they get.

        Parameters
        ----------
        other : Prior
            Another item of this fit, or an item of another fit. Two fits count as independent.
        question : {"mean", "sd", "probability", "quantiles", "bins"}
        at_least, at_most, p, edges, lowest, highest, mass
            As for `mean`, `probability`, `quantiles` and `rebin`.
        other_lowest, other_highest : float, optional
            How far the other item's open bins reach, if that differs.

        Returns
        -------
        dict
            With the difference as `mean`, its `hdi`, and `probability_greater`, the probability that it is above 0.

        Examples
        --------
        >>> longer = priors["film length"].minus(priors["commute"], highest={"film length": 240, "commute": 150})
        >>> longer["hdi"]["lower"] > 0
        True
        """
        if not isinstance(other, Prior):
            raise BadInput.of_field("other", "must be a Prior", 'Take one from a fit, as in priors["commute"].')
        if self._fitted.subject == other._fitted.subject:
            raise minus_itself(self.item)
        return differences([self._fitted], other._fitted, question, keywords)[self.item]

    @public
    def stand_in(
        self,
        *,
        family: str | None = None,
        points: bool | None = None,
        lowest: Reaches | None = None,
        highest: Reaches | None = None,
        mass: float = DEFAULT_MASS,
    ) -> StandIn:
        """Find a continuous distribution that can take the prior's place in a model.

        Parameters
        ----------
        family : str, optional
            Such as "normal", "lognormal", "gamma" or "beta". By default the one that fits best.
        points : bool, optional
            Whether spikes become point masses. By default they do, unless you name a family.
        lowest, highest : float, optional
            How far an open lowest or highest bin reaches.
        mass : float
            The share of the draws that each parameter's HDI holds.

        Returns
        -------
        dict
            With `family`, `parameters` and `points`. Check `fits`, which is False where no family does.

        Examples
        --------
        >>> sorted(watch.stand_in(family="lognormal")["parameters"])
        ['meanlog', 'sdlog']
        """
        query = {"family": family, "points": points, "lowest": lowest, "highest": highest, "mass": mass}
        return asking.answer("stand-in", self._fitted, query)

    @public
    def plan(
        self,
        participants: int | None = None,
        *,
        width: float | None = None,
        power: float | None = None,
        effect: float | None = None,
        at_least: float | None = None,
        at_most: float | None = None,
        lowest: Reaches | None = None,
        highest: Reaches | None = None,
        mass: float = DEFAULT_MASS,
    ) -> Plan:
        """Take this study for a pilot, and plan a larger one for the expected value or the probability of a range.

        Parameters
        ----------
        participants : int, optional
            How many will answer this item.
        width : float, optional
            In place of `participants`: the width that the HDI should have.
        power : float, optional
            In place of `participants`: the chance, such as 0.8, that the HDI should leave out a value that is wrong
            by `effect`.
        effect : float, optional
            How far the truth is from the value that you test it against.
        at_least, at_most : float, optional
            Plan for the probability of this range, in place of the expected value.
        lowest, highest : float, optional
            How far an open lowest or highest bin reaches.
        mass : float
            The share of the draws that the HDI holds.

        Returns
        -------
        dict
            With `participants`, the `mean_width` that they should give and, for an `effect`, their `power`.

        Examples
        --------
        >>> plan = watch.plan(100, highest=1000)
        >>> plan["mean_width"] < plan["pilot_mean_width"]
        True
        >>> watch.plan(power=0.8, effect=0.02, at_least=250)["power"] >= 0.8
        True
        """
        aim = {"participants": participants, "width": width, "power": power, "effect": effect}
        query = {"at_least": at_least, "at_most": at_most, "lowest": lowest, "highest": highest, "mass": mass}
        return asking.answer("plan", self._fitted, aim | query)

    @public
    def update(
        self,
        likelihood: ArrayLike,
        *,
        backwards: bool = False,
        odds: Iterable[int] | None = None,
        edges: NumberSeries | None = None,
        lowest: Reaches | None = None,
        highest: Reaches | None = None,
        mass: float = DEFAULT_MASS,
    ) -> Solution:
        """Apply Bayes' rule to each draw, and give the posterior.

        Parameters
        ----------
        likelihood : list of float
            The probability of the data, given each bin.
        backwards : bool
            Take this for the posterior, and give the prior that it implies.
        odds : two ints, optional
            Bins, counted from 1. The answer then has the odds of the first against the second.
        edges : list of float, optional
            Other bins than the study's.
        lowest, highest : float, optional
            How far an open lowest or highest bin reaches, if an edge cuts it.
        mass : float
            The share of the draws that each HDI holds.

        Returns
        -------
        dict
            With `probabilities`, `hdi`, `evidence` and `odds`.

        Examples
        --------
        >>> watch.update([0, 1], edges=[0, 100, float("inf")])["probabilities"]
        array([0., 1.])
        """
        query = {"likelihood": likelihood, "odds": odds, "edges": edges, "lowest": lowest, "highest": highest}
        return asking.apply_bayes(self._fitted, query | {"mass": mass}, forwards=not backwards)

"""A fit's priors, by item: the one result that the library, the API, the client and the report all use."""

import os
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Unpack

from crowdprior.errors import BadInput, NoSuchItem, NotFound, TooLarge
from crowdprior.extras import extra
from crowdprior.keywords import (
    AskKeywords,
    BinKeywords,
    DifferenceKeywords,
    NumberSeries,
    QuestionKeywords,
    QuestionName,
    Reaches,
    Texts,
)
from crowdprior.priors import notebook
from crowdprior.priors.answer_tables import answer_table
from crowdprior.priors.asking import ASKED, answers, check_question
from crowdprior.priors.comparing import contrasts
from crowdprior.priors.comparing.designs import checked_design
from crowdprior.priors.comparing.differences import differences
from crowdprior.priors.exports import EXPORTS, write_export
from crowdprior.priors.figure import PlotQuery, article_page
from crowdprior.priors.individuals.measures import CROWD_SHARE
from crowdprior.priors.individuals.tables import BELIEFS, INDIVIDUALS, OWNERS_TABLES, csv_blocks, read_frame
from crowdprior.priors.item import FittedItem, bin_table
from crowdprior.priors.methods.paragraph import methods_of
from crowdprior.priors.origin import DrawsWithheld, Json, Origin
from crowdprior.priors.planning.contrasts import PLANNED, ContrastPlan, plan_contrast
from crowdprior.priors.prior import Prior
from crowdprior.priors.queries import (
    DEFAULT_DRAWS,
    AimQuery,
    ChosenQuery,
    DrawsQuery,
    OtherEndsQuery,
    checked,
    split_off,
)
from crowdprior.priors.questions import QUESTIONS
from crowdprior.priors.reaches import on_bins
from crowdprior.priors.sizes import check_bins, check_draws
from crowdprior.priors.summaries import DEFAULT_MASS
from crowdprior.priors.tables import TidyTable
from crowdprior.public import public
from crowdprior.saving import write_whole
from crowdprior.shapes import Floats, ServedPrior

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

BUNDLE = "bundle.zip"


class ModelCriticism(NamedTuple):
    checks: Json


class Priors(Mapping[str, Prior]):
    """The priors of one fit: a mapping from each item's name to its `Prior`.

    Get one from `crowdprior.fit`, `crowdprior.load` or a `Client`. They all have the same attributes.

    Examples
    --------
    >>> priors = crowdprior.load("prices.zip")
    >>> "watch" in priors
    True
    >>> priors["watch"].item
    'watch'
    """

    def __init__(self, served: dict[str, ServedPrior], origin: Origin, source: str) -> None:
        self._served = served
        self._origin = origin
        self._source = source

    def __getitem__(self, item: str) -> Prior:
        return Prior(self._fitted(item), self.source)

    def __iter__(self) -> Iterator[str]:
        return iter(self.served)

    def __len__(self) -> int:
        return len(self.served)

    def __repr__(self) -> str:
        notes = [f"Note: {note}" for note in self._origin.notes]
        return "\n".join([f"<Priors from {self.source}: {len(self)} items>", *notes])

    def _repr_html_(self) -> str:
        return notebook.items_html(f"Priors from {self.source}", list(self.served.values()), self._origin.notes)

    def _ipython_key_completions_(self) -> list[str]:
        return list(self)

    @property
    def source(self) -> str:
        """The fit's id, or the name@version that it was fetched by."""
        return self._source

    @property
    def served(self) -> dict[str, ServedPrior]:
        """Each item's whole prior as a dict, just as a service sends it."""
        return self._served

    @property
    def fit(self) -> Json:
        """How the priors were made: the `model`, `settings`, `seed`, `parameters`, `diagnostics` and `notes`."""
        return self._origin.fit()

    @property
    def dataset(self) -> Json:
        """How the study's files were understood. A bundle does not have it."""
        return self._origin.dataset()

    @property
    def criticism(self) -> ModelCriticism:
        """`criticism.checks` says how well the model accounts for the answers. A bundle does not have it."""
        return ModelCriticism(self._origin.checks())

    @public
    def report(self) -> bytes:
        """Draw the report: the verdict, figures and diagnostics. A bundle does not have it.

        Returns
        -------
        bytes
            One self-contained HTML file.

        Examples
        --------
        >>> fitted = crowdprior.fit("responses.csv", "bins.csv", progress=False)
        >>> with open("report.html", "wb") as file:
        ...     _ = file.write(fitted.report())
        """
        return self._origin.report()

    @public
    def plot(
        self,
        *,
        item: Texts | None = None,
        factor: str | None = None,
        separate: bool = False,
        columns: int | None = None,
        width: float | None = None,
    ) -> Figure:
        """Draw a figure for an article: a panel for each item, with a factor's levels together.

        Parameters
        ----------
        item : str or list of str, optional
            Only these items, in this order.
        factor : str, optional
            The factor whose levels share a panel. By default the one with the fewest, if it has at most six.
        separate : bool
            Give every item a panel of its own, which also shows the plain average.
        columns : int, optional
            How many panels stand side by side.
        width : float, optional
            In inches. By default 7, a journal's page, or for one panel 3.4, a column.

        Returns
        -------
        matplotlib.figure.Figure
            Its `axes` are the panels, and its `savefig` writes PDF, SVG or PNG.

        Examples
        --------
        >>> figure = priors.plot(item=["watch", "commute"])
        >>> figure.axes[0].get_title()
        'watch'
        >>> figure.savefig("priors.pdf")
        """
        given = {"item": item, "factor": factor, "separate": separate, "columns": columns, "width": width}
        page = article_page(self.served, checked(PlotQuery, given))
        return extra("crowdprior.plotting.matplotlib_figure").as_figure(page)

    @public
    def methods(self) -> str:
        """Write the methods paragraph for an article, with this fit's numbers, exclusions and references.

        It has only the steps that applied to this study, and names no participant.

        Returns
        -------
        str
            The paragraph, and after a blank line the references, one on each line.

        Examples
        --------
        >>> "from the answers of 24 participants" in priors.methods()
        True
        """
        mass = next(iter(self.served.values()))["hdi"]["mass"]
        # A read-only caller gets the paragraph, but not the record that it is worded from.
        if self._origin.service:
            return self._origin.service.methods(mass)
        return methods_of(self.fit, self.served, mass).text

    @public
    def ask(
        self,
        question: QuestionName | Literal["plan", "stand-in"],
        *,
        item: Texts | None = None,
        **keywords: Unpack[AskKeywords],
    ) -> dict[str, Any]:
        """Put one question to every item.

        Parameters
        ----------
        question : {"mean", "sd", "probability", "quantiles", "bins", "plan", "stand-in"}
        item : str or list of str, optional
            Only these items.
        lowest, highest : float or dict, optional
            How far open bins reach, for each item: ``{"watch": 2000, "commute": 150}``. By default the bins file's
            `reach`. One number does for open bins that begin at the same place.
        at_least, at_most, p, edges, mass, participants, width, power, effect, family, points
            As for the `Prior`'s method of that name. For "bins" that is `rebin`.

        Returns
        -------
        dict
            ``{"items": {item: answer}}``. `to_frame` makes a table of it. An item that cannot be planned has the cause
            in `refused`.

        Examples
        --------
        >>> medians = priors.ask("quantiles", p=0.5, item=["commute", "watch"])
        >>> list(medians["items"])
        ['commute', 'watch']
        """
        check_question(question, ASKED)
        asked = ASKED[question]
        query = checked(asked.query, keywords)
        chosen = self._chosen(item, query)
        if len(chosen) > asked.most_items:
            raise TooLarge(f"One call answers {question} for at most {asked.most_items} items. Choose some with item.")
        return {"items": answers(question, list(chosen.values()), query)}

    @public
    def minus(
        self,
        other: Priors | Prior,
        question: QuestionName = "mean",
        *,
        item: Texts | None = None,
        **keywords: Unpack[DifferenceKeywords],
    ) -> dict[str, Any]:
        """Subtract from every item the same item of another fit, or one prior.

        Parameters
        ----------
        other : Priors or Prior
        question : {"mean", "sd", "probability", "quantiles", "bins"}
        item : str or list of str, optional
            Only these items.
        at_least, at_most, p, edges, lowest, highest, mass, other_lowest, other_highest
            As for `Prior.minus`.

        Returns
        -------
        dict
            ``{"items": {item: difference}}``. `to_frame` makes a table of it.

        Examples
        --------
        >>> differences = priors.minus(priors["commute"], item="film length")
        >>> differences["items"]["film length"]["mean"] > 0
        True
        """
        if not isinstance(other, Priors | Prior):
            raise BadInput.of_field("other", "must be another fit's Priors, or one Prior")
        check_question(question, QUESTIONS)
        _, query = split_off(OtherEndsQuery, keywords)
        chosen = self._chosen(item, checked(QUESTIONS[question].query, query))
        subtracted = other._fitted if isinstance(other, Prior) else {name: other._fitted(name) for name in chosen}
        return {"items": differences(list(chosen.values()), subtracted, question, keywords)}

    @public
    def contrast(
        self,
        question: QuestionName = "mean",
        *,
        factor: str | None = None,
        level: str | int | None = None,
        other_level: str | int | None = None,
        by: Texts | None = None,
        over: Literal["participants", "items"] = "participants",
        item: Texts | None = None,
        weights: Mapping[str, float] | NumberSeries | None = None,
        **keywords: Unpack[QuestionKeywords],
    ) -> contrasts.Contrast:
        """Compare two levels of a factor across the items, or add the items up with any weights.

        Under the model crowd it is worked out from the participants' own answers. A bundle and a read-only caller do
        not have those, and the answer's `basis` and `note` say what they get.

        Parameters
        ----------
        question : {"mean", "sd", "probability", "quantiles", "bins"}
        factor : str, optional
            The factor whose levels are compared, such as "weather".
        level, other_level : str, optional
            The contrast is `level` minus `other_level`. Of two levels, one is enough.
        by : str or list of str, optional
            Also give the contrast for each level of these other factors.
        over : {"participants", "items"}
            With "items" the interval takes the items for a sample too, as crossed random effects do. It needs a
            factor and three pairs of items.
        item : str or list of str, optional
            Only these items.
        weights : dict, optional
            In place of a factor, a weight for each item.
        at_least, at_most, p, edges, lowest, highest, mass
            As for `Prior.mean`, `probability`, `quantiles` and `rebin`.

        Returns
        -------
        dict
            With `mean`, `hdi`, `probability_greater` and the `weights` that were used, and the same in `each` for
            each level of `by`. `to_frame` makes a table of it.

        Examples
        --------
        >>> longer = priors.contrast("mean", weights={"film length": 1, "commute": -1})
        >>> longer["probability_greater"] > 0.95
        True
        """
        check_question(question, QUESTIONS)
        design = checked_design(factor, level, other_level, by, over, item, weights)
        query = checked(QUESTIONS[question].query, keywords)
        if self._origin.service:
            return self._origin.service.ask(f"contrast/{question}", design | query)
        return contrasts.contrast(self._chosen(design.get("item"), query), question, design, query)

    @public
    def plan_contrast(
        self,
        question: Literal["mean", "probability"] = "mean",
        *,
        factor: str | None = None,
        level: str | int | None = None,
        other_level: str | int | None = None,
        by: Texts | None = None,
        over: Literal["participants", "items"] = "participants",
        item: Texts | None = None,
        weights: Mapping[str, float] | NumberSeries | None = None,
        participants: int | None = None,
        width: float | None = None,
        power: float | None = None,
        effect: float | None = None,
        at_least: float | None = None,
        at_most: float | None = None,
        lowest: Reaches | None = None,
        highest: Reaches | None = None,
        mass: float = DEFAULT_MASS,
    ) -> ContrastPlan:
        """Take this study for a pilot, and plan a larger one for a contrast: its size, interval and power.

        The larger study has the same design and items. This needs the participants' answers, which a bundle and a
        read-only caller do not have.

        Parameters
        ----------
        question : {"mean", "probability"}
        factor, level, other_level, by, over, item, weights, at_least, at_most, lowest, highest
            As for `contrast`.
        participants : int, optional
            How many will take part, in all the groups that are compared.
        width : float, optional
            In place of `participants`: the width that the contrast's interval should have.
        power : float, optional
            In place of `participants`: the chance, such as 0.8, that the interval should leave out 0.
        effect : float, optional
            The true contrast that the power is for: the smallest that matters. By default the pilot's estimate.
        mass : float
            The interval's share, so that the test is two-sided at the level 1 − mass.

        Returns
        -------
        dict
            With `participants`, `participants_per_item`, `mean_width`, `effect` and `power`, and the same in `each`
            for each level of `by`. `to_frame` makes a table of it.

        Examples
        --------
        >>> fitted = crowdprior.fit("responses.csv", "bins.csv", progress=False)
        >>> plan = fitted.plan_contrast(weights={"film length": 1, "commute": -1}, power=0.8, effect=3)
        >>> plan["participants"] > plan["pilot_participants"]
        True
        """
        check_question(question, PLANNED)
        design = checked_design(factor, level, other_level, by, over, item, weights)
        aim = checked(AimQuery, {"participants": participants, "width": width, "power": power, "effect": effect})
        given = {"at_least": at_least, "at_most": at_most, "lowest": lowest, "highest": highest, "mass": mass}
        query = checked(PLANNED[question].query, given)
        if self._origin.service:
            return self._origin.service.ask(f"plan-contrast/{question}", design | aim | query)
        return plan_contrast(self._chosen(design.get("item"), query), question, design, query, aim)

    @public
    def table(self, answers: Mapping[str, Any] | None = None) -> TidyTable:
        """Give what `to_frame` gives, with no need for pandas.

        Parameters
        ----------
        answers : dict, optional
            What a question, a difference or a contrast gave.

        Returns
        -------
        TidyTable
            With `columns`, `rows`, and `to_csv()`, which gives bytes.

        Examples
        --------
        >>> priors.table().columns[:3]
        ['item', 'bin', 'label']
        """
        if answers is None:
            return bin_table(self.served.values())
        return answer_table(answers, self.served)

    @public
    def to_frame(self, answers: Mapping[str, Any] | None = None) -> pd.DataFrame:
        """Give a tidy DataFrame with a row for each item and bin, or with answers. It ends with the items' factors.

        Parameters
        ----------
        answers : dict, optional
            What a question, a difference or a contrast gave, for all items or for one.

        Returns
        -------
        pandas.DataFrame

        Examples
        --------
        >>> frame = priors.to_frame(priors.ask("quantiles", p=0.5))
        >>> list(frame.columns[:5])
        ['item', 'p', 'mean', 'hdi_lower', 'hdi_upper']
        """
        return self.table(answers).to_frame()

    @public
    def individuals(
        self, *, item: Texts | None = None, lowest: Reaches | None = None, highest: Reaches | None = None
    ) -> pd.DataFrame:
        """Give a row for each participant and item: their expected value, standard deviation, entropy and flags.

        It comes from their own direct answers, under either model. It needs read-write access, and a bundle does not
        have it.

        Parameters
        ----------
        item : str or list of str, optional
            Only these items.
        lowest, highest : float or dict, optional
            How far open bins reach, as for `ask`. With no reach, such an item has no `mean` or `sd`.

        Returns
        -------
        pandas.DataFrame
            `participant` is the uploaded id, as text. `mean` and `sd` are on the item's number line, `mean_bin` and
            `sd_bin` in bin numbers, and `entropy` in nats. Where the answers give no such number it is NaN, and `note`
            says why. The items' factors come last.

        Examples
        --------
        >>> fitted = crowdprior.fit("responses.csv", "bins.csv", progress=False)
        >>> people = fitted.individuals(item="watch", highest=1000)
        >>> list(people.columns[:4])
        ['participant', 'item', 'mean', 'sd']
        """
        return read_frame(INDIVIDUALS, self.export(INDIVIDUALS, item=item, lowest=lowest, highest=highest))

    @public
    def beliefs(self, *, item: Texts | None = None, crowd_share: float = CROWD_SHARE) -> pd.DataFrame:
        """Give a row for each participant, item and bin, for a model that is fitted by participant.

        It needs read-write access, and a bundle does not have it.

        Parameters
        ----------
        item : str or list of str, optional
            Only these items.
        crowd_share : float, default 0.02
            The share of the crowd's prior in `mixed`.

        Returns
        -------
        pandas.DataFrame
            `own` is the participant's direct answer, scaled to sum to 1. `mixed` has the crowd's prior mixed in, and
            so no zeros. Someone who answered only in a less direct task has no `own`, and the crowd's prior as `mixed`.

        Examples
        --------
        >>> fitted = crowdprior.fit("responses.csv", "bins.csv", progress=False)
        >>> beliefs = fitted.beliefs(item="watch")
        >>> beliefs.pivot(index="participant", columns="bin", values="mixed").shape
        (24, 12)
        """
        return read_frame(BELIEFS, self.export(BELIEFS, item=item, crowd_share=crowd_share))

    @public
    def draws(
        self, n: int = DEFAULT_DRAWS, *, item: Texts | None = None, **keywords: Unpack[BinKeywords]
    ) -> dict[str, Floats]:
        """Give posterior draws of every item's prior. The same row of two items belongs together.

        Parameters
        ----------
        n : int
            How many. A fit that has fewer gives all that it has.
        item : str or list of str, optional
            Only these items.
        edges, lowest, highest
            As for `Prior.draws`.

        Returns
        -------
        dict
            From each item to an array of shape (draw, bin).

        Examples
        --------
        >>> priors.draws(200)["watch"].shape
        (200, 12)
        """
        query = checked(DrawsQuery, {"n": n, "item": item, **keywords})
        count = query.pop("n")
        chosen = self._chosen(query.pop("item", None), query)
        binned = on_bins(list(chosen.values()), query)
        check_draws(binned, count)
        return {each.item.name: each.draws(count) for each in binned}

    @public
    def export(
        self,
        file: str,
        *,
        item: Texts | None = None,
        n: int | None = None,
        mass: float | None = None,
        crowd_share: float | None = None,
        **keywords: Unpack[BinKeywords],
    ) -> bytes:
        """Write the priors for another program.

        Parameters
        ----------
        file : {"priors.csv", "draws.csv", "stan.json", "priors.wppl", "draws.npz", "posterior.nc", "bundle.zip"}
            The format. Nothing is written to the disk. "density.json" has a density for each prior, for a model that
            goes on learning it. "individuals.csv" and "beliefs.csv" are the tables of the methods with those names.
        item : str or list of str, optional
            Only these items.
        n : int, optional
            How many draws, in a format that holds draws.
        mass : float, default 0.95
            The share of the draws that an HDI holds, in priors.csv.
        crowd_share : float, optional
            For beliefs.csv, as for `beliefs`.
        edges, lowest, highest
            As for `Prior.draws`.

        Returns
        -------
        bytes

        Examples
        --------
        >>> import json
        >>> json.loads(priors.export("stan.json", item="watch", n=10))["K"]
        12
        """
        given = {"item": item, "n": n, "mass": mass, "crowd_share": crowd_share, **keywords}
        if file == BUNDLE:
            for name, value in given.items():
                if value is not None:
                    raise BadInput.of_field(name, "does not go with a bundle, which holds the whole fit")
            return self._origin.bundle()
        files = [BUNDLE, *EXPORTS, *OWNERS_TABLES]
        if not isinstance(file, str) or file not in files:
            raise NotFound(f"There is no export {file!r}, only {', '.join(files)}.")
        if file in OWNERS_TABLES:
            return self._owners_table(file, checked(OWNERS_TABLES[file].query, given))
        query = checked(EXPORTS[file].query, given)
        # An item that is named twice is written twice.
        chosen = [self._fitted(name) for name in query.pop("item", self.served)]
        check_bins(len(chosen), query.get("edges"))
        try:
            return write_export(EXPORTS[file], chosen, query)
        except DrawsWithheld as withheld:
            return withheld.service.export(file, given)

    @public
    def save(self, file: str | os.PathLike[str]) -> None:
        """Save the fit as a bundle: one file for a paper's materials, which `crowdprior.load` opens.

        Parameters
        ----------
        file : path
            Such as "prices.zip". A file that is there is replaced, once the new one is whole.

        Examples
        --------
        >>> priors.save("copy.zip")
        >>> crowdprior.load("copy.zip") == priors
        True
        """
        if not isinstance(file, str | os.PathLike):
            raise BadInput.of_field("file", "must be a path", f"export({BUNDLE!r}) gives the bundle's bytes.")
        write_whole(file, self._origin.bundle())

    def _owners_table(self, file: str, query: Mapping[str, Any]) -> bytes:
        if self._origin.service:
            return self._origin.service.export(file, query)
        return b"".join(csv_blocks(file, self.served, self._origin, query))

    def _fitted(self, item: str) -> FittedItem:
        if not isinstance(item, str) or item not in self.served:
            raise NoSuchItem.among(item, self.served)
        return FittedItem(self.served[item], self._origin)

    def _chosen(self, item: Texts | None, query: Mapping[str, Any]) -> dict[str, FittedItem]:
        """Pick these items, or all. `query` is what will be asked of each, and may make too many bins."""
        names = checked(ChosenQuery, {"item": item}).get("item", self.served)
        chosen = {name: self._fitted(name) for name in names}
        check_bins(len(chosen), query.get("edges"))
        return chosen

"""Questions about a prior, each worked out on its draws and answered with an HDI."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from flask import Response
from marshmallow import Schema

from crowdprior.api import question_schemas as schemas
from crowdprior.api.plumbing import Blueprint, json_response, store
from crowdprior.api.sources import View, cacheable, on_fit, resolve, source_route
from crowdprior.dataset.study import Floats
from crowdprior.errors import BadInput
from crowdprior.priors import questions
from crowdprior.priors.rebinning import Binning
from crowdprior.priors.scale import Prior
from crowdprior.priors.stand_in import stand_in
from crowdprior.priors.summaries import distribution, estimate, interval, pooled

blueprint = Blueprint("questions", __name__, url_prefix="/v1/questions", description=__doc__)

# A row of values for each draw, and what to say of their columns.
Values = tuple[Floats, dict[str, Any]]


def _mean(prior: Prior, draws: Floats, binning: Binning) -> Values:
    return questions.expected_value(draws, binning.scale(prior)), {}


def _probability(prior: Prior, draws: Floats, binning: Binning, **ends: float) -> Values:
    return questions.probability(draws, binning.scale(prior), **ends), {}


def _quantiles(prior: Prior, draws: Floats, binning: Binning, p: list[float]) -> Values:
    return questions.quantiles(draws, binning.scale(prior), p), {"p": p}


def _bins(prior: Prior, draws: Floats, binning: Binning) -> Values:
    return binning.apply(prior, draws), {"bins": binning.bins(prior)}


@dataclass(frozen=True)
class Question:
    about: str
    values: Callable[..., Values]
    query: type[Schema]
    answer: type[Schema] = schemas.NumberAnswerSchema
    difference: type[Schema] = schemas.NumberDifferenceSchema
    summarise: Callable[[Floats, float], dict[str, Any]] = estimate


QUESTIONS = {
    "mean": Question("expected value", _mean, schemas.MeanQuery),
    "probability": Question("probability of a range", _probability, schemas.ProbabilityQuery),
    "quantiles": Question(
        "quantiles",
        _quantiles,
        schemas.QuantilesQuery,
        schemas.QuantilesAnswerSchema,
        schemas.QuantilesDifferenceSchema,
    ),
    "bins": Question(
        "probability of each bin, on other edges if given",
        _bins,
        schemas.BinsQuery,
        schemas.BinsAnswerSchema,
        schemas.BinsDifferenceSchema,
        distribution,
    ),
}


@source_route(blueprint, "/<source>/stand-in/<item:item>")
@blueprint.arguments(schemas.StandInQuery, location="query", as_kwargs=True)
@blueprint.response(200, schemas.StandInSchema)
@on_fit
def get_stand_in(fit_id: str, item: str, binning: Binning, mass: float, family: str | None = None) -> Response:
    """The continuous distribution that comes closest to the prior."""
    prior, draws = _load(fit_id, item)
    return json_response(_subject(prior) | stand_in(draws, binning.scale(prior), mass, family))


def _load(fit_id: str, item: str) -> tuple[Prior, Floats]:
    return store().results.prior(fit_id, item), pooled(store().results.draws(fit_id, item))


def _subject(prior: Prior) -> dict[str, Any]:
    return {field: prior[field] for field in ("item", "fit", "describes")}


def _ask(question: Question, fit_id: str, item: str, **query: Any) -> tuple[dict[str, Any], Floats, dict[str, Any]]:
    prior, draws = _load(fit_id, item)
    return _subject(prior), *question.values(prior, draws, **query)


def _answer(question: Question) -> View:
    @on_fit
    def view(fit_id: str, item: str, mass: float, **query: Any) -> Response:
        subject, values, columns = _ask(question, fit_id, item, **query)
        return json_response(subject | columns | question.summarise(values, mass))

    view.__doc__ = f"The {question.about}."
    return view


def _difference(question: Question) -> View:
    def view(source: str, item: str, mass: float, **query: Any) -> Response:
        other = {name.removeprefix("other_"): query.pop(name) for name in list(query) if name.startswith("other_")}
        other_source, other_item = other.pop("source", None), other.pop("item", item)
        fit_id, version = resolve(source)
        other_fit = fit_id if other_source is None else resolve(other_source)[0]
        if (other_fit, other_item) == (fit_id, item):
            raise BadInput(f"That is {item!r} minus itself. Name another in other_item or other_source.")
        first = _ask(question, fit_id, item, **query)
        second = _ask(question, other_fit, other_item, **query | {"binning": replace(query["binning"], **other)})
        may_change = other_source is not None and "@" not in other_source
        return cacheable(json_response(_subtract(first, second, mass)), source, version, may_change)

    view.__doc__ = f"The difference between two items or two fits in the {question.about}."
    return view


def _subtract(first: tuple[Any, ...], second: tuple[Any, ...], mass: float) -> dict[str, Any]:
    (subject, values, columns), (other, other_values, other_columns) = first, second
    if _places(columns) != _places(other_columns):
        raise BadInput(f"{subject['item']!r} and {other['item']!r} have different bins. Give edges that span both.")
    joint = subject["fit"] == other["fit"]
    differences = values - other_values if joint else questions.independent_difference(values, other_values)
    return (
        subject
        | columns
        | {
            "other": other,
            "joint": joint,
            "mean": (values.mean(axis=0) - other_values.mean(axis=0)).tolist(),
            "hdi": interval(differences, mass),
            "probability_greater": (differences > 0).mean(axis=0).tolist(),
        }
    )


def _places(columns: dict[str, Any]) -> list[Any]:
    """Bins are the same if their bounds are, or, having none, their labels."""
    bounds = [(bin["lower"], bin["upper"], bin["label"]) for bin in columns.get("bins", [])]
    return [label if lower is upper is None else (lower, upper) for lower, upper, label in bounds]


def _add_route(path: str, view: View, query: type[Schema], answer: type[Schema]) -> None:
    view.__name__ = f"get_{path.replace('/', '_')}"
    parsed = blueprint.arguments(query, location="query", as_kwargs=True)(blueprint.response(200, answer)(view))
    source_route(blueprint, f"/<source>/{path}/<item:item>")(parsed)


for _name, _question in QUESTIONS.items():
    _add_route(_name, _answer(_question), _question.query, _question.answer)
    _both = _question.query.from_dict(schemas.OtherQuery().fields)
    _add_route(f"difference/{_name}", _difference(_question), _both, _question.difference)

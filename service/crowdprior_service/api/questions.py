"""Questions about a prior, and comparisons of items, each answered with an interval."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypedDict

from flask import Response
from marshmallow import Schema, fields

from crowdprior.priors.asking import ASKED, Asked, answer
from crowdprior.priors.comparing.contrasts import Contrast
from crowdprior.priors.comparing.designs import ContrastQuery
from crowdprior.priors.planning.contrasts import PLANNED, ContrastPlan
from crowdprior.priors.priors import Priors
from crowdprior.priors.queries import AimQuery, ChosenQuery, OtherEndsQuery, about
from crowdprior.priors.questions import QUESTIONS, Question
from crowdprior.shapes import Difference
from crowdprior_service.api.access import for_readers, is_owner
from crowdprior_service.api.plumbing import Blueprint, View, download, store
from crowdprior_service.api.sources import SOURCE_PARAMETER, resolve, source_route

blueprint = Blueprint("questions", __name__, url_prefix="/v1/questions", description=__doc__)


class ByItem[Each](TypedDict):
    items: dict[str, Each]


class OtherQuery(OtherEndsQuery):
    other_item = fields.String(metadata=about("The item to subtract. By default the same one."))
    other_source = fields.String(metadata=about("Its fit's id, name or name@version. By default the same one."))


@cache
def _joined(*schemas: type[Schema]) -> type[Schema]:
    return type("".join(schema.__name__ for schema in schemas), schemas, {})


def _add_route(path: str, shape: Any, query: type[Schema], view: View, summary: str, **options: Any) -> None:
    view.__doc__ = summary
    # Flask allows no dot in an endpoint's name.
    source_route(blueprint, f"/<source>/{path}", shape, query=query, endpoint=path.replace(".", "_"), **options)(view)


def _add_for_design(path: str, shape: Any, query: type[Schema], ask: Callable[..., Any], summary: str) -> None:
    """Add a call on a fit's priors together: as JSON, as a table, and with its parameters in a body."""
    is_comparison = path.startswith(("difference/", "contrast/", "plan-contrast/"))

    def priors_of(fit_id: str) -> Priors:
        return store().results.priors(fit_id, with_answers=is_comparison and is_owner())

    def as_json(fit_id: str, **query: Any) -> Any:
        return ask(priors_of(fit_id), **query)

    def as_csv(fit_id: str, **query: Any) -> Response:
        priors = priors_of(fit_id)
        return download(priors.table(ask(priors, **query)).to_csv(), f"{path.replace('/', '-')}.csv", "text/csv")

    def from_body(source: str, **query: Any) -> Any:
        return as_json(resolve(source)[0], **query)

    _add_route(path, shape, query, as_json, summary)
    _add_route(f"{path}.csv", bytes, query, as_csv, f"{summary} As tidy CSV, with the factors.", media_type="text/csv")
    from_body.__doc__ = f"{summary} For parameters that are too long for an address."
    route = blueprint.call("POST", f"/<source>/{path}", shape, endpoint=f"post {path}", parameters=[SOURCE_PARAMETER])
    route(for_readers(blueprint.arguments(query, as_kwargs=True)(from_body)))


def _add_question(name: Any, asked: Asked) -> None:
    def of_one(fit_id: str, item: str, **query: Any) -> Any:
        return answer(name, store().results.item(fit_id, item), query)

    def of_all(priors: Priors, **query: Any) -> Any:
        return priors.ask(name, **query)

    _add_route(f"{name}/<item:item>", asked.shape, asked.query, of_one, f"The {asked.about}.")
    shape, query = ByItem[asked.shape], _joined(asked.query, ChosenQuery)  # type: ignore[name-defined]
    _add_for_design(name, shape, query, of_all, f"For every item, the {asked.about}.")


def _add_comparisons(name: Any, question: Question) -> None:
    def other_priors(priors: Priors, query: dict[str, Any]) -> Priors:
        if "other_source" not in query:
            return priors
        other_id, _ = resolve(query.pop("other_source"))
        return priors if other_id == priors.source else store().results.priors(other_id, with_answers=is_owner())

    def of_one(fit_id: str, item: str, **query: Any) -> Difference:
        priors = store().results.priors(fit_id, with_answers=is_owner())
        other = other_priors(priors, query)[query.pop("other_item", item)]
        return priors[item].minus(other, name, **query)

    def of_all(priors: Priors, **query: Any) -> Any:
        other = other_priors(priors, query)
        return priors.minus(other[query.pop("other_item")] if "other_item" in query else other, name, **query)

    def contrast(priors: Priors, **query: Any) -> Contrast:
        return priors.contrast(name, **query)

    path, query = f"difference/{name}", _joined(question.query, OtherQuery)
    summary = f"difference between two items or two fits in the {question.about}."
    _add_route(f"{path}/<item:item>", Difference, query, of_one, f"The {summary}")
    _add_for_design(path, ByItem[Difference], _joined(query, ChosenQuery), of_all, f"For every item, the {summary}")
    summary = f"A contrast across items, by a factor or by weights, in the {question.about}."
    _add_for_design(f"contrast/{name}", Contrast, _joined(question.query, ContrastQuery), contrast, summary)


def _add_contrast_plan(name: Any, question: Question) -> None:
    def plan(priors: Priors, **query: Any) -> ContrastPlan:
        return priors.plan_contrast(name, **query)

    summary = f"The size, interval and power of a larger study, for a contrast in the {question.about}."
    query = _joined(question.query, ContrastQuery, AimQuery)
    _add_for_design(f"plan-contrast/{name}", ContrastPlan, query, plan, f"{summary} It needs read-write access.")


for _name, _question in PLANNED.items():
    _add_contrast_plan(_name, _question)
for _name, _asked in ASKED.items():
    _add_question(_name, _asked)
for _name, _question in QUESTIONS.items():
    _add_comparisons(_name, _question)

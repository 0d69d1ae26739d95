"""Questions about a prior, each worked out on its draws and answered with an HDI."""

from typing import Any

from marshmallow import fields

from crowdprior.priors.queries import OtherEndsQuery, StandInQuery, about
from crowdprior.priors.questions import QUESTIONS, Question
from crowdprior.priors.stand_in import StandIn
from crowdprior.shapes import Answer, Difference
from crowdprior_service.api.plumbing import Blueprint, store
from crowdprior_service.api.sources import resolve, source_route

blueprint = Blueprint("questions", __name__, url_prefix="/v1/questions", description=__doc__)


class OtherQuery(OtherEndsQuery):
    other_item = fields.String(metadata=about("The item to subtract. By default the same one."))
    other_source = fields.String(metadata=about("Its fit's id, name or name@version. By default the same one."))


@source_route(blueprint, "/<source>/stand-in/<item:item>", StandIn, query=StandInQuery)
def get_stand_in(fit_id: str, item: str, **query: Any) -> StandIn:
    """The continuous distribution that comes closest to the prior."""
    return store().results.prior(fit_id, item).stand_in(**query)


def _add_routes(name: str, question: Question) -> None:
    def ask(fit_id: str, item: str, **query: Any) -> Answer:
        return store().results.prior(fit_id, item).ask(name, **query)

    def subtract(fit_id: str, item: str, **query: Any) -> Difference:
        other = store().results.prior(resolve(query.pop("other_source", fit_id))[0], query.pop("other_item", item))
        return store().results.prior(fit_id, item).minus(other, name, **query)

    ask.__doc__ = f"The {question.about}."
    subtract.__doc__ = f"The difference between two items or two fits in the {question.about}."
    source_route(blueprint, f"/<source>/{name}/<item:item>", Answer, query=question.query, endpoint=name)(ask)
    rule, both = f"/<source>/difference/{name}/<item:item>", question.query.from_dict(OtherQuery().fields)
    source_route(blueprint, rule, Difference, query=both, endpoint=f"{name}_difference")(subtract)


for _name, _question in QUESTIONS.items():
    _add_routes(_name, _question)

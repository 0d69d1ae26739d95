"""Bayes' rule, forwards and backwards, on a served prior or on plain numbers."""

from typing import Any

import numpy as np
from marshmallow import ValidationError, fields, validates_schema

from crowdprior.priors import asking
from crowdprior.priors.bayes import BayesQuery, Solution, solve, weights
from crowdprior.priors.queries import about
from crowdprior_service.api.access import for_readers
from crowdprior_service.api.plumbing import Blueprint, store
from crowdprior_service.api.sources import resolve

blueprint = Blueprint("bayes", __name__, url_prefix="/v1/bayes", description=__doc__)


class PriorOrSource(fields.Field[str | list[float]]):
    def __init__(self, description: str) -> None:
        literal = {"type": "array", "items": {"type": "number", "minimum": 0}, "minItems": 1}
        super().__init__(metadata=about(description) | {"anyOf": [literal, {"type": "string", "pattern": "./."}]})

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> str | list[float]:
        if isinstance(value, list):
            literal: Any = weights().deserialize(value)
            if not any(literal):
                raise ValidationError("Some bin must have more than 0.")
            return literal
        if not isinstance(value, str) or "/" not in value:
            raise ValidationError('Give a number per bin, or a served prior as "name@version/item" or "fit/item".')
        return value


class BayesRequestSchema(BayesQuery):
    prior = PriorOrSource('A weight per bin, on any scale, or a served prior such as "prices@2/watch".')
    posterior = PriorOrSource("In place of prior, to run backwards. Odds of 3 to 1 are [3, 1].")

    @validates_schema
    def check_direction(self, request: dict[str, Any], **kwargs: Any) -> None:
        if ("prior" in request) == ("posterior" in request):
            raise ValidationError("Give either prior, or posterior to run backwards.")
        if isinstance(request.get("prior", request.get("posterior")), list) and "edges" in request:
            raise ValidationError("Only a served prior has bins that can be cut anew.", "edges")


@blueprint.call("POST", "", Solution)
@for_readers
@blueprint.arguments(BayesRequestSchema)
def apply_bayes(query: dict[str, Any]) -> Solution:
    """The posterior from a prior and a likelihood, or the prior that a posterior implies."""
    forwards = "prior" in query
    if isinstance(given := query.pop("prior" if forwards else "posterior"), list):
        return solve(np.array([given]) / sum(given), None, forwards, query)
    source, _, item = given.partition("/")
    return asking.apply_bayes(store().results.item(resolve(source)[0], item), query, forwards)

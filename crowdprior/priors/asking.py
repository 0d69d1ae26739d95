"""Everything that can be asked of one item, and so of all at once, and the answers as a table."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from marshmallow import Schema

from crowdprior import limits
from crowdprior.priors import planning, queries, stand_in
from crowdprior.priors.prior import Prior
from crowdprior.priors.questions import QUESTIONS
from crowdprior.priors.tables import Row, TidyTable, estimate_rows
from crowdprior.shapes import Answer


class Asked(NamedTuple):
    about: str
    query: type[Schema]
    shape: Any
    answer: Callable[..., Any]
    most_items: int = limits.ITEMS


def _estimated(name: str) -> Asked:
    question = QUESTIONS[name]
    return Asked(question.about, question.query, Answer, lambda prior, **query: prior.ask(name, **query))


ASKED = {
    **{name: _estimated(name) for name in QUESTIONS},
    "plan": Asked("interval that a study of another size should give", queries.PlanQuery, planning.Plan, Prior.plan),
    "stand-in": Asked(
        "continuous distribution that can take the prior's place",
        queries.StandInQuery,
        stand_in.StandIn,
        Prior.stand_in,
        limits.STAND_INS_PER_CALL,
    ),
}


def answer_table(priors: Mapping[str, Prior], answers: Mapping[str, Any]) -> TidyTable:
    """Make a tidy table of each item's answer, with its factors."""
    return TidyTable.of(
        ({"item": item, **row, "describes": answer["describes"], "fit": answer["fit"]}, priors[item].factors)
        for item, answer in answers.items()
        for row in _rows(answer)
    )


def _rows(answer: Mapping[str, Any]) -> Iterator[Row]:
    if "mean_width" in answer:
        return planning.rows(answer)
    return stand_in.rows(answer) if "family" in answer else estimate_rows(answer)

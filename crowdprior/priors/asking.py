"""Everything that can be asked of one item. Its parameters are checked, and the draws answer."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from marshmallow import Schema

from crowdprior import limits
from crowdprior.errors import BadInput
from crowdprior.priors import bayes, queries, stand_in
from crowdprior.priors.item import FittedItem
from crowdprior.priors.open_bins import for_each
from crowdprior.priors.origin import DrawsWithheld
from crowdprior.priors.planning.items import Plan, plan_heading, plan_item
from crowdprior.priors.planning.refusing import plans_or_causes
from crowdprior.priors.queries import checked
from crowdprior.priors.questions import QUESTIONS
from crowdprior.priors.reaches import with_reaches
from crowdprior.priors.summaries import distribution, estimate, pooled, robust_mean
from crowdprior.priors.what_was_asked import about_item, asked_of_item
from crowdprior.shapes import Answer, Floats

Query = Mapping[str, Any]
# From items with their reaches, and the rest of a checked query, to each one's answer.
type Answering = Callable[[Sequence[FittedItem], Query], list[Any]]


class DrawnAnswer(NamedTuple):
    """A question's answer on each draw, before it is summarised."""

    # The item, and the levels `p` or the `bins` if the answer has a number for each.
    heading: dict[str, Any]
    # (draw), (draw, level) or (draw, bin)
    values: Floats
    # Of the HDI that was asked for.
    mass: float


def check_question(question: object, known: Mapping[str, Any]) -> None:
    if not isinstance(question, str) or question not in known:
        raise BadInput(f"There is no question {question!r:.80}, only {', '.join(known)}.")


def on_each_draw(item: FittedItem, question: str, query: Query) -> DrawnAnswer:
    """Answer one of QUESTIONS on each draw."""
    check_question(question, QUESTIONS)
    parameters = checked(QUESTIONS[question].query, query)
    mass = parameters.pop("mass")
    heading: dict[str, Any] = {**item.subject, "rests_on": item.rests_on}
    if question == "bins":
        binned = item.on_bins(**parameters)
        return DrawnAnswer(heading | {"bins": binned.bins}, pooled(binned.chains()), mass)
    line, chains = item.on_line()
    if "p" in parameters:
        heading["p"] = parameters["p"]
    return DrawnAnswer(heading, QUESTIONS[question].values(line, pooled(chains), **parameters), mass)


def estimated(question: str, item: FittedItem, query: Query) -> Answer:
    """Answer one of QUESTIONS with the mean over the draws, and its HDI."""
    heading, values, mass = on_each_draw(item, question, query)
    summary: Any = distribution(values, mass) if question == "bins" else estimate(values, mass)
    if question == "quantiles":
        # One draw in a thousand may put the median on an absurd number that somebody typed.
        summary["mean"] = robust_mean(values).tolist()
    return with_arrays({**asked_of_item(item, question, query), **heading, **summary})


def find_stand_in(item: FittedItem, query: Query) -> stand_in.StandIn:
    """Find a continuous distribution that can take the prior's place."""
    heading: Any = asked_of_item(item, "stand-in", query)
    line, chains = item.on_line()
    return stand_in.stand_in(heading, pooled(chains), line, **query, on_values=item.rests_on == "values")


def plan_studies(items: Sequence[FittedItem], query: Query) -> list[Any]:
    """Take each item for a pilot, and plan a study of another size."""
    plans = plans_or_causes(items, lambda item: plan_item(item, query))
    return [plan_heading(item, query) | plan for item, plan in zip(items, plans, strict=True)]


def for_each_item(answer_one: Callable[[FittedItem, Query], Any]) -> Answering:
    return lambda items, query: for_each(items, lambda item: answer_one(item, query))


def apply_bayes(item: FittedItem, query: Query, forwards: bool) -> bayes.Solution:
    """Apply Bayes' rule to each draw."""
    parameters = checked(bayes.BayesQuery, query)
    (item,), _ = with_reaches([item], parameters)
    binned = item.on_bins(parameters.get("edges"))
    given: Any = {**about_item(item, "bins", parameters), "bins": binned.bins}
    try:
        return with_arrays(bayes.solve(pooled(binned.chains()), given, forwards, parameters))
    except DrawsWithheld as withheld:
        return withheld.service.bayes(item.name, parameters, forwards)


def answer(question: str, item: FittedItem, query: Query) -> Any:
    """Answer one of ASKED for one item."""
    return answers(question, [item], query)[item.name]


def answers(question: str, items: Sequence[FittedItem], query: Query) -> dict[str, Any]:
    """Answer one of ASKED for each of these items, which are of one fit."""
    asked = ASKED[question]
    names = [item.name for item in items]
    query = checked(asked.query, query)
    items, parameters = with_reaches(items, query)
    try:
        found = asked.answer(items, parameters)
    except DrawsWithheld as withheld:
        return withheld.service.ask(question, {**query, "item": names})["items"]
    return dict(zip(names, found, strict=True))


def with_arrays(value: Any) -> Any:
    """Turn each list of numbers in an answer into an array."""
    if isinstance(value, dict):
        return {field: with_arrays(inner) for field, inner in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], int | float):
        return np.array(value)
    if isinstance(value, list):
        return [with_arrays(inner) for inner in value]
    return value


class Asked(NamedTuple):
    about: str
    query: type[Schema]
    shape: Any
    answer: Answering
    most_items: int = limits.ITEMS


ASKED = {
    name: Asked(question.about, question.query, Answer, for_each_item(partial(estimated, name)))
    for name, question in QUESTIONS.items()
}
ASKED["plan"] = Asked("size, interval and power of a larger study", queries.PlanQuery, Plan, plan_studies)
ASKED["stand-in"] = Asked(
    "continuous distribution that can take the prior's place",
    queries.StandInQuery,
    stand_in.StandIn,
    for_each_item(find_stand_in),
    limits.STAND_INS_PER_CALL,
)

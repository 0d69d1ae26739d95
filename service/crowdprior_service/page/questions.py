"""Ask a fit's priors a question, contrast its items, or plan a study from it."""

import re
from typing import Any

from flask import Blueprint, request

from crowdprior.errors import Refused
from crowdprior.priors.asking import check_question
from crowdprior.priors.comparing.designs import factor_levels
from crowdprior.priors.comparing.sums import DifferentBins
from crowdprior.priors.planning.contrasts import PLANNED
from crowdprior.priors.planning.sizing import aim_in_words
from crowdprior.priors.priors import Priors
from crowdprior.priors.queries import AimQuery, checked
from crowdprior.priors.questions import QUESTIONS
from crowdprior.priors.tables import all_keys
from crowdprior.priors.what_was_asked import quantity
from crowdprior_service.api.access import for_readers, is_owner
from crowdprior_service.api.plumbing import download, store
from crowdprior_service.api.sources import resolve
from crowdprior_service.page.answer_rows import reaches_in_words, rows_of
from crowdprior_service.page.reach_fields import reach_fields, reaches_given
from crowdprior_service.page.rendering import render
from crowdprior_service.page.wording import in_page_words

blueprint = Blueprint("questions", __name__)

ROWS_SHOWN = 500
LABELS = {
    "p": "Levels",
    "edges": "Other edges",
    "at_least": "At least",
    "at_most": "At most",
    "participants": "Participants",
    "width": "Width",
    "power": "Power",
    "effect": "Effect",
    "lowest": "Reach",
    "highest": "Reach",
}
# The library's words for a program's parameters, and the form's.
FORM_WORDS = {
    r"^The request: ": "",
    r"Give at_least, at_most or both": "Fill in At least, At most or both",
    r"above at_most": "above At most",
    r"^edges must": "Other edges must",
    r"^other_level must be another level": "Choose two different levels",
    r"^weights: Give one for each item.*": "Choose two different items.",
    r"^over needs": "To generalise over items it needs",
    r"^by has": "“Also for each” has",
    r"Leave it out, by naming the others in item\.": "Contrast two other items instead.",
    r"Say so with (lowest|highest).*? of the bins file\.": "Fill these in under “Open bins”, above.",
}
Query = dict[str, Any]


@blueprint.get("/questions/<source>/<any(ask, contrast, plan, 'plan-contrast'):kind>")
@for_readers
def show(source: str, kind: str) -> Any:
    """Show a form, and once it is sent the answer. A refusal stands beside the form, to be mended there."""
    fit_id, pinned = resolve(source)
    priors = store().results.priors(fit_id, with_answers=is_owner())
    items = store().results.items(fit_id)
    fields = reach_fields(items)
    answer = refusal = None
    if "question" in request.args:
        try:
            question: Any = request.args["question"]
            check_question(question, PLANNED if "plan" in kind else QUESTIONS)
            # The page calls every HDI a 95% one.
            query = _filled(*(name for name in QUESTIONS[question].query().fields if name != "mass"))
            query |= reaches_given(fields, request.args)
            found = _found(priors, kind, question, query)
            if "csv" in request.args:
                return download(priors.table(found).to_csv(), f"{kind}-{question}.csv".removeprefix("ask-"), "text/csv")
            answer = _shown(found, kind, question, query)
        except Refused as error:
            refusal = error
    levels_of = factor_levels({item.name: item.factors for item in items})
    factors = {factor: levels for factor, levels in levels_of.items() if len(levels) > 1}
    page = render(
        "questions.html",
        source=pinned,
        kind=kind,
        items=list(priors),
        are_numbers=[item.is_on_line for item in items],
        factors=factors,
        # A condition or a group has few levels, and comes after the item's own name.
        first_factor=min(reversed(factors), key=lambda factor: len(factors[factor]), default=""),
        reach_fields=fields,
        filled=_filled(*(name for name in request.args if name != "mass")),
        answer=answer,
        refusal=refusal and _in_form_words(refusal),
    )
    return page, refusal.status if refusal else 200


def _found(priors: Priors, kind: str, question: Any, query: Query) -> Any:
    if kind == "ask":
        return priors.ask(question, **query, **_filled("item"))
    if kind == "contrast":
        return _contrast(priors, question, query)
    if kind == "plan-contrast":
        return priors.plan_contrast(question, **query, **_design(), **_aim())
    # With no range, this would plan for the expected value.
    checked(QUESTIONS[question].query, query)
    return priors.ask("plan", **query, **_filled("item"), **_aim())


def _contrast(priors: Priors, question: Any, query: Query) -> Any:
    """Work out the contrast. Where the items have different bins, as categories often do, give each its own."""
    design = _design()
    try:
        return priors.contrast(question, **query, **design)
    except DifferentBins:
        factors = all_keys(prior.factors for prior in priors.values())
        other_factors = [factor for factor in factors if factor != design.get("factor")]
        if "factor" not in design or not other_factors:
            raise
    design["by"] = other_factors
    return priors.contrast(question, **query, **design)


def _shown(found: Any, kind: str, question: str, query: Query) -> dict[str, Any]:
    rows = rows_of(found)
    parameters = checked(QUESTIONS[question].query, query)
    asked = found.get("asked", f"{quantity(question, parameters)}.")
    if kind == "plan":
        asked += f" Planned: {aim_in_words(parameters | checked(AimQuery, _aim()))}."
    return {
        "asked": asked,
        "reaches": reaches_in_words(found) if "reaches" in found else [],
        "headings": all_keys(row.numbers for row in rows),
        "rows": rows[:ROWS_SHOWN],
        "total": len(rows),
        "left_out": found.get("left_out"),
        "note": found.get("note"),
    }


def _in_form_words(refusal: Refused) -> str:
    detail = in_page_words(refusal, LABELS).detail
    for pattern, words in FORM_WORDS.items():
        detail = re.sub(pattern, words, detail)
    return detail


def _design() -> Query:
    """Read what to contrast: two levels of the chosen factor, or else two items."""
    factor = request.args.get("factor")
    if not factor:
        return {"item": [request.args.get(name, "") for name in ("item", "other_item")], "weights": "1,-1"}
    own = {name: request.args.get(f"{name}:{factor}") for name in ("level", "other_level", "by", "over")}
    return {"factor": factor} | {name: value for name, value in own.items() if value}


def _aim() -> Query:
    return _filled(*AimQuery().fields)


def _filled(*names: str) -> Query:
    return {name: request.args[name] for name in names if request.args.get(name, "").strip()}

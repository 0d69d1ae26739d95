"""Ask a fit's priors a question, contrast its items, or plan a study from it."""

from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, request

from crowdprior.errors import BadInput, Refused
from crowdprior.priors.asking import ASKED
from crowdprior.priors.comparing.designs import factor_levels
from crowdprior.priors.priors import Priors
from crowdprior_service.api.access import for_readers, is_owner
from crowdprior_service.api.plumbing import store
from crowdprior_service.api.sources import resolve
from crowdprior_service.page.rendering import render

blueprint = Blueprint("questions", __name__)

ROWS_SHOWN = 500
# The CSV has these too. The page says them otherwise, or has no need to.
HIDDEN_COLUMNS = ("fit", "hdi_mass", "mass", "bin", "lower", "upper", "items", "items_left_out", "basis", "note")
Query = dict[str, Any]


@blueprint.get("/questions/<source>/<any(ask, contrast, plan):kind>")
@for_readers
def show(source: str, kind: str) -> Any:
    """Show a form, and once it is sent the answer. A refusal stands beside the form, to be mended there."""
    fit_id, pinned = resolve(source)
    priors = store().results.priors(fit_id, with_answers=is_owner())
    answer = refusal = None
    if "question" in request.args:
        try:
            answer = _answer(priors, pinned, kind == "contrast")
        except Refused as error:
            refusal = error
    factors = factor_levels({item: prior.factors for item, prior in priors.items()})
    page = render(
        "questions.html",
        source=pinned,
        kind=kind,
        items=list(priors),
        factors={factor: levels for factor, levels in factors.items() if len(levels) > 1},
        answer=answer,
        refusal=refusal,
    )
    return page, refusal.status if refusal else 200


def _answer(priors: Priors, source: str, is_contrast: bool) -> dict[str, Any]:
    question: Any = request.args["question"]
    if question not in ASKED:
        raise BadInput(f"There is no question {question!r}.")
    # The page calls every HDI a 95% one.
    query = _filled(*(name for name in ASKED[question].query().fields if name != "mass"))
    query |= _design() if is_contrast else _filled("item")
    found: Any = priors.contrast(question, **query) if is_contrast else priors.ask(question, **query)
    table = priors.table(found)
    return {
        "about": ASKED[question].about,
        "columns": {name: at for at, name in enumerate(table.columns) if name not in HIDDEN_COLUMNS},
        "rows": table.rows[:ROWS_SHOWN],
        "total": len(table.rows),
        "left_out": found.get("left_out"),
        "note": found.get("note"),
        "csv": f"/v1/questions/{source}/{'contrast/' * is_contrast}{question}.csv?{urlencode(query, doseq=True)}",
    }


def _design() -> Query:
    """Read what to contrast: two levels of the chosen factor, or else two items."""
    if factor := request.args.get("factor"):
        own = {name: request.args.get(f"{name}:{factor}") for name in ("level", "other_level", "by", "over")}
        return {"factor": factor} | {name: value for name, value in own.items() if value}
    return {"item": [request.args.get(name, "") for name in ("item", "other_item")], "weights": "1,-1"}


def _filled(*names: str) -> Query:
    return {name: request.args[name] for name in names if request.args.get(name, "").strip()}

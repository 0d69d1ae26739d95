"""Any answer about priors, as a tidy table with the items' factors."""

from collections.abc import Iterator, Mapping
from typing import Any

from crowdprior.errors import BadInput
from crowdprior.priors import planning, stand_in
from crowdprior.priors.tables import Row, TidyTable, estimate_rows
from crowdprior.shapes import ServedPrior

Json = Mapping[str, Any]


def answer_table(answers: Any, priors: Mapping[str, ServedPrior]) -> TidyTable:
    """Make a table of a contrast, or of the answer about one item or several. `priors` lend their factors."""
    if isinstance(answers, Mapping) and "each" in answers:
        return TidyTable.of(_contrast_rows(answers))
    entries = []
    for answer in _by_item(answers):
        factors = priors[answer["item"]].get("factors", {}) if answer["item"] in priors else {}
        for row in _rows(answer):
            about = {name: answer[name] for name in ("describes", "fit", "basis", "note") if name in answer}
            entries.append(({"item": answer["item"], **row, **about}, factors))
    return TidyTable.of(entries)


def _by_item(answers: Any) -> list[Json]:
    """List the answers, each of which names its item."""
    match answers:
        case {"items": Mapping() as by_item}:
            return [each for answer in by_item.values() for each in _by_item(answer)]
        case list() | tuple():
            return [each for answer in answers for each in _by_item(answer)]
        case {"solved_for": _, "served": Mapping() as subject}:
            return [{**subject, **answers}]
        case {"item": _, "describes": _, "fit": _}:
            return [answers]
    advice = "Give what a question gave, such as priors.ask('mean') or prior.mean(), or nothing for the priors' bins."
    raise BadInput.of_field("answers", "is not an answer about a fit's items", advice)


def _rows(answer: Json) -> Iterator[Row]:
    if "mean_width" in answer:
        return planning.rows(answer)
    if "family" in answer:
        return stand_in.rows(answer)
    return estimate_rows(answer)


def _contrast_rows(contrast: Json) -> Iterator[tuple[Row, Mapping[str, str]]]:
    """Give the contrast over all items, whose factors are empty, and then each part."""
    for part in (contrast, *contrast["each"]):
        counts = {"items": len(part["weights"]), "items_left_out": len(contrast["left_out"])}
        for row in estimate_rows({**contrast, **part}):
            about = {"fit": contrast["fit"], "over": part["over"], "basis": contrast["basis"], "note": contrast["note"]}
            yield {**row, **counts, **about}, part["by"]

"""Any answer about priors, as a tidy table: its numbers, then what was asked, and then the items' factors."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from crowdprior.errors import BadInput
from crowdprior.priors import stand_in
from crowdprior.priors.open_bins import ENDS
from crowdprior.priors.tables import Row, TidyTable, estimate_rows
from crowdprior.priors.what_was_asked import reach_in_words
from crowdprior.shapes import ServedPrior

Json = Mapping[str, Any]
# Every plan has these columns, which are empty where it was refused.
PLAN_COLUMNS = ("participants", "mean_width", "mass", "pilot_participants", "pilot_mean_width")
MORE_PLAN_COLUMNS = (
    "participants_per_item",
    "pilot_mean",
    "effect",
    "power",
    "wanted_width",
    "wanted_power",
    "refused",
)
ASKED_COLUMNS = ("question", "at_least", "at_most", "unit", "factor", "level", "other_level")


def answer_table(answers: Any, priors: Mapping[str, ServedPrior]) -> TidyTable:
    """Make a table of a contrast, or of the answer about one item or several. `priors` lend their factors."""
    if isinstance(answers, Mapping) and "each" in answers:
        return TidyTable.of(_contrast_rows(answers))
    entries = []
    for answer in _by_item(answers):
        factors = priors[answer["item"]].get("factors", {}) if answer["item"] in priors else {}
        about = _picked(answer, ("describes", "fit", "basis", "note")) | _what_was_asked(answer)
        for row in _rows(answer):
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


def _rows(answer: Json) -> Iterable[Row]:
    if "mean_width" in answer or "refused" in answer:
        return [dict.fromkeys(PLAN_COLUMNS) | _picked(answer, PLAN_COLUMNS + MORE_PLAN_COLUMNS)]
    if "family" in answer:
        return stand_in.rows(answer)
    if answer.get("question") == "probability" and "basis" not in answer:
        # `mean` is the column that all questions share, so that their tables can be stacked.
        return [{"probability": row["mean"], **row} for row in estimate_rows(answer)]
    return estimate_rows(answer) if "hdi" in answer else []


def _what_was_asked(answer: Json) -> Row:
    row = _picked(answer, ASKED_COLUMNS) | _picked(answer.get("reach", {}), ENDS)
    if "other" in answer:
        other = answer["other"]
        of_other = _picked(other, ("item", "fit", "unit")) | _picked(other.get("reach", {}), ENDS)
        row |= {f"other_{name}": value for name, value in of_other.items()}
    return row | _picked(answer, ("asked",))


def _contrast_rows(contrast: Json) -> Iterator[tuple[Row, Mapping[str, str]]]:
    """Give the contrast over all items, whose factors are empty, and then each part."""
    reaches = contrast.get("reaches", {})
    for part in (contrast, *contrast["each"]):
        weights = part["weights"]
        about = {"items": len(weights), "items_left_out": len(contrast["left_out"]), "fit": contrast["fit"]}
        about |= {"over": part.get("over"), **_picked(contrast, ("basis", "note")), **_what_was_asked(contrast)}
        about["weights"] = "; ".join(f"{item}: {weight:.6g}" for item, weight in weights.items())
        if reaches:
            about["reaches"] = "; ".join(
                f"{item}: {reach_in_words(reaches[item])}" for item in weights if item in reaches
            )
        for row in _rows(part):
            yield {**row, **about}, part["by"]


def _picked(fields: Json, names: Iterable[str]) -> Row:
    return {name: fields[name] for name in names if name in fields}

"""An answer as the page's table: what each row is about comes first, so that a narrow screen shows it."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from crowdprior.errors import quoted
from crowdprior.priors.tables import estimate_rows
from crowdprior.priors.what_was_asked import reach_in_words

Json = Mapping[str, Any]
HEADINGS = {
    "mean": "estimate",
    "probability": "probability",
    "hdi_lower": "95% HDI from",
    "hdi_upper": "to",
    "probability_greater": "probability above 0",
    "participants": "participants",
    "participants_per_item": "for each item",
    "mean_width": "HDI's width",
    "effect": "effect",
    "power": "power",
}


class AnswerRow(NamedTuple):
    label: str
    remark: str
    # By heading. Empty for a plan that was refused, whose remark says why.
    numbers: dict[str, float]


def rows_of(found: Json) -> list[AnswerRow]:
    """Give the rows of a contrast, of its plan, or of the answers about several items."""
    if "items" in found:
        return [row for item, answer in found["items"].items() for row in _rows(item, answer)]
    whole = "all items" if found["each"] else ""
    parts = [(", ".join(part["by"].values()) or whole, part) for part in (found, *found["each"])]
    return [row for label, part in parts for row in _rows(label, part)]


def reaches_in_words(contrast: Json) -> list[str]:
    """Say how far a contrast took its open bins to go, with the items together that have the same reach."""
    items_by_words: dict[str, list[str]] = {}
    for item, reach in contrast["reaches"].items():
        items_by_words.setdefault(reach_in_words(reach), []).append(item)
    return [f"{quoted(items)} {words}" for words, items in items_by_words.items()]


def _rows(label: str, answer: Json) -> Iterator[AnswerRow]:
    if "refused" in answer:
        yield AnswerRow(label, f"No plan. {answer['refused']}", {})
    elif "mean_width" in answer:
        pilot = f"{answer['pilot_participants']:,} in the pilot, with a width of {answer['pilot_mean_width']:.4g}"
        yield AnswerRow(label, _joined(_remark(answer), pilot), _numbers(answer))
    elif "hdi" in answer:
        remark = _remark(answer)
        for row in estimate_rows(answer):
            level = f"{100 * row['p']:.12g}%" if "p" in row else ""
            yield AnswerRow(_joined(label, level, row.get("label", "")), remark, _numbers(row))
            remark = ""


def _remark(answer: Json) -> str:
    if "item" not in answer:
        return "over items too" if answer["over"] == "items" else ""
    guesses = "best guesses" if answer["describes"] == "best_guesses" else ""
    return _joined(answer.get("unit", ""), reach_in_words(answer.get("reach", {})), guesses)


def _numbers(fields: Json) -> dict[str, float]:
    return {heading: fields[name] for name, heading in HEADINGS.items() if name in fields}


def _joined(*texts: str) -> str:
    return ", ".join(filter(None, texts))

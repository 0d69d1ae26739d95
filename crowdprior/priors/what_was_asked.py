"""What an answer says of its question, as fields and as a sentence, so that a saved one can be understood alone."""

from collections.abc import Mapping, Sequence
from typing import Any

from crowdprior.errors import quoted
from crowdprior.priors.item import FittedItem
from crowdprior.priors.open_bins import ENDS
from crowdprior.shapes import Reach

Parameters = Mapping[str, Any]
# A sentence names this many of a contrast's items.
TERMS_SHOWN = 8
QUANTITIES = {
    "mean": "The expected value",
    "sd": "The standard deviation",
    "bins": "The probability of each bin",
    "stand-in": "A continuous stand-in",
}


def range_in(parameters: Parameters) -> dict[str, float]:
    """Pick out the ends of a probability's range."""
    return {name: parameters[name] for name in ("at_least", "at_most") if name in parameters}


def quantity(question: str, parameters: Parameters) -> str:
    """Name what a question asks for, as the beginning of a sentence."""
    if question == "quantiles":
        return f"The quantile at {', '.join(f'{100 * level:.12g}%' for level in parameters['p'])}"
    if question != "probability":
        return QUANTITIES[question]
    at_least, at_most = (parameters.get(name) for name in ("at_least", "at_most"))
    if at_most is None:
        return f"The probability of {at_least:.15g} or more"
    if at_least is None:
        return f"The probability of {at_most:.15g} or less"
    return f"The probability of at least {at_least:.15g} and at most {at_most:.15g}"


def reach_in_force(item: FittedItem, question: str, parameters: Parameters) -> Reach:
    """Give the reaches that this answer takes the item to have. A closed end has none."""
    if question == "bins" and "edges" not in parameters:
        return Reach()
    reach = item.reach
    for end in ENDS:
        if item.rests_on != "values" and not item.open_bin(end):
            reach.pop(end, None)
    return reach


def about_item(item: FittedItem, question: str, parameters: Parameters) -> dict[str, Any]:
    """Give the item's subject, with its unit and reach if it has any."""
    known = {"unit": item.unit, "reach": reach_in_force(item, question, parameters)}
    return {**item.subject, **{name: value for name, value in known.items() if value}}


def reach_in_words(reach: Reach) -> str:
    ends = [
        f"{direction} to {reach[end]:.15g}" for end, direction in zip(ENDS, ("down", "up"), strict=True) if end in reach
    ]
    return f"reaching {' and '.join(ends)}" if ends else ""


def asked_of_item(item: FittedItem, question: str, parameters: Parameters) -> dict[str, Any]:
    about = about_item(item, question, parameters)
    sentence = f"{quantity(question, parameters)} for {_item_in_words(about)}."
    return {**about, "question": question, **range_in(parameters), "asked": sentence}


def asked_of_difference(item: FittedItem, other: FittedItem, question: str, parameters: Parameters) -> dict[str, Any]:
    first = asked_of_item(item, question, parameters)
    second = about_item(other, question, parameters)
    sides = [_item_in_words(about) for about in (first, second)]
    if first["fit"] != second["fit"]:
        sides = [f"{side} in fit {about['fit']}" for side, about in zip(sides, (first, second), strict=True)]
    sentence = f"{quantity(question, parameters)} for {sides[0]} minus that for {sides[1]}."
    return {**first, "other": second, "asked": sentence}


def asked_of_contrast(
    items: Sequence[FittedItem],
    weights: Mapping[str, float],
    levels: Mapping[str, str],
    question: str,
    parameters: Parameters,
) -> dict[str, Any]:
    """`levels` has the `factor`, `level` and `other_level`, and is empty where the caller gave the weights."""
    sentence = quantity(question, parameters)
    if levels:
        sentence += f" where {levels['factor']} is {levels['level']!r} minus that where it is {levels['other_level']!r}"
        sentence += f", over {len(items):,} items" if len(items) > 2 else ""
    else:
        sentence += _weights_in_words(weights)
    heading: dict[str, Any] = {"question": question, **range_in(parameters), **levels}
    units = sorted({item.unit for item in items} - {""})
    if len(units) == 1:
        heading["unit"] = units[0]
        sentence += f" ({units[0]})"
    sentence += f". The items have different units: {quoted(units)}." if len(units) > 1 else "."
    reaches = {item.name: reach_in_force(item, question, parameters) for item in items}
    return {**heading, "reaches": {name: reach for name, reach in reaches.items() if reach}, "asked": sentence}


def _item_in_words(about: Mapping[str, Any]) -> str:
    remarks = ", ".join(filter(None, [about.get("unit"), reach_in_words(about.get("reach", {}))]))
    return f"{about['item']!r} ({remarks})" if remarks else repr(about["item"])


def _weights_in_words(weights: Mapping[str, float]) -> str:
    if sorted(weights.values()) == [-1, 1]:
        subtracted, added = sorted(weights, key=weights.__getitem__)
        return f" for {added!r} minus that for {subtracted!r}"
    terms = [f"{weight:+.6g} × {item!r}" for item, weight in weights.items()]
    if len(terms) > TERMS_SHOWN:
        terms[TERMS_SHOWN:] = [f"and {len(terms) - TERMS_SHOWN:,} more"]
    return f", added up as {' '.join(terms)}"

"""Cells that hold several values: JSON, or parts between separators."""

import contextlib
import re
from typing import Any

import orjson

from crowdprior.readers.formats.records import cell_text

# Finds a cell that may hold several values, in one text or in many that are joined by line breaks.
PACKED = re.compile(r"^ *[\[{]|\|", re.MULTILINE)


def decoded(text: str, separators: str = "") -> Any:
    """Give a cell's JSON, or its parts between the first of these separators that it has, or else its text."""
    stripped = text.strip()
    if stripped.startswith(("[", "{")):
        return _from_json(text)
    for separator in separators:
        if separator in stripped:
            # A last bar stands before a blank part, but a last comma only ends the list.
            if separator != "|":
                stripped = stripped.removesuffix(separator)
            return stripped.split(separator)
    return text


def parts_of(text: str, separators: str = "|") -> dict[str, str]:
    """Give each part of a cell under its name, or under its position from 1. Plain text is one part."""
    parts = decoded(text, separators)
    if isinstance(parts, list):
        parts = dict(enumerate(parts, 1))
    elif not isinstance(parts, dict):
        return {"1": text}
    if not parts:
        return {"1": ""}
    return {str(name): cell_text(part) for name, part in parts.items()}


def _from_json(text: str) -> Any:
    """Parse JSON, also in Python's single quotes. What is neither stays text."""
    for spelling in (text, text.replace("'", '"')):
        with contextlib.suppress(orjson.JSONDecodeError):
            return _inputs_by_name(orjson.loads(spelling))
    return text


def _inputs_by_name(parsed: Any) -> Any:
    """Undo jsPsych's dataAsArray. Inputs that share a name are told apart by their order."""
    if not isinstance(parsed, list) or not all(map(_is_input, parsed)):
        return parsed
    by_name = {cell_text(part["name"]): part["value"] for part in parsed}
    if len(by_name) == len(parsed):
        return by_name
    return [part["value"] for part in parsed]


def _is_input(part: Any) -> bool:
    return isinstance(part, dict) and "name" in part and "value" in part

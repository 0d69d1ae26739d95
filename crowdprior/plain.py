"""A caller's arguments as the plain values that JSON holds.

A call in this process and a call to a service both start from these, and so meet the same checks.
"""

import math
import os
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

from crowdprior import limits
from crowdprior.errors import BadInput

# Above this, a float no longer holds every whole number.
LARGEST_EXACT_FLOAT = 2**53
LARGEST_JSON_INTEGER = 2**63 - 1


def plain_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Turn arrays, Series and ranges into lists, and leave out whatever is None."""
    return {name: _plain(name, value) for name, value in fields.items() if value is not None}


def seconds(field: str, given: object) -> float:
    """Check a length of time."""
    if not isinstance(given, Real) or not float(given) >= 0:
        raise BadInput.of_field(field, "must be a number of seconds, 0 or more")
    return float(given)


def participant_ids(given: object) -> list[str]:
    """Give one id, or several, as text. Blanks, such as NaN in a DataFrame's column, name nobody."""
    if getattr(given, "ndim", 1) > 1:
        raise BadInput.of_field("exclude", "is a table", "Give the one column that has the participants' ids.")
    ids = _plain("exclude", given)
    if not isinstance(ids, list | dict):
        ids = [ids]
    return [_id_as_text(each) for each in ids if each not in (None, "nan")]


def _id_as_text(participant: object) -> str:
    if isinstance(participant, bool | list | dict):
        advice = "Give their ids, such as frame.participant[mask]."
        raise BadInput.of_field("exclude", f"holds {participant!r:.40}, which is no participant's id", advice)
    if isinstance(participant, float) and abs(participant) >= LARGEST_EXACT_FLOAT:
        advice = "Read the ids as text, with dtype=str."
        raise BadInput.of_field("exclude", f"holds the float {participant!r}, which has lost digits", advice)
    return str(participant)


def _plain(field: str, value: Any, depth: int = 0) -> Any:
    if depth > limits.JSON_NESTING:
        raise BadInput.of_field(field, f"is nested more than {limits.JSON_NESTING} deep")
    # NumPy's and pandas's own numbers and arrays.
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or type(value).__name__ == "NAType":
        return None
    if isinstance(value, float):
        # JSON has no infinity or NaN, so they go as text.
        return value if math.isfinite(value) else str(value)
    if isinstance(value, int):
        return value if abs(value) <= LARGEST_JSON_INTEGER else str(value)
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {str(name): _plain(field, inner, depth + 1) for name, inner in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return [_plain(field, inner, depth + 1) for inner in value]
    raise BadInput.of_field(field, f"cannot be a {type(value).__name__}", "Give text, a number, or a list of those.")

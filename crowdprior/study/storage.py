"""A study as the bytes of a stored dataset, and its content address.

One line of JSON holds the names, the bins and each item's count of answers per task. Then come each item's arrays,
task by task, first those of whole numbers and then the rest, as little-endian 64-bit numbers.
"""

import hashlib
import io
import json
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from crowdprior.bins import Bin
from crowdprior.study.scale import Scale
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import TASKS

# Their counts are one list. Any other task is counted only where an item has it, so a new one changes no id.
LISTED_TASKS = ("slider", "number", "comparison")
# By NumPy's code for the kind of number, in the order of storage: whole numbers, and then the rest.
STORED_TYPES = {"i": "<i8", "f": "<f8"}
BYTES_PER_NUMBER = 8


def dataset_id(content: bytes) -> str:
    """Hash a dataset's bytes. The readers put answers in one order, so equal studies have equal ones."""
    return hashlib.sha256(content).hexdigest()[:16]


def to_bytes(study: Study) -> bytes:
    """Write a study in the stored format."""
    header = {"participants": study.participants, "items": [_item_header(item) for item in study.items]}
    parts = [json.dumps(header, separators=(",", ":")).encode(), b"\n"]
    for item in study.items:
        for task, name, stored_type in _layout(item.tasks):
            array = getattr(item.answers[task], name)
            parts.append(_array_bytes(array, stored_type))
    return b"".join(parts)


def from_bytes(content: bytes) -> Study:
    """Read what `to_bytes` wrote."""
    stream = io.BytesIO(content)
    header = json.loads(stream.readline())
    items = [_read_item(item_header, stream) for item_header in header["items"]]
    return Study(tuple(header["participants"]), tuple(items))


def _layout(tasks: list[str]) -> Iterator[tuple[str, str, str]]:
    """Give the task, name and stored type of each array of an item with these tasks, in the order of storage."""
    empty_arrays = {task: TASKS[task]().arrays for task in tasks}
    for number_kind, stored_type in STORED_TYPES.items():
        for task in tasks:
            for name, empty_array in empty_arrays[task].items():
                if empty_array.dtype.kind == number_kind:
                    yield task, name, stored_type


def _item_header(item: Item) -> dict[str, Any]:
    counts = {task: len(answers) for task, answers in item.answers.items()}
    header: dict[str, Any] = {
        "name": item.name,
        "bins": [[bin.label, _bound(bin.lower), _bound(bin.upper)] for bin in item.scale.bins],
        "answers": [counts.get(task, 0) for task in LISTED_TASKS],
    }
    for task, count in counts.items():
        if task not in LISTED_TASKS:
            header[task] = count
    if item.scale.stated:
        header["scale"] = item.scale.stated
    if item.factors:
        header["factors"] = item.factors
    if item.scale.unit:
        header["unit"] = item.scale.unit
    if item.scale.reach:
        header["reach"] = [_bound(item.scale.lowest), _bound(item.scale.highest)]
    return header


def _bound(value: float | None) -> float | None:
    """Spell a bound in one way only: adding 0.0 turns 1 into 1.0, and −0.0 into 0.0."""
    return None if value is None else value + 0.0


def _array_bytes(array: np.ndarray, stored_type: str) -> bytes:
    if stored_type == STORED_TYPES["f"]:
        # Zero and NaN each have several bit patterns, which must not change the id.
        array = np.where(np.isnan(array), np.nan, array + 0.0)
    return array.astype(stored_type).tobytes()


def _read_item(header: dict[str, Any], stream: io.BytesIO) -> Item:
    """Read the item that this header describes, whose arrays come next in the stream."""
    bins = tuple(Bin(label, lower, upper) for label, lower, upper in header["bins"])
    lowest, highest = header.get("reach", (None, None))
    scale = Scale(bins, header.get("scale"), header.get("unit", ""), lowest, highest)
    counts = {task: header.get(task, 0) for task in TASKS}
    counts.update(zip(LISTED_TASKS, header["answers"], strict=True))
    tasks = [task for task in TASKS if counts[task]]

    # They begin empty, but with the right number of axes.
    arrays = {task: TASKS[task]().arrays for task in tasks}
    for task, name, stored_type in _layout(tasks):
        runs_over_bins = arrays[task][name].ndim == 2
        shape = (counts[task], len(scale)) if runs_over_bins else (counts[task],)
        content = stream.read(BYTES_PER_NUMBER * math.prod(shape))
        arrays[task][name] = np.frombuffer(content, stored_type).reshape(shape).copy()
    answers = {task: TASKS[task](**arrays[task]) for task in tasks}
    return Item(header["name"], scale, answers, header.get("factors", {}))

"""A study as the bytes of a stored dataset, and its content address.

One line of JSON holds the names, the bins and each item's count of answers per task. Then come each item's arrays,
task by task, first those of whole numbers and then the rest, as little-endian 64-bit numbers.
"""

import hashlib
import io
import json
from typing import Any

import numpy as np

from crowdprior.bins import Bin
from crowdprior.study.scale import Scale
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import TASKS

# Their counts are one list. Any other task is counted only where an item has it, so a new one changes no id.
LISTED_TASKS = ("slider", "number", "comparison")


def dataset_id(content: bytes) -> str:
    """Hash a dataset's bytes. The readers put answers in one order, so equal studies have equal ones."""
    return hashlib.sha256(content).hexdigest()[:16]


def to_bytes(study: Study) -> bytes:
    header = {"participants": study.participants, "items": [_describe(item) for item in study.items]}
    arrays = [array for item in study.items for array in _arrays(item)]
    return b"".join([json.dumps(header, separators=(",", ":")).encode(), b"\n", *arrays])


def from_bytes(content: bytes) -> Study:
    stream = io.BytesIO(content)
    header = json.loads(stream.readline())
    return Study(tuple(header["participants"]), tuple(_read_item(item, stream) for item in header["items"]))


def _describe(item: Item) -> dict[str, Any]:
    bins = [[bin.label, *(None if x is None else x + 0.0 for x in (bin.lower, bin.upper))] for bin in item.scale.bins]
    counts = {task: len(answers) for task, answers in item.answers.items()}
    listed = [counts.pop(task, 0) for task in LISTED_TASKS]
    stated = {name: value for name, value in {"scale": item.scale.stated, "factors": item.factors}.items() if value}
    return {"name": item.name, "bins": bins, "answers": listed} | counts | stated


def _arrays(item: Item) -> list[bytes]:
    arrays = [
        (x.dtype.kind, getattr(own, name)) for own in item.answers.values() for name, x in type(own)().arrays.items()
    ]
    # Zero and NaN each have several bit patterns, which must not change the id.
    floats = [np.where(np.isnan(x), np.nan, x + 0.0).astype("<f8") for kind, x in arrays if kind == "f"]
    return [x.tobytes() for x in [x.astype("<i8") for kind, x in arrays if kind == "i"] + floats]


def _read_item(described: dict[str, Any], stream: io.BytesIO) -> Item:
    scale = Scale(tuple(Bin(*bin) for bin in described["bins"]), described.get("scale"))
    counts = described | dict(zip(LISTED_TASKS, described["answers"], strict=True))
    arrays = {task: kind().arrays for task, kind in TASKS.items() if counts.get(task)}
    for kind in "if":
        for task, own in arrays.items():
            for name, array in own.items():
                if array.dtype.kind == kind:
                    shape = (counts[task], len(scale))[: array.ndim]
                    own[name] = np.frombuffer(stream.read(8 * np.prod(shape)), f"<{kind}8").reshape(shape).copy()
    answers = {task: TASKS[task](**own) for task, own in arrays.items()}
    return Item(described["name"], scale, answers, described.get("factors", {}))

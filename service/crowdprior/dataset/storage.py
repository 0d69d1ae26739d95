"""A dataset as bytes, in stored format 1, and its content address.

One line of JSON holds the names, the bins and each item's count of answers per task. Then come each item's arrays,
in the order of `_arrays`, as little-endian 64-bit numbers.
"""

import hashlib
import io
import json
from typing import Any

import numpy as np

from crowdprior.dataset.study import Bin, Comparisons, Dataset, Item, Numbers, Sliders

INT, FLOAT = "<i8", "<f8"


def dataset_id(dataset: Dataset) -> str:
    """The readers put answers in one order, so equal studies have equal bytes."""
    return hashlib.sha256(to_bytes(dataset)).hexdigest()[:16]


def to_bytes(dataset: Dataset) -> bytes:
    header = {"participants": dataset.participants, "items": [_describe(item) for item in dataset.items]}
    arrays = [array for item in dataset.items for array in _arrays(item)]
    return b"".join([json.dumps(header, separators=(",", ":")).encode(), b"\n", *arrays])


def from_bytes(content: bytes) -> Dataset:
    stream = io.BytesIO(content)
    header = json.loads(stream.readline())
    return Dataset(tuple(header["participants"]), tuple(_read_item(item, stream) for item in header["items"]))


def _describe(item: Item) -> dict[str, Any]:
    bins = [[bin.label, _bound(bin.lower), _bound(bin.upper)] for bin in item.bins]
    return {"name": item.name, "bins": bins, "answers": [len(answers) for answers in item.answers.values()]}


def _bound(value: float | None) -> float | None:
    return None if value is None else float(value) + 0.0


def _arrays(item: Item) -> list[bytes]:
    sliders, numbers, comparisons = item.sliders, item.numbers, item.comparisons
    ints = [sliders.participant, numbers.participant, numbers.bin]
    ints += [comparisons.participant, comparisons.chosen, comparisons.other]
    # Zero and NaN each have several bit patterns, which must not change the id.
    floats = [sliders.ratings + 0.0, np.where(np.isnan(numbers.value), np.nan, numbers.value + 0.0)]
    return [array.astype(INT).tobytes() for array in ints] + [array.astype(FLOAT).tobytes() for array in floats]


def _read_item(described: dict[str, Any], stream: io.BytesIO) -> Item:
    def read(dtype: str, count: int) -> np.ndarray:
        return np.frombuffer(stream.read(8 * count), dtype).copy()

    bins = tuple(Bin(*bin) for bin in described["bins"])
    sliders, numbers, comparisons = described["answers"]
    raters, givers, given = read(INT, sliders), read(INT, numbers), read(INT, numbers)
    compared = Comparisons(read(INT, comparisons), read(INT, comparisons), read(INT, comparisons))
    ratings = read(FLOAT, sliders * len(bins)).reshape(sliders, len(bins))
    values = read(FLOAT, numbers)
    return Item(described["name"], bins, Sliders(raters, ratings), Numbers(givers, given, values), compared)

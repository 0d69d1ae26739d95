"""A dataset as the two CSV files of our own layout. Reading them back gives the same dataset."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from crowdprior.dataset.escaping import escape
from crowdprior.dataset.study import Dataset, Item

RESPONSE_COLUMNS = ("participant", "item", "task", "bin", "other_bin", "value", "trial")
BIN_COLUMNS = ("item", "bin", "label", "lower", "upper")
# A number such as 1.234 gets a fourth decimal, so that nobody reads its point as a thousands mark.
_LIKE_THOUSANDS = re.compile(r"^-?[1-9][0-9]{0,2}\.[0-9]{3}$")


def responses_csv(dataset: Dataset) -> bytes:
    """The trial column is there only if someone gave an item's sliders more than once."""
    repeats = any(len(set(item.sliders.participant.tolist())) < len(item.sliders) for item in dataset.items)
    columns = RESPONSE_COLUMNS if repeats else RESPONSE_COLUMNS[:-1]
    names = [escape(name) for name in dataset.participants]
    return _csv(columns, (row[: len(columns)] for item in dataset.items for row in _answers(item, names)))


def bins_csv(dataset: Dataset) -> bytes:
    rows = (
        (escape(item.name), number, escape(bin.label), _number(bin.lower), _number(bin.upper))
        for item in dataset.items
        for number, bin in enumerate(item.bins, 1)
    )
    return _csv(BIN_COLUMNS, rows)


def _answers(item: Item, names: list[str]) -> Iterator[tuple[object, ...]]:
    name, sliders, numbers, comparisons = escape(item.name), item.sliders, item.numbers, item.comparisons
    trials: Counter[int] = Counter()
    for who, ratings in zip(sliders.participant.tolist(), sliders.ratings.tolist(), strict=True):
        trials[who] += 1
        for bin, rating in enumerate(ratings, 1):
            yield names[who], name, "slider", bin, "", _number(rating), trials[who]
    for who, bin, value in zip(numbers.participant, numbers.bin, numbers.value, strict=True):
        yield names[who], name, "number", bin + 1, "", _LIKE_THOUSANDS.sub(r"\g<0>0", _number(value)), ""
    for who, chosen, other in zip(comparisons.participant, comparisons.chosen, comparisons.other, strict=True):
        yield names[who], name, "comparison", chosen + 1, other + 1, "", ""


def _number(value: float | None) -> str:
    return "" if value is None or math.isnan(value) else repr(float(value)).removesuffix(".0")


def _csv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(rows)
    return text.getvalue().encode()

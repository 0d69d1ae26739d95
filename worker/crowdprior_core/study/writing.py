"""A study as the two CSV files of our own layout. Reading them back gives the same study."""

import math
import re
from collections import Counter
from collections.abc import Iterator

from crowdprior.escaping import csv_bytes, escape
from crowdprior_core.study.study import Study
from crowdprior_core.study.tasks import Sliders

RESPONSE_COLUMNS = ("participant", "item", "task", "bin", "other_bin", "value", "trial")
BIN_COLUMNS = ("item", "bin", "label", "lower", "upper")
# A typed number such as 1.234 gets a fourth decimal, so that nobody reads its point as a thousands mark.
_LIKE_THOUSANDS = re.compile(r"^-?[1-9][0-9]{0,2}\.[0-9]{3}$")


def responses_csv(study: Study) -> bytes:
    """Write the answers. The trial column is there only if someone gave an item's sliders more than once."""
    repeats = any(len(item[Sliders].who) < len(item[Sliders]) for item in study.items)
    columns = RESPONSE_COLUMNS if repeats else RESPONSE_COLUMNS[:-1]
    return csv_bytes(columns, (row[: len(columns)] for row in _rows(study)))


def bins_csv(study: Study) -> bytes:
    rows = (
        (escape(item.name), number, escape(bin.label), _number(bin.lower), _number(bin.upper))
        for item in study.items
        for number, bin in enumerate(item.scale.bins, 1)
    )
    return csv_bytes(BIN_COLUMNS, rows)


def _rows(study: Study) -> Iterator[tuple[object, ...]]:
    names = [escape(name) for name in study.participants]
    for item, answers in ((own, answers) for own in study.items for answers in own.answers.values()):
        name, (participant, cells), rated = escape(item.name), answers.to_cells(), isinstance(answers, Sliders)
        trials: Counter[int] = Counter()
        for who, bin, other, value, _ in zip(*(array.tolist() for array in (participant, *cells)), strict=True):
            trials[who] += rated and bin == 0
            text = _number(value) if rated else _LIKE_THOUSANDS.sub(r"\g<0>0", _number(value))
            yield names[who], name, answers.task, bin + 1 or "", other + 1 or "", text, trials[who] or ""


def _number(value: float | None) -> str:
    return "" if value is None or math.isnan(value) else repr(float(value)).removesuffix(".0")

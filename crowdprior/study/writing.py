"""A study as the two CSV files of our own layout. Reading them back gives the same study."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, compress
from typing import Any

from crowdprior.escaping import csv_bytes, escape
from crowdprior.study.study import Study
from crowdprior.study.tasks import Sliders

RESPONSE_COLUMNS = ("participant", "item", "task", "bin", "other_bin", "value", "level", "trial")
BIN_COLUMNS = ("item", "bin", "label", "lower", "upper")
# Before a factor's name, in the header of a bins file.
FACTOR = "factor:"
_NO_BIN: Any = ("", "", "", "")
# A typed number such as 1.234 gets a fourth decimal, so that nobody reads its point as a thousands mark.
_LIKE_THOUSANDS = re.compile(r"^-?[1-9][0-9]{0,2}\.[0-9]{3}$")


def responses_csv(study: Study) -> bytes:
    """Write the answers, with a level only if there are quantiles, and a trial only if sliders were repeated."""
    repeats = any(len(item[Sliders].who) < len(item[Sliders]) for item in study.items)
    wanted = [True] * 6 + ["quantile" in study.tasks, repeats]
    return csv_bytes(compress(RESPONSE_COLUMNS, wanted), (compress(row, wanted) for row in _rows(study)))


def bins_csv(study: Study) -> bytes:
    """Write the bins, with any stated scales and factors. An item with no bins has one row, which names none."""
    stated = ["scale"] * any(item.scale.stated for item in study.items)
    factors = list(dict.fromkeys(chain(*sorted((item.factors for item in study.items), key=len, reverse=True))))
    rows = []
    for item in study.items:
        bins = [(n, escape(b.label), _number(b.lower), _number(b.upper)) for n, b in enumerate(item.scale.bins, 1)]
        design = [item.scale.stated for _ in stated] + [escape(item.factors.get(name, "")) for name in factors]
        rows += [(escape(item.name), *bin, *design) for bin in bins or [_NO_BIN]]
    return csv_bytes([*BIN_COLUMNS, *stated, *(FACTOR + name for name in factors)], rows)


def _rows(study: Study) -> Iterator[tuple[object, ...]]:
    names = [escape(name) for name in study.participants]
    for item, answers in ((own, answers) for own in study.items for answers in own.answers.values()):
        name, (participant, cells), rated = escape(item.name), answers.to_cells(), isinstance(answers, Sliders)
        trials: Counter[int] = Counter()
        for who, bin, other, value, level in zip(*(array.tolist() for array in (participant, *cells)), strict=True):
            trials[who] += rated and bin == 0
            text = _number(value) if rated else _LIKE_THOUSANDS.sub(r"\g<0>0", _number(value))
            bins = bin + 1 or "", other + 1 or ""
            yield names[who], name, answers.task, *bins, text, _number(level), trials[who] or ""


def _number(value: float | None) -> str:
    return "" if value is None or math.isnan(value) else repr(float(value)).removesuffix(".0")

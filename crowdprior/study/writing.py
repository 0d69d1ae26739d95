"""A study as the two CSV files of our own layout. Reading them back gives the same study."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, compress

from crowdprior.escaping import csv_bytes, escape
from crowdprior.study.scale import NOWHERE, Scale
from crowdprior.study.study import Study
from crowdprior.study.tasks import Answers, Sliders

RESPONSE_COLUMNS = ("participant", "item", "task", "bin", "other_bin", "value", "level", "trial")
BIN_COLUMNS = ("item", "bin", "label", "lower", "upper", "reach", "scale", "unit")
# Before a factor's name, in the header of a bins file.
FACTOR = "factor:"
# A typed number such as 1.234 gets a fourth decimal, so that nobody reads its point as a thousands mark.
_LIKE_THOUSANDS = re.compile(r"^-?[1-9][0-9]{0,2}\.[0-9]{3}$")


def responses_csv(study: Study) -> bytes:
    """Write the answers, with a level only if there are quantiles, and a trial only if sliders were repeated."""
    is_needed = dict.fromkeys(RESPONSE_COLUMNS, True)
    is_needed["level"] = "quantile" in study.tasks
    is_needed["trial"] = any(_has_repeats(item[Sliders]) for item in study.items)
    header = compress(RESPONSE_COLUMNS, is_needed.values())
    rows = (compress(row, is_needed.values()) for row in _response_rows(study))
    return csv_bytes(header, rows)


def bins_csv(study: Study) -> bytes:
    """Write the bins, with any scales, units, reaches and factors. An item with no bins has a row that names none."""
    factors = _factor_names(study)
    is_needed = dict.fromkeys([*BIN_COLUMNS, *(FACTOR + name for name in factors)], True)
    is_needed["scale"] = any(item.scale.stated for item in study.items)
    is_needed["unit"] = any(item.scale.unit for item in study.items)
    is_needed["reach"] = any(item.scale.reach for item in study.items)

    rows = []
    for item in study.items:
        factor_cells = [escape(item.factors.get(name, "")) for name in factors]
        for bin_cells in _bin_cells(item.scale):
            row = (escape(item.name), *bin_cells, item.scale.stated, escape(item.scale.unit), *factor_cells)
            rows.append(compress(row, is_needed.values()))
    return csv_bytes(compress(is_needed, is_needed.values()), rows)


def _has_repeats(answers: Answers) -> bool:
    return len(answers) > len(answers.who)


def _factor_names(study: Study) -> list[str]:
    """List each factor once, in the order of the item that has the most."""
    fullest_first = sorted((item.factors for item in study.items), key=len, reverse=True)
    return list(dict.fromkeys(chain.from_iterable(fullest_first)))


def _bin_cells(scale: Scale) -> list[tuple[object, ...]]:
    """Give each bin's number, label, bounds and reach, or one row of empty cells if there are no bins."""
    if not scale.bins:
        return [("", "", "", "", "")]
    reach_of_bin = {1: scale.lowest, len(scale): scale.highest}
    return [
        (number, escape(bin.label), _number(bin.lower), _number(bin.upper), _number(reach_of_bin.get(number)))
        for number, bin in enumerate(scale.bins, 1)
    ]


def _response_rows(study: Study) -> Iterator[tuple[object, ...]]:
    """Give all the rows of the responses file, each with every one of RESPONSE_COLUMNS."""
    participant_ids = [escape(name) for name in study.participants]
    for item in study.items:
        for answers in item.answers.values():
            yield from _task_rows(answers, escape(item.name), participant_ids)


def _task_rows(answers: Answers, item_name: str, participant_ids: list[str]) -> Iterator[tuple[object, ...]]:
    """Give the rows of one item's answers to one task. Only sliders have trials, which number the repeats."""
    are_sliders = isinstance(answers, Sliders)
    participants, cells = answers.to_cells()
    columns = [column.tolist() for column in (participants, *cells)]
    trials: Counter[int] = Counter()
    for participant, bin, other_bin, value, level in zip(*columns, strict=True):
        value_text = _number(value)
        if not are_sliders:
            value_text = _LIKE_THOUSANDS.sub(r"\g<0>0", value_text)
        elif bin == 0:
            # A slider answer begins with its first bin.
            trials[participant] += 1
        yield (
            participant_ids[participant],
            item_name,
            answers.task,
            "" if bin == NOWHERE else bin + 1,
            "" if other_bin == NOWHERE else other_bin + 1,
            value_text,
            _number(level),
            trials[participant] if are_sliders else "",
        )


def _number(value: float | None) -> str:
    """Write a number with all its digits, and nothing for a missing one."""
    if value is None or math.isnan(value):
        return ""
    return repr(float(value)).removesuffix(".0")

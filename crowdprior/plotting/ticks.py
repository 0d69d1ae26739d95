"""Choose the labels along an axis: the first and the last bin's, and as many between them as can be read."""

import math
import re
from collections.abc import Iterator
from itertools import count, pairwise

from crowdprior.plotting.axis import BinAxis, Tick
from crowdprior.plotting.lettering import LINE, number_text, one_line, text_width, wrapped

ROUND = (1, 2, 5)
# In points: between two labels, and the widest that an end's label, or a bare range, is before it takes another line.
LABEL_GAP, END_LABEL_WIDTH, RANGE_WIDTH = 6, 54, 28
LABEL_LINES = 3
MOST_VALUE_TICKS = 5


def value_ticks(top: float) -> list[Tick]:
    step = next(_round_steps(top / MOST_VALUE_TICKS))
    return _multiples(step, 0, top)


def end_labels(axis: BinAxis) -> list[Tick]:
    """Give the first and the last bin's labels, as they stand beneath an axis."""
    ends = [axis.labels[0], axis.labels[-1]]
    return [Tick(place, _wrapped_lines(text)) for place, text in ends]


def _wrapped_lines(text: str) -> str:
    """Wrap each line of a label. A range breaks at its dash, where it stands alone or is too long for a line."""
    lines: list[str] = []
    for line in text.split("\n"):
        widest = RANGE_WIDTH if line == text else END_LABEL_WIDTH
        lines += re.split(r"(?<=–)(?=\d)", line, maxsplit=1) if text_width(line) > widest else [line]
    return "\n".join(wrapped(line, END_LABEL_WIDTH, LABEL_LINES) for line in lines)


def every_label(axis: BinAxis, length: float) -> list[Tick] | None:
    """Set all labels side by side beneath an axis of so many points, if that breaks no word."""
    room = length / len(axis.labels) - LABEL_GAP / 3
    ticks = []
    for place, text in axis.labels:
        lines = wrapped(text, room, LABEL_LINES)
        if lines.replace("\n", " ") != one_line(text):
            return None
        ticks.append(Tick(place, lines))
    return ticks


def ticks_beneath(axis: BinAxis, length: float) -> list[Tick]:
    """Label an axis that runs from left to right over so many points."""
    scale = length / (axis.limits[1] - axis.limits[0])

    def are_clear(left: Tick, right: Tick) -> bool:
        needed = (text_width(left.text) + text_width(right.text)) / 2 + LABEL_GAP
        return scale * (right.place - left.place) >= needed

    first, last = end_labels(axis)
    readable = (ticks for ticks in _ever_sparser(axis, length) if all(are_clear(*pair) for pair in pairwise(ticks)))
    between = [tick for tick in next(readable) if are_clear(first, tick) and are_clear(tick, last)]
    return [first, *between, last]


def ticks_beside(axis: BinAxis, length: float, width: float) -> list[Tick]:
    """Label an axis that runs from top to bottom over so many points, with labels that may be so wide."""
    row_height = length / len(axis.labels)
    step = math.ceil(LINE / row_height)
    lines = min(max(int(row_height / LINE), 1), LABEL_LINES)
    kept = [*axis.labels[:-step:step], axis.labels[-1]]
    return [Tick(place, wrapped(text, width, lines)) for place, text in kept]


def _ever_sparser(axis: BinAxis, length: float) -> Iterator[list[Tick]]:
    """Give sets of evenly spread ticks, each with fewer than the one before."""
    if axis.line is None:
        for step in _round_steps(1):
            yield axis.labels[:: int(step)]
    elif axis.is_log:
        yield from _log_ticks(*axis.line)
    else:
        # No closer than the shortest labels could stand.
        closest = (axis.limits[1] - axis.limits[0]) * 2 * LABEL_GAP / length
        for step in _round_steps(closest):
            yield _multiples(step, *axis.line)


def _log_ticks(start: float, end: float) -> Iterator[list[Tick]]:
    exponents = range(math.floor(start), math.ceil(end) + 1)

    def ticks(multiples: tuple[int, ...], stride: int) -> list[Tick]:
        values = [multiple * 10.0**exponent for exponent in exponents[::stride] for multiple in multiples]
        return [Tick(math.log10(value), number_text(value)) for value in values if start <= math.log10(value) <= end]

    yield ticks(ROUND, 1)
    for stride in count(1):
        yield ticks((1,), stride)


def _round_steps(least: float) -> Iterator[float]:
    """Give 1, 2, 5, 10, 20 and so on, from the first that is at least this."""
    for exponent in count(math.floor(math.log10(least))):
        steps = [multiple * 10.0**exponent for multiple in ROUND]
        yield from (step for step in steps if step >= least)


def _multiples(step: float, start: float, end: float) -> list[Tick]:
    # Rounded, since 0.3 / 0.1 falls just short of 3.
    multiples = range(math.ceil(round(start / step, 6)), math.floor(round(end / step, 6)) + 1)
    return [Tick(multiple * step, number_text(multiple * step)) for multiple in multiples]

"""Where bins lie along an axis, which several priors may share.

Intervals lie on a number line, linear or logarithmic. Where their widths differ, a bar's area shows its probability. An
end bin that is open, or far wider than the rest, stands apart behind a break. All other bins are evenly spaced.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low
from typing import Any, NamedTuple

import numpy as np

from crowdprior.bins import Bin
from crowdprior.plotting.lettering import number_text, one_line
from crowdprior.shapes import Floats, Mask, ServedBin, ServedPrior

# Each is a ratio of the widest bin to the narrowest: up to which bins count as equal, as 0 to 10 and 11 to 20 do; from
# which a log scale is tried; and from which the narrowest could not be seen.
EQUAL_WIDTHS, UNEVEN_WIDTHS, UNREADABLE_WIDTHS = 1.15, 4, 30
# An end bin stands apart if it is this many times as wide as any inner one.
FAR_WIDER = 1.5
# As shares of the number line: the least width of a break, and of a bin that stands apart.
BREAK_WIDTH, APART_WIDTH = 0.06, 0.03
LONGEST_NUMBER = 6
_BARE_NUMBERS = re.compile(r"(bin )?[-+\d.e]+( to [-+\d.e]+)?", re.IGNORECASE)
LOG_UNITS = {"doubling": float(np.log10(2)), "tenfold rise": 1.0}


class Tick(NamedTuple):
    place: float
    text: str


@dataclass(frozen=True)
class BinAxis:
    """On a log scale, places are logarithms to base 10."""

    limits: tuple[float, float]
    # Of every bin or, on a number line, of the first and the last.
    labels: list[Tick]
    title: str = ""
    # Whether the labels that there is no room for cannot be told from the others.
    needs_every_label: bool = False
    # How many lines such labels may take, one beneath the other.
    most_lines: int = 60
    # The part of the axis that is a number line.
    line: tuple[float, float] | None = None
    is_log: bool = False
    breaks: tuple[float, ...] = ()
    # Where widths differ, heights are densities, and this says so: "per 50 minutes".
    per: str = ""


class Places(NamedTuple):
    """Where one prior's bins lie."""

    left: Floats
    right: Floats
    # What a bin's probability is multiplied by, to give its height.
    stretch: Floats
    # The bins that a curve may join.
    is_joined: Mask

    @property
    def middle(self) -> Floats:
        return (self.left + self.right) / 2


def shared_axis(priors: Sequence[ServedPrior]) -> tuple[BinAxis, list[Places]]:
    """Give one axis for these priors, and where each one's bins lie on it."""
    units = dict.fromkeys(prior.get("unit", "") for prior in priors)
    unit = " or ".join(filter(None, units))
    return _number_line(priors, unit) or _evenly_spaced(priors, unit)


def listed_axis(labels: Sequence[str]) -> tuple[BinAxis, Places]:
    """Give an axis for things that are no bins, such as pairs of them."""
    middles = np.arange(len(labels), dtype=float)
    ticks = list(map(Tick, middles.tolist(), labels, strict=True))
    axis = BinAxis((-0.5, len(labels) - 0.5), ticks, needs_every_label=True, most_lines=15)
    return axis, _around(middles, width=1, is_joined=False)


def _evenly_spaced(priors: Sequence[ServedPrior], unit: str) -> tuple[BinAxis, list[Places]]:
    """Give a place to each bin that any of the priors has. Points with equal steps lie at their own values."""
    are_numbers = all(map(_has_bounds, priors))
    keys = [[_extent(bin) if are_numbers else bin["label"] for bin in prior["bins"]] for prior in priors]
    labels: dict[Any, str] = {}
    # The longest list first, as the others are often parts of it.
    for prior, its_keys in sorted(zip(priors, keys, strict=True), key=lambda pair: -len(pair[1])):
        labels |= {key: _brief_label(bin) for key, bin in zip(its_keys, prior["bins"], strict=True)}
    order = sorted(labels) if are_numbers else list(labels)

    middles = np.arange(len(order), dtype=float)
    rank = {key: number for number, key in enumerate(order)}
    keeps_orders = all(its_keys == sorted(its_keys, key=rank.__getitem__) for its_keys in keys)
    is_ordered = keeps_orders and all(prior.get("scale") != "categories" for prior in priors)
    is_to_scale = is_ordered and all(label.lstrip("-").isdecimal() for label in labels.values())
    if are_numbers:
        lower, upper = np.array(order).T
        is_to_scale = _are_even_points(lower, upper)
        middles = lower if is_to_scale else middles
    width = float(middles[1] - middles[0]) if len(middles) > 1 else 1.0

    is_distorted = are_numbers and not is_to_scale and len(order) > 2
    axis = BinAxis(
        limits=(middles[0] - width / 2, middles[-1] + width / 2),
        labels=[Tick(middle, labels[key]) for middle, key in zip(middles.tolist(), order, strict=True)],
        title=_title(unit, "not to scale" if is_distorted else ""),
        needs_every_label=not is_to_scale,
    )
    is_joined = is_ordered and len(order) > 2 and not is_distorted
    return axis, [_around(middles[[rank[key] for key in its_keys]], width, is_joined) for its_keys in keys]


def _are_even_points(lower: Floats, upper: Floats) -> bool:
    if (lower != upper).any():
        return False
    steps = np.diff(lower)
    return bool(np.allclose(steps, steps[:1], rtol=0.02, atol=0))


def _around(middles: Floats, width: float, is_joined: bool) -> Places:
    return Places(middles - width / 2, middles + width / 2, np.ones(len(middles)), np.full(len(middles), is_joined))


def _number_line(priors: Sequence[ServedPrior], unit: str) -> tuple[BinAxis, list[Places]] | None:
    """Put the bins on a number line, unless they are labels or even points, or too irregular to be read on one."""
    if not all(map(_has_bounds, priors)):
        return None
    bounds = [np.array([_extent(bin) for bin in prior["bins"]]).T for prior in priors]
    if _are_even_points(*np.unique(np.hstack(bounds), axis=1)):
        return None
    linear = [_without_gaps(*its_bounds) for its_bounds in bounds]
    if any(map(_has_wide_gap, bounds, linear, strict=True)):
        return None

    logarithmic = [_logarithms(spans) for spans in linear]
    is_log = _unevenness(linear) > max(UNEVEN_WIDTHS, _unevenness(logarithmic))
    spans = logarithmic if is_log else linear
    # Priors may differ from one another by any factor. That is what sharing an axis shows.
    if max(_unevenness([its_spans]) for its_spans in spans) > UNREADABLE_WIDTHS:
        return None
    return _on_line(priors, spans, unit, is_log)


def _on_line(
    priors: Sequence[ServedPrior], spans: list[Floats], unit: str, is_log: bool
) -> tuple[BinAxis, list[Places]]:
    """Lay out each prior's (2, bin) of lower and upper ends."""
    core = np.hstack([its_spans[:, ~_is_outsized(its_spans)] for its_spans in spans])
    start = float(core.min())
    end = float(core.max())
    apart = [(lower < start) | (upper > end) | (lower == upper) for lower, upper in spans]

    typical = min(median_low(_inner_widths(its_spans).tolist()) for its_spans in spans)
    widest = max(np.diff(each[:, ~is_apart], axis=0).max() for each, is_apart in zip(spans, apart, strict=True))
    per = ""
    if _unevenness(spans) > EQUAL_WIDTHS or widest > FAR_WIDER * typical * EQUAL_WIDTHS:
        width_name, typical = _unit_width(typical, unit, is_log)
        per = f"per {width_name}"

    gap = max(BREAK_WIDTH * (end - start), typical / 2)
    width = max(APART_WIDTH * (end - start), typical)
    places = []
    for (lower, upper), is_apart in zip(spans, apart, strict=True):
        is_first = np.arange(len(lower)) == 0
        left = np.where(is_apart, np.where(is_first, start - gap - width, end + gap), lower)
        right = np.where(is_apart, left + width, upper)
        stretch = np.where(is_apart, 1, typical / (right - left)) if per else np.ones(len(left))
        places.append(Places(left, right, stretch, ~is_apart))

    limits = (float(min(each.left[0] for each in places)), float(max(each.right[-1] for each in places)))
    breaks = [place for place in (start - gap / 2, end + gap / 2) if limits[0] < place < limits[1]]
    labels = [_end_label(priors, places, 0), _end_label(priors, places, -1)]
    title = _title(unit, "log scale" if is_log else "")
    return BinAxis(limits, labels, title, line=(start, end), is_log=is_log, breaks=tuple(breaks), per=per), places


def _has_bounds(prior: ServedPrior) -> bool:
    return all(bin["lower"] is not None or bin["upper"] is not None for bin in prior["bins"])


def _extent(bin: ServedBin) -> tuple[float, float]:
    return Bin(bin["label"], bin["lower"], bin["upper"]).extent


def _without_gaps(lower: Floats, upper: Floats) -> Floats:
    """Widen bins until they meet, so that 0 to 9 and 10 to 19 are ten wide. The ends widen as much on both sides."""
    meeting = (upper[:-1] + lower[1:]) / 2
    first = lower[0] - (meeting[0] - upper[0])
    last = upper[-1] + (lower[-1] - meeting[-1])
    return np.array([[first, *meeting], [*meeting, last]])


def _has_wide_gap(bounds: Floats, spans: Floats) -> bool:
    gaps = bounds[0, 1:] - bounds[1, :-1]
    widths = spans[1] - spans[0]
    return bool(gaps.max() > 1.001 * widths[widths > 0].min(initial=np.inf))


def _logarithms(spans: Floats) -> Floats:
    """Give the spans on a log scale, on which a bin that reaches 0 is open."""
    return np.log10(spans, out=np.full_like(spans, -np.inf), where=spans > 0)


def _widths(spans: Floats) -> Floats:
    is_closed = np.isfinite(spans).all(axis=0)
    return np.subtract(spans[1], spans[0], out=np.full(len(is_closed), np.inf), where=is_closed)


def _inner_widths(spans: Floats) -> Floats:
    """Give the widths of all bins but the two ends. Of only two bins, the narrower stands for those."""
    widths = _widths(spans)
    return widths[1:-1] if len(widths) > 2 else widths.min(keepdims=True)


def _unevenness(spans: list[Floats]) -> float:
    """Give the widest inner bin over the narrowest. It is infinite if one is open or has no width."""
    widths = np.concatenate([_inner_widths(its_spans) for its_spans in spans])
    return float(widths.max() / widths.min()) if 0 < widths.min() < np.inf else np.inf


def _is_outsized(spans: Floats) -> Mask:
    return _widths(spans) > FAR_WIDER * _inner_widths(spans).max()


def _unit_width(typical: float, unit: str, is_log: bool) -> tuple[str, float]:
    """Choose the width that heights are given for, near the typical one. Give its name and its size."""
    if is_log:
        return min(LOG_UNITS.items(), key=lambda entry: abs(entry[1] - typical))
    rounded = float(f"{typical:.2g}")
    return f"{number_text(rounded)} {unit}".strip(), rounded


def _end_label(priors: Sequence[ServedPrior], places: list[Places], end: int) -> Tick:
    """Label the bin that lies furthest to one side. Unlike bins that share that place get a line each."""
    middles = [float(each.middle[end]) for each in places]
    furthest = min(middles) if end == 0 else max(middles)
    there = [prior["bins"][end] for prior, middle in zip(priors, middles, strict=True) if middle == furthest]
    return Tick(furthest, "\n".join(dict.fromkeys(map(_label_on_line, there))))


def _brief_label(bin: ServedBin) -> str:
    is_bare = _BARE_NUMBERS.fullmatch(bin["label"]) and (bin["lower"], bin["upper"]) != (None, None)
    return _bounds_text(bin) if is_bare else bin["label"]


def _label_on_line(bin: ServedBin) -> str:
    """Give a bin's own label, and beneath it the bounds that it does not tell, as `high` does not."""
    label = one_line(bin["label"])
    numbers = re.findall(r"\d+(?:\.\d+)?", label.replace(",", ""))
    if _BARE_NUMBERS.fullmatch(label) or any(len(number) > LONGEST_NUMBER for number in numbers):
        return _bounds_text(bin)
    tells_a_bound = any(float(number) == abs(bound) for number in numbers for bound in _finite_bounds(bin))
    return label if tells_a_bound else f"{label}\n{_bounds_text(bin)}"


def _bounds_text(bin: ServedBin) -> str:
    bounds = _finite_bounds(bin)
    if bin["lower"] is None:
        return f"below {number_text(bounds[0])}"
    if bin["upper"] is None:
        return f"{number_text(bounds[0])} or more"
    # A dash is shorter, and sets the label apart from the ticks beside it, but could be taken for a minus.
    return ("–" if bounds[0] >= 0 else " to ").join(dict.fromkeys(map(number_text, bounds)))


def _finite_bounds(bin: ServedBin) -> list[float]:
    return [bound for bound in (bin["lower"], bin["upper"]) if bound is not None]


def _title(unit: str, remark: str) -> str:
    return f"{unit} ({remark})" if unit and remark else unit or remark

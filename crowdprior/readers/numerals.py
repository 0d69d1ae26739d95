"""Numbers as people type them: `$1,200`, `45 min`, `12,5`."""

import contextlib
import math
import re
from typing import NamedTuple

import numpy as np

from crowdprior import limits
from crowdprior.readers.names import is_missing
from crowdprior.readers.table import Column
from crowdprior.shapes import Floats

_PLAIN = str.maketrans("０１２３４５６７８９．，％－−’\u00a0\u202f\u2009", "0123456789.,%--'   ")
_NUMERAL = re.compile(
    r"(?P<sign>[-+]?) ?(?P<currency>[$£€¥]?) ?(?P<late_sign>-?)(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?)\.?"
    r"(?P<exponent>e[-+]?[0-9]+)? ?(?P<unit>[$£€¥%]|°?[^\W\d_²³¹¼½¾]*)\.?"
)
_WITH_POINT = re.compile(r"([0-9]*|[1-9][0-9]{0,2}([,' ][0-9]{3})+)(\.[0-9]+)?")
_SWAP_MARKS = str.maketrans(".,", ",.")
_MULTIPLIERS = set("k b mn mm mil mio bn dozen hundred thousand grand lakh crore million billion trillion".split())  # noqa: SIM905
_UNITS = {"dollar": "$", "usd": "$", "buck": "$", "euro": "€", "eur": "€", "gbp": "£", "percent": "%"}
_UNITS |= {"minute": "min", "hour": "h", "hr": "h", "second": "s", "sec": "s", "year": "yr"}


class Numeral(NamedTuple):
    """Its value under each decimal mark, NaN under a mark that cannot have written it."""

    point: float
    comma: float
    unit: str = ""

    def under(self, decimal: str) -> float:
        first, second = (self.point, self.comma) if decimal == "point" else (self.comma, self.point)
        return second if math.isnan(first) else first


class Parsed(NamedTuple):
    """A row each. The value is NaN where the cell is missing or has a flaw."""

    value: Floats
    flaw: Column
    unit: Column


def numeral(text: str) -> Numeral | None:
    match = len(text) <= 80 and _NUMERAL.fullmatch(text.translate(_PLAIN).strip().strip("\"'“”").strip().lower())
    if not match or (match["sign"] and match["late_sign"]):
        return None
    word = match["unit"].removesuffix("s") if len(match["unit"]) > 2 else match["unit"]
    sign, digits, exponent = match["sign"] or match["late_sign"], match["digits"], match["exponent"] or ""
    point, comma = (_value(sign, form, exponent) for form in (digits, digits.translate(_SWAP_MARKS)))
    if word in _MULTIPLIERS or (word == "m" and match["currency"]) or (math.isnan(point) and math.isnan(comma)):
        return None
    if match["currency"] in ("$", "£") and "," in digits and not math.isnan(point):
        comma = math.nan
    return Numeral(point, comma, match["currency"] or _UNITS.get(word, word))


def read_numbers(column: Column, decimal: str | None, *, typed: bool = False, semicolons: bool = False) -> Parsed:
    """`typed` numbers come from many hands, so one's decimal comma says nothing about another's."""
    column = column.compact()
    texts, nothing = column.texts, Column.filled("", len(column))
    if decimal != "comma" and not semicolons and (plain := _plain(texts, typed)) is not None:
        return Parsed(column.spread(plain), nothing, nothing)
    numerals = [numeral(text) for text in texts]
    marks = {"point" if math.isnan(n.comma) else "comma" for n in numerals if n and math.isnan(n.point + n.comma)}
    decimal = decimal or (next(iter(marks)) if marks == {"point"} or (marks == {"comma"} and not typed) else None)
    # 1.234 is what any program writes, but beside 800 it may well be someone's way to write thousands.
    doubt = semicolons or bool(marks) or (typed and any(n and n.point == n.comma >= 100 for n in numerals))
    values, flaws = np.full(len(texts), np.nan), np.full(len(texts), "", object)
    for at, (text, number) in enumerate(zip(texts, numerals, strict=True)):
        if number is None:
            flaws[at] = _not_a_number(text)
        elif not decimal and _ambiguous(text, number, typed, doubt):
            flaws[at] = f"may mean {number.point:g} or {number.comma:g}"
        elif abs(value := number.under(decimal or "point")) > limits.MAGNITUDE:
            flaws[at] = "is too large"
        else:
            values[at] = value
    units = np.array([number.unit if number else "" for number in numerals], object)
    return Parsed(column.spread(values), Column(column.codes, flaws), Column(column.codes, units))


def _value(sign: str, digits: str, exponent: str) -> float:
    return float(sign + re.sub("[,' ]", "", digits) + exponent) if _WITH_POINT.fullmatch(digits) else math.nan


def _plain(texts: np.ndarray, typed: bool) -> Floats | None:
    """The quick way, for a column that a program wrote."""
    with contextlib.suppress(ValueError):
        filled, joined = texts != "", "\n".join(texts)
        values = np.full(len(texts), np.nan)
        values[filled] = texts[filled].astype(float)
        doubtful = "_" in joined or (typed and re.search(r"\.[0-9]{3}\b", joined))
        if not doubtful and (abs(values[filled]) <= limits.MAGNITUDE).all():
            return values
    return None


def _ambiguous(text: str, number: Numeral, typed: bool, doubt: bool) -> bool:
    if math.isnan(number.point + number.comma) or number.point == number.comma:
        return False
    # A program would have written 1.200 as 1.2.
    return "," in text or doubt or (typed and number.comma % 10 == 0)


def _not_a_number(text: str) -> str:
    if is_missing(text):
        return ""
    return "is infinite" if text.strip().lstrip("+-").lower() in ("inf", "infinity", "∞") else "is not a number"

"""Numbers as people type them: `$1,200`, `45 min`, `12,5`."""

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
    """A number's value under each decimal mark, NaN under a mark that cannot have written it."""

    point: float
    comma: float
    unit: str = ""

    def under(self, decimal: str) -> float:
        """Give the value under this mark, or under the other if only that can have written it."""
        return self.point if (self.only_mark or decimal) == "point" else self.comma

    @property
    def only_mark(self) -> str | None:
        """Give the mark that must have written it, or None if either may have."""
        if math.isnan(self.comma):
            return "point"
        return "comma" if math.isnan(self.point) else None


class Parsed(NamedTuple):
    """A column read as numbers. The value is NaN where the cell is missing or has a flaw."""

    value: Floats
    flaw: Column
    unit: Column


def numeral(text: str) -> Numeral | None:
    """Read one number with its unit, or give None if the text is no number."""
    if len(text) > 80:
        return None
    unquoted = text.translate(_PLAIN).strip().strip("\"'“”").strip()
    match = _NUMERAL.fullmatch(unquoted.lower())
    if not match or (match["sign"] and match["late_sign"]):
        return None
    currency = match["currency"]
    word = match["unit"]
    if len(word) > 2:
        word = word.removesuffix("s")
    if word in _MULTIPLIERS or (word == "m" and currency):
        return None
    sign = match["sign"] or match["late_sign"]
    digits = match["digits"]
    exponent = match["exponent"] or ""
    point = _value(sign, digits, exponent)
    comma = _value(sign, digits.translate(_SWAP_MARKS), exponent)
    if math.isnan(point) and math.isnan(comma):
        return None
    # In dollars and pounds, a comma marks thousands.
    if currency in ("$", "£") and "," in digits and not math.isnan(point):
        comma = math.nan
    return Numeral(point, comma, currency or _UNITS.get(word, word))


def read_numbers(column: Column, decimal: str | None, *, typed: bool = False, semicolons: bool = False) -> Parsed:
    """Read a column as numbers. With no `decimal` mark, the column's own numbers may show it.

    `typed` numbers come from many hands, so one's decimal comma says nothing about another's.
    """
    column = column.compact()
    texts = column.texts
    if decimal != "comma" and not semicolons:
        plain = _plain(texts, typed)
        if plain is not None:
            blank = Column.filled("", len(column))
            return Parsed(column.spread(plain), flaw=blank, unit=blank)

    numerals = [numeral(text) for text in texts]
    numbers = [number for number in numerals if number]
    marks = {number.only_mark for number in numbers} - {None}
    if not decimal and (marks == {"point"} or (marks == {"comma"} and not typed)):
        (decimal,) = marks
    # 1.234 is what any program writes, but beside 800 it may well be someone's way to write thousands.
    beside_hundreds = typed and any(number.point == number.comma >= 100 for number in numbers)
    point_in_doubt = semicolons or bool(marks) or beside_hundreds

    values = np.full(len(texts), np.nan)
    flaws = np.full(len(texts), "", object)
    for code, (text, number) in enumerate(zip(texts, numerals, strict=True)):
        if number is None:
            flaws[code] = _not_a_number(text)
            continue
        value = number.under(decimal or "point")
        if not decimal and _ambiguous(text, number, typed, point_in_doubt):
            flaws[code] = f"may mean {number.point:g} or {number.comma:g}"
        elif abs(value) > limits.MAGNITUDE:
            flaws[code] = "is too large"
        else:
            values[code] = value
    units = np.array([number.unit if number else "" for number in numerals], object)
    return Parsed(column.spread(values), Column(column.codes, flaws), Column(column.codes, units))


def _value(sign: str, digits: str, exponent: str) -> float:
    """Read digits that have a decimal point and may have marks between thousands. Any others give NaN."""
    if not _WITH_POINT.fullmatch(digits):
        return math.nan
    return float(sign + re.sub("[,' ]", "", digits) + exponent)


def _plain(texts: np.ndarray, typed: bool) -> Floats | None:
    """Read quickly a column that a program wrote, or give None if any text needs a closer look."""
    filled = texts != ""
    values = np.full(len(texts), np.nan)
    try:
        values[filled] = texts[filled].astype(float)
    except ValueError:
        return None
    all_text = "\n".join(texts)
    # Python reads 1_000 as a number, and a person may mean a thousand by 1.000.
    doubtful = "_" in all_text or (typed and re.search(r"\.[0-9]{3}\b", all_text))
    in_range = (abs(values[filled]) <= limits.MAGNITUDE).all()
    return values if in_range and not doubtful else None


def _ambiguous(text: str, number: Numeral, typed: bool, point_in_doubt: bool) -> bool:
    """Tell whether a number such as 1,200 or 1.200 may well have been meant either way."""
    if number.only_mark or number.point == number.comma:
        return False
    # A program would have written 1.200 as 1.2.
    ends_in_zero = number.comma % 10 == 0
    return "," in text or point_in_doubt or (typed and ends_in_zero)


def _not_a_number(text: str) -> str:
    """Give the flaw of a text that is no number. A missing value has none."""
    if is_missing(text):
        return ""
    unsigned = text.strip().lstrip("+-").lower()
    return "is infinite" if unsigned in ("inf", "infinity", "∞") else "is not a number"

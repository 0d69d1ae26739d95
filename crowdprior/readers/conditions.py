"""Conditions on a column, as `where` and `require` write them, and the ranges that `missing` may have."""

import operator
import re
from typing import NamedTuple

import numpy as np

from crowdprior.readers.names import loose, tidy_id
from crowdprior.readers.numerals import read_numbers
from crowdprior.readers.table import Column
from crowdprior.shapes import Mask

COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_COMPARISON = re.compile(r"([^=]*?) *([<>]=?) *([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?) *")


class Condition(NamedTuple):
    """Such as `rt>=1500`. The sign is =, != or one of COMPARISONS."""

    column: str
    sign: str
    value: str

    def __str__(self) -> str:
        return f"{self.column}{self.sign}{self.value}"


def parse_condition(line: str) -> Condition:
    comparison = _COMPARISON.fullmatch(line.strip())
    if comparison:
        return Condition(*comparison.groups())
    left, _, value = line.partition("=")
    sign = "!=" if left.endswith("!") else "="
    return Condition(left.removesuffix("!").strip(), sign, value)


def value_key(text: str) -> str:
    """Give the spelling in which a cell is compared with a condition's value."""
    return loose(tidy_id(text))


def meets(cells: Column, conditions: list[Condition], decimal: str | None) -> Mask:
    """Mark the cells that meet the conditions on their column. Values are alternatives, and the rest must all hold."""
    wanted = {value_key(condition.value) for condition in conditions if condition.sign == "="}
    unwanted = {value_key(condition.value) for condition in conditions if condition.sign == "!="}
    met = np.ones(len(cells), bool)
    if wanted:
        met &= cells.map(lambda text: value_key(text) in wanted)
    if unwanted:
        met &= cells.map(lambda text: value_key(text) not in unwanted)
    comparisons = [condition for condition in conditions if condition.sign in COMPARISONS]
    if comparisons:
        # A cell that is no number is NaN, which meets no comparison.
        numbers = read_numbers(cells, decimal or "point").value
        for condition in comparisons:
            met &= COMPARISONS[condition.sign](numbers, float(condition.value))
    return met

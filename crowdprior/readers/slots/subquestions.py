"""Sliders whose columns are not called after their question and a number, as watch_1 is."""

import re
from dataclasses import replace
from os.path import commonprefix

from crowdprior.readers import labels
from crowdprior.readers.names import families
from crowdprior.readers.sheet import Sheet, Subquestion
from crowdprior.readers.slots.headers import caption, hyphened

# As LimeSurvey and Google Forms write them: `watch[SQ001]`, `watch [0-50]` or `watch[SQ001]. How much? [0-50]`.
_IN_BRACKETS = re.compile(r"(?P<question>[^\[]+?) ?\[(?:(?P<code>\w+)\]\. [^\[]*\[)?(?P<part>.+)\]")
# The first of those, as R's read.csv renames it.
_IN_DOTS = re.compile(r"(?P<question>.+)\.(?P<part>SQ[0-9]+)\.")
_CODE = re.compile(r"SQ([0-9]{1,6})", re.IGNORECASE)


def name_subquestions(sheet: Sheet) -> Sheet:
    """Find the question of each column that has a part in brackets, or that has an export tag of its own."""
    return replace(sheet, subquestions=_with_tags(sheet) | _with_brackets(sheet))


def _with_brackets(sheet: Sheet) -> dict[int, Subquestion]:
    parts_of: dict[str, dict[int, str]] = {}
    for position, name in sheet.free().items():
        match = _IN_BRACKETS.fullmatch(name) or _IN_DOTS.fullmatch(name)
        is_a_bin = labels.span(name) is not None
        if match and not is_a_bin and match["part"].lower() not in ("other", "comment"):
            parts_of.setdefault(match["question"], {})[position] = match["part"]
    subquestions = {}
    for question, parts in parts_of.items():
        # A plain number, as in watch[2], is read as that of watch_2 is.
        if len(parts) < 2 or all(map(str.isdecimal, parts.values())):
            continue
        codes = [_CODE.fullmatch(part) for part in parts.values()]
        for place, (position, part) in enumerate(parts.items()):
            code = codes[place]
            if code and all(codes):
                subquestions[position] = Subquestion(question, int(code[1]), label="")
            else:
                subquestions[position] = Subquestion(question, place + 1, label=part)
    return subquestions


def _with_tags(sheet: Sheet) -> dict[int, Subquestion]:
    """Find the neighbouring columns whose captions are one question, each with another range after a dash."""
    runs: list[dict[int, str]] = []
    previous = (-1, "")
    for position in sheet.free() if sheet.captions else ():
        question, dash, label = hyphened(caption(sheet, position)).partition(" - ")
        if not dash or not labels.span(label):
            continue
        if previous != (position - 1, question) or label in runs[-1].values():
            runs.append({})
        runs[-1][position] = label
        previous = (position, question)
    in_grids = {position for grid in families(sheet.free()).values() for position in grid}
    subquestions = {}
    for run in runs:
        if len(run) > 1 and not in_grids.issuperset(run):
            question = _question_of(sheet, list(run))
            for number, (position, label) in enumerate(run.items(), 1):
                subquestions[position] = Subquestion(question, number, label)
    return subquestions


def _question_of(sheet: Sheet, positions: list[int]) -> str:
    """Name a question by the words with which its tags all begin, or else by its text."""
    names = [sheet.names[position] for position in positions]
    shared_start = commonprefix(names)  # noqa: RUF071
    whole_words = re.fullmatch(r"(.+?)[ _.-]+[^ _.-]*", shared_start)
    if whole_words:
        return whole_words[1]
    question, _, _ = hyphened(caption(sheet, positions[0])).partition(" - ")
    return shared_start if len(shared_start) > 2 else question

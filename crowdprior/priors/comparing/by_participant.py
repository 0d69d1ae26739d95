"""A question's answer for each participant, by the same functions that answer it for each draw."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from crowdprior import limits
from crowdprior.priors.comparing.sums import Term
from crowdprior.priors.direct import DirectAnswers, Pieces
from crowdprior.priors.number_line import NumberLine
from crowdprior.priors.questions import QUESTIONS
from crowdprior.priors.summaries import thinned
from crowdprior.shapes import Floats

# About how many pieces are worked on at a time.
BLOCK = 1000
# Quantiles are exact up to this many distinct values an item. Between the ones that are kept, the mass is then even.
MOST_VALUES = 500


def answers_to(question: str, term: Term, answers: DirectAnswers) -> Floats:
    """Give (participant, output), for a question whose answer is an average over participants."""
    if question == "bins" and "edges" not in term.parameters:
        return answers.shares
    return _for_each(partial(QUESTIONS[question].values, **term.parameters), _line(term, answers), answers)


def on_common_spans(term: Term, answers: DirectAnswers) -> tuple[NumberLine, Floats]:
    """Give rising spans that all the participants share, and their distributions as (participant, span)."""
    line = _line(term, answers)
    if answers.pieces is None:
        return line, answers.shares
    most = min(MOST_VALUES, limits.CROWD_BELIEFS // (2 * len(answers.who)))
    bounds = np.sort(np.append(line.lower, line.upper))
    cuts = np.unique(bounds)
    if len(cuts) > most:
        # Of all the bounds, repeats included, so that a value that many gave is kept.
        cuts = np.unique(np.append(thinned(bounds, most), bounds[-1]))
    # An edge that stands twice makes a point.
    edges = np.sort(np.append(cuts, np.intersect1d(cuts, line.lower[line.is_point])))
    shares = _for_each(partial(NumberLine.rebin, edges=edges.tolist()), line, answers)
    return NumberLine(line.item, edges[:-1], edges[1:]), shares


def _line(term: Term, answers: DirectAnswers) -> NumberLine:
    """Place the answers' bins, or all their pieces, on the number line."""
    if answers.pieces is None:
        return term.item.bins_on_line()
    cells = np.array([answers.pieces.lower, answers.pieces.upper, answers.pieces.owner])
    return term.item.cells_on_line(cells)


def _for_each(function: Callable[[NumberLine, Floats], Floats], line: NumberLine, answers: DirectAnswers) -> Floats:
    """Apply a function of a line and (row, span) to each participant's distribution, giving (participant, output)."""
    count = len(answers.who)
    if answers.pieces is None:
        return function(line, answers.shares).reshape(count, -1)
    per_block = max(BLOCK * count // len(answers.pieces.owner), 1)
    results = []
    for first in range(0, count, per_block):
        block = slice(*np.searchsorted(answers.pieces.owner, [first, first + per_block]))
        block_line = replace(line, lower=line.lower[block], upper=line.upper[block])
        results.append(function(block_line, _masses_by_owner(answers.pieces, block)))
    return np.concatenate(results).reshape(count, -1)


def _masses_by_owner(pieces: Pieces, block: slice) -> Floats:
    """Give (owner, piece) for a run of pieces: a piece's mass in its owner's row, and 0 in the others."""
    owner = pieces.owner[block]
    is_owner = np.unique(owner)[:, None] == owner
    return is_owner * pieces.mass[block]

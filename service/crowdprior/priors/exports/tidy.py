"""CSV with a row per observation, as R likes it."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from crowdprior.dataset.escaping import escape
from crowdprior.dataset.study import Floats
from crowdprior.priors.scale import Prior
from crowdprior.priors.summaries import thinned
from crowdprior.priors.table import COLUMNS, rows


def priors_csv(priors: Iterable[tuple[Prior, Floats]], count: int) -> bytes:
    return _csv([COLUMNS, *(row for prior, _ in priors for row in rows(prior))])


def draws_csv(priors: Iterable[tuple[Prior, Floats]], count: int) -> bytes:
    lines = (_draw_lines(prior["item"], thinned(draws, count)) for prior, draws in priors)
    return b"".join([b"item,draw,bin,probability\n", *(b"".join(block) for block in lines)])


def _draw_lines(item: str, draws: Floats) -> Iterator[bytes]:
    # Only the item needs quoting, and orjson writes numbers several times as fast as the csv module.
    name, bins = _csv([[item]]).rstrip(b"\n").replace(b"%", b"%%"), range(1, draws.shape[1] + 1)
    template = b"".join(b"%s,\0,%d,%%s\n" % (name, bin) for bin in bins)
    for number, draw in enumerate(draws.tolist(), 1):
        yield template.replace(b"\0", b"%d" % number) % tuple(orjson.dumps(draw)[1:-1].split(b","))


def _csv(table: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    safe = ([escape(cell) if isinstance(cell, str) else cell for cell in row] for row in table)
    csv.writer(text, lineterminator="\n").writerows(safe)
    return text.getvalue().encode()

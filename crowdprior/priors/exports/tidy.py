"""CSV with a row per observation, as R likes it."""

from collections.abc import Iterable, Iterator

import orjson

from crowdprior.escaping import csv_bytes, escape
from crowdprior.priors.item import BinnedItem, bin_table
from crowdprior.shapes import Floats

# No item's name holds it.
DRAW_MARK = b"\0"


def priors_csv(priors: Iterable[BinnedItem], count: int) -> bytes:
    """Write a row for each item and bin."""
    return bin_table(prior.served for prior in priors).to_csv()


def draws_csv(priors: Iterable[BinnedItem], count: int) -> bytes:
    """Write a row for each item, draw and bin."""
    blocks = [b"".join(_draw_lines(prior.item.name, prior.draws(count))) for prior in priors]
    return b"".join([b"item,draw,bin,probability\n", *blocks])


def _draw_lines(item: str, draws: Floats) -> Iterator[bytes]:
    """Give each draw's rows, by filling in a template. That is several times as fast as the csv module."""
    quoted_item = csv_bytes([escape(item)]).rstrip(b"\n").replace(b"%", b"%%")
    # A row for each bin, with DRAW_MARK where the draw's number goes and %s for the probability.
    rows = [b"%s,%s,%d,%%s\n" % (quoted_item, DRAW_MARK, bin) for bin in range(1, draws.shape[1] + 1)]
    template = b"".join(rows)
    for number, draw in enumerate(draws.tolist(), 1):
        probabilities = orjson.dumps(draw).strip(b"[]").split(b",")
        yield template.replace(DRAW_MARK, b"%d" % number) % tuple(probabilities)

"""CSV with a row per observation, as R likes it."""

from collections.abc import Iterable, Iterator

import orjson

from crowdprior.escaping import csv_bytes, escape
from crowdprior.priors.prior import Prior, bin_table
from crowdprior.shapes import Floats


def priors_csv(priors: Iterable[Prior], count: int) -> bytes:
    """Write a row for each item and bin."""
    return bin_table(priors).to_csv()


def draws_csv(priors: Iterable[Prior], count: int) -> bytes:
    """Write a row for each item, draw and bin."""
    lines = (_draw_lines(prior.item, prior.draws(count)) for prior in priors)
    return b"".join([b"item,draw,bin,probability\n", *(b"".join(block) for block in lines)])


def _draw_lines(item: str, draws: Floats) -> Iterator[bytes]:
    # Only the item needs quoting, and orjson writes numbers several times as fast as the csv module.
    name, bins = csv_bytes([escape(item)]).rstrip(b"\n").replace(b"%", b"%%"), range(1, draws.shape[1] + 1)
    template = b"".join(b"%s,\0,%d,%%s\n" % (name, bin) for bin in bins)
    for number, draw in enumerate(draws.tolist(), 1):
        yield template.replace(b"\0", b"%d" % number) % tuple(orjson.dumps(draw)[1:-1].split(b","))

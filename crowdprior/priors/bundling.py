"""Writing a bundle. The same fit gives the same bytes, wherever it is written."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from importlib.resources import files
from typing import Any

import orjson

from crowdprior.priors.bundle import FORMAT, MANIFEST, VERSION, check_size
from crowdprior.priors.draws import as_stored
from crowdprior.priors.item import bin_table
from crowdprior.priors.origin import Json, Origin
from crowdprior.priors.tables import TidyTable
from crowdprior.priors.zipping import zipped
from crowdprior.shapes import ServedPrior

# Of a fit's record, what is the same wherever and whenever it was made, and names no participant.
LINEAGE = (
    *("id", "dataset", "model", "model_version", "settings", "seed"),
    *("provenance", "descriptions", "parameters", "diagnostics", "notes"),
)
Served = Mapping[str, ServedPrior]


def write_bundle(priors: Served, origin: Origin) -> bytes:
    """Make the bundle of these priors, with the record and the draws that their origin has."""
    return zipped(_with_checksums(_files(priors, origin)))


def _files(priors: Served, origin: Origin) -> Iterator[tuple[str, bytes]]:
    yield "README.txt", files(__package__).joinpath("bundle_readme.txt").read_bytes()

    draws_files = {}
    size = 0
    for number, item in enumerate(priors, 1):
        draws = as_stored(origin.packed_draws(item))
        size += draws.chains.nbytes
        check_size(size, "This fit")
        file = f"draws/{number}.f32"
        shape = dict(zip(("chains", "draws", "columns"), draws.chains.shape, strict=True))
        draws_files[item] = {"file": file, **shape, "cells": None if draws.cells is None else draws.cells.tolist()}
        if draws.plain is not None:
            draws_files[item]["plain"] = draws.plain.tolist()
        yield file, draws.chains.tobytes()

    lineage = _lineage(origin.fit())
    manifest = {"format": FORMAT, "version": VERSION, "fit": lineage, "items": priors, "draws": draws_files}
    yield MANIFEST, orjson.dumps(manifest, option=orjson.OPT_SERIALIZE_NUMPY)
    yield "priors.csv", bin_table(priors.values()).to_csv()
    yield "items.csv", _items_table(priors, draws_files).to_csv()
    yield "columns.csv", _columns_table(priors, draws_files).to_csv()
    yield "fit.csv", TidyTable(["field", "value"], list(_flattened(lineage))).to_csv()


def _lineage(fit: Json) -> Json:
    lineage = {name: fit[name] for name in LINEAGE}
    lineage["participants_excluded"] = len(fit["exclude"])
    lineage |= {name: fit[name] for name in ("rules", "counts") if fit.get(name)}
    # A stored record has its fields in another order than a fresh one.
    return orjson.loads(orjson.dumps(lineage, option=orjson.OPT_SORT_KEYS | orjson.OPT_SERIALIZE_NUMPY))


def _with_checksums(contents: Iterable[tuple[str, bytes]]) -> Iterator[tuple[str, bytes]]:
    """Add sums that base R can check, since its unzip ignores the zip's own."""
    sums = []
    for name, content in contents:
        sums.append([name, hashlib.md5(content, usedforsecurity=False).hexdigest()])
        yield name, content
    yield "checksums.csv", TidyTable(["file", "md5"], sums).to_csv()


def _items_table(priors: Served, draws_files: Mapping[str, Any]) -> TidyTable:
    entries = []
    for item, prior in priors.items():
        row = {"item": item, "participants": prior["participants"], "rests_on": prior.get("rests_on", "bins")}
        row |= {name: draws_files[item][name] for name in ("file", "chains", "draws", "columns")}
        entries.append((row, prior.get("factors", {})))
    return TidyTable.of(entries)


def _columns_table(priors: Served, draws_files: Mapping[str, Any]) -> TidyTable:
    """Give a row for each column of each item's draws. Columns and bins are counted from 1."""
    rows = []
    for item, prior in priors.items():
        cells = draws_files[item]["cells"]
        if cells is None:
            columns = [(bin["lower"], bin["upper"], index) for index, bin in enumerate(prior["bins"])]
        else:
            columns = list(zip(*cells, strict=True))
        for number, (lower, upper, bin_index) in enumerate(columns, 1):
            rows.append([item, number, int(bin_index) + 1, lower, upper])
    return TidyTable(["item", "column", "bin", "lower", "upper"], rows)


def _flattened(value: Any, path: str = "") -> Iterator[list[Any]]:
    """Give a row for each value that is nested in this one, with a path such as diagnostics.max_rhat."""
    if not isinstance(value, dict | list):
        yield [path, value]
        return
    entries = value.items() if isinstance(value, dict) else enumerate(value, 1)
    for name, inner in entries:
        yield from _flattened(inner, f"{path}.{name}".lstrip("."))

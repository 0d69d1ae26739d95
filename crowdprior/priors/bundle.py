"""The bundle: one file with a fit's priors, draws and lineage. bundle_readme.txt, which goes inside, has the format."""

import hashlib
import io
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from importlib.resources import files
from typing import Annotated, Any, TypedDict
from zipfile import BadZipFile, ZipFile

import msgspec
import numpy as np
import orjson

from crowdprior import limits
from crowdprior.errors import BadInput, TooLarge
from crowdprior.priors.draws import Draws, as_stored
from crowdprior.priors.priors import Priors
from crowdprior.priors.tables import TidyTable
from crowdprior.priors.zipping import zipped
from crowdprior.references import is_fit_id
from crowdprior.shapes import ServedPrior, Vector

FORMAT, VERSION = "crowdprior bundle", 1
MANIFEST = "bundle.json"
# Many times what the largest fit needs. Parsed, it takes several times its size.
MANIFEST_BYTES = 2**27
# Of a fit's record, what is the same wherever and whenever it was made, and names no participant.
LINEAGE = (
    *("id", "dataset", "model", "model_version", "settings", "seed"),
    *("provenance", "descriptions", "parameters", "diagnostics", "notes"),
)
# What zipfile, the parsers and NumPy raise on a file that is not as we wrote it.
DAMAGE = (BadZipFile, zlib.error, msgspec.MsgspecError, EOFError, OSError, LookupError, ValueError, RuntimeError)
Count = Annotated[int, msgspec.Meta(ge=1)]


class Layout(TypedDict):
    """Where an item's draws are. `cells` are those of its Draws."""

    file: str
    chains: Count
    draws: Count
    columns: Count
    cells: tuple[Vector, Vector, Vector] | None


class Manifest(TypedDict):
    format: str
    version: int
    fit: dict[str, Any]
    items: dict[str, ServedPrior]
    draws: dict[str, Layout]


def write(priors: Priors, packed: Callable[[str], bytes], fit: Mapping[str, Any]) -> bytes:
    """Make the bundle of a fit's record and priors. `packed` gives an item's stored draws, which go in unchanged."""
    return zipped(_with_checksums(_files(priors, packed, fit)))


def check_size(size: int, name: str) -> None:
    """Refuse more bytes than a bundle may hold."""
    if size > limits.BUNDLE_BYTES:
        raise TooLarge(f"{name} holds over {limits.BUNDLE_BYTES >> 20:,} MB, which is more than a bundle may.")


class Bundle(Priors):
    """The priors in a bundle. `fit` has their lineage and diagnostics."""

    def __init__(self, content: bytes, name: str) -> None:
        self._content = content
        try:
            self._archive = ZipFile(io.BytesIO(content))
            manifest = _manifest(self._archive, name)
            self.fit, self._layouts = manifest["fit"], manifest["draws"]
            super().__init__(manifest["items"], self._draws, self.fit["id"])
            self._check()
        except DAMAGE as error:
            cause = "is damaged" if content.startswith(b"PK") else "is not a crowdprior bundle"
            raise BadInput(f"{name} {cause}: {str(error)[:200]}. Fetch or save it again.") from error

    def __reduce__(self) -> tuple[Any, ...]:
        return Bundle, (self._content, self.source)

    def bundle(self) -> bytes:
        return self._content

    def _draws(self, item: str) -> Draws:
        return self._stored(item).normalised()

    def _stored(self, item: str) -> Draws:
        layout = self._layouts[item]
        chains = np.frombuffer(self._archive.read(layout["file"]), "<f4")
        cells = None if layout["cells"] is None else np.array(layout["cells"], float)
        return Draws(chains.reshape(layout["chains"], layout["draws"], layout["columns"]), cells)

    def _check(self) -> None:
        """Read everything once, so that damage shows when the file is opened and never as a wrong number."""
        if (
            not is_fit_id(str(self.source))
            or len({(each["chains"], each["draws"]) for each in self._layouts.values()}) != 1
        ):
            raise ValueError("it does not hold the draws of one fit")
        if len({each["file"] for each in self._layouts.values()}) != len(self):
            raise ValueError("it does not hold a file of draws for each item")
        for item, prior in self.served.items():
            draws, bins = self._stored(item), len(prior["bins"])
            counted = np.arange(draws.chains.shape[2]) if draws.cells is None else draws.cells[2]
            sizes = {len(prior["probabilities"]), len(prior["hdi"]["lower"]), len(prior["hdi"]["upper"])}
            sound = (
                (prior["item"], prior["fit"], sizes, len(counted)) == (item, self.source, {bins}, draws.chains.shape[2])
                and 0 < draws.chains.min() <= draws.chains.max() < np.inf
                and np.allclose(draws.normalised().on_bins().mean(axis=(0, 1)), prior["probabilities"])
            )
            if not sound:
                raise ValueError(f"the draws of {item!r} do not match its prior")


def _manifest(archive: ZipFile, name: str) -> Any:
    check_size(sum(entry.file_size for entry in archive.infolist()), name)
    if broken := archive.testzip():
        raise BadZipFile(f"{broken} fails its checksum")
    ours = MANIFEST in archive.namelist() and archive.getinfo(MANIFEST).file_size <= MANIFEST_BYTES
    manifest: Any = orjson.loads(archive.read(MANIFEST)) if ours else None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise BadInput(f"{name} is a zip file, but not a crowdprior bundle: it lacks our {MANIFEST}.")
    if manifest["version"] != VERSION:
        raise BadInput(
            f"{name} is in format {manifest['version']!r:.20}, and this release reads format {VERSION}. "
            "Upgrade crowdprior."
        )
    msgspec.convert(manifest, Manifest)
    return manifest


def _files(priors: Priors, packed: Callable[[str], bytes], fit: Mapping[str, Any]) -> Iterator[tuple[str, bytes]]:
    yield "README.txt", files(__package__).joinpath("bundle_readme.txt").read_bytes()
    layouts: dict[str, Any] = {}
    size = 0
    for number, item in enumerate(priors, 1):
        chains, cells = as_stored(packed(item))
        check_size(size := size + chains.nbytes, "This fit")
        shape = dict(zip(("chains", "draws", "columns"), chains.shape, strict=True))
        layouts[item] = {"file": f"draws/{number}.f32", **shape, "cells": None if cells is None else cells.tolist()}
        yield layouts[item]["file"], chains.tobytes()
    lineage = {name: fit[name] for name in LINEAGE} | {"participants_excluded": len(fit["exclude"])}
    # A stored record has its fields in another order than a fresh one.
    lineage = orjson.loads(orjson.dumps(lineage, option=orjson.OPT_SORT_KEYS | orjson.OPT_SERIALIZE_NUMPY))
    manifest = {"format": FORMAT, "version": VERSION, "fit": lineage, "items": priors.served, "draws": layouts}
    yield MANIFEST, orjson.dumps(manifest, option=orjson.OPT_SERIALIZE_NUMPY)
    yield "priors.csv", priors.export("priors.csv")
    yield "items.csv", _items(priors, layouts).to_csv()
    yield (
        "columns.csv",
        TidyTable(["item", "column", "bin", "lower", "upper"], list(_columns(priors, layouts))).to_csv(),
    )
    yield "fit.csv", TidyTable(["field", "value"], list(_flattened(lineage))).to_csv()


def _with_checksums(contents: Iterable[tuple[str, bytes]]) -> Iterator[tuple[str, bytes]]:
    """Add sums that base R can check, since its unzip ignores the zip's own."""
    sums = []
    for name, content in contents:
        sums.append([name, hashlib.md5(content, usedforsecurity=False).hexdigest()])
        yield name, content
    yield "checksums.csv", TidyTable(["file", "md5"], sums).to_csv()


def _items(priors: Priors, layouts: dict[str, Any]) -> TidyTable:
    def row(item: str) -> dict[str, Any]:
        about = {"participants": priors.served[item]["participants"], "rests_on": priors[item].rests_on}
        return {"item": item, **about, **{name: value for name, value in layouts[item].items() if name != "cells"}}

    return TidyTable.of((row(item), prior.factors) for item, prior in priors.items())


def _columns(priors: Priors, layouts: dict[str, Any]) -> Iterator[list[Any]]:
    for item, prior in priors.items():
        on_bins = [(bin["lower"], bin["upper"], at) for at, bin in enumerate(prior.bins)]
        cells = zip(*layouts[item]["cells"], strict=True) if layouts[item]["cells"] else on_bins
        yield from ([item, column, int(bin) + 1, lower, upper] for column, (lower, upper, bin) in enumerate(cells, 1))


def _flattened(value: Any, path: str = "") -> Iterator[list[Any]]:
    if not isinstance(value, dict | list):
        yield [path, value]
        return
    for name, inner in value.items() if isinstance(value, dict) else enumerate(value, 1):
        yield from _flattened(inner, f"{path}.{name}".lstrip("."))

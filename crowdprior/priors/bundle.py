"""Opening a bundle: one file with a fit's priors, draws and lineage. bundle_readme.txt has the format."""

import io
import zlib
from typing import Annotated, Any, NotRequired, TypedDict
from zipfile import BadZipFile, ZipFile

import msgspec
import numpy as np
import orjson

from crowdprior import limits
from crowdprior.errors import BadInput, TooLarge
from crowdprior.priors.draws import Draws, pack
from crowdprior.priors.item import FittedItem
from crowdprior.priors.origin import Json, Origin
from crowdprior.priors.priors import Priors
from crowdprior.priors.queries import MassQuery, checked
from crowdprior.references import is_fit_id
from crowdprior.shapes import ServedPrior, Vector

FORMAT = "crowdprior bundle"
VERSION = 1
MANIFEST = "bundle.json"
# Many times what the largest fit needs. Parsed, it takes several times its size.
MANIFEST_BYTES = 2**27
# What zipfile, the parsers and NumPy raise on a file that is not as we wrote it.
DAMAGE = (BadZipFile, zlib.error, msgspec.MsgspecError, EOFError, OSError, LookupError, ValueError, RuntimeError)
Count = Annotated[int, msgspec.Meta(ge=1)]


class DrawsFile(TypedDict):
    """Where an item's draws are, and their shape. `cells` and `plain` are those of its Draws."""

    file: str
    chains: Count
    draws: Count
    columns: Count
    cells: tuple[Vector, Vector, Vector] | None
    plain: NotRequired[Vector]


class Manifest(TypedDict):
    format: str
    version: int
    fit: dict[str, Any]
    items: dict[str, ServedPrior]
    draws: dict[str, DrawsFile]


class Bundle(Origin):
    why_lacking = (
        "They are from a bundle, which leaves out all that is about single participants. "
        "Fit the study again, or fetch the fit from the service that made it."
    )

    def __init__(self, content: bytes, name: str) -> None:
        self.content = content
        self.archive = ZipFile(io.BytesIO(content))
        self.manifest = _read_manifest(self.archive, name)
        self.notes = [str(note) for note in self.fit().get("notes") or ()]

    def __reduce__(self) -> tuple[Any, ...]:
        return Bundle, (self.content, "The pickled bundle")

    def fit(self) -> Json:
        return self.manifest["fit"]

    def bundle(self) -> bytes:
        return self.content

    def packed_draws(self, item: str) -> bytes:
        return pack(self.stored_draws(item))

    def item_names(self) -> list[str]:
        return list(self.manifest["items"])

    def stored_draws(self, item: str) -> Draws:
        where = self.manifest["draws"][item]
        values = np.frombuffer(self.archive.read(where["file"]), "<f4")
        chains = values.reshape(where["chains"], where["draws"], where["columns"])
        cells = None if where["cells"] is None else np.array(where["cells"], float)
        return Draws(chains, cells, np.array(where["plain"], float) if "plain" in where else None)


def open_bundle(content: bytes, name: str, mass: float | None = None) -> Priors:
    """Give a bundle's priors. All of it is read once, so that damage shows now and never as a wrong number."""
    try:
        bundle = Bundle(content, name)
        _check_whole(bundle)
    except (*DAMAGE, TypeError) as error:
        cause = "is damaged" if content.startswith(b"PK") else "is not a crowdprior bundle"
        raise BadInput(f"{name} {cause}: {str(error)[:200]}. Fetch or save it again.") from error
    query = checked(MassQuery, {"mass": mass})
    served = {
        item: FittedItem(prior, bundle).on_bins(**query).served for item, prior in bundle.manifest["items"].items()
    }
    return Priors(served, bundle, bundle.fit()["id"])


def check_size(size: int, name: str) -> None:
    """Refuse more bytes than a bundle may hold."""
    if size > limits.BUNDLE_BYTES:
        raise TooLarge(f"{name} holds over {limits.BUNDLE_BYTES >> 20:,} MB, which is more than a bundle may.")


def _read_manifest(archive: ZipFile, name: str) -> Manifest:
    check_size(sum(entry.file_size for entry in archive.infolist()), name)
    broken_file = archive.testzip()
    if broken_file:
        raise BadZipFile(f"{broken_file} fails its checksum")
    has_manifest = MANIFEST in archive.namelist() and archive.getinfo(MANIFEST).file_size <= MANIFEST_BYTES
    manifest: Any = orjson.loads(archive.read(MANIFEST)) if has_manifest else None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise BadInput(f"{name} is a zip file, but not a crowdprior bundle: it lacks our {MANIFEST}.")
    if manifest["version"] != VERSION:
        raise BadInput(
            f"{name} is in format {manifest['version']!r:.20}, and this release reads format {VERSION}. "
            "Upgrade crowdprior."
        )
    # Only as a check: the converted copy would drop fields and change types.
    msgspec.convert(manifest, Manifest)
    return manifest  # type: ignore[return-value]


def _check_whole(bundle: Bundle) -> None:
    fit_id = str(bundle.fit()["id"])
    priors = bundle.manifest["items"]
    files = bundle.manifest["draws"].values()
    shapes = {(file["chains"], file["draws"]) for file in files}
    if not is_fit_id(fit_id) or len(shapes) != 1:
        raise ValueError("it does not hold the draws of one fit")
    if len({file["file"] for file in files}) != len(priors):
        raise ValueError("it does not hold a file of draws for each item")
    for item, prior in priors.items():
        if prior["item"] != item or prior["fit"] != fit_id or not _draws_match(bundle.stored_draws(item), prior):
            raise ValueError(f"the draws of {item!r} do not match its prior")


def _draws_match(draws: Draws, prior: ServedPrior) -> bool:
    vectors = (prior["probabilities"], prior["hdi"]["lower"], prior["hdi"]["upper"])
    if any(len(vector) != len(prior["bins"]) for vector in vectors):
        return False
    if draws.cells is not None and draws.cells.shape[1] != draws.chains.shape[2]:
        return False
    if not _plain_average_matches(draws, prior):
        return False
    if not 0 < draws.chains.min() <= draws.chains.max() < np.inf:
        return False
    mean = draws.normalised().on_bins().mean(axis=(0, 1))
    return np.allclose(mean, prior["probabilities"])


def _plain_average_matches(draws: Draws, prior: ServedPrior) -> bool:
    average = prior.get("plain_average")
    if not average:
        return draws.plain is None
    shares = average["probabilities"] if draws.cells is None else draws.plain
    return shares is not None and len(shares) == draws.chains.shape[2] and bool(np.isclose(sum(shares), 1))

"""One hash for all of a model's source: its Stan program, and the Python that prepares and reads it."""

import hashlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from crowdprior_stan.sources import source


@cache
def model_hash(model: str) -> str:
    # The worker's files are read, not imported.
    worker = find_spec("crowdprior_worker")
    assert worker
    assert worker.origin
    modules = sorted((Path(worker.origin).parent / "models" / model).glob("*.py"))
    return hashlib.sha256(b"".join([source(model).encode(), *map(Path.read_bytes, modules)])).hexdigest()

"""What a finished fit serves: its priors as ready JSON, and its draws of Q."""

import io
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import orjson

from crowdprior.dataset.study import Floats
from crowdprior.errors import Conflict, NotFound, Problem
from crowdprior.store import keys
from crowdprior.store.connection import Connection
from crowdprior.store.fits import Fits

# Never to a deleted fit, which this would bring back in part.
KEEP = "if redis.call('EXISTS', KEYS[1]) == 1 then redis.call('HSETNX', KEYS[1], ARGV[1], ARGV[2]) end"


def pack_draws(draws: Floats) -> bytes:
    """One item's (chain, draw, bin) as a .npy file. Single precision holds every figure that Stan writes."""
    file = io.BytesIO()
    np.save(file, draws.astype("<f4", order="C").clip(np.finfo("f4").tiny), allow_pickle=False)
    return file.getvalue()


def unpack_draws(content: bytes) -> Floats:
    draws = np.load(io.BytesIO(content), allow_pickle=False).astype(float)
    return draws / draws.sum(axis=-1, keepdims=True)


def prior_field(item: str | None) -> str:
    """Of one item's prior, or of all."""
    return "priors" if item is None else f"prior:{item}"


def result_fields(priors: Mapping[str, dict[str, Any]], draws: Mapping[str, bytes]) -> dict[str, bytes]:
    encoded = {item: orjson.dumps(prior, option=orjson.OPT_SERIALIZE_NUMPY) for item, prior in priors.items()}
    return {
        "priors": orjson.dumps({"items": {item: orjson.Fragment(prior) for item, prior in encoded.items()}}),
        **{prior_field(item): prior for item, prior in encoded.items()},
        **{f"draws:{item}": content for item, content in draws.items()},
    }


class Results:
    def __init__(self, redis: Connection, fits: Fits) -> None:
        self.redis, self.fits = redis, fits

    def priors_json(self, fit_id: str) -> bytes:
        return self.get(fit_id, "priors")

    def priors(self, fit_id: str) -> dict[str, dict[str, Any]]:
        return orjson.loads(self.priors_json(fit_id))["items"]

    def prior_json(self, fit_id: str, item: str) -> bytes:
        return self.get(fit_id, "prior", item)

    def prior(self, fit_id: str, item: str) -> dict[str, Any]:
        return orjson.loads(self.prior_json(fit_id, item))

    def draws(self, fit_id: str, item: str) -> Floats:
        """(chain, draw, bin). The same chain and draw of two items belong together."""
        return unpack_draws(self.get(fit_id, "draws", item))

    def with_draws(self, fit_id: str) -> Iterator[tuple[dict[str, Any], Floats]]:
        """Each prior and its draws, one item in memory at a time."""
        return ((prior, self.draws(fit_id, item)) for item, prior in self.priors(fit_id).items())

    def get(self, fit_id: str, kind: str, item: str | None = None) -> bytes:
        value = self.find(fit_id, kind if item is None else f"{kind}:{item}")
        if value is None:
            raise self._why_missing(fit_id, kind, item)
        return value

    def find(self, fit_id: str, field: str) -> bytes | None:
        return self.redis.hget(keys.results(fit_id), field)

    def keep(self, fit_id: str, field: str, value: bytes) -> None:
        """Store something worked out later, such as the report, for as long as the fit is there."""
        self.redis.eval(KEEP, 1, keys.results(fit_id), field, value)

    def _why_missing(self, fit_id: str, kind: str, item: str | None) -> Problem:
        fit = self.fits.get(fit_id)
        if fit["state"] == "failed":
            return Conflict(f"This fit failed, so it serves nothing. {fit['error']}")
        if fit["state"] != "succeeded":
            return Conflict(f"This fit is still {fit['state']}. GET /v1/fits/{fit_id}?wait=30 waits for it.")
        items = list(self.priors(fit_id))
        if item is not None and item not in items:
            more = ", …" if len(items) > 20 else ""
            return NotFound(f"This fit has no item {item!r}. It has {', '.join(map(repr, items[:20]))}{more}.")
        return Conflict(fit["error"] or f"The {kind} of this fit are still being worked out. Try again in a moment.")

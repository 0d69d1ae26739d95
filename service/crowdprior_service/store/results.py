"""What a finished fit serves: its priors and checks as ready JSON, and its draws of Q."""

import zlib
from functools import partial

import orjson

from crowdprior.errors import Conflict, Refused
from crowdprior.fitting.checks.criticism import Criticism
from crowdprior.fitting.fit import Result
from crowdprior.priors.draws import Draws, unpack
from crowdprior.priors.prior import Prior
from crowdprior.priors.priors import Priors
from crowdprior_service.store import keys
from crowdprior_service.store.fits import Fits
from crowdprior_service.store.keys import Connection

# Never to a deleted fit, which this would bring back in part.
KEEP = "if redis.call('EXISTS', KEYS[1]) == 1 then redis.call('HSETNX', KEYS[1], ARGV[1], ARGV[2]) end"
_json = partial(orjson.dumps, option=orjson.OPT_SERIALIZE_NUMPY)


def result_fields(result: Result) -> dict[str, bytes]:
    """Give what is stored of a fit's priors, by field."""
    return {
        "priors": _json({"items": result.priors.served}),
        **{f"prior:{item}": _json(prior) for item, prior in result.priors.served.items()},
        **{f"draws:{item}": content for item, content in result.packed.items()},
    }


def criticism_fields(criticism: Criticism) -> dict[str, bytes]:
    """Give what is stored of a fit's checks, by field."""
    # Beliefs are as large as the study itself, several times over, and seldom read.
    fit_id = criticism.checks["fit"]
    packed = {f"beliefs:{each.item.name}": zlib.compress(_json(each.describe(fit_id)), 1) for each in criticism.beliefs}
    return {"checks": _json(criticism.checks), "curves": _json(criticism.curves), **packed}


class Results:
    def __init__(self, redis: Connection, fits: Fits) -> None:
        self.redis, self.fits = redis, fits

    def priors(self, fit_id: str) -> Priors:
        return Priors(orjson.loads(self.get(fit_id, "priors"))["items"], partial(self._draws, fit_id), fit_id)

    def prior(self, fit_id: str, item: str) -> Prior:
        return Prior(orjson.loads(self.get(fit_id, "prior", item)), partial(self._draws, fit_id), fit_id)

    def beliefs(self, fit_id: str, item: str) -> bytes:
        return zlib.decompress(self.get(fit_id, "beliefs", item))

    def get(self, fit_id: str, kind: str, item: str | None = None) -> bytes:
        """Give a stored result, or refuse with the reason that it is not there."""
        value = self.find(fit_id, kind if item is None else f"{kind}:{item}")
        if value is None:
            raise self._why_missing(fit_id, kind, item)
        return value

    def find(self, fit_id: str, field: str) -> bytes | None:
        """Give a stored field, or None."""
        return self.redis.hget(keys.results(fit_id), field)

    def keep(self, fit_id: str, field: str, value: bytes) -> None:
        """Store something worked out later, such as the report, for as long as the fit is there."""
        self.redis.eval(KEEP, 1, keys.results(fit_id), field, value)

    def _draws(self, fit_id: str, item: str) -> Draws:
        return unpack(self.get(fit_id, "draws", item))

    def _why_missing(self, fit_id: str, kind: str, item: str | None) -> Refused:
        fit = self.fits.get(fit_id)
        if fit["state"] == "failed":
            return Conflict(f"This fit failed, so it serves nothing. {fit['error']}")
        if fit["state"] != "succeeded":
            return Conflict(f"This fit is still {fit['state']}. GET /v1/fits/{fit_id}?wait=30 waits for it.")
        if item is not None and item not in (priors := self.priors(fit_id)):
            return priors.lacks(item)
        return Conflict(fit["error"] or f"The {kind} of this fit are still being worked out. Try again in a moment.")

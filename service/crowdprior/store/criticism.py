"""What the checks add to a fit's results: checks, beliefs:ITEM, and the curves that the figure of beliefs shows."""

import zlib
from collections.abc import Iterable
from functools import partial
from typing import Any

import orjson

from crowdprior.store.results import Results

_json = partial(orjson.dumps, option=orjson.OPT_SERIALIZE_NUMPY)


def criticism_fields(
    checks: dict[str, Any], beliefs: Iterable[dict[str, Any]], curves: dict[str, Any]
) -> dict[str, bytes]:
    # Beliefs are as large as the study itself, several times over, and seldom read.
    packed = {f"beliefs:{each['item']}": zlib.compress(_json(each), 1) for each in beliefs}
    return {"checks": _json(checks), "curves": _json(curves), **packed}


def beliefs_json(results: Results, fit_id: str, item: str) -> bytes:
    return zlib.decompress(results.get(fit_id, "beliefs", item))

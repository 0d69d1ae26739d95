"""Stored datasets, addressed by their content."""

import time

import orjson

from crowdprior.errors import Conflict, NotFound
from crowdprior_core.readers.summary import Dataset, Reading
from crowdprior_core.study import storage
from crowdprior_core.study.study import Study
from crowdprior_service.store import keys
from crowdprior_service.store.keys import Connection

# A script, because Redis refuses transactions once its memory is full, which is when deleting matters most.
DELETE = """
local dataset, fits, all = unpack(KEYS)
if redis.call('EXISTS', dataset) == 0 then return false end
local used_by = redis.call('SMEMBERS', fits)
if #used_by == 0 then
    redis.call('DEL', dataset)
    redis.call('ZREM', all, ARGV[1])
end
return used_by
"""


def missing(dataset_id: str) -> NotFound:
    return NotFound(f"There is no dataset {dataset_id!r}. POST /v1/datasets stores one.")


class Datasets:
    def __init__(self, redis: Connection) -> None:
        self.redis = redis

    def add(self, reading: Reading) -> bool:
        """Store a study, and tell whether it is new. The first upload's description stays."""
        if self.redis.exists(keys.dataset(dataset_id := reading.dataset_id)):
            return False
        with self.redis.pipeline() as pipe:
            pipe.hsetnx(keys.dataset(dataset_id), "content", reading.content)
            pipe.hsetnx(keys.dataset(dataset_id), "summary", orjson.dumps(reading.describe()))
            pipe.zadd(keys.DATASETS, {dataset_id: time.time()}, nx=True)
            return bool(pipe.execute()[0])

    def get(self, dataset_id: str) -> Study:
        return storage.from_bytes(self._field(dataset_id, "content"))

    def describe(self, dataset_id: str) -> Dataset:
        return {"id": dataset_id} | orjson.loads(self._field(dataset_id, "summary"))

    def newest(self, offset: int, limit: int) -> tuple[list[str], int]:
        """Give a page of ids, and how many there are in all."""
        ids = self.redis.zrange(keys.DATASETS, offset, offset + limit - 1, desc=True)
        return [dataset_id.decode() for dataset_id in ids], self.redis.zcard(keys.DATASETS)

    def delete(self, dataset_id: str) -> None:
        own = [keys.dataset(dataset_id), keys.dataset_fits(dataset_id), keys.DATASETS]
        used_by = self.redis.eval(DELETE, len(own), *own, dataset_id)
        if used_by is None:
            raise missing(dataset_id)
        if used_by:
            listed = b", ".join(sorted(used_by)[:10]).decode()
            raise Conflict(f"This dataset is needed to repeat its fits. Delete them first: {listed}.")

    def _field(self, dataset_id: str, field: str) -> bytes:
        value = self.redis.hget(keys.dataset(dataset_id), field)
        if value is None:
            raise missing(dataset_id)
        return value

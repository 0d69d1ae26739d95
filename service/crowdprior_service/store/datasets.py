"""Stored datasets, addressed by their content."""

import time

import orjson

from crowdprior import limits
from crowdprior.errors import NotFound
from crowdprior.readers.summary import Dataset, Reading
from crowdprior.study import storage
from crowdprior.study.study import Study
from crowdprior_service.store import keys
from crowdprior_service.store.keys import Connection

RETITLE = "if redis.call('EXISTS', KEYS[1]) == 1 then return redis.call('HSET', KEYS[1], 'title', ARGV[1]) end"
ITEMS_IN_TITLE = 3


class TitledDataset(Dataset):
    """How a study's latest upload was understood. The `title` is no part of the id."""

    title: str


def default_title(summary: Dataset) -> str:
    """Name a study by its first file, or by its first items if it came in none."""
    names = [file["name"] for file in summary["files"][:1]] or [item["name"] for item in summary["items"]]
    return ", ".join(names[:ITEMS_IN_TITLE])[: limits.NAME_LENGTH]


def missing(dataset_id: str) -> NotFound:
    return NotFound(f"There is no dataset {dataset_id!r}. POST /v1/datasets stores one.")


class Datasets:
    def __init__(self, redis: Connection) -> None:
        self.redis = redis

    def add(self, reading: Reading) -> bool:
        """Store a study, and tell whether it is new. The same answers again replace its description, not its title."""
        key, summary = keys.dataset(reading.dataset_id), reading.describe()
        if self.redis.hget(key, "summary") == (described := orjson.dumps(summary)):
            return False
        with self.redis.pipeline() as pipe:
            pipe.hsetnx(key, "content", reading.content)
            pipe.hsetnx(key, "title", default_title(summary))
            pipe.hset(key, "summary", described)
            pipe.zadd(keys.DATASETS, {reading.dataset_id: time.time()}, nx=True)
            return bool(pipe.execute()[0])

    def get(self, dataset_id: str) -> Study:
        return storage.from_bytes(self._field(dataset_id, "content"))

    def describe(self, dataset_id: str) -> TitledDataset:
        """Give a study's title, and how its latest upload was understood."""
        return {"id": dataset_id, "title": self.title(dataset_id)} | orjson.loads(self._field(dataset_id, "summary"))

    def title(self, dataset_id: str) -> str:
        """Give the title. It may be a file's name, and so a participant's id: never show it to a read-only caller."""
        return self._field(dataset_id, "title").decode()

    def retitle(self, dataset_id: str, title: str) -> None:
        if self.redis.eval(RETITLE, 1, keys.dataset(dataset_id), title) is None:
            raise missing(dataset_id)

    def newest(self, offset: int, limit: int) -> tuple[list[str], int]:
        """Give a page of ids, and how many there are in all."""
        ids = self.redis.zrange(keys.DATASETS, offset, offset + limit - 1, desc=True)
        return [dataset_id.decode() for dataset_id in ids], self.redis.zcard(keys.DATASETS)

    def _field(self, dataset_id: str, field: str) -> bytes:
        value = self.redis.hget(keys.dataset(dataset_id), field)
        if value is None:
            raise missing(dataset_id)
        return value

"""Stored datasets, addressed by their content."""

import time
from collections.abc import Iterable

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
    return NotFound(f"There is no dataset {dataset_id!r}. It may have been deleted.")


class Datasets:
    def __init__(self, redis: Connection) -> None:
        self.redis = redis

    def add(self, reading: Reading, title: str | None = None) -> bool:
        """Store a study, and tell whether it is new."""
        with self.redis.pipeline() as pipe:
            self.add_to(pipe, reading, title)
            replies = pipe.execute()
        return bool(replies and replies[0])

    def add_to(self, transaction: Connection, reading: Reading, title: str | None = None) -> None:
        """Have a transaction store a study. The same answers again replace its description, not its title."""
        key, summary = keys.dataset(reading.dataset_id), reading.describe()
        described = orjson.dumps(summary)
        # With nothing to write, a full store does not refuse.
        if self.redis.hget(key, "summary") == described:
            return
        transaction.hsetnx(key, "content", reading.content)
        transaction.hsetnx(key, "title", title or default_title(summary))
        transaction.hset(key, "summary", described)
        transaction.zadd(keys.DATASETS, {reading.dataset_id: time.time()}, nx=True)

    def get(self, dataset_id: str) -> Study:
        content = self.redis.hget(keys.dataset(dataset_id), "content")
        if content is None:
            raise missing(dataset_id)
        return storage.from_bytes(content)

    def describe(self, dataset_id: str) -> TitledDataset:
        """Give a study's title, and how its latest upload was understood.

        The title may be a file's name, and so a participant's id: never show it to a read-only caller.
        """
        found = self.describe_all([dataset_id])
        if not found:
            raise missing(dataset_id)
        return found[dataset_id]

    def describe_all(self, dataset_ids: Iterable[str]) -> dict[str, TitledDataset]:
        """Describe those of these studies that are still there, by id."""
        found = {}
        for dataset_id in dataset_ids:
            title, summary = self.redis.hmget(keys.dataset(dataset_id), "title", "summary")
            if summary is not None:
                found[dataset_id] = {"id": dataset_id, "title": title.decode()} | orjson.loads(summary)
        return found

    def retitle(self, dataset_id: str, title: str) -> None:
        if self.redis.eval(RETITLE, 1, keys.dataset(dataset_id), title) is None:
            raise missing(dataset_id)

    def newest(self, offset: int, limit: int) -> tuple[list[str], int]:
        """Give a page of ids, and how many there are in all."""
        ids = self.redis.zrange(keys.DATASETS, offset, offset + limit - 1, desc=True)
        return [dataset_id.decode() for dataset_id in ids], self.redis.zcard(keys.DATASETS)

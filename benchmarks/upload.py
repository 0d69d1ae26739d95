"""Accepting a large simulated CSV file, against pandas merely parsing it. Run: python -m benchmarks.upload"""

import contextlib
import io
import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.measuring import print_table
from crowdprior.errors import BadInput
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.reading import Upload, read_study
from crowdprior.study.storage import dataset_id, to_bytes

ITEMS, BINS = 50, 20
SHAPES = ("ratings 0-100", "ratings with all digits", "all three tasks", "labels, shuffled", "wide")


def measure(rows: int = 1_000_000, repeats: int = 5) -> dict[str, Any]:
    """CPU seconds, the best of `repeats`, for each shape of file, and peak memory at three sizes."""
    return {
        "rows": rows,
        "time": {shape: _time(*simulated_files(shape, rows), repeats) for shape in SHAPES},
        "refusals": _refusals(rows, repeats),
        "memory_mb": {size: _peak_memory(size) for size in (rows // 2, rows, 2 * rows, 4 * rows)},
    }


def accept(responses: bytes, bins: bytes) -> None:
    """All that the API does with an upload before it hands it to Redis."""
    reading = read_study([Upload("responses.csv", responses)], Upload("bins.csv", bins), ReadOptions())
    reading.describe()
    dataset_id(to_bytes(reading.study))
    to_bytes(reading.study)


def simulated_files(shape: str, rows: int) -> tuple[bytes, bytes]:
    rng = np.random.default_rng(1)
    items = [f"item {number}" for number in range(ITEMS)]
    # A wide row holds several ratings, and a study may have only so many.
    size = 4 if shape == "wide" else BINS
    bins = _product(item=items, bin=range(1, size + 1))
    bins = bins.assign(lower=10 * (bins["bin"] - 1), upper=10 * bins["bin"])
    bins["label"] = "$" + bins["lower"].astype(str) + "-$" + bins["upper"].astype(str)
    if shape == "wide":
        table = _product(participant=_names(rows // ITEMS), item=items)
        table = table.assign(**{f"bin{number + 1}": rng.integers(0, 101, len(table)) for number in range(size)})
    else:
        table = _long(shape, _product(participant=_names(rows // len(bins)), item=items, bin=range(1, size + 1)), rng)
    if shape == "labels, shuffled":
        table = table.merge(bins).sample(frac=1, random_state=1)[["participant", "item", "label", "value"]]
        table.columns = pd.Index(["Subject", "Item", "Bin", "Rating"])
    return table.to_csv(index=False).encode(), bins.to_csv(index=False).encode()


def _long(shape: str, table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    value = rng.random(len(table)) if shape == "ratings with all digits" else rng.integers(0, 101, len(table))
    table = table.assign(task="slider", other_bin=pd.Series(dtype="Int64"), value=pd.Series(value).convert_dtypes())
    if shape == "all three tasks":
        fifth = table.index // BINS % 5
        table.loc[fifth == 0, ["task", "bin"]] = ["number", None]
        table.loc[fifth == 1, ["task", "value"]] = ["comparison", None]
        table["bin"] = table["bin"].astype("Int64")
        table.loc[fifth == 1, "other_bin"] = table["bin"] % BINS + 1
    return table[["participant", "item", "task", "bin", "other_bin", "value"]]


def _names(count: int) -> list[str]:
    return [f"p{number}" for number in range(count)]


def _product(**levels: Any) -> pd.DataFrame:
    return pd.MultiIndex.from_product(list(levels.values()), names=list(levels)).to_frame(index=False)


def _time(responses: bytes, bins: bytes, repeats: int) -> dict[str, float]:
    turns = [
        (_seconds(lambda: pd.read_csv(io.BytesIO(responses))), _seconds(lambda: accept(responses, bins)))
        for _ in range(repeats)
    ]
    pandas, ours = np.min(turns, axis=0).tolist()
    return {"pandas_seconds": round(pandas, 3), "seconds": round(ours, 3), "ratio": round(ours / pandas, 2)}


def _refusals(rows: int, repeats: int) -> dict[str, float]:
    """Give the time that each refusal takes with its advice, over that of reading the same answers cleanly."""
    rng = np.random.default_rng(1)
    clean = _product(subject=_names(rows // ITEMS), item=[f"item {number}" for number in range(ITEMS)])
    clean["rt"] = rng.integers(500, 9000, len(clean))
    clean["side"] = rng.choice(["left", "right"], len(clean))
    clean["guess"] = rng.integers(1, 200, len(clean)) + clean.index % ITEMS
    tables = {
        "clean": clean,
        "no item column": clean.rename(columns={"item": "route"}),
        "no column known": clean.rename(columns={"subject": "user", "item": "route", "guess": "minutes"}),
        "an unused factor": clean.assign(guess=clean["guess"] + 50 * (clean["side"] == "left")),
        "a code for no answer": clean.assign(guess=clean["guess"].mask(clean.index == rows - 1, -99)),
    }
    seconds = {}
    for name, table in tables.items():
        read = partial(_read_or_refuse, table.to_csv(index=False).encode())
        seconds[name] = min(_seconds(read) for _ in range(repeats))
    return {name: round(seconds[name] / seconds["clean"], 2) for name in tables if name != "clean"}


def _read_or_refuse(responses: bytes) -> None:
    with contextlib.suppress(BadInput):
        read_study([Upload("responses.csv", responses)], None, ReadOptions()).describe()


def _seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _peak_memory(rows: int) -> int | None:
    """In a fresh process, since a process's peak never falls. Linux only."""
    if not Path("/proc/self/status").exists():
        return None
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_growth, *simulated_files(SHAPES[0], rows)).result()


def _growth(responses: bytes, bins: bytes) -> int:
    def kilobytes(field: str) -> int:
        return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0])

    before = kilobytes("VmRSS")
    accept(responses, bins)
    return (kilobytes("VmHWM") - before) // 1024


def main() -> None:
    figures = measure()
    rows = [(shape, *times.values()) for shape, times in figures["time"].items()]
    print_table("A million rows of CSV, in CPU seconds", ["file", "pandas.read_csv", "ours", "ratio"], rows)
    print_table("A refusal with its advice, over a clean read", ["fault", "ratio"], figures["refusals"].items())
    print_table("Memory for an upload", ["rows", "MB"], figures["memory_mb"].items())


if __name__ == "__main__":
    main()

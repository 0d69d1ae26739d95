"""From uploaded files, or a JSON body, to a checked study."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from crowdprior.dataset.options import ReadOptions
from crowdprior.dataset.study import Bin, Comparisons, Dataset, Item, Numbers, Sliders
from crowdprior.dataset.summary import Reading
from crowdprior.errors import BadInput


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes


def read_study(responses: Sequence[Upload], bins: Upload | None, options: ReadOptions) -> Reading:
    def table(upload: Upload) -> pd.DataFrame:
        return pd.read_csv(io.BytesIO(upload.content), dtype={"participant": str, "item": str, "label": str})

    try:
        return _read(pd.concat(map(table, responses)), table(bins) if bins else None)
    except (KeyError, ValueError) as error:
        raise BadInput(f"The study cannot be read: {error}") from error


def read_json_study(responses: Any, bins: Any, options: ReadOptions) -> Reading:
    try:
        return _read(pd.DataFrame(responses), pd.DataFrame(bins) if bins else None)
    except (KeyError, ValueError) as error:
        raise BadInput(f"The study cannot be read: {error}") from error


def _read(rows: Any, bins: Any) -> Reading:
    if bins is None:
        raise ValueError("send its bins too")
    rows = rows.reindex(columns=["participant", "item", "task", "bin", "other_bin", "value"])
    rows["who"], names = pd.factorize(rows["participant"].astype(str), sort=True)
    rows = rows.sort_values(["who", "bin", "other_bin", "value"])
    items = (_item(name, part, bins[bins["item"] == name].sort_values("bin")) for name, part in rows.groupby("item"))
    return Reading(Dataset(tuple(names), tuple(items)))


def _item(name: str, rows: Any, bins: Any) -> Item:
    def ints(column: Any) -> Any:
        return column.astype(np.int64).to_numpy()

    bounds = bins[["label", "lower", "upper"]].astype(object)
    sliders, numbers, pairs = (rows[rows["task"] == task] for task in ("slider", "number", "comparison"))
    wide = sliders.pivot(index="who", columns="bin", values="value").reindex(columns=bins["bin"])
    if wide.isna().any(axis=None) or (wide < 0).any(axis=None):
        raise ValueError(f"{name} has a missing or negative rating")
    wide = wide[wide.sum(axis=1) > 0]
    return Item(
        name,
        tuple(Bin(*row) for row in bounds.where(bounds.notna(), None).to_numpy()),
        Sliders(ints(wide.index), wide.to_numpy(float)),
        Numbers(ints(numbers["who"]), ints(numbers["bin"]) - 1, numbers["value"].to_numpy(float)),
        Comparisons(ints(pairs["who"]), ints(pairs["bin"]) - 1, ints(pairs["other_bin"]) - 1),
    )

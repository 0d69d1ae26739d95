"""Files and DataFrames as the parts of an upload."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from crowdprior import limits
from crowdprior.errors import TooLarge

if TYPE_CHECKING:
    import pandas as pd

StudyFile: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"
StudyFiles: TypeAlias = "StudyFile | Sequence[StudyFile]"


class Upload(NamedTuple):
    name: str
    content: bytes


def study_files(
    responses: StudyFiles, bins: "StudyFile | None", participants: "StudyFile | None" = None
) -> list[tuple[str, Upload]]:
    """Give each table as a file, with its field: responses, bins or participants."""
    several = responses if isinstance(responses, Sequence) and not isinstance(responses, str) else [responses]
    tables = [("responses", table) for table in several]
    tables += [(field, table) for field, table in (("bins", bins), ("participants", participants)) if table is not None]
    size = sum(Path(table).stat().st_size for _, table in tables if isinstance(table, str | os.PathLike))
    # The service would hang up part of the way through, and its reason be lost.
    if size > limits.UPLOAD_BYTES:
        raise TooLarge(f"The files have {size >> 20} MB, and an upload may have {limits.UPLOAD_BYTES >> 20} MB.")
    return [(field, _file(table, f"{field} {number}")) for number, (field, table) in enumerate(tables, 1)]


def participant_ids(given: Iterable[object]) -> list[str]:
    """Give ids as text. One string is one id."""
    return [given] if isinstance(given, str) else [str(participant) for participant in given]


def _file(table: StudyFile, name: str) -> Upload:
    if isinstance(table, str | os.PathLike):
        return Upload(Path(table).name, Path(table).read_bytes())
    # A named index holds data, such as the participant. An unnamed one only counts rows.
    named = any(level is not None and level not in table.columns for level in table.index.names)
    return Upload(f"{name}.csv", table.to_csv(index=named).encode())

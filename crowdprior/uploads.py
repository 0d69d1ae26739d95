"""A study as a caller gives it in Python, turned into the files and fields of an upload."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from crowdprior import limits
from crowdprior.errors import BadInput, TooLarge
from crowdprior.keywords import StudyFile, StudyFiles
from crowdprior.plain import participant_ids, plain_fields


class Upload(NamedTuple):
    name: str
    content: bytes


def study_files(
    responses: StudyFiles, bins: StudyFile | None, participants: StudyFile | None = None
) -> list[tuple[str, Upload]]:
    """Give each table as a file, with its field: responses, bins or participants."""
    tables = [("responses", table) for table in _one_or_several(responses)]
    if not tables:
        raise BadInput.of_field("responses", "is empty", "Give one file or more. If a pattern found none, check it.")
    if bins is not None:
        tables.append(("bins", bins))
    if participants is not None:
        tables.append(("participants", participants))

    # Before any is read, since a file past the limit may not fit in memory.
    _check_size(sum(Path(table).expanduser().stat().st_size for _, table in tables if _is_path(table)))
    files = [(field, as_upload(field, table, number)) for number, (field, table) in enumerate(tables, 1)]
    _check_size(sum(len(upload.content) for _, upload in files))
    return files


def study_fields(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Give a fit's choices and the reading options as plain values."""
    fields = dict(keywords)
    if fields.get("exclude") is not None:
        fields["exclude"] = participant_ids(fields["exclude"])
    return plain_fields(fields)


def _check_size(size: int) -> None:
    # The service would hang up part of the way through, and its reason be lost.
    if size > limits.UPLOAD_BYTES:
        raise TooLarge(f"The files have {size >> 20} MB, and an upload may have {limits.UPLOAD_BYTES >> 20} MB.")


def _is_path(table: object) -> bool:
    return isinstance(table, str | os.PathLike)


def _one_or_several(responses: Any) -> list[Any]:
    # A file, a DataFrame, a Series and a dict can all be looped over too.
    is_one = isinstance(responses, str | bytes | Mapping) or hasattr(responses, "read") or hasattr(responses, "to_csv")
    return list(responses) if isinstance(responses, Iterable) and not is_one else [responses]


def as_upload(field: str, table: Any, number: int = 1) -> Upload:
    """Give a path, an open file or a DataFrame as a file."""
    if _is_path(table):
        file = Path(table).expanduser()
        return Upload(file.name, file.read_bytes())
    name = f"{field} {number}.csv"
    if hasattr(table, "to_csv") and hasattr(table, "columns"):
        # A named index holds data, such as the participant. An unnamed one only counts rows.
        index_has_data = any(level is not None and level not in table.columns for level in table.index.names)
        return Upload(name, table.to_csv(index=index_has_data).encode())
    if hasattr(table, "read"):
        return _read_open_file(field, table, name)
    advice = "Give a path, an open file or a DataFrame. pandas.DataFrame(…) makes one from a dict, rows or a Series."
    raise BadInput.of_field(field, f"cannot be of the type {type(table).__name__}", advice)


def _read_open_file(field: str, file: Any, default_name: str) -> Upload:
    try:
        content = file.read()
    except ValueError as error:
        raise BadInput.of_field(field, f"could not be read ({error})", "Give the file's path.") from error
    name = Path(file.name).name if _is_path(getattr(file, "name", None)) else default_name
    return Upload(name, content.encode() if isinstance(content, str) else content)

"""A dataset's summary with what is alike told once, for a study that has a file for each participant."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from crowdprior.readers.summary import FileRead, LeftOut


class AlikeFiles(NamedTuple):
    """Files that were read as `first` was. `rows` and `ignored` are those of them all."""

    names: list[str]
    first: FileRead
    rows: int
    ignored: list[str]


class AlikeLeftOut(NamedTuple):
    """What was left out of these files for one cause. `first` has the first file's rows."""

    files: list[str]
    first: LeftOut
    total: int


def alike_files(files: Iterable[FileRead]) -> list[AlikeFiles]:
    """Group the files that have the same layout, and whose columns were used in the same way."""
    groups = defaultdict(list)
    for file in files:
        groups[file["layout"], file["bins_by"], frozenset(file["used"].items())].append(file)
    alike = []
    for group in groups.values():
        names = [file["name"] for file in group]
        rows = sum(file["rows"] for file in group)
        ignored = dict.fromkeys(column for file in group for column in file["ignored"])
        alike.append(AlikeFiles(names, group[0], rows, list(ignored)))
    return alike


def alike_left_out(left_out: Iterable[LeftOut]) -> list[AlikeLeftOut]:
    """Group what was left out by its cause."""
    groups = defaultdict(list)
    for part in left_out:
        groups[part["cause"]].append(part)
    alike = []
    for group in groups.values():
        files = dict.fromkeys(part["file"] for part in group)
        total = sum(part["count"] for part in group)
        alike.append(AlikeLeftOut(list(files), group[0], total))
    return alike

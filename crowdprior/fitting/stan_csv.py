"""Read some of the variables in Stan's output. CmdStanPy can only parse them all, which may take longer than Stan."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from stanio import parse_header

from crowdprior.shapes import Floats


def read_draws(
    chains: Sequence[Sequence[Path]], names: Collection[str] | None = None, rows: Collection[int] | None = None
) -> dict[str, Floats]:
    """Read these rows, or all, of each chain, which may run through several files."""
    variables = parse_header(next(_lines(chains[0][0])).decode().strip())
    wanted = [variable for name, variable in variables.items() if names is None or name in names]
    spans = [(variable.start_idx, variable.end_idx) for variable in wanted]
    width = max(variable.end_idx for variable in variables.values())
    lines = (line for files in chains for row, line in enumerate(_draws(files)) if rows is None or row in rows)
    columns = [column for start, end in spans for column in range(start, end)]
    if 4 * len(columns) > width:
        values = np.loadtxt(lines, delimiter=",", ndmin=2, usecols=columns)
    else:
        values = np.loadtxt((_cut(line, spans, width) for line in lines), delimiter=",", ndmin=2)
    parts = np.split(values, np.cumsum([end - start for start, end in spans])[:-1], axis=1)
    return {v.name: part.reshape(-1, *v.dimensions, order="F") for v, part in zip(wanted, parts, strict=True)}


def _lines(file: Path) -> Iterator[bytes]:
    with file.open("rb", buffering=2**20) as lines:
        yield from (line for line in lines if not line.startswith(b"#"))


def _draws(files: Sequence[Path]) -> Iterator[bytes]:
    return (line for file in files for line in islice(_lines(file), 1, None))


def _cut(line: bytes, spans: list[tuple[int, int]], width: int) -> bytes:
    """Keep these spans of columns. Splitting from the nearer end leaves the wide middle of a row untouched."""
    kept = []
    for start, end in spans:
        near_start = end <= width - start
        cells = line.split(b",", end)[start:end] if near_start else line.rsplit(b",", width - start)[start - width :]
        kept += cells[: end - start]
    return b",".join(kept)

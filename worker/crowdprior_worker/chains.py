"""Run a Stan program's chains, and read their draws."""

import io
import logging
import os
import re
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from cmdstanpy import CmdStanModel
from cmdstanpy.utils import get_logger
from stanio import parse_header

from crowdprior.dataset.study import Floats
from crowdprior_stan.build import executable

CHAINS = 4
SIGNIFICANT_FIGURES = 6

# Its messages repeat what we report, with paths in them.
get_logger().setLevel(logging.CRITICAL)


class StanFailed(Exception):
    """Stan gave up, and would again."""


class StanKilled(Exception):
    """A chain was stopped from outside, so the fit is worth another attempt."""


class Console(io.TextIOBase):
    """Takes CmdStanPy's console output, which is the only live sign of progress."""

    def __init__(self, on_progress: Callable[[float], None]) -> None:
        self.on_progress = on_progress
        self.done: dict[str, float] = dict.fromkeys(map(str, range(1, CHAINS + 1)), 0)
        self.last_lines: deque[str] = deque(maxlen=8)

    def write(self, text: str) -> int:
        if step := re.match(r"Chain \[(\d+)\] Iteration: +(\d+) / (\d+)", text):
            self.done[step[1]] = int(step[2]) / int(step[3])
            self.on_progress(sum(self.done.values()) / CHAINS)
        elif (line := re.sub(r"^Chain \[\d+\]| \(in '.*", "", text).strip()) and " = " not in line[:24]:
            self.last_lines.append(line)
        return len(text)


@dataclass(frozen=True)
class Chains:
    files: Sequence[Path]
    draws: int
    stan_version: str

    def read(self, names: Collection[str] | None = None, every: int = 1) -> dict[str, Floats]:
        """These variables, or all, each shaped (draw, *its own shape), the chains one after another."""
        variables = parse_header(next(_lines(self.files[0])).decode().strip())
        wanted = [variable for name, variable in variables.items() if names is None or name in names]
        spans = [(variable.start_idx, variable.end_idx) for variable in wanted]
        width = max(variable.end_idx for variable in variables.values())
        rows = (_cut(line, spans, width) for file in self.files for line in islice(_lines(file), 1, None, every))
        values = np.loadtxt(rows, delimiter=",", ndmin=2)
        parts = np.split(values, np.cumsum([end - start for start, end in spans])[:-1], axis=1)
        return {v.name: part.reshape(-1, *v.dimensions, order="F") for v, part in zip(wanted, parts, strict=True)}


def _lines(file: Path) -> Iterator[bytes]:
    with file.open("rb", buffering=2**20) as lines:
        yield from (line for line in lines if not line.startswith(b"#"))


def _cut(line: bytes, spans: list[tuple[int, int]], width: int) -> bytes:
    """Keep these spans of columns. Splitting from the nearer end leaves the wide middle of a row untouched."""
    if sum(end - start for start, end in spans) == width:
        return line
    kept = []
    for start, end in spans:
        near_start = end <= width - start
        cells = line.split(b",", end)[start:end] if near_start else line.rsplit(b",", width - start)[start - width :]
        kept += cells[: end - start]
    return b",".join(kept)


def write_json(path: Path, values: dict[str, Any]) -> str:
    # CmdStanPy's own writer takes twenty times as long.
    path.write_bytes(orjson.dumps(values, default=np.ndarray.tolist, option=orjson.OPT_SERIALIZE_NUMPY))
    return str(path)


def run_chains(
    program: str,
    data: dict[str, Any],
    starts: list[dict[str, Any]],
    options: dict[str, Any],
    folder: Path,
    on_progress: Callable[[float], None],
) -> Chains:
    """The options are arguments of CmdStanModel.sample."""
    model, console = CmdStanModel(exe_file=executable(program)), Console(on_progress)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    try:
        with redirect_stdout(console):  # type: ignore[type-var]
            run = model.sample(
                data=write_json(folder / "data.json", data),
                inits=[write_json(folder / f"start{chain}.json", start) for chain, start in enumerate(starts)],
                chains=CHAINS,
                parallel_chains=min(CHAINS, cores),
                output_dir=folder,
                show_console=True,
                refresh=max(1, (options["iter_warmup"] + options["iter_sampling"]) // 20),
                **{"sig_figs": SIGNIFICANT_FIGURES} | options,
            )
    except RuntimeError as error:
        if re.search(r"retcodes=\[[^]]*-(9|15)\b", str(error)):
            raise StanKilled from error
        raise StanFailed(" ".join(dict.fromkeys(console.last_lines))) from error
    info = model.exe_info()
    version = ".".join(info[f"stan_version_{part}"] for part in ("major", "minor", "patch"))
    return Chains([Path(file) for file in run.csv_files], options["iter_sampling"], version)

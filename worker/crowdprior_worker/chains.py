"""Run a Stan program's chains."""

import io
import logging
import os
import re
import shutil
import time
from collections import deque
from collections.abc import Callable, Collection
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from cmdstanpy import CmdStanMCMC, CmdStanModel
from cmdstanpy.utils import get_logger

from crowdprior.dataset.study import Floats
from crowdprior_stan.build import executable
from crowdprior_worker.stan_csv import read_draws

CHAINS = 4
# Enough for Stan to accept a simplex that it wrote as a chain's new start.
SIGNIFICANT_FIGURES = 10

Progress = Callable[[float], None]

# Without these, glibc gives memory back to the system and takes it again at every step, a tenth of Stan's time.
os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(2**27))
os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(2**25))

# Its messages repeat what we report, with paths in them.
get_logger().setLevel(logging.ERROR)
get_logger().handlers = [logging.NullHandler()]
get_logger().propagate = False


class StanFailed(Exception):
    """Stan gave up, and would again."""


def when_a_chain_is_killed(react: Callable[[], None]) -> None:
    """CmdStanPy runs the other chains to their end before it raises. Only its log tells at once."""

    def watch(record: logging.LogRecord) -> bool:
        if re.search(r"error: code '-(9|15)'", record.getMessage()):
            react()
        return True

    get_logger().addFilter(watch)


class Console(io.TextIOBase):
    """Takes CmdStanPy's console output, which is the only live sign of progress."""

    def __init__(self, on_progress: Progress) -> None:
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


class Chains:
    """One run of a program. It keeps its files in the folder, and can be carried on from where it stopped."""

    def __init__(self, program: str, data: dict[str, Any], folder: Path) -> None:
        self.model = CmdStanModel(exe_file=executable(program))
        self.data, self.folder = _write_json(folder / "data.json", data), folder
        self.legs: list[CmdStanMCMC] = []
        self.draws, self.seconds = 0, 0.0

    @property
    def stan_version(self) -> str:
        info = self.model.exe_info()
        return ".".join(info[f"stan_version_{part}"] for part in ("major", "minor", "patch"))

    def start(self, starts: list[dict[str, Any]], options: dict[str, Any], on_progress: Progress) -> None:
        """Drop any earlier draws. The options are arguments of CmdStanModel.sample."""
        for leg in self.legs:
            shutil.rmtree(Path(leg.csv_files[0]).parent)
        self.legs, self.draws, self.options = [], 0, {"sig_figs": SIGNIFICANT_FIGURES} | options
        self._sample(starts, self.options, on_progress)

    def carry_on(self, draws: int, seed: int, on_progress: Progress) -> None:
        """Add draws to each chain, from its last one and with the tuning that it had."""
        last = self.legs[-1]
        ends = read_draws([[Path(file)] for file in last.csv_files], rows=slice(self.leg_draws - 1, None))
        starts = [{name: x[chain] for name, x in ends.items() if not name.endswith("__")} for chain in range(CHAINS)]
        kept = {name: self.options[name] for name in ("metric", "max_treedepth", "sig_figs") if name in self.options}
        tuning: dict[str, Any] = {"step_size": [float(size) for size in ends["stepsize__"]], "adapt_engaged": False}
        if kept.get("metric") != "unit_e":
            tuning["inv_metric"] = list(np.asarray(self.legs[0].inv_metric))
        self._sample(starts, kept | tuning | {"iter_warmup": 0, "iter_sampling": draws, "seed": seed}, on_progress)

    def read(self, names: Collection[str] | None = None, every: int = 1) -> dict[str, Floats]:
        """These variables, or all, each shaped (draw, *its own shape), the chains one after another."""
        files = [[Path(leg.csv_files[chain]) for leg in self.legs] for chain in range(CHAINS)]
        return read_draws(files, names, slice(None, None, every))

    def _sample(self, starts: list[dict[str, Any]], options: dict[str, Any], on_progress: Progress) -> None:
        folder, console = self.folder / f"leg{len(self.legs)}", Console(on_progress)
        folder.mkdir()
        inits = [_write_json(folder / f"start{chain}.json", start) for chain, start in enumerate(starts)]
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        began = time.monotonic()
        try:
            with redirect_stdout(console):
                leg = self.model.sample(
                    data=self.data,
                    inits=inits,
                    chains=CHAINS,
                    parallel_chains=min(CHAINS, cores),
                    output_dir=folder,
                    show_console=True,
                    refresh=max(1, (options["iter_warmup"] + options["iter_sampling"]) // 20),
                    **options,
                )
        except RuntimeError as error:
            raise StanFailed(" ".join(dict.fromkeys(console.last_lines))) from error
        self.seconds += time.monotonic() - began
        self.legs.append(leg)
        self.leg_draws = options["iter_sampling"]
        self.draws += self.leg_draws


def _write_json(path: Path, values: dict[str, Any]) -> str:
    # CmdStanPy's own writer takes twenty times as long.
    path.write_bytes(orjson.dumps(values, default=np.ndarray.tolist, option=orjson.OPT_SERIALIZE_NUMPY))
    return str(path)

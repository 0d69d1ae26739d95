"""Run a Stan program's chains."""

import logging
import os
import re
import shutil
import threading
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from crowdprior.errors import CannotStart
from crowdprior.fitting.shapes import Diagnostics
from crowdprior.fitting.stan_csv import read_draws
from crowdprior.progress import Progress
from crowdprior.shapes import Floats
from crowdprior_stan.build import executable
from crowdprior_stan.toolchain import SetUpFailed

CHAINS = 4
# Enough for Stan to accept a simplex that it wrote as a chain's new start.
SIGNIFICANT_FIGURES = 10
# CmdStanPy reads a chain's whole file into memory when a run ends, so chains are cut into runs of this many values.
VALUES_PER_RUN = 15_000_000

PROGRESS_SECONDS = 0.1
# CmdStanPy's error lists the chains' return codes, and that of a chain which a signal ended is negative.
KILLED_CHAIN = r"retcodes=\[[^\]]*-"
# Stan's variables by name, each shaped (draw, *its own shape), the chains one after another.
Draws = Mapping[str, Floats]

# Without these, glibc gives memory back to the system and takes it again at every step, a tenth of Stan's time.
STAN_ENVIRONMENT = {"MALLOC_TRIM_THRESHOLD_": str(2**27), "MALLOC_MMAP_THRESHOLD_": str(2**25)}


class SamplingFailed(Exception):
    """Stan gave up or did not converge, and would do the same again."""

    def __init__(self, reason: str, diagnostics: Diagnostics | None = None) -> None:
        super().__init__(reason)
        self.diagnostics = diagnostics


class StanStopped(SamplingFailed):
    """One of Stan's processes was killed or never ran. That says nothing of the model, so another try may succeed."""

    def __init__(self) -> None:
        super().__init__("Stan was stopped before it finished, as when the machine runs out of memory. Try again.")


class Chains:
    """One run of a program. It keeps its files in the folder, and can be carried on from where it stopped."""

    def __init__(self, program: str, data: dict[str, Any], folder: Path) -> None:
        # Here, so that the API, which only reads the models' settings, starts without it.
        from cmdstanpy import CmdStanMCMC, CmdStanModel

        try:
            self.model = CmdStanModel(exe_file=executable(program))
        except SetUpFailed as error:
            raise CannotStart(str(error)) from error
        # Not on import, since the service's other processes would inherit it and keep memory that they had freed.
        os.environ.update(STAN_ENVIRONMENT | os.environ)
        self.data, self.folder = _write_json(folder / "data.json", data), folder
        self.runs: list[CmdStanMCMC] = []
        self.draws, self.seconds = 0, 0.0

    @property
    def stan_version(self) -> str:
        try:
            info = self.model.exe_info()
        except RuntimeError as error:
            raise StanStopped from error
        return ".".join(info[f"stan_version_{part}"] for part in ("major", "minor", "patch"))

    def start(self, starts: list[dict[str, Any]], options: dict[str, Any], on_progress: Progress) -> None:
        """Sample afresh. The options are arguments of CmdStanModel.sample."""
        for run in self.runs:
            shutil.rmtree(Path(run.csv_files[0]).parent)
        self.runs, self.draws, self.options = [], 0, {"sig_figs": SIGNIFICANT_FIGURES} | options
        self.longest_run = max(1, VALUES_PER_RUN // sum(map(np.size, starts[0].values())))
        self._sample(starts, self.options, options["iter_sampling"], on_progress)
        self.carry_on(options["iter_sampling"], options["seed"], on_progress)

    def carry_on(self, draws: int, seed: int, on_progress: Progress) -> None:
        """Lengthen each chain to so many draws, from its last one and with the tuning that it had."""
        kept = {name: self.options[name] for name in ("metric", "max_treedepth", "sig_figs") if name in self.options}
        while self.draws < draws:
            ends = read_draws([[Path(file)] for file in self.runs[-1].csv_files], rows=[self.run_draws - 1])
            starts = [{name: x[at] for name, x in ends.items() if not name.endswith("__")} for at in range(CHAINS)]
            tuning: dict[str, Any] = {
                "step_size": ends["stepsize__"].tolist(),
                "adapt_engaged": False,
                "iter_warmup": 0,
            }
            if kept.get("metric") != "unit_e":
                tuning["inv_metric"] = list(np.asarray(self.runs[0].inv_metric))
            self._sample(starts, kept | tuning | {"seed": (seed + self.draws) % 2**31}, draws, on_progress)

    def read(self, names: Collection[str] | None = None, rows: Collection[int] | None = None) -> Draws:
        """Read these variables, or all, from these rows of each chain, or all."""
        files = [[Path(run.csv_files[chain]) for run in self.runs] for chain in range(CHAINS)]
        return read_draws(files, names, None if rows is None else set(rows))

    def _sample(self, starts: list[dict[str, Any]], options: dict[str, Any], draws: int, on_progress: Progress) -> None:
        """Make one run towards chains of so many draws."""
        length = min(draws - self.draws, self.longest_run)
        options = dict(options, iter_sampling=length)
        (folder := self.folder / f"run{len(self.runs)}").mkdir()
        inits = [_write_json(folder / f"start{chain}.json", start) for chain, start in enumerate(starts)]
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        began = time.monotonic()
        try:
            with _watched(folder, CHAINS * length, lambda share: on_progress((self.draws + share * length) / draws)):
                run = self.model.sample(
                    data=self.data,
                    inits=inits,
                    chains=CHAINS,
                    parallel_chains=min(CHAINS, cores),
                    output_dir=folder,
                    show_progress=False,
                    **options,
                )
        except RuntimeError as error:
            said = _said(folder)
            if not said or re.search(KILLED_CHAIN, str(error)):
                raise StanStopped from error
            advice = "Check its settings, or try the other model."
            raise SamplingFailed(f"Stan could not sample this model. {advice} Stan said: {said}") from error
        except KeyboardInterrupt:
            _stop(folder)
            raise
        self.seconds += time.monotonic() - began
        self.runs.append(run)
        self.run_draws, self.draws = length, self.draws + length


@contextmanager
def _watched(folder: Path, draws: int, on_progress: Progress) -> Iterator[None]:
    """Report how many draws Stan has written, since CmdStanPy tells only its own console."""
    done = threading.Event()

    def watch() -> None:
        read: dict[Path, int] = {}
        written = 0
        while not done.wait(PROGRESS_SECONDS):
            for file in folder.glob("*.csv"):
                with file.open("rb") as opened:
                    opened.seek(read.get(file, 0))
                    text, read[file] = opened.read(), opened.tell()
                written += text.count(b"\n") - text.count(b"\n#")
            on_progress(min(written / draws, 1))

    # Its log would repeat what we report, with paths in it.
    logging.getLogger("cmdstanpy").addFilter(silence := lambda record: False)
    (watcher := threading.Thread(target=watch)).start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
        logging.getLogger("cmdstanpy").removeFilter(silence)
    on_progress(1)


def _stop(folder: Path) -> None:
    """Stop the chains, which CmdStanPy would let run on. Without their folder, those still waiting cannot start."""
    # Here, since nothing else in a fit or a dry run needs it.
    import psutil

    shutil.rmtree(folder, ignore_errors=True)
    for child in psutil.Process().children():
        with suppress(psutil.Error, OSError, RuntimeError):
            if any(str(folder) in word for word in child.cmdline()):
                child.kill()


def _said(folder: Path) -> str:
    """Gather Stan's last words, without its settings or paths."""
    lines = [line for file in sorted(folder.glob("*stdout*")) for line in file.read_text().splitlines()]
    kept = [re.sub(r" \(in '.*", "", line).strip() for line in lines if line.strip() and " = " not in line]
    return " ".join(dict.fromkeys(kept[-8:]))


def _write_json(path: Path, values: dict[str, Any]) -> str:
    # CmdStanPy's own writer takes twenty times as long.
    path.write_bytes(orjson.dumps(values, default=np.ndarray.tolist, option=orjson.OPT_SERIALIZE_NUMPY))
    return str(path)

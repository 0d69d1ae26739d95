"""Keep child processes running, and stop them all together."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from types import TracebackType
from typing import Self

from crowdprior_service.logs import log
from crowdprior_service.processes import ProcessGroup

RESTART_GAP_SECONDS = 1
STOP_SECONDS = 10


@dataclass
class Part:
    name: str
    command: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)
    files: Sequence[int] = ()
    prepare: Callable[[], None] = lambda: None

    def start(self) -> None:
        self.prepare()
        self.started, self.group = time.monotonic(), ProcessGroup(when_orphaned="TERM")
        self.process = subprocess.Popen(
            self.command,
            env={**os.environ, **self.environment},
            stdin=subprocess.DEVNULL,
            pass_fds=self.files,
            process_group=self.group.id,
        )

    def kill(self) -> None:
        self.group.close()
        self.process.wait()


class Supervisor:
    """Parts are started in groups, and the groups stopped in reverse, so that Redis outlives its users."""

    def __init__(self) -> None:
        self.groups: list[Sequence[Part]] = []

    def __enter__(self) -> Self:
        return self

    def start(self, *parts: Part) -> None:
        started: list[Part] = []
        self.groups.append(started)
        for part in parts:
            part.start()
            started.append(part)

    def restart_dead(self) -> None:
        """Start again each part that has exited, unless it has only just been started."""
        for part in (part for group in self.groups for part in group):
            if part.process.poll() is not None and time.monotonic() - part.started > RESTART_GAP_SECONDS:
                log.warning("restarting", name=part.name, exit_status=part.process.returncode)
                part.kill()
                part.start()

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)
        for group in reversed(self.groups):
            for part in group:
                part.process.terminate()
            for part in group:
                with suppress(subprocess.TimeoutExpired):
                    part.process.wait(STOP_SECONDS)
                part.kill()

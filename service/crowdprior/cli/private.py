"""A service for one job: on a port of its own, closed to others by a random token, and gone afterwards."""

import os
import re
import secrets
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import click

from crowdprior.client import Client, Unreachable
from crowdprior.server.supervisor import end_with_parent

ANNOUNCEMENT = re.compile(r"crowdprior is at (\S+)")


@contextmanager
def private_service(workers: int = 1) -> Iterator[Client]:
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    token = secrets.token_hex(24)
    with tempfile.TemporaryDirectory(prefix="crowdprior-") as folder, _started(folder, token, workers) as process:
        assert process.stdout
        try:
            url = _await_address(process.stdout)
            # Nobody needs the rest of its log, but a full pipe would stop it.
            threading.Thread(target=process.stdout.read, daemon=True).start()
            with Client(url, token) as client:
                yield client
        finally:
            _stop(process)


def _started(folder: str, token: str, workers: int) -> subprocess.Popen[str]:
    # Without the user's Redis and tokens, which belong to some other service.
    kept = {name: value for name, value in os.environ.items() if not re.match("CROWDPRIOR_(READ_T|REDIS_URL)", name)}
    options = ["--port", "0", "--data-dir", folder, "--workers", str(workers)]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "crowdprior", "serve", *options],
        env=kept | {"CROWDPRIOR_WRITE_TOKENS": token, "TMPDIR": folder},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=end_with_parent,
    )


def _await_address(lines: Iterable[str]) -> str:
    for line in lines:
        if announced := ANNOUNCEMENT.match(line):
            return announced[1]
        # On a first run it fetches Stan and compiles, which takes minutes and should be seen.
        if '"level": "info"' not in line:
            click.echo(line, nl=False, err=True)
    raise Unreachable("The private service could not start.")


def _stop(process: subprocess.Popen[str]) -> None:
    """A second Ctrl-C must not cut this short, or the study would stay on the disk."""
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    process.terminate()
    process.wait()
    signal.signal(signal.SIGINT, before)

"""The API, workers and a private Redis under one parent."""

import errno
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from crowdprior.errors import CannotStart
from crowdprior.fitting.models import DEFAULT_MODEL, MODELS
from crowdprior_service.processes import ProcessGroup
from crowdprior_service.server.private_redis import ENVIRONMENT, PrivateRedis, private_redis
from crowdprior_service.server.supervisor import Part, Supervisor
from crowdprior_service.server.wsgi import address
from crowdprior_service.store.connection import await_store, connect
from crowdprior_stan.build import build, is_built

# The API of a service that was just killed holds the port until it has noticed and stopped.
PORT_SECONDS = 5


class Commands(NamedTuple):
    """How to start each part. The caller says, since the worker and the command line lie above the service."""

    api: list[str]
    worker: list[str]
    compile_models: list[str]


def default_workers() -> int:
    """Give one a core, so that a short fit need not wait behind a long one while a core is free."""
    return min(max(os.cpu_count() or 1, 2), 8)


def listen(host: str, port: int) -> socket.socket:
    """Hold the socket ourselves, so that callers queue up instead of being refused while the API restarts."""
    deadline = time.monotonic() + PORT_SECONDS
    while True:
        try:
            return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            if error.errno != errno.EADDRINUSE or time.monotonic() > deadline:
                cause = f"Cannot listen on {address(host, port)}: {error.strerror}."
                raise CannotStart(f"{cause} Try another --port.") from error
        time.sleep(0.1)


def serve(
    listener: socket.socket,
    data_dir: Path,
    workers: int,
    redis_url: str | None,
    redis_memory: str | None,
    commands: Commands,
    greet: Callable[[], None],
) -> None:
    """Run until interrupted."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # Under nohup a hang-up stays ignored.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: sys.exit(0))
    with ExitStack() as stack:
        redis = None if redis_url else stack.enter_context(private_redis(data_dir, redis_memory))
        if workers:
            build(DEFAULT_MODEL)
        supervisor = stack.enter_context(Supervisor())
        if redis:
            _start_redis(supervisor, redis)
        else:
            await_store(connect(str(redis_url)))
        # Through the environment, because a command line, and a password in it, is there for every user to see.
        shared = {"CROWDPRIOR_REDIS_URL": redis.url if redis else str(redis_url)}

        descriptor = listener.fileno()
        options = ["--socket", str(descriptor), "--data-dir", str(data_dir)]
        options += ["--redis-memory", redis.memory] if redis else []
        api = Part("api", [*commands.api, *options], shared, [descriptor])
        supervisor.start(api, *(Part("worker", commands.worker, shared) for _ in range(workers)))
        compilers = stack.enter_context(closing(ProcessGroup()))

        def greet_then_compile() -> None:
            # The other models come last, so that the first prior has the machine to itself.
            greet()
            if workers and not all(map(is_built, MODELS)):
                command = ["nice", *commands.compile_models]
                subprocess.run(command, stdin=subprocess.DEVNULL, process_group=compilers.id)

        threading.Thread(target=greet_then_compile, daemon=True).start()
        while True:
            supervisor.restart_dead()
            time.sleep(0.2)


def _start_redis(supervisor: Supervisor, redis: PrivateRedis) -> None:
    def check_alive() -> None:
        if part.process.poll() is not None:
            raise CannotStart(f"Redis did not start. {redis.why_not_started()}")

    part = Part("redis", redis.command, ENVIRONMENT, files=[redis.lock], prepare=redis.repair)
    supervisor.start(part)
    await_store(connect(redis.url), check_alive)

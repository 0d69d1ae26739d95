"""Commands that run the service."""

import os
import socket
import sys
from functools import partial
from pathlib import Path
from typing import Any

import click
from platformdirs import user_data_path

from crowdprior.errors import CannotStart
from crowdprior.extras import require_unix
from crowdprior_cli.calling import exit_codes
from crowdprior_cli.parsing import OnceEach

host_option = click.option("--host", default="127.0.0.1", show_default=True, help="Beyond loopback it needs tokens.")
port_option = click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
redis_option = click.option(
    "--redis-url", envvar="CROWDPRIOR_REDIS_URL", required=True, show_envvar=True, help="Such as redis://host:6379."
)
data_option = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default=user_data_path("crowdprior"),
    show_default=True,
    help="Where datasets, fits and the service's own token are kept.",
)


class OnUnix(OnceEach):
    """On Windows it says what to do instead."""

    def invoke(self, ctx: click.Context) -> Any:
        with exit_codes():
            require_unix()
        return super().invoke(ctx)


@click.command(cls=OnUnix)
@host_option
@port_option
@data_option
@click.option("--workers", type=click.IntRange(0), help="Fits that run at once.  [default: one a core, 2 to 8]")
@click.option("--redis-url", envvar="CROWDPRIOR_REDIS_URL", help="Use this Redis, not a private one.")
@click.option("--redis-memory", help="The private Redis's limit, such as 4gb.  [default: half the machine's]")
@click.option("--example", is_flag=True, help="Fit a simulated study, and publish it as `example`.")
@exit_codes()
def serve(
    host: str, port: int, data_dir: Path, workers: int | None, redis_url: str, redis_memory: str, example: bool
) -> None:
    """Run the API, workers and a private Redis until Ctrl-C."""
    from crowdprior_cli.welcome import welcome
    from crowdprior_service.logs import configure_logs
    from crowdprior_service.processes import PYTHON
    from crowdprior_service.server import serve as server
    from crowdprior_service.server.tokens import tokens_for
    from crowdprior_service.server.wsgi import address

    configure_logs("serve")
    tokens = tokens_for(host, data_dir)
    with server.listen(host, port) as listener:
        reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        url = f"http://{address(reachable, listener.getsockname()[1])}"
        workers = server.default_workers() if workers is None else workers
        needed = () if tokens.local else tokens.write
        greet = partial(welcome, url, needed, workers > 0, example)
        commands = server.Commands(
            api=[*PYTHON, "crowdprior_cli", "api"],
            worker=[*PYTHON, "crowdprior_worker"],
            compile_models=[*PYTHON, "crowdprior_cli", "install", "--no-redis"],
        )
        server.serve(listener, data_dir, workers, redis_url, redis_memory, commands, greet)


@click.command(cls=OnUnix)
@host_option
@port_option
@redis_option
@data_option
@click.option(
    "--published-on-loopback",
    is_flag=True,
    help="Allow any --host without tokens, in a container whose port is published on loopback only.",
)
@click.option(
    "--redis-memory",
    help="Keep Redis within this, such as 4gb, and within the room on --data-dir's disk, which must be its disk too.",
)
@click.option("--socket", "descriptor", type=int, hidden=True)
@exit_codes()
def api(
    host: str,
    port: int,
    redis_url: str,
    data_dir: Path,
    published_on_loopback: bool,
    redis_memory: str | None,
    descriptor: int | None,
) -> None:
    """Run the API alone."""
    from crowdprior_service.logs import configure_logs, log
    from crowdprior_service.server.api import run_api
    from crowdprior_service.server.tokens import tokens_for
    from crowdprior_service.server.wsgi import address
    from crowdprior_service.store.store import Store

    configure_logs("api")
    if descriptor is not None:
        with socket.socket(fileno=os.dup(descriptor)) as inherited:
            host = inherited.getsockname()[0]
    tokens = tokens_for(host, data_dir, published_on_loopback)
    if tokens.local and published_on_loopback:
        log.info("Without a token callers get only priors. `docker compose exec api crowdprior token` prints it.")
    bind = address(host, port) if descriptor is None else f"fd://{descriptor}"
    run_api(Store(redis_url), tokens, bind, data_dir, redis_memory)


@click.command(cls=OnUnix)
@redis_option
@click.option("--check", is_flag=True, help="Only ask whether a worker on this machine is alive, for a health check.")
@exit_codes()
def worker(redis_url: str, check: bool) -> None:
    """Run one worker alone. It needs nothing but Redis."""
    from crowdprior_service.processes import PYTHON

    if not check:
        # A fresh process, in which the worker can hold NumPy to one thread.
        environment = os.environ | {"CROWDPRIOR_REDIS_URL": redis_url}
        os.execve(sys.executable, [*PYTHON, "crowdprior_worker"], environment)

    from crowdprior_service.store.store import Store

    if not any(name.startswith(f"{socket.gethostname()}-") for name in Store(redis_url).upkeep.workers()):
        raise CannotStart("No worker on this machine has reported lately.")


@click.command(cls=OnUnix)
@click.option("--redis/--no-redis", default=True, help="Whether to fetch Redis too.")
@exit_codes()
def install(redis: bool) -> None:
    """Fetch Stan and Redis and compile the models, which a first start otherwise does."""
    from crowdprior.fitting.models import MODELS
    from crowdprior_stan.build import build
    from crowdprior_stan.toolchain import redis_server

    if redis:
        redis_server()
    build(*MODELS)


@click.command(cls=OnUnix)
@click.argument("snapshot", type=click.Path(dir_okay=False, path_type=Path))
@data_option
@exit_codes()
def backup(snapshot: Path, data_dir: Path) -> None:
    """Write all that a running `serve` has stored to one file."""
    from crowdprior_service.server.backups import back_up

    back_up(data_dir, snapshot)


@click.command(cls=OnUnix)
@click.argument("snapshot", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@data_option
@exit_codes()
def restore(snapshot: Path, data_dir: Path) -> None:
    """Make a new data folder from a backup."""
    from crowdprior_service.server import backups

    backups.restore(snapshot, data_dir)


@click.command(cls=OnUnix)
@data_option
@exit_codes()
def token(data_dir: Path) -> None:
    """Print the read-write token that a service with no tokens set has made for itself."""
    from crowdprior_service.server.tokens import own_token

    click.echo(own_token(data_dir))


COMMANDS = (serve, api, worker, install, backup, restore, token)

"""What the commands that call a service share: finding it, and ending with a code that says what went wrong."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import TYPE_CHECKING, Any

import click

from crowdprior.errors import CannotStart, CrowdpriorError, FileProblem, FitFailed, Refused, Unreachable
from crowdprior.saving import write_whole
from crowdprior_cli.printing import printable

if TYPE_CHECKING:
    from crowdprior.client import Client


class Exit(IntEnum):
    OTHER = 1
    USAGE = 2
    REFUSED = 3
    NOT_FOUND = 4
    FIT_FAILED = 5
    UNAVAILABLE = 6
    NOT_ALLOWED = 7
    INTERRUPTED = 130


BY_STATUS = {
    **dict.fromkeys((400, 409, 413, 422), Exit.REFUSED),
    **dict.fromkeys((404, 410), Exit.NOT_FOUND),
    **dict.fromkeys((429, 502, 503, 504), Exit.UNAVAILABLE),
    **dict.fromkeys((401, 403), Exit.NOT_ALLOWED),
}

# The token has no flag, because every user of a machine can read its command lines.
url_option = click.option(
    "--url", envvar="CROWDPRIOR_URL", show_envvar=True, help="The service. A token is read from CROWDPRIOR_TOKEN."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
overwrite_option = click.option("--overwrite", is_flag=True, help="Replace files that are there.")


def reach_options[Command: Callable[..., Any]](command: Command) -> Command:
    """Add --lowest and --highest. The library reads their texts."""
    for end in ("highest", "lowest"):
        command = click.option(
            f"--{end}",
            multiple=True,
            metavar="[ITEM=]NUMBER",
            callback=lambda context, option, texts: texts or None,
            help=f"How far an open {end} bin reaches. May be repeated for each item.  [default: the bins file's reach]",
        )(command)
    return command


class Failure(click.ClickException):
    def __init__(self, message: str, code: Exit) -> None:
        super().__init__("\n".join(map(printable, message.split("\n"))))
        self.exit_code = code  # type: ignore[misc]


@contextmanager
def exit_codes() -> Iterator[None]:
    """End a command that fails with a message and one of Exit, in place of a traceback."""
    from crowdprior_stan.toolchain import SetUpFailed

    try:
        with _noting_refusal():
            yield
    except Refused as error:
        raise Failure(str(error), BY_STATUS.get(error.status, Exit.OTHER)) from error
    except SetUpFailed as error:
        raise Failure(str(error), Exit.OTHER) from error
    except CrowdpriorError as error:
        codes = {FitFailed: Exit.FIT_FAILED, Unreachable: Exit.UNAVAILABLE, CannotStart: Exit.OTHER}
        code = Exit.OTHER if isinstance(error, FileProblem) else codes.get(type(error), Exit.USAGE)
        raise Failure(str(error), code) from error
    except BrokenPipeError:
        # Click ends quietly when a reader such as `head` has had enough.
        raise
    except OSError as error:
        raise Failure(f"{os.fsdecode(error.filename or 'A file')}: {error.strerror}.", Exit.OTHER) from error
    except KeyboardInterrupt as error:
        raise Failure("Interrupted.", Exit.INTERRUPTED) from error


@contextmanager
def _noting_refusal() -> Iterator[None]:
    """Write to --refusal what a service would send, for a program that calls this one."""
    try:
        yield
    except (Refused, FitFailed) as error:
        file = click.get_current_context().find_root().params.get("refusal")
        about = {"status": error.status, "errors": error.errors} if isinstance(error, Refused) else {"fit": error.fit}
        if file:
            write_whole(file, json.dumps({"detail": str(error), **about}).encode())
        raise


def connect(url: str | None) -> Client:
    """Make a client, or say how to name the service."""
    from crowdprior.client import Client

    if not url:
        raise click.UsageError("Name the service with --url or CROWDPRIOR_URL, such as http://127.0.0.1:8000.")
    return Client(url)

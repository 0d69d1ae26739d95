"""Writing files, so that a full disk or an interruption leaves the old file as it was, and never half of a new one."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from crowdprior.errors import FileProblem, NoSuchFile

# How the name of a file begins until it is whole.
PARTIAL = ".partial-"


def write_whole(file: str | os.PathLike[str], content: bytes) -> None:
    """Write a file. One that is there is replaced only when the new one is whole."""
    write_together({Path(file): content})


def write_together(contents: Mapping[Path, bytes]) -> None:
    """Write files that belong together. None is replaced until all are whole."""
    with ExitStack() as stack:
        for file, content in contents.items():
            partial = stack.enter_context(replacing(file))
            partial.write_bytes(content)


@contextmanager
def replacing(file: str | os.PathLike[str], private: bool = False) -> Iterator[Path]:
    """Give a path to write to, which takes the file's place if the block ends well. `private` shuts others out."""
    named = Path(file).expanduser()
    try:
        if named.exists() and not named.is_file():
            # A pipe or a device, such as /dev/stdout, holds nothing to lose and must stay what it is.
            yield named
        else:
            # A link stays a link, to the new file.
            yield from _partial_beside(named.resolve(), private)
    except FileProblem:
        raise
    except OSError as error:
        problem = NoSuchFile if isinstance(error, FileNotFoundError) else FileProblem
        raise problem(f"{named} was not written: {error.strerror or error}.") from error


def _partial_beside(file: Path, private: bool) -> Iterator[Path]:
    # Renaming asks only for leave to change the folder, and would replace a file that was made read-only.
    if file.exists() and not os.access(file, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    # In the same folder, since a file is renamed in one step only within one disk.
    partial = file.with_name(f"{PARTIAL}{secrets.token_hex(4)}{file.suffix}")
    partial.touch(0o600 if private else 0o666, exist_ok=False)
    try:
        if file.exists() and not private:
            # A memory stick or a shared drive may have no modes to set.
            with suppress(OSError):
                shutil.copymode(file, partial)
        yield partial
        with partial.open("r+b") as written:
            os.fsync(written.fileno())
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)

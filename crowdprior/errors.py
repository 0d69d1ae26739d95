"""What can go wrong, in the caller's terms. The library, the API and the client raise the same errors."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any, Self

from crowdprior import limits

NAMES_QUOTED = 20


@dataclass(frozen=True)
class Fault:
    """One thing wrong with the input, and where: a file's row, counted from 1, and column, or a request's field."""

    cause: str
    file: str | None = None
    row: int | None = None
    column: str | None = None
    # Each is a set of reading options that would settle it, to be put in the place of any of the same name.
    fixes: list[dict[str, str]] = field(default_factory=list, hash=False)

    def __str__(self) -> str:
        place = [self.file, self.row and f"row {self.row}", self.column and f"column {self.column!r}"]
        where = ", ".join(str(part) for part in place if part)
        return f"{where}: {self.cause}" if where else self.cause


def quoted(names: Iterable[str]) -> str:
    """Quote the first few names for a message."""
    shown = [repr(name) for name in islice(names, NAMES_QUOTED + 1)]
    return ", ".join(shown[:NAMES_QUOTED] + ["…"] * (len(shown) > NAMES_QUOTED)) or "none"


class CrowdpriorError(Exception):
    """The message says what is wrong and what to do about it."""


class Unreachable(CrowdpriorError):
    """No service answered, or not in time."""


class CannotStart(CrowdpriorError):
    """A part of the service will not start."""


class FitFailed(CrowdpriorError):
    """A fit gave no priors. `fit` has its diagnostics."""

    def __init__(self, fit: Mapping[str, Any]) -> None:
        super().__init__(fit)
        self.fit = fit

    def __str__(self) -> str:
        return f"Fit {self.fit['id']} failed. {self.fit['error']}"


class Refused(CrowdpriorError):
    """A request was turned down. The API sends this as an RFC 9457 problem document with this `status`."""

    status = 500

    def __init__(self, detail: str, faults: Sequence[Fault] = (), status: int | None = None) -> None:
        super().__init__(detail)
        self.detail, self.faults, self.status = detail, list(faults), status or self.status

    @property
    def errors(self) -> list[dict[str, Any]]:
        return [asdict(fault) for fault in self.faults]


class NotFound(Refused):
    status = 404


class Conflict(Refused):
    status = 409


class TooLarge(Refused):
    status = 413


class BadInput(Refused):
    status = 422

    @classmethod
    def of_field(cls, field: str, cause: str, advice: str = "") -> Self:
        """Blame one field. `cause` goes on from its name, as in "must rise"."""
        return cls(f"{field} {cause}. {advice}".strip(), [Fault(cause, column=field)])

    @classmethod
    def of_messages(cls, messages: Any) -> Self:
        """Gather the messages of marshmallow's ValidationError."""
        faults = list(islice(_faults(messages), limits.FAULTS_REPORTED))
        return cls(" ".join(f"{fault.column or 'The request'}: {fault.cause}" for fault in faults), faults)


class QueueFull(Refused):
    status = 429


class Unavailable(Refused):
    status = 503


def _faults(messages: Any, path: Sequence[str] = ()) -> Iterator[Fault]:
    if isinstance(messages, dict):
        for name, inner in messages.items():
            yield from _faults(inner, path if name == "_schema" else [*path, str(name)])
    else:
        yield Fault(" ".join(map(str, messages)), column=".".join(path) or None)

"""What can go wrong, in the caller's terms. The library, the API and the client raise the same errors."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Self, TypedDict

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
    # What each fix gave when it was tried, such as "2 items, 250 participants". Empty if they were not tried.
    outcomes: list[str] = field(default_factory=list, compare=False)

    def __str__(self) -> str:
        place = [self.file, self.row and f"row {self.row}", self.column and f"column {self.column!r}"]
        where = ", ".join(str(part) for part in place if part)
        return f"{where}: {self.cause}" if where else self.cause


class FaultEntry(TypedDict):
    """One thing wrong with the input, and where. `fixes` are sets of options that may settle it, the best first."""

    cause: str
    file: str | None
    row: int | None
    column: str | None
    fixes: list[dict[str, str]]


NO_SUCH_ITEM = Fault("is not in this fit", column="item")


def quoted(names: Iterable[str]) -> str:
    """Quote the first few names for a message."""
    shown = [repr(name) for name in islice(names, NAMES_QUOTED + 1)]
    if len(shown) > NAMES_QUOTED:
        shown[-1] = "…"
    return ", ".join(shown) or "none"


class CrowdpriorError(Exception):
    """The message says what is wrong and what to do about it."""


class Unreachable(CrowdpriorError):
    """No service answered, or not in time."""


class CannotStart(CrowdpriorError):
    """Stan could not be set up, or a part of the service will not start."""


class FileProblem(CrowdpriorError, OSError):
    """A file could not be read or written."""


class NoSuchFile(FileProblem, FileNotFoundError):
    pass


class NotHere(CrowdpriorError, AttributeError):
    """These priors lack that part, as a bundle lacks the checks."""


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
        self.detail = detail
        self.faults = list(faults)
        self.status = status or self.status

    @property
    def errors(self) -> list[FaultEntry]:
        return [
            FaultEntry(cause=fault.cause, file=fault.file, row=fault.row, column=fault.column, fixes=fault.fixes)
            for fault in self.faults
        ]


class NotFound(Refused):
    status = 404


class NoSuchItem(NotFound, KeyError):
    # A KeyError would put its message in quotes.
    __str__ = Exception.__str__

    @classmethod
    def among(cls, item: object, items: Iterable[str]) -> Self:
        return cls(f"This fit has no item {item!r}. It has {quoted(items)}.", [NO_SUCH_ITEM])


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


class WrongArguments(BadInput, TypeError):
    """A Python call has a keyword that it does not take, or lacks an argument."""


class QueueFull(Refused):
    status = 429


class Unavailable(Refused):
    status = 503


def refusal_for(status: int, detail: str, faults: Sequence[Fault] = ()) -> Refused:
    """Make, from a service's answer, the error that the same mistake raises with no service."""
    if NO_SUCH_ITEM in faults:
        return NoSuchItem(detail, faults)
    kinds = {kind.status: kind for kind in (NotFound, Conflict, TooLarge, BadInput, QueueFull, Unavailable)}
    return kinds.get(status, Refused)(detail, faults, status)


def _faults(messages: Any, path: Sequence[str] = ()) -> Iterator[Fault]:
    if isinstance(messages, dict):
        for name, inner in messages.items():
            yield from _faults(inner, path if name == "_schema" else [*path, str(name)])
    else:
        yield Fault(" ".join(map(str, messages)), column=".".join(path) or None)

"""What can go wrong, in the caller's terms. The API turns each into an RFC 9457 problem document."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    """One thing wrong with the input, and where. Rows count from 1, as in a spreadsheet."""

    cause: str
    file: str | None = None
    row: int | None = None
    column: str | None = None

    def __str__(self) -> str:
        place = [self.file, self.row and f"row {self.row}", self.column and f"column {self.column!r}"]
        where = ", ".join(str(part) for part in place if part)
        return f"{where}: {self.cause}" if where else self.cause


class Problem(Exception):
    """The message says what is wrong and what to do about it."""

    status = 500

    def __init__(self, detail: str, faults: Sequence[Fault] = ()) -> None:
        super().__init__(detail)
        self.detail = detail
        self.faults = list(faults)


class HttpProblem(Problem):
    """One that the web server or the router found."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status


class Unauthorized(Problem):
    status = 401


class Forbidden(Problem):
    status = 403


class NotFound(Problem):
    status = 404


class Conflict(Problem):
    status = 409


class Gone(Problem):
    status = 410


class TooLarge(Problem):
    status = 413


class BadInput(Problem):
    status = 422


class QueueFull(Problem):
    status = 429


class Unavailable(Problem):
    status = 503


class CannotStart(Exception):
    """For whoever starts the service: why it will not, and what to do."""

"""What the client raises. Each message is the service's own explanation where there is one."""

from collections.abc import Sequence
from typing import Any


class CrowdpriorError(Exception):
    pass


class Unreachable(CrowdpriorError):
    """No service answered, or not in time."""


class Refused(CrowdpriorError):
    """`errors` has each fault's cause, file, row and column."""

    def __init__(self, detail: str, status: int, errors: Sequence[dict[str, Any]] = ()) -> None:
        super().__init__(detail, status, errors)
        self.detail, self.status, self.errors = detail, status, list(errors)

    def __str__(self) -> str:
        return self.detail


class FitFailed(CrowdpriorError):
    """`fit` has the diagnostics."""

    def __init__(self, fit: dict[str, Any]) -> None:
        super().__init__(fit)
        self.fit = fit

    def __str__(self) -> str:
        return f"Fit {self.fit['id']} failed. {self.fit['error']}"

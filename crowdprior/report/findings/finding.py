"""One paragraph of the verdict."""

from collections.abc import Sequence
from dataclasses import dataclass

DETAILS_SHOWN = 5


@dataclass(frozen=True)
class Finding:
    topic: str
    is_fine: bool
    summary: str
    details: Sequence[str] = ()


def first_few(details: list[str]) -> list[str]:
    """Cut a long list short, and say by how much."""
    if len(details) <= DETAILS_SHOWN:
        return details
    return [*details[:DETAILS_SHOWN], f"And {len(details) - DETAILS_SHOWN:,} more."]

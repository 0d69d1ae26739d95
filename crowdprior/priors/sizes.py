"""Refusing a call whose answer would be too large."""

from collections.abc import Sequence

from crowdprior import limits
from crowdprior.errors import TooLarge
from crowdprior.priors.item import BinnedItem
from crowdprior.priors.summaries import pooled


def check_bins(items: int, edges: Sequence[float] | None) -> None:
    """Refuse edges that make more bins, over all these items, than a fit may have."""
    if edges is not None and items * (len(edges) - 1) > limits.BINS_PER_FIT:
        raise TooLarge(f"One call gives at most {limits.BINS_PER_FIT:,} bins. Ask for fewer edges or items.")


def numbers_per_draw(bin_counts: Sequence[int], padded: bool) -> int:
    """If `padded`, each item takes the room of the widest."""
    return len(bin_counts) * max(bin_counts) if padded else sum(bin_counts)


def check_draws(
    items: Sequence[BinnedItem], count: int, most: int = limits.VALUES_PER_CALL, padded: bool = False
) -> None:
    """Refuse `count` draws if they are over `most` numbers."""
    per_draw = numbers_per_draw([len(item.bins) for item in items], padded)
    if count * per_draw <= most:
        return
    # The fit may have fewer draws than were asked for.
    available = len(pooled(items[0].item.on_bins().chains()))
    if available * per_draw > most:
        raise TooLarge(f"This call gives at most {most:,} numbers. Ask for n={most // per_draw} draws, or fewer items.")

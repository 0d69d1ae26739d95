"""The progress bar of a fit."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Takes the share of the work that is done.
Progress = Callable[[float], None]


@contextmanager
def progress_bar(shown: bool) -> Iterator[Progress]:
    """Show a bar while the block runs, and give the function that moves it."""
    from tqdm.auto import tqdm

    with tqdm(total=1, bar_format="{percentage:3.0f}%|{bar}| {elapsed}", disable=not shown, leave=False) as bar:

        def show(share: float) -> None:
            bar.n = share
            bar.refresh()

        yield show

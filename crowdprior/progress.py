"""The progress bar of a fit."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import RLock

# Takes the share of the work that is done.
Progress = Callable[[float], None]


@contextmanager
def progress_bar(shown: bool) -> Iterator[Progress]:
    """Show a bar while the block runs, and give the function that moves it."""
    from tqdm.auto import tqdm

    class Bar(tqdm):
        """Has a lock of its own. tqdm's is for several processes, and would start another Python to look after it."""

    Bar.set_lock(RLock())
    with Bar(total=1, bar_format="{percentage:3.0f}%|{bar}| {elapsed}", disable=not shown, leave=False) as bar:

        def show(share: float) -> None:
            bar.n = share
            bar.refresh()

        yield show

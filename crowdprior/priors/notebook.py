"""Priors as HTML tables, which is how a notebook shows them."""

from collections.abc import Iterable, Sequence
from html import escape

import numpy as np

from crowdprior.shapes import ServedPrior

MOST_ROWS = 60


def items_html(title: str, priors: Sequence[ServedPrior], notes: Iterable[str]) -> str:
    """Show a row for each item, with its likeliest bin."""
    header = ["item", "participants", "tasks", "bins", "likeliest bin", "its probability", _hdi_name(priors[0])]
    rows = []
    for prior in priors:
        about = [prior["item"], prior["participants"], ", ".join(prior["tasks"]), len(prior["bins"])]
        rows.append(about + _bin_cells(prior, int(np.argmax(prior["probabilities"]))))
    return _table(title, header, rows) + "".join(f"<p>Note: {escape(note)}</p>" for note in notes)


def bins_html(title: str, prior: ServedPrior) -> str:
    """Show a row for each bin."""
    rows = [_bin_cells(prior, bin) for bin in range(len(prior["bins"]))]
    return _table(title, ["bin", "probability", _hdi_name(prior)], rows)


def _hdi_name(prior: ServedPrior) -> str:
    return f"{100 * prior['hdi']['mass']:g}% HDI"


def _bin_cells(prior: ServedPrior, bin: int) -> list[object]:
    hdi = f"{prior['hdi']['lower'][bin]:.3f} to {prior['hdi']['upper'][bin]:.3f}"
    return [prior["bins"][bin]["label"], f"{prior['probabilities'][bin]:.3f}", hdi]


def _table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    body = "".join(_row("td", row) for row in rows[:MOST_ROWS])
    # Without these classes, a notebook takes "$10 to $20" for mathematics.
    table = (
        f'<table class="tex2jax_ignore mathjax_ignore"><caption>{escape(title)}</caption>'
        f"<thead>{_row('th', header)}</thead><tbody>{body}</tbody></table>"
    )
    if len(rows) > MOST_ROWS:
        table += f"<p>The first {MOST_ROWS} rows of {len(rows):,}. to_frame() has them all.</p>"
    return table


def _row(tag: str, cells: Iterable[object]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

"""Answers as text for a terminal."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import click

Answer = Mapping[str, Any]

BAR_WIDTH = 30


def printable(text: str) -> str:
    """Escape control codes. Names come from other people's files, and must not steer the terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def show(answer: Any, lines: Iterable[str], as_json: bool) -> None:
    """Print the answer as JSON, or else the lines."""
    click.echo(json.dumps(answer) if as_json else "\n".join(map(printable, lines)))


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    """Lay rows out in columns under a header."""
    cells = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def prior_lines(priors: Iterable[Answer]) -> Iterator[str]:
    """Show each prior as a table with bars."""
    for prior in priors:
        hdi, peak = prior["hdi"], max(prior["probabilities"])
        about = f"{prior['describes'].replace('_', ' ')} of {prior['participants']} participants"
        yield f"{prior['item']}: {about} ({', '.join(prior['tasks'])})"
        rows = (
            (bin["label"], f"{share:.3f}", f"{lower:.3f} to {upper:.3f}", "#" * round(BAR_WIDTH * share / peak))
            for bin, share, lower, upper in zip(
                prior["bins"], prior["probabilities"], hdi["lower"], hdi["upper"], strict=True
            )
        )
        yield from (f"  {line}" for line in table(("bin", "probability", f"{100 * hdi['mass']:g}% HDI", ""), rows))
        yield ""


def counts_line(dataset: Answer) -> str:
    return "Read " + ", ".join(f"{kind}: {count:,}" for kind, count in dataset["counts"].items() if count) + "."


def caution_lines(dataset: Answer) -> Iterator[str]:
    """Say what was left out of a study, and who is worth a look."""
    for left in dataset["left_out"]:
        rows = ", ".join(map(str, left["rows"])) + (", …" if left["count"] > len(left["rows"]) else "")
        yield f"Left out of {left['file']} ({left['count']:,}; rows {rows}): {left['cause']}"
    yield from (f"Worth a look: {entry['participant']}: {entry['cause']}" for entry in dataset["worth_a_look"])


def dry_run_lines(dataset: Answer) -> Iterator[str]:
    """Say how a study's files were understood."""
    for file in dataset["files"]:
        bins = f", bins by {file['bins_by']}" if file["bins_by"] else ""
        yield f"{file['name']}: {file['rows']:,} rows, {file['layout']} layout{bins}"
        yield "  used: " + ", ".join(f"{column} as {role}" for column, role in file["used"].items())
        yield "  not stored: " + (", ".join(file["ignored"]) or "none")
    yield counts_line(dataset)
    rows = (
        (item["name"], item["participants"], ", ".join(item["tasks"]), _bins_in_brief(item["bins"]))
        for item in dataset["items"]
    )
    yield from table(("item", "participants", "tasks", "bins"), rows)
    yield from (f"Note: {note}" for note in dataset["notes"])
    yield from caution_lines(dataset)
    yield "This was a dry run, so nothing was stored."


def _bins_in_brief(bins: Sequence[Answer]) -> str:
    return f"{len(bins)}, from {bins[0]['label']!r} to {bins[-1]['label']!r}" if bins else "chosen by the fit"


def fit_lines(fit: Answer) -> Iterator[str]:
    """Give a fit's diagnostics and notes."""
    found = fit["diagnostics"]
    yield (
        f"Fit {fit['id']} ({fit['model']}, seed {fit['seed']}) converged: R-hat at most {found['max_rhat']:.3f}, "
        f"ESS at least {min(found['min_ess_bulk'], found['min_ess_tail']):.0f}, {found['divergences']} divergences."
    )
    yield from (f"Note: {note}" for note in fit["notes"])

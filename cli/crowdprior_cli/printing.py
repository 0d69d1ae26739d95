"""Answers as text for a terminal."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import click

Answer = Mapping[str, Any]

BAR_WIDTH = 30
FILES_NAMED = 3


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
    return ("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in cells)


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
    # Here, so that other commands start without NumPy.
    from crowdprior.readers.alike import alike_left_out

    for files, first, total in alike_left_out(dataset["left_out"]):
        rows = ", ".join(map(str, first["rows"]))
        if first["count"] > len(first["rows"]):
            rows += ", …"
        if len(files) == 1:
            yield f"Left out of {first['file']} ({total:,}; rows {rows}): {first['cause']}"
        else:
            yield f"Left out of {len(files):,} files ({total:,}; in {first['file']}, rows {rows}): {first['cause']}"
    for rule in dataset.get("required", []):
        yield f"Required {rule['rule']}: {rule['left_out']:,} left out, {rule['without_cell']:,} kept with no cell."
    participants_by_cause = defaultdict(list)
    for entry in dataset["worth_a_look"]:
        kind = f" (flag: {entry['kind']})" if "kind" in entry else ""
        participants_by_cause[entry["cause"] + kind].append(entry["participant"])
    for cause, participants in participants_by_cause.items():
        yield f"Worth a look: {', '.join(participants)}: {cause}"
    if dataset.get("too_short_to_tell"):
        yield f"Participants with too few answers to tell whether they are random: {dataset['too_short_to_tell']:,}."


def dry_run_lines(dataset: Answer, exclude: Sequence[str]) -> Iterator[str]:
    """Say how a study's files were understood."""
    from crowdprior.readers.alike import alike_files

    for names, first, row_count, ignored in alike_files(dataset["files"]):
        bins = f", bins by {first['bins_by']}" if first["bins_by"] else ""
        yield f"{_files_in_brief(names)}: {row_count:,} rows, {first['layout']} layout{bins}"
        yield "  used: " + ", ".join(f"{column} as {role}" for column, role in first["used"].items())
        yield "  not stored: " + (", ".join(ignored) or "none")
    yield counts_line(dataset)
    rows = (
        (item["name"], item["participants"], ", ".join(item["tasks"]), _bins_in_brief(item))
        for item in dataset["items"]
    )
    yield from table(("item", "participants", "tasks", "bins"), rows)
    yield from (f"Note: {note}" for note in dataset["notes"])
    yield from caution_lines(dataset)
    if exclude:
        yield f"The fit would exclude {', '.join(exclude)}."
    yield "This was a dry run, so nothing was stored."


def _files_in_brief(names: Sequence[str]) -> str:
    if len(names) <= FILES_NAMED:
        return ", ".join(names)
    return f"{len(names):,} files ({', '.join(names[:FILES_NAMED])}, …)"


def _bins_in_brief(item: Answer) -> str:
    bins = item["bins"]
    words = f"{len(bins)}, from {bins[0]['label']!r} to {bins[-1]['label']!r}" if bins else "chosen by the fit"
    if "unit" in item:
        words += f", in {item['unit']}"
    for end, reach in item.get("reach", {}).items():
        words += f", {end} {reach:.15g}"
    return words


def fit_lines(fit: Answer) -> Iterator[str]:
    """Give a fit's diagnostics and notes."""
    found = fit["diagnostics"]
    yield (
        f"Fit {fit['id']} ({fit['model']}, seed {fit['seed']}) converged: R-hat at most {found['max_rhat']:.3f}, "
        f"ESS at least {min(found['min_ess_bulk'], found['min_ess_tail']):.0f}, {found['divergences']} divergences."
    )
    yield from (f"Note: {note}" for note in fit["notes"])

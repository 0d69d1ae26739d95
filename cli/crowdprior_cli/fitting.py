"""`crowdprior fit`: from files to priors, with a service or without one."""

import signal
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import click

import crowdprior
from crowdprior.errors import BadInput
from crowdprior.references import check_name
from crowdprior_cli import printing
from crowdprior_cli.calling import connect, exit_codes, json_option, overwrite_option, reach_options, url_option
from crowdprior_cli.parsing import OnceEach
from crowdprior_cli.results import RESULTS, TABLES, save_results, save_tables
from crowdprior_cli.saving import check_free

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@cache
def _reading_options() -> list[click.Parameter]:
    from crowdprior.readers.options import ReadOptionsSchema

    options: list[click.Parameter] = []
    for name, field in ReadOptionsSchema().fields.items():
        choices = getattr(field.validate, "choices", None)
        kind = click.Choice(choices) if choices else None
        flag, about = f"--{name.replace('_', '-')}", field.metadata["description"]
        options.append(click.Option([flag], type=kind, multiple=name in ("where", "require"), help=about))
    return options


class WithReadingOptions(OnceEach):
    """Has a flag for each reading option. They are looked up late, so that other commands start without NumPy."""

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *_reading_options()]


def _settings(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, Any]:
    settings = {}
    for name, equals, value in (setting.partition("=") for setting in given):
        if not equals:
            raise click.BadParameter(f"{name!r} must be NAME=VALUE, such as draws=1000.")
        try:
            settings[name] = int(value) if value.isdecimal() else float(value)
        except ValueError:
            settings[name] = value  # type: ignore[assignment]
    return settings


@click.command(cls=WithReadingOptions)
@click.argument("responses", nargs=-1, required=True, type=FILE)
@click.option("--bins", type=FILE, help="The bins file.")
@click.option("--participants", type=FILE, help="A file with each participant's group.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="A folder for the priors and the report.")
@click.option("--individuals", is_flag=True, help="Also write individuals.csv and beliefs.csv, with participants' ids.")
@reach_options
@overwrite_option
@click.option("--dry-run", is_flag=True, help="Only check everything, and show how the files are understood.")
@click.option("--model", help="crowd or franke2016.  [default: crowd]")
@click.option("--seed", type=int, help="By default a fixed one.")
@click.option("--exclude", multiple=True, metavar="PARTICIPANT", help="Leave one out. May be repeated.")
@click.option(
    "--exclude-flagged",
    multiple=True,
    metavar="KIND",
    help="Leave out whoever has this flag: random, level, same_answer, outlier or fast. May be repeated.",
)
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", callback=_settings, help="A model's setting.")
@click.option("--publish", "name", metavar="NAME", help="Publish the fit under this name. Needs --url.")
@url_option
@json_option
@exit_codes()
def fit(
    url: str | None,
    out: Path | None,
    individuals: bool,
    lowest: tuple[str, ...] | None,
    highest: tuple[str, ...] | None,
    overwrite: bool,
    dry_run: bool,
    name: str | None,
    as_json: bool,
    **study: Any,
) -> None:
    """Fit a study and show or save its priors.

    Without --url or CROWDPRIOR_URL it is fitted here and now, and the study stays on this machine.
    """
    study = {field: value for field, value in study.items() if value not in (None, ())}
    if name is not None:
        _check_publishable(name, url)
    if individuals and not out:
        raise click.UsageError("--individuals needs --out, the folder to write its tables in.")
    if not individuals and (lowest, highest) != (None, None):
        raise click.UsageError("--lowest and --highest are for the table that --individuals writes.")
    files = RESULTS + TABLES if individuals else RESULTS
    check_free([out / file for file in files] if out and not dry_run else [], overwrite)
    if url:
        click.echo(f"Sending the study to {url}", err=True)
    if dry_run:
        dataset = _dry_run(url, study)
        return printing.show(dataset, printing.dry_run_lines(dataset, _to_exclude(dataset, study)), as_json)
    priors = _fit_there(url, name, study) if url else _fit_here(study)
    if out:
        save_results(priors, out, overwrite)
    if out and individuals:
        save_tables(priors, out, lowest, highest)
    answer = {"fit": priors.fit, "dataset": priors.dataset, "items": priors.served}
    printing.show(answer, _lines(answer, out, files), as_json)


def _dry_run(url: str | None, study: dict[str, Any]) -> Any:
    if url:
        return connect(url).dry_run(**study)
    from crowdprior.local import dry_run
    from crowdprior.uploads import study_fields, study_files

    fields = dict(study)
    files = study_files(fields.pop("responses"), fields.pop("bins", None), fields.pop("participants", None))
    return dry_run(files, study_fields(fields))


def _to_exclude(dataset: Any, study: dict[str, Any]) -> list[str]:
    """List whom the fit would exclude: those who are named, and those with the chosen kinds of flag."""
    from crowdprior.fitting.request import FitChoices

    kinds = FitChoices().load({"exclude_flagged": list(study.get("exclude_flagged", ()))})["exclude_flagged"]
    flagged = [entry["participant"] for entry in dataset["worth_a_look"] if entry.get("kind") in kinds]
    return list(dict.fromkeys([*study.get("exclude", ()), *flagged]))


def _fit_here(study: dict[str, Any]) -> crowdprior.Priors:
    # As Ctrl-C does, so that the study does not stay in the temporary folder.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    return crowdprior.fit(**study, progress=sys.stderr.isatty())


def _fit_there(url: str, name: str | None, study: dict[str, Any]) -> crowdprior.Priors:
    client = connect(url)
    priors = client.fit(**study, progress=sys.stderr.isatty())
    if name is not None:
        client.publish(name, priors)
    return priors


def _check_publishable(name: str, url: str | None) -> None:
    if not url:
        raise click.UsageError("--publish needs --url or CROWDPRIOR_URL, since a local fit keeps nothing.")
    try:
        check_name(name)
    except BadInput as error:
        raise click.UsageError(error.detail) from error


def _lines(answer: dict[str, Any], out: Path | None, files: tuple[str, ...]) -> Iterator[str]:
    if not out:
        yield from printing.prior_lines(answer["items"].values())
    yield printing.counts_line(answer["dataset"])
    yield from printing.caution_lines(answer["dataset"])
    yield from printing.fit_lines(answer["fit"])
    if published := answer["fit"]["published"]:
        yield f"Published as {', '.join(published)}."
    yield f"Wrote {', '.join(files)} in {out}" if out else "Add --out FOLDER to save the priors and a report."

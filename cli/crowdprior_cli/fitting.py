"""`crowdprior fit`: from files to priors, with a service or without one."""

import sys
from collections.abc import Iterator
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
from crowdprior_cli.saving import check_free, save
from crowdprior_cli.studies import FILE, files_and_fields, fit_here, study_arguments, study_options


class WithStudyOptions(OnceEach):
    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *study_options()]


@click.command(cls=WithStudyOptions)
@click.argument("responses", nargs=-1, required=True, type=FILE)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="A folder for the priors and the report.")
@click.option("--save", "bundle", type=click.Path(dir_okay=False, path_type=Path), help="A file for the bundle alone.")
@click.option("--individuals", is_flag=True, help="Also write individuals.csv and beliefs.csv, with participants' ids.")
@reach_options
@overwrite_option
@click.option("--dry-run", is_flag=True, help="Only check everything, and show how the files are understood.")
@click.option("--publish", "name", metavar="NAME", help="Publish the fit under this name. Needs --url.")
@click.option("--progress/--no-progress", default=None, help="Whether to show a bar.  [default: in a terminal]")
@url_option
@json_option
@exit_codes()
def fit(
    url: str | None,
    out: Path | None,
    bundle: Path | None,
    individuals: bool,
    lowest: tuple[str, ...] | None,
    highest: tuple[str, ...] | None,
    overwrite: bool,
    dry_run: bool,
    name: str | None,
    progress: bool | None,
    as_json: bool,
    **study: Any,
) -> None:
    """Fit a study and show or save its priors.

    Without --url or CROWDPRIOR_URL it is fitted here and now, and the study stays on this machine.
    """
    study = study_arguments(study)
    progress = sys.stderr.isatty() if progress is None else progress
    if name is not None:
        _check_publishable(name, url)
    if individuals and not out:
        raise click.UsageError("--individuals needs --out, the folder to write its tables in.")
    if not individuals and (lowest, highest) != (None, None):
        raise click.UsageError("--lowest and --highest are for the table that --individuals writes.")
    files = RESULTS + TABLES if individuals else RESULTS
    check_free([out / file for file in files] if out and not dry_run else [], overwrite)
    check_free([bundle] if bundle and not dry_run else [], overwrite)
    if url:
        click.echo(f"Sending the study to {url}", err=True)
    if dry_run:
        dataset = _dry_run(url, study)
        return printing.show(dataset, printing.dry_run_lines(dataset, _to_exclude(dataset, study)), as_json)
    priors = _fit_there(url, name, study, progress) if url else fit_here(study, progress)
    if bundle:
        save(bundle, priors.export("bundle.zip"), overwrite)
    if out:
        save_results(priors, out, overwrite)
    if out and individuals:
        save_tables(priors, out, lowest, highest)
    answer = {"fit": priors.fit, "dataset": priors.dataset, "items": priors.served}
    printing.show(answer, _lines(answer, out, files, bundle), as_json)


def _dry_run(url: str | None, study: dict[str, Any]) -> Any:
    if url:
        return connect(url).dry_run(**study)
    from crowdprior.local import dry_run

    return dry_run(*files_and_fields(study))


def _to_exclude(dataset: Any, study: dict[str, Any]) -> list[str]:
    """List whom the fit would exclude: those who are named, and those with the chosen kinds of flag."""
    from crowdprior.fitting.request import FitChoices
    from crowdprior.uploads import study_fields

    fields = study_fields(study)
    kinds = FitChoices().load({"exclude_flagged": fields.get("exclude_flagged", [])})["exclude_flagged"]
    flagged = [entry["participant"] for entry in dataset["worth_a_look"] if entry.get("kind") in kinds]
    return list(dict.fromkeys([*fields.get("exclude", ()), *flagged]))


def _fit_there(url: str, name: str | None, study: dict[str, Any], progress: bool) -> crowdprior.Priors:
    client = connect(url)
    priors = client.fit(**study, progress=progress)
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


def _lines(answer: dict[str, Any], out: Path | None, files: tuple[str, ...], bundle: Path | None) -> Iterator[str]:
    if not out and not bundle:
        yield from printing.prior_lines(answer["items"].values())
    yield printing.counts_line(answer["dataset"])
    yield from printing.caution_lines(answer["dataset"])
    yield from printing.fit_lines(answer["fit"])
    if published := answer["fit"]["published"]:
        yield f"Published as {', '.join(published)}."
    if bundle:
        yield f"Wrote {bundle}"
    if out:
        yield f"Wrote {', '.join(files)} in {out}"
    if not out and not bundle:
        yield "Add --out FOLDER to save the priors and a report."

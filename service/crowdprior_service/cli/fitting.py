"""`crowdprior fit`: from files to priors, with a service or without one."""

import json
import signal
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

import crowdprior
from crowdprior import limits
from crowdprior.errors import BadInput
from crowdprior.references import check_name
from crowdprior_service.cli import printing
from crowdprior_service.cli.calling import connect, exit_codes, json_option, overwrite_option, url_option
from crowdprior_service.cli.parsing import OnceEach
from crowdprior_service.cli.saving import check_free, save

if TYPE_CHECKING:
    from crowdprior.client import Priors

RESULTS = ("priors.csv", "bundle.zip", "priors.json", "fit.json", "posterior.nc", "checks.json", "report.html")
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@cache
def _reading_options() -> list[click.Parameter]:
    from crowdprior_core.readers.options import ReadOptionsSchema

    options: list[click.Parameter] = []
    for name, field in ReadOptionsSchema().fields.items():
        choices = getattr(field.validate, "choices", None)
        kind = click.Choice(choices) if choices else None
        flag, about = f"--{name.replace('_', '-')}", field.metadata["description"]
        options.append(click.Option([flag], type=kind, multiple=name == "where", help=about))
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
@overwrite_option
@click.option("--dry-run", is_flag=True, help="Only show how the files are understood.")
@click.option("--model", help="crowd or franke2016.  [default: crowd]")
@click.option("--seed", type=int, help="By default a fixed one.")
@click.option("--exclude", multiple=True, metavar="PARTICIPANT", help="Leave one out. May be repeated.")
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", callback=_settings, help="A model's setting.")
@click.option("--publish", "name", metavar="NAME", help="Publish the fit under this name. Needs --url.")
@url_option
@json_option
@exit_codes()
def fit(
    url: str | None, out: Path | None, overwrite: bool, dry_run: bool, name: str | None, as_json: bool, **study: Any
) -> None:
    """Fit a study and show or save its priors.

    Without --url or CROWDPRIOR_URL it is fitted here and now, and the study stays on this machine.
    """
    study = {field: value for field, value in study.items() if value not in (None, ())}
    if name is not None:
        _check_publishable(name, url)
    check_free([out / file for file in RESULTS] if out and not dry_run else [], overwrite)
    if url:
        click.echo(f"Sending the study to {url}", err=True)
    if dry_run:
        files = {field: study[field] for field in study.keys() - {"model", "seed", "exclude", "settings"}}
        dataset = (
            connect(url).dry_run(**files) if url else import_module("crowdprior_core.local").read(**files).describe()
        )
        return printing.show(dataset, printing.dry_run_lines(dataset), as_json)
    fitted = _fit_there(url, name, study) if url else _fit_here(study)
    if out:
        _save_results(fitted, out, overwrite)
    answer = {"fit": fitted.fit(), "dataset": fitted.dataset, "items": fitted.priors.served}
    printing.show(answer, _lines(answer, out), as_json)


class Fitted(NamedTuple):
    priors: "Priors"
    dataset: Any
    fit: Callable[[], Any]
    checks: Callable[[], Any]
    report: Callable[[], bytes]


def _fit_here(study: dict[str, Any]) -> Fitted:
    # As Ctrl-C does, so that the study does not stay in the temporary folder.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    done = crowdprior.fit(**study, progress=sys.stderr.isatty())
    return Fitted(done, done.dataset, lambda: done.fit, lambda: done.criticism.checks, done.report)


def _fit_there(url: str, name: str | None, study: dict[str, Any]) -> Fitted:
    client = connect(url)
    done = client.wait(client.submit(**study)["id"], progress=sys.stderr.isatty())
    if name is not None:
        client.publish(name, done["id"])
    later = (partial(call, done["id"]) for call in (client.get_fit, client.checks, client.report))
    return Fitted(client.priors(done["id"]), client.get_dataset(done["dataset"]), *later)  # type: ignore[arg-type]


def _check_publishable(name: str, url: str | None) -> None:
    if not url:
        raise click.UsageError("--publish needs --url or CROWDPRIOR_URL, since a local fit keeps nothing.")
    try:
        check_name(name)
    except BadInput as error:
        raise click.UsageError(error.detail) from error


def _save_results(fitted: Fitted, out: Path, overwrite: bool) -> None:
    """Save the priors first, so that they are there even if the checks fail."""
    priors = fitted.priors
    widest = max(len(prior.bins) for prior in priors.values())
    draws = min(limits.DRAWS_PER_CALL, limits.VALUES_PER_CALL // (len(priors) * widest))
    table = priors.export("priors.csv")
    if overwrite:
        # An earlier fit's report must never lie beside these priors.
        for file in RESULTS:
            (out / file).unlink(missing_ok=True)
    save(out / "priors.csv", table, False)
    save(out / "bundle.zip", priors.bundle(), False)
    save(out / "priors.json", json.dumps({"items": priors.served}).encode(), False)
    save(out / "fit.json", json.dumps(fitted.fit(), indent=2).encode(), False)
    save(out / "posterior.nc", priors.export("posterior.nc", n=draws), False)
    save(out / "checks.json", json.dumps(fitted.checks()).encode(), False)
    # Again, now that it can say how the checks went.
    save(out / "fit.json", json.dumps(fitted.fit(), indent=2).encode(), True)
    save(out / "report.html", fitted.report(), False)


def _lines(answer: dict[str, Any], out: Path | None) -> Iterator[str]:
    if not out:
        yield from printing.prior_lines(answer["items"].values())
    yield printing.counts_line(answer["dataset"])
    yield from printing.caution_lines(answer["dataset"])
    yield from printing.fit_lines(answer["fit"])
    if published := answer["fit"]["published"]:
        yield f"Published as {', '.join(published)}."
    yield f"Wrote {', '.join(RESULTS)} in {out}" if out else "Add --out FOLDER to save the priors and a report."

"""A study on the command line: the options that say how to read and fit it, and fitting it in this process."""

import json
import signal
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

import crowdprior

if TYPE_CHECKING:
    from crowdprior.uploads import Upload

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
# What `crowdprior.fit` takes.
type StudyArguments = dict[str, Any]


@cache
def study_options(hidden: bool = False) -> list[click.Parameter]:
    """Make the options when a command needs them, so that other commands start without NumPy."""
    from crowdprior.readers.options import ReadOptionsSchema

    def option(*names: str, **settings: Any) -> click.Option:
        return click.Option(names, hidden=hidden, **settings)

    options: list[click.Parameter] = [
        option("--bins", type=FILE, help="The bins file."),
        option("--participants", type=FILE, help="A file with each participant's group."),
        option("--model", help="crowd or franke2016.  [default: crowd]"),
        option("--seed", type=int, help="By default a fixed one."),
        option("--exclude", multiple=True, metavar="PARTICIPANT", help="Leave one out. May be repeated."),
        option(
            "--exclude-flagged",
            multiple=True,
            metavar="KIND",
            help="Leave out whoever has this flag: random, level, same_answer, outlier or fast. May be repeated.",
        ),
        option("--set", "settings", multiple=True, metavar="NAME=VALUE", callback=_settings, help="A model's setting."),
        option(
            "--options",
            type=click.File("rb"),
            callback=_json_object,
            help="A JSON file with any options for reading and fitting, named as in Python.",
        ),
    ]
    for name, field in ReadOptionsSchema().fields.items():
        choices = getattr(field.validate, "choices", None)
        kind = click.Choice(choices) if choices else None
        flag, about = f"--{name.replace('_', '-')}", field.metadata["description"]
        options.append(option(flag, type=kind, multiple=name in ("where", "require"), help=about))
    return options


def study_arguments(given: Mapping[str, Any]) -> StudyArguments:
    """Keep those of `study_options` that were used, and add what --options holds."""
    used = {name: value for name, value in given.items() if value not in (None, (), {})}
    from_file = used.pop("options", {})
    for name in from_file:
        if name in used or name in ("responses", "bins", "participants", "progress"):
            raise click.UsageError(f"--options has {name}, which belongs on the command line or is there already.")
    return used | from_file


def files_and_fields(study: StudyArguments) -> tuple[list[tuple[str, Upload]], dict[str, Any]]:
    from crowdprior.uploads import study_fields, study_files

    fields = dict(study)
    files = study_files(fields.pop("responses"), fields.pop("bins", None), fields.pop("participants", None))
    return files, study_fields(fields)


def fit_here(study: StudyArguments, progress: bool) -> crowdprior.Priors:
    clean_up_when_stopped()
    return crowdprior.fit(**study, progress=progress)


def clean_up_when_stopped() -> None:
    """End as on Ctrl-C, so that the study does not stay in the temporary folder."""
    # Windows has no SIGHUP.
    for number in signal.Signals:
        if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)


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


def _json_object(context: click.Context, parameter: click.Parameter, file: IO[bytes] | None) -> dict[str, Any]:
    try:
        options = json.load(file) if file else {}
    except (ValueError, RecursionError) as error:
        raise click.BadParameter(f"It is not JSON: {error}.") from error
    if not isinstance(options, dict):
        raise click.BadParameter('It must hold a JSON object, such as {"item_column": ["route", "weather"]}.')
    return options

"""Commands for a lab that has no data yet: write the experiment, its words, and bins from a pilot."""

from functools import cache
from pathlib import Path
from typing import Any

import click

import crowdprior
from crowdprior.keywords import ReadingKeywords
from crowdprior_cli.calling import exit_codes, overwrite_option
from crowdprior_cli.parsing import OnceEach
from crowdprior_cli.printing import printable, table
from crowdprior_cli.saving import save
from crowdprior_cli.studies import FILE, study_options

NEW_FILE = click.Path(dir_okay=False, path_type=Path)


@cache
def _experiment_options() -> list[click.Parameter]:
    from marshmallow import fields

    from crowdprior.experiment.options import ExperimentSchema

    options: list[click.Parameter] = []
    for name, field in ExperimentSchema().fields.items():
        flag = f"--{name.replace('_', '-')}"
        if isinstance(field, fields.Boolean):
            options.append(click.Option([flag], is_flag=True, help=field.metadata["description"]))
        else:
            kind = int if isinstance(field, fields.Integer) else str
            options.append(click.Option([flag], type=kind, help=field.metadata["description"]))
    return options


class WithExperimentOptions(OnceEach):
    """Has a flag for each of the experiment's options. They are looked up late, as the reading options are."""

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *_experiment_options()]


class WithReadingOptions(OnceEach):
    """Has those of a study's options that say how to read its files."""

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        reading = [option for option in study_options() if option.name in ReadingKeywords.__optional_keys__]
        return [*super().get_params(ctx), *reading]


def _text_in(context: click.Context, parameter: click.Parameter, file: Path | None) -> str | None:
    try:
        return file.read_text("utf-8-sig") if file else None
    except UnicodeDecodeError as error:
        raise click.BadParameter(f"{file} is not plain text. Save it as text in UTF-8.") from error


@click.command(cls=WithExperimentOptions)
@click.argument("items", type=FILE)
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write.")
@click.option("--consent", type=FILE, callback=_text_in, help="A text file with the consent page.")
@click.option("--instructions", type=FILE, callback=_text_in, help="A text file with the instructions.")
@click.option("--words", type=FILE, help="A table of any other text, as `crowdprior words` writes it.")
@overwrite_option
@exit_codes()
def experiment(items: Path, out: Path, **choices: Any) -> None:
    """Write an experiment that runs in participants' browsers.

    ITEMS has a row for each item, with the columns item, context, question, bins and unit. Further columns are
    factors. `crowdprior fit` reads the participants' files with no options.
    """
    for line in crowdprior.experiment(items, out, **choices):
        click.echo(printable(line))
    click.echo(f"Try it at {(out / 'index.html').absolute().as_uri()}?preview")


@click.command(cls=OnceEach)
@click.option("--out", required=True, type=NEW_FILE, help="The file to write, such as words.csv.")
@overwrite_option
@exit_codes()
def words(out: Path, overwrite: bool) -> None:
    """Write every word that a participant sees, to edit or translate."""
    from crowdprior.experiment.words import default_words, words_csv

    save(out, words_csv(default_words()), overwrite)
    click.echo(f"Wrote {out}. Change its texts, and give it to `crowdprior experiment` as --words.")


@click.command("suggest-bins", cls=WithReadingOptions)
@click.argument("pilot", nargs=-1, required=True, type=FILE)
@click.option("--out", required=True, type=NEW_FILE, help="The file of items to write.")
@click.option("--items", type=FILE, help="The pilot's items, whose texts and factors are then kept.")
@click.option("--count", default=15, show_default=True, help="How many bins each item gets.")
@click.option("--spacing", type=click.Choice(["equal", "doubling"]), help="By default doubling only if very skewed.")
@overwrite_option
@exit_codes()
def suggest_bins(pilot: tuple[Path, ...], out: Path, **choices: Any) -> None:
    """Write items with round bins that suit a pilot's typed numbers."""
    given = {name: value for name, value in choices.items() if value not in (None, ())}
    bins_of = crowdprior.suggest_bins(pilot, out, **given)
    for line in table(("item", "bins"), bins_of.items()):
        click.echo(printable(line))
    click.echo(f"Wrote {out}")


COMMANDS = [experiment, words, suggest_bins]

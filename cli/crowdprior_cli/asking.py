"""`crowdprior ask` and `crowdprior contrast`. Their options are the fields that the library checks, as text."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

import click

import crowdprior
from crowdprior_cli import printing
from crowdprior_cli.calling import exit_codes, json_option, url_option
from crowdprior_cli.sources import OnPriors, Source, open_fitted, source_argument
from crowdprior_cli.studies import FILE

if TYPE_CHECKING:
    from marshmallow import Schema

    from crowdprior.priors.tables import TidyTable

csv_option = click.option("--csv", "as_csv", is_flag=True, help="Print a tidy table, as CSV.")
# Too wide for a column in a terminal, and they say in words what the other columns do.
LONG_COLUMNS = ("asked", "weights")
# The word names a field of both a plan and a study.
PARTICIPANTS = click.Option(
    ["--participants"],
    multiple=True,
    metavar="NUMBER|FILE",
    help="In a plan, how many will answer. With a study's files, the file with each participant's group.",
)


class WithQuestionOptions(OnPriors):
    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        others = [option for option in super().get_params(ctx) if option.name != "participants"]
        return [*others, *_question_options(str(self.name)), PARTICIPANTS]

    def invoke(self, ctx: click.Context) -> Any:
        counts = [given for given in ctx.params["participants"] if given.isdecimal()]
        files = [given for given in ctx.params["participants"] if not given.isdecimal()]
        if len(counts) > 1 or len(files) > 1:
            raise click.UsageError("--participants takes one number, one file, or one of each.", ctx)
        ctx.params["planned"] = counts[0] if counts else None
        ctx.params["participants"] = FILE(files[0], PARTICIPANTS, ctx) if files else None
        return super().invoke(ctx)


@cache
def _question_options(command: str) -> list[click.Parameter]:
    from crowdprior.priors.asking import ASKED
    from crowdprior.priors.comparing.designs import ContrastQuery
    from crowdprior.priors.queries import OtherEndsQuery
    from crowdprior.priors.questions import QUESTIONS

    if command == "contrast":
        return _options_for([ContrastQuery, *(question.query for question in QUESTIONS.values())])
    return _options_for([ContrastQuery, *(asked.query for asked in ASKED.values()), OtherEndsQuery])


def _options_for(schemas: Iterable[type[Schema]]) -> list[click.Parameter]:
    from marshmallow import fields

    options: dict[str, click.Parameter] = {}
    for schema in schemas:
        for name, field in schema().fields.items():
            flag = f"--{name.replace('_', '-')}"
            multiple = isinstance(field, fields.List) or getattr(field, "is_multiple", False)
            option = click.Option([flag], multiple=multiple, help=field.metadata["description"])
            options.setdefault(name, option)
    return [option for name, option in options.items() if name != "participants"]


@click.command(cls=WithQuestionOptions)
@source_argument
@click.argument("question")
@click.option("--other-item", help="In a difference, the item to subtract. By default the same one.")
@click.option("--other-source", help="Its bundle, fit or name. By default the same one.")
@url_option
@json_option
@csv_option
@exit_codes()
def ask(source: Source, question: str, as_json: bool, as_csv: bool, **options: Any) -> None:
    """Put a question to every item.

    QUESTION is mean, sd, probability, quantiles, bins, plan or stand-in. As on a service, the first five may follow
    difference/ or contrast/, and mean and probability may follow plan-contrast/.

    \b
        crowdprior ask prices.zip mean --highest watch=2000
        crowdprior ask prices.zip probability --item watch --at-least 250
        crowdprior ask prices.zip difference/mean --item commute --other-item "film length"
    """
    _show_answer(source, question, options, as_json, as_csv)


@click.command(cls=WithQuestionOptions)
@source_argument
@url_option
@json_option
@csv_option
@exit_codes()
def contrast(source: Source, as_json: bool, as_csv: bool, **options: Any) -> None:
    """Compare two levels of a factor, or add items up with weights.

    After SOURCE may come the question: mean, which is the default, sd, probability, quantiles or bins. For a paper,
    give the study's files: the contrast then rests on the participants' answers, which a bundle does not have.

    \b
        crowdprior contrast export.csv --item-column route,weather --bin-edges 0:80:10 --factor weather --level storm
        crowdprior contrast prices.zip sd --item commute --item "film length" --weights 1,-1
    """
    from crowdprior.priors.questions import QUESTIONS

    *words, question = source.words
    if not words or question not in QUESTIONS:
        words, question = list(source.words), "mean"
    _show_answer(Source(words, source.url, source.study), f"contrast/{question}", options, as_json, as_csv)


def _show_answer(source: Source, question: str, options: dict[str, Any], as_json: bool, as_csv: bool) -> None:
    import orjson

    if as_json and as_csv:
        raise click.UsageError("Give --json or --csv, not both.")
    options["participants"] = options.pop("planned")
    given = {name: value for name, value in options.items() if value not in (None, ())}
    query = {name: list(value) if isinstance(value, tuple) else value for name, value in given.items()}
    priors = source.open()
    answer = _answer(priors, question, query, source.url)
    if as_json:
        click.echo(orjson.dumps(answer, option=orjson.OPT_SERIALIZE_NUMPY))
    elif as_csv:
        click.echo(priors.table(answer).to_csv(), nl=False)
    else:
        printing.show(answer, _table_lines(priors.table(answer)), as_json=False)


def _answer(priors: crowdprior.Priors, question: Any, query: dict[str, Any], url: str | None) -> Any:
    match question.split("/"):
        case ["contrast", of]:
            return priors.contrast(of, **query)
        case ["plan-contrast", of]:
            return priors.plan_contrast(of, **query)
        case ["difference", of]:
            other = open_fitted(query.pop("other_source"), url) if "other_source" in query else priors
            return priors.minus(other[query.pop("other_item")] if "other_item" in query else other, of, **query)
    return priors.ask(question, **query)


def _table_lines(table: TidyTable) -> Iterator[str]:
    """Lay a table out for a terminal. What is the same on every row goes beneath it, once."""
    varying, beneath = {}, []
    for name, cells in zip(table.columns, zip(*table.rows, strict=True), strict=True):
        texts = [_as_text(cell) for cell in cells]
        is_estimate = name in ("item", "mean", "probability", "hdi_lower", "hdi_upper")
        differs = len(set(texts)) > 1
        if differs and name in LONG_COLUMNS:
            continue
        if is_estimate or differs:
            varying[name] = texts
        elif texts[0]:
            beneath.append(f"{name}: {texts[0]}")
    yield from printing.table(list(varying), zip(*varying.values(), strict=True))
    yield ""
    yield from beneath


def _as_text(cell: Any) -> str:
    if cell is None:
        return ""
    return f"{cell:.6g}" if isinstance(cell, float) else str(cell)


COMMANDS = (ask, contrast)

"""Where a command gets its priors: from a service, a bundle, a study's files, or a bundle with its study."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import click

import crowdprior
from crowdprior_cli.calling import connect
from crowdprior_cli.parsing import OnceEach
from crowdprior_cli.studies import (
    StudyArguments,
    clean_up_when_stopped,
    files_and_fields,
    fit_here,
    study_arguments,
    study_options,
)

ABOUT_SOURCES = (
    "SOURCE is a bundle's path or URL, or on a service a fit's id, a name or name@version. It may also be a study's "
    "files, with the options of `crowdprior fit` for reading and fitting them. They are fitted here and sent nowhere. "
    "Put their bundle in front of them to use the answers without fitting again."
)


@dataclass(frozen=True)
class Source:
    words: Sequence[str]
    url: str | None
    study: StudyArguments

    def open(self) -> crowdprior.Priors:
        first, *others = self.words
        if _is_responses(first):
            return fit_here({"responses": self.words, **self.study}, progress=sys.stderr.isatty())
        if is_bundle(first, self.url) and others:
            from crowdprior.rejoining import with_study

            clean_up_when_stopped()
            return with_study(crowdprior.load(first), *files_and_fields({"responses": others, **self.study}))
        if self.study or others:
            unused = [*others, *(f"--{name.replace('_', '-')}" for name in self.study)]
            raise click.UsageError(f"{unused[0]} goes with a study's files, and {first} is not such a file.")
        return open_fitted(first, self.url)


class OnPriors(OnceEach):
    """A command with the argument `source` and the option `url`. Its function gets both as one `Source`."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.epilog = ABOUT_SOURCES

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *study_options(hidden=True)]

    def invoke(self, ctx: click.Context) -> Any:
        study = {name: ctx.params.pop(name) for name in [str(option.name) for option in study_options(hidden=True)]}
        ctx.params["source"] = Source(ctx.params["source"], ctx.params.pop("url"), study_arguments(study))
        return super().invoke(ctx)


source_argument = click.argument("source", nargs=-1, required=True)


def open_fitted(source: str, url: str | None) -> crowdprior.Priors:
    """Open a bundle, or a fit on a service."""
    if is_bundle(source, url):
        return crowdprior.load(source)
    if not url:
        raise click.UsageError(f"There is no file {source}. For a service's fit, give --url or set CROWDPRIOR_URL.")
    return connect(url).priors(source)


def is_bundle(source: str, url: str | None) -> bool:
    """A name may end in .zip too, so with a service such a source is a bundle only if the file is there."""
    return "/" in source or (source.lower().endswith(".zip") and (not url or Path(source).is_file()))


def _is_responses(source: str) -> bool:
    """Tell a study's file from a bundle. A workbook is a zip file too, and a bundle may have any name."""
    from crowdprior.priors.bundle import MANIFEST

    file = Path(source)
    if not file.is_file() or file.suffix.lower() == ".zip":
        return False
    try:
        with ZipFile(file) as archive:
            return MANIFEST not in archive.namelist()
    except BadZipFile:
        return True

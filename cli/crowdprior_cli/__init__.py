"""The command line. Commands import what they need when they run, so that each starts quickly."""

import io
import os
import sys

import click

from crowdprior.threads import ONE_THREAD
from crowdprior.version import __version__
from crowdprior_cli import asking, experimenting, fitting, operate, paper, use
from crowdprior_cli.start_up import quick_start


@click.group(
    commands=[
        *experimenting.COMMANDS,
        fitting.fit,
        *asking.COMMANDS,
        *use.COMMANDS,
        *paper.COMMANDS,
        *operate.COMMANDS,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="crowdprior")
@click.option(
    "--refusal",
    type=click.Path(dir_okay=False),
    help="If the command is refused, also write why to this file, as JSON.",
)
@click.pass_context
def main(context: click.Context, refusal: str | None) -> None:
    """Priors for Bayesian cognitive models, from what participants said."""
    # Before NumPy loads: its threads would only compete with other requests and with Stan.
    os.environ.update(ONE_THREAD | os.environ)
    # Windows writes to a pipe or a file in a code page, which may lack a letter of an item's name.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # The parts of a service run for months, and must not let garbage pile up.
    if context.invoked_subcommand not in [command.name for command in operate.COMMANDS]:
        context.with_resource(quick_start())

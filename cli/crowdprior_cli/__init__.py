"""The command line. Commands import what they need when they run, so that each starts quickly."""

import os

import click

from crowdprior.threads import ONE_THREAD
from crowdprior.version import __version__
from crowdprior_cli import fitting, operate, use


@click.group(
    commands=[fitting.fit, *use.COMMANDS, *operate.COMMANDS], context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, prog_name="crowdprior")
def main() -> None:
    """Priors for Bayesian cognitive models, from what participants said."""
    # Before NumPy loads: its threads would only compete with other requests and with Stan.
    os.environ.update(ONE_THREAD | os.environ)

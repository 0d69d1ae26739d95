"""Commands for an article: its figure, and its methods paragraph."""

from pathlib import Path
from typing import Any

import click

from crowdprior_cli.calling import exit_codes, json_option, overwrite_option, url_option
from crowdprior_cli.printing import show
from crowdprior_cli.saving import check_free, save
from crowdprior_cli.sources import OnPriors, Source, source_argument
from crowdprior_cli.use import OUT


@click.command(cls=OnPriors)
@source_argument
@click.option("--out", type=OUT, default="figure.pdf", show_default=True, help="It may end in .pdf, .svg or .png.")
@click.option("--item", multiple=True, help="Only this item. May be repeated, in the order wanted.")
@click.option("--factor", help="The factor whose levels share a panel.  [default: that with the fewest]")
@click.option("--separate", is_flag=True, help="Give every item a panel of its own.")
@click.option("--columns", type=int, help="How many panels stand side by side.")
@click.option("--width", type=float, help="In inches.  [default: 7, or 3.4 for one panel]")
@overwrite_option
@url_option
@json_option
@exit_codes()
def plot(source: Source, out: Path, overwrite: bool, as_json: bool, **choices: Any) -> None:
    """Draw the priors as a figure for an article."""
    from crowdprior.plotting.matplotlib_figure import as_file
    from crowdprior.priors.figure import FORMATS

    format = out.suffix.lower().removeprefix(".")
    if format not in FORMATS:
        raise click.UsageError(f"--out must end in .pdf, .svg or .png, and {out} does not.")
    check_free([out], overwrite)
    priors = source.open()
    choices["item"] = choices["item"] or None
    save(out, as_file(priors.plot(**choices), format), overwrite)
    show({"source": priors.source, "file": str(out)}, [f"Wrote {out} from {priors.source}"], as_json)


@click.command(cls=OnPriors)
@source_argument
@url_option
@json_option
@exit_codes()
def methods(source: Source, as_json: bool) -> None:
    """Write a fit's methods paragraph, with references."""
    priors = source.open()
    text = priors.methods()
    show({"fit": next(iter(priors.served.values()))["fit"], "text": text}, text.split("\n"), as_json)


COMMANDS = (plot, methods)

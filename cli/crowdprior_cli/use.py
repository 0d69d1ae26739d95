"""Commands on fits that are made: showing, saving, publishing and deleting them."""

from pathlib import Path
from typing import Any

import click

import crowdprior
from crowdprior.errors import Conflict
from crowdprior_cli.calling import connect, exit_codes, json_option, overwrite_option, reach_options, url_option
from crowdprior_cli.parsing import OnceEach
from crowdprior_cli.printing import prior_lines, show, table
from crowdprior_cli.saving import check_free, save
from crowdprior_cli.sources import OnPriors, Source, is_bundle, source_argument

OUT = click.Path(dir_okay=False, path_type=Path)


@click.command("list", cls=OnceEach)
@click.argument("name", required=False)
@click.option("--names", is_flag=True, help="List the published names, which a read-only token may.")
@url_option
@json_option
@exit_codes()
def list_(name: str | None, names: bool, url: str | None, as_json: bool) -> None:
    """List the fits, the published names, or the versions of NAME."""
    client = connect(url)
    if name or names:
        found = client.versions(name) if name else client.names()
        rows = (
            (f"{v['name']}@{v['version']}", "withdrawn" if v["withdrawn"] else v["fit"], v["model"], v["published"])
            for v in found
        )
        return show(found, table(("version", "fit", "model", "published"), rows), as_json)
    found = client.fits()
    fields = ("id", "title", "dataset", "state", "model", "created")
    shown = [{**fit, "state": "stopped"} if fit.get("stopped") else fit for fit in found]
    fits = ((*(fit[field] for field in fields), " ".join(fit["published"])) for fit in shown)
    show(found, table(("fit", *fields[1:], "published as"), fits), as_json)


@click.command(cls=OnceEach)
@click.argument("source")
@click.argument("item", required=False)
@click.option("--mass", type=float, help="The share that an HDI holds.  [default: 0.95]")
@url_option
@json_option
@exit_codes()
def get(source: str, item: str | None, mass: float | None, url: str | None, as_json: bool) -> None:
    """Show the priors of SOURCE: a fit's id, a name, name@version, or a bundle's path or URL."""
    if is_bundle(source, url):
        priors = crowdprior.load(source, mass)
        found = list(priors.values()) if item is None else [priors[item]]
    elif item is None:
        found = list(connect(url).priors(source, mass).values())
    else:
        found = [connect(url).prior(source, item, mass)]
    served = {prior.item: prior.served for prior in found}
    answer = {"items": served} if item is None else served[item]
    show(answer, [*prior_lines(served.values()), f"From {found[0].source}"], as_json)


@click.command(cls=OnPriors)
@source_argument
@click.argument("file")
@click.option("--item", multiple=True, help="Only this item. May be repeated.")
@click.option("-n", "--draws", "n", type=int, help="How many, in a file that holds draws.")
@click.option("--mass", type=float, help="The share that an HDI holds, in priors.csv.  [default: 0.95]")
@click.option("--edges", multiple=True, help="Other bins than the study's, such as 0,100,250,inf.")
@reach_options
@click.option("--crowd-share", type=float, help="The crowd's share in a mixed belief, in beliefs.csv.")
@click.option("--out", type=OUT, help="Where to write it.  [default: FILE]")
@overwrite_option
@url_option
@json_option
@exit_codes()
def export(source: Source, file: str, out: Path, overwrite: bool, as_json: bool, **query: Any) -> None:
    """Save priors for another program.

    FILE is bundle.zip, priors.csv, draws.csv, stan.json, density.json, priors.wppl, draws.npz or posterior.nc. With
    the study's files, or read-write access to a service, it may also be individuals.csv or beliefs.csv, the tables of
    single participants.
    """
    out = out or Path(file)
    check_free([out], overwrite)
    priors = source.open()
    for name in ("item", "edges"):
        query[name] = list(query[name]) or None
    save(out, priors.export(file, **query), overwrite)
    show({"source": priors.source, "file": str(out)}, [f"Wrote {out} from {priors.source}"], as_json)


@click.command(cls=OnceEach)
@click.argument("name")
@click.argument("fit")
@url_option
@json_option
@exit_codes()
def publish(name: str, fit: str, url: str | None, as_json: bool) -> None:
    """Publish a fit as the next version of NAME."""
    version = connect(url).publish(name, fit)
    show(version, [f"Fit {fit} is published as {name}@{version['version']}"], as_json)


@click.command(cls=OnPriors)
@source_argument
@click.option("--out", type=OUT, default="report.html", show_default=True)
@overwrite_option
@url_option
@json_option
@exit_codes()
def report(source: Source, out: Path, overwrite: bool, as_json: bool) -> None:
    """Save a fit's report, one HTML file."""
    check_free([out], overwrite)
    priors = source.open()
    save(out, priors.report(), overwrite)
    fit_id = priors.fit["id"]
    show({"fit": fit_id, "file": str(out)}, [f"Wrote {out} for fit {fit_id}"], as_json)


@click.command(cls=OnPriors)
@source_argument
@url_option
@json_option
@exit_codes()
def flags(source: Source, as_json: bool) -> None:
    """List the fitted participants who answered carelessly, with their letters in the report."""
    checks = source.open().criticism.checks
    if "too_short_to_tell" not in checks:
        raise Conflict("This fit is from a release that had no such flags. Fit the study again.")
    rows = [
        (one["id"], one["label"], flag["kind"], flag["cause"])
        for one in checks["participants"]
        for flag in one["flags"]
    ]
    answer = {name: checks[name] for name in ("participants", "too_short_to_tell")}
    show(answer, table(("participant", "label", "kind", "cause"), rows), as_json)


@click.command(cls=OnceEach)
@click.argument("fit")
@click.option("--force", is_flag=True, help="Even if it is published. Its versions are withdrawn for good.")
@click.option("--with-dataset", is_flag=True, help="Delete the participants' answers too, if no other fit needs them.")
@url_option
@json_option
@exit_codes()
def delete(fit: str, force: bool, with_dataset: bool, url: str | None, as_json: bool) -> None:
    """Stop a fit if it runs, and delete it."""
    client = connect(url)
    dataset = client.get_fit(fit)["dataset"]
    client.delete(fit, force)
    if with_dataset:
        client.delete_dataset(dataset)
    line = f"Deleted fit {fit}. Its dataset {dataset} {'is deleted too' if with_dataset else 'stays'}."
    show({"fit": fit, "dataset": dataset, "dataset_deleted": with_dataset}, [line], as_json)


@click.command("delete-study", cls=OnceEach)
@click.argument("dataset")
@click.option("--force", is_flag=True, help="Even if a fit is published. Its versions are withdrawn for good.")
@url_option
@json_option
@exit_codes()
def delete_study(dataset: str, force: bool, url: str | None, as_json: bool) -> None:
    """Erase a study's answers and all its fits.

    DATASET is its id, which `list` shows. Backups made earlier still hold the answers.
    """
    connect(url).delete_dataset(dataset, fits=True, force=force)
    line = f"Erased study {dataset} and its fits. Backups made earlier still hold them."
    show({"dataset": dataset, "dataset_deleted": True}, [line], as_json)


COMMANDS = (list_, get, export, publish, report, flags, delete, delete_study)

"""Commands on what a service holds."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import crowdprior
from crowdprior.references import is_fit_id
from crowdprior_cli.calling import connect, exit_codes, json_option, overwrite_option, reach_options, url_option
from crowdprior_cli.parsing import OnceEach
from crowdprior_cli.printing import prior_lines, show, table
from crowdprior_cli.saving import check_free, save

if TYPE_CHECKING:
    from crowdprior.client import Client

OUT = click.Path(dir_okay=False, path_type=Path)


def _fit_id(client: Client, source: str) -> str:
    return source if is_fit_id(source) else next(iter(client.priors(source).served.values()))["fit"]


def _is_bundle(source: str, url: str | None) -> bool:
    """A name may end in .zip too, so with a service such a source is a bundle only if the file is there."""
    return "/" in source or (source.lower().endswith(".zip") and (not url or Path(source).is_file()))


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
    fits = ((*(fit[field] for field in fields), " ".join(fit["published"])) for fit in found)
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
    if _is_bundle(source, url):
        priors = crowdprior.load(source, mass)
        found = list(priors.values()) if item is None else [priors[item]]
    elif item is None:
        found = list(connect(url).priors(source, mass).values())
    else:
        found = [connect(url).prior(source, item, mass)]
    served = {prior.item: prior.served for prior in found}
    answer = {"items": served} if item is None else served[item]
    show(answer, [*prior_lines(served.values()), f"From {found[0].source}"], as_json)


@click.command(cls=OnceEach)
@click.argument("source")
@click.argument("file")
@click.option("--item", multiple=True, help="Only this item. May be repeated.")
@click.option("-n", "--draws", "n", type=int, help="How many, in a file that holds draws.")
@click.option("--edges", help="Other bins than the study's, such as 0,100,250,inf.")
@reach_options
@click.option("--crowd-share", type=float, help="The crowd's share in a mixed belief, in beliefs.csv.")
@click.option("--out", type=OUT, help="Where to write it.  [default: FILE]")
@overwrite_option
@url_option
@json_option
@exit_codes()
def export(source: str, file: str, out: Path, overwrite: bool, url: str | None, as_json: bool, **query: Any) -> None:
    """Save priors for another program.

    SOURCE is a fit's id, a name, name@version, or a bundle's path or URL. FILE is bundle.zip, priors.csv, draws.csv,
    stan.json, priors.wppl, draws.npz or posterior.nc. With read-write access to a service it may also be
    individuals.csv or beliefs.csv, the tables of single participants.
    """
    out = out or Path(file)
    check_free([out], overwrite)
    priors = crowdprior.load(source) if _is_bundle(source, url) else connect(url).priors(source)
    query["item"] = query["item"] or None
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


@click.command(cls=OnceEach)
@click.argument("source")
@click.option("--out", type=OUT, default="report.html", show_default=True)
@overwrite_option
@url_option
@json_option
@exit_codes()
def report(source: str, out: Path, overwrite: bool, url: str | None, as_json: bool) -> None:
    """Save a fit's report, one HTML file."""
    check_free([out], overwrite)
    client = connect(url)
    fit_id = _fit_id(client, source)
    save(out, client.report(fit_id), overwrite)
    show({"fit": fit_id, "file": str(out)}, [f"Wrote {out} for fit {fit_id}"], as_json)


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


COMMANDS = (list_, get, export, publish, report, delete, delete_study)

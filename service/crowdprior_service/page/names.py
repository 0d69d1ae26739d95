"""Publish a fit, and show names and versions. What read-only callers see holds no title and no participant."""

from typing import Any

from flask import Blueprint, redirect, request, url_for

from crowdprior.errors import BadInput
from crowdprior.references import check_name, split_source
from crowdprior_service.api.access import for_readers
from crowdprior_service.api.plumbing import store
from crowdprior_service.page.fits import with_study
from crowdprior_service.page.priors import shown_priors
from crowdprior_service.page.rendering import ROWS_PER_PAGE, offset, paging, render
from crowdprior_service.store.names import NameTaken, holder

blueprint = Blueprint("names", __name__, url_prefix="/names")


@blueprint.get("")
@for_readers
def list_names() -> str:
    names, total = store().names.latest(offset(), ROWS_PER_PAGE)
    return render("names.html", names=names, paging=paging(total))


@blueprint.post("")
def publish() -> Any:
    """Publish a fit, or ask first where another study has the name. `after` is the version that was asked about."""
    name, fit_id = request.form["name"].strip(), request.form["fit"]
    if not name:
        raise BadInput("Type a name to publish under.")
    agreed = request.form.get("after", type=int)
    try:
        version, _ = store().names.publish(check_name(name), fit_id, lambda held: held["version"] == agreed)
    except NameTaken:
        return redirect(url_for(".confirm_taking", name=name, fit=fit_id), 303)
    return redirect(f"/names/{name}@{version['version']}", 303)


@blueprint.get("/<name>/taken")
def confirm_taking(name: str) -> Any:
    fit = store().fits.get(request.args["fit"])
    held = holder(store().names.versions(name))
    # After Back, the question may be settled already.
    if held["dataset"] == fit["dataset"]:
        return redirect(f"/fits/{fit['id']}#publish", 303)
    theirs = None if held["withdrawn"] else with_study(store().fits.get(held["fit"]))
    return render("taken.html", held=held, theirs=theirs, fit=with_study(fit))


@blueprint.get("/<source>")
@for_readers
def show(source: str) -> Any:
    """Show a name's versions, or the priors of name@version. A withdrawn one leads to the others."""
    name, number = split_source(source)
    versions = store().names.versions(name)
    if number is None:
        return render("versions.html", name=name, versions=versions, asked=None)
    if any(version["withdrawn"] and version["version"] == number for version in versions):
        return render("versions.html", name=name, versions=versions, asked=source), 410
    version = store().names.resolve(name, number)
    return render("version.html", version=version, latest=len(versions), priors=shown_priors(version["fit"], source))

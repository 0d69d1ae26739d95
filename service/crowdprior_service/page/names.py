"""Publish a fit, and show names and versions. Read-only callers see these, so they hold no title and no participant."""

from typing import Any

from flask import Blueprint, redirect, request

from crowdprior.references import check_name, split_source
from crowdprior_service.api.access import for_readers
from crowdprior_service.api.plumbing import store
from crowdprior_service.page.priors import shown_priors
from crowdprior_service.page.rendering import ROWS_PER_PAGE, offset, paging, render

blueprint = Blueprint("names", __name__, url_prefix="/names")


@blueprint.get("")
@for_readers
def list_names() -> str:
    names, total = store().names.latest(offset(), ROWS_PER_PAGE)
    return render("names.html", names=names, paging=paging(total))


@blueprint.post("")
def publish() -> Any:
    version, _ = store().names.publish(check_name(request.form["name"].strip()), request.form["fit"])
    return redirect(f"/names/{version['name']}@{version['version']}", 303)


@blueprint.get("/<source>")
@for_readers
def show(source: str) -> str:
    """Show a name's versions, and for name@version its priors too."""
    name, number = split_source(source)
    versions = store().names.versions(name)
    if number is None:
        return render("versions.html", name=name, versions=versions)
    version = store().names.resolve(name, number)
    return render("version.html", version=version, latest=len(versions), priors=shown_priors(version["fit"], source))

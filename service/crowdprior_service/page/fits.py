"""A fit's page: follow it, stop it, read its verdict and priors, remove it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any
from urllib.parse import urlencode

import orjson
from flask import Blueprint, redirect, request

from crowdprior.errors import Conflict
from crowdprior.fitting.checks.shapes import Checks
from crowdprior.fitting.shapes import Fit, Request
from crowdprior.priors.individuals.tables import OWNERS_TABLES
from crowdprior.readers.summary import Reading
from crowdprior.references import split_source
from crowdprior.report.catalogue import FIGURES
from crowdprior.report.verdict import verdict
from crowdprior_service.api.plumbing import store
from crowdprior_service.page.choices import changed_settings
from crowdprior_service.page.individuals import unreached_bins
from crowdprior_service.page.priors import shown_priors
from crowdprior_service.page.rendering import render
from crowdprior_service.store.datasets import TitledDataset
from crowdprior_service.store.deletions import Published
from crowdprior_service.store.fits import is_checked
from crowdprior_service.store.names import Version, holder

blueprint = Blueprint("fits", __name__, url_prefix="/fits/<fit_id>")


def started(checked: Request, reading: Reading | None = None) -> Any:
    """Queue a fit, with its study if that was just read, and send the browser to its page."""
    fit, _ = store().fits.submit(checked, reading)
    return redirect(f"/fits/{fit['id']}", 303)


def listed(fits: Sequence[Fit]) -> list[dict[str, Any]]:
    """Describe fits for a list. Somebody may have removed a study since its fits were read, and those are left out."""
    studies = store().datasets.describe_all({fit["dataset"] for fit in fits})
    return [_described(fit, studies[fit["dataset"]]) for fit in fits if fit["dataset"] in studies]


def with_study(fit: Fit) -> dict[str, Any]:
    return _described(fit, store().datasets.describe(fit["dataset"]))


def _described(fit: Fit, study: TitledDataset) -> dict[str, Any]:
    """Add what tells a fit from others: its study, how many were fitted, and settings that are no default."""
    return {
        **fit,
        "study": study,
        "participants": study["counts"]["participants"] - len(fit["exclude"]),
        "changed_settings": changed_settings(fit),
    }


def checks_of(fit: Fit) -> Checks | None:
    return orjson.loads(store().results.get(fit["id"], "checks")) if fit["checks"] == "ready" else None


@blueprint.get("")
def show(fit_id: str) -> str:
    fit = store().fits.get(fit_id)
    has_priors = fit["state"] == "succeeded"
    return render(
        "fit.html",
        fit=with_study(fit),
        priors=shown_priors(fit_id, fit_id) if has_priors else None,
        open_bins=unreached_bins(fit_id) if has_priors else [],
        owners_tables=OWNERS_TABLES,
        **_state(fit),
    )


@blueprint.get("/state")
def show_state(fit_id: str) -> str:
    """Give only the part of the page that changes while a fit is under way."""
    fit = store().fits.get(fit_id)
    return render("state.html", fit=fit, **_state(fit))


@blueprint.post("/stop")
def stop(fit_id: str) -> Any:
    store().fits.stop(fit_id)
    return redirect(f"/fits/{fit_id}", 303)


@blueprint.post("/check")
def check_again(fit_id: str) -> Any:
    store().fits.check_again(fit_id)
    return redirect(f"/fits/{fit_id}", 303)


@blueprint.get("/remove")
def confirm_removal(fit_id: str) -> str:
    fits = [with_study(store().fits.get(fit_id))]
    return render("remove.html", study=fits[0]["study"], fits=fits, whole_study=False)


@blueprint.post("/remove")
def remove(fit_id: str) -> Any:
    fit = store().fits.get(fit_id)
    return removed([fit], partial(store().deletions.delete_fit, fit_id), f"/studies/{fit['dataset']}")


def removed(fits: Sequence[Fit], delete: Callable[..., None], next_page: str) -> Any:
    """Delete, and send the browser to a page that says so. The form names the versions that may be withdrawn."""
    published = {pinned for fit in fits for pinned in fit["published"]}
    agreed = set(request.form.get("force", "").split())
    try:
        delete(force=bool(published) and published <= agreed)
    except Published as error:
        raise Conflict("It has been published meanwhile. Reload this page to see what would be withdrawn.") from error
    names = sorted({split_source(pinned)[0] for pinned in published})
    left_empty = [name for name in names if _may_go_back(store().names.versions(name))]
    return redirect(f"{next_page}?{urlencode({'removed': '', 'withdrawn': left_empty}, doseq=True)}", 303)


def _may_go_back(versions: list[Version]) -> bool:
    return versions[-1]["withdrawn"] and not holder(versions)["withdrawn"]


def _state(fit: Fit) -> dict[str, Any]:
    checks = checks_of(fit)
    if checks is None:
        return {"busy": not is_checked(fit)}
    priors = store().results.priors(fit["id"])
    figures = [(name, figure.title, len(figure.pages(priors))) for name, figure in FIGURES.items()]
    return {"busy": False, "verdict": verdict(fit, checks, with_ids=True), "figures": figures}

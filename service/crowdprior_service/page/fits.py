"""A fit's page: follow it, stop it, read its verdict and priors, remove it."""

from collections.abc import Sequence
from typing import Any

import orjson
from flask import Blueprint, redirect, request

from crowdprior.fitting.checks.shapes import Checks
from crowdprior.fitting.shapes import Fit, Request
from crowdprior.priors.individuals.tables import OWNERS_TABLES
from crowdprior.report.catalogue import FIGURES
from crowdprior.report.verdict import verdict
from crowdprior_service.api.plumbing import store
from crowdprior_service.page.choices import changed_settings
from crowdprior_service.page.priors import shown_priors
from crowdprior_service.page.rendering import render
from crowdprior_service.store.fits import is_checked

blueprint = Blueprint("fits", __name__, url_prefix="/fits/<fit_id>")


def started(checked: Request) -> Any:
    """Queue a fit, and send the browser to its page."""
    fit_id, _ = store().fits.submit(checked)
    return redirect(f"/fits/{fit_id}", 303)


def listed(fits: Sequence[Fit]) -> list[dict[str, Any]]:
    """Add to each fit what tells it from others: its study, how many were fitted, and settings that are no default."""
    studies = {dataset_id: store().datasets.describe(dataset_id) for dataset_id in {fit["dataset"] for fit in fits}}
    return [
        {
            **fit,
            "study": studies[fit["dataset"]],
            "participants": studies[fit["dataset"]]["counts"]["participants"] - len(fit["exclude"]),
            "changed_settings": changed_settings(fit),
        }
        for fit in fits
    ]


def checks_of(fit: Fit) -> Checks | None:
    return orjson.loads(store().results.get(fit["id"], "checks")) if fit["checks"] == "ready" else None


@blueprint.get("")
def show(fit_id: str) -> str:
    fit = store().fits.get(fit_id)
    priors = shown_priors(fit_id, fit_id) if fit["state"] == "succeeded" else None
    return render("fit.html", fit=listed([fit])[0], priors=priors, owners_tables=OWNERS_TABLES, **_state(fit))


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
    fits = listed([store().fits.get(fit_id)])
    return render("remove.html", study=fits[0]["study"], fits=fits, whole_study=False)


@blueprint.post("/remove")
def remove(fit_id: str) -> Any:
    dataset_id = store().fits.get(fit_id)["dataset"]
    store().deletions.delete_fit(fit_id, force="force" in request.form)
    return redirect(f"/studies/{dataset_id}", 303)


def _state(fit: Fit) -> dict[str, Any]:
    checks = checks_of(fit)
    if checks is None:
        return {"busy": not is_checked(fit)}
    priors = store().results.priors(fit["id"])
    figures = [(name, figure.title, len(figure.pages(priors))) for name, figure in FIGURES.items()]
    return {"busy": False, "verdict": verdict(fit, checks, with_ids=True), "figures": figures}

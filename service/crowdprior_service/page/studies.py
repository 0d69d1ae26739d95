"""Stored studies: list them, retitle one, fit it again with other choices, remove it."""

from functools import partial
from typing import Any

from flask import Blueprint, redirect, request

from crowdprior.errors import NotFound
from crowdprior.fitting.rules import by_flags
from crowdprior.fitting.shapes import Fit
from crowdprior.readers.locating import IN_WORDS
from crowdprior_service.api.datasets import TitleSchema
from crowdprior_service.api.fits import request_for_dataset
from crowdprior_service.api.plumbing import store
from crowdprior_service.page import choices
from crowdprior_service.page.fits import checks_of, listed, removed, started
from crowdprior_service.page.rendering import ROWS_PER_PAGE, offset, paging, render

blueprint = Blueprint("studies", __name__, url_prefix="/studies")


@blueprint.get("")
def list_studies() -> str:
    ids, total = store().datasets.newest(offset(), ROWS_PER_PAGE)
    described = store().datasets.describe_all(ids)
    studies = [(study, store().fits.of_dataset(dataset_id)) for dataset_id, study in described.items()]
    return render("studies.html", studies=studies, paging=paging(total))


@blueprint.get("/<dataset_id>")
def show(dataset_id: str) -> str:
    return render("study.html", **_with_fits(dataset_id), bins_by=IN_WORDS)


@blueprint.post("/<dataset_id>/title")
def retitle(dataset_id: str) -> Any:
    store().datasets.retitle(dataset_id, **TitleSchema().load(request.form))
    return redirect(f"/studies/{dataset_id}?renamed", 303)


@blueprint.get("/<dataset_id>/fit")
def choose(dataset_id: str) -> str:
    """Show the choices for another fit. With ?like=FIT they start as that fit's."""
    study, like = store().datasets.describe(dataset_id), _earlier_fit(dataset_id)
    remarks = choices.remarks(study, checks_of(like) if like else None)
    stored = store().datasets.get(dataset_id)
    kinds = like.get("exclude_flagged", []) if like else []
    # Those whom a rule left out are not ticked one by one, so that unticking the rule brings them back.
    by_rule, _ = by_flags(stored, kinds, study)
    named = set(like["exclude"] if like else []) - by_rule
    return render(
        "again.html",
        **choices.form_values(choices.fields_of(like) if like else {}),
        study=study,
        like=like,
        boxes=choices.boxes(stored.participants, named, remarks),
        chosen_kinds=kinds,
    )


@blueprint.post("/<dataset_id>/fit")
def start(dataset_id: str) -> Any:
    like, exclude = _earlier_fit(dataset_id), choices.excluded(store().datasets.get(dataset_id).participants)
    body = choices.chosen() | {"dataset": dataset_id, "exclude": exclude}
    # A fit that left someone out has notes on only the others' answers.
    notes = like["reading_notes"] if like and not like["exclude"] else None
    return started(request_for_dataset(body, notes))


@blueprint.get("/<dataset_id>/remove")
def confirm_removal(dataset_id: str) -> str:
    return render("remove.html", **_with_fits(dataset_id), whole_study=True)


@blueprint.post("/<dataset_id>/remove")
def remove(dataset_id: str) -> Any:
    delete = partial(store().deletions.delete_dataset, dataset_id, with_fits=True)
    return removed(store().fits.of_dataset(dataset_id), delete, "/studies")


def _with_fits(dataset_id: str) -> dict[str, Any]:
    return {"study": store().datasets.describe(dataset_id), "fits": listed(store().fits.of_dataset(dataset_id)[::-1])}


def _earlier_fit(dataset_id: str) -> Fit | None:
    if "like" not in request.args:
        return None
    if (fit := store().fits.get(request.args["like"]))["dataset"] != dataset_id:
        raise NotFound(f"The fit {fit['id']} is of another study.")
    return fit

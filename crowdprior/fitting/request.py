"""A request for a fit: what a caller chooses, checked and put in the one form that gives equal requests one id."""

import hashlib
import hmac
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

import orjson
from marshmallow import Schema, ValidationError, fields, post_load, pre_load
from marshmallow.validate import OneOf, Range

from crowdprior import limits
from crowdprior.errors import BadInput, Fault, TooLarge
from crowdprior.fitting.models import DEFAULT_MODEL, MODELS
from crowdprior.fitting.rules import by_flags, by_require
from crowdprior.fitting.shapes import Request
from crowdprior.flags.screening import KINDS
from crowdprior.priors.queries import about
from crowdprior.readers.excluding import items_with_inferred_bins, notes_without, study_without
from crowdprior.readers.summary import Dataset
from crowdprior.study.binning import with_bins
from crowdprior.study.storage import to_bytes
from crowdprior.study.study import Study

DEFAULT_SEED = 2016


class FitChoices(Schema):
    model = fields.String(load_default=DEFAULT_MODEL, validate=OneOf(list(MODELS)))
    seed = fields.Integer(strict=True, load_default=DEFAULT_SEED, validate=Range(0, 2**32 - 1))
    exclude: Any = fields.List(fields.String(), load_default=list, metadata=about("Participants to leave out."))
    exclude_flagged: Any = fields.List(
        fields.String(validate=OneOf(list(KINDS))),
        load_default=list,
        metadata=about("Leave out whoever has one of these kinds of flag."),
    )
    settings = fields.Dict(
        load_default=dict, metadata=about("The model's settings, which /v1/models lists. In a form, a JSON object.")
    )

    @pre_load
    def list_kinds(self, choices: Any, **kwargs: Any) -> Any:
        """Take kinds of flag as one text too, such as random,level."""
        given = choices.get("exclude_flagged") if isinstance(choices, Mapping) else None
        texts = [given] if isinstance(given, str) else given
        if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
            return choices
        return {**choices, "exclude_flagged": " ".join(texts).replace(",", " ").lower().split()}

    @post_load
    def complete_settings(self, choices: dict[str, Any], **kwargs: Any) -> dict[str, Any]:
        try:
            return choices | {"settings": MODELS[choices["model"]].settings().load(choices["settings"])}
        except ValidationError as error:
            raise ValidationError({"settings": error.messages}) from error


def request_for(study: Study, dataset_id: str, choices: Mapping[str, Any], summary: Dataset | None = None) -> Request:
    """Check loaded FitChoices against their study. `summary` says how it was read, if it came from files."""
    model = MODELS[choices["model"]]
    named = excluded_participants(study, choices["exclude"])
    kinds = [kind for kind in KINDS if kind in choices["exclude_flagged"]]
    flagged, flag_rules = by_flags(study, kinds, summary)
    exclude = sorted({*named, *flagged})
    inferred_bins = items_with_inferred_bins(summary) if summary and exclude else {}
    kept = study_without(study, exclude, inferred_bins)
    if not kept.items:
        raise BadInput("Excluding these participants leaves no answers to fit.")
    people = len(study.participants)
    if people > limits.PARTICIPANTS_PER_FIT:
        raise TooLarge(f"The study has {people:,} participants; one fit takes {limits.PARTICIPANTS_PER_FIT:,}.")
    model.check(kept)
    bins = sum(len(item.scale) for item in with_bins(kept).items)
    if bins > limits.BINS_PER_FIT:
        raise TooLarge(f"The items have {bins:,} bins in all; one fit takes {limits.BINS_PER_FIT:,}. Split the study.")
    request: Any = {
        "dataset": dataset_id,
        "model": choices["model"],
        # A corrected model must not be answered with the old one's fit.
        "model_version": model.version,
        "model_hash": hashlib.sha256(f"{choices['model']} {model.version}".encode()).hexdigest(),
        "settings": choices["settings"],
        "seed": choices["seed"],
        "exclude": exclude,
        "reading_notes": notes_without(study, summary, exclude) if summary else [],
    }
    if kinds:
        request["exclude_flagged"] = kinds
    rules = by_require(summary) + flag_rules
    if rules:
        request["rules"] = rules
    if inferred_bins:
        kept_items = {item.name for item in kept.items}
        request["inferred_bins"] = {name: how for name, how in inferred_bins.items() if name in kept_items}
    return {"id": _fit_id(request, study)} | request


def kept_study(whole: Study, request: Request) -> Study:
    """Give the study as a request fits it, with nothing left of what the excluded said."""
    return study_without(whole, request["exclude"], request.get("inferred_bins", {}))


def excluded_participants(study: Study, ids: Iterable[str]) -> list[str]:
    """Find these ids among the study's. A column of floats spells 7 as 7.0, which the readers take for 7."""
    participants = set(study.participants)
    found = set()
    unknown = set()
    for given in ids:
        whole_number = given.removesuffix(".0")
        if given in participants:
            found.add(given)
        elif whole_number.isdecimal() and whole_number in participants:
            found.add(whole_number)
        else:
            unknown.add(given)
    if unknown:
        cause = f"the study has no participant {', '.join(map(repr, sorted(unknown)[:10]))}"
        raise BadInput(f"exclude: {cause}. Give each as it was uploaded.", [Fault(cause, column="exclude")])
    return sorted(found)


def _fit_id(request: Mapping[str, Any], study: Study) -> str:
    """Hash a request. A reader knows its id and all but `exclude`, so that goes in under a key: the answers."""
    if request["exclude"]:
        sealed = hmac.digest(b"exclude" + to_bytes(study), orjson.dumps(request["exclude"]), "sha256")
        request = {**request, "exclude": sealed.hex()}
    return hashlib.sha256(orjson.dumps(request, option=orjson.OPT_SORT_KEYS)).hexdigest()[:16]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")

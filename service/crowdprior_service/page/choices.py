"""A fit's model, settings, seed and exclusions, as the fields of a form."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

from flask import request
from marshmallow import Schema

from crowdprior.fitting.checks.shapes import Checks
from crowdprior.fitting.models import DEFAULT_MODEL, MODELS
from crowdprior.fitting.request import DEFAULT_SEED
from crowdprior.flags.screening import KINDS
from crowdprior.readers.names import tidy_id
from crowdprior.readers.summary import Dataset
from crowdprior_service.api.uploads import as_json

# Past this, only those who are ticked or worth a look have a box.
MOST_BOXES = 1_000


def form_values(filled: Mapping[str, Any]) -> dict[str, Any]:
    """Give what choices.html needs to show the fields, filled in like this."""
    models = {name: (model.descriptions["model"], described(model.settings())) for name, model in MODELS.items()}
    defaults = {"default_model": DEFAULT_MODEL, "default_seed": DEFAULT_SEED}
    return {"filled": filled, "models": models, "flag_kinds": KINDS, **defaults}


def described(schema: Schema) -> list[dict[str, Any]]:
    """Describe a schema's fields for a form."""
    return [
        {
            "name": name,
            "help": field.metadata["description"],
            "choices": getattr(field.validate, "choices", None),
            "default": field.load_default or None,
            "takes_lines": field.metadata.get("join") == "\n".join,
        }
        for name, field in schema.fields.items()
    ]


def fields_of(fit: Mapping[str, Any]) -> dict[str, Any]:
    """Fill in the form as it would be to start this fit."""
    settings = {f"{fit['model']}.{name}": value for name, value in changed_settings(fit).items()}
    return {"model": fit["model"], "seed": fit["seed"], **settings}


def changed_settings(choices: Mapping[str, Any]) -> dict[str, Any]:
    defaults = MODELS[choices["model"]].settings().load({})
    return {name: value for name, value in choices["settings"].items() if value != defaults.get(name)}


def chosen() -> dict[str, Any]:
    """Read the model, its own settings, the seed and the kinds of flag from the form, as they would be in JSON."""
    model = request.form.get("model", DEFAULT_MODEL)
    filled = {name: text.strip() for name, text in request.form.items() if text.strip()}
    settings = {
        name.removeprefix(f"{model}."): as_json(text) for name, text in filled.items() if name.startswith(f"{model}.")
    }
    seed = as_json(filled.get("seed", str(DEFAULT_SEED)))
    kinds = request.form.getlist("exclude_flagged")
    return {"model": model, "settings": settings, "seed": seed, "exclude_flagged": kinds}


def is_choice(field: str) -> bool:
    return field.partition(".")[0] in ("title", "model", "seed", "exclude", "exclude_flagged", "pasted", *MODELS)


def excluded(participants: Collection[str]) -> list[str]:
    """Give the ids that are ticked or pasted."""
    return sorted({*request.form.getlist("exclude"), *pasted_ids(request.form.get("pasted", ""), set(participants))})


def ticked(participants: Collection[str]) -> set[str]:
    """Give the ids whose boxes are ticked: those of the excluded, and any that was ticked for other files."""
    known = set(participants)
    spellings = {spelling for given in excluded(known) for spelling in (given, tidy_id(given))}
    return {*request.form.getlist("exclude"), *(spellings & known)}


def pasted_ids(text: str, known: set[str]) -> list[str]:
    """Split a list at lines, then at commas and the like, then at spaces, but never split a known id."""
    parts = text.splitlines()
    for separator in (r"[,;\t]", r"\s+", r"""^["']|["']$"""):
        parts = [
            piece.strip()
            for part in parts
            for piece in ([part] if part.strip() in known else re.split(separator, part))
        ]
    return list(filter(None, parts))


def remarks(summary: Dataset, checks: Checks | None = None) -> dict[str, str]:
    """Say, by id, what is odd about participants. With a fit's checks, the flagged get their letter in its report."""
    causes: defaultdict[str, list[str]] = defaultdict(list)
    for participant in checks["participants"] if checks else ():
        if participant["flagged"]:
            in_report = f"flagged in the report, as participant {participant.get('label', participant['number'])}"
            causes[participant["id"]] += [in_report, *(flag["cause"] for flag in participant.get("flags", []))]
    for odd in summary["worth_a_look"]:
        causes[odd["participant"]].append(odd["cause"])
    return {name: "; ".join(dict.fromkeys(own)) for name, own in causes.items()}


def boxes(participants: Collection[str], ticked: Collection[str], remarks: Mapping[str, str]) -> dict[str, Any]:
    """Sort participants into those to show first, with their remarks, and the rest. Whoever is ticked has a box."""
    first = {name: remarks[name] for name in participants if name in remarks}
    rest = [name for name in participants if name not in first] if len(participants) <= MOST_BOXES else []
    first |= dict.fromkeys(sorted({*ticked} - {*first, *rest}), "")
    return {"first": first, "rest": rest, "ticked": set(ticked)}

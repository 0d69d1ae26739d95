"""Lines to paste into a shell, R or Python, which do what the page did."""

import json
import shlex
from collections.abc import Mapping
from typing import Any

from flask import request

from crowdprior.fitting.models import DEFAULT_MODEL
from crowdprior.fitting.request import DEFAULT_SEED
from crowdprior_service.api.access import token_access
from crowdprior_service.page.choices import changed_settings


def fetching_lines(source: str) -> dict[str, str]:
    """Give a line for each language that fetches a fit's priors."""
    url = request.root_url.removesuffix("/")
    token = ' -H "Authorization: Bearer $CROWDPRIOR_TOKEN"' if token_access() else ""
    program = shlex.quote(f"{url}/v1/exports/{source}/priors.wppl")
    return {
        "R": f'priors <- crowdprior::cp_priors("{source}", url = {json.dumps(url)})',
        "Python": f'from crowdprior.client import Client; priors = Client({json.dumps(url)}).priors("{source}")',
        "WebPPL": f"curl -sf{token} {program} | cat - model.wppl > whole.wppl && webppl whole.wppl",
    }


def fit_command(options: Mapping[str, str], choices: Mapping[str, Any]) -> str:
    """Give the command that reads and fits the request's files with these options and choices."""
    files = [(field, file.filename) for field, file in request.files.items(multi=True) if file.filename]
    flags = [(field, name) for field, name in files if field != "responses"]
    flags += [(name.replace("_", "-"), line) for name, text in options.items() for line in text.splitlines() if line]
    defaults = {"model": DEFAULT_MODEL, "seed": DEFAULT_SEED}
    flags += [(name, str(choices[name])) for name, default in defaults.items() if choices[name] != default]
    flags += [("set", f"{name}={value}") for name, value in changed_settings(choices).items()]
    flags += [("exclude", name) for name in choices["exclude"]]
    flags += [("exclude-flagged", kind) for kind in choices["exclude_flagged"]]

    responses = [f"./{name}" if name.startswith("-") else name for field, name in files if field == "responses"]
    words = [word for flag, value in flags for word in (f"--{flag}", value)]
    return shlex.join(["crowdprior", "fit", *responses, *words, "--out", "results"])

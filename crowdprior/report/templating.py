"""Templates, which escape whatever they are given, and the policy under which a browser shows them."""

import base64
import hashlib
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from crowdprior.fitting.checks.participants import label
from crowdprior.study.tasks import TASKS
from crowdprior.words import counted

STYLE = (files(__package__) / "templates" / "style.css").read_text("utf-8")


def hashed(content: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()}'"


NOTHING_BUT_STYLE = f"default-src 'none'; base-uri 'none'; img-src data:; style-src {hashed(STYLE)}"
REPORT_POLICY = f"{NOTHING_BUT_STYLE}; form-action 'none'"


def figures(value: float | None, decimals: int = 2) -> str:
    return "–" if value is None else f"{value:,.{decimals}f}"


TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
TEMPLATES.globals.update(style=Markup(STYLE), report_policy=REPORT_POLICY, words={t: k.words for t, k in TASKS.items()})
TEMPLATES.filters.update(counted=counted, figures=figures, label=label)

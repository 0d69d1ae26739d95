"""Templates, which escape whatever they are given, and the policy under which a browser shows them."""

import base64
import hashlib
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

STYLE, SCRIPT = ((files(__package__) / "templates" / name).read_text("utf-8") for name in ("style.css", "page.js"))


def _hashed(content: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()}'"


_NOTHING_ELSE = f"default-src 'none'; base-uri 'none'; img-src data:; style-src {_hashed(STYLE)}"
REPORT_POLICY = f"{_NOTHING_ELSE}; form-action 'none'"
PAGE_POLICY = f"{_NOTHING_ELSE}; form-action 'self'; connect-src 'self'; script-src {_hashed(SCRIPT)}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def figures(value: float | None, decimals: int = 2) -> str:
    return "–" if value is None else f"{value:,.{decimals}f}"


_templates = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_templates.globals.update(style=Markup(STYLE), script=Markup(SCRIPT), report_policy=REPORT_POLICY)
_templates.filters.update(counted=counted, figures=figures)


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values)

"""Render the page's templates, and show a refusal as a page."""

from importlib.resources import files
from typing import Any

from flask import Response, request
from jinja2 import ChoiceLoader, PackageLoader
from markupsafe import Markup

from crowdprior.readers.alike import alike_files, alike_left_out
from crowdprior.report.templating import NOTHING_BUT_STYLE, TEMPLATES, hashed
from crowdprior_service.api.access import READ, SIGN_IN, WRITE, NeedsToken, caller_access, token_access
from crowdprior_service.api.plumbing import PageQuery
from crowdprior_service.api.problems import problem_response
from crowdprior_service.page.wording import in_page_words


def _text_of(*names: str) -> str:
    return "\n".join((files(__package__) / "templates" / name).read_text("utf-8") for name in names)


STYLE = _text_of("page.css", "questions.css")
SCRIPT = _text_of("page.js")
UPLOAD_SCRIPT = _text_of("dry-run.js", "pickers.js", "exclusions.js", "files.js")
SCRIPT_HASHES = f"{hashed(SCRIPT)} {hashed(UPLOAD_SCRIPT)}"
# The page's style joins the report's, which ends that policy.
POLICY = f"{NOTHING_BUT_STYLE} {hashed(STYLE)}; form-action 'self'; connect-src 'self'; script-src {SCRIPT_HASHES}"
HEADERS = {"Content-Security-Policy": POLICY, "Cache-Control": "no-store"}
ROWS_PER_PAGE = 50

_templates = TEMPLATES.overlay(loader=ChoiceLoader([PackageLoader(__package__), PackageLoader("crowdprior.report")]))
_templates.globals.update(alike_files=alike_files, alike_left_out=alike_left_out)


def render(template: str, **values: Any) -> str:
    """Fill in a template, which also learns what the caller may do."""
    access = caller_access()
    caller = {"may_read": access >= READ, "may_write": access == WRITE, "has_token": token_access() >= READ}
    return _templates.get_template(template).render(
        caller | values,
        request=request,
        sign_in=SIGN_IN,
        script=Markup(SCRIPT),
        upload_script=Markup(UPLOAD_SCRIPT),
        page_style=Markup(STYLE),
    )


def offset() -> int:
    """Give the place in a long list at which this page starts."""
    return PageQuery().load({"offset": request.args.get("offset", 0)})["offset"]


def paging(total: int, size: int = ROWS_PER_PAGE) -> dict[str, int]:
    return {"offset": offset(), "size": size, "total": total}


def problem_page(error: Exception) -> Response:
    """Send the API's status and headers, with a body that people can read."""
    refusal = in_page_words(error)
    response = problem_response(refusal)
    page = render("problem.html", refusal=refusal, needs_token=isinstance(error, NeedsToken))
    response.set_data(page)
    response.content_type = "text/html; charset=utf-8"
    response.headers.update(HEADERS)
    return response


def problem_for_caller(error: Exception) -> Response:
    """Answer a browser that followed a link with a page, and any program with JSON."""
    # Not text/html, which some HTTP libraries ask for by default.
    is_browser = "application/xhtml+xml" in request.accept_mimetypes.values()
    return problem_page(error) if is_browser else problem_response(error)

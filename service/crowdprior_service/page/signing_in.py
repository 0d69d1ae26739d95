"""Signing in and out. The browser asks for the token as a password, keeps it, and sends it to this service alone."""

from typing import Any

from flask import Blueprint, redirect, request

from crowdprior_service.api.access import READ, SIGN_IN, WRITE, NeedsToken, caller_access, for_anyone
from crowdprior_service.api.problems import CHALLENGES
from crowdprior_service.page.rendering import render

blueprint = Blueprint("signing_in", __name__)

# The name with which page.js signs in to sign out.
NOBODY = "signed-out"


@blueprint.get(SIGN_IN)
@for_anyone
def sign_in() -> Any:
    """Have a browser ask for a token. It asks only after a 401, and else keeps sending the one it has."""
    to_read = "reader" in request.args
    access = caller_access()
    if access < (READ if to_read else WRITE):
        raise NeedsToken("You gave no token." if to_read else "You gave no read-write token.", status=401)
    return redirect("/" if access == WRITE else "/names", 303)


@blueprint.get("/sign-out")
@for_anyone
def sign_out() -> Any:
    """Refuse the browser's token, which makes it forget that. It then asks for another, unless it has NOBODY's."""
    page = render("signed-out.html", may_read=False, may_write=False, has_token=False)
    # Or Back would show the next person the pages that the browser has kept.
    forget = {"Clear-Site-Data": '"cache"'}
    if request.authorization and request.authorization.username == NOBODY:
        return page, forget
    return page, 401, {**forget, "WWW-Authenticate": CHALLENGES}

"""Priors as plots that stand inside a page."""

from collections.abc import Mapping

from markupsafe import Markup

from crowdprior.plotting.layout import lay_out
from crowdprior.plotting.prior_panels import joint_panel, prior_panel
from crowdprior.plotting.svg import as_svg
from crowdprior.shapes import ServedPrior

# The browser enlarges them, and at these widths the lettering can still be read on a phone.
INCHES, JOINT_INCHES = 2.6, 3.2


def plot(prior: ServedPrior) -> Markup:
    page = lay_out([prior_panel("", prior)], columns=1, inches=INCHES, legend=False)
    return Markup(as_svg(page, f"The prior for {prior['item']}"))


def joint_plot(item: str, priors: Mapping[str, ServedPrior | None]) -> Markup:
    """Plot priors of one item on one axis, each under its name."""
    page = lay_out([joint_panel("", priors)], columns=1, inches=JOINT_INCHES)
    return Markup(as_svg(page, f"The priors for {item}"))

"""A fit's figure for an article: which priors share a panel, and how the panels fill the page."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from marshmallow import ValidationError, fields, validates_schema
from marshmallow.validate import Range

from crowdprior import limits
from crowdprior.errors import BadInput, NoSuchItem, TooLarge, quoted
from crowdprior.plotting.layout import PAGE_INCHES, PageLayout, lay_out
from crowdprior.plotting.panel import Panel
from crowdprior.plotting.prior_panels import SERIES_STYLES, joint_panel, prior_panel
from crowdprior.priors.comparing.designs import factor_levels
from crowdprior.priors.queries import ChosenQuery, about
from crowdprior.shapes import ServedPrior

FORMATS = {"pdf": "application/pdf", "svg": "image/svg+xml", "png": "image/png"}
MOST_LEVELS = len(SERIES_STYLES)
# In inches: one column of a journal's page, and the least that leaves a panel room for its labels.
COLUMN_INCHES, NARROWEST_PANEL = 3.4, 1.6
# Panels are narrower if there are more than so many, and wider if a label that must be read has more letters.
MANY_PANELS, LONG_LABEL = 15, 30


class PlotQuery(ChosenQuery):
    factor = fields.String(metadata=about("The factor whose levels share a panel. By default that with the fewest."))
    separate = fields.Boolean(load_default=False, metadata=about("Give every item a panel of its own."))
    columns = fields.Integer(validate=Range(1, 12), metadata=about("How many panels stand side by side."))
    width = fields.Float(validate=Range(2, 20), metadata=about("In inches. By default 7, or 3.4 for one panel."))

    @validates_schema
    def check_grouping(self, query: dict[str, Any], **kwargs: Any) -> None:
        if query["separate"] and "factor" in query:
            raise ValidationError("It puts levels together, so it does not go with separate.", "factor")


def article_page(served: Mapping[str, ServedPrior], query: Mapping[str, Any]) -> PageLayout:
    """Lay out the figure that a checked PlotQuery asks for."""
    priors = []
    for item in dict.fromkeys(query.get("item", served)):
        if item not in served:
            raise NoSuchItem.among(item, served)
        priors.append(served[item])

    factor = None if query["separate"] else query.get("factor", default_factor(priors))
    panels = _separate_panels(priors) if factor is None else _joint_panels(priors, factor)
    if all(prior["bins"] == priors[0]["bins"] for prior in priors):
        top = max(panel.peak for panel in panels)
        panels = [replace(panel, top=top) for panel in panels]

    width = query.get("width", COLUMN_INCHES if len(panels) == 1 else PAGE_INCHES)
    most_columns = int(width / NARROWEST_PANEL)
    if query.get("columns", 1) > most_columns:
        raise BadInput.of_field("columns", f"can be at most {most_columns} in a width of {width:g} inches")
    columns = query.get("columns", min(_default_columns(panels, width), most_columns))
    return lay_out(panels, min(columns, len(panels)), width)


def usable_factors(priors: Sequence[ServedPrior]) -> list[str]:
    """List the factors whose levels can share panels."""
    return [factor for factor, levels in _levels(priors).items() if 2 <= len(levels) <= MOST_LEVELS]


def default_factor(priors: Sequence[ServedPrior]) -> str | None:
    """Choose a factor that leaves the unit alone: at best the bins too, and not the item itself, with few levels."""
    levels = _levels(priors)
    ranks = {}
    for factor in usable_factors(priors):
        groups = _groups(priors, factor)
        keeps_unit = all(_agree(group, "unit") and _agree(group, "scale") for group in groups)
        if keeps_unit and len(groups) < len(priors):
            changes_bins = not all(_agree(group, "bins") for group in groups)
            ranks[factor] = (changes_bins, factor == "item", len(levels[factor]))
    # With only one factor, its levels are the items, and on unlike bins those are unlike questions.
    if len(levels) == 1:
        ranks = {factor: rank for factor, rank in ranks.items() if not rank[0]}
    # Among equals the last, since `item,condition` is the usual order.
    return min(reversed(ranks), key=ranks.__getitem__, default=None)


def _agree(priors: Sequence[ServedPrior], field: str) -> bool:
    return all(prior.get(field) == priors[0].get(field) for prior in priors)


def _levels(priors: Sequence[ServedPrior]) -> dict[str, list[str]]:
    return factor_levels({prior["item"]: prior.get("factors", {}) for prior in priors})


def _other_factors(prior: ServedPrior, factor: str) -> dict[str, str]:
    return {name: level for name, level in prior.get("factors", {}).items() if name != factor}


def _groups(priors: Sequence[ServedPrior], factor: str) -> list[list[ServedPrior]]:
    """Group the priors that differ only in this factor. One without the factor stays by itself."""
    groups = defaultdict(list)
    for prior in priors:
        has_factor = factor in prior.get("factors", {})
        groups[frozenset(_other_factors(prior, factor).items()) if has_factor else prior["item"]].append(prior)
    return list(groups.values())


def _separate_panels(priors: Sequence[ServedPrior]) -> list[Panel]:
    _check_panel_count(len(priors))
    return [prior_panel(prior["item"], prior) for prior in priors]


def _joint_panels(priors: Sequence[ServedPrior], factor: str) -> list[Panel]:
    known = _levels(priors)
    if factor not in known:
        advice = f"The factors are: {quoted(known)}. For more, fit with a list as item_column, such as item,condition."
        raise BadInput.of_field("factor", f"names {factor!r}, which no item has", advice)
    if len(known[factor]) > MOST_LEVELS:
        cause = f"has {len(known[factor]):,} levels, and a panel can show {MOST_LEVELS}"
        raise BadInput.of_field("factor", cause, "Choose another, or fewer items with item.")

    groups = _groups(priors, factor)
    _check_panel_count(len(groups))
    panels = []
    for group in groups:
        if factor in group[0].get("factors", {}):
            by_level = {prior["factors"][factor]: prior for prior in group}
            series = {f"{factor}: {level}": by_level.get(level) for level in known[factor]}
            panels.append(joint_panel(_title(_other_factors(group[0], factor)), series))
        else:
            panels.append(prior_panel(group[0]["item"], group[0]))
    return panels


def _title(levels: Mapping[str, str]) -> str:
    """Name a panel by its levels. One that is a number needs its factor's name."""
    return ", ".join(f"{factor} {level}" if level.isdecimal() else level for factor, level in levels.items())


def _check_panel_count(count: int) -> None:
    if count > limits.PANELS:
        raise TooLarge(f"The figure would have {count:,} panels, and one has at most {limits.PANELS}. Choose items.")


def _default_columns(panels: Sequence[Panel], width: float) -> int:
    labels = [tick.text for panel in panels if panel.axis.needs_every_label for tick in panel.axis.labels]
    if max(map(len, labels), default=0) > LONG_LABEL:
        on_a_page = 2
    elif len(panels) > MANY_PANELS and not any(panel.axis.line for panel in panels):
        on_a_page = 4
    else:
        on_a_page = 2 if len(panels) in (2, 4) else 3
    return max(round(on_a_page * width / PAGE_INCHES), 1)

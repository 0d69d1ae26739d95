"""A plot says what the prior says, on any bins, and its labels can be read."""

import io
import pickle
import re
from itertools import combinations, pairwise

import matplotlib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from matplotlib.text import Text

from crowdprior import limits
from crowdprior.bins import Bin
from crowdprior.errors import BadInput, NoSuchItem, TooLarge
from crowdprior.plotting.axis import shared_axis
from crowdprior.plotting.layout import lay_out
from crowdprior.plotting.matplotlib_figure import as_figure, as_file
from crowdprior.plotting.panel import BLUE, GRID
from crowdprior.plotting.prior_panels import joint_panel, prior_panel
from crowdprior.plotting.svg import as_svg
from crowdprior.priors.origin import Origin
from crowdprior.priors.priors import Priors
from tests.plotting.drawn import between, paths_in, served, words_in
from tests.priors.made import made, on_points

RENTS = between(*range(400, 1700, 100), 10_000)


@st.composite
def any_bins(draw):
    """Labels, points, and intervals that are equal, unequal or logarithmic, with gaps or open ends."""
    count = draw(st.sampled_from([2, 3, 4, 7, 15, 60, 500]))
    kind = draw(st.sampled_from(["labels", "points", "equal", "unequal", "logarithmic", "gaps"]))
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    if kind == "labels":
        word = draw(st.sampled_from(["a", "WWWWWWWWWWWW", "some words in a row " * 12]))
        return [Bin(f"{word}{number}") for number in range(count)]
    unit = draw(st.sampled_from([1e-7, 1, 50, 1e9]))
    steps = rng.integers(1, 6, count + 1) if kind == "unequal" or draw(st.booleans()) else np.full(count + 1, 3)
    edges = unit * (draw(st.sampled_from([-20, 0, 1900])) + steps.cumsum())
    if kind == "points":
        return [Bin.between(point, point) for point in edges[1:]]
    if kind == "gaps":
        return [Bin.between(lower, upper - unit / 2) for lower, upper in pairwise(edges)]
    if kind == "logarithmic":
        edges = np.append(0, unit * np.logspace(0, 6, count))
    edges = edges.astype(float)
    edges[-1] += draw(st.sampled_from([0, 1000 * unit, np.inf]))
    edges[0] -= draw(st.sampled_from([0, 0, np.inf]))
    return between(*edges)


def priors_of(*items):
    return Priors({prior["item"]: prior for prior in items}, Origin(), "made")


def design(**levels):
    """A prior for each route and each of these other factors' levels."""
    cells = [{"route": route} for route in ("coast", "hill", "tunnel")]
    for factor, names in levels.items():
        cells = [{**cell, factor: name} for cell in cells for name in names]
    return [served(between(0, 10, 20, 30), "/".join(cell.values()), factors=cell, unit="minutes") for cell in cells]


def titles(figure):
    return [axes.get_title() for axes in figure.axes]


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def ticks(axes):
    return [label.get_text().replace("\n", "") for label in axes.get_xticklabels()]


@given(any_bins())
def test_bars_and_intervals_are_as_long_as_the_axis_says(bins):
    prior = served(bins)
    page = lay_out([prior_panel("", prior)], 1, 3.4)
    (placed,) = page.panels
    svg = as_svg(page, "")
    along = 0 if placed.is_lying else 1
    values = [float(tick.text) for tick in (placed.x if placed.is_lying else placed.y).ticks]
    assert all(f"{value:.13g}" in words_in(svg) for value in values)
    grid = paths_in(svg, stroke=GRID)[0][:, 0, along]
    per_point = values[-1] / (grid[-1] - grid[0])
    heights = (paths_in(svg, fill=BLUE)[0][:, 1, along] - grid[0]) * per_point
    whiskers = (paths_in(svg, stroke=BLUE)[0][:, :, along] - grid[0]) * per_point

    _, (places,) = shared_axis([prior])
    assert placed.panel.per or (places.stretch == 1).all()
    close = {"abs": values[-1] / 1000}
    assert heights == pytest.approx(places.stretch * prior["probabilities"], **close)
    assert whiskers[:, 0] == pytest.approx(places.stretch * prior["hdi"]["lower"], **close)
    assert whiskers[:, 1] == pytest.approx(places.stretch * prior["hdi"]["upper"], **close)


@given(st.lists(any_bins(), min_size=1, max_size=2))
def test_no_bin_on_a_number_line_looks_likelier_for_being_wider(all_bins):
    priors = [served(bins) for bins in all_bins]
    axis, all_places = shared_axis(priors)
    for places in all_places:
        assert axis.limits[0] <= places.left.min() < places.right.max() <= axis.limits[1]
        assert (places.left < places.right).all()
    if axis.line:
        areas = np.hstack([((each.right - each.left) * each.stretch)[1:-1] for each in all_places])
        assert not len(areas) or areas.max() <= (1.001 if axis.per else 1.15) * areas.min()
    assert "nan" not in as_svg(lay_out([joint_panel("", dict(zip("ab", priors, strict=False)))], 1, 3.2), "")


@settings(max_examples=25)
@given(st.lists(any_bins(), min_size=1, max_size=3), st.sampled_from([(1, 2), (1, 3.4), (2, 3.4), (3, 7), (4, 7)]))
def test_the_end_bins_are_labelled_and_no_text_meets_another_or_the_edge(all_bins, shape):
    panels = [prior_panel("a title of some length " * 4, served(bins, unit="minutes")) for bins in all_bins]
    page = lay_out(panels, *shape)
    for placed, bins in zip(page.panels, all_bins, strict=True):
        _, (places,) = shared_axis([served(bins)])
        labelled = [tick.place for tick in (placed.y if placed.is_lying else placed.x).ticks]
        assert [labelled[0], labelled[-1]] == pytest.approx(places.middle[[0, -1]])

    figure = as_figure(page)
    figure.draw_without_rendering()
    texts = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]
    boxes = {text: text.get_window_extent().padded(-1) for text in texts}
    assert [text for text in texts if not all(figure.bbox.contains(*corner) for corner in boxes[text].corners())] == []
    assert [(one, other) for one, other in combinations(texts, 2) if boxes[one].overlaps(boxes[other])] == []


def test_a_far_wider_last_bin_stands_apart_under_its_own_bounds():
    prior = served(RENTS, "rent", unit="euros")
    (axes,) = priors_of(prior).plot().axes
    assert (ticks(axes)[0], ticks(axes)[-1]) == ("400–500", "1600–10000")
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("euros", "Probability")
    boxes = [path.get_extents() for path in axes.collections[0].get_paths()]
    assert [box.y1 for box in boxes] == pytest.approx(prior["probabilities"])
    assert [(box.x0 + box.x1) / 2 for box in boxes[:-1]] == pytest.approx(np.arange(450, 1600, 100))
    assert boxes[-1].x0 > 1650


def test_unequal_bins_are_drawn_as_densities_and_the_axis_says_so():
    (axes,) = priors_of(served(between(0, 10, 20, 30, 60, 90), shares=[1, 1, 1, 3, 3], unit="minutes")).plot().axes
    assert axes.get_ylabel() == "Probability\nper 10 minutes"
    assert [path.get_extents().y1 for path in axes.collections[0].get_paths()] == pytest.approx([1 / 9] * 5)


def test_bins_that_grow_get_a_log_scale_in_the_items_own_numbers():
    (axes,) = priors_of(served(between(0, 1, 10, 100, 1000, 10_000))).plot().axes
    assert (axes.get_xscale(), axes.get_xlabel()) == ("log", "log scale")
    box = axes.collections[0].get_paths()[2].get_extents()
    assert box.x0 * box.x1 == pytest.approx(10 * 100)


def test_a_label_that_does_not_tell_its_bounds_gets_them():
    bins = [Bin("1", 0, 50), Bin("2", 50, 100), Bin("3", 100, 150), Bin("$150 and up", 150, None)]
    shown = ticks(priors_of(served(bins)).plot().axes[0])
    assert (shown[0], shown[-1]) == ("0–50", "$150 and up")
    (axes,) = priors_of(served([Bin("cheap", 0, 50), *bins[1:]])).plot().axes
    assert axes.get_xticklabels()[0].get_text() == "cheap\n0–50"


def test_points_with_other_steps_share_a_number_line():
    priors = [served([Bin.between(step * k, step * k) for k in range(5, 16)]) for step in (100, 200)]
    axis, (low, high) = shared_axis(priors)
    assert (axis.per, low.middle[0], high.middle[-1]) == ("per 100", 500, 3000)


def test_no_curve_runs_through_labels_in_another_order_than_their_own():
    scales = (["low", "middling", "high"], ["none", "low", "fair", "high"])
    axis, all_places = shared_axis([served(list(map(Bin, labels)), scale="ordered") for labels in scales])
    assert [tick.text for tick in axis.labels] == ["none", "low", "fair", "high", "middling"]
    assert not any(places.is_joined.any() for places in all_places)


def test_every_category_is_named():
    names = [f"the candidate called {letter}" for letter in "ABCDEFGHIJKL"]
    (axes,) = priors_of(served(list(map(Bin, names)))).plot().axes
    assert [label.get_text() for label in axes.get_yticklabels()] == names


def test_the_factor_with_the_fewest_levels_shares_a_panel():
    priors = priors_of(*design(weather=["calm", "storm"]))
    assert titles(priors.plot()) == ["coast", "hill", "tunnel"]
    assert legend(priors.plot()) == ["weather: calm", "weather: storm", "95% interval"]
    assert titles(priors.plot(factor="route")) == ["calm", "storm"]
    assert titles(priors.plot(separate=True)) == list(priors)
    assert titles(priors.plot(item=["hill/calm", "coast/storm"])) == ["hill/calm", "coast/storm"]


def test_a_level_keeps_its_colour_where_another_is_missing():
    figure = priors_of(*design(weather=["calm", "storm"])[1:]).plot()
    colours = [{line.get_label(): line.get_color() for line in axes.lines} for axes in figure.axes]
    assert "weather: calm" not in colours[0]
    assert colours[0]["weather: storm"] == colours[1]["weather: storm"] != colours[1]["weather: calm"]


def test_by_default_no_panel_mixes_units():
    items = [{**prior, "unit": prior["factors"]["asked"]} for prior in design(asked=["minutes", "euros"])]
    assert [axes.get_xlabel() for axes in priors_of(*items).plot().axes] == ["minutes", "euros"]


def test_the_legend_has_plain_words_and_the_intervals_own_mass():
    average = {"probabilities": [0.5, 0.5], "participants": 9}
    guesses = served(between(0, 1, 2), describes="best_guesses", plain_average=average)
    guesses["hdi"]["mass"] = 0.8
    assert legend(priors_of(guesses).plot()) == ["Best guesses", "80% interval", "Plain average"]


@pytest.mark.parametrize(
    ("keywords", "error", "cause"),
    [
        ({"item": "hil"}, NoSuchItem, "hil"),
        ({"factor": "wether"}, BadInput, "The factors are: 'route', 'weather', 'hour'"),
        ({"factor": "hour"}, BadInput, "has 7 levels, and a panel can show 6"),
        ({"factor": "route", "separate": True}, BadInput, "does not go with separate"),
        ({"columns": 5}, BadInput, "at most 4 in a width of 7 inches"),
        ({"width": 0}, BadInput, "width"),
    ],
)
def test_what_cannot_be_drawn_is_refused(keywords, error, cause):
    with pytest.raises(error, match=cause):
        priors_of(*design(weather=["calm", "storm"], hour=list("1234567"))).plot(**keywords)


def test_too_many_panels_are_refused():
    with pytest.raises(TooLarge, match="Choose items"):
        priors_of(*(served(RENTS, f"item {number}") for number in range(limits.PANELS + 1))).plot()


@pytest.mark.parametrize("name", ["<script>", "$a_b$", r"$\frac$", "a & b", "Сколько", "価格", "100%", "_hidden"])
@pytest.mark.filterwarnings("ignore:Glyph")
def test_names_are_drawn_as_text(name):
    prior = served([Bin(name), Bin("bell\x07")], unit=name)
    page = lay_out([joint_panel(name, {name: prior})], 1)
    assert words_in(as_svg(page, name)).count(name) == 4
    assert words_in(as_file(as_figure(page), "svg")).count(name) == 4
    assert as_file(as_figure(page), "pdf").startswith(b"%PDF")


def test_the_users_own_title_stays_on_the_page():
    figure = priors_of(served(RENTS)).plot()
    title = figure.axes[0].set_title("A month's rent in the city")
    figure.draw_without_rendering()
    assert all(figure.bbox.contains(*corner) for corner in title.get_window_extent().corners())


def test_long_titles_keep_both_ends():
    (title,) = titles(priors_of(served(RENTS, "first " + "word " * 55 + "last")).plot())
    assert (title.count("\n"), title[:5], title[-4:]) == (2, "first", "last")


def test_a_bundles_figure_is_saved_as_journals_want_whatever_the_users_style():
    priors = made({"a": on_points(np.random.default_rng(1).dirichlet(np.full(5, 50), 200))})
    plain = as_file(priors.plot(), "svg")
    with matplotlib.rc_context({"font.size": 30, "axes.facecolor": "red", "pdf.fonttype": 3}):
        figure = priors.plot()
        figure.savefig(pdf := io.BytesIO(), format="pdf")
        assert as_file(priors.plot(), "svg") == plain
    assert isinstance(pickle.loads(pickle.dumps(figure)), Figure)
    assert figure.get_figwidth() == 3.4
    assert re.search(rb"/CIDFontType2", pdf.getvalue())
    assert b"/Type3" not in pdf.getvalue()
    assert figure._repr_png_().startswith(b"\x89PNG")

"""Levels and edges, as people type them."""

import numpy as np
import pytest

from crowdprior.errors import BadInput
from crowdprior.priors.queries import BinsQuery, QuantilesQuery, checked


@pytest.mark.parametrize(
    "written", ["10,50,90", "10%, 50 %, 90%", "10:90:40", "0.1:0.9:0.4", ["0.1", "0.5,0.9"], np.array([10, 50, 90])]
)
def test_levels_may_be_percentages(written):
    assert checked(QuantilesQuery, {"p": written})["p"] == [0.1, 0.5, 0.9]


def test_edges_may_hold_ranges_as_the_option_bin_edges_does():
    assert checked(BinsQuery, {"edges": "-inf, 0:0.3:0.1,inf"})["edges"] == [-np.inf, 0, 0.1, 0.2, 0.3, np.inf]


@pytest.mark.parametrize(
    ("field", "written", "words"),
    [
        ("p", "0.5,50", "percentages"),
        ("p", "1", "less than 1"),
        ("p", "0,5", "more than 0"),
        ("p", "50,100", "percentages"),
        ("p", "150%", "percentages"),
        ("p", "nan", "more than 0"),
        ("p", "median", "such as 0.1,0.5,0.9"),
        ("p", [], "from 1 to"),
        ("edges", "0;10;20", "commas"),
        ("edges", [0, None], "commas"),
        ("edges", "0:80:30", "steps that end at TO"),
        ("edges", "0:999999999999", "more than"),
    ],
)
def test_a_list_that_cannot_be_read_is_refused_as_a_whole(field, written, words):
    with pytest.raises(BadInput, match=f"^{field}: .*{words}"):
        checked(QuantilesQuery if field == "p" else BinsQuery, {field: written})

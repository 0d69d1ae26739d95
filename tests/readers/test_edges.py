"""A label decides which bin has a number on its edge, in the study and in questions about its prior."""

import numpy as np
import pytest

import crowdprior
from crowdprior.study.tasks import Numbers
from tests.readers.files import item_of, refused


def guesses(*values):
    return "\n".join(["id,item,guess", *(f"p{who},watch,{value}" for who, value in enumerate(values))])


def bins_file(below, above):
    return f'label,lower,upper\n"{below}",0,10\n"{above}",10,20'


@pytest.mark.parametrize(
    ("below", "above", "bin"),
    [
        ("0-10", "10-20", 1),
        ("(0, 10]", "(10, 20]", 0),
        ("]0; 10]", "]10; 20]", 0),
        ("(0-10]", "(10-20]", 0),
        ("[0, 10)", "[10, 20)", 1),
        ("[0, 10]", "[10, 20]", 1),
        ("$10 or less", "$10-$20", 0),
        ("up to 10 min", "10-20 min", 0),
        ("≤10", "10-20", 0),
        ("0-10", "More than $10", 0),
        ("0-10", ">10", 0),
        ("0-10", "over 10 and up to 20", 0),
        ("0-10", "over 600 s", 0),
        ("under 10", "10-20", 1),
        ("0 and under 10", "10-20", 1),
        ("10 or less", "10 or more", 1),
        ("0-10", ">=10", 1),
        ("9 or less", "10-19", 1),
        ("0-9", "more than 9", 1),
    ],
)
def test_a_shared_edge_goes_where_the_labels_say(below, above, bin):
    assert item_of(guesses(10), bins_file(below, above))[Numbers].bin.tolist() == [bin]


def test_bounds_are_read_from_labels_with_two_ends_in_words():
    item = item_of(guesses(5, 10, 20), "label\n5 or less\n>5-10\nover 10 to under 20\n20 or more")
    assert item[Numbers].bin.tolist() == [0, 1, 3]


@pytest.mark.parametrize(("below", "above", "value"), [("(0, 10]", "(10, 20]", 0), ("under 10", "over 10", 10)])
def test_a_number_that_every_label_excludes_is_refused(below, above, value):
    assert "outside all bins" in refused(guesses(5, value), bins_file(below, above)).detail


def test_questions_and_edges_agree_with_the_labels(tmp_path):
    (tmp_path / "r.csv").write_text(guesses(*[100] * 9, 30, 70, 150))
    (tmp_path / "b.csv").write_text("label\n$0-$50\n$50-$100\nmore than $100")
    watch = crowdprior.fit(tmp_path / "r.csv", tmp_path / "b.csv", progress=False)["watch"]
    more_than_100 = watch.probabilities[-1]
    assert more_than_100 < 0.2
    rebinned = watch.rebin([0, 100, np.inf])
    assert [bin["label"] for bin in rebinned["bins"]] == ["[0, 100]", "more than 100"]
    assert rebinned["probabilities"][-1] == pytest.approx(more_than_100)
    assert watch.probability(at_most=100)["mean"] == pytest.approx(1 - more_than_100)
    assert watch.probability(at_least=100)["mean"] > more_than_100 + 0.4
    assert watch.rebin([0, 100, 100, np.inf])["probabilities"][1] > 0.4

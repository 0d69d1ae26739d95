import pytest

from crowdprior.bins import Bin
from crowdprior.readers.labels import span
from crowdprior.study.tasks import Comparisons, Numbers, Sliders
from tests.readers.files import BINS, OWN, assert_sample_ratings, item_of, read, refused, sample

HEADER = "item,bin,label,lower,upper\n"
MARBLES = HEADER + "".join(f"marbles,{count + 1},{count},{count},{count}\n" for count in range(15))


@pytest.mark.parametrize(
    ("label", "bounds"),
    [
        ("$50-$100", (50, 100)),
        ("$1,000 – $2,500", (1000, 2500)),
        ("0–6", (0, 6)),
        ("-1 to -0.5", (-1, -0.5)),
        ("-10--5", (-10, -5)),
        ("0,5-1,5", (0.5, 1.5)),
        ("between 5 and 10 min", (5, 10)),
        ("(0,50]", (0, 50)),
        ("(50, Inf]", (50, None)),
        ("<44", (None, 44)),
        ("44 or less", (None, 44)),
        ("More than 750", (750, None)),
        ("≥ 20%", (20, None)),
        ("750+", (750, None)),
        ("-3", (-3, -3)),
        ("1e-3", (0.001, 0.001)),
        ("1-2k", None),
        ("2026-03-01", None),
        ("2-Jan", None),
        ("cheap", None),
    ],
)
def test_bounds_in_a_label(label, bounds):
    assert (found[:2] if (found := span(label)) else None) == bounds


def sliders(*bins):
    return "subject,item,bin,rating\n" + "".join(f'a,watch,"{bin}",{at}\n' for at, bin in enumerate(bins, 1))


@pytest.mark.parametrize(
    ("bins", "reading"),
    [
        ((0, 1, 2, 3), "index0"),
        ((1.0, 2.0, 3.0, 4.0), "index1"),
        (("bin1", "bin2", "bin3", "bin4"), "index1"),
        (("0 to 50", "$50 – $100", "$100-$500", "MORE THAN $500"), "label"),
        ((25, 75, 300, 750), "value"),
    ],
)
def test_ways_to_name_a_bin(bins, reading):
    found = read(sliders(*bins))
    assert found.study.items[0][Sliders].ratings.tolist() == [[1, 2, 3, 4]]
    assert found.files[0]["bins_by"] == reading


def test_upper_edges_are_not_read_as_the_next_bin():
    assert "row" in refused(sliders(50, 100, 500, 1000)).detail


def test_two_readings_that_disagree_are_asked_about():
    text = "subject,item,chosen,other\na,marbles,5,14\na,marbles,9,6\n"
    detail = refused(text, MARBLES).detail
    assert "row 2: bin '5' of item 'marbles' may be '4' counted from 1 or '5' counted from 0" in detail
    assert item_of(text, MARBLES, bins_by="label")[Comparisons].chosen.tolist() == [5, 9]
    assert item_of(text, MARBLES, bins_by="index1")[Comparisons].chosen.tolist() == [4, 8]


def test_one_reading_holds_for_the_whole_file():
    text = "subject,item,chosen,other\na,watch,0,1\nb,watch,4,3\n"
    assert "has no bin" in refused(text).detail


def test_our_own_columns_always_count_from_1():
    assert item_of(OWN + "a,marbles,comparison,5,14,\n", MARBLES)[Comparisons].chosen.tolist() == [4]
    from_zero = OWN + "".join(f"a,café,slider,{bin},,1\n" for bin in range(4))
    assert "row 2, column 'bin': item 'café' has no bin '0'" in refused(from_zero).detail
    assert len(item_of(from_zero, bins_by="index0")[Sliders]) == 1


def test_a_number_with_a_unit_is_never_an_index():
    item = item_of(OWN + "a,x,comparison,2 cups,1 cup,\n", "label\n0 cups\n1 cup\n2 cups\n")
    assert item[Comparisons].chosen.tolist() == [2]


def test_bins_from_labels_are_in_numeric_order():
    item = item_of(sliders("100-1,000", "more than 1,000", "20-100", "<20"), None)
    assert [(bin.lower, bin.upper) for bin in item.scale.bins] == [(None, 20), (20, 100), (100, 1000), (1000, None)]
    assert item[Sliders].ratings.tolist() == [[4, 3, 1, 2]]


def test_counts_keep_their_labels_without_a_bins_file():
    assert item_of(sliders(0, 1, 2), None).scale.bins == (Bin("0"), Bin("1"), Bin("2"))


@pytest.mark.parametrize("labels", [("low", "high"), ("0-30 min", "1-2 hours"), ("<1,500", ">1,500")])
def test_labels_that_give_no_sure_order_need_a_bins_file(labels):
    assert "send a bins file" in refused(sliders(*labels), None).detail


def test_a_bins_file_may_have_labels_alone():
    item = item_of(sliders(1, 2, 3), "label\n<5\n5-10\n10+\n")
    assert item.scale.bins == (Bin("<5", None, 5), Bin("5-10", 5, 10), Bin("10+", 10, None))


def test_a_bins_file_may_be_in_any_row_order():
    header, *rows = BINS.replace("500,\n", "500,Inf\n").splitlines()
    reading = read(sample("wide.csv"), "\n".join([header, *reversed(rows)]))
    assert_sample_ratings(reading)
    assert reading.study.items[1].scale.bins[3] == Bin("more than $500", 500, None)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",50,100", ",40,100", "bins.csv, row 3: item 'watch' has bins that overlap"),
        (",50,100", ",50,", "bins.csv, row 4: item 'watch' has bins that overlap"),
        ("2,1,1,1", "2,1,0,0", "bins.csv, row 7: item 'café' has bins that overlap"),
        (",50,100", ",100,50", "row 3: item 'watch' has a bin '$50-$100' whose lower bound is above"),
        (",50,100", ",fifty,100", "row 3, column 'lower': 'fifty' is not a number"),
        ("watch,4", "watch,0", "row 5: item 'watch' must have its bins numbered from 1"),
        ("watch,4", "watch,3", "row 5: item 'watch' must have its bins numbered from 1"),
        ("upper", "top", "a bins file has the columns"),
    ],
)
def test_a_bad_bins_file(old, new, message):
    assert message in refused(sample("wide.csv"), BINS.replace(old, new)).detail


@pytest.mark.parametrize(
    ("value", "bin"), [(0, 0), (0.01, 1), (10, 2), (20, 2), (24, 2), (25, 3), (26, 3), (40, 3), (-1, None), (41, None)]
)
def test_a_number_finds_its_bin(value, bin):
    bins, text = HEADER + "x,1,,0,0\nx,2,,0,10\nx,3,,10,20\nx,4,,30,40\n", f"{OWN}a,x,number,,,{value}\n"
    if bin is None:
        assert f"row 2, column 'value': '{value}' is outside all bins" in refused(text, bins).detail
    else:
        assert item_of(text, bins)[Numbers].bin.tolist() == [bin]


def test_a_given_bin_wins_and_numbers_may_repeat():
    numbers = item_of(OWN + "a,watch,number,1,,9999\n" + "a,watch,number,,,9999\n" * 2)[Numbers]
    assert numbers.bin.tolist() == [0, 3, 3]


def test_a_number_cannot_be_binned_without_bounds():
    assert "no bounds" in refused(sample("responses.csv") + "p1,watch,number,,,3\n", None).detail

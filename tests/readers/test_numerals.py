import pytest

from crowdprior.study.tasks import Numbers, Sliders
from tests.readers.files import item_of, read, refused

OPEN = "item,bin,label,lower,upper\nx,1,low,,10\nx,2,high,10,\n"


def numbers(*typed):
    rows = ('p{},x,"{}"\n'.format(at, text.replace('"', '""')) for at, text in enumerate(typed))
    return "id,item,answer\n" + "".join(rows)


def values(*typed, **options):
    return item_of(numbers(*typed), OPEN, **options)[Numbers].value.tolist()


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("$1,200", 1200),
        ("45 min", 45),
        ("12,5", 12.5),
        ('"50"', 50),
        (" 7 ", 7),
        ("1 200,50 €", 1200.5),
        ("1,200,000", 1_200_000),
        ("1,200.5", 1200.5),
        ("0,125", 0.125),
        ("1.234", 1.234),
        ("−3", -3),
        ("-$3", -3),
        ("２５％", 25),
        ("1e3", 1000),
        (".5", 0.5),
    ],
)
def test_a_typed_number(typed, value):
    assert values(typed) == [value]


def test_participants_may_each_type_in_their_own_way():
    assert values("$1,200", "12,5", '"50"', "3.5") == [1200, 12.5, 50, 3.5]


@pytest.mark.parametrize(
    "typed", ["5-10", "about 5", "2k", "3 million", "1/2", "1_000", "10²", "1,2,3", "1:30", "1e999"]
)
def test_what_is_not_one_number_is_refused_by_name(typed):
    assert f"row 3, column 'answer': {typed!r} is " in refused(numbers("1", typed), OPEN).detail


@pytest.mark.parametrize("typed", [("1,200",), ("1.200",), ("1,200", "12,5"), ("1.234", "12,5"), ("1.234", "800")])
def test_an_ambiguous_number_is_refused_by_name(typed):
    assert f"row 2, column 'answer': {typed[0]!r} may mean" in refused(numbers(*typed), OPEN).detail


def test_the_decimal_option_settles_it():
    assert values("1,200", "1.200", decimal="point") == [1200, 1.2]
    assert values("1,200", "1.200", decimal="comma") == [1.2, 1200]


def test_ratings_share_their_decimal_mark():
    item = read("id;item;bin1;bin2\na;x;1,250;0,5\n", OPEN).study.items[0]
    assert item[Sliders].ratings.tolist() == [[1.25, 0.5]]
    assert "'1.250' may mean" in refused("id;item;bin1;bin2\na;x;1.250;900\n", OPEN).detail


def test_units_must_agree():
    assert values("45 min", "50 minutes", "30") == [45, 50, 30]
    assert "'2 hours' is in another unit" in refused(numbers("45 min", "50 mins", "2 hours"), OPEN).detail
    assert "'2 hours' is in another unit" in refused(numbers("2 hours"), "label\n<10 min\n10+ min\n").detail

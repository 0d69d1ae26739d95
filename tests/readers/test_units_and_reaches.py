"""The bins file's columns unit and reach."""

import pytest

from crowdprior.study.binning import with_bins
from crowdprior.study.storage import from_bytes, to_bytes
from crowdprior.study.writing import bins_csv, responses_csv
from tests.readers.files import id_of, item_of, read, refused

NUMBERS = "participant,item,task,value\na,heat,number,-3\nb,heat,number,7\nc,heat,number,45\n"
BOUNDS = ("heat,1,,0", "heat,2,0,10", "heat,3,10,")


def bins(units=("", "", ""), reaches=("", "", ""), bounds=BOUNDS):
    rows = map(",".join, zip(bounds, units, reaches, strict=True))
    return "\n".join(["item,bin,lower,upper,unit,reach", *rows])


def test_they_are_stored_and_written_back_and_leave_the_bins_open():
    reading = read(NUMBERS, bins(units=("=°C", "", ""), reaches=("-20", "", "40")))
    (item,) = from_bytes(to_bytes(reading.study)).items
    assert (item.scale.unit, item.scale.reach) == ("=°C", {"lowest": -20, "highest": 40})
    assert item.scale.bins[-1].upper is None
    (shown,) = reading.describe()["items"]
    assert (shown["unit"], shown["reach"]) == ("=°C", {"lowest": -20, "highest": 40})
    assert b",=" not in bins_csv(reading.study)
    assert id_of(responses_csv(reading.study), bins_csv(reading.study)) == reading.dataset_id


def test_empty_columns_change_no_id():
    plain = "\n".join(["item,bin,lower,upper", *BOUNDS])
    assert id_of(NUMBERS, bins()) == id_of(NUMBERS, plain) != id_of(NUMBERS, bins(reaches=("", "", "40")))
    assert bins_csv(read(NUMBERS, plain).study).splitlines()[0] == b"item,bin,label,lower,upper"


def test_they_may_be_filled_down_an_items_rows():
    bounds = ("heat,1,-10,0", *BOUNDS[1:])
    filled = bins(("Degrees", "degrees", "Degrees"), ("40",) * 3, bounds)
    assert id_of(NUMBERS, filled) == id_of(NUMBERS, bins(("", "", "Degrees"), ("", "", "40"), bounds))


def test_a_reach_goes_with_bounds_that_are_read_from_labels():
    item = item_of(NUMBERS, "label;Reach\nbelow 0;\n0 to 10;\n10 or more;40,5\n")
    assert item.scale.reach == {"highest": 40.5}


def test_numbers_with_no_bins_may_have_a_unit():
    reading = read(NUMBERS, "item,unit\nheat,degrees\n")
    assert with_bins(reading.study).items[0].scale.unit == "degrees"
    assert id_of(NUMBERS, bins_csv(reading.study)) == reading.dataset_id


@pytest.mark.parametrize(
    ("content", "row", "cause"),
    [
        (bins(reaches=("", "", "10")), 4, "must lie inside its bin"),
        (bins(reaches=("40", "", "")), 2, "must lie inside its bin"),
        (bins(reaches=("", "50", "40")), 4, "two reaches"),
        (bins(reaches=("", "", "far")), 4, "'far'"),
        (bins(reaches=("", "", "99"), bounds=("heat,1,-9,0", "heat,2,0,10", "heat,3,10,50")), 4, "no open bin"),
        (bins(units=("°C", "", "°F")), 4, "two units"),
    ],
)
def test_a_fault_names_its_row(content, row, cause):
    (fault,) = refused(NUMBERS, content).faults
    assert fault.row == row
    assert cause in fault.cause

import csv
import io
import json
import unicodedata
import zipfile

import openpyxl
import pytest

from crowdprior import limits
from crowdprior.errors import BadInput, TooLarge
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.reading import read_json_study
from tests.readers.files import BINS, OWN, id_of, read, refused, rows_of, sample, workbook

LONG, WIDE = sample("responses.csv"), sample("wide.csv")
EXPECTED = id_of(LONG)
ROWS = list(csv.DictReader(io.StringIO(LONG)))

SAVED = {
    "tabs": LONG.replace(",", "\t"),
    "semicolons": "sep=;\n" + LONG.replace(",", ";"),
    "spaces": LONG.replace(",", " , "),
    "windows": LONG.replace("\n", "\r\n"),
    "old mac": LONG.replace("\n", "\r"),
    "capitals": LONG.upper().replace("\nP", "\np"),
    "empty rows": LONG.replace("\np2", "\n\n  \n,,,,,\np2"),
    "title": 'Pilot, March\n"two\nlines"\n\n' + LONG,
    "trailing commas": LONG.replace("\n", ",\n"),
    "r's NA": LONG.replace(",,", ",NA,"),
    "decomposed accents": unicodedata.normalize("NFD", LONG),
    "utf-16": LONG.replace(",", "\t").encode("utf-16"),
    "json rows": json.dumps(ROWS, indent=1),
    "json columns": json.dumps({key: [row[key] for row in ROWS] for key in ROWS[0]}),
    "json under a key": json.dumps({"trials": ROWS}),
    "json lines": "\n".join(map(json.dumps, ROWS)) + "\n\n",
    "json lines of lists": json.dumps(ROWS[:8]) + "\n" + json.dumps(ROWS[8:]),
    "xlsx": workbook(notes=[["Collected in March"]], data=[["Pilot"], [], *rows_of(WIDE)]),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it(how):
    assert id_of(SAVED[how]) == EXPECTED


def test_a_json_body():
    bins = list(csv.DictReader(io.StringIO(BINS)))
    rows = [row | {"bin": float(row["bin"]), "value": int(row["value"]), "other_bin": None} for row in ROWS]
    assert read_json_study(rows, bins, ReadOptions()).dataset_id == EXPECTED
    rows[2]["value"] = True
    with pytest.raises(BadInput, match="responses, row 3, column 'value': the rating 'True' is not a number"):
        read_json_study(rows, bins, ReadOptions())


def test_a_large_file_is_read_like_a_small_one():
    rows = [f"p{who},watch,slider,{bin},,{who + bin / 7!r}" for who in range(700) for bin in range(1, 5)]
    parts = {f"{start}.csv": OWN + "\n".join(rows[start : start + 700]) for start in range(0, len(rows), 700)}
    assert id_of(OWN + "\n".join(rows)) == id_of(parts)
    assert "row 2803, column 'value'" in refused(OWN + "\n".join(rows) + "\n\nq,watch,slider,1,,x").detail


def test_another_encoding_is_asked_for():
    content = WIDE.encode("cp1252")
    assert "row 3: this is not utf-8 text" in refused(content).detail
    assert id_of(content, BINS.encode("cp1252"), encoding="cp1252") == EXPECTED


def test_one_workbook_may_hold_both_tables():
    book = workbook(bins=rows_of(BINS), responses=rows_of(WIDE))
    assert id_of(book, book) == EXPECTED


def test_two_sheets_of_answers_are_asked_about():
    book = workbook(pilot=rows_of(LONG)[:5], main=rows_of(WIDE))
    assert "the sheets 'pilot', 'main' could each be meant" in refused(book).detail
    assert id_of(book, sheet="main") == EXPECTED


def test_merged_cells_count_for_all_their_rows():
    book, content = openpyxl.load_workbook(io.BytesIO(workbook(data=[[], *rows_of(WIDE)]))), io.BytesIO()
    book.active.merge_cells("A3:A4")
    book.save(content)
    assert id_of(content.getvalue()) == EXPECTED


def test_a_spreadsheet_error_is_not_a_blank():
    book = workbook(data=[[], *rows_of(WIDE.replace("62", "#DIV/0!"))])
    assert "row 3, column 'bin1': the rating '#DIV/0!'" in refused(book, blank_slider="zero").detail


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "r.csv: the file is empty"),
        ("\ufeff \n", "r.csv: the file is empty"),
        (",,,\n" * 3, "r.csv: no header of column names"),
        ("item," * 2**18, "r.csv: no header of column names"),
        (OWN, "r.csv: there are no rows below the header"),
        (b"%PDF-1.7\n\xe2\xe3", "r.csv: this is a PDF"),
        (b"PK\x03\x04 broken", "r.csv: this is not a workbook"),
        (b"\xd0\xcf\x11\xe0 broken", "r.csv: this is not a workbook"),
        (LONG.replace("80", "8\x000"), "row 3: this holds a NUL byte"),
        (LONG.replace("62", "62,5"), "row 2: the row has more cells than the header"),
        (LONG.replace("62", "62,,5"), "row 2: the row has more cells than the header"),
        ("Title\n" + LONG.replace("80", "8,0,0"), "row 4: the row has more cells than the header"),
        (LONG.replace("80", '"80'), "row 3: a quotation mark is never closed"),
        ('[{"a": 1},\n]', "not valid JSON at line"),
        ('{"a": 1}\n{"a": 2}\n{"a": }', "not valid JSON at line 3"),
        ('// exported\n[{"a": 1}]', "not valid JSON at line 1"),
        ('{"item": [1], "value": [1, 2]}', "the columns differ in length"),
    ],
    ids=lambda part: str(part)[:20],
)
def test_a_file_that_is_no_table(content, message):
    assert message in refused(content).detail


@pytest.mark.parametrize(
    ("limit", "value", "content"),
    [
        ("ROWS", 31, LONG),
        ("VALUES_PER_STUDY", 31, WIDE),
        ("VALUES_PER_STUDY", 31, sample("magpie.csv")),
        ("ROWS", 31, SAVED["json rows"]),
        ("VALUES_PER_STUDY", 31, {"a.csv": LONG[: LONG.index("p3")], "b.csv": OWN + LONG[LONG.index("p3") :]}),
        ("COLUMNS", 5, LONG),
        ("CELLS", 100, SAVED["json lines"]),
        ("CELLS", 100, OWN + "," * 100),
        ("JSON_VALUES", 100, SAVED["json columns"]),
        ("ITEMS", 1, LONG),
        ("BINS_PER_ITEM", 3, LONG),
        ("UPLOAD_BYTES", 100, LONG),
        ("UPLOAD_FILES", 1, {"a.csv": LONG, "b.csv": WIDE}),
        ("JSON_NESTING", 2, '[{"subject": "a", "extra": [[[1]]]}]'),
    ],
    ids=lambda part: str(part)[:12],
)
def test_limits(monkeypatch, limit, value, content):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(TooLarge):
        read(content, None)


def test_a_huge_bin_number_allocates_nothing():
    with pytest.raises(TooLarge, match="bins"):
        read(OWN + "a,x,slider,1e15,,1\n", None)


def test_a_workbook_that_unzips_too_far(monkeypatch):
    monkeypatch.setattr(limits, "UNZIPPED_BYTES", 2**20)
    content = io.BytesIO(SAVED["xlsx"])
    with zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(2**20))
    with pytest.raises(TooLarge, match="too large a workbook"):
        read(content.getvalue())


@pytest.mark.parametrize("far", ["XFD1048576", "CA1000000"])
def test_a_small_workbook_with_a_far_cell(far):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active[far] = 1
    book.save(content)
    with pytest.raises(TooLarge, match="too large a workbook"):
        read(content.getvalue())

"""Short ways to read a study in a test."""

import io
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from crowdprior.errors import BadInput
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.reading import Upload, read_study
from crowdprior.study.tasks import Sliders

INPUTS = Path(__file__).parent / "inputs"
OWN = "participant,item,task,bin,other_bin,value\n"


def sample(name):
    return (INPUTS / name).read_text(encoding="utf-8")


BINS = sample("bins.csv")
RATINGS = {
    "café": [[5, 90, 60, 10], [0, 100, 25, 0], [20, 50, 50, 20], [45, 75, 15, 5]],
    "watch": [[62, 80, 31, 0], [10, 55, 90, 20], [100, 40, 5, 1], [35, 35, 70, 12]],
}


def upload(name, content):
    return Upload(name, content.encode() if isinstance(content, str) else content)


def read(responses, bins=BINS, participants=None, **options):
    """`responses` is one file's content, or a dict of several by name."""
    files = responses if isinstance(responses, dict) else {"r.csv": responses}
    uploads = [upload(name, content) for name, content in files.items()]
    bins, people = (
        None if text is None else upload(name, text)
        for name, text in (("bins.csv", bins), ("people.csv", participants))
    )
    return read_study(uploads, bins, ReadOptions(**options), people)


def id_of(responses, bins=BINS, **options):
    return read(responses, bins, **options).dataset_id


def item_of(responses, bins=BINS, **options):
    (item,) = read(responses, bins, **options).study.items
    return item


def refused(responses, bins=BINS, **options):
    with pytest.raises(BadInput) as caught:
        read(responses, bins, **options)
    return caught.value


def assert_sample_ratings(reading):
    assert [item.name for item in reading.study.items] == list(RATINGS)
    for item in reading.study.items:
        expected = np.array(RATINGS[item.name])
        np.testing.assert_allclose(
            item[Sliders].given(item.scale), expected / expected.sum(axis=1, keepdims=True), atol=1e-12
        )


def rows_of(text):
    return [[int(cell) if cell.isdigit() else cell for cell in line.split(",")] for line in text.splitlines()]


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()

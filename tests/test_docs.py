"""The manual's links lead somewhere, and its limits are the code's."""

import re

import pytest

from crowdprior import limits
from crowdprior.fitting import sampling
from tests.consumers import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
WORDING = {
    "UPLOAD_BYTES": "{MB} MB, chunked",
    "UNZIPPED_BYTES": "{MB} MB unzipped",
    "WORKBOOK_MEMORY_BYTES": "{GB} GB of memory",
    "WORKBOOK_SECONDS": "{} s to parse",
    "UPLOAD_FILES": "{} files",
    "JSON_NESTING": "{} levels",
    "JSON_VALUES": "{} values",
    "ROWS": "{} rows,",
    "VALUES_PER_STUDY": "{} ratings",
    "COLUMNS": "{} columns",
    "CELLS": "{} cells",
    "ITEMS": "{} items; ",
    "BINS_PER_ITEM": "{} bins an item",
    "NAME_LENGTH": "title | {} characters",
    "OPTION_LENGTH": "option | {} characters",
    "FAULTS_REPORTED": "{} faults",
    "EXPERIMENT_CONDITIONS": "{} conditions",
    "BINS_PER_FIT": "{} bins over all items",
    "PARTICIPANTS_PER_FIT": "{} participants",
    "CROWD_BELIEFS": "`crowd` | {} for",
    "FRANKE2016_BELIEFS": "`franke2016` | {} for",
    "ITERATIONS": "{} iterations",
    "FIT_SECONDS": "service | {} s",
    "FIT_ATTEMPTS": "{} attempts",
    "QUEUE_LENGTH": "{} waiting fits",
    "REQUEST_BYTES": "body of {MB} MB",
    "DRAWS_PER_CALL": "{} draws",
    "VALUES_PER_CALL": "{} numbers",
    "CSV_ROWS": "{} rows of",
    "BUNDLE_BYTES": "bundle | {GB} GB",
    "STAND_INS_PER_CALL": "stand-ins for {} items",
    "DENSITY_BINS_PER_CALL": "{} bins in `density.json`",
    "QUANTILES": "{} quantile levels",
    "PANELS": "{} panels",
    "MAGNITUDE": "likelihood | {}",
    "WAIT_SECONDS": "`?wait=` | {} s",
    "WAITING_CLIENTS": "{} clients",
    "WAITING_DRAWINGS": "{} waiting to be drawn",
    "DRAWING_SECONDS": "{} s each",
    "KEPT_PER_CHAIN": "{} a chain",
    "KEPT_VALUES": "{} values of Q",
}


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def links(page):
    """Each link within the repository, as (file, anchor)."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    assert [(file, at) for file, at in links(page) if not file.exists() or (at and at not in anchors(file))] == []


def test_the_readme_leads_to_every_page():
    assert set(ROOT.glob("docs/*.md")) <= {file for file, _ in links(ROOT / "README.md")}


def test_every_limit_is_on_its_page():
    values = {name: value for name, value in vars(limits).items() if name.isupper()}
    values |= {name: getattr(sampling, name) for name in ("KEPT_PER_CHAIN", "KEPT_VALUES")}
    phrases = [WORDING[name].format(f"{x:,}", MB=x // 2**20, GB=x // 2**30) for name, x in values.items()]
    page = (ROOT / "docs" / "limits.md").read_text("utf-8")
    assert [phrase for phrase in phrases if f" {phrase}" not in page] == []

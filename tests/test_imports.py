"""Each layer imports only those below it, directly or through any other module."""

import ast
import sys
from collections import Counter
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from tests.consumers import run

ROOT = Path(__file__).parents[1]
PACKAGES = [ROOT / "crowdprior", *(ROOT / top / f"crowdprior_{top}" for top in ("cli", "service", "worker", "stan"))]
FILES = {
    ".".join(file.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__"): file
    for package in PACKAGES
    for file in package.rglob("*.py")
}
# From the bottom up. A module belongs to the longest name that it starts with.
BASICS = """
    bins errors escaping extras keywords limits plain progress
    public references saving shapes threads uploads version
"""
LAYERS = [
    ["crowdprior_stan"],
    [f"crowdprior.{name}" for name in BASICS.split()] + ["crowdprior.words"],
    ["crowdprior.plotting"],
    ["crowdprior.priors"],
    ["crowdprior.client", "crowdprior.loading"],
    ["crowdprior.study"],
    ["crowdprior.flags"],
    ["crowdprior.readers"],
    ["crowdprior.experiment"],
    ["crowdprior.fitting"],
    ["crowdprior.report"],
    ["crowdprior"],
    ["crowdprior_service.store", "crowdprior_service.logs"],
    ["crowdprior_service"],
    ["crowdprior_worker"],
    ["crowdprior_cli"],
]
# The lowest layer that may reach each library.
LIBRARIES = {
    "click": "crowdprior_cli",
    **dict.fromkeys(("flask", "werkzeug", "gunicorn"), "crowdprior_service"),
    **dict.fromkeys(("redis", "rq"), "crowdprior_service.store"),
    "jinja2": "crowdprior.report",
    "matplotlib": "crowdprior.plotting",
    "cmdstanpy": "crowdprior.fitting",
}


def imported(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (
                name if (name := f"{node.module}.{alias.name}") in FILES else node.module for alias in node.names
            )


IMPORTS = {module: set(imported(file)) for module, file in FILES.items()}


def height(module):
    own = [(len(name), at) for at, names in enumerate(LAYERS) for name in names if f"{module}.".startswith(f"{name}.")]
    return max(own)[1] if own else height(LIBRARIES.get(module.partition(".")[0], "crowdprior_stan"))


@cache
def reached(module):
    return {name for direct in IMPORTS.get(module, ()) for name in (direct, *reached(direct))}


def test_no_import_goes_in_a_circle():
    assert set(TopologicalSorter(IMPORTS).static_order()) >= set(FILES)


def test_no_module_reaches_a_layer_above_its_own():
    assert {height(module) for module in FILES} == set(range(len(LAYERS)))
    assert not [(module, name) for module in FILES for name in reached(module) if height(name) > height(module)]


def test_no_two_classes_have_one_name():
    trees = [ast.parse(file.read_text()) for file in FILES.values()]
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert not [name for name, count in names.items() if count > 1]


@pytest.mark.parametrize(("one", "other"), [("tests", "benchmarks"), ("benchmarks", "tests"), ("harness", "tests")])
def test_tests_and_benchmarks_share_only_the_harness(one, other):
    assert not [name for file in (ROOT / one).rglob("*.py") for name in imported(file) if name.startswith(other)]


@pytest.mark.parametrize(
    ("statement", "absent"),
    [
        ("import crowdprior; dir(crowdprior)", "numpy requests marshmallow"),
        ("from crowdprior import *", "pandas scipy matplotlib h5py cmdstanpy crowdprior_stan crowdprior.readers"),
        ("import crowdprior.fitting.fit", "flask werkzeug redis rq matplotlib crowdprior_service"),
        ("import crowdprior.report.report", "matplotlib"),
        ("import crowdprior_cli", "numpy requests pandas marshmallow flask redis crowdprior_service"),
    ],
)
def test_an_import_loads_only_what_it_needs(statement, absent, tmp_path):
    loaded = run([sys.executable, "-c", f"import sys; {statement}; print(*sys.modules)"], tmp_path).split()
    assert not set(absent.split()) & set(loaded)

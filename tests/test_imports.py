"""Each layer imports only those below it, directly or through any other module."""

import ast
import sys
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from tests.consumers import run

ROOT = Path(__file__).parents[1]
FILES = {
    ".".join(file.relative_to(ROOT / top).with_suffix("").parts).removesuffix(".__init__"): file
    for top in ("client", "service", "worker", "stan")
    for file in (ROOT / top).glob("crowdprior*/**/*.py")
}
# From the bottom up. A module belongs to the longest name that it starts with.
LAYERS = [
    ["crowdprior", "crowdprior_stan"],
    ["crowdprior_core.study"],
    ["crowdprior_core.readers"],
    ["crowdprior_core.fitting"],
    ["crowdprior_core.report"],
    ["crowdprior_core"],
    ["crowdprior_service.store", "crowdprior_service.logs"],
    ["crowdprior_service"],
    ["crowdprior_worker"],
]
# The lowest layer that may reach each library.
LIBRARIES = {
    **dict.fromkeys(("flask", "werkzeug", "gunicorn", "click"), "crowdprior_service"),
    **dict.fromkeys(("redis", "rq"), "crowdprior_service.store"),
    **dict.fromkeys(("matplotlib", "jinja2"), "crowdprior_core.report"),
    "cmdstanpy": "crowdprior_core.fitting",
}


def imported(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (
                name if (name := f"{node.module}.{alias.name}") in FILES else node.module for alias in node.names
            )


# The package's front door names `fit`, and imports it only when that is used. The last test holds it to that.
IMPORTS = {module: set(imported(file)) for module, file in FILES.items()} | {"crowdprior": set()}


def height(module):
    own = [(len(name), at) for at, names in enumerate(LAYERS) for name in names if f"{module}.".startswith(f"{name}.")]
    return max(own)[1] if own else height(LIBRARIES.get(module.partition(".")[0], "crowdprior"))


@cache
def reached(module):
    return {name for direct in IMPORTS.get(module, ()) for name in (direct, *reached(direct))}


def test_no_import_goes_in_a_circle():
    assert set(TopologicalSorter(IMPORTS).static_order()) >= set(FILES)


def test_no_module_reaches_a_layer_above_its_own():
    assert {height(module) for module in FILES} == set(range(len(LAYERS)))
    assert not [(module, name) for module in FILES for name in reached(module) if height(name) > height(module)]


@pytest.mark.parametrize(("one", "other"), [("tests", "benchmarks"), ("benchmarks", "tests"), ("harness", "tests")])
def test_tests_and_benchmarks_share_only_the_harness(one, other):
    assert not [name for file in (ROOT / one).rglob("*.py") for name in imported(file) if name.startswith(other)]


@pytest.mark.parametrize(
    ("statement", "absent"),
    [
        ("from crowdprior import fit", "flask werkzeug redis rq matplotlib crowdprior_service"),
        ("import crowdprior.client", "pandas scipy xarray flask redis cmdstanpy h5py crowdprior_core"),
        ("import crowdprior_service.cli", "numpy requests pandas marshmallow flask redis"),
    ],
)
def test_an_import_loads_only_what_it_needs(statement, absent, tmp_path):
    loaded = run([sys.executable, "-c", f"import sys; {statement}; print(*sys.modules)"], tmp_path).split()
    assert not set(absent.split()) & set(loaded)

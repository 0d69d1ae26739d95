"""Imports point one way."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FILES = {
    ".".join(file.relative_to(ROOT / top).with_suffix("").parts).removesuffix(".__init__"): file
    for top in ("service", "worker", "stan")
    for file in (ROOT / top).rglob("*.py")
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


def within(module, packages):
    return any(f"{module}.".startswith(f"{package}.") for package in packages)


def test_no_import_goes_in_a_circle():
    assert set(TopologicalSorter(IMPORTS).static_order()) >= set(FILES)


@pytest.mark.parametrize(
    ("packages", "forbidden"),
    [
        (["crowdprior"], ["crowdprior_worker", "cmdstanpy"]),
        (["crowdprior_stan"], ["crowdprior", "crowdprior_worker"]),
        (["crowdprior_worker"], ["flask", "crowdprior.api"]),
        (
            ["crowdprior.dataset", "crowdprior.priors", "crowdprior.client", "crowdprior_worker.models"],
            ["flask", "redis", "crowdprior.api", "crowdprior.store"],
        ),
        (["crowdprior.store"], ["flask", "crowdprior.api", "crowdprior.web"]),
    ],
)
def test_layers_keep_to_themselves(packages, forbidden):
    inside = {module: names for module, names in IMPORTS.items() if within(module, packages)}
    assert inside
    assert not [(module, name) for module, names in inside.items() for name in names if within(name, forbidden)]

"""What `import crowdprior` offers: names, help with examples that run, and keywords that tools can check."""

import doctest
import inspect
import pydoc
import re
import subprocess
import sys
from dataclasses import fields
from typing import get_args

import pytest

import crowdprior
from crowdprior import keywords
from crowdprior.fitting.request import FitChoices
from crowdprior.priors.asking import ASKED
from crowdprior.priors.bayes import BayesQuery
from crowdprior.priors.questions import QUESTIONS
from crowdprior.readers.options import ReadOptions
from crowdprior.study.example import example_study
from harness.running import Service, study_files
from tests.consumers import ROOT

CLASSES = (crowdprior.Client, crowdprior.Priors, crowdprior.Prior)
MEMBERS = {
    f"{kind.__name__}.{name}": member
    for kind in CLASSES
    for name, member in vars(kind).items()
    if not name.startswith("_")
}
CALLS = {name: getattr(crowdprior, name) for name in ("fit", "load", "experiment", "suggest_bins")} | {
    name: member for name, member in MEMBERS.items() if inspect.isfunction(member)
}
READING = {option.name for option in fields(ReadOptions)}


def test_the_names_are_at_the_top():
    wanted = {"fit", "load", "Client", "Priors", "Prior", "CrowdpriorError", "__version__"}
    assert wanted <= set(dir(crowdprior)) == set(crowdprior.__all__)
    assert all(hasattr(crowdprior, name) for name in crowdprior.__all__)
    assert "Fit a study in this process" in pydoc.render_doc(crowdprior)


def test_the_version_is_the_one_that_the_changelog_and_the_citation_name():
    assert re.search(r"^## (.*)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)[1] == crowdprior.__version__
    assert f"\nversion: {crowdprior.__version__}\n" in (ROOT / "CITATION.cff").read_text()
    assert f"\nVersion: {crowdprior.__version__}\n" in (ROOT / "r" / "DESCRIPTION").read_text()


@pytest.mark.parametrize("name", CALLS)
def test_a_call_names_its_keywords_and_its_help_explains_each(name):
    parameters = inspect.signature(CALLS[name]).parameters
    assert not [each for each in parameters.values() if each.kind in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    described = inspect.getdoc(CALLS[name])
    section = described.partition("Parameters\n---")[2].partition("\n\n")[0]
    explained = {word for line in re.findall(r"^\S[^:\n]*", section, re.MULTILINE) for word in line.split(", ")}
    explained = {word.strip() for word in explained if word.strip("-")}
    if "**reading" in explained:
        explained = explained - {"**reading"} | READING
    assert explained == parameters.keys() - {"self"}
    assert ">>> " in described.partition("Examples\n---")[2]


def test_the_typed_keywords_are_those_that_the_schemas_take():
    def taken(questions):
        return {name for question in questions.values() for name in question.query().fields}

    assert keywords.ReadingKeywords.__annotations__.keys() == READING
    assert keywords.FitKeywords.__annotations__.keys() == READING | FitChoices().fields.keys()
    assert keywords.QuestionKeywords.__annotations__.keys() == taken(QUESTIONS)
    assert keywords.AskKeywords.__annotations__.keys() == taken(ASKED)
    assert keywords.BayesKeywords.__annotations__.keys() == BayesQuery().fields.keys() - {"likelihood"}
    assert set(get_args(keywords.QuestionName.__value__)) == QUESTIONS.keys()


def test_the_manuals_reference_names_each_member():
    manual = (ROOT / "docs" / "python.md").read_text("utf-8")
    listed = set()
    for owner, names in re.findall(r"^\| `(\w+)` \| .* \| (`.*`) \|$", manual, re.MULTILINE):
        listed |= {f"{owner}.{name}".removeprefix("crowdprior.") for name in re.findall(r"\w+", names)}
    assert listed == (MEMBERS | CALLS).keys()


def test_mypy_rejects_what_is_misspelt_and_passes_what_is_not(tmp_path):
    right = [
        "import crowdprior",
        "priors = crowdprior.fit('responses.csv', item_column=['route', 'weather'], seed=3, exclude=3)",
        "print(priors['watch'].mean(highest=1)['hdi']['lower'], priors.contrast('probability', at_most=3)['mean'])",
        "crowdprior.Client().publish('prices', priors)",
    ]
    wrong = [
        "priors['watch'].mean(hihgest=1)",
        "crowdprior.lod('prices.zip')",
        "crowdprior.fit('responses.csv', item_colum='route')",
        "priors.ask('mean', hihgest=1)",
        "priors.ask('maen')",
    ]
    (tmp_path / "script.py").write_text("\n".join(right + wrong))
    command = [sys.executable, "-m", "mypy", tmp_path / "script.py"]
    said = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    faulted = {int(line) for line in re.findall(r"script.py:(\d+): error", said)}
    assert faulted == set(range(len(right) + 1, len(right + wrong) + 1)), said


@pytest.mark.service
def test_every_example_in_the_help_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in study_files(example_study()).values():
        (tmp_path / name).write_bytes(content)
    runner = doctest.DocTestRunner()
    with Service(tmp_path) as service, crowdprior.Client(service.url) as client:
        monkeypatch.setenv("CROWDPRIOR_URL", service.url)
        priors = client.fit("responses.csv", "bins.csv", progress=False)
        priors.save("prices.zip")
        client.publish("prices", priors)
        known = {"crowdprior": crowdprior, "client": client, "priors": priors, "watch": priors["watch"]}
        for each in (crowdprior, *CLASSES, *CALLS.values()):
            runner.run(doctest.DocTestParser().get_doctest(inspect.getdoc(each), dict(known), each.__name__, None, 0))
    assert runner.failures == 0
    assert runner.tries > len(CALLS)

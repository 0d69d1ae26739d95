"""From items.csv to a site, with no browser: the refusals, the lists, the words and the files."""

import base64
import hashlib
import io
import json
import re
import shutil
import zipfile

import pandas as pd
import pytest
from click.testing import CliRunner

import crowdprior
from crowdprior.errors import BadInput, TooLarge
from crowdprior.experiment.building import JSPSYCH_ADDRESS, JSPSYCH_INTEGRITY
from crowdprior.experiment.words import default_words, site_file
from crowdprior_cli import main
from tests.consumers import ROOT

EXAMPLE = ROOT / "examples" / "everyday" / "items.csv"
GOOD = {"item": "ferry", "question": "How long?", "bins": "0:30:10"}
PNG = b"\x89PNG\r\n\x1a\n"


def design_in(folder):
    return json.loads((folder / "design.js").read_text().removeprefix("const DESIGN = ").removesuffix(";\n"))


@pytest.fixture
def write(tmp_path):
    def written(*rows, **options):
        pd.DataFrame(rows).to_csv(tmp_path / "items.csv", index=False)
        crowdprior.experiment(tmp_path / "items.csv", tmp_path / "site", overwrite=True, **options)
        return design_in(tmp_path / "site")

    return written


@pytest.mark.parametrize(
    ("cells", "column", "cause"),
    [
        ({"item": ""}, "item", "is empty"),
        ({"item": "Ferry "}, "item", "in row 2 too"),
        ({"item": ".."}, "item", "address"),
        ({"question": " "}, "question", "is empty"),
        ({"bins": ""}, "bins", "needs two bins"),
        ({"bins": "0,inf"}, "bins", "needs two bins"),
        ({"bins": "0,20,10"}, "bins", "above its upper"),
        ({"bins": "0,10,10,20"}, "bins", "rise"),
        ({"bins": "0,ten,20"}, "bins", "'ten' is not a number"),
        ({"bins": "0,10,"}, "bins", "empty part"),
        ({"bins": "0;10;20"}, "bins", "no list of edges"),
        ({"bins": "0:25:10"}, "bins", "steps that end at TO"),
        ({"bins": "0:2,5:0,5"}, "bins", "FROM:TO"),
        ({"bins": "1:20:10"}, "bins", "time of day"),
        ({"bins": "1:30:01"}, "bins", "time of day"),
        ({"bins": "0:100000"}, "bins", "more than 500 bins"),
        ({"bins": "1" * 200_000}, "bins", "longer than"),
        ({"bins": "", "points": "1,NA,3"}, "points", "empty part"),
        ({"points": "1,2"}, "points", "bins too"),
        ({"labels": "short,long"}, "labels", "2 labels for 3 bins"),
        ({"bins": "", "labels": "dog,Dog"}, "labels", "the same"),
        ({"bins": "", "labels": "dog,cat", "task": "number"}, "labels", "number line"),
        ({"labels": "more than 0,more than 10,more than 20", "task": "number"}, "labels", "put 0 in no bin"),
        ({"task": "sliderz"}, "task", "is not one of"),
        ({"task": "probability"}, "bins", "takes no bins"),
        ({"bins": "", "task": "probability,number"}, "task", "either an event"),
        ({"reach": "50"}, "reach", "no open bin"),
        ({"picture": "absent.png"}, "picture", "is no file"),
        ({"picture": "items.csv"}, "picture", "no PNG"),
        ({"picture": "https://example.org/a.png"}, "picture", "is an address"),
    ],
)
def test_a_mistake_is_refused_with_its_row_and_column(write, tmp_path, cells, column, cause):
    with pytest.raises(BadInput, match=re.escape(cause)) as refusal:
        write(GOOD, GOOD | {"item": "tram"} | cells)
    assert [(fault.file, fault.row, fault.column) for fault in refusal.value.faults] == [("items.csv", 3, column)]
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"task": "slider,probability"}, "no item can take"),
        ({"items_each": 2}, "1 items to choose from"),
        ({"between": "wether"}, "the factors are 'weather'"),
        ({"between": "weather", "rotate": "weather"}, "in between too"),
        ({"task": "comparison", "pairs": "1-4"}, "pairs names a higher one"),
        ({"pairs": "2-2"}, "no pair of bins"),
        ({"levels": [0.5]}, "two or more"),
        ({"datapipe": "abc", "jatos": True}, "one place"),
        ({"completion": "javascript:alert(1)"}, "completion code"),
        ({"jspsych": "absent.js"}, "is no file"),
        ({"words": {"nxt": "Weiter"}}, "did you mean 'next'"),
        ({"words": {"interval": "{lower} bis"}}, "needs {upper}"),
        ({"words": {"progress": "{Nummer}"}}, "may have {count} and {number}"),
        ({"words": {"language": "German"}}, "no language code"),
    ],
)
def test_an_option_that_cannot_hold_is_refused(write, options, cause):
    with pytest.raises(BadInput, match=re.escape(cause)):
        write(GOOD | {"weather": "calm"}, **options)


def test_a_misspelt_column_is_no_factor_and_notes_can_be_ignored(write):
    with pytest.raises(BadInput, match="call it 'context'"):
        write(GOOD | {"contex": "It rains."})
    assert write(GOOD | {"notes": "check this", "weather": "calm"}, ignore_columns="notes")["factors"] == ["weather"]


def test_a_list_of_edges_with_no_quotes_round_it_is_refused(tmp_path):
    with pytest.raises(BadInput, match=r"row 2.*put quotes around"):
        crowdprior.experiment(io.StringIO("item,question,bins,unit\nferry,How long?,0,10,20,minutes\n"), tmp_path)


def test_items_give_the_same_site_however_they_were_saved(tmp_path):
    items = pd.read_csv(EXAMPLE)
    items.to_excel(tmp_path / "items.xlsx", index=False)
    items.rename(columns=str.title).to_csv(
        tmp_path / "german.csv", sep=";", encoding="utf-8-sig", lineterminator="\r\n"
    )
    items.to_csv(tmp_path / "unicode.txt", sep="\t", encoding="utf-16", index=False)
    sources = [EXAMPLE, items, *tmp_path.iterdir()]
    for number, source in enumerate(sources):
        crowdprior.experiment(source, tmp_path / str(number))
    assert all(design_in(tmp_path / str(number)) == design_in(tmp_path / "0") for number in range(len(sources)))


def test_each_item_gets_the_tasks_that_suit_it_and_its_own_questions(write):
    design = write(
        GOOD | {"number_question": "Guess!", "bins": "-inf,0,10,inf", "reach": "-20,50"},
        {"item": "rain", "question": "Rain?", "task": "probability"},
        {"item": "pet", "question": "Which?", "labels": '"dog, large",cat'},
        task=["sliders", "number"],
    )
    ferry, rain, pet = design["items"]
    assert ferry["questions"] == {"slider": "How long?", "number": "Guess!"}
    assert (ferry["edges"], ferry["lowest"], ferry["highest"]) == ([None, 0, 10, None], -20, 50)
    assert list(rain["questions"]) == ["probability"]
    assert (list(pet["questions"]), pet["labels"]) == (["slider"], ["dog, large", "cat"])


def test_too_many_conditions_are_refused_at_once(write):
    rows = [GOOD | {f"f{factor}": level for factor in range(30)} for level in "ab"]
    with pytest.raises(TooLarge, match="100 conditions"):
        write(*rows, between="f*")


def test_more_bins_than_a_fit_takes_are_refused_before_anyone_is_paid(write):
    with pytest.raises(TooLarge, match="20,000 bins"):
        write(*(GOOD | {"item": number, "bins": "0:500"} for number in range(41)))


def test_the_manuals_commands_and_tables_work(tmp_path, monkeypatch):
    manual = (ROOT / "docs" / "experiment.md").read_text("utf-8")
    first_rows, with_a_factor = re.findall(r"```csv\n(.*?)```", manual, re.DOTALL)
    assert EXAMPLE.read_text("utf-8").startswith(first_rows)
    assert "Factors: weather" in crowdprior.experiment(io.StringIO(with_a_factor), tmp_path / "factor")[0]
    monkeypatch.chdir(tmp_path)
    shutil.copy(EXAMPLE, tmp_path)
    for command in "".join(re.findall(r"```sh\n(.*?)```", manual, re.DOTALL)).splitlines():
        assert CliRunner().invoke(main, command.split()[1:]).exit_code == 0, command
    assert {len(item["edges"]) - 1 for item in design_in(tmp_path / "franke")["items"]} == {15}


def test_a_session_survives_new_texts_and_hosts_but_not_new_bins(write):
    first = write(GOOD)["id"]
    assert write(GOOD | {"question": "How long, then?"}, consent="Yes?", datapipe="abc")["id"] == first
    assert write(GOOD | {"bins": "0:40:10"})["id"] != first


def test_pictures_are_found_from_the_items_and_lose_their_names(write, tmp_path):
    for folder in ("calm", "storm"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "sea.png").write_bytes(PNG + folder.encode())
    design = write(GOOD | {"picture": "calm/sea.png"}, GOOD | {"item": "tram", "picture": "storm\\sea.png"})
    assert all(re.fullmatch(r"pictures/[0-9a-f]{16}\.png", item["picture"]) for item in design["items"])
    assert [(tmp_path / "site" / item["picture"]).read_bytes()[8:] for item in design["items"]] == [b"calm", b"storm"]


def test_every_word_is_used_and_can_be_edited_in_its_table(write, tmp_path):
    sources = [*(ROOT / "crowdprior" / "experiment").glob("site/*"), ROOT / "crowdprior/experiment/building.py"]
    code = re.sub(r"const WORDS = \{.*?\};", "", "".join(file.read_text("utf-8") for file in sources), flags=re.DOTALL)
    unused = {key for key in default_words() if f'"{key}"' not in code and not key.endswith("_help")}
    assert unused == {"not_loaded"} - set(re.findall(r"\$(\w+)", site_file("index.html")))

    table = tmp_path / "words.csv"
    assert CliRunner().invoke(main, ["words", "--out", str(table)]).exit_code == 0
    assert write(GOOD, words=table)["words"] == default_words()
    table.write_text(table.read_text("utf-8").replace("next,Next", "next,Weiter"), "utf-8")
    assert write(GOOD, words=table)["words"] == default_words() | {"next": "Weiter"}
    table.write_text("key;text\nnext;Weiter\nstrat;Los\n")
    with pytest.raises(BadInput, match=r"words\.csv, row 3, column 'key'.*'start'"):
        write(GOOD, words=table)


def test_the_command_writes_a_small_site_and_replaces_none_unasked(tmp_path):
    (tmp_path / "consent.txt").write_text("Erste Zeile\r\n\r\nZweite – Zeile", "utf-8-sig", newline="")
    command = ["experiment", str(EXAMPLE), "--out", str(tmp_path / "site"), "--consent", str(tmp_path / "consent.txt")]
    command += ["--task", "slider,number,comparison", "--items-each", "4", "--datapipe", "abc", "--completion", "C0DE"]
    done = CliRunner().invoke(main, command)
    assert "Questions for the first participant: 12." in done.output
    assert "with 3 conditions" in done.output
    assert design_in(tmp_path / "site")["words"]["consent"] == "Erste Zeile\n\nZweite – Zeile"
    assert sum(file.stat().st_size for file in (tmp_path / "site").iterdir()) < 100_000
    assert "would replace" in CliRunner().invoke(main, command).output
    assert CliRunner().invoke(main, [*command, "--overwrite"]).exit_code == 0


@pytest.mark.node
def test_jspsych_is_pinned_by_the_hash_of_the_real_file_or_is_the_labs_copy(write, jspsych, tmp_path):
    assert f"sha384-{base64.b64encode(hashlib.sha384(jspsych.read_bytes()).digest()).decode()}" == JSPSYCH_INTEGRITY
    write(GOOD)
    for page in (tmp_path / "site" / "index.html", ROOT / "docs" / "experiment.md"):
        assert JSPSYCH_ADDRESS in page.read_text("utf-8")
        assert f'integrity="{JSPSYCH_INTEGRITY}"' in page.read_text("utf-8")
    write(GOOD, jspsych=jspsych)
    assert "http" not in (tmp_path / "site" / "index.html").read_text("utf-8")
    assert (tmp_path / "site" / "jspsych.js").read_bytes() == jspsych.read_bytes()


def test_the_service_gives_the_same_site_as_a_zip_and_reads_no_file_of_its_own(service, write, tmp_path):
    (tmp_path / "sea.png").write_bytes(PNG)
    write(GOOD | {"picture": str(tmp_path / "sea.png")}, task="slider,number", consent="Yes?", jatos=True)
    fields = {"task": ["slider", "number"], "consent": "Yes?", "jatos": "true", "between": ""}
    items = ("items", ("items.csv", (tmp_path / "items.csv").read_bytes()))
    answer = service.post("/v1/experiments", data=fields, files=[items, ("files", ("sea.png", PNG))])
    archive = zipfile.ZipFile(io.BytesIO(answer.content))
    written = {file.relative_to(tmp_path / "site").as_posix(): file for file in (tmp_path / "site").rglob("*.*")}
    assert {name: archive.read(name) for name in archive.namelist()} == {n: f.read_bytes() for n, f in written.items()}

    refused = service.post("/v1/experiments", data=fields, files=[items])
    assert refused.status_code == 422
    assert [(fault["row"], fault["column"]) for fault in refused.json()["errors"]] == [(2, "picture")]

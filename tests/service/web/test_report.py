"""The report and its figures."""

import io
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import numpy as np
import psutil
import pytest
import requests
from PIL import Image

from crowdprior.bins import Bin
from crowdprior.priors.exports import EXPORTS
from crowdprior.report.catalogue import FIGURES
from crowdprior.study.example import example_study, random_truth, simulate
from crowdprior.study.scale import NOWHERE, YES_OR_NO, Scale
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import Choices, Numbers, Probabilities, Quantiles
from harness.planted import with_one_at_random
from harness.running import Service, eventually, small_study
from tests.plotting.drawn import words_in


def drawers(service):
    found = []
    for process in psutil.Process(service.process.pid).children(recursive=True):
        with suppress(psutil.Error):
            found += [process] * ("crowdprior_service.drawing" in process.cmdline())
    return found


def test_the_report_stands_alone_and_has_every_figure(service, example_fit):
    reply = service.get(f"{example_fit}/report")
    assert reply.headers["Content-Type"] == "text/html; charset=utf-8"
    assert reply.headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert re.findall(r'data-figure="(.*?)"', reply.text) == [
        name for name, spec in FIGURES.items() if {"slider", "number", "comparison"} & set(spec.tasks)
    ]
    assert all(source.startswith("data:") for source in re.findall(r'src="(.*?)"', reply.text))
    assert "<script" not in reply.text
    assert reply.text.index("The fit converged") < reply.text.index("<figure")


def test_every_other_task_goes_from_files_to_a_report(service):
    rng, who = np.random.default_rng(0), np.arange(12)
    stated = np.sort(rng.lognormal(3, 1, (12, 3))).round(1).ravel()
    items = (
        Item.of("colour", Scale(tuple(map(Bin, ["red", "green", "blue"]))), Choices(who, rng.integers(3, size=12))),
        Item.of("depth", Scale(), Quantiles(who.repeat(3), np.tile([0.05, 0.5, 0.95], 12), stated)),
        Item.of("price", Scale(), Numbers(who, np.full(12, NOWHERE), rng.integers(10, 900, 12) * 1.0)),
        Item.of("rain", YES_OR_NO, Probabilities(who, rng.random(12).round(2))),
    )
    path = service.fit(Study(tuple(f"p{number:02}" for number in who), items))
    report = service.get(f"{path}/report").text
    assert all(f'data-figure="predicted-{tasks}"' in report for tasks in ("choices", "quantiles", "probabilities"))
    assert "Shares were compared for 4 of 4 items, and expected values for 3." in report
    for file in [*EXPORTS, "bundle.zip"]:
        assert service.get(f"{path.replace('fits', 'exports')}/{file}").ok
    served = service.post("/v1/bayes", json={"prior": f"{path.rpartition('/')[2]}/rain", "likelihood": [1, 1]}).json()
    assert served["probabilities"][1] == pytest.approx(items[3][Probabilities].value.mean(), abs=0.005)


def test_the_request_in_the_report_repeats_the_fit(service, example_fit):
    request = re.search(r"<pre>(.*)</pre>", service.get(f"{example_fit}/report").text)[1].replace("&#34;", '"')
    assert service.post("/v1/fits", data=request).headers["Location"] == example_fit


def test_participants_appear_by_labels_that_are_not_ids(service):
    study = with_one_at_random(example_study(), 7)
    study = replace(study, participants=tuple(f"worker-{name}" for name in study.participants))
    path = service.fit(study, exclude=["worker-p03"])
    report = service.get(f"{path}/report").text
    assert "cannot be told from random ones (random): participant G." in report
    assert "Excluded: participant C." in report
    beliefs = service.get(f"{path}/figures/beliefs.svg").text
    assert "A flagged participant" in words_in(beliefs)
    assert "worker-" not in report + beliefs
    page = service.get(path.removeprefix("/v1")).text
    assert "participant G (id worker-p07)" in page
    assert "Excluded: participant C (id worker-p03)." in page


def test_a_figure_comes_as_svg_png_or_pdf(service, example_fit):
    assert {"watch", "$0 to $50", "$550 or more"} <= set(
        words_in(service.get(f"{example_fit}/figures/priors.svg").text)
    )
    picture = Image.open(io.BytesIO(service.get(f"{example_fit}/figures/priors.png").content))
    assert service.get(f"{example_fit}/figures/beliefs.pdf").content.startswith(b"%PDF")
    assert picture.width == 7 * 300
    assert (0, 0x72, 0xB2, 255) in {colour for _, colour in picture.getcolors(2**20)}


def test_many_items_are_spread_over_pages(service):
    rng = np.random.default_rng(0)
    study = simulate(random_truth(20, 6, rng), 8, rng, tasks=["slider"])
    path = f"{service.fit(study)}/figures"
    words = [word for page in (1, 2) for word in words_in(service.get(f"{path}/priors.svg", page=page).text)]
    assert [word for word in words if word.startswith("item")] == [item.name for item in study.items]
    assert "ends with page 2" in service.get(f"{path}/priors.svg", page=3).json()["detail"]
    assert "no comparison task" in service.get(f"{path}/choices.svg").json()["detail"]


def test_drawing_is_apart_one_at_a_time_kept_and_stopped_with_the_service(tmp_path):
    with Service(tmp_path) as service, ThreadPoolExecutor(4) as pool:
        path = service.fit(small_study())
        asked = [pool.submit(service.get, f"{path}/figures/{name}.svg") for name in ("priors", "beliefs") * 2]
        seen = set()

        def all_answered():
            running = drawers(service)
            assert len(running) <= 1
            seen.update(running)
            return all(each.done() for each in asked)

        eventually(all_answered, 200)
        assert [each.result().status_code for each in asked] == [200] * 4
        assert len(seen) == 2
        assert not any("matplotlib" in part.path for api in service.parts("api") for part in api.memory_maps())

        cut_short = pool.submit(service.get, f"{path}/report")
        (drawer,) = eventually(lambda: drawers(service))
        eventually(lambda: drawer.nice() >= min(psutil.Process().nice() + 10, 19))
        drawer.suspend()
        service.stop()
        assert isinstance(cut_short.exception(), requests.ConnectionError)
        eventually(lambda: not drawer.is_running() or drawer.status() == psutil.STATUS_ZOMBIE, 10)

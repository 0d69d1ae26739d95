"""Listing and submitting while others delete, with real threads against a real service."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from crowdprior import Client
from harness.running import Service, small_study, study_files

pytestmark = pytest.mark.service

DELETIONS = 25


def test_no_list_and_no_upload_fails_for_what_somebody_else_deleted(tmp_path):
    files, done = study_files(small_study()), Event()
    with Service(tmp_path, workers=0) as service:
        lasting = service.get(service.submit(small_study(1))).json()
        doomed = service.post("/v1/datasets", files=files).json()["id"]

        def lists_the_lasting_fit_once():
            return [fit["id"] for fit in Client(service.url).fits()].count(lasting["id"]) == 1

        def page_has(path, text):
            return lambda: text in service.get(path).text

        def answers(path, statuses):
            return lambda: service.post(path, files=files, allow_redirects=False).status_code in statuses

        calls = {
            "studies": page_has("/studies", lasting["dataset"]),
            "first page": page_has("/", lasting["id"]),
            "client's list": lists_the_lasting_fit_once,
            "dry run": answers("/", {200}),
            "start": answers("/?start", {303}),
            "submit": answers("/v1/fits", {200, 202}),
        }

        def repeat(call):
            outcomes = Counter()
            while not done.is_set():
                outcomes[call()] += 1
            return outcomes

        def delete(_):
            while service.delete(f"/v1/datasets/{doomed}", fits="true").status_code == 404:
                assert not any(future.done() for future in running.values())

        with ThreadPoolExecutor(len(calls) + 2) as pool:
            running = {name: pool.submit(repeat, call) for name, call in calls.items()}
            try:
                list(pool.map(delete, range(DELETIONS)))
            finally:
                done.set()
        assert {name: set(future.result()) for name, future in running.items()} == {name: {True} for name in calls}

        # No fit outlives its study.
        service.delete(f"/v1/datasets/{doomed}", fits="true")
        assert service.get("/v1/fits").json()["total"] == service.get("/v1/datasets").json()["total"] == 1

"""The OpenAPI document: Schemathesis finds no 500 and no answer outside the schema, and its page can be used."""

import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import sync_playwright

from harness.running import Service, small_study, study_files

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


@pytest.mark.service
def test_generated_requests_get_documented_answers(tmp_path):
    with Service(tmp_path) as service:
        fit = service.get(service.fit(small_study())).json()
        service.put("/v1/priors/lab", json={"fit": fit["id"]})
        # Real ids, or nearly every request would end at a 404. The fit is published, which keeps it from deletion.
        known = {"fit_id": fit["id"], "dataset_id": fit["dataset"], "source": "lab", "name": "lab", "item": "item 0001"}
        lines = [f'"path.{name}" = "{value}"' for name, value in known.items()] + ['"query.force" = "false"']
        for config, examples in (("[parameters]\n" + "\n".join(lines), 15), ("", 3)):
            (tmp_path / "schemathesis.toml").write_text(config)
            options = ["--checks", CHECKS, "--max-examples", str(examples), "--phases", "fuzzing", "--seed", "1"]
            command = [sys.executable, "-m", "schemathesis.cli", "run", f"{service.url}/openapi.json", *options]
            run = subprocess.run(
                [*command, "--generation-database", "none"], cwd=tmp_path, capture_output=True, text=True
            )
            assert run.returncode == 0, run.stdout[-6000:] + run.stderr[-2000:]
            assert "passed" in run.stdout
        assert "unexpected error" not in service.log


@pytest.mark.browser
@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_docs_page_starts_a_fit_from_files_alone(service):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{service.url}/docs/")
        call = page.locator(".opblock-post", has=page.locator('[data-path="/v1/fits"]'))
        call.locator(".opblock-summary-control").click()
        call.get_by_role("button", name="Try it out").click()
        call.get_by_label("Request content type").select_option("multipart/form-data")
        for field, (name, content) in study_files(small_study(41)).items():
            chooser = call.locator(f'tr[data-property-name="{field}"] input[type=file]')
            chooser.set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})
        with page.expect_response(f"{service.url}/v1/fits") as answered:
            call.get_by_role("button", name="Execute").click()
        assert answered.value.status == 202, answered.value.text()

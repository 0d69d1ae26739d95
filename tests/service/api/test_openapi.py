"""Schemathesis, on our own OpenAPI document: no 500, and no answer outside the schema."""

import subprocess
import sys

from harness.running import Service, small_study

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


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

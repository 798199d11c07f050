"""Requests that are generated from the OpenAPI description cause no server error."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.server_process import ServerProcess


@pytest.mark.long
def test_schemathesis_finds_no_server_error(tmp_path):
    with ServerProcess(tmp_path) as live_server:
        live_server.reset_scene()
        live_server.click_parts()
        live_server.wait_for_trial(live_server.start_trial())
        command = [
            Path(sys.executable).with_name("schemathesis"),
            "run",
            f"{live_server.url}/openapi.json",
        ]
        command += ["--header", f"Authorization: Bearer {live_server.token}", "--seed", "0"]
        command += ["--checks", "not_a_server_error", "--max-examples", "25"]
        command += ["--phases", "coverage,fuzzing", "--request-timeout", "120"]
        try:
            process = subprocess.run(
                command, cwd=tmp_path, env=os.environ | {"NO_PROXY": "127.0.0.1"}
            )
        finally:
            live_server.request_json("POST", "stop")
            for job in live_server.request_json("GET", "jobs"):
                live_server.client.post(f"/api/jobs/{job['id']}/cancel")
    assert process.returncode == 0 and "Traceback" not in live_server.log_path.read_text()

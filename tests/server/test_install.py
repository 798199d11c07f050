"""An installation from a wheel or from git runs a trial without access to the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.server_process import ServerProcess

ROOT = Path(__file__).parents[2]


@pytest.mark.long
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_serves_its_page_and_runs_a_trial(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    subprocess.run([sys.executable, "-m", "venv", "venv"], check=True)
    pip, requirement = tmp_path / "venv/bin/pip", f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([pip, "wheel", "--no-deps", ROOT], check=True)
        (requirement,) = tmp_path.glob("*.whl")
        search_path = os.environ["PATH"].split(os.pathsep)
        path_without_node = [
            directory for directory in search_path if not shutil.which("node", path=directory)
        ]
        monkeypatch.setenv("PATH", os.pathsep.join(path_without_node))
    constraint_options = ["--constraint", ROOT / "constraints.txt"]
    subprocess.run(
        [pip, "install", "--quiet", "--no-compile", *constraint_options, requirement], check=True
    )
    monkeypatch.setattr(
        "tests.support.server_process.PEGBOARD_EXECUTABLE", str(pip.with_name("pegboard"))
    )
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True)[:7]
    assert f"+{commit}" in subprocess.check_output(
        [pip.with_name("pegboard"), "--version"], text=True
    )
    with ServerProcess(tmp_path) as live_server:
        assert '<div id="root">' in live_server.client.get("/").text
        live_server.reset_scene("ellipse-small", 3)
        live_server.click_parts()
        assert live_server.wait_for_trial(live_server.start_trial())["outcome"] == "success"
        assert "Insertion results" in live_server.client.get("/api/exports/report.html").text
    shutil.rmtree(tmp_path / "venv")

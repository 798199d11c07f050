"""The manual's Python examples run as they are written."""

import re
from pathlib import Path

import pytest

DOCS_DIRECTORY = Path(__file__).parents[2] / "docs"


def test_the_script_examples_run_in_sequence(live_server, tmp_path, monkeypatch):
    live_server.reset_scene()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PEGBOARD_TOKEN", live_server.token)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    examples = {
        page.name: re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
        for page in DOCS_DIRECTORY.glob("*.md")
    }
    # The example in extending.md is a package, which the study tests install and train with.
    assert {name for name, blocks in examples.items() if blocks} == {"scripts.md", "extending.md"}
    namespace = {}
    for block in examples["scripts.md"]:
        exec(block.replace("http://127.0.0.1:8000", live_server.url), namespace)
    assert namespace["trial"].outcome == "success" and namespace["campaign"].state == "done"
    assert namespace["rerun"].largest_difference == 0
    assert "point-cloud" in (tmp_path / "report.html").read_text()
    assert namespace["depths_m"][-1] == pytest.approx(namespace["trial"].depth)
    assert namespace["mask"].tolist() == [[False, True, True], [False, False, False]]

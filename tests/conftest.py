"""Fixtures and collection hooks for all tests."""

import tomllib
from pathlib import Path

import pytest

from tests.support.server_process import ServerProcess


@pytest.fixture(scope="session")
def live_server(tmp_path_factory):
    """One `ServerProcess`, shared by the whole session.

    A test that uses it is marked `live`, and should begin with `live_server.reset_scene()`.
    """
    with ServerProcess(tmp_path_factory.mktemp("live_server")) as server:
        yield server


@pytest.fixture
def install_example(tmp_path, monkeypatch):
    """Return a function that registers an example package's entry points in this process."""

    def install(name):
        example_directory = Path(__file__).parents[1] / "examples" / name
        project = tomllib.loads((example_directory / "pyproject.toml").read_text())["project"]
        dist_info, lines = tmp_path / "site" / "example-0.dist-info", []
        dist_info.mkdir(parents=True)
        (dist_info / "METADATA").write_text(f"Name: {project['name']}")
        for group, entry_points in project["entry-points"].items():
            lines += [f"[{group}]", *(" = ".join(item) for item in entry_points.items())]
        (dist_info / "entry_points.txt").write_text("\n".join(lines))
        for directory in (dist_info.parent, example_directory):
            monkeypatch.syspath_prepend(directory)

    return install


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "live_server" in item.fixturenames:
            item.add_marker("live")

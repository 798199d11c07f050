"""The version string, and the outputs that carry it."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from policy_runtime.version import COMMIT_PATH, get_version, read_commit
from server.cli import main
from sim_trainer.learning.config import TrainConfig
from sim_trainer.learning.run_directory import SETTINGS_FILE, VERSIONS_FILE, claim_directory

ROOT = Path(__file__).parents[2]


def run_git(directory, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=directory, text=True)


def test_the_commit_comes_from_the_checkout_or_the_distribution(tmp_path):
    run_git(tmp_path, "init", "--quiet")
    assert read_commit(tmp_path) == "unknown"
    (tmp_path / "tracked").write_text("1")
    run_git(tmp_path, "add", ".")
    run_git(tmp_path, "commit", "--quiet", "--message", "Add a file")
    commit = run_git(tmp_path, "rev-parse", "HEAD")[:7]
    (tmp_path / "untracked").touch()
    assert read_commit(tmp_path) == commit
    (tmp_path / "tracked").write_text("22")
    assert read_commit(tmp_path) == f"{commit}.dirty"

    # A virtual environment inside an unrelated repository.
    site_packages = tmp_path / "site-packages"
    (site_packages / COMMIT_PATH).parent.mkdir(parents=True)
    assert read_commit(site_packages) == "unknown"
    (site_packages / COMMIT_PATH).write_text("0123abc")
    assert read_commit(site_packages) == "0123abc"


def test_the_version_option_prints_the_package_version_and_commit(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["pegboard", "--version"])
    with pytest.raises(SystemExit, match="0"):
        main()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert capsys.readouterr().out == f"pegboard {get_version()}\n"
    assert get_version().startswith(f"{project['version']}+")


def test_a_run_directory_lists_each_version_that_wrote_to_it(tmp_path):
    claim_directory(tmp_path, SETTINGS_FILE, TrainConfig()).close()
    assert (tmp_path / VERSIONS_FILE).read_text() == f"{get_version()}\n"
    (tmp_path / VERSIONS_FILE).write_text("0.0.1+0123abc\n")
    for _ in range(2):
        claim_directory(tmp_path, SETTINGS_FILE, TrainConfig()).close()
    assert (tmp_path / VERSIONS_FILE).read_text().split() == ["0.0.1+0123abc", get_version()]

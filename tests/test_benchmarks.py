"""Every benchmark runs at its tiny size, and reports a ratio only if it ran its baseline."""

import importlib
import json
import math
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.__main__ import BENCHMARK_NAMES
from benchmarks.report import build_comparison_report
from benchmarks.session import BenchmarkSession

REPOSITORY_ROOT = Path(__file__).parents[1]
LIVE_NAMES = ("stream", "stop", "start", "interfaces", "history", "loop", "finetune", "soak")
STEPPED_NAMES = [name for name in BENCHMARK_NAMES if name not in LIVE_NAMES]
COMPARISON_NAMES = {"segment", "track", "sam2_tracker", "policy"}
"""Those that run both sides at the tiny size. `stream` does so only at its full size."""


def check_report(name, report):
    assert math.isfinite(report["ours"]) and report["ours"] > 0, name
    assert report["unit"] and report["baseline_source"], name
    if name in COMPARISON_NAMES:
        quotient = report["ours"] / report["baseline"]
        expected_ratio = quotient if report["unit"] == "Hz" else 1 / quotient
        assert report["ratio"] == pytest.approx(expected_ratio, rel=0.01), name
    else:
        assert report["ratio"] is None, name


def test_every_benchmark_module_is_listed():
    paths = (REPOSITORY_ROOT / "benchmarks").glob("*.py")
    names = {path.stem for path in paths if "\ndef run_benchmark(" in path.read_text()}
    assert names == set(BENCHMARK_NAMES)


@pytest.mark.parametrize(("higher_is_better", "expected_ratio"), [(True, 4), (False, 0.25)])
def test_ratio_is_above_one_if_pegboard_is_ahead(higher_is_better, expected_ratio):
    report = build_comparison_report(
        8.0, 2.0, "x", baseline_source="y", higher_is_better=higher_is_better
    )
    assert report["ratio"] == expected_ratio


@pytest.mark.parametrize("name", STEPPED_NAMES)
def test_stepped_benchmark_runs_at_tiny_size(name):
    with BenchmarkSession(is_tiny=True) as session:
        report = importlib.import_module(f"benchmarks.{name}").run_benchmark(session)
    check_report(name, json.loads(json.dumps(report)))


@pytest.mark.live
def test_live_benchmarks_run_at_tiny_size():
    """They share one server, in a subprocess so that its Playwright is separate from pytest's."""
    command = [sys.executable, "-m", "benchmarks", "--tiny", *LIVE_NAMES]
    output = subprocess.check_output(command, cwd=REPOSITORY_ROOT, text=True, timeout=900)
    reports = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
    assert [report["name"] for report in reports] == list(LIVE_NAMES)
    assert json.loads(output.splitlines()[-1]) == reports[-1]
    for report in reports:
        assert report["tiny"]
        check_report(report["name"], report)


@pytest.mark.long
def test_viser_baseline_sends_frames():
    from benchmarks import stream

    cpu_percent, viewers = stream.measure_viser(stream.render_sensor_frames(2), stream.TINY_SIZE)
    assert cpu_percent > 0 and all(viewer.byte_count > 0 for viewer in viewers)

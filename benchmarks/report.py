"""A benchmark's JSON report. It has a `ratio` only if both sides ran the same work."""

from typing import Any

import numpy as np

Report = dict[str, Any]


def build_comparison_report(
    ours: float,
    baseline: float,
    unit: str,
    *,
    baseline_source: str,
    higher_is_better: bool,
    **details: Any,
) -> Report:
    """Report two figures that this run measured on the same work.

    `ratio` is above 1 if Pegboard is ahead.
    """
    ratio = ours / baseline if higher_is_better else baseline / ours
    return _build_report(ours, baseline, unit, ratio, baseline_source, details)


def build_reference_report(
    ours: float, reference: float | None, unit: str, *, baseline_source: str, **details: Any
) -> Report:
    """Report a figure beside a target or a quoted value that was not measured; `ratio` is null."""
    return _build_report(ours, reference, unit, None, baseline_source, details)


def _build_report(
    ours: float,
    baseline: float | None,
    unit: str,
    ratio: float | None,
    baseline_source: str,
    details: dict[str, Any],
) -> Report:
    report = {"ours": ours, "baseline": baseline, "unit": unit, "ratio": ratio}
    return _round_floats(report | {"baseline_source": baseline_source} | details)


def _round_floats(value: Any) -> Any:
    """Round to four significant digits, also inside nested dictionaries."""
    if isinstance(value, dict):
        return {key: _round_floats(item) for key, item in value.items()}
    return float(f"{value:.4g}") if isinstance(value, float | np.floating) else value

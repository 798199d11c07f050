"""Renders a study's results as an HTML report with the paper's figures and table."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np
from plotly.graph_objects import Figure

from policy_runtime.policy.manifest import CameraPlacement, Score, describe_trials
from policy_runtime.utils.atomic_files import write_atomic
from sim_trainer.evaluation.statistics import (
    compute_p_value,
    compute_wilson_interval,
    format_percent,
)
from sim_trainer.reports import render_rate_chart, render_report
from sim_trainer.study import paper
from sim_trainer.study.plan import COMPARED_VARIANTS, TABLE_VARIANTS, EvaluationKind
from sim_trainer.study.results import Measurement, StudyResults, sum_scores

_LABELS_AND_COLOURS = {
    "teacher": ("Teacher", "#555e6b"),
    "pose": ("EE pose only", "#cc79a7"),
    "tactile": ("Tactile only", "#e69f00"),
    "depth": ("Segmented depth", "#56b4e9"),
    "point-cloud": ("Point cloud", "#0072b2"),
    "visuotactile": ("Visuotactile", "#009e73"),
    "raw-touch": ("Visuotactile, no differencing or augmentation", "#d55e00"),
}
_SWEEP_AXIS_TITLES: dict[EvaluationKind, str] = {
    "noise": "Noise on each point (σ, mm)",
    "occlusion": "Occluded fraction of part and socket",
}
_SIGNIFICANCE_LEVEL = 0.05


@dataclass(frozen=True)
class TouchComparison:
    """The point-cloud student against the visuotactile student, summed over seeds."""

    label: str
    without_touch: Score
    with_touch: Score

    @property
    def failure_counts(self) -> tuple[int, int]:
        """Without touch, then with touch."""
        return (
            self.without_touch.episodes - self.without_touch.successes,
            self.with_touch.episodes - self.with_touch.successes,
        )

    @property
    def p_value(self) -> float:
        first, second = self.without_touch, self.with_touch
        return compute_p_value(first.successes, first.episodes, second.successes, second.episodes)

    @property
    def conclusion(self) -> str:
        failures_without, failures_with = self.failure_counts
        if self.p_value >= _SIGNIFICANCE_LEVEL:
            return "No difference is shown"
        if failures_with > failures_without:
            return "Touch adds failures"
        if 2 * failures_with <= failures_without:
            return "Touch halves the failures"
        return "Touch helps, by under half"


def write_report(results: StudyResults, path: Path) -> None:
    config, only = results.config, results.config.only
    camera = CameraPlacement.model_validate(config.sensors.model_dump())
    sweep_kinds = list(_SWEEP_AXIS_TITLES) if only in ("all", "figure-6") else []
    page = render_report(
        Path(__file__).with_name("report.html"),
        results=results,
        config=config,
        trials=describe_trials(camera, config.clearance_mm),
        format_percent=format_percent,
        compute_wilson_interval=compute_wilson_interval,
        modalities=_build_modality_section(results) if only in ("all", "figure-5") else None,
        sweeps=[_build_sweep_section(results, kind) for kind in sweep_kinds],
        table=_build_table_section(results) if only in ("all", "table-1") else None,
    )
    write_atomic(path, page.encode())


def build_touch_comparison(
    results: StudyResults, label: str, kind: EvaluationKind, levels: list[float]
) -> TouchComparison:
    """Compare the two variants over all measurements of `kind` at any of `levels`."""
    without_touch, with_touch = (
        sum_scores(
            measurement.score
            for level in levels
            for measurement in results.select_measurements(variant, kind, level)
        )
        for variant in COMPARED_VARIANTS
    )
    return TouchComparison(label, without_touch, with_touch)


def _build_modality_section(results: StudyResults) -> dict[str, Any]:
    """Figure 5: each variant's learning curve and final score."""
    config, figure, rows = results.config.student, Figure(), []
    steps_per_round = cast(int, config.scenes) * config.horizon
    for variant, (label, _) in _LABELS_AND_COLOURS.items():
        finals = results.select_measurements(variant, "final")
        points = {
            rounds * steps_per_round: results.select_measurements(variant, "snapshot", rounds)
            for rounds in config.snapshot_rounds
        }
        if variant == "teacher":
            points = {0: finals}
        _add_curve(figure, variant, {**points, config.rounds * steps_per_round: finals})
        minutes = [results.minutes.get(f"{variant}-{final.seed}") for final in finals]
        rows.append(_build_row(label, finals) | {"minutes": list(filter(None, minutes))})
    own_gel = results.select_measurements("raw-touch", "own-gel")
    rows.append(_build_row("The same, on the gel it trained with", own_gel) | {"minutes": []})
    return {
        "chart": render_rate_chart(figure.update_xaxes(title="Simulated steps of training")),
        "rows": rows,
        "comparison": build_touch_comparison(results, "Standard trial", "final", [0]),
    }


def _build_sweep_section(results: StudyResults, kind: EvaluationKind) -> dict[str, Any]:
    """One half of Figure 6: the success rate against noise or occlusion."""
    measurements = results.select_measurements(COMPARED_VARIANTS[0], kind)
    levels, figure = sorted({measurement.level for measurement in measurements}), Figure()
    for variant in COMPARED_VARIANTS:
        points = {level: results.select_measurements(variant, kind, level) for level in levels}
        _add_curve(figure, variant, points)
    rows = [build_touch_comparison(results, f"{level:g}", kind, [level]) for level in levels]
    if len(nonzero_levels := [level for level in levels if level]) > 1:
        rows.append(build_touch_comparison(results, "All above 0", kind, nonzero_levels))
    title = _SWEEP_AXIS_TITLES[kind]
    chart = render_rate_chart(figure.update_xaxes(title=title))
    return {"axis": title, "chart": chart, "rows": rows}


def _build_table_section(results: StudyResults) -> dict[str, Any]:
    """Table I: simulated scores by part, each followed by the paper's real ones."""
    shipped = results.select_measurements("shipped", "final")
    parts, rows, simulated = list(shipped[0].parts), [], {"source": "Ours, simulated"}
    for variant in TABLE_VARIANTS:
        finals = results.select_measurements(variant, "final")
        rows.append(_build_row(_LABELS_AND_COLOURS[variant][0], finals) | simulated)
        paper_scores = {
            part: Score(episodes=paper.TRIAL_COUNT, successes=success_count)
            for part, success_count in paper.SUCCESS_COUNTS[variant].items()
            if part in parts
        }
        if paper_scores:
            score = sum_scores(paper_scores.values())
            rows.append(
                {"label": "", "source": "Paper, real", "parts": paper_scores, "score": score}
            )
    rows.append(_build_row("The shipped visuotactile policy", shipped) | simulated)
    return {"parts": parts, "rows": rows}


def _build_row(label: str, measurements: list[Measurement]) -> dict[str, Any]:
    """Summarise one measurement per seed: in total, by seed and by part."""
    seed_scores = [measurement.score for measurement in measurements]
    part_scores = {
        part: sum_scores(measurement.parts[part] for measurement in measurements)
        for part in measurements[0].parts
    }
    total = sum_scores(seed_scores)
    return {"label": label, "score": total, "seeds": seed_scores, "parts": part_scores}


def _add_curve(figure: Figure, variant: str, points: dict[Any, list[Measurement]]) -> None:
    """Plot the mean success rate over seeds at each x, with standard deviation error bars."""
    label, colour = _LABELS_AND_COLOURS[variant]
    rates = [[m.score.successes / m.score.episodes for m in seeds] for seeds in points.values()]
    figure.add_scatter(
        name=label,
        x=list(points),
        y=np.mean(rates, axis=1).tolist(),
        error_y={"array": np.std(rates, axis=1).tolist(), "visible": len(rates[0]) > 1},
        mode="lines" if variant == "teacher" else "lines+markers",
        line={"color": colour, "dash": "dash" if variant == "teacher" else "solid"},
    )

"""Export of trials and results as CSV, LaTeX and HTML. Users' text is escaped in each format."""

import csv
import html
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader
from plotly import graph_objects

from policy_runtime.version import get_version
from server.messages.results import Column, Results, Row, Table, Tally
from server.messages.trials import Filter
from server.storage.trial_schema import EXPORT_COLUMNS
from server.storage.trials import TrialRepository
from sim_trainer.reports import TEMPLATE_OPTIONS, render_rate_chart, render_report

_LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "×": r"$\times$",
        "–": "--",
        "\n": " ",
        "\r": " ",
    }
)
_TEMPLATE_DIRECTORY = Path(__file__).parent / "templates"
_RESULTS_COLUMNS = (
    *("simulated", "speed", "disturbed", "policy", "policy_digest", "part"),
    *("trials", "success", "failure", "stopped", "fault", "overruled", "provisional"),
    *("rate", "rate_low", "rate_high", "median_seconds", "spread", "part_digest"),
)
"""The columns of `results.csv`. Spreadsheets refer to them by position, so append new ones."""


def render_trials_csv(trials: TrialRepository, trial_filter: Filter) -> str:
    return _render_csv(EXPORT_COLUMNS, trials.list_export_rows(trial_filter))


def render_results_csv(results: Results) -> str:
    """Return one CSV row for each table, policy and part that has trials."""
    rows = [
        _build_results_row(table, row, column, tally)
        for table in results.tables
        for row in table.rows
        for column, tally in zip(table.columns, row.cells, strict=True)
        if tally
    ]
    return _render_csv(_RESULTS_COLUMNS, rows)


def render_latex(results: Results) -> str:
    # The template's delimiters contain no braces, which LaTeX needs. `finalize` escapes each value.
    environment = Environment(
        "<%", "%>", "<<", ">>", "<#", "#>",
        finalize=lambda value: str(value).translate(_LATEX_ESCAPES),
        loader=FileSystemLoader(_TEMPLATE_DIRECTORY),
        **TEMPLATE_OPTIONS,
    )  # fmt: skip
    return environment.get_template("results.tex").render(results=results, version=get_version())


def render_html_report(results: Results) -> str:
    """Return a self-contained HTML page with each table and its chart."""
    charts = [_render_chart(table) for table in results.tables]
    return render_report(
        _TEMPLATE_DIRECTORY / "report.html", results=results, charts=charts, version=get_version()
    )


def _build_results_row(table: Table, row: Row, column: Column, tally: Tally) -> tuple[object, ...]:
    """Return the values of `_RESULTS_COLUMNS`."""
    median_duration_s = tally.seconds and tally.seconds[1]
    return (
        *(int(table.simulated), table.speed, int(table.disturbed)),
        *(row.policy, row.digest, column.part),
        *(tally.trials, tally.success, tally.failure, tally.stopped, tally.fault),
        *(tally.overruled, tally.provisional),
        *(tally.rate, *tally.interval, median_duration_s, table.spread, column.digest),
    )


def _render_chart(table: Table) -> str:
    """Return the HTML of a bar chart of success rates, with their confidence intervals."""
    figure = graph_objects.Figure()
    for row in table.rows:
        tallies = {index: tally for index, tally in enumerate(row.cells) if tally}
        figure.add_bar(
            # Plotly interprets HTML tags in labels.
            name=html.escape(row.label, quote=False),
            x=list(tallies),
            y=[tally.rate for tally in tallies.values()],
            error_y={
                "array": [tally.interval[1] - tally.rate for tally in tallies.values()],
                "arrayminus": [tally.rate - tally.interval[0] for tally in tallies.values()],
                "thickness": 1,
            },
        )
    labels = [html.escape(column.label, quote=False) for column in table.columns]
    figure.update_xaxes(tickvals=list(range(len(labels))), ticktext=labels)
    return render_rate_chart(figure)


def _render_csv(column_names: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow([*column_names, "export_version"])
    writer.writerows([*map(_escape_formula, row), get_version()] for row in rows)
    return buffer.getvalue()


def _escape_formula(value: object) -> object:
    """Prefix an apostrophe to text that a spreadsheet would evaluate as a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value

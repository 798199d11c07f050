"""Self-contained HTML reports, with Plotly embedded."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from plotly.graph_objects import Figure
from plotly.offline import get_plotlyjs

TEMPLATE_OPTIONS: dict[str, Any] = {
    "undefined": StrictUndefined,
    "trim_blocks": True,
    "lstrip_blocks": True,
    "keep_trailing_newline": True,
}


def render_report(template: Path, **values: Any) -> str:
    """Render a Jinja `template` that extends `page.html`. `values` are HTML-escaped."""
    loader = FileSystemLoader([template.parent, Path(__file__).parent])
    environment = Environment(loader=loader, autoescape=True, **TEMPLATE_OPTIONS)
    return environment.get_template(template.name).render(values, plotly=get_plotlyjs())


def render_rate_chart(figure: Figure) -> str:
    """Return the HTML fragment for a figure whose y values are success rates from 0 to 1."""
    figure.update_layout(
        template="plotly_white",
        height=360,
        margin={"t": 10, "b": 10},
        showlegend=True,
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        yaxis={"title": "Success rate", "tickformat": ".0%", "range": [0, 1.02]},
    )
    return figure.to_html(full_html=False, include_plotlyjs=False, config={"displaylogo": False})

"""The charts and tables that say how good a summary is."""

from markupsafe import Markup

from explorer.methods.registry import METHODS
from explorer.summaries.base import Summary
from explorer.summaries.contract import Exhibit
from explorer.views.drawing import charts
from explorer.views.drawing.charts import Figure
from explorer.views.drawing.styles import CATEGORY_COLOURS
from explorer.views.html import render
from explorer.views.shapes import SummaryView


def details_and_charts(view: SummaryView) -> tuple[str, list[charts.Chart]]:
    plotted = [
        exhibit for exhibit in view.summary.exhibits if "plot" in exhibit and exhibit["rows"]
    ]
    drawn = [(e["title"], _exhibit_chart(e), 320) for e in plotted] + view.charts()
    return render("scores", summary=view.summary, details=view.score_details()), drawn


def _exhibit_chart(exhibit: Exhibit) -> Figure:
    (across, *names), (x, *lines) = exhibit["header"], zip(*exhibit["rows"], strict=True)
    traces = [
        charts.series(x, y, colour, name=charts.text(name, 60))
        for name, y, colour in zip(names, lines, CATEGORY_COLOURS, strict=False)
    ]
    return charts.figure(
        traces, charts.axes(charts.text(across, 60), charts.text(exhibit["caption"], 90))
    )


def beside_chance(summary: Summary, problem: str | None) -> Markup:
    """The score by chance or, until it is known, a button that asks for it."""
    method = METHODS.get(summary.method)
    score = summary.all_headlines()[1] if summary.inquiry.chance else None
    return render("chance", score=score, problem=problem) if method and method.ratio else Markup()


def metric_table(summary: Summary) -> Markup:
    rows = [
        (name, f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:.5g}")
        for name, value in summary.metrics.items()
    ]
    return render("table", header=("Name in saved files", "Value"), rows=rows)

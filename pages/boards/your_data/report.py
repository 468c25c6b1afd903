"""The screen's verdict and charts as one HTML file, which holds Plotly and fetches nothing."""

from __future__ import annotations

import base64
import hashlib
from importlib.resources import files
from typing import TYPE_CHECKING

from pages.boards.kit import cache
from pages.boards.kit.items import Chart, encode
from pages.boards.kit.text import in_html
from pages.boards.your_data import errors, features, threshold, words
from pages.boards.your_data.job import Job
from pages.boards.your_data.settings import Settings, decided

if TYPE_CHECKING:
    from lrcore.tables.analysis.result import Analysis


def page(result: Analysis) -> str:
    """The report of a result from the library: what /your_data would show of it."""
    job = Job(table=getattr(result, "data", None), result=result)
    stakes = {"costs": result.costs.items(), "decisions": result.arguments.get("decisions")}
    try:
        return of(Settings(upload=job).changed(threshold=result.threshold, **stakes))
    finally:
        cache.forget(job)


def of(now: Settings) -> str:
    result = decided(now.stakes)
    items = [*errors.section(now).stage]
    if threshold.possible(now):
        items += threshold.section(now).stage
    if now.job.table is not None:
        items += [features.importance(now.job), *errors.models(now.job)]
    charts = "".join(
        f"<section><h2>{in_html(chart.title)}</h2><p>{in_html(chart.about)}</p>"
        f'<figure data-figure="{in_html(encode(chart.figure).decode())}"></figure></section>'
        for chart in items
        if isinstance(chart, Chart)
    )
    first, *rest = result.verdict()
    matrix = "\n".join(result.evaluation.lines()) if result.evaluation else ""
    own = files(__package__)
    plotly = files("plotly") / "package_data" / "plotly.min.js"
    code = "\n".join(part.read_text("utf-8") for part in (plotly, own / "report.js"))
    return (
        (own / "report.html")
        .read_text("utf-8")
        .format(
            digest=base64.b64encode(hashlib.sha256(code.encode()).digest()).decode(),
            style=(own / "report.css").read_text("utf-8"),
            title=in_html(result.table.name),
            heading=in_html(result.heading()),
            verdict=words.listing(first, rest),
            charts=charts,
            notes=words.listing("Notes", result.notes) if result.notes else "",
            matrix=in_html(matrix),
            script=in_html(result.script()),
            code=code,
        )
    )

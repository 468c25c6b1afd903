"""What can be taken away, under the costs and the threshold on screen."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pages.boards.kit.items import Button, Code, Download, Item, Note
from pages.boards.kit.text import in_html
from pages.boards.your_data.job import current
from pages.boards.your_data.settings import Settings, decided

if TYPE_CHECKING:
    import pandas as pd


def predictions(now: Settings) -> Callable[[str], bytes]:
    """Writes the second file with its predictions, or else the table's own rows, by suffix."""
    from lrcore.tables import to_bytes

    # The job keeps this function, which must not keep the job: the pair would outlive the file.
    second, of_scores = current().second, current().table is None
    result: Any = decided(now.stakes)

    def frame() -> pd.DataFrame:
        if second and second.table:
            return result.predict(second.scored or second.table, now.each)[0]
        return result.predictions(now.each) if of_scores else result.held_out(now.each)

    return lambda suffix: to_bytes(frame(), suffix)


def tool(now: Settings) -> list[Item]:
    job, result, write = current(), decided(now.stakes), predictions(now)
    assert job.to_label is not None
    about = f"Every row of {in_html(job.to_label.name)} as it came, with the decisions on screen."
    files: list[Item] = [
        Download("csv", "Download CSV", "predictions.csv", lambda: write(".csv"), span=0),
        Download("xlsx", "Download for Excel", "predictions.xlsx", lambda: write(".xlsx"), span=0),
    ]
    if job.is_large:
        files, about = [], f"{about} They are many, so “Download CSV” is at the top of the page."
    return [
        *files,
        Button("each", "One probability a class", not now.each, pressed=now.each, span=0),
        Download("report", "Report as HTML", "report.html", result.report, span=0),
        Note("download-about", about),
        Code("script", "Copy as Python", result.script(), help="Run it beside your file."),
    ]

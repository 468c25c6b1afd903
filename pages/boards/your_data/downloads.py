"""What can be taken away, under the costs and the threshold on screen."""

from functools import partial

from pages.boards.kit.items import Button, Code, Download, Item, Note
from pages.boards.kit.text import in_html
from pages.boards.your_data import report
from pages.boards.your_data.settings import Settings, decided


def tool(now: Settings) -> list[Item]:
    job = now.job
    result = decided(now.stakes)
    files: list[Item] = []
    if job.to_label is None:
        about = "The second file was refused. Mend it, or forget it to get the first file's rows."
    elif job.is_large:
        about = "The rows are many, so “Download CSV” is at the top of the page."
    else:
        about = f"Every row of {job.to_label.name} as it came, with the decisions on screen."
        for suffix, label in (("csv", "Download CSV"), ("xlsx", "Download for Excel")):
            write = partial(job.predictions, result, now.each, f".{suffix}")
            files.append(Download(suffix, label, f"predictions.{suffix}", write, span=0))
    return [
        *files,
        Button("each", "One probability a class", not now.each, pressed=now.each, span=0),
        Download("report", "Report as HTML", "report.html", partial(report.of, now), span=0),
        Note("download-about", in_html(about)),
        Code("script", "Copy as Python", result.script(), help="Run it beside your file."),
    ]

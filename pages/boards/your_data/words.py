"""What /your_data says before there is a result, and of one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from pages.boards.kit import markup
from pages.boards.kit.items import Note
from pages.boards.kit.text import counted, in_html, percent
from pages.boards.kit.theme import P
from pages.boards.your_data.figures import short
from pages.boards.your_data.job import Job, Second, on_page

if TYPE_CHECKING:
    from lrcore.tables.analysis.result import Analysis

_ROOM = 360  # letters of the verdict that fit beside the stage

WELCOME = """Upload a CSV, TSV, xlsx or Parquet file as you usually save it, or try a sample.

Only this browser tab sees the file. It is never written to disk or into a link, and is dropped two
minutes after the tab closes, or after an hour without use."""
FEATURES = """### A table of features
One row a case, and one column with its class. Numbers, categories, dates and gaps are all fine.

| age | smoker | site | outcome |
|---|---|---|---|
| 54 | no | north | well |
| 61 | yes | north | ill |
| 47 | | south | well |

&nbsp;

See both kinds of error on rows that the model has not seen. Say what a miss costs, ask why a row
was classed as it was, change its values, and label a second file."""
SCORES = """### A table of scores
One column a class, from any model: log-likelihoods or probabilities, at least partly labelled.

| speaker | word | yes | no |
|---|---|---|---|
| s1 | yes | −10.2 | −14.9 |
| s1 | no | −12.5 | −12.8 |
| s2 | | −9.7 | −8.1 |

&nbsp;

Get calibrated probabilities and a threshold for your costs. Where a speaker, device or site biases
the scores, correcting each group can cut the errors."""


def verdict(result: Analysis, sentences: Sequence[str], index: int) -> tuple[Note, Sequence[str]]:
    """As many of the sentences as fit, over the chief numbers; and the other sentences."""
    count = max(
        n for n in range(1, len(sentences) + 1) if n < 2 or len("".join(sentences[:n])) < _ROOM
    )
    first, *rest = (in_html(on_page(each)) for each in sentences[:count])
    tiles: list[tuple[str, str] | tuple[str, str, str]] = []
    if held := result.evaluation:
        tiles.append(("errors", percent(held.error.value, 1)))
        if held.counts[index]:
            name = f"of {short(result.classes[index], 12)} found"
            tiles.append((name, percent(held.recall[index], 1), P.colour))
        tiles += [("cost a row", f"{held.cost:.3g}")] * bool(result.costs)
    html = markup.verdict(f"<b>{first}</b> {' '.join(rest)}", *tiles)
    return Note("verdict", html, "verdict"), sentences[count:]


def on_costs(result: Analysis) -> str:
    costs = "; ".join(f"{short(name)}, {cost:g}" for name, cost in result.costs.items())
    return costs and f"What a miss costs, where not 1: {costs}."


def elsewhere(job: Job) -> str:
    if job.table is not None:
        return "The other pages now offer “Your table”. Each says if it cannot use a column."
    labelled = job.result and job.result.evaluation
    return "The experiments on Tournaments now offer these scores." if labelled else ""


def on_second(second: Second, result: Analysis, index: int) -> Note:
    said = "is being labelled…"
    if second.problem:
        said = f"is not labelled: {on_page(second.problem)}"
    elif second.scored:
        called = result.decisions(second.scored.scored)
        found, name = np.count_nonzero(called == index), short(result.classes[index], 30)
        said = f"is ready to download: {found:,} of {counted(len(called), 'row')} called {name}."
    return Note("second", f"<b>{in_html(short(second.name))}</b> {in_html(said)}", "lesson")


def notes(heading: str, lines: Sequence[str]) -> Note:
    points = "".join(f"<li>{in_html(on_page(each))}</li>" for each in lines if each)
    return Note("notes", f"<h3>{in_html(heading)}</h3><ul>{points}</ul>")

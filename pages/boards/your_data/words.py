"""What /your_data says before there is a result, and of one."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from pages.boards.kit import cache, markup
from pages.boards.kit.items import Note
from pages.boards.kit.text import counted, in_html, percent
from pages.boards.kit.theme import P
from pages.boards.your_data.figures import short
from pages.boards.your_data.job import Second, explained
from pages.boards.your_data.settings import Settings, decided

_ROOM = 330  # letters of the verdict that fit beside the stage

WELCOME = """Upload a CSV, TSV, xlsx or Parquet file as you usually save it, or try a sample.

Only this browser tab sees the file. It is never written to disk or into a link. It outlasts a
reload, and is dropped two minutes after the tab closes, or after an hour without use."""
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


@cache.remembered
def _sentences(stakes: Settings, second: Second | None) -> tuple[list[str], list[str]]:
    """The library's verdict: as many of its sentences as fit beside the stage, and the rest."""
    result: Any = decided(stakes)
    said = result.verdict(second.scored) if second else result.verdict()
    fitting = max(np.sum(np.cumsum([len(each) for each in said]) < _ROOM), 1)
    return said[:fitting], said[fitting:]


def _said(now: Settings) -> tuple[list[str], list[str]]:
    second = now.job.second
    return _sentences(now.stakes, second if second and second.scored else None)


def verdict(now: Settings) -> Note:
    """The first sentences, over the chief numbers."""
    result = decided(now.stakes)
    first, *rest = (in_html(explained(each)) for each in _said(now)[0])
    tiles: list[tuple[str, str] | tuple[str, str, str]] = []
    if held := result.evaluation:
        tiles.append(("errors", percent(held.error.value, 1)))
        if held.counts[now.class_i]:
            name = f"of {short(result.classes[now.class_i], 12)} found"
            tiles.append((name, percent(held.recall[now.class_i], 1), P.colour))
        if result.costs:
            tiles.append(("cost a row", f"{held.cost:.3g}"))
    return Note("verdict", markup.verdict(f"<b>{first}</b> {' '.join(rest)}", *tiles), "verdict")


def on_second(now: Settings) -> list[Note]:
    second = now.job.second
    if not second:
        return []
    said = f"is not labelled: {second.problem}" if second.problem else "is not labelled yet."
    if second.scored:
        result = decided(now.stakes)
        called = result.decisions(second.scored.scored)
        said = (
            f"is ready to download: {np.sum(called == now.class_i):,} of "
            f"{counted(len(called), 'row')} called {short(result.classes[now.class_i], 30)}."
        )
    return [Note("second", f"<b>{in_html(short(second.name))}</b> {in_html(said)}", "lesson")]


def notes(now: Settings, section: str) -> Note:
    """All that the side has no room for."""
    job = now.job
    first, rest = _said(now)
    lines = [*(() if section == "errors" else first), *rest, *job.analysis.notes]
    if job.second and job.second.scored:
        lines += [f"{job.second.name}: {explained(note)}" for note in job.second.scored.notes]
    if job.table is not None:
        lines.append("The other pages now offer “Your table”. Each says if it cannot use a column.")
    elif job.analysis.evaluation:
        lines.append("The experiments on Tournaments now offer these scores.")
    return Note("notes", listing(f"{job.name}: {job.analysis.heading()}", map(explained, lines)))


def listing(heading: str, lines: Iterable[str]) -> str:
    points = "".join(f"<li>{in_html(each)}</li>" for each in lines)
    return f"<h3>{in_html(heading)}</h3><ul>{points}</ul>"

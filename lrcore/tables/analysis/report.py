"""A result as one HTML file that holds all that it needs, and runs no script."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from lrcore.tables.analysis.evaluation import Evaluation
    from lrcore.tables.analysis.result import Analysis

_MOST_CLASSES = 30  # in a matrix; more are listed


def page(result: Analysis, more: Iterable[str] = ()) -> str:
    """The parts that every result has, with the cards in `more` after its charts."""
    lead, *rest = result.verdict()
    cards = [f'<section class="wide verdict"><p>{escape(lead)}</p>{_list(rest)}</section>']
    if held := result.evaluation:
        cards.append(_confusion(held))
        if held.counts[result.focus] and result.scored.calibrated[result.labels >= 0].any():
            cards += _curves(held, result.focus)
    cards += more
    if result.notes:
        cards.append(card("Notes", "", _list(result.notes), wide=True))
    code = f"<pre>{escape(result.script())}</pre>"
    cards.append(card("The same in Python", "", code, wide=True))
    title = escape(result.table.name)
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">"
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<link rel="icon" href="data:,"><title>{title}: lrcore report</title>'
        f"<style>{files(__package__).joinpath('report.css').read_text('utf-8')}</style>"
        f"<header><h1>{title}</h1><p>{escape(result.heading())}</p></header>"
        f"<main>{''.join(cards)}</main></html>\n"
    )


def card(title: str, about: str, html: str, wide: bool = False) -> str:
    return (
        f'<section tabindex="0" class="{"wide" * wide}"><h2>{escape(title)}</h2>'
        f'<p class="about">{escape(about)}</p>{html}</section>'
    )


def bars(rows: Sequence[tuple[str, float, str]]) -> str:
    """A bar for each name, length and figure."""
    longest = max((length for _, length, _ in rows), default=0) or 1
    cells = (
        f'<tr><th>{escape(name)}</th><td><i style="width:{length / longest:.1%}"></i></td>'
        f"<td>{escape(figure)}</td></tr>"
        for name, length, figure in rows
    )
    return f'<table class="bars">{"".join(cells)}</table>'


def _list(lines: Iterable[str]) -> str:
    return f"<ul>{''.join(f'<li>{escape(line)}</li>' for line in lines)}</ul>"


def _confusion(held: Evaluation) -> str:
    title, size = "Both kinds of error", len(held.classes)
    if size > _MOST_CLASSES:
        order = [i for i in np.argsort(held.recall, kind="stable") if held.counts[i]]
        found = [(held.classes[i], held.recall[i], f"{held.recall[i]:.1%}") for i in order]
        return card(title, "The share of each class's held-out rows that were found.", bars(found))
    names = [escape(name) for name in held.classes]
    rows = ["<td></td>" + "".join(f"<th><span>{n}</span></th>" for n in [*names, "<b>recall</b>"])]
    for i, counts in enumerate(held.confusion):
        cells = "".join(
            f'<td class="{"right" if i == j else "wrong"}" '
            f'style="--share:{(count / max(held.counts[i], 1)) ** 0.5:.2f}">{count:,}</td>'
            if count
            else '<td class="none">0</td>'
            for j, count in enumerate(counts)
        )
        recall = f"{held.recall[i]:.1%}" if held.counts[i] else ""
        rows.append(f"<th>{names[i]}</th>{cells}<td><b>{recall}</b></td>")
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    about = "Held-out rows by true class (down) and predicted class (across)."
    html = f'<table class="matrix {"many" * (size > 6)}">{body}</table>'
    return card(title, about, html, wide=size > 4)


def _curves(held: Evaluation, index: int) -> list[str]:
    curve, name, bins = held.curve(index), held.classes[index], held.reliability()
    said, hits, rows = held.confusion[:, index].sum(), held.confusion[index, index], held.counts
    recall, share = held.recall[index], rows[index] / rows.sum()
    false_alarm = (said - hits) / (rows.sum() - rows[index])
    roc = _plot(
        ("false alarms", "recall"), curve.false_alarm, curve.recall, [(false_alarm, recall, 5)]
    )
    now = [(recall, hits / said, 5)] if said else []
    precision = _plot(("recall", "precision"), curve.recall, curve.precision, now, (share, share))
    sizes = 2.5 + 6 * np.sqrt(bins.rows / bins.rows.max())
    dots = zip(bins.stated, bins.observed, sizes, strict=True)
    reliability = _plot(("stated probability", "share right"), bins.stated, bins.observed, dots)
    return [
        card(f"ROC of {name}", f"AUC {curve.auc:.3f}. The dot is the decision made here.", roc),
        card(f"Precision of {name}", "The share of such predictions that are right.", precision),
        card("Do the probabilities come true?", f"The mean gap is {bins.error:.3f}.", reliability),
    ]


def _plot(
    axes: tuple[str, str],
    x: np.ndarray,
    y: np.ndarray,
    dots: Iterable[tuple[float, float, float]],
    guide: tuple[float, float] = (0, 1),
) -> str:
    """A line and dots in the unit square, over a dashed guide from one side to the other."""
    points = " ".join(f"{260 * a:.1f},{200 - 200 * b:.1f}" for a, b in zip(x, y, strict=True))
    grid = "".join(
        f'<path class="grid" d="M0 {200 - 200 * t}h260M{260 * t} 0v200"/>'
        f'<text x="{260 * t}" y="215">{t:.0%}</text>'
        f'<text x="-19" y="{204 - 200 * t}">{t:.0%}</text>'
        for t in (0, 0.25, 0.5, 0.75, 1)
    )
    marks = (
        f'<circle cx="{260 * a:.1f}" cy="{200 - 200 * b:.1f}" r="{r:.1f}"/>' for a, b, r in dots
    )
    return (
        f'<svg viewBox="-54 -12 332 250" role="img" aria-label="{axes[1]} against {axes[0]}">{grid}'
        f'<path class="guide" d="M0 {200 - 200 * guide[0]:.1f}L260 {200 - 200 * guide[1]:.1f}"/>'
        f'<polyline points="{points}"/>{"".join(marks)}<text x="130" y="233">{axes[0]}</text>'
        f'<text transform="rotate(-90)" x="-100" y="-42">{axes[1]}</text></svg>'
    )

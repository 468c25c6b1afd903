"""Each claim of the two papers, with the verdict that the core gives it."""

import json
from collections import Counter
from collections.abc import Sequence
from urllib.parse import urlencode

from pages.boards.claims import forests, gaussians, speech
from pages.boards.claims.verdicts import HOLDS, NOT_HERE, ONLY_WHEN, Case, Claim
from pages.boards.kit import cache, markup
from pages.boards.kit.items import Item, Note, Table
from pages.boards.kit.links import VERSION, Scenario
from pages.boards.kit.records import Name
from pages.boards.kit.screen import Board, Screen
from pages.boards.kit.text import in_html
from pages.boards.kit.theme import CHOW_LIU, CYCLE, Q, tint

PARTS = {
    "The correction, on Gaussian classes": gaussians.claims,
    "The correction, on speech": speech.claims,
    "Discriminative forests": forests.claims,
}
MARKS = {HOLDS: ("✓", CHOW_LIU.colour), ONLY_WHEN: ("◐", Q.colour), NOT_HERE: ("✗", CYCLE.colour)}
SYMBOLS = {
    HOLDS: "it held in every case that we tried.",
    ONLY_WHEN: "it held in the cases named, and not in the others that we tried.",
    NOT_HERE: "it failed here, or the gain was within chance. The first paper's own corpus is not "
    "public, so this does not refute its figures.",
    "An illustration": "the simulated words have their bias built in, so they are no evidence. "
    "They give a verdict only where nothing else can be tried.",
    "p": "the chance of so large a difference between two equally good methods, judged over "
    "speakers, or over seeds in a simulation. A gain counts when p is under 0.05.",
    "D": "the correction: half the difference between the two KL divergences of a pair of classes.",
    "Gate": "only easily confused pairs of classes are corrected. The paper does not say how many; "
    "2 admits more than 1.",
    "J and Ĵ": "the sum of those two divergences, and what a pair of forests captures of it.",
    "k": "the most edges that each forest may have.",
}


class Settings(Scenario, frozen=True):
    view = "claims"

    claim: Name = "wrong-models"  # the one whose evidence is beside the verdicts


def board(now: Settings) -> Board:
    slow_last = sorted(PARTS, key=lambda title: PARTS[title] is speech.claims)
    found = {title: cache.later(PARTS[title]) or [] for title in slow_last}
    parts = {title: found[title] for title in PARTS}
    claims = [claim for part in parts.values() for claim in part]
    chosen = next((claim for claim in claims if claim.name == now.claim), None)
    counts = Counter(claim.verdict for claim in claims)
    tiles = (
        (f"{sign} {name}", str(counts[name]), colour) for name, (sign, colour) in MARKS.items()
    )
    total = f"Of {len(claims)} claims{'' if all(parts.values()) else ' so far'}:"
    side = [
        Note("verdict", markup.verdict(total, *tiles), "verdict"),
        Note("evidence", _evidence(chosen) if chosen else "Choose a claim to see its evidence."),
    ]
    rows = '<col style="width:32%"><col><col style="width:15.5%">'
    rows += "".join(_part(now, title, part) for title, part in parts.items())
    below: list[Item] = [_cases(claims)] if claims else []
    return Board(side, [Note("claims", f"<table>{rows}</table>")], '"claims" 1fr / 1fr', below)


def query(case: Case) -> str:
    """The link to the setting that shows a case."""
    fields = {"v": VERSION} | case.setting
    return urlencode({n: x if isinstance(x, str) else json.dumps(x) for n, x in fields.items()})


def _part(now: Settings, title: str, claims: Sequence[Claim]) -> str:
    waiting = "" if claims else ": working…"
    rows = [f'<tr><th colspan="3"><b>{title}</b>{waiting}</th></tr>']
    for claim in claims:
        sign, colour = MARKS[claim.verdict]
        choose = markup.link(claim.statement, now.changed(claim=claim.name).to_link())
        if claim.name == now.claim:
            choose = f"<b>{choose}</b>"
        outcome = f"<b>{sign} {claim.verdict}</b> {in_html(claim.conditions)}"
        outcome += " (an illustration)" * claim.simulated
        shown = markup.link(claim.telling.figure, query(claim.telling))
        shade = f"background:{tint(colour, 0.16)}"
        rows.append(f'<tr><td>{choose}</td><td style="{shade}">{outcome}</td><td>{shown}</td></tr>')
    return "".join(rows)


def _evidence(claim: Claim) -> str:
    cases = "".join(
        f"<p><b>{_outcome(case)}</b> when {markup.link(case.when, query(case))}"
        f"<br><small>{in_html(case.figure)} {in_html(case.detail)}</small></p>"
        for case in claim.cases
    )
    basis = f"<p><small>{claim.place}. {in_html(claim.basis)}.</small></p>"
    return f"<h2>{in_html(claim.statement)}</h2>{basis}{cases}"


def _outcome(case: Case) -> str:
    return "✓ Yes" if case.holds else "✗ No"


def _cases(claims: Sequence[Claim]) -> Table:
    cases = [(claim, case) for claim in claims for case in claim.cases]
    columns = {
        "Claim": [claim.statement for claim, _ in cases],
        "When": [case.when for _, case in cases],
        "Holds": [_outcome(case) for _, case in cases],
        "Evidence": [f"{case.figure} {case.detail}" for _, case in cases],
    }
    about = "Click a row to open the setting that shows it."
    return Table("go", "Every case tried", columns, about, values=[query(x) for _, x in cases])


SCREEN = Screen(
    Settings,
    "The claims, checked",
    "Do the two papers' claims hold? Each verdict is computed. Choose a claim for its evidence, "
    "or a number for the setting that shows it.",
    board,
    symbols=SYMBOLS,
)

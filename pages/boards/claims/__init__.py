"""Each claim of the two papers, with the verdict that the core gives it."""

from collections import Counter
from collections.abc import Sequence

from pages.boards.claims import forests, gaussians, real_data
from pages.boards.claims.verdicts import HOLDS, NOT_HERE, ONLY_WHEN, Case, Claim
from pages.boards.kit import cache, markup
from pages.boards.kit.items import Note
from pages.boards.kit.links import Scenario
from pages.boards.kit.records import Name
from pages.boards.kit.screen import Board, Screen
from pages.boards.kit.text import in_html
from pages.boards.kit.theme import CHOW_LIU, CYCLE, MUTED, Q, tint

PARTS = {"gaussians": gaussians, "data": real_data, "forests": forests}
MARKS = {HOLDS: ("✓", CHOW_LIU.colour), ONLY_WHEN: ("◐", Q.colour), NOT_HERE: ("✗", CYCLE.colour)}
MEANINGS = {
    HOLDS: "it held in every case that we tried.",
    ONLY_WHEN: "it held in the cases named, and not in the others that we tried.",
    NOT_HERE: "it failed here, or the gain was within chance. The first paper's own corpus is not "
    "public, so this does not refute its figures.",
}
SYMBOLS = MEANINGS | {
    "p": "the chance of so large a difference between two equally good methods, judged over "
    "speakers, or else over rows. A gain counts when p is under 0.05.",
    "Split": "one choice of the digits that are held out. A case holds if most of its splits do.",
    "D": "the correction: half the difference between the two KL divergences of a pair of classes.",
    "Gate": "only easily confused pairs of classes are corrected. The paper does not say how many; "
    "2 admits more than 1.",
    "J and Ĵ": "the sum of those two divergences, and what a pair of forests captures of it.",
    "k": "the most edges that each forest may have.",
}
# A row's cells lie side by side where there is room, and one above another on a phone.
_ROW = f"display:flex;flex-wrap:wrap;border-top:1px solid {tint(MUTED, 0.25)}"
_CELL = "flex:1 1 13rem;padding:.4rem .6rem"


class Settings(Scenario, frozen=True):
    view = "claims"

    claim: Name = "wrong-models"  # the one whose evidence is unfolded


def board(now: Settings) -> Board:
    found = {part: cache.later(PARTS[part].claims) or [] for part in PARTS}
    claims = [claim for each in found.values() for claim in each]
    counts = Counter(claim.verdict for claim in claims)
    tiles = ((f"{sign} {x}", str(counts[x]), colour) for x, (sign, colour) in MARKS.items())
    total = f"Of {len(claims)} claims{'' if all(found.values()) else ' so far'}:"
    legend = "".join(f"<p><b>{MARKS[x][0]} {x}:</b> {said}</p>" for x, said in MEANINGS.items())
    side = [Note("verdict", markup.verdict(total, *tiles), "verdict"), Note("evidence", legend)]
    rows = "".join(_part(now, part, each) for part, each in found.items())
    return Board(side, [Note("claims", rows)], '"claims" 1fr / 1fr')


def query(part: str, claim: Claim, case: Case) -> str:
    """The link to the setting that shows a case. `card` reads its field `cited`."""
    cited = f"{part}:{claim.name}:{claim.cases.index(case)}"
    return Settings().link_of(case.shown.setting | {"cited": cited})


def card(cited: str) -> str:
    """What heads the page that a claim's link opens: the claim, this case, and the mean."""
    part = cited.partition(":")[0]
    claims = cache.later(PARTS[part].claims) if part in PARTS else []
    if claims is None:
        return "<small>Evidence for a claim of the papers</small>"
    for claim in claims:
        for place, case in enumerate(claim.cases):
            if cited == f"{part}:{claim.name}:{place}":
                back = markup.link("‹ All claims", Settings(claim=claim.name).to_link())
                heading = f"<small>{back} · {PARTS[part].TITLE}</small><h2>{claim.statement}</h2>"
                return f"{heading}<p>{_outcome(case)} when {case.when}.</p>{_numbers(case)}"
    raise ValueError("the link cites no claim that is known here")


def _numbers(case: Case) -> str:
    shown, written = case.shown, case.quantity.written
    here = f"<b>{written(shown.numbers)}</b>"
    if shown.remark:
        here += f" ({in_html(shown.remark)})"
    if case.tried == 1:
        return f"<p>{case.quantity.name}: {here}.</p>"
    return (
        f"<p>{case.quantity.name}<br>This {case.unit}: {here}<br>"
        f"Mean of {case.tried}: <b>{written(case.mean)}</b>; it {case.tally}.</p>"
    )


def _part(now: Settings, part: str, claims: Sequence[Claim]) -> str:
    title = PARTS[part].TITLE + ("" if claims else ": no result yet")
    rows = [f'<h3 style="{_CELL};margin-top:.6rem">{title}</h3>']
    for claim in claims:
        is_open = claim.name == now.claim
        sign, colour = MARKS[claim.verdict]
        toggled = now.changed(claim="" if is_open else claim.name).to_link()
        figures = (
            f"{'✓' if case.holds else '✗'} {markup.link(_gist(case), query(part, claim, case))}"
            for case in claim.telling
        )
        rows.append(
            f'<div style="{_ROW}"><div style="{_CELL}">{"▾" if is_open else "▸"} '
            f"{markup.link(claim.statement, toggled)}</div>"
            f'<div style="{_CELL};background:{tint(colour, 0.16)}">'
            f"<b>{sign} {claim.verdict}</b> {claim.conditions}</div>"
            f'<div style="{_CELL}"><small>{"<br>".join(figures)}</small></div></div>'
        )
        if is_open:
            rows.append(_evidence(part, claim))
    return "".join(rows)


def _gist(case: Case) -> str:
    """A row's few words: a case's errors, if it has any, and how often it fails."""
    figure = case.quantity.written(case.mean)
    if case.tried == 1:
        return figure
    return f"mean {figure}, {case.tally}" if case.quantity.in_percent else case.tally


def _evidence(part: str, claim: Claim) -> str:
    cases = "".join(
        f'<div style="{_CELL};flex-basis:22rem">{_outcome(case)} when '
        f"{markup.link(case.when, query(part, claim, case))}<small>{_numbers(case)}</small></div>"
        for case in claim.cases
    )
    basis = f'<div style="{_CELL};flex-basis:100%">{claim.basis}.</div>'
    return f'<div style="{_ROW};background:{tint(MUTED, 0.1)}">{basis}{cases}</div>'


def _outcome(case: Case) -> str:
    return "<b>✓ Yes</b>" if case.holds else "<b>✗ No</b>"


SCREEN = Screen(
    Settings,
    "The claims, checked",
    "Do the two papers' claims hold? Each verdict is computed. Choose a claim for its evidence, "
    "or a number for the setting that shows it.",
    board,
    symbols=SYMBOLS,
)

import html
import json
import re

import numpy as np
import pytest
from scipy import stats

from lrcore import kl_correction
from lrcore.classes.gaussian import Gaussian
from pages.boards import claims
from pages.boards.claims.verdicts import (
    HOLDS,
    NOT_HERE,
    ONLY_WHEN,
    Claim,
    Quantity,
    Trial,
    always,
    lower,
    mostly,
    usually_lower,
)
from tests.pages.tab import Tab

ERRORS = Quantity("errors")


@pytest.fixture(scope="module")
def found():
    return {claim.name: claim for part in claims.PARTS.values() for claim in part.claims()}


def trials(*results):
    return [Trial(holds, (seed,), {"seed": seed}) for seed, holds in enumerate(results)]


def links(text):
    return [html.unescape(each) for each in re.findall('data-go="([^"]+)"', text)]


@pytest.mark.parametrize(
    ("results", "verdict", "conditions"),
    [
        ([True, True, True], HOLDS, ""),
        ([True, False, True], ONLY_WHEN, "a, or c"),
        ([False, False, False], NOT_HERE, ""),
    ],
)
@pytest.mark.parametrize("aside", [False, True])
def test_a_verdict_follows_from_its_cases_but_not_from_an_aside(
    results, verdict, conditions, aside
):
    *cases, last = (
        always(when, ERRORS, trials(holds))
        for when, holds in zip("abcd", [*results, aside], strict=True)
    )
    claim = Claim("", "", "", [*cases, last._replace(aside=True)])
    assert (claim.verdict, claim.conditions) == (verdict, conditions)
    assert [case.holds for case in claim.telling] == sorted(set(results), reverse=True)


def test_one_exception_refutes_and_is_the_one_linked():
    case = always("", ERRORS, trials(True, True, False, True))
    assert (case.holds, case.tally, case.mean) == (False, "fails in 1 of 4 pairs", [1.5])
    assert case.shown.setting == {"seed": 2}


def test_splits_go_by_their_majority_and_link_a_middling_one():
    case = mostly("", ERRORS, trials(True, False, False, True, True))
    assert (case.holds, case.shown.setting) == (True, {"seed": 3})
    assert not mostly("", ERRORS, trials(True, False)).holds


@pytest.mark.parametrize(("fall", "holds"), [(20, True), (15, True), (14, False), (0, False)])
def test_a_gain_over_seeds_must_be_beyond_chance(fall, holds):
    errors = [lower((0.2, 0.1 if seed < fall else 0.3), {}) for seed in range(20)]
    assert usually_lower("", ERRORS, errors).holds == holds


@pytest.mark.parametrize(
    ("name", "results"),
    [
        ("growth", [True, True, True]),
        ("printed", [True, False]),
        ("least-squares", [True, False, False]),
        ("label-shift", [False, False]),
        ("intransitive", [True, False]),
        ("sum", [True]),
        ("kruskal", [True, False]),
        ("bounds", [True, False]),
    ],
)
def test_what_can_be_proved_comes_out_so(found, name, results):
    assert [case.holds for case in found[name].cases] == results


def test_right_models_are_never_helped(found):
    assert found["wrong-models"].cases[-1].failed == 20


def test_label_shift_is_that_of_the_closed_form(found):
    """The log-ratio 2 − 2x is normal in each class, so its partial means are elementary."""
    priors, means = np.array([0.05, 0.95]), np.array([2, -2])
    above = priors @ stats.norm.sf(0, means, 2)
    upper = priors @ (means * stats.norm.sf(0, means, 2) + 4 * stats.norm.pdf(0, means, 2))
    correction = (upper / above + (priors @ means - upper) / (1 - above)) / 2
    error = priors @ [stats.norm.cdf(correction, 2, 2), stats.norm.sf(correction, -2, 2)]
    assert found["label-shift"].cases[0].mean == pytest.approx([stats.norm.sf(1), error], abs=1e-9)


def test_the_linked_exception_to_the_sign_is_one(found):
    pair = found["sign"].cases[-1].shown.setting["pair"]
    p, q = (Gaussian(pair[f"mean_{x}"], pair[f"cov_{x}"]) for x in "pq")
    assert kl_correction(p, q) * (np.linalg.det(p.cov) - np.linalg.det(q.cov)) < 0


def on_show(tab):
    """Every number that the page writes, apart from the claim's card, with its precision."""
    items = [item for name, item in tab.items.items() if name != "cited"]
    text = " ".join(re.findall(r'"(?:[^"\\]|\\.)*"', json.dumps(items, ensure_ascii=False)))
    for digits, decimals, percent in re.findall(r"(\d+\.(\d+))(%?)", text):
        unit = 0.01 if percent else 1
        if percent or len(decimals) >= 3:
            yield float(digits) * unit, 0.51 * 10.0 ** -len(decimals) * unit


class Visit(Tab):
    """Waits for a page's slow parts only until the card and all these numbers are on show."""

    def __init__(self, link, numbers):
        self.numbers = numbers
        super().__init__(link)

    def refresh(self):
        self.notices = []
        told = self.ask()
        while told["waiting"] and self.missing():
            told = self.ask(patient=True)

    def missing(self):
        shown = list(on_show(self))
        return [x for x in self.numbers if not any(abs(abs(x) - y) <= slack for y, slack in shown)]


@pytest.mark.parametrize("part", claims.PARTS)
def test_every_link_opens_on_its_own_numbers_under_its_claim_and_the_mean(part):
    for claim in claims.PARTS[part].claims():
        for case in claim.cases:
            tab = Visit(claims.query(part, claim, case), case.shown.numbers)
            card, written = tab.html("cited"), case.quantity.written
            assert not tab.notices and tab.regions["side"][0] == "cited"
            assert claim.statement in card and case.when in card and case.quantity.name in card
            assert written(case.shown.numbers) in card and written(case.mean) in card
            assert not tab.missing(), (claim.name, case.when)


def test_a_card_goes_with_the_first_change_and_an_unknown_one_is_refused(found):
    link = claims.query("forests", found["bounds"], found["bounds"].cases[-1])
    tab = Tab(link)
    assert tab.scenario.source == "lopsided" and "37.50%" in tab.html("cited")
    assert Tab(*links(tab.html("cited"))).scenario.claim == "bounds"
    assert "cited" not in tab.send("source", "block").items
    for unknown in ("nothing", "forests:bounds:9", "forests:<img>"):
        tab = Tab(f"v=2&view=forests&cited={unknown}")
        assert "cites no claim" in tab.notices[0] and "cited" not in tab.items


def test_a_row_shows_how_often_it_fails_and_unfolds_its_evidence_in_place(found):
    tab = Tab("view=claims&claim=")
    folded = tab.html("claims")
    for claim in found.values():
        assert f"{claim.verdict}</b> {claim.conditions}" in folded
        assert all(case.tally in folded for case in claim.telling if case.tried > 1)
    assert "></a>" not in folded
    toggles = [link for link in links(folded) if "view=claims" in link]
    for toggle, claim in zip(toggles, found.values(), strict=True):
        after = html.unescape(tab.send("go", toggle).html("claims")).partition(claim.statement)[2]
        within = after.partition("▸")[0]
        assert all(case.quantity.written(case.mean) in within for case in claim.cases)

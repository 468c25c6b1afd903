import html
import re

import numpy as np
import pytest

from lrcore import examples, forest_path, kl_correction, offsets
from lrcore.classes.gaussian import Gaussian
from lrcore.experiment import Experiment
from lrcore.experiment_scenario import ExperimentScenario
from pages.boards import claims
from pages.boards.claims.verdicts import (
    HOLDS,
    NOT_HERE,
    ONLY_WHEN,
    Case,
    Claim,
    always,
    usually_lower,
)
from pages.boards.frame.places import go
from pages.boards.frame.state import State
from tests.pages.tab import Tab


@pytest.fixture(scope="module")
def found():
    return {claim.name: claim for part in claims.PARTS.values() for claim in part()}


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
    cases = [Case(when, holds, "", "", {}) for when, holds in zip("abc", results, strict=True)]
    claim = Claim("", "", "", "", [*cases, Case("d", aside, "", "", {}, aside=True)])
    assert (claim.verdict, claim.conditions) == (verdict, conditions)


def test_one_exception_refutes_and_is_the_one_linked():
    case = always("", [True, True, False, True], "", lambda seed: {"seed": seed})
    assert (case.holds, case.figure, case.setting) == (False, "3 of 4 pairs", {"seed": 2})


@pytest.mark.parametrize(("lower", "holds"), [(20, True), (15, True), (14, False), (0, False)])
def test_a_gain_over_seeds_must_be_beyond_chance(lower, holds):
    errors = [(0.2, 0.1 if seed < lower else 0.3) for seed in range(20)]
    assert usually_lower("", errors, lambda seed: {}).holds == holds


@pytest.mark.parametrize(
    ("name", "results"),
    [
        ("growth", [True, True, True]),
        ("printed", [True, False]),
        ("least-squares", [True, False, False]),
        ("intransitive", [True, False]),
        ("sum", [True]),
        ("kruskal", [True, False]),
        ("bounds", [True, False]),
    ],
)
def test_what_can_be_proved_comes_out_so(found, name, results):
    assert [case.holds for case in found[name].cases] == results


def test_right_models_are_never_helped(found):
    assert found["wrong-models"].cases[-1].detail.endswith("lower in 0 of 20")


def test_the_linked_exception_to_the_sign_is_one(found):
    pair = found["sign"].cases[-1].setting["pair"]
    p, q = (Gaussian(pair[f"mean_{x}"], pair[f"cov_{x}"]) for x in "pq")
    assert kl_correction(p, q) * (np.linalg.det(p.cov) - np.linalg.det(q.cov)) < 0


def test_figures_are_the_cores(found):
    result = Experiment(ExperimentScenario().task(), 11).run("Sequential").comparison
    case = found["speech"].cases[0]
    assert case.figure == f"{result.before.value:.2%} → {result.after.value:.2%}"
    assert f"{result.after.value:.2%}" in Tab(claims.query(case)).html("verdict")
    error = forest_path(*examples.FOREST_EXAMPLES["block"].make()).error
    assert found["discriminative"].cases[0].figure.endswith(f"{np.mean(error[1:]):.2%}")


def test_the_correction_page_shows_the_errors_that_were_counted(found):
    case = found["wrong-models"].cases[0]
    p, q = examples.random_pair(case.setting["dim"], case.setting["seed"])
    study = offsets.OffsetStudy(p, q, offsets.shifted_models(p, q, case.setting["shift"]))
    shown = Tab(claims.query(case)).html("verdict")
    assert f"{study.plain.error:.2%}" in shown and f"{study.first_pass().error:.2%}" in shown


def test_simulated_words_are_never_taken_for_evidence(found):
    for claim in found.values():
        for case in claim.cases:
            assert (case.setting.get("source") == "words") <= (case.aside or claim.simulated)


@pytest.mark.parametrize("view", ["experiment", "correction", "game", "forests"])
def test_every_link_opens_its_setting_without_a_notice(found, view):
    cases = [x for claim in found.values() for x in claim.cases if x.setting["view"] == view]
    assert cases
    for case in cases:
        state = go(State(), claims.query(case))
        opened = state.scenario.settings() | {"view": state.scenario.view}
        assert not state.notices and case.setting.items() <= opened.items()
        assert case.setting.get("source") == "words" or not Tab(claims.query(case)).notices


def test_the_screen_gives_each_verdict_and_the_chosen_evidence(found):
    tab = Tab("view=claims")
    rows = [row for row in tab.html("claims").split("<tr>") if "<td>" in row]
    for row, claim in zip(rows, found.values(), strict=True):
        assert f"{claim.verdict}</b> {html.escape(claim.conditions)}" in row
        choose, show = map(html.unescape, re.findall('data-go="([^"]+)"', row))
        assert show == claims.query(claim.telling)
        evidence = tab.send("go", choose).html("evidence")
        assert all(html.escape(case.figure) in evidence for case in claim.cases)
    assert tab.export("go").count(b"\n") == 1 + sum(len(x.cases) for x in found.values())

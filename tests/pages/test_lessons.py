"""Each answer of the built-in course, against the core and the screen, wherever its step leads."""

import html
import re
import subprocess
import sys
from itertools import combinations, pairwise
from math import erfc, sqrt
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from lrcore import chernoff_information, forest_path, kl_divergence
from lrcore.examples import FOREST_EXAMPLES
from pages.boards import PATHS, screen
from pages.boards.correction.study import applied, study
from pages.boards.decisions import settings as decisions
from pages.boards.experiment.settings import GATES
from pages.boards.forests.study import Study, path
from pages.boards.frame.course_files import LESSONS, lessons, read_course
from pages.boards.game.picture import FINE, decision_map
from pages.boards.game.settings import plane, reach
from pages.boards.kit import steps
from tests.pages.tab import Tab

STEPS = lessons().steps
CHECKS = {}


class Student(Tab):
    """A tab on one step, which remembers every verdict that it has read."""

    def __init__(self, step):
        super().__init__("view=home")
        self.step, self.read = step, []
        self.move("lesson", step.title)

    def move(self, name, value):
        if self.step.page == "correction":  # still held, which spares the work below the fold
            self.ask(events=[(name, value)], moving=name)
        else:
            self.send(name, value)
        assert not self.notices and self.scenario.lesson == self.step.title
        self.read.append(self.verdict)
        return self.scenario

    def slide(self, name):
        """The setting at each stop of a slider that is on show."""
        return (self.move(name, stop) for stop in self.items[name]["stops"])

    def drag(self, name, places):
        """The setting at each place of a handle that is on show."""
        handle = self.handle(name)
        assert handle["layer"] not in self.scenario.hidden
        return (self.move(name, [*place, handle["y"]][:2]) for place in np.c_[places].tolist())

    def handle(self, name):
        held = (each for item in self.items.values() for each in item.get("handles", ()))
        return next(each for each in held if each["name"] == name)

    def text(self, name):
        return " ".join(html.unescape(re.sub("<[^>]+>", " ", self.html(name))).split())

    @property
    def verdict(self):
        return "" if "verdict" in self.step.hide else self.text("verdict")

    @property
    def readings(self):
        now = self.scenario
        return {each.name: each.value for each in screen(now.view).readings(now)}


def checks(title):
    return lambda check: CHECKS.setdefault(title, check)


def percentages(text):
    return list(map(float, re.findall(r"([\d.]+)%", text)))


def rising(values):
    return all(before < after for before, after in pairwise(values))


def tail(z):
    return erfc(z / sqrt(2)) / 2


def test_the_file_is_a_course_that_visits_the_pages_in_order():
    assert read_course(LESSONS.read_text("utf-8")) == lessons()
    pages = [step.page for step in STEPS]
    assert pages == sorted(pages, key=list(PATHS).index)
    assert (pages[0], pages[-1]) == ("decisions", "claims")
    assert CHECKS.keys() == {step.title for step in STEPS}


def test_the_released_lessons_keep_their_titles_and_pages():
    released = {
        title: view for view in {x.page for x in STEPS} for title in screen(view).settings.lessons_1
    }
    assert len(released) == 14
    assert released.items() <= {step.title: step.page for step in STEPS}.items()


@pytest.mark.parametrize("step", STEPS, ids=lambda step: step.title)
def test_a_step_names_what_its_page_has_and_its_answer_is_true(step):
    student = Student(step)
    assert step.note.count("**") == 2 and step.question, "a step asks for one drag, and a guess"
    controls, layers = steps.parts(student.scenario)[0], steps.layers(student.scenario)
    assert set(step.controls or ()) <= set(controls)
    hidden = set(step.settings.get("hidden", ())) - set(screen(step.page).settings().hidden)
    assert {*(step.layers or ()), *hidden} <= set(layers)
    assert set(step.hide) <= Tab(student.scenario.changed(lesson="").to_link()).items.keys()

    CHECKS[step.title](student)
    shown = percentages(" ".join(student.read))
    for quoted in percentages(step.answer):
        assert quoted in shown or quoted in map(round, shown)


def test_every_step_runs_without_the_libraries_that_a_published_site_lacks():
    code = """
import sys
sys.modules.update(dict.fromkeys(["pandas", "pyarrow", "scipy", "sklearn", "streamlit"]))
from pages.boards.frame.course_files import lessons
from tests.pages.tab import Tab

tab = Tab("view=home")
for step in lessons().steps:
    assert not tab.send("lesson", step.title).notices, (step.title, tab.notices)
    for name in step.controls or ():
        assert not tab.send(name, tab.items[name]["stops"][1]).notices, (step.title, tab.notices)
"""
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])


# Decisions: the ill are N(62, 10²) and the well N(42, 10²).


@checks("Evidence is a ratio")
def _(student):
    for now in student.drag("patient", np.arange(0, 97)):
        ill, well = decisions.classes(now.world)
        assert ill.logpdf(now.reading) - well.logpdf(now.reading) == pytest.approx(
            (now.reading - 52) / 5
        )
        before, ratio, after = re.findall(r"[\d.,+]+ : [\d.,+]+", student.text("formula"))
        assert (ratio == "1 : 1") == (before == after) == (now.reading == 52)


@checks("A threshold trades two mistakes")
def _(student):
    places = np.arange(1, 96)
    rates = [student.readings for _ in student.drag("cut0", places)]
    missed, alarms = ([each[name] for each in rates] for name in ("Missed", "False alarms"))
    assert rising(missed) and rising(alarms[::-1])
    assert missed == pytest.approx([tail((62 - x) / 10) for x in places])
    assert alarms == pytest.approx([tail((x - 42) / 10) for x in places])


@checks("Costs choose the threshold")
def _(student):
    cuts = []
    for now in student.slide("miss_cost"):
        cuts.append(student.handle("cut0")["x"])
        others = now.stakes.cost(decisions.curve(now.world))
        assert student.readings["Cost a case"] <= others.min() + 1e-12
        assert "cheapest" in student.verdict
    assert rising(cuts[::-1])


@checks("Evidence adds up")
def _(student):
    exponent = chernoff_information(*student.scenario.pair.classes())
    logs = np.log([student.readings["Either mistake"] for _ in student.slide("observations")])
    n = np.arange(1, len(logs) + 1)
    assert (logs < -n * exponent).all()
    assert np.diff(logs) == pytest.approx(-exponent, rel=0.35)


# The correction


@checks("Bayes' rule is a threshold")
def _(student):
    given_to_i = []
    for now in student.slide("prior"):
        found, x = study(now), np.linspace(-5, 5, 10_001)[:, None]
        given_to_i.append(np.mean(found.p.logpdf(x) - found.q.logpdf(x) + found.log_odds > 0))
        assert found.best.offset == 0 and found.plain.error == pytest.approx(found.bayes_error)
    assert rising(given_to_i)


@checks("What Dᵢⱼ measures")
def _(student):
    assert applied(student.scenario).mark.offset == 0
    for now in student.drag("i1", np.arange(-4.5, 4.6, 0.2)):
        p, q = now.pair.classes()
        handicap = student.readings["D̂ᵢⱼ"]
        assert handicap == pytest.approx((kl_divergence(p, q) - kl_divergence(q, p)) / 2)
        assert np.sign(handicap) == np.sign(p.cov - q.cov).item()


@checks("Exact models need no help")
def _(student):
    for now in student.drag("j0", np.linspace(-4.5, 4.5, 46)):
        found = study(now)
        assert applied(now).mark.error > found.plain.error == pytest.approx(found.bayes_error)
        assert "It hurts" in student.verdict


def shares_undone(student):
    """Of the error that each shift adds, the share that the correction takes away."""
    for now in student.slide("shift"):
        found, mark = study(now), applied(now).mark
        assert found.bayes_error == pytest.approx(tail(1.2)) and "hurts" not in student.verdict
        if now.shift:
            assert np.sign(mark.offset) == -np.sign(now.shift)  # a positive shift favours i
            yield (found.plain.error - mark.error) / (found.plain.error - found.bayes_error)


@checks("Wrong models can gain")
def _(student):
    assert (student.scenario.estimate, student.scenario.rounds) == ("first-pass", 1)
    assert all(0.5 < share < 0.9 for share in shares_undone(student))


@checks("Better answers, better labels")
def _(student):
    errors = [applied(now).mark.error for now in student.slide("rounds")]
    assert rising([*np.diff(errors), 0])
    assert errors[-1] == pytest.approx(tail(1.2), abs=1e-6)


@checks("True labels are cheating")
def _(student):
    assert all(share == pytest.approx(1) for share in shares_undone(student))
    assert all("cheating" in verdict for verdict in student.read)


@checks("Unequal priors need α*")
def _(student):
    marks = [
        (applied(now).mark.offset, study(now).least_squares.offset, study(now).best.offset)
        for now in student.slide("prior")
    ]
    correction, alpha, best = np.transpose(marks)
    assert np.ptp(correction) < 1e-12
    assert rising(alpha) and min(np.ptp(alpha), np.ptp(best)) > 0.5
    assert all("cheating" in verdict for verdict in student.read)


# Tournaments


def game(now):
    return plane(now.world).at(now.point)


def whole_map(now):
    return decision_map(now.world, reach(now), FINE)


@checks("Likelihoods alone never cycle")
def _(student):
    assert not whole_map(student.scenario).has_cycle.any()
    for now in student.drag("point", np.mgrid[-2.5:2.5:8j, -2.5:2.5:8j].reshape(2, -1).T):
        assert game(now).top_cycle.tolist() == [game(now).scores.argmax()]


@checks("The correction makes cycles")
def _(student):
    cyclic = []
    for now in student.slide("strength"):
        cyclic.append(len(game(now).top_cycle) == 3)
        assert cyclic[-1] == ("No outright winner" in student.verdict)
        assert cyclic[-1] or now.strength < 0.25
        assert game(now).flipped.any() or not cyclic[-1]
    assert not cyclic[0] and cyclic == sorted(cyclic)


@checks("The order picks the winner")
def _(student):
    winners = set()
    for now in student.slide("order"):
        order = plane(now.world).order(now.order)
        assert game(now).winner("sequential", order) == order[-1]
        assert student.text("match").endswith(f"{'ABC'[order[-1]]} wins.")
        winners.add(order[-1])
    assert len(winners) == 3


@checks("Most cycles are harmless")
def _(student):
    assert "only losers form a cycle" in student.verdict
    for now in student.slide("classes"):
        found = whole_map(now)
        cyclic, undecided = found.has_cycle.mean(), (found.outright < 0).mean()
        assert undecided < 0.1
        assert undecided < cyclic / 2 or now.classes == 3
        assert cyclic > 0.5 or now.classes < 12


@checks("Many wrong models can gain too")
def _(student):
    errors = {now.strength: plane(now.world).errors[1] for now in student.slide("strength")}
    assert rising([error for strength, error in errors.items() if strength >= 1])
    assert all(errors[1] - 0.002 < errors[x] < errors[0] for x in errors if 0 < x < 1)
    assert f"{errors[0]:.0%} to {errors[1]:.0%}" in student.step.answer
    now = student.move("strength", 1)
    plain, corrected = plane(now.changed(shift=[x / 2 for x in now.shift]).world).errors
    assert corrected > plain


@checks("Real speakers differ")
def _(student):
    for now in student.slide("gate-step"):
        papers, ours = student.verdict.split("Ours")
        assert "helps" not in papers
        assert ("helps" in ours) == (GATES.index(now.gate) >= GATES.index(0.5))


# Forests


def paths(student, *methods):
    """The core's paths, once the screen is seen to give their errors at every k."""
    classes = FOREST_EXAMPLES[student.scenario.source].make()
    found = {method: forest_path(*classes, method) for method in methods}
    for now in student.slide("k"):
        exact = [100 * found[method].error[now.k] for method in now.compared]
        assert percentages(student.verdict)[:2] == pytest.approx(exact, abs=0.005)
    return found.values()


@checks("No edges: naive Bayes")
def _(student):
    _, papers = paths(student, "chow-liu", "discriminative")
    assert papers.error[0] == 0.5 and f"{papers.error[1]:.2%}" in student.step.answer


@checks("Strong is not telling")
def _(student):
    chow_liu, papers = paths(student, "chow-liu", "discriminative")
    p, q = FOREST_EXAMPLES["block"].make()
    differ = set(np.nonzero(p.cov != q.cov)[0])
    assert set(np.ravel(papers.edges(1))) <= differ
    assert not set(np.ravel(chow_liu.edges(6))) & differ
    assert set(np.ravel(chow_liu.edges(7))) & differ
    assert [k for k in range(p.dim) if chow_liu.error[k] < papers.error[k]] == [10, 11]


@checks("Each forest extends the last")
def _(student):
    chow_liu, papers = paths(student, "chow-liu", "discriminative")
    ks = student.items["k"]["stops"]
    assert (papers.j_divergence[:] >= chow_liu.j_divergence[:]).all()
    for found in (chow_liu, papers):
        for before, after in pairwise(map(found.edges, ks)):
            assert all(set(a) <= set(b) for a, b in zip(before, after, strict=True))
    # Forests are a matroid and Ĵ is a sum, so one that no single change improves is the best.
    for k in ks[1:]:
        for weight, forest in zip(papers.weights, map(set, papers.edges(k)), strict=True):
            assert all(weight[edge] > 0 for edge in forest)
            for new in set(combinations(ks, 2)) - forest:
                rests = [forest - {old} for old in forest if weight[new] > weight[old] + 1e-12]
                rests += [forest] * bool(len(forest) < k and weight[new] > 1e-12)
                assert not any(nx.is_forest(nx.Graph([*rest, new])) for rest in rests)


@checks("A larger Ĵ is not a lower error")
def _(student):
    chow_liu, papers = paths(student, "chow-liu", "discriminative")
    assert papers.stop == 0
    assert (papers.j_divergence[1:] > chow_liu.j_divergence[1:]).all()
    assert (papers.error[1:] > chow_liu.error[1:]).all()
    assert chow_liu.error[-1] == pytest.approx(chow_liu.bayes_error)


@checks("Errors are made at the boundary")
def _(student):
    _, papers, ours = paths(student, "chow-liu", "discriminative", "least-error")
    assert ours.error[:2] == pytest.approx(papers.error[:2])
    assert (ours.j_divergence[2:] < papers.j_divergence[2:]).all()
    assert (ours.error[2:] < papers.error[2:]).all()
    assert ours.error[3] > ours.bayes_error == pytest.approx(ours.error[4:])


@checks("Few rows overfit")
def _(student):
    for now in student.slide("samples"):
        for method in () if now.is_exact else now.compared:
            found = path(Study.of(now), method)
            gap = (found.held_out.error - found.training.error)[now.k]
            assert gap > (0.2 if now.samples <= 60 else 0)
            assert gap < 0.05 or now.samples < 2000
            assert "validation chose" in student.verdict


# The claims


@checks("What holds, and when")
def _(student):
    rows = re.findall(r"claim=([\w-]+).*?<b>. ([\w ]+)</b>", student.html("claims"))
    conditional = {name for name, verdict in rows if verdict == "Holds only when"}
    assert {"wrong-models", "speech", "discriminative"} <= conditional
    assert len(conditional) > len(rows) / 2
    for link in re.findall(r'"[^"]*(v=2&amp;view=claims[^"]*)"', student.html("claims")):
        assert student.move("go", html.unescape(link)).claim in dict(rows)
    assert len(student.read) > len(rows)

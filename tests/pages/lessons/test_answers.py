"""Each answer of the built-in course, against the core and the screen, wherever its step leads."""

import csv
import html
import re
from collections import Counter
from itertools import combinations, pairwise, permutations
from math import erfc, sqrt

import networkx as nx
import numpy as np
import pytest

from lrcore import Gaussian, chernoff_information, forest_path, kl_divergence
from lrcore.examples import FOREST_EXAMPLES
from lrcore.experiment.runs import GATES
from lrcore.offsets import OffsetStudy
from pages.boards.correction.study import applied, study
from pages.boards.decisions import settings as decisions
from pages.boards.forests.study import TITLES
from pages.boards.frame import goals, sweeps
from pages.boards.frame.hand_ins import HandIn
from pages.boards.game.picture import FINE, decision_map
from pages.boards.game.settings import plane, reach
from tests.pages.lessons.student import STEPS, Student

CHECKS = {}


def checks(title):
    return lambda check: CHECKS.setdefault(title, check)


def percentages(text):
    return list(map(float, re.findall(r"([\d.]+)%", text)))


def rising(values):
    return all(before < after for before, after in pairwise(values))


def tail(z):
    return erfc(z / sqrt(2)) / 2


@pytest.mark.parametrize("step", STEPS, ids=lambda step: step.title)
def test_an_answer_is_true_and_a_goal_can_be_met(step):
    student = Student(step)
    CHECKS[step.title](student)
    shown = percentages(" ".join(student.read))
    for quoted in percentages(step.answer):
        assert quoted in shown or quoted in map(round, shown)
    assert not step.goal or student.has_met_goal


# Decisions: the ill are N(62, 10²) and the well N(42, 10²).


@checks("Evidence is a ratio")
def _(student):
    for now in student.drag("patient", np.arange(4, 97, 4)):
        ill, well = decisions.classes(now.world)
        assert ill.logpdf(now.reading) - well.logpdf(now.reading) == pytest.approx(
            (now.reading - 52) / 5
        )
        before, ratio, after = re.findall(r"[\d.,+]+ : [\d.,+]+", student.text("formula"))
        assert (ratio == "1 : 1") == (before == after) == (now.reading == student.step.correct)


@checks("A threshold trades two mistakes")
def _(student):
    places = np.arange(1, 96, 4)
    rates = [student.readings for _ in student.drag("cut0", places)]
    missed, alarms = ([each[name] for each in rates] for name in ("Missed", "False alarms"))
    assert rising(missed) and rising(alarms[::-1])
    assert missed == pytest.approx([tail((62 - x) / 10) for x in places])
    assert alarms == pytest.approx([tail((x - 42) / 10) for x in places])


@checks("Costs choose the threshold")
def _(student):
    cuts = []
    for now in student.stops("miss_cost", 4):
        cuts.append(student.readings["Threshold"])
        others = now.stakes.cost(decisions.curve(now.world))
        assert student.readings["Cost a case"] <= others.min() + 1e-12
    assert rising(cuts[::-1])


@checks("Evidence adds up")
def _(student):
    exponent = chernoff_information(*student.scenario.pair.classes())
    logs = np.log([student.readings["Either mistake"] for _ in student.stops("observations")])
    n = np.arange(1, len(logs) + 1)
    assert (logs < -n * exponent).all()
    assert np.diff(logs) == pytest.approx(-exponent, rel=0.35)


# The correction


@checks("Bayes' rule is a threshold")
def _(student):
    given_to_i = []
    for now in student.stops("prior", 7):
        found, x = study(now), np.linspace(-5, 5, 10_001)[:, None]
        given_to_i.append(np.mean(found.p.logpdf(x) - found.q.logpdf(x) + found.log_odds > 0))
        assert found.best.offset == 0 and found.plain.error == pytest.approx(found.bayes_error)
    assert rising(given_to_i)


@checks("What Dᵢⱼ measures")
def _(student):
    assert applied(student.scenario).offset == 0
    for now in student.drag("i1", np.arange(-4.5, 4.6, 0.7)):
        p, q = now.pair.classes()
        correction = student.readings["D̂ᵢⱼ"]
        assert correction == pytest.approx((kl_divergence(p, q) - kl_divergence(q, p)) / 2)
        assert np.sign(correction) == np.sign(p.cov - q.cov).item()


@checks("Exact models need no help")
def _(student):
    for now in student.drag("j0", np.linspace(-4.5, 4.5, 12)):
        found = study(now)
        assert applied(now).error > found.plain.error == pytest.approx(found.bayes_error)


def shares_undone(student):
    """Of the error that each shift adds, the share that the correction takes away."""
    for now in student.stops("shift", 4):
        found, mark = study(now), applied(now)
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
    errors = [applied(now).error for now in student.stops("rounds")]
    assert rising([*np.diff(errors), 0])
    assert errors[-1] == pytest.approx(tail(1.2), abs=1e-6)
    assert student.step.correct == round(100 * tail(1.2), 2)


@checks("True labels are cheating")
def _(student):
    assert all(share == pytest.approx(1) for share in shares_undone(student))
    assert all("cheating" in verdict for verdict in student.read)


@checks("Unequal priors need α*")
def _(student):
    for now in student.stops("prior", 7):
        found = study(now)
        assert applied(now).offset == pytest.approx(0, abs=1e-12)
        assert found.least_squares.offset == pytest.approx(np.log(now.prior / (1 - now.prior)))
        assert found.least_squares.error == pytest.approx(found.bayes_error)


@checks("Design a screening test")
def _(student):
    assert any(student.has_met_goal for _ in student.stops("miss_cost"))


@checks("Equations 2 and 3, term by term")
def _(student):
    for mean in (-2, 1, 3):
        student.move("i0", [mean, 0])
        for now in student.drag("i1", mean + np.array([0.5, 1.5, 2.5, 6])):
            signs = np.sign([student.readings[name] for name in ("Dᵢⱼ", "Dᵢⱼ as printed")])
            assert (signs == np.sign(now.pair.cov_p[0][0] - 1)).all()


@checks("Make the correction hurt")
def _(student):
    student.move("shift", 0)
    assert student.has_met_goal


@checks("Where the correction comes from")
def _(student):
    models = Gaussian(0.5, 2), Gaussian(2.5, 1)
    found = OffsetStudy(Gaussian(0, 1), Gaussian(2, 1), models)  # all three assumptions hold
    assert found.least_squares.offset == pytest.approx(found.corrected.offset)
    assert found.least_squares.error > found.best.error + 1e-6


@checks("A rare class misleads the first pass")
def _(student):
    for now in student.stops("prior", 4):
        helps_i = applied(now).offset > 0
        assert helps_i == (now.prior < 0.5)
        assert applied(now).error > study(now).plain.error == pytest.approx(tail(1))


@checks("Outliers drag the mean")
def _(student):
    assert applied(student.move("shape", "outliers")).offset < 0


@checks("One draw is luck")
def _(student):
    assert any(student.has_met_goal for _ in student.stops("samples"))


@checks("A map of where it helps")
def _(student):
    for number in range(30):  # whatever classes a name gives, some cell meets the goal
        now = HandIn(1, "", f"student {number}").opening(student.step)
        cells = (sweeps.moved_to(now, (x, y)) for x in (0, 24, 6, 18) for y in (12, 4, 20))
        assert any(goals.holds(*student.step.goal, goals.readings(cell)) for cell in cells), number
    student.move("work-name", "student 0")
    assert any(student.has_met_goal for _ in student.drag("swept-point", [0, 24]))


# Tournaments


def game(now):
    return plane(now.world).at(now.point)


def whole_map(now):
    return decision_map(now.world, reach(now), FINE)


@checks("Likelihoods alone never cycle")
def _(student):
    assert not whole_map(student.scenario).has_cycle.any()
    for now in student.drag("point", np.mgrid[-2.5:2.5:4j, -2.5:2.5:4j].reshape(2, -1).T):
        assert game(now).top_cycle.tolist() == [game(now).scores.argmax()]


@checks("The correction makes cycles")
def _(student):
    cyclic = []
    for now in student.stops("strength", 4):
        cyclic.append(len(game(now).top_cycle) == 3)
        assert cyclic[-1] or now.strength < 0.25
        assert game(now).flipped.any() or not cyclic[-1]
    assert not cyclic[0] and cyclic == sorted(cyclic)


@checks("Build a cycle")
def _(student):
    student.move("shape-1", [1.6, 1.5])  # wider, but alike towards both rivals
    assert not student.has_met_goal
    student.move("shape-1", [1, 2.5])
    assert student.has_met_goal


@checks("The order picks the winner")
def _(student):
    winners = set()
    for now in student.stops("order", 2):
        winner = game(now).winner("sequential", plane(now.world).order(now.order))
        assert student.text("match").endswith(f"{'ABCDEF'[winner]} wins.")
        winners.add(winner)
    wins = Counter(game(now).winner("sequential", list(x)) for x in permutations(range(6)))
    assert winners == set(wins) and len(wins) == 4
    (first, most), (_, fewer) = wins.most_common(2)
    assert first == 0 and most > fewer


@checks("A cycle is a warning")
def _(student):
    assert "within chance" in student.verdict


@checks("Most cycles are harmless")
def _(student):
    for now in student.stops("classes", 3):
        found = whole_map(now)
        cyclic, undecided = found.has_cycle.mean(), (found.outright < 0).mean()
        assert undecided < 0.1
        assert undecided < cyclic / 2 or now.classes == 3
        assert cyclic > 0.5 or now.classes < 12


@checks("Many wrong models can gain too")
def _(student):
    errors = {now.strength: plane(now.world).errors[1] for now in student.stops("strength", 4)}
    assert rising([error for strength, error in errors.items() if strength >= 1])
    assert all(errors[1] - 0.002 < errors[x] < errors[0] for x in errors if 0 < x < 1)
    assert f"{errors[0]:.0%} to {errors[1]:.0%}" in student.step.answer
    now = student.move("strength", 1)
    plain, corrected = plane(now.changed(shift=[x / 2 for x in now.shift]).world).errors
    assert corrected > plain


@checks("Real speakers differ")
def _(student):
    for now in student.stops("gate-step"):
        papers, ours = student.verdict.split("Ours")
        assert "helps" not in papers
        assert ("helps" in ours) == (GATES.index(now.gate) >= GATES.index(0.5))


# Forests


def paths(student, *methods):
    """The core's paths, once the screen is seen to give their errors at every k."""
    classes = FOREST_EXAMPLES[student.scenario.source].make()
    found = {method: forest_path(*classes, method) for method in methods}
    for now in student.stops("k"):
        for method in set(methods) & set(now.compared):
            shown = student.readings[f"Pr(err), {TITLES[method]}"]
            assert shown == pytest.approx(found[method].error[now.k])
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
    assert differ == set(range(7, 12)) and student.step.correct == 6
    assert not set(np.ravel(chow_liu.edges(6))) & differ
    assert set(np.ravel(chow_liu.edges(7))) & differ
    assert [k for k in range(p.dim) if chow_liu.error[k] < papers.error[k]] == [10, 11]


@checks("Two variables, one edge")
def _(student):
    (found,) = paths(student, "discriminative")
    assert found.error[:] == pytest.approx([0.5, found.bayes_error])


@checks("Where an edge's weight comes from")
def _(student):
    p, q = FOREST_EXAMPLES["block"].make()
    found = forest_path(p, q, "discriminative")
    assert p.cov[0, 1] == q.cov[0, 1] != 0 and found.weights[0][0, 1] == pytest.approx(0)
    forests = zip(found.weights, found.edges(3), strict=True)
    total = sum(weight[edge] for weight, forest in forests for edge in forest)
    assert found.j_divergence[3] == pytest.approx(found.j_divergence[0] + total)


@checks("Three ways to place an edge")
def _(student):
    for _ in student.stops("k", 3):
        _, *rows = csv.reader(student.export("candidates").decode("utf-8-sig").splitlines())
        for for_i, for_j, both in (map(float, row[1:4]) for row in rows):
            assert both == pytest.approx(for_i + for_j, abs=2e-3)


@checks("Kruskal's steps")
def _(student):
    refused = ["loop" in student.text("candidate") for _ in student.stops("step")]
    assert refused.index(True) == student.step.correct + 1


@checks("Beat Kruskal with four edges")
def _(student):
    student.move("edge", ["i", 7, 9])
    student.move("variable", 8)
    assert not student.has_met_goal
    student.move("variable", 9)
    assert student.has_met_goal
    assert student.readings["Ĵ, Your forests"] < student.readings["Ĵ, Discriminative"]


@checks("Each forest extends the last")
def _(student):
    joint, papers = paths(student, "joint", "discriminative")
    ks = student.items["k"]["stops"]
    assert (papers.j_divergence[1:] > joint.j_divergence[1:]).all()
    for found in (joint, papers):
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
    training, held_out = [], []
    for _ in range(4):
        found = student.move("reseed", True).study.path("discriminative")
        training.append(found.training.error)
        held_out.append(found.held_out.error)
        assert "validation chose" in student.verdict.lower()
    training, held_out = np.mean(training, axis=0), np.mean(held_out, axis=0)
    assert training[-1] < training[4] < held_out[4] < held_out[-1]


@checks("What holds, and when")
def _(student):
    verdicts = re.findall(r"<b>. (Holds[\w ]*|Does not[\w ]*)", student.html("claims"))
    assert sum("only" in each for each in verdicts) > len(verdicts) / 2
    for link in re.findall(r'data-go="(v=2&amp;view=claims[^"]*)"', student.html("claims")):
        student.move("go", html.unescape(link))
    assert len(student.read) > len(verdicts)


# Digits


@checks("Edges on a digit")
def _(student):
    errors = [student.readings for _ in student.stops("k", 5)][1:4]
    assert all(x["Pr(err), Discriminative"] < x["Pr(err), Chow-Liu"] for x in errors)


@checks("Few edges, well spent")
def _(student):
    student.move("first", 4)
    student.move("second", 9)
    assert any(student.has_met_goal for _ in student.stops("k"))


@checks("Another pen")
def _(student):
    errors = {now.thicker: student.readings for now in student.stops("thicker")}
    saved = {pen: x["Pr(err), plain"] - x["Pr(err), corrected"] for pen, x in errors.items()}
    assert min(saved[2], saved[3]) > 3 * max(saved[-1], 0)


@checks("Ten digits, 45 matches")
def _(student):
    found = student.readings
    assert found["Pr(err), no outright winner"] > 0.5 and found["Digits in the top cycle"] > 2
    assert round(found["Pr(err), Discriminative"], 1) == 0.1


@checks("Draw a digit that nobody wins")
def _(student):
    scribbles = np.random.default_rng(0).integers(10, 90, (99, 5, 2)) @ [100, 1]
    tried = (student.move("strokes", [stroke]) for stroke in scribbles.tolist())
    assert any(student.has_met_goal for _ in tried)

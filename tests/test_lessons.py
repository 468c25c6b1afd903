"""Each lesson's takeaway, checked against the core on the lesson's own preset."""

import numpy as np
import pytest

from lrcore import Gaussian, error_probability, forest_path, geometry, kl_correction
from lrcore.scenarios import CorrectionScenario, ForestScenario, GameScenario
from pages.ui.lessons import LESSONS
from pages.views import forest_study, game_board

KINDS = {kind.view: kind for kind in (CorrectionScenario, GameScenario, ForestScenario)}
CHECKS = {}


def checks(title):
    return lambda check: CHECKS.setdefault(title, check)


@pytest.mark.parametrize(
    ("view", "lesson"),
    [pytest.param(view, each, id=each.title) for view in LESSONS for each in LESSONS[view]],
)
def test_the_takeaway_is_true(view, lesson):
    assert len(LESSONS[view]) >= 4
    CHECKS[lesson.title](KINDS[view](**lesson.preset))


@checks("Bayes' rule is a threshold")
def _(scenario):
    x, boundaries = np.linspace(-5, 5, 999), []
    for prior in (0.2, 0.5, 0.9):
        study = scenario.changed(prior=prior).study()
        boundaries += [*geometry.crossings(x, geometry.log_ratio(study.models, x) + study.log_odds)]
        assert study.best.offset == 0
    assert study.p.mean < study.q.mean and boundaries == sorted(boundaries)


@checks("What Dᵢⱼ measures")
def _(scenario):
    p, q = scenario.classes()
    values = [kl_correction(Gaussian(p.mean, p.cov * times), q) for times in np.linspace(1, 9, 30)]
    assert values[0] == 0 and (np.diff(values) > 0).all()


@checks("Exact models need no help")
def _(scenario):
    for mean in np.linspace(-5, 5, 21):
        study = scenario.changed(pair=dict(scenario.pair) | {"mean_q": [mean]}).study()
        assert study.corrected.error > study.plain.error == pytest.approx(study.bayes_error)


@checks("Wrong models can gain")
def _(scenario):
    for shift in (-2, -0.3, 0.9, 2):
        study = scenario.changed(shift=shift).study()
        assert study.plain.error > study.corrected.error == pytest.approx(study.bayes_error)
        assert study.best == study.corrected


@checks("Unequal priors need α*")
def _(scenario):
    low, high = (scenario.changed(prior=prior).study() for prior in (0.1, 0.9))
    assert low.corrected.offset == high.corrected.offset
    assert abs(low.least_squares.offset - high.least_squares.offset) > 0.2
    assert abs(low.best.offset - high.best.offset) > 0.2
    assert low.least_squares.error > low.best.error


@checks("Likelihoods alone never cycle")
def _(scenario):
    found = game_board.game(scenario).map
    assert not found.has_cycle.any() and (found.outright == found.likeliest).all()


@checks("The correction makes cycles")
def _(scenario):
    at = game_board.point(scenario)
    before, after = (game_board.game(scenario.changed(strength=s)).at(at) for s in (0, 1))
    assert not before.flipped.any() and not before.triangles
    assert after.flipped.any() and len(after.top_cycle) >= 3


@checks("The order picks the winner")
def _(scenario):
    plane = game_board.game(scenario)
    game = plane.at(game_board.point(scenario))
    winners = {game.played("sequential", plane.order(n))[-1].winner for n in range(51)}
    assert len(winners) > 1 and winners <= set(game.top_cycle)
    assert np.flatnonzero(game.histogram()).tolist() == game.top_cycle.tolist()


@checks("Most cycles are harmless")
def _(scenario):
    for classes in (scenario.classes, 23, 30):
        found = game_board.game(scenario.changed(classes=classes)).map
        assert found.has_cycle.mean() > 0.5 and (found.outright < 0).mean() < 0.1


@checks("No edges: naive Bayes")
def _(scenario):
    error = forest_path(*scenario.classes()).error
    assert error[0] == 0.5 and error[1] < 0.4


@checks("Strong is not telling")
def _(scenario):
    chow_liu, ours = forest_study.study(scenario).paths
    assert ours.stop == 4
    assert all({*np.ravel(edges)} == set(range(7, 12)) for edges in ours.edges(4))
    assert chow_liu.error[6] == 0.5 > chow_liu.error[7]


@checks("Each forest extends the last")
def _(scenario):
    chow_liu, ours = forest_study.study(scenario).paths
    for k in range(9):
        assert all(set(a) <= set(b) for a, b in zip(ours.edges(k), ours.edges(k + 1), strict=True))
    assert (ours.j_divergence >= chow_liu.j_divergence - 1e-12).all()


@checks("A larger Ĵ is not a lower error")
def _(scenario):
    chow_liu, ours = forest_study.study(scenario).paths
    assert ours.stop == 0 and ours.j_divergence[-1] > chow_liu.j_divergence[-1]
    assert ours.error[-1] > chow_liu.error[-1]
    assert chow_liu.error[-1] == pytest.approx(error_probability(*scenario.classes()))


@checks("Few rows overfit")
def _(scenario):
    few, many = (forest_study.study(scenario.changed(samples=n)).paths[1] for n in (40, 2000))
    gaps = [(path.held_out.error - path.training.error)[scenario.k] for path in (few, many)]
    assert gaps[0] > 0.1 and gaps[1] < gaps[0] / 3

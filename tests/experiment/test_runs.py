from itertools import islice

import numpy as np
import pytest

from lrcore.correction import correct_groups, correction_matrix, divergences, iterate
from lrcore.experiment import published
from lrcore.experiment.runs import FIRST_PASS, METHODS, TRUE_LABELS, Experiment
from lrcore.significance import compare
from lrcore.sources import Fold, scores_task
from lrcore.tournament.strategies import play


@pytest.fixture(scope="module")
def task():
    rng = np.random.default_rng(0)
    labels, groups = rng.integers(12, size=600), rng.integers(3, size=600)
    scores = 2 * np.eye(12)[labels] + rng.normal(size=(600, 12)) + rng.normal(size=(3, 12))[groups]
    folds = (Fold(np.arange(600), lambda: {"Given": divergences(scores, labels)}),)
    return scores_task(scores, labels, groups, "abcdefghijkl")._replace(sizes=(6, 12), folds=folds)


def against_plain(task, winners):
    return compare(task.scores.argmax(axis=1) != task.labels, winners != task.labels, task.groups)


@pytest.mark.parametrize("method", METHODS)
def test_a_cell_is_one_game_on_the_first_pass_correction(task, method):
    strategy, tournaments = METHODS[method]
    game = play(task.scores, correction_matrix(task.scores, gate=2), strategy, None, tournaments, 3)
    run = Experiment(task, 12, gate=2, seed=3).run(method)
    assert run.comparison == against_plain(task, game.winners)
    spread = game.typical_winners
    assert run.spread == ((spread.mean(), spread.var(), spread.max()) if tournaments > 1 else None)
    assert run.cycles == (game.met.cycles.mean() if method in published.CYCLES else None)


def test_a_method_may_be_named_as_its_strategy(task):
    experiment = Experiment(task, 12)
    for strategy, method in (("sequential", "Sequential"), ("random", "RAND1000")):
        assert np.array_equal(experiment.run(strategy).winners, experiment.run(method).winners)
    with pytest.raises(ValueError, match="unknown method 'knockout'; choose from Sequential"):
        experiment.run("knockout")


def test_results_print_in_a_few_lines(task):
    experiment = Experiment(task, 12)
    for result in (task, experiment, experiment.facts(), *map(experiment.run, METHODS)):
        assert len(repr(result)) < 400


def test_a_smaller_vocabulary_is_the_pool_of_its_lists(task):
    errors = np.zeros(2)
    for start in (0, 6):
        rows = task.labels // 6 == start // 6
        scores, labels = task.scores[rows, start : start + 6], task.labels[rows] - start
        for n, D in enumerate([correction_matrix(scores), correction_matrix(scores, labels)]):
            errors[n] += (play(scores, D).winners != labels).sum()
    experiment = Experiment(task, 6)
    estimates = experiment.estimates()
    assert [estimates[name].after.value for name in (FIRST_PASS, TRUE_LABELS)] == list(errors / 600)
    assert estimates[FIRST_PASS] == experiment.iterations("Sequential", 1)[0]
    assert (
        estimates["Given"].before.value < Experiment(task, 12).run("Tree").comparison.before.value
    )
    facts = experiment.facts()
    assert (facts.winners != task.labels).sum() == errors[0]
    assert (facts.plain // 6 == task.labels // 6).all()


def test_estimates_from_before_the_test_are_used_as_given(task):
    estimates = Experiment(task, 12).estimates()
    assert estimates["Given"] == estimates[TRUE_LABELS] != estimates[FIRST_PASS]


def test_rounds_pooled_and_per_group(task):
    games = islice(iterate(task.scores, strategy="random", tournaments=500), 3)
    expected = [against_plain(task, game.winners) for game in games]
    assert Experiment(task, 12).iterations("RAND500", 3) == expected
    per_group = Experiment(task, 12, per_group=True, gate=2).iterations("Sequential", 2)
    assert per_group[1] == against_plain(task, correct_groups(task.scores, task.groups).winners)


def test_the_gate_curve_runs_from_plain_to_every_pair(task):
    curve = Experiment(task, 12).by_gate()
    assert curve[0].fixed == curve[0].broken == 0
    ungated = play(task.scores, correction_matrix(task.scores, gate=None))
    assert curve[None] == against_plain(task, ungated.winners)


def test_unlabelled_rows_inform_the_first_pass_but_not_the_error(task):
    known = np.arange(600) < 200
    partly = task._replace(labels=np.where(known, task.labels, -1))
    wrong = play(task.scores, correction_matrix(task.scores)).winners != task.labels
    assert Experiment(partly, 12).run("Sequential").comparison.after.value == wrong[known].mean()


@pytest.mark.parametrize("size", [6, 12])
def test_a_rows_contenders_hold_the_truth_the_winner_and_the_plain_choice(task, size):
    experiment = Experiment(task, size, per_group=True, gate=None)
    facts = experiment.facts()
    assert len(facts.kinds()["cyclic"])
    for row in range(0, 600, 4):
        classes, game = experiment.row_game(row, limit=5)
        assert len(classes) == 5 and (game.scores == task.scores[row, classes]).all()
        assert {task.labels[row], facts.winners[row], facts.plain[row]} <= set(classes)
        if facts.top_cycle[row] == 1:
            assert classes[game.top_cycle] == [facts.winners[row]]
        else:
            winner = classes.tolist().index(facts.winners[row])
            assert winner in game.example_cycles(1, winner)[0]


def test_progress_rises_through_the_rounds(task):
    told = []
    Experiment(task, 6, gate=None).iterations("RAND500", 3, told.append)
    assert told == sorted(told) and len(set(told)) > 3 and told[-1] == 1


def test_progress_can_stop_the_work(task):
    def stop(fraction):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Experiment(task, 12).run("RAND1000", stop)
    with pytest.raises(ValueError, match="vocabularies"):
        Experiment(task, 5)

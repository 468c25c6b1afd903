"""What "auto" promises for the unlabelled rows, over several seeds of each situation."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import roc_auc_score

from lrcore import rescore
from tests.oracles.rescoring import class_error, speakers

SEEDS = range(6)


def third(task):
    return task.groups % 3 == 0


def run(task, known, grouped=True):
    return rescore(task.scores, np.where(known, task.labels, -1), task.groups if grouped else None)


def ratios(cases, grouped=True):
    """Errors, and the mean error per class, over plain's."""
    totals = np.zeros((2, 2))
    for task, known in cases:
        truth = task.labels[~known]
        both = task.scores.argmax(axis=1), run(task, known, grouped).predictions
        totals += [[np.sum(p[~known] != truth), class_error(p[~known], truth)] for p in both]
    return totals[1] / totals[0]


def thinned(seed, chance):
    """Each unlabelled group keeps a row by the chance of its class's rank, drawn for that group."""
    task = speakers(seed, rows=300, classes=10, accent=0.7, signal=5)
    rng = np.random.default_rng(seed)
    ranks = rng.permuted(np.tile(np.arange(10), (9, 1)), axis=1)[task.groups, task.labels]
    task = task.take(third(task) | (rng.random(len(ranks)) < chance(ranks)))
    return task, third(task)


@pytest.mark.parametrize("classes", [3, 10, 70])
def test_a_shift_is_removed_almost_as_well_as_if_it_were_known(classes):
    seeds = range(3 if classes < 70 else 1)  # with many classes, one draw has errors enough
    tasks = [speakers(seed, rows=400, classes=classes, shift=1) for seed in seeds]
    plain, ideal, ours = np.sum(
        [
            np.sum([t.scores.argmax(axis=1), t.ideal, run(t, third(t)).predictions] != t.labels, 1)
            for t in tasks
        ],
        axis=0,
    )
    assert plain - ours > 0.75 * (plain - ideal)


def test_accents_that_no_shift_explains_are_removed():
    tasks = [speakers(seed, rows=300, classes=10, shift=0, accent=1.2, signal=5) for seed in SEEDS]
    assert (ratios((task, third(task)) for task in tasks) < 0.4).all()


@pytest.mark.parametrize("chance", [lambda r: 1 / (1 + r), lambda r: r < 5], ids=["skewed", "half"])
def test_groups_with_another_mix_of_classes_gain_too(chance):
    assert (ratios(thinned(seed, chance) for seed in SEEDS) < 0.8).all()


@pytest.mark.parametrize("chance", [lambda r: r == 0, lambda r: 1 / 60], ids=["one class", "few"])
def test_groups_that_cannot_show_a_bias_are_not_harmed(chance):
    assert (ratios(thinned(seed, chance) for seed in SEEDS) <= 1.05).all()


@pytest.mark.parametrize(("classes", "rows"), [(2, 200), (3, 100), (10, 500), (40, 200)])
@pytest.mark.parametrize("shared", [False, True])
def test_a_bias_of_the_labelled_groups_alone_harms_no_other(classes, rows, shared):
    cases = []
    for seed in SEEDS:
        task = speakers(seed, 12, rows, classes, 0, signal=1 + np.sqrt(2 * np.log(classes)))
        shifts = np.random.default_rng(seed).normal(size=(12, classes))
        task.scores[third(task)] += shifts[0 if shared else task.groups[third(task)]]
        cases.append((task, third(task)))
    assert (ratios(cases) <= 1.05).all()


@pytest.mark.parametrize("grouped", [False, True])
def test_scores_with_no_bias_are_not_harmed(grouped):
    tasks = [speakers(seed, shift=0, signal=2) for seed in SEEDS]
    assert (ratios(((task, third(task)) for task in tasks), grouped) <= 1.01).all()


def test_groups_that_mix_speakers_are_not_harmed():
    cases = [thinned(seed, lambda _: 1) for seed in SEEDS]
    for task, known in cases:
        task.groups[~known] = np.random.default_rng(0).permutation(task.groups[~known])
    assert (ratios(cases) <= 1.05).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_without_groups_some_speakers_do_not_speak_for_the_others(seed):
    task = speakers(seed, groups=6, rows=300)
    out = run(task, third(task), grouped=False)
    assert not out.adapted.any()
    assert "cannot speak for them" in out.reason


def test_without_groups_random_labels_remove_a_bias_of_all_rows():
    tasks = [speakers(seed, groups=1, rows=1500, shift=1.5) for seed in SEEDS]
    assert (ratios(((task, np.arange(1500) < 500) for task in tasks), False) < 0.6).all()


def test_labels_of_some_classes_do_not_steer_the_other_rows():
    task = speakers(0, groups=1, rows=3000)
    assert not run(task, task.labels < 2).adapted.any()


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("found", [0.1, 0.5])
def test_labels_that_are_found_mistakes_harm_nothing(grouped, found):
    cases = []
    for seed in SEEDS:
        task, rng = speakers(seed, classes=20, shift=0, signal=2.5), np.random.default_rng(seed)
        wrong = task.scores.argmax(axis=1) != task.labels
        known = wrong & (rng.random(len(wrong)) < found)
        known[rng.choice(np.flatnonzero(~wrong), known.sum() // 2, replace=False)] = True
        cases.append((task, known))
    assert (ratios(cases, grouped) <= 1.01).all()


def test_a_few_missing_labels_of_any_kind_cost_the_other_groups_nothing():
    task = speakers(0, rows=400)
    odd = task.scores[:, 0] > np.quantile(task.scores[third(task), 0], 0.99)
    out = run(task, third(task) & ~odd)
    assert out.adapted[~third(task)].mean() > 0.8
    assert not out.adapted[third(task) & odd].any()


@pytest.mark.parametrize(("groups", "shift"), [(1, 0), (9, 0), (9, 0.7)])
@pytest.mark.parametrize("signal", [1.2, 2.2])
def test_a_rare_class_is_not_given_up(groups, shift, signal):
    rows, found = 4500 // groups, np.zeros(2)
    for seed in SEEDS:
        task = speakers(seed, groups, rows, 2, shift, signal=signal, shares=[0.97, 0.03])
        known = np.arange(4500) < 1500
        both = task.scores.argmax(axis=1), run(task, known).predictions
        found += [each[~known & (task.labels == 1)].sum() for each in both]
    assert found[1] >= 0.97 * found[0]


def test_scores_that_hold_unequal_priors_gain_in_both_errors():
    tasks = [speakers(seed, 9, 500, 2, 0.8, signal=2.5, shares=[0.85, 0.15]) for seed in SEEDS]
    for task in tasks:
        task.scores[:] += np.log([0.85, 0.15]) / 2.5
    assert (ratios((task, third(task)) for task in tasks) < 0.9).all()


def test_the_reported_error_is_that_of_new_groups():
    task = speakers(0, groups=150, accent=0.5)
    out = run(task, third(task))
    new = np.mean((out.predictions != task.labels)[~third(task)])
    assert out.comparison.groups == 50
    assert out.comparison.after.low < new < out.comparison.after.high


def test_rows_left_plain_are_marked_and_counted():
    task = speakers(1, rows=400, shift=np.where(np.arange(9) == 1, 0, 2))
    out = run(task, third(task))
    assert_array_equal(out.adapted, task.groups != 1)
    assert_array_equal(out.scores[~out.adapted], task.scores[~out.adapted])
    assert "left plain: 400 of 3,600 rows" in out.reason


def test_confidence_ranks_the_errors_left_better_than_the_plain_margin():
    task = speakers(0, groups=30, accent=0.5)
    out = run(task, third(task))
    right = out.predictions == task.labels
    ours, plain = (roc_auc_score(right, each.confidence) for each in (out, rescore(task.scores)))
    assert ours > plain + 0.1


@pytest.mark.parametrize(("shift", "limit"), [(1.5, 0.75), (0, 1.05)])
def test_tiny_groups_show_their_bias_together(shift, limit):
    shifts = np.where(np.arange(300) % 3 == 0, 1.5, shift)
    tasks = [speakers(seed, 300, 10, 4, shifts, signal=2.5) for seed in SEEDS]
    assert (ratios((task, third(task)) for task in tasks) <= limit).all()


def test_picked_labels_do_not_speak_for_unlabelled_groups_either():
    task = speakers(0, rows=400)
    out = run(task, third(task) & (task.labels < 3))
    assert not out.adapted.any()
    assert "cannot speak for them" in out.reason

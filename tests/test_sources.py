import numpy as np
import pytest
from scipy.stats import multivariate_normal

from lrcore import samples, sources, words
from lrcore.classes.gaussian import Gaussian
from lrcore.correction import gaussian_divergences

TRUTH = [Gaussian([0, 0], np.eye(2)), Gaussian([2, 0], 2 * np.eye(2)), Gaussian([0, 2], np.eye(2))]


def test_a_group_is_scored_by_models_that_never_saw_it():
    x = np.random.default_rng(0).normal(size=(90, 2))
    labels, groups = np.arange(90) % 2, np.arange(90) % 3
    scores = sources.held_out_task(x, labels, groups, "ab").scores
    others = x[(groups != 1) & (labels == 0)]
    model = multivariate_normal(others.mean(axis=0), np.cov(others.T))
    assert scores[groups == 1, 0] == pytest.approx(model.logpdf(x[groups == 1]))

    relabelled = np.where(groups == 1, 1 - labels, labels)
    first, second = (
        fold
        for y in (labels, relabelled)
        for fold in sources.held_out_task(x, y, groups, "ab").folds
        if 1 in fold.rows
    )
    np.testing.assert_equal(first.estimates(), second.estimates())


def test_with_much_training_every_estimate_nears_the_truth():
    (fold,) = sources.gaussian_task(TRUTH, training_rows=20_000).folds
    assert len(fold.estimates()) == 3
    for estimate in fold.estimates().values():
        assert estimate == pytest.approx(gaussian_divergences(TRUTH), rel=0.2)


def test_a_shift_moves_whole_groups():
    task = sources.gaussian_task(TRUTH, shift=30, groups=4, test_rows=10)
    assert np.bincount(task.labels * 4 + task.groups).tolist() == [10] * 12
    within = max(task.scores[task.groups == group, 0].std() for group in range(4))
    assert within < task.scores[:, 0].std() / 2


def test_the_word_task_holds_the_smaller_vocabularies(monkeypatch):
    monkeypatch.setattr(words, "TRAINING_ROWS", 400)
    told = []
    task = sources.word_task(words.simulate(150, rows=300), progress=told.append)
    assert task.sizes == (75, 150) and task.scores.shape == (300, 150) and task.simulated
    assert told == sorted(told) and told[-1] == 1


def test_a_table_without_groups_is_cross_validated():
    task = sources.table_task(samples.dataset("breast_cancer"))
    assert len(task.folds) == 10 and task.groups is None
    assert sorted(np.concatenate([fold.rows for fold in task.folds])) == list(range(569))
    assert (task.scores.argmax(axis=1) != task.labels).mean() < 0.07


@pytest.mark.parametrize(("name", "error"), [("house_votes", 0.09), ("zoo", 0.2), ("glass", 0.6)])
def test_a_table_that_gaussians_cannot_model_is_scored_by_trees(name, error):
    task = sources.table_task(samples.dataset(name))
    assert not task.folds and (task.scores.argmax(axis=1) != task.labels).mean() < error


def test_trees_never_see_the_labels_of_the_rows_that_they_score():
    table = samples.dataset("house_votes")
    noise = np.random.default_rng(0).integers(2, size=len(table.labels))
    task = sources.table_task(table._replace(labels=noise))
    assert (task.scores.argmax(axis=1) != noise).mean() > 0.42


@pytest.mark.parametrize(
    ("labels", "groups", "classes", "cause"),
    [
        ([-1, -1], None, "ab", "need a label"),
        ([0, 1], ["x"], "ab", "2 rows need 2 groups"),
        ([0, 1], None, "abc", "2 class names"),
    ],
)
def test_scores_that_make_no_task(labels, groups, classes, cause):
    with pytest.raises(ValueError, match=cause):
        sources.scores_task([[0, 1], [1, 0]], labels, groups, classes)


def test_one_group_cannot_be_left_out_so_its_rows_are():
    x, labels = np.random.default_rng(0).normal(size=(60, 2)), np.arange(60) % 2
    alone, none = (sources.held_out_task(x, labels, g, "ab").scores for g in (["a"] * 60, None))
    assert np.array_equal(alone, none)

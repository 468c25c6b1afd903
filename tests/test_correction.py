from itertools import islice

import numpy as np
import pytest

from lrcore import correction
from lrcore.classes.families import kl_correction, kl_divergence
from lrcore.classes.gaussian import Gaussian
from lrcore.correction import correction_matrix, divergences, from_divergences
from lrcore.tournament.strategies import play


@pytest.fixture
def scores():
    return 3 * np.random.default_rng(0).normal(size=(120, 5))


@pytest.fixture
def models():
    rng = np.random.default_rng(1)
    roots = np.eye(3) + 0.2 * rng.normal(size=(4, 3, 3))
    return [Gaussian(rng.normal(size=3), root @ root.T) for root in roots]


def by_definition(scores, labels):
    def divergence(i, j):
        return np.mean([row[i] - row[j] for row in scores[labels == i]])

    classes = range(scores.shape[1])
    return np.array([[(divergence(i, j) - divergence(j, i)) / 2 for j in classes] for i in classes])


def test_labels_and_the_first_pass_follow_the_definition(scores):
    labels = np.arange(120) % 5
    assert correction_matrix(scores, labels, None) == pytest.approx(by_definition(scores, labels))
    first_pass = by_definition(scores, scores.argmax(axis=1))
    assert correction_matrix(scores, gate=None) == pytest.approx(first_pass)
    assert correction_matrix(scores, [-1] * 120, None) == pytest.approx(first_pass)


def test_unlabelled_rows_are_left_out(scores):
    labels = np.where(np.arange(120) < 50, np.arange(120) % 5, -1)
    assert np.array_equal(
        correction_matrix(scores, labels), correction_matrix(scores[:50], labels[:50])
    )


def test_a_class_with_no_rows_gets_no_correction(scores):
    scores[:, 2] = -50
    D = correction_matrix(scores)
    assert not D[2].any() and not D[:, 2].any() and D.any()
    others = [0, 1, 3, 4]
    assert D[np.ix_(others, others)] == pytest.approx(correction_matrix(scores[:, others]))


@pytest.mark.parametrize("scores", [[[1.0]], [[1.0, 0.0]], [[-np.inf] * 3], np.empty((0, 3))])
def test_nothing_to_correct(scores):
    size = np.shape(scores)[1]
    assert np.array_equal(correction_matrix(scores), np.zeros((size, size)))


def test_a_row_counts_for_a_pair_only_where_both_scores_are_finite():
    scores = [[4, 0, -np.inf], [2, -np.inf, -np.inf], [0, 1, 0], [0, 0, 3]]
    assert correction_matrix(scores, gate=None).tolist() == [[0, 1.5, 0], [-1.5, 0, -1], [0, 1, 0]]


def test_the_gate_is_a_multiple_of_the_median_nearest_divergence():
    divergence = np.array([[0, 1, 9], [4, 0, 20], [12, 16, 0.0]])  # nearest: 1, 4, 12
    corrected = {
        g: np.triu(from_divergences(divergence, g))[[0, 0, 1], [1, 2, 2]]
        for g in (0, 0.25, 2.2, 2.25, 4, None)
    }
    assert corrected[0].tolist() == [0, 0, 0]
    assert corrected[0.25].tolist() == corrected[2.2].tolist() == [-1.5, 0, 0]
    assert corrected[2.25].tolist() == [-1.5, -1.5, 0]
    assert corrected[4].tolist() == corrected[None].tolist() == [-1.5, -1.5, 2]


def test_a_class_is_nearest_to_another_by_its_own_divergence():
    divergence = np.array([[0, 1, 2], [8, 0, 9], [10, 11, 0.0]])  # nearest: 1, 8, 10
    assert np.count_nonzero(from_divergences(divergence, 0.5)) == 4


def test_a_wider_gate_never_shuts_out_a_pair_that_the_models_confuse():
    divergence = np.array([[0, -1], [-3, 0.0]])  # true labels, and models that have them swapped
    assert from_divergences(divergence, 1)[0, 1] == from_divergences(divergence, 5)[0, 1] == 1


def test_two_classes_pass_the_default_gate():
    assert correction_matrix([[3, 0], [0, 1]])[0, 1] == 1


def test_scale_row_offsets_and_class_order_do_not_matter(scores):
    D, order = correction_matrix(scores), [3, 0, 4, 1, 2]
    assert correction_matrix(7 * scores + 1e4 * np.arange(120)[:, None]) == pytest.approx(7 * D)
    assert correction_matrix(scores[:, order]) == pytest.approx(D[np.ix_(order, order)])


def test_priors_choose_the_first_pass_but_stay_out_of_the_divergence(models):
    x, priors = np.random.default_rng(2).normal(size=(300, 3)), [1, 2, 3, 4]
    plain, weighted = correction.score_matrix(models, x), correction.score_matrix(models, x, priors)
    assert weighted - plain == pytest.approx(np.tile(np.log([0.1, 0.2, 0.3, 0.4]), (300, 1)))
    expected = correction_matrix(plain, weighted.argmax(axis=1))
    assert correction_matrix(weighted, priors=priors) == pytest.approx(expected)


def test_the_closed_form_is_the_pairwise_one(models):
    closed = correction.gaussian_divergences(models)
    assert closed == pytest.approx(
        np.array([[kl_divergence(p, q) for q in models] for p in models])
    )
    assert from_divergences(closed, None)[0, 1] == pytest.approx(kl_correction(*models[:2]))
    wide_narrow = correction.gaussian_divergences([Gaussian(0, 4), Gaussian(1, 1)])
    assert from_divergences(wide_narrow)[0, 1] == pytest.approx(0.4318528, abs=1e-7)


def test_monte_carlo_approaches_the_closed_form(models):
    sampled = correction.sampled_divergences(models, 50_000, seed=3)
    assert sampled == pytest.approx(correction.gaussian_divergences(models), rel=0.03)
    assert np.array_equal(sampled, correction.sampled_divergences(models, 50_000, seed=3))


def test_only_the_cyclic_part_makes_cycles(scores):
    bias = np.array([1, -2, 0.5, 0.5, 0])
    circle = np.roll(np.eye(5), 1, axis=1) - np.roll(np.eye(5), -1, axis=1)
    transitive = bias[:, None] - bias
    split = correction.split_correction(transitive + circle)
    assert split.bias == pytest.approx(bias) and split.cyclic == pytest.approx(circle)
    assert split.cyclic_share == pytest.approx(10 / (10 + 55))
    assert not play(scores, transitive).has_cycle.any() and play(scores, circle).has_cycle.any()
    assert correction.split_correction(np.zeros((3, 3))).cyclic_share == 0


def test_each_round_learns_from_the_last(scores):
    labels = None
    for game in islice(correction.iterate(scores, gate=None), 3):
        labels = play(scores, correction_matrix(scores, labels, None)).winners
        assert (game.winners == labels).all()


def test_groups_are_corrected_apart_and_a_shared_bias_goes():
    rng = np.random.default_rng(4)
    labels, groups = rng.integers(5, size=1500), rng.integers(3, size=1500)
    scores = 5 * np.eye(5)[labels] + rng.normal(size=(1500, 5)) + 3 * np.eye(5)[groups]
    result = correction.correct_groups(scores, np.array(["a", "b", "c"])[groups])
    _, alone = islice(correction.iterate(scores[groups == 1], gate=2), 2)
    assert (result.winners[groups == 1] == alone.winners).all()
    assert (result.confidence[groups == 1] == alone.confidence).all()
    assert (result.cyclic[groups == 1] == (alone.outright < 0)).all()
    assert (result.winners != labels).mean() < (scores.argmax(axis=1) != labels).mean() / 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"labels": [0]}, "2 rows need 2 labels"),
        ({"labels": [0, 2]}, "row 1 is not a column index"),
        ({"labels": [0.5, 1]}, "row 0 is not a column index"),
        ({"labels": ["a", "b"]}, "row 0 is not a column index"),
        ({"gate": -1}, "gate"),
        ({"gate": np.nan}, "gate"),
        ({"priors": [1, 0]}, "priors"),
    ],
)
def test_bad_input_is_refused_by_name(arguments, message):
    with pytest.raises(ValueError, match=message):
        correction_matrix([[1, 0], [0, 1]], **arguments)


def test_nan_is_refused_naming_the_row():
    with pytest.raises(ValueError, match="row 1"):
        divergences([[1, 0], [np.nan, 1]])


def test_rows_with_no_group_form_one_together():
    scores = np.random.default_rng(0).normal(size=(40, 3))
    named, numbered = (
        correction.correct_groups(scores, pair * 20) for pair in (["a", None], [0, 1])
    )
    assert np.array_equal(named.confidence, numbered.confidence)


def test_a_weight_counts_as_that_many_rows():
    rng = np.random.default_rng(0)
    scores, weights = rng.normal(size=(40, 4)), rng.integers(0, 4, 40)
    scores[::7, 2] = -np.inf
    repeated = correction_matrix(np.repeat(scores, weights, axis=0), gate=None)
    assert correction_matrix(scores, gate=None, weights=weights) == pytest.approx(repeated)


def test_priors_stay_out_of_each_groups_correction():
    rng = np.random.default_rng(0)
    scores, priors, groups = rng.normal(size=(200, 3)), [0.8, 0.15, 0.05], np.arange(200) % 2
    first = (scores + np.log(priors)).argmax(axis=1)
    found = correction.correct_groups(scores + np.log(priors), groups, 1, 1, priors=priors).winners
    for rows in (groups == 0, groups == 1):
        D = correction_matrix(scores[rows], first[rows])
        assert (found[rows] == play(scores[rows] + np.log(priors), D).winners).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("gate", [1, 4, None])
def test_the_largest_divergences_do_not_overflow(gate):
    assert correction_matrix([[0, -1.5e308], [-1e308, 0]], gate=gate)[0, 1] == 0.25e308

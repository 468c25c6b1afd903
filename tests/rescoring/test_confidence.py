import numpy as np
import pytest
from numpy.testing import assert_allclose

from lrcore.rescoring.confidence import _crowding, confidence
from lrcore.rescoring.methods import Decision, Problem


@pytest.mark.parametrize("field", ["margins", "support"])
def test_a_near_tie_lowers_the_confidence(field):
    problem = Problem(np.eye(2)[[0, 0, 0]], np.full(3, -1), np.arange(3))
    decision = Decision(problem.plain, np.ones(3))._replace(**{field: np.array([0.1, 1, 5])})
    assert (np.diff(confidence(problem, decision, np.ones(3, dtype=bool))) > 0).all()


def test_an_overfull_class_lowers_the_confidence():
    guess, groups = np.array([0, 0, 0, 1, 0, 1, 1, 1]), np.repeat([0, 1], 4)
    problem = Problem(np.eye(2)[guess], np.full(8, -1), groups)
    assert_allclose(_crowding(guess, groups), np.log(4 / 3) * (guess == groups))
    sure = confidence(problem, Decision(guess, np.ones(8)), np.ones(8, dtype=bool))
    assert sure[0] < sure[3]


def test_rows_left_plain_rank_lower_by_the_share_of_errors_that_adapting_removes():
    rows = np.arange(100)
    scores = np.column_stack([1.0 + rows, np.zeros(100)])
    labels = np.where(rows < 7, 1, -1)  # plain gets all seven wrong, the method one
    decision = Decision((rows < 6).astype(int), 1.0 + rows)
    problem = Problem(scores, labels, np.zeros(100, dtype=int))
    every, some = (confidence(problem, decision, rows != left) for left in (-1, 80))
    assert some[80] == np.sort(every)[80 * (1 + 1) // (1 + 7)]

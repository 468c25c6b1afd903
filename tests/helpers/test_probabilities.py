import numpy as np
from scipy import special

from lrcore.helpers.probabilities import log_softmax, softmax


def test_both_softmaxes_agree_with_scipy_and_leave_their_input():
    scores = np.random.default_rng(0).normal(500, 20, (3, 4, 5))
    scores.flags.writeable = False
    assert np.allclose(log_softmax(scores), special.log_softmax(scores, -1), rtol=0, atol=1e-12)
    assert np.allclose(softmax(scores), special.softmax(scores, -1), rtol=0, atol=1e-12)


def test_a_row_of_impossible_classes_is_a_tie():
    assert np.exp(log_softmax(np.full((1, 2), -np.inf))).tolist() == [[0.5, 0.5]]

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax

from lrcore.rescoring.calibration import calibrate

PRIORS = np.array([0.8, 0.15, 0.05])


def likelihoods(n=20_000):
    rng = np.random.default_rng(0)
    y = rng.choice(3, n, p=PRIORS)
    return 1.5 * (rng.normal(size=(n, 3)) + 1.5 * np.eye(3)[y]), y


@pytest.mark.parametrize("factor", [0.02, 1, 300])
def test_the_true_posterior_is_recovered(factor):
    evidence, y = likelihoods()
    true = evidence + np.log(PRIORS)
    for scores, options in (
        (factor * true, {}),
        (factor * evidence + np.log(PRIORS), {"priors": PRIORS}),
        (factor * evidence, {"offsets": True}),
    ):
        found = calibrate(scores, y, **options)
        assert found.scale == pytest.approx(1 / factor, rel=0.05)
        assert_allclose(np.exp(found.log_probabilities(scores)), softmax(true, axis=1), atol=0.04)


def test_a_short_perfect_record_is_not_certainty():
    y = np.arange(18) % 2
    scores = 50 * np.eye(2)[y]
    assert np.exp(calibrate(scores, y).log_probabilities(scores)).max() == pytest.approx(
        20 / 22, abs=0.005
    )


def test_weights_unknown_labels_and_impossible_classes():
    scores = np.tile([4, 0, -np.inf], (3000, 1))
    y = np.arange(3000) % 3 - 1
    found = calibrate(scores, y, weights=np.where(y == 0, 4, 1))
    assert_allclose(np.exp(found.log_probabilities(scores[:1])), [[0.8, 0.2, 0]], atol=0.01)
    with pytest.raises(ValueError, match="some labelled rows"):
        calibrate(scores, np.full(3000, -1))

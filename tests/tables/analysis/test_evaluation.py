"""The numbers of an evaluation, against scikit-learn's."""

import numpy as np
import pytest
from sklearn import calibration, metrics

from lrcore.tables.analysis.evaluation import Evaluation


def evaluation(rows, classes=3, decimals=2):
    rng = np.random.default_rng(rows)
    chances = rng.dirichlet(np.ones(classes), rows)
    labels = (rng.random((rows, 1)) > chances.cumsum(axis=1)).sum(axis=1)
    names, costs = [f"c{i}" for i in range(classes)], np.arange(1.0, classes + 1)
    said = chances.argmax(axis=1)
    return Evaluation(names, labels, said, chances.round(decimals), None, costs)


def test_counts_and_costs():
    held = evaluation(400)
    pair = held.labels, held.predictions
    np.testing.assert_array_equal(held.confusion, metrics.confusion_matrix(*pair))
    np.testing.assert_allclose(held.recall, metrics.recall_score(*pair, average=None))
    assert held.cost == pytest.approx(
        np.mean([(a != b) * (a + 1) for a, b in zip(*pair, strict=True)])
    )
    assert held.blind_cost == min(np.mean((held.labels != c) * (held.labels + 1)) for c in range(3))


def test_curves_with_ties():
    held = evaluation(400)
    curve, pair = held.curve(1), (held.labels == 1, held.probabilities[:, 1])
    expected = metrics.roc_curve(*pair, drop_intermediate=False)
    np.testing.assert_allclose([curve.false_alarm, curve.recall, curve.threshold], expected)


def test_reliability():
    held = evaluation(5000, decimals=9)
    bins = held.reliability(2)
    expected = calibration.calibration_curve(
        held.labels == 2, held.probabilities[:, 2], n_bins=10, strategy="uniform"
    )
    np.testing.assert_allclose([bins.observed, bins.stated], expected)
    assert bins.error < 0.03


def test_many_classes_are_all_listed_worst_first():
    held = evaluation(2000, classes=15)
    names = [line.split()[0] for line in held.lines()[1:]]
    assert names == [held.classes[i] for i in held.recall.argsort(kind="stable")]
    assert len(repr(held).splitlines()) == 9

import numpy as np
import pytest

from lrcore.experiment.rejection import RowFacts, top_two_gap

FACTS = RowFacts(
    labels=np.array([0, 0, 0, 0, 0, -1]),
    groups=None,
    plain=np.array([0, 1, 0, 1, 0, 1]),
    winners=np.array([0, 0, 1, 2, 0, 1]),
    margin=np.array([5, 1, 2, 4, 3, 0.0]),
    confidence=np.array([0.9, 0.8, 0.3, 0.2, 0.9, 0.1]),
    top_cycle=np.array([1, 1, 3, 4, 1, 3]),
    triangles=np.array([0, 7, 1, 2, 0, 1]),
)


def test_kinds_of_row():
    kinds = {kind: rows.tolist() for kind, rows in FACTS.kinds().items()}
    assert kinds == {"fixed": [1], "broken": [2], "cyclic": [2, 3, 5], "still wrong": [3]}


def test_error_given_at_least_so_long_a_cycle():
    steps = [
        (step.at_least, step.rows, step.error.value) for step in FACTS.error_by(FACTS.top_cycle)
    ]
    assert steps == [(1, 5, 0.4), (3, 2, 1), (4, 1, 1)]
    assert [step.at_least for step in FACTS.error_by(FACTS.triangles, points=3)] == [0, 1, 7]
    gaps = FACTS.error_by(np.array([1, 3, 3, 300, 1, 9000]), points=4)
    assert [(step.at_least, step.rows) for step in gaps] == [(1, 5), (3, 3), (30, 1), (300, 1)]


def test_coverage_rejects_the_least_trusted_first():
    curves = FACTS.coverage()
    assert curves["cycles"].coverage == pytest.approx([0.4, 0.6, 0.8, 1])
    assert curves["cycles"].error == pytest.approx([0, 0, 1 / 4, 2 / 5])
    assert curves["margin"].error == pytest.approx([0, 1 / 2, 1 / 3, 2 / 4, 2 / 5])
    assert curves["confidence"].error == pytest.approx([0, 0, 1 / 4, 2 / 5])


def test_each_measure_rejects_as_many_rows():
    assert FACTS.rejection() == (2, 2, 1, 2)
    let_through = FACTS.cycles_against(FACTS.margin)
    assert (let_through.before.value, let_through.after.value) == (1 / 5, 0)
    assert FACTS._replace(groups=np.arange(6) % 2).cycles_against(FACTS.margin).groups == 2


def test_top_two_gap():
    scores = np.array([[1, 5, 3], [2, 2, 0], [-np.inf, 0, -np.inf], [-np.inf] * 3])
    assert top_two_gap(scores).tolist() == [2, 0, np.inf, 0]
    assert top_two_gap(np.zeros((1, 1))) == [np.inf]

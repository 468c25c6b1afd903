import numpy as np
import pytest

from lrcore import ForestClassifier, table_path
from lrcore.examples import FOREST_EXAMPLES, random_pair
from lrcore.splits import sampled_split
from tests.oracles.forests import mixed_table


def mean_errors(classes, numeric):
    splits = [sampled_split(*classes, 3000, seed) for seed in range(3)]
    return [
        np.mean([table_path(*split, method, numeric).held_out.error[1:] for split in splits])
        for method in ("least-error", "chow-liu", "discriminative")
    ]


@pytest.mark.parametrize(
    ("classes", "numeric"),
    [(random_pair(20), "gaussian"), (FOREST_EXAMPLES["binary"].make(), "bins")],
)
def test_it_beats_the_slides_on_held_out_rows(classes, numeric):
    ours, *slides = mean_errors(classes, numeric)
    assert ours < 0.95 * min(slides)


def test_a_real_edge_comes_before_those_that_only_memorise_the_rows():
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.integers(2, size=(600, 2)), rng.integers(12, size=(600, 10))])
    is_p = (x[:, 0] == x[:, 1]) ^ (rng.random(600) < 0.35)
    slides, ours = (table_path(x, is_p, x, is_p, m, "bins") for m in ("joint", "least-error"))
    assert (0, 1) not in slides.edges(1)[0]
    assert ours.edges(1) == ([(0, 1)], [(0, 1)])


def test_a_classifier_takes_many_classes_a_lone_row_and_weights():
    x, y = mixed_table(900, 1, classes=3)
    y[0] = 3
    model = ForestClassifier("least-error").fit(x[:600], y[:600], sample_weight=1 + y[:600] % 2)
    assert model.score(x[600:], y[600:]) > 0.9

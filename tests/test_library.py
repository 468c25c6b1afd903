"""The package as people meet it."""

import ast
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import lrcore


def test_names_and_submodules_load_on_first_use_and_the_maths_needs_only_numpy():
    script = (
        "import sys, lrcore; assert 'numpy' not in sys.modules;"
        "lrcore.offsets.OffsetStudy, lrcore.RatioTest, lrcore.correction.iterate, lrcore.one_row;"
        "assert not {'scipy', 'pandas', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[1])
    assert not hasattr(lrcore, "nothing")


@pytest.mark.parametrize("name", lrcore.__all__)
def test_a_type_checker_sees_the_object_that_loads(name):
    nodes = ast.walk(ast.parse(Path(lrcore.__file__).read_text("utf-8")))
    homes = {n.names[0].asname: n.module for n in nodes if isinstance(n, ast.ImportFrom)}
    assert getattr(lrcore, name) is getattr(sys.modules[homes[name]], name)


def test_results_print_in_a_few_lines():
    scores = np.random.default_rng(0).normal(size=(900, 30))
    D, p = lrcore.correction_matrix(scores), lrcore.Gaussian.fit(scores)
    game, test = lrcore.play(scores, D), lrcore.RatioTest(p, lrcore.Gaussian.fit(scores[:99]))
    correction = lrcore.correction
    results = [p, game, game.met, game.matches, lrcore.one_row.RowGame(game.matches), test]
    results += [correction.split_correction(D), correction.correct_groups(scores)]
    for result in [*results, test.rates(scores[:, 0]), test.by_observations(range(1, 30))]:
        assert len(repr(result)) < 400
        assert " at 0x" not in repr(result)

"""The package as people meet it."""

import ast
import inspect
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import lrcore
from lrcore import samples

ROOT = Path(__file__).parents[1]


def test_names_and_submodules_load_on_first_use_and_the_maths_needs_only_numpy():
    script = (
        "import sys, lrcore; assert 'numpy' not in sys.modules;"
        "lrcore.offsets.OffsetStudy, lrcore.RatioTest, lrcore.correction.iterate, lrcore.one_row;"
        "assert not {'scipy', 'pandas', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=ROOT)
    assert not hasattr(lrcore, "nothing")


@pytest.mark.parametrize("name", lrcore.__all__)
def test_a_type_checker_sees_the_object_that_loads(name):
    nodes = ast.walk(ast.parse(Path(lrcore.__file__).read_text("utf-8")))
    homes = {n.names[0].asname: n.module for n in nodes if isinstance(n, ast.ImportFrom)}
    assert getattr(lrcore, name) is getattr(sys.modules[homes[name]], name)


def test_mypy_sees_real_types(tmp_path):
    script = "import lrcore\n" + "".join(f"reveal_type(lrcore.{n})\n" for n in lrcore.__all__)
    # Third-party types are skipped, for speed, so only lrcore's own can be checked for.
    config = tmp_path / "mypy.ini"
    config.write_text("[mypy]\nfollow_imports = silent\nno_site_packages = True\n")
    command = ["-m", "mypy", "--config-file", config, "--cache-dir", tmp_path, "-c", script]
    done = subprocess.run([sys.executable, *command], cwd=ROOT, capture_output=True, text=True)
    revealed = re.findall(r'Revealed type is "(.*)"', done.stdout)
    assert not done.returncode, done.stdout
    for name, signature in zip(lrcore.__all__, revealed, strict=True):
        assert signature.startswith("def ("), name
        # NumPy's array is one of those; the error is a float or an array, as its offset is.
        if name not in ("correction_matrix", "error_probability"):
            assert not signature.endswith("-> Any"), name


@pytest.mark.parametrize("name", lrcore.__all__)
def test_a_docstring_names_each_parameter_and_gives_an_example(name):
    public = getattr(lrcore, name)
    text, _, example = inspect.getdoc(public).partition(">>>")
    assert name in example
    assert not [p for p in inspect.signature(public).parameters if not re.search(rf"\b{p}\b", text)]


SCORES = np.random.default_rng(0).normal(size=(900, 30))
P, Q = lrcore.Gaussian.fit(SCORES), lrcore.Gaussian.fit(SCORES[:99])
HALVES = np.arange(900) % 2
ARGUMENTS = {
    "Gaussian": (P.mean, P.cov),
    "Mixture": ([1, 2], [P, Q]),
    "Discrete": (np.ones((2,) * 12),),
    "kl_divergence": (P, Q),
    "kl_correction": (P, Q),
    "error_probability": (P, Q),
    "RatioTest": (P, Q),
    "chernoff_information": (P, Q),
    "correction_matrix": (np.hstack([SCORES, SCORES]),),
    "play": (SCORES, np.zeros((30, 30))),
    "rescore": (SCORES, SCORES.argmax(axis=1), HALVES),
    "forest_path": (P, Q),
    "chow_liu_tree": (SCORES[:, :6] > 0,),
    "table_path": (SCORES, HALVES == 0, -SCORES, HALVES == 0),
    "ForestClassifier": (),
    "TournamentClassifier": (lrcore.ForestClassifier(),),
    "read_table": (samples.SAMPLES["breast_cancer"].path,),
    "classify_table": (samples.SAMPLES["zoo"].path, "type"),
    "rescore_table": (samples.SAMPLES["vowel_scores"].path, "vowel", "speaker"),
}


@pytest.mark.parametrize("name", lrcore.__all__)
def test_a_result_prints_in_a_few_lines(name):
    text = repr(getattr(lrcore, name)(*ARGUMENTS[name]))
    longest = 25 if name.endswith("_table") else 10  # an analysis has its confusion matrix
    assert len(text.splitlines()) <= longest
    assert len(text) < 80 * longest
    assert " at 0x" not in text


def test_the_parts_of_results_print_in_a_few_lines():
    D = lrcore.correction_matrix(SCORES)
    game, test = lrcore.play(SCORES, D), lrcore.RatioTest(P, Q)
    correction = lrcore.correction
    results = [P, game, game.met, game.matches, lrcore.one_row.RowGame(game.matches), test]
    results += [correction.split_correction(D), correction.correct_groups(SCORES)]
    for result in [*results, test.rates(SCORES[:, 0]), test.by_observations(range(1, 30))]:
        assert len(repr(result)) < 400
        assert " at 0x" not in repr(result)

import re
import runpy
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

from lrcore import correction_matrix, play, rescore, samples
from lrcore.correction import correct_groups
from lrcore.rescoring import METHODS, SUMMARIES, log_scores
from tests.oracles.rescoring import speakers


def third(labels, groups):
    return np.where(groups % 3 == 0, labels, -1)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shift", [0, 0.5, 1.2])
def test_the_verdict_is_one_sentence_that_agrees_with_the_numbers(method, shift):
    scores, labels, groups, _ = speakers(1, shift=shift)
    out, known = rescore(scores, third(labels, groups), groups, method), groups % 3 == 0
    before, after = ((p != labels)[known] for p in (scores.argmax(axis=1), out.predictions))
    fixed, broken = np.sum(before & ~after), np.sum(after & ~before)
    assert (out.plain_error, out.error) == (before.mean(), after.mean())
    assert out.p_value == pytest.approx(stats.binomtest(fixed, max(fixed + broken, 1)).pvalue)
    assert_array_equal(out.predictions, out.scores.argmax(axis=1))
    assert len(re.findall(r"\.( |$)", out.reason)) == 1
    assert ("cuts" in out.reason, "raises" in out.reason) == (fixed > broken, fixed < broken)
    assert (", beyond chance" in out.reason) == (out.p_value < 0.05)
    assert out.adapted.any() == (out.method != "plain")
    if out.adapted.any():
        assert SUMMARIES[out.method] in out.reason
        assert f"{out.error:.1%}" in out.reason
    assert len(repr(out).splitlines()) <= 5


def test_auto_reports_what_it_tried_when_it_keeps_plain():
    scores, labels, groups, _ = speakers(0, rows=30, shift=0.8)
    out = rescore(scores, np.where(np.arange(270) % 9, -1, labels), groups)
    assert (out.method, out.error, out.p_value) == ("plain", out.plain_error, 1)
    assert [each.method for each in out.candidates] == ["plain", "clusters"]
    assert "no gain beyond chance" in out.reason


@pytest.mark.parametrize(("biased", "units"), [(3, 0), (20, 20)])
def test_the_test_counts_groups_once_enough_of_them_change(biased, units):
    scores, labels, groups, _ = speakers(0, 20, 300, shift=2.0 * (np.arange(20) < biased))
    out = rescore(scores, labels, groups)
    assert (out.method, out.comparison.groups) == ("clusters", units)
    assert ("over 20 groups" if units else "over rows") in out.reason


@pytest.mark.parametrize("method", METHODS[1:])
def test_no_score_depends_on_a_label_of_its_own_group(method):
    scores, labels, groups, _ = speakers(3, groups=4)
    wrong = np.where(groups == 0, 0, labels)
    first, second = (rescore(scores, each, groups, method) for each in (labels, wrong))
    assert_array_equal(first.scores[groups == 0], second.scores[groups == 0])


@pytest.mark.parametrize("method", ["clusters", "offsets"])
def test_a_distortion_of_all_rows_is_undone(method):
    scores, labels, _, ideal = speakers(2, groups=1, rows=3000, classes=3, shift=0, signal=3)
    scores += [1, -1.5, 0.5]
    out = rescore(scores, np.where(np.arange(3000) < 1000, labels, -1), method=method)
    assert np.sum(out.predictions != ideal) < np.sum(scores.argmax(axis=1) != ideal) / 2


def test_bias_nears_the_error_of_one_who_knows_the_shifts():
    scores, labels, groups, ideal = speakers(2, groups=60)
    out = rescore(scores, None, groups, "bias")
    assert np.sum(out.predictions != labels) < 1.3 * np.sum(ideal != labels)


@pytest.mark.parametrize("method", ["clusters", "bias", "offsets"])
def test_units_and_row_constants_change_nothing(method):
    scores, labels, groups, _ = speakers(0)
    first, second = (
        rescore(each, labels, groups, method)
        for each in (scores, 1e6 * scores - 1e7 * scores[:, :1])
    )
    assert_allclose(first.confidence, second.confidence, atol=1e-3)


@pytest.mark.parametrize("low", [-np.inf, -1e300])
def test_impossible_and_far_off_classes_do_not_hide_a_bias(low):
    scores, labels, groups, _ = speakers(0, groups=30)
    scores[scores.max(axis=1, keepdims=True) - scores > 7] = low
    out = rescore(scores, labels, groups)
    assert out.error < out.plain_error / 2


@pytest.mark.parametrize("method", ["kl", "kl-pooled"])
def test_priors_do_not_enter_the_correction(method):
    priors = np.array([0.9, 0.1])
    task = speakers(0, 1, 5000, 2, shift=0, signal=1.5, shares=priors)
    joint = 1.5 * task.scores + np.log(priors)
    expected = play(joint, correction_matrix(joint - np.log(priors), joint.argmax(axis=1))).winners
    assert_array_equal(rescore(joint, method=method, priors=priors).predictions, expected)
    for probabilities in (special.softmax(joint, axis=1), special.softmax(joint, axis=1).round(3)):
        out = rescore(log_scores(probabilities), method=method)
        assert np.mean(out.predictions != expected) < 0.01
    assert np.mean(rescore(joint, method=method).predictions != expected) > 0.05


@pytest.mark.parametrize("method", METHODS)
def test_new_rows_get_what_they_would_have_got_with_the_first(method):
    scores, labels, groups, _ = speakers(4)
    names, new = np.array(list("abcdefghi"))[groups], np.arange(1080) >= 420
    known = np.where(groups < 3, labels, -1)
    whole = rescore(scores, known, names, method)
    first = rescore(scores[~new], known[~new], names[~new], method)
    out = first.apply(scores[new], pd.Series(names[new]))
    assert_array_equal(out.scores, whole.scores[new])
    assert_array_equal(out.adapted, whole.adapted[new])
    assert (out.method, out.error) == (first.method, None)


def test_new_rows_are_told_when_they_are_left_plain():
    scores, labels, groups, _ = speakers(0, rows=300)
    first = rescore(scores[:900], labels[:900], groups[:900])
    out = first.apply(scores[900:1203], groups[900:1203])
    assert_array_equal(out.adapted, groups[900:1203] == 3)
    assert "left plain: 3 of 303 rows" in out.reason
    assert "too small" in first.apply(scores[-1:]).reason

    lone = rescore(scores[:250], labels[:250])
    assert lone.apply(scores[250:300]).adapted.all()
    assert "cannot speak" in lone.apply(scores[300:600]).reason
    assert rescore(scores).apply(scores, groups).method == "plain"
    with pytest.raises(ValueError, match="rows × 6"):
        first.apply(scores[:, :2])
    with pytest.raises(ValueError, match="2 groups"):
        first.apply(scores[:2], [0])


def test_rescoring_imports_only_numpy():
    code = "import sys, lrcore.rescoring; print({'scipy', 'pandas', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("labels", [None, np.full(1080, -1)])
def test_without_labels_auto_keeps_plain_and_says_how_to_opt_in(labels):
    scores, _, groups, _ = speakers(0)
    out = rescore(scores, labels, groups)
    assert (out.method, out.plain_error, out.error, out.p_value) == ("plain", None, None, None)
    assert "opt in" in out.reason
    assert_array_equal(out.predictions, scores.argmax(axis=1))


def test_labels_of_one_class_keep_plain():
    scores, _, groups, _ = speakers(0)
    out = rescore(scores, np.zeros(1080, dtype=int), groups)
    assert (out.method, out.error) == ("plain", out.plain_error)
    assert "one class" in out.reason


def test_plain_confidence_orders_rows_as_the_margin_does_however_large():
    scores = 1000 * speakers(0)[0]
    margin = np.diff(np.sort(scores)[:, -2:])[:, 0]
    assert_array_equal(np.argsort(rescore(scores).confidence), np.argsort(margin))


def test_noise_is_not_learned_from_its_own_labels():
    scores, labels, _, _ = speakers(5, groups=1, rows=200, classes=50, shift=0, signal=0)
    assert rescore(scores, labels, method="offsets").error > 0.95


def test_the_kl_methods_are_the_papers():
    scores, _, groups, _ = speakers(10, rows=300, classes=12)
    game = play(scores, correction_matrix(scores))
    assert_array_equal(rescore(scores, method="kl").predictions, game.winners)
    assert_array_equal(rescore(scores, None, groups, "kl-pooled").predictions, game.winners)
    out, rounds = rescore(scores, None, groups, "kl-rounds"), correct_groups(scores, groups, 2, 2)
    assert_array_equal(out.predictions, rounds.winners)
    assert_array_equal(out.cycle, rounds.cyclic)
    assert out.cycle.any()


def test_group_names_change_nothing():
    scores, labels, groups, _ = speakers(11)
    names = [None, "a", ("a", 1), 7, "7", -3, 10**12, 2.5, ""]
    first = rescore(scores, third(labels, groups), groups)
    for renamed in ([names[group] for group in groups], pd.Series(-5.0 * groups).replace(0, None)):
        second = rescore(pd.DataFrame(scores), list(third(labels, groups)), renamed)
        assert_array_equal(first.confidence, second.confidence)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.data(), st.sampled_from(METHODS), st.integers(1, 40), st.integers(2, 4))
def test_any_scores_give_a_possible_class_and_a_finite_confidence(data, method, rows, classes):
    values = st.floats(-50, 50) | st.sampled_from([-np.inf, 0, -1e300, 1e300, 5e-324])
    scores = data.draw(arrays(float, (rows, classes), elements=values))
    labels = data.draw(arrays(int, rows, elements=st.integers(-1, classes - 1)))
    labels[0], before = 0, scores.copy()
    out = rescore(scores, labels, data.draw(arrays(int, rows, elements=st.integers(0, 2))), method)
    possible = np.isfinite(scores)
    assert_array_equal(possible[np.arange(rows), out.predictions], possible.any(axis=1))
    assert ((out.confidence >= 0) & (out.confidence <= 1)).all()
    assert_array_equal(scores, before)
    assert out.adapted.any() == (out.method != "plain")
    assert_array_equal(out.scores[~out.adapted], scores[~out.adapted])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scores": [[0, 1], [np.nan, 0]]}, "row 1"),
        ({"scores": [[0], [1]]}, "two classes"),
        ({"scores": np.zeros((0, 2))}, "a row"),
        ({"labels": [0, 2]}, "label in row 1"),
        ({"groups": [0]}, "2 groups"),
        ({"groups": "ab"}, "one name each"),
        ({"groups": [[0], [1]]}, "hashable"),
        ({"priors": [1]}, "2 positive numbers"),
        ({"method": "best"}, "unknown method"),
        ({"method": "offsets"}, "needs labelled rows"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        rescore(**{"scores": np.eye(2)} | arguments)


def test_progress_rises_to_one():
    scores, labels, groups, _ = speakers(0)
    seen = []
    rescore(scores, labels, groups, progress=seen.append)
    assert len(seen) > 1
    assert seen == sorted(seen)
    assert seen[-1] == 1


def test_only_probabilities_are_logged():
    assert_array_equal(log_scores([[1, 0], [0.5, 0.5]]), [[0, -np.inf], [-np.log(2)] * 2])
    for scores in ([[-1, 0.5]], [[2, 0.5]]):
        assert_array_equal(log_scores(scores), scores)


@pytest.mark.parametrize("name", samples.SCORES)
def test_the_score_samples_are_what_their_script_makes(name):
    path = samples.SCORES[name].path
    made = runpy.run_path(str(path.with_name("make_scores.py")))[name]()
    shipped = pd.read_csv(path, keep_default_na=False)
    assert_array_equal(made.iloc[:, :2], shipped.iloc[:, :2])
    assert_allclose(made.iloc[:, 2:], shipped.iloc[:, 2:], atol=0.002)

import runpy

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.metrics import roc_auc_score

from lrcore import correction_matrix, play, rescore, samples
from lrcore.correction import correct_groups
from lrcore.rescoring import auto as rescoring
from lrcore.rescoring.auto import METHODS, log_scores
from lrcore.rescoring.methods import RESCORERS, Decision, Problem, Rescorer
from tests.oracles.adaptation import biased_scores


def third(labels, groups):
    return np.where(groups % 3 == 0, labels, -1)


def only(monkeypatch, **guesses):
    """Make `auto` choose between plain and these fixed predictions. Column 0 numbers the rows."""

    def fixed(guess):
        def run(problem, progress):
            return Decision(
                guess[-problem.scores[:, 0].astype(int)], problem.scores[:, 1], cycle=True
            )

        return Rescorer("a guess", run)

    table = {"plain": RESCORERS["plain"]} | {name: fixed(each) for name, each in guesses.items()}
    monkeypatch.setattr(rescoring, "RESCORERS", table)
    rows = len(next(iter(guesses.values())))
    return np.column_stack([-np.arange(rows), np.ones(rows)])  # plain always says 1


@pytest.mark.parametrize("seed", range(3))
def test_auto_removes_a_group_bias_and_ranks_the_errors_left(seed):
    scores, labels, groups = biased_scores(seed, groups=15)
    known = third(labels, groups)
    out, plain, test = rescore(scores, known, groups), rescore(scores), known < 0
    before, after = (each.predictions[test] != labels[test] for each in (plain, out))
    assert after.sum() < 0.6 * before.sum()
    assert out.plain_error == np.mean(plain.predictions[~test] != labels[~test])
    assert out.error < out.plain_error
    assert out.p_value < 0.001
    assert RESCORERS[out.method].summary in out.reason
    tried = [each.method for each in rescore(scores, labels, groups).candidates]
    assert tried == list(METHODS[1:])
    assert roc_auc_score(after, -out.confidence[test]) > roc_auc_score(
        after, -plain.confidence[test]
    )


@pytest.mark.parametrize("seed", range(5))
def test_auto_keeps_plain_where_there_is_no_bias(seed):
    scores, labels, groups = biased_scores(seed, bias=0, signal=2)
    out = rescore(scores, third(labels, groups), groups)
    assert out.method == "plain"
    assert not out.adapted.any()
    assert_array_equal(out.predictions, scores.argmax(axis=1))


@pytest.mark.parametrize("labels", [None, np.full(1080, -1)])
def test_without_labels_auto_keeps_plain_and_says_how_to_opt_in(labels):
    scores, _, groups = biased_scores(0)
    out = rescore(scores, labels, groups)
    assert (out.method, out.plain_error, out.error, out.p_value) == ("plain", None, None, None)
    assert "opt in" in out.reason
    assert_array_equal(out.predictions, scores.argmax(axis=1))


def test_labels_of_one_class_keep_plain():
    scores, _, groups = biased_scores(0)
    out = rescore(scores, np.zeros(1080, dtype=int), groups)
    assert (out.method, out.error) == ("plain", out.plain_error)
    assert "one class" in out.reason


@pytest.mark.parametrize(("helped", "method"), [(3, "plain"), (6, "clusters")])
def test_with_many_groups_the_gain_must_not_rest_on_a_few(monkeypatch, helped, method):
    labels, groups = np.arange(400) % 2, np.arange(400) // 20
    monkeypatch.setattr(rescoring, "familiar", lambda *_: True)
    scores = only(monkeypatch, clusters=np.where(groups < helped, labels, 1))
    assert rescore(scores, labels, groups).method == method


def test_plain_confidence_orders_rows_as_the_margin_does_however_large():
    scores = 1000 * biased_scores(0)[0]
    margin = np.diff(np.sort(scores)[:, -2:])[:, 0]
    assert_array_equal(np.argsort(rescore(scores).confidence), np.argsort(margin))


@pytest.mark.parametrize("method", ["clusters", "bias", "kl-rounds"])
def test_confidence_beats_the_plain_margin_even_on_plains_own_errors(method):
    scores, labels, groups = biased_scores(0, groups=30)
    outs = (rescore(scores, None, groups, each) for each in (method, "plain"))
    ours, plain = (roc_auc_score(out.predictions == labels, out.confidence) for out in outs)
    assert ours > plain + 0.03


@pytest.mark.parametrize("kind", ["handful", "single class", "half absent", "skewed"])
def test_a_group_unlike_the_labelled_ones_stays_plain(kind):
    scores, labels, groups = biased_scores(1, groups=15, rows=600, bias=0.8)
    rank = np.arange(len(labels)) % 600
    odd = {
        "handful": rank < 5,
        "single class": labels == 2,
        "half absent": labels < 3,
        "skewed": (labels == 0) | (rank < 100),
    }[kind]
    keep = odd | (groups != 1)
    out = rescore(scores[keep], third(labels, groups)[keep], groups[keep])
    inside = groups[keep] == 1
    assert out.adapted[~inside].mean() > 0.8
    assert not out.adapted[inside].any()
    assert_array_equal(out.predictions[inside], scores[keep][inside].argmax(axis=1))
    assert "left plain" in out.reason
    assert_array_equal(
        *(np.argsort(each.confidence[inside]) for each in (out, rescore(scores[keep])))
    )


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("clean", [[1], [1, 2, 4, 5, 7, 8]])
def test_a_group_without_the_bias_of_the_labelled_ones_stays_plain(shared, clean):
    scores, labels, groups = biased_scores(12, rows=200, classes=20, bias=0, signal=4)
    shifts, inside = np.random.default_rng(0).normal(size=(9, 20)), np.isin(groups, clean)
    scores[~inside] += shifts[0] if shared else shifts[groups[~inside]]
    out = rescore(scores, third(labels, groups), groups)
    assert out.adapted[~inside].all()
    assert not out.adapted[inside].any()
    assert "no such bias" in out.reason


@pytest.mark.parametrize(("bias", "adapted"), [(1.5, 1), (0, 0)])
def test_tiny_groups_show_their_bias_together(bias, adapted):
    scores, labels, groups = biased_scores(13, groups=300, rows=10, classes=4, bias=0, signal=2.5)
    known = third(labels, groups)
    shifts = np.random.default_rng(0).normal(size=(300, 4))[groups]
    out = rescore(scores + np.where(known < 0, bias, 1.5)[:, None] * shifts, known, groups)
    assert out.method != "plain"
    assert out.adapted[known < 0].mean() == pytest.approx(adapted, abs=0.2)


def test_offsets_are_not_lent_to_groups_with_another_mix_of_classes():
    scores, labels, groups = biased_scores(14, rows=400, classes=2, bias=0, signal=1)
    keep = (labels == (groups % 3 > 0)) | (np.arange(3600) % 2 == 0)
    out = rescore(scores[keep], third(labels, groups)[keep], groups[keep])
    assert not {"offsets", "kl-pooled"} & {each.method for each in out.candidates}


def test_when_most_unlabelled_groups_differ_none_is_adapted():
    scores, labels, groups = biased_scores(1, groups=15, rows=600, bias=0.8)
    known = third(labels, groups)
    keep = (known >= 0) | (groups == 1) | (labels < 3)
    out = rescore(scores[keep], known[keep], groups[keep])
    assert out.method != "plain"
    assert not out.adapted[known[keep] < 0].any()


def test_labelled_rows_of_some_classes_do_not_steer_the_other_rows():
    scores, labels, _ = biased_scores(2, groups=1, rows=3000, bias=0, signal=2)
    known = np.where(labels < 2, labels, -1)
    out = rescore(scores, known)
    assert_array_equal(out.predictions[known < 0], scores[known < 0].argmax(axis=1))


def test_offsets_are_tried_only_if_the_unlabelled_rows_share_the_bias():
    scores, labels, speakers = biased_scores(2, groups=2, rows=1000)
    for known, tried in ((speakers == 0, False), (np.arange(2000) % 2, True)):
        out = rescore(scores, np.where(known, labels, -1))
        assert ("offsets" in [each.method for each in out.candidates]) == tried


def test_a_guarded_group_counts_as_plain_in_the_trial_and_has_no_cycle(monkeypatch):
    labels, groups = np.arange(204) % 2, np.repeat([0, 1, 2], [100, 100, 4])
    scores = only(monkeypatch, clusters=labels)
    out = rescore(scores, labels, groups)
    assert out.candidates[1].error == out.error == 2 / 204
    assert_array_equal(out.cycle, groups < 2)


@pytest.mark.parametrize("method", ["clusters", "bias", "offsets"])
def test_an_impossible_class_is_never_predicted(method):
    scores, labels, groups = biased_scores(0)
    problem = Problem(np.where(np.arange(6) == 0, -np.inf, scores), labels, groups)
    problem.standard = Problem(scores, labels, groups).standard  # which still favours class 0
    assert RESCORERS[method].run(problem, None).predictions.all()


def test_the_error_is_measured_on_groups_that_did_not_choose(monkeypatch):
    labels, groups = np.tile([0, 1], 100), np.repeat([0, 1], 100)
    guess = np.where(groups == 0, labels, (np.arange(200) // 2) % 2)  # helps group 0 only
    out = rescore(only(monkeypatch, clusters=guess), labels, groups)
    assert out.method == "clusters"
    assert out.candidates[1].error == 0.25
    assert out.error == 0.5  # group 1 chooses plain for group 0, which chooses no better for it


@pytest.mark.parametrize(("fixed", "method"), [(6, "plain"), (7, "clusters")])
def test_a_gain_must_pass_the_corrected_paired_test(monkeypatch, fixed, method):
    labels = (np.arange(100) >= 20).astype(int)
    out = rescore(only(monkeypatch, clusters=(np.arange(100) >= fixed).astype(int)), labels)
    assert out.method == method
    assert out.candidates[1].p_value == pytest.approx(stats.binomtest(0, fixed).pvalue)


@pytest.mark.parametrize(("fixed", "method"), [(8, "clusters"), (23, "clusters"), (30, "kl")])
def test_a_later_method_must_beat_an_earlier_one_beyond_chance(monkeypatch, fixed, method):
    labels, first, second = ((np.arange(200) >= count).astype(int) for count in (40, 20, fixed))
    assert rescore(only(monkeypatch, clusters=first, kl=second), labels).method == method


@pytest.mark.parametrize("method", METHODS[1:])
def test_no_prediction_depends_on_a_label_of_its_own_group(method):
    scores, labels, groups = biased_scores(3, groups=4)
    wrong = np.where(groups == 0, 0, labels)
    first, second = (rescore(scores, each, groups, method) for each in (labels, wrong))
    assert_array_equal(first.predictions[groups == 0], second.predictions[groups == 0])
    assert first.error == np.mean(first.predictions != labels)


def test_offsets_that_make_a_choice_never_saw_the_fold_that_measures_it(monkeypatch):
    scores, labels, groups = biased_scores(4, groups=5)
    hidden, offsets = [], rescoring.offsets

    def spy(problem, fold):
        hidden.append(fold)
        result, inside = offsets(problem, fold), problem.folds == fold
        other = Problem(problem.scores, np.where(inside, 0, problem.labels), problem.groups)
        assert_array_equal(result.predictions, offsets(other, fold).predictions)
        return result

    monkeypatch.setattr(rescoring, "offsets", spy)
    rescore(scores, labels, groups)
    assert hidden == [0, 1, 2, 3, 4]


def test_noise_is_not_learned_from_its_own_labels():
    scores, labels, _ = biased_scores(5, groups=1, rows=200, classes=50, bias=0, signal=0)
    assert rescore(scores, labels, method="offsets").error > 0.95


def test_without_groups_a_shared_distortion_is_removed():
    scores, labels, _ = biased_scores(6, groups=1, rows=1500, bias=1.5)
    out = rescore(scores, np.where(np.arange(1500) < 500, labels, -1))
    assert (out.predictions != labels)[500:].sum() < (scores.argmax(1) != labels)[500:].sum() / 2


def test_one_labelled_group_lends_no_offsets_to_the_others():
    scores, labels, groups = biased_scores(7, rows=400)
    out = rescore(scores, np.where(groups == 0, labels, -1), groups)
    assert "offsets" not in [each.method for each in out.candidates]
    assert (out.predictions != labels).sum() < (scores.argmax(axis=1) != labels).sum()


def test_partly_labelled_tiny_groups_are_tried_on_a_sample(monkeypatch):
    monkeypatch.setattr(rescoring, "TRIAL_GROUPS", 200)
    scores, labels, groups = biased_scores(8, groups=2000, rows=8, classes=4)
    known = np.where(np.arange(len(labels)) % 2, labels, -1)
    out = rescore(scores, known, groups)
    assert out.method == "bias"
    assert "800 labelled rows" in out.reason
    assert out.plain_error == np.mean((scores.argmax(axis=1) != labels)[known >= 0])
    assert out.error == pytest.approx(np.mean((out.predictions != labels)[known < 0]), abs=0.02)


def test_a_huge_group_gives_the_trial_its_labelled_rows(monkeypatch):
    monkeypatch.setattr(rescoring, "TRIAL_ROWS", 100)
    scores, labels, _ = biased_scores(9)
    assert "90 labelled" in rescore(scores, np.where(np.arange(1080) % 12, -1, labels)).reason


def test_the_kl_methods_are_the_papers():
    scores, _, groups = biased_scores(10)
    game = play(scores, correction_matrix(scores))
    assert_array_equal(rescore(scores, method="kl").predictions, game.winners)
    assert_array_equal(rescore(scores, None, groups, "kl-pooled").predictions, game.winners)
    out, rounds = rescore(scores, None, groups, "kl-rounds"), correct_groups(scores, groups, 2, 2)
    assert_array_equal(out.predictions, rounds.winners)
    assert_array_equal(out.cycle, rounds.cyclic)
    assert out.cycle.any()


def test_group_names_change_nothing():
    scores, labels, groups = biased_scores(11)
    names = [None, "a", ("a", 1), 7, "7", -3, 10**12, 2.5, ""]
    first = rescore(scores, third(labels, groups), groups)
    for renamed in ([names[group] for group in groups], pd.Series(-5.0 * groups).replace(0, None)):
        second = rescore(pd.DataFrame(scores), list(third(labels, groups)), renamed)
        assert_array_equal(first.confidence, second.confidence)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.data(), st.sampled_from(METHODS), st.integers(1, 40), st.integers(2, 4))
def test_any_scores_give_a_possible_class_and_a_finite_confidence(data, method, rows, classes):
    values = st.floats(-50, 50) | st.sampled_from([-np.inf, 0, -1e308, 1e308, 5e-324])
    scores = data.draw(arrays(float, (rows, classes), elements=values))
    labels = data.draw(arrays(int, rows, elements=st.integers(-1, classes - 1)))
    labels[0], before = 0, scores.copy()
    out = rescore(scores, labels, data.draw(arrays(int, rows, elements=st.integers(0, 2))), method)
    possible = np.isfinite(scores)
    assert_array_equal(possible[np.arange(rows), out.predictions], possible.any(axis=1))
    assert ((out.confidence >= 0) & (out.confidence <= 1)).all()
    assert_array_equal(scores, before)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scores": [[0, 1], [np.nan, 0]]}, "row 1"),
        ({"scores": [[0], [1]]}, "two classes"),
        ({"scores": np.zeros((0, 2))}, "a row"),
        ({"labels": [0, 2]}, "label in row 1"),
        ({"groups": [0]}, "2 groups"),
        ({"groups": "ab"}, "one name for each row"),
        ({"groups": [[0], [1]]}, "hashable"),
        ({"method": "best"}, "unknown method"),
        ({"method": "offsets"}, "needs labelled rows"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        rescore(**{"scores": np.eye(2)} | arguments)


def test_progress_rises_to_one():
    scores, labels, groups = biased_scores(0)
    seen = []
    rescore(scores, labels, groups, progress=seen.append)
    assert len(seen) > 5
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

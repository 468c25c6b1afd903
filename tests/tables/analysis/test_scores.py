"""Tables of scores: decisions, probabilities and outputs."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

from lrcore import rescore, rescore_table

CLASSES = ["007", "NA", "hid", "hId"]
RNG = np.random.default_rng(0)
TRUTH, GROUPS = RNG.integers(0, 4, 2400), np.arange(2400) % 24
SCORES = (
    3 * np.eye(4)[TRUTH] + RNG.normal(size=(2400, 4)) + 2 * RNG.normal(size=(24, 4))[GROUPS] - 20
)
LABELS = np.where(GROUPS < 12, TRUTH, -1)


def table(scores=SCORES, **more):
    frame = pd.DataFrame(scores, columns=CLASSES)
    return frame.assign(site=GROUPS, truth=np.take([*CLASSES, ""], LABELS)).assign(**more)


def run(frame, **options):
    return rescore_table(frame, "truth", "site", **options)


def weighted_model(rows=8000):
    """A model that took a 5% class for half of all, and is overconfident; and the true chances."""
    rng = np.random.default_rng(1)
    ill = rng.random(rows) < 0.05
    ratio = 2 * rng.normal(2 * ill - 1.0)
    frame = pd.DataFrame({"ill": 3 * ratio, "well": 0.0, "truth": np.where(ill, "ill", "well")})
    return frame, expit(ratio + np.log(5 / 95))


def test_the_table_gives_what_the_arrays_give():
    result, expected = run(table()), rescore(SCORES, LABELS, GROUPS)
    frame = result.predictions()
    assert expected.method != "plain"
    assert frame["prediction"].tolist() == np.take(CLASSES, expected.predictions).tolist()
    np.testing.assert_allclose(frame["confidence"], expected.confidence, atol=1e-6)
    assert result.summary()["error"] == pytest.approx(expected.error)
    assert result.summary()["labelled_rows"] == np.sum(result.summary()["confusion"]) == 1200
    assert expected.reason in result.verdict()


@pytest.mark.parametrize("method", ["auto", "plain", "kl", "bias"])
def test_probabilities_come_true_on_unlabelled_groups(method):
    frame = run(table(7 * SCORES), method=method).predictions()[LABELS < 0]
    right = frame["prediction"] == np.take(CLASSES, TRUTH[LABELS < 0])
    gaps = (frame["probability"] - right).groupby(frame["probability"] // 0.2).sum()
    assert gaps.abs().sum() / len(frame) < (0.04 if method == "auto" else 0.08)


def test_probabilities_are_taken_as_logs():
    chances = softmax(SCORES, axis=1)
    expected = rescore(np.log(chances), None, GROUPS, "kl")
    np.testing.assert_allclose(
        run(table(chances), method="kl").outcome.confidence, expected.confidence
    )


def test_costs_give_the_bayes_decision_for_a_miscalibrated_model():
    frame, chances = weighted_model()
    result = rescore_table(frame, "truth", costs={"ILL": 9})
    out = result.predictions(probabilities=True)
    assert abs(out["probability of ill"] - chances).mean() < 0.01
    assert ((out["prediction"] == "ill") == (chances > 0.1)).mean() > 0.98
    paid = np.where(out["prediction"] == out["truth"], 0, np.where(out["truth"] == "ill", 9, 1))
    assert result.summary()["cost"] == pytest.approx(paid.mean())


@pytest.mark.parametrize(("costs", "other"), [(None, "recalibrated"), ({"ill": 3}, "own")])
def test_both_kinds_of_decision_are_told_where_they_differ(costs, other):
    frame = weighted_model()[0]
    result = rescore_table(frame, "truth", costs=costs)
    taken = rescore_table(frame, "truth", costs=costs, decisions=other)
    assert result.alternative.basis == taken.basis == other != taken.alternative.basis
    ill = frame["truth"] == "ill"
    for sentence, each in zip(result.verdict()[1:3], (result, taken), strict=True):
        said = each.predictions()["prediction"]
        assert f"{(said != frame['truth']).mean():.1%} errors" in sentence
        assert f"{(said[ill] == 'ill').sum()} found of the {ill.sum()} rows of 'ill'" in sentence
    assert result.verdict()[2].choices == [other]


def test_a_cost_on_the_models_own_decisions_is_bayes_rule_for_the_shares_that_it_assumed():
    frame = weighted_model()[0]
    said = rescore_table(frame, "truth", costs={"ill": 3}, decisions="own").decisions()
    assert ((said == 0) == (frame["ill"] / 3 > -np.log(3))).mean() > 0.98


@pytest.mark.parametrize("classes", [2, 20])
def test_a_calibrated_model_is_seldom_offered_other_decisions(classes):
    offered = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        truth = rng.integers(classes, size=300)
        scores = 2 * (2 * np.eye(classes)[truth] + rng.normal(size=(300, classes)))
        frame = pd.DataFrame(scores).add_prefix("c").assign(truth=[f"c{i}" for i in truth])
        offered += bool(rescore_table(frame, "truth", method="plain").alternative)
    assert offered <= 2


def test_an_advised_cost_finds_what_was_promised():
    result = rescore_table(weighted_model()[0], "truth")
    advice = re.search(r"a cost of (\d+) for missing one would find (\d+)", str(result))
    cost, found = map(int, advice.groups())
    assert result.with_costs({"ill": cost}).confusion[0, 0] == found > result.confusion[0, 0]


def test_costs_and_thresholds_in_sequence_leave_the_first_result_alone():
    first = rescore_table(weighted_model()[0], "truth")
    before = first.summary()
    costly = first.with_costs({"ill": 4})
    same, strict = costly.with_threshold("ill", 0.2), costly.with_threshold("ill", 0.9)
    assert same.confusion.tolist() == costly.confusion.tolist() != strict.confusion.tolist()
    assert strict.summary()["cost"] > costly.summary()["cost"]
    out = strict.predictions(probabilities=True)
    assert (out["prediction"] == "ill").equals(out["probability of ill"] >= 0.9)
    assert strict.with_costs(None).summary() == first.summary() == before
    assert "cost" not in before


def test_one_class_against_the_rest():
    result = run(table())
    never, always = (result.with_threshold("hid", p).confusion for p in (1, 0))
    assert never[:, 2].sum() == always[:, [0, 1, 3]].sum() == 0
    assert (never.diagonal() >= result.confusion.diagonal())[[0, 1, 3]].all()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda result: result.with_costs({"cat": 2}), "no class 'cat'; there are '007'"),
        (lambda result: result.with_costs({"hid": 0}), "above 0"),
        (lambda result: result.with_costs({"hid": np.nan}), "above 0"),
        (lambda result: result.with_costs({"hid": "2"}), "above 0"),
        (lambda result: result.with_decisions("best"), "'own', 'recalibrated'"),
        (lambda result: result.with_threshold("hid", 50), "must be a probability"),
    ],
)
def test_bad_costs_and_thresholds(change, cause):
    with pytest.raises(ValueError, match=cause):
        change(run(table(), method="plain"))


def test_the_output_keeps_every_row_and_column():
    scores = SCORES.copy()
    scores[3], scores[5, SCORES[5].argmax()] = np.nan, np.nan
    frame = run(table(scores, prediction="hid", probability="high"), method="plain").predictions()
    added = ["probability", "prediction", "confidence", "cycle"]
    assert list(frame)[-6:] == ["input prediction", "input probability", *added]
    assert frame[added].isna().any(axis=1).tolist() == [row == 3 for row in range(2400)]
    assert frame["prediction"][5] == CLASSES[SCORES[5].argsort()[-2]]


def test_without_labels_there_is_no_error_and_no_probability():
    result = rescore_table(table(), group="site")
    summary = result.summary()
    assert (summary["method"], summary["changed_rows"], result.confusion) == ("plain", 0, None)
    assert not {"error", "confusion"} & set(summary)
    assert result.predictions()["probability"].isna().all()
    assert "left empty in 2,400 rows" in str(result)


def test_labels_of_one_class_cannot_choose_a_method():
    with pytest.raises(ValueError, match="only one class, 'hid'"):
        run(table(truth="hid"), scores=CLASSES)
    assert "left empty" in run(table(truth="hid"), method="plain", scores=CLASSES).verdict()[-1]


def test_labels_of_found_mistakes_do_not_calibrate_the_rest():
    scores = 2.5 * np.eye(4)[TRUTH] + np.random.default_rng(2).normal(size=(2400, 4))
    some = np.arange(2400) % 20 == 0
    for known, empty in ((some, False), (some | (scores.argmax(axis=1) != TRUTH), True)):
        truth = np.where(known, np.take(CLASSES, TRUTH), "")
        result = rescore_table(table(scores, truth=truth), "truth")
        assert (result.predictions()["probability"].isna() == (~known & empty)).all()
        assert ("fair sample" in " ".join(result.verdict())) == empty


def test_a_class_that_no_label_names_has_no_recall_and_no_curve():
    frame = table(truth=np.take([*CLASSES[:3], "", ""], LABELS))
    result = run(frame, method="plain", scores=CLASSES).with_threshold("hId", 0.4)
    assert result.summary()["recall"][3] is None
    assert "the ROC" not in result.report()

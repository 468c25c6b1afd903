"""Tables of scores: the right columns are used, and every row comes back in its place."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from lrcore import rescore
from lrcore.analysis.scores import change, guess_label, rescore_table
from lrcore.tables import read_table

CLASSES = ["007", "NA", "hid", "hId"]
RNG = np.random.default_rng(0)
TRUTH, GROUPS = RNG.integers(0, 4, 600), np.arange(600) % 10
SCORES = (
    3 * np.eye(4)[TRUTH] + RNG.normal(size=(600, 4)) + 2 * RNG.normal(size=(10, 4))[GROUPS] - 20
)
LABELS = np.where(GROUPS < 5, TRUTH, -1)


def table(scores=SCORES, columns=CLASSES, **more):
    frame = pd.DataFrame(scores, columns=columns)
    return frame.assign(site=GROUPS, truth=np.take([*CLASSES, ""], LABELS)).assign(**more)


def run(frame, **options):
    return rescore_table(frame.to_csv(index=False).encode(), "truth", "site", **options)


def test_the_table_gives_what_the_arrays_give():
    result, expected = run(table()), rescore(SCORES, LABELS, GROUPS)
    frame = result.predictions()
    assert expected.method != "plain"
    assert frame["prediction"].tolist() == np.take(CLASSES, expected.predictions).tolist()
    np.testing.assert_allclose(frame["confidence"], expected.confidence, atol=1e-6)
    np.testing.assert_array_equal(frame[CLASSES], SCORES)
    assert result.summary()["error"] == expected.error
    assert result.summary()["labelled_rows"] == 300
    assert "cuts the error" in result.verdict()[0]


@pytest.mark.parametrize("scale", [1, 100])
def test_probabilities_are_taken_as_logs(scale):
    chances = softmax(SCORES, axis=1)
    result = run(table(scale * chances, seconds=RNG.random(600) / 9), method="kl")
    expected = rescore(np.log(chances), None, GROUPS, "kl")
    np.testing.assert_allclose(result.outcome.confidence, expected.confidence)


def test_other_columns_are_carried_along():
    extra = {"id": range(600), "file": "a.wav", "seconds": RNG.random(600), "take": GROUPS % 3}
    result = run(table(**extra, prediction="hid"))
    assert result.columns == CLASSES
    assert list(result.predictions())[-5:] == [
        "take",
        "input prediction",
        "prediction",
        "confidence",
        "cycle",
    ]


def test_a_class_that_no_label_names_still_competes():
    result = run(table(truth=np.take([*CLASSES[:3], "", ""], LABELS)), method="plain")
    np.testing.assert_array_equal(result.outcome.predictions, SCORES.argmax(1))


def test_labels_find_prefixed_and_numbered_columns():
    assert run(table(columns=[f"p_{name}" for name in CLASSES])).classes == CLASSES
    numbered = run(table(columns=range(4), truth=np.where(LABELS < 0, np.nan, LABELS)))
    np.testing.assert_array_equal(numbered.labels, LABELS)
    assert numbered.classes == ["0", "1", "2", "3"]


def test_gaps_rule_a_class_out_and_empty_rows_keep_their_place():
    scores = SCORES.copy()
    scores[3], scores[5, SCORES[5].argmax()] = np.nan, np.nan
    frame = run(table(scores), method="plain").predictions()
    assert frame["prediction"].isna().tolist() == [row == 3 for row in range(600)]
    assert frame["prediction"][5] == CLASSES[SCORES[5].argsort()[-2]]
    assert frame["prediction"][599] == CLASSES[SCORES[599].argmax()]


def test_a_row_without_scores_does_not_shift_the_groups():
    scores = SCORES.copy()
    scores[3] = np.nan
    kept = np.arange(600) != 3
    shuffled = np.r_[GROUPS[:300], np.sort(GROUPS[300:])]
    expected = rescore(SCORES[kept], None, shuffled[kept], "kl")
    outcome = run(table(scores, site=shuffled), method="kl").outcome
    np.testing.assert_array_equal(outcome.predictions, expected.predictions)


def test_without_labels_there_is_no_error_and_no_change():
    summary = rescore_table(table(), group="site").summary()
    assert (summary["method"], summary["changed_rows"], summary["classes"]) == ("plain", 0, 4)
    assert "error" not in summary
    assert guess_label(read_table(table())) == "truth"


def test_costs_are_pointed_out():
    assert "negate" in run(table(-SCORES), method="plain").notes[-1]


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (table(hid=[*SCORES[:-1, 2], "oops"]), "column 'hid' has 'oops' in row 601"),
        (table(hid=np.inf), "column 'hid' has 'inf' in row 2"),
        (table().drop(columns="hId"), r"label 'hId' in row \d+ is not the name of a score column"),
        (table(columns=["007", "NA", "hid", "hid"], truth=""), "two different columns"),
        (table(truth="")[["hid", "site", "truth"]], "two or more classes"),
    ],
)
def test_refusals(frame, cause):
    with pytest.raises(ValueError, match=cause):
        run(frame)


def test_a_change_is_called_real_only_beyond_chance():
    assert change(0.2, 0.1, 0.01).startswith("cuts")
    assert change(0.1, 0.2, 0.01).startswith("raises")
    assert change(0.2, 0.1, 0.2).startswith("makes no difference")


@pytest.mark.parametrize("form", ["{}_prob", ".pred_{}", "Logistic Regression ({})", "score({})"])
def test_columns_as_other_tools_name_them(form):
    result = run(table(columns=[form.format(name) for name in CLASSES]), method="plain")
    assert (result.classes, result.labels.tolist()) == (CLASSES, LABELS.tolist())


def test_minus_one_is_no_label_unless_it_is_a_class():
    frame = table(columns=["p0", "p1", "p2", "p3"], truth=LABELS)
    assert run(frame, method="plain").labels.tolist() == LABELS.tolist()
    frame = table(SCORES[:, :2], [-1, 1], truth=2 * (TRUTH % 2) - 1)
    assert run(frame, method="plain").labels.tolist() == (TRUTH % 2).tolist()


def test_with_no_labels_a_confidence_beside_probabilities_is_no_class():
    chances = softmax(SCORES, axis=1)
    frame = pd.DataFrame(chances, columns=CLASSES).assign(confidence=chances.max(1))
    assert rescore_table(frame).classes == CLASSES


def test_labels_of_one_class_cannot_choose_a_method():
    with pytest.raises(ValueError, match="only one class, 'hid'"):
        run(table(truth="hid"))
    assert run(table(truth="hid"), method="plain").changed == 0

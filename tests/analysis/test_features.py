"""The comparison reports errors that hold on rows it has never seen."""

import numpy as np
import pandas as pd
import pytest

from lrcore import rescore
from lrcore.analysis import features as comparison
from lrcore.analysis.features import assign_folds, classify_table


@pytest.fixture(autouse=True)
def quick_models(monkeypatch):
    monkeypatch.setitem(comparison.MODELS, "boosted forests", {"k": 1, "rounds": 3})


def blobs(rows, seed, shift=0.0, apart=3.0):
    """Three classes; each site moves all of its rows by its own shift."""
    rng = np.random.default_rng(seed)
    y, site = rng.integers(0, 3, rows), np.arange(rows) % (rows // 60)
    x = apart * np.eye(3)[y] + rng.normal(size=(rows, 3)) + shift * rng.normal(size=(rows, 3))[site]
    return pd.DataFrame(x, columns=list("abc")).assign(site=site, y=np.take(["007", "NA", "x"], y))


def test_the_reported_error_holds_on_new_rows():
    steps, new = [], blobs(3000, 1, apart=2)
    result = classify_table(blobs(600, 0, apart=2), "y", None, {"site": "ignore"}, steps.append)
    frame, _ = result.predict(new.drop(columns="y"))
    assert result.outcome.error == pytest.approx((frame["prediction"] != new["y"]).mean(), abs=0.04)
    held = result.held_out()
    assert result.outcome.error == pytest.approx((held["prediction"] != held["y"]).mean())
    assert steps == sorted(steps)
    assert steps[-1] == 1


def test_noise_is_not_learnt():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(200, 60))).assign(y=["a", "b"] * 100)
    result = classify_table(frame, "y")
    assert result.outcome.error > 0.4
    assert "tell little" in result.verdict()[1]


def test_a_group_never_trains_the_model_that_scores_it():
    rng, site = np.random.default_rng(0), np.arange(400) % 40
    x = 9 * rng.normal(size=(40, 30))[site] + rng.normal(size=(400, 30))
    frame = pd.DataFrame(x).assign(site=site, y=site % 2)
    grouped = classify_table(frame, "y", "site")
    assert grouped.outcome.error > 0.3
    by_site = (grouped.outcome.predictions != site % 2).reshape(10, 40).mean(0)
    error = by_site.mean()
    assert grouped.effective_rows == round(error * (1 - error) / (by_site.var(ddof=1) / 40))
    assert classify_table(frame, "y", kinds={"site": "ignore"}).outcome.error < 0.1


def test_a_shared_bias_is_removed_from_new_groups():
    result, new = classify_table(blobs(900, 0, shift=1.5), "y", "site"), blobs(900, 1, shift=1.5)
    corrected, _ = result.predict(new)
    plain, notes = result.predict(new.drop(columns="site"))
    errors = [(frame["prediction"] != new["y"]).mean() for frame in (corrected, plain)]
    assert errors[0] < 0.5 * errors[1]
    assert "nothing was corrected" in notes[-1]
    by_site = rescore(result.scores, groups=result.data.groups, method="kl").predictions
    after = dict(result.trials)[result.model].after.value
    assert after == (by_site != result.data.labels).mean()


def test_held_out_errors_have_no_say_in_the_model(monkeypatch):
    monkeypatch.setitem(comparison.MODELS, "boosted forests", comparison.MODELS["naive Bayes"])
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    a = rng.normal(size=200)  # Only a model with an edge can tell the classes apart.
    result = classify_table(
        pd.DataFrame({"a": a, "b": rng.normal(a * (2 * y - 1), 0.2), "y": y}), "y"
    )
    assert (result.model, result.better) == ("boosted forests", list(comparison.MODELS)[1:3])
    assert result.outcome.plain_error == result.trials[-1].errors.before.value > 0.3
    assert result.verdict()[2].endswith("is beyond chance.")


def test_folds_share_out_each_class():
    labels = np.repeat([0, 1], [10, 40])
    folds = assign_folds(labels, None, 5)
    assert pd.crosstab(labels, folds).to_numpy().tolist() == [[2] * 5, [8] * 5]
    with pytest.raises(ValueError, match="only one value"):
        assign_folds(labels, np.zeros(50, int), 5)


def test_a_large_table_is_sampled_yet_every_row_is_predicted(monkeypatch):
    monkeypatch.setattr(comparison, "MOST_ROWS", 200)
    frame = blobs(600, 0)
    result = classify_table(frame.assign(y=frame["y"].mask(frame.index < 50)), "y", "site")
    assert len(result.used) == 200
    assert (result.held_out()["prediction"] != frame["y"]).mean() < 0.1


def test_a_class_missing_from_a_fold_does_not_shift_the_others():
    frame = blobs(120, 0, apart=9)
    frame.loc[0, "y"] = "0"
    result = classify_table(frame, "y")
    assert result.trials[0].errors.before.value < 0.03
    assert result.baseline == pytest.approx(1 - frame["y"].value_counts(normalize=True).max())


def test_tiny_tables_and_very_many_classes():
    assert classify_table(b"x,y\n1.5,a\n2.5,a\n3.5,b\n", "y").outcome.error >= 1 / 3
    y = np.arange(505) % 101
    x = y + np.random.default_rng(0).normal(0, 0.01, 505)
    assert len(classify_table(pd.DataFrame({"x": x, "y": y}), "y").trials) == 2

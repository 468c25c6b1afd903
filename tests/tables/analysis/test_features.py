"""The error that a table of features promises is the error that new rows get."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from lrcore import classify_table, read_table, samples
from lrcore.tables.analysis import validation


def blobs(rows, seed, shift=0.0, apart=3.0):
    """Three classes; each site moves all of its rows by its own shift."""
    rng = np.random.default_rng(seed)
    y, site = rng.integers(0, 3, rows), np.arange(rows) % (rows // 60)
    x = apart * np.eye(3)[y] + rng.normal(size=(rows, 3)) + shift * rng.normal(size=(rows, 3))[site]
    return pd.DataFrame(x, columns=list("abc")).assign(site=site, y=np.take(["007", "NA", "x"], y))


def two_classes(rng, rows, share=0.5, apart=0.6):
    y = rng.random(rows) < share
    x = pd.DataFrame(rng.normal(size=(rows, 4)) + apart * y[:, None]).add_prefix("x")
    return x.assign(y=np.where(y, "ill", "well"))


def independent(rng):
    return two_classes(rng, 300), two_classes(rng, 5000), None, "at random"


def repeated(rng):
    return pd.concat([two_classes(rng, 100)] * 3), two_classes(rng, 5000), None, "copies"


def in_time_order(rng):
    table = pd.DataFrame(lfilter([1], [1, -0.98], rng.normal(size=(8000, 4)), axis=0))
    table["y"] = np.repeat(rng.choice(["walk", "sit"], 400), 20)
    return table[:500], table[500:], None, "blocks"


def grouped(rng):
    site = np.arange(6000) // 15
    table = two_classes(rng, 400).iloc[site].assign(site=site)
    table.iloc[:, :4] += 0.2 * rng.normal(size=(6000, 4))
    return table[:450], table[450:], "site", "group"


def leaking(rng):
    table = two_classes(rng, 300)
    table["treated"] = table["y"].map({"ill": "yes", "well": "no"})
    return table, two_classes(rng, 5000).assign(treated="no"), None, "'treated'"


def real_error(result, new):
    return (result.predict(new.drop(columns="y"))[0]["prediction"] != new["y"].to_numpy()).mean()


@pytest.mark.parametrize("situation", [independent, repeated, in_time_order, grouped, leaking])
def test_the_interval_holds_the_error_on_new_rows(situation):
    inside = 0
    for seed in range(10):
        table, new, group, words = situation(np.random.default_rng(seed))
        result = classify_table(table, "y", group)
        promised = result.expected_error()
        inside += promised.low <= real_error(result, new) <= promised.high
        assert words in " ".join(result.verdict())
    assert inside >= 8


def test_a_column_that_all_but_gives_the_target_away_is_named():
    table = two_classes(np.random.default_rng(0), 300)
    table["days in bed"] = (table["y"] == "ill") * np.random.default_rng(1).integers(1, 9, 300)
    assert "'days in bed'" in classify_table(table, "y").verdict()[1]


def test_the_output_is_what_was_counted():
    steps = []
    result = classify_table(blobs(300, 0, apart=2), "y", None, {"site": "ignore"}, steps.append)
    for each in (result, result.with_costs({"NA": 6})):
        held = each.held_out()
        assert (
            pd.crosstab(held["y"], held["prediction"]).to_numpy().tolist()
            == each.confusion.tolist()
        )
    assert result.outcome.error == pytest.approx(result.summary()["error"])
    assert (steps == sorted(steps), steps[-1]) == (True, 1)


def test_noise_is_not_learnt():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 60))).assign(y=["a", "b"] * 100)
    result = classify_table(frame, "y")
    assert result.outcome.error > 0.4
    assert "tell little" in result.verdict()[1]


def test_a_rare_class_is_spoken_of_and_priors_stay_out_of_the_correction():
    result = classify_table(two_classes(np.random.default_rng(0), 2000, 0.03, 0.9), "y")
    words = " ".join(result.verdict())
    assert ("tell little" in words, "'ill'" in words, "AUC 0." in words) == (False, True, True)
    assert result.trials[0].errors.after.value < 0.1
    assert result.with_costs({"ill": 30}).recall[0] > 0.7 > 0.4 > result.recall[0]


def test_probabilities_come_true_on_new_rows():
    rng = np.random.default_rng(0)
    result, new = classify_table(two_classes(rng, 600), "y"), two_classes(rng, 10_000)
    out = result.predict(new, probabilities=True)[0]
    gaps = (out["probability"] - (out["prediction"] == new["y"])).groupby(out["probability"] // 0.1)
    assert gaps.sum().abs().sum() / len(new) < 0.04
    np.testing.assert_allclose(out.filter(like="probability of").max(axis=1), out["probability"])


def test_scored_rows_follow_later_costs():
    result, new = classify_table(blobs(300, 0, apart=1), "y"), blobs(300, 1, apart=1)
    rows, costly = result.score(new), result.with_costs({"x": 5})
    frame = costly.predict(rows)[0]
    pd.testing.assert_frame_equal(frame, costly.predict(new)[0])
    assert (frame["prediction"] == "x").sum() > (result.predict(rows)[0]["prediction"] == "x").sum()


def test_rows_left_plain_are_promised_the_plain_error():
    result, new = classify_table(blobs(900, 0, shift=1.5), "y", "site"), blobs(900, 1, shift=1.5)
    alone = new.drop(columns="site")
    assert real_error(result, new) < 0.5 * real_error(result, alone)
    assert "and then rescoring" in result.verdict(result.score(new))[0]
    for rows in (result.score(alone), result.score(new.assign(site=np.arange(900) // 2))):
        assert result.expected_error(rows).value == pytest.approx(result.outcome.plain_error)
        assert f"about {result.outcome.plain_error:.1%}" in result.verdict(rows)[0]
        assert "rescoring" not in result.verdict(rows)[0]
        assert "900 rows were left plain" in rows.notes[-1]


def test_without_groups_a_rows_output_does_not_depend_on_its_batch():
    table = blobs(900, 0, apart=1.5).drop(columns="site")
    result = classify_table(table, "y")
    whole = result.predict(table)[0]
    assert result.outcome.method == "plain"
    for part in (table["a"] > 1, table.index == 7):
        some = result.predict(table[part])[0]
        pd.testing.assert_frame_equal(some, whole[part].reset_index(drop=True))


def test_a_second_file_is_scored_against_its_labels_and_promised_what_its_gaps_allow():
    rng = np.random.default_rng(0)
    result = classify_table(two_classes(rng, 600, apart=1.5), "y")
    new = two_classes(rng, 4000, apart=1.5).assign(x0=np.nan, x1=np.nan, x2=np.nan)
    new.loc[:9, "y"] = [None] * 5 + ["dead"] * 5
    rows = result.score(new)
    wrong = (result.predict(rows)[0]["prediction"].astype(str) != new["y"])[5:]
    promised = result.expected_error(rows)
    assert result.expected_error().high < promised.low < wrong.mean() < promised.high
    assert result.summary(rows)["actual_error"] == pytest.approx(wrong.mean())
    assert f"{wrong.mean():.1%}" in result.verdict(rows)[1]
    assert "'dead'" in rows.notes[-1]
    assert result.actual_error(result.score(new.drop(columns="y"))) is None


def test_a_second_file_is_read_as_the_first_was():
    table = two_classes(np.random.default_rng(0), 60).rename(columns={"x0": "вес"})
    content = table.to_csv(index=False, sep="~").encode("cp1251")
    result = classify_table(read_table(content, encoding="cp1251", separator="~"), "y")
    assert len(result.predict(content)[0]) == 60


def test_a_large_table_is_sampled_yet_every_row_is_predicted(monkeypatch):
    monkeypatch.setattr(validation, "MOST_ROWS", 200)
    frame = blobs(600, 0)
    result = classify_table(frame.assign(y=frame["y"].mask(frame.index < 50)), "y", "site")
    assert len(result.labels) == 200
    assert (result.held_out()["prediction"] != frame["y"]).mean() < 0.1
    with pytest.raises(ValueError, match="not held out"):
        result.why(0)


def test_a_class_missing_from_a_fold_does_not_shift_the_others():
    frame = blobs(120, 0, apart=9)
    frame.loc[0, "y"] = "0"
    result = classify_table(frame, "y")
    assert result.trials[0].errors.before.value < 0.03
    assert result.baseline == pytest.approx(1 - frame["y"].value_counts(normalize=True).max())
    assert result.why(0).prediction != "0"


def test_tiny_tables_and_very_many_classes():
    tiny = classify_table(b"x,y\n1.5,a\n2.5,a\n3.5,b\n", "y")
    assert tiny.outcome.error >= 1 / 3
    assert "left empty" in " ".join(tiny.verdict())
    y = np.arange(505) % 101
    many = classify_table(
        pd.DataFrame({"x": np.random.default_rng(0).normal(y, 0.01), "y": y}), "y"
    )
    assert len(many.trials) == 2
    assert len(repr(many).splitlines()) < 20


def test_one_group_cannot_be_held_out():
    with pytest.raises(ValueError, match="only one group"):
        classify_table(blobs(60, 0), "y", "site")


def test_the_order_can_be_declared_meaningless():
    table = in_time_order(np.random.default_rng(0))[0]
    heeded, shuffled = classify_table(table, "y"), classify_table(table, "y", any_order=True)
    assert shuffled.outcome.error < 0.5 * heeded.outcome.error
    assert f"{shuffled.outcome.error:.1%} errors instead" in heeded.verdict()[1]
    assert "any_order=True" in shuffled.script()


def test_rescoring_gains_on_forests_for_pairs_of_classes():
    table = samples.load("vowel").frame()
    some = table[table["vowel"].isin(table["vowel"].unique()[:6])]
    result = classify_table(some, "vowel", "speaker")
    assert result.outcome.error < 0.8 * result.outcome.plain_error


def test_results_do_not_depend_on_how_categories_and_classes_are_spelled():
    table = samples.load("house_votes").frame()[:150]
    renamed = table.replace({"y": "aye", "democrat": "whig"})
    first, second = classify_table(table, "party"), classify_table(renamed, "party")
    assert second.classes == ["republican", "whig"]
    np.testing.assert_array_equal(first.scores, second.scores[:, ::-1])


def test_a_class_that_one_group_holds_is_named_and_a_table_of_such_is_refused():
    table = blobs(240, 0)
    some = table.assign(site=table["site"].mask(table["y"] == "x", 9))
    assert "always missed if held out: 'x'" in classify_table(some, "y", "site").notes[-1]
    with pytest.raises(ValueError, match="each class lies in one group"):
        classify_table(table.assign(site=table["y"] + " site"), "y", "site")

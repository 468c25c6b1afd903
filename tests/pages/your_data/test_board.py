import json
import random
import re
from html import unescape

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import lrcore
from pages.boards.your_data import threshold
from tests.pages.your_data.tables import HOSTILE, Page, as_csv, loans, noisy

SECTIONS = ["errors", "threshold", "rows", "features"]


@pytest.fixture(scope="module")
def analysed():
    return Page(loans()).tab


@pytest.fixture(scope="module")
def library():
    """What the library makes of the same file."""
    return lrcore.classify_table(lrcore.read_table(as_csv(loans()), "mine.csv"), "class")


@pytest.fixture
def page(analysed):
    """Fresh settings on a table that is analysed once."""
    page = Page()
    page.tab = analysed
    yield page.rerun()
    page.hold(None, "second")


def tiles(page):
    return {name: x for x, name in re.findall("<b>([^<]*)</b><small>([^<]*)", page.html("verdict"))}


def counts(page, chart):
    return page.table(chart)[["called bad", "called good"]].to_numpy().tolist()


def test_the_result_comes_first_and_the_models_last():
    page = Page()
    assert "A table of features" in page.html("features")
    page.refresh = lambda: page.ask()
    page.hold(loans(60))
    assert page.upload.table.classes == ["bad", "good"] and "preview" in page.items
    page.ask(patient=True)
    assert page.table("confusion").shape == (2, 4) and "comparison-said" not in page.items
    assert not page.ask(patient=True)["waiting"]
    assert len(page.table("models")) == 4


def test_errors_and_costs_are_the_librarys_and_the_script_gives_them(
    page, library, tmp_path, monkeypatch
):
    result = library.with_costs({"bad": 5})
    before = counts(page, "confusion")
    page.send("miss-cost-typed", "5")
    assert counts(page, "confusion") == result.confusion.tolist() != before
    assert page.table("confusion")["recall"].tolist() == pytest.approx(result.recall)
    assert tiles(page)["cost a row"] == f"{result.evaluation.cost:.3g}"
    page.send("cut", [0.4, 0]).send("tool", "Download and export")
    (tmp_path / "mine.csv").write_bytes(as_csv(loans()))
    monkeypatch.chdir(tmp_path)
    exec(page.items["script"]["text"], ran := {})
    assert ran["result"].confusion.tolist() == counts(page, "confusion")
    assert b"from a probability of 0.4 up" in page.export("report")
    assert counts(page.press("clear"), "confusion") == result.confusion.tolist()
    assert counts(page.press("clear"), "confusion") == before


@pytest.mark.parametrize("handle", threshold.HANDLES)
def test_every_panel_and_both_downloads_follow_any_handle(page, handle):
    page.send("section", "threshold").send("miss-cost", 3).send("each")
    page.send(handle, [0.2 if handle == "miss-edge" else 0.3, 0.8])
    rows, (_, cut) = page.download(), page.scenario.threshold
    bad, called = rows["class"] == "bad", rows["probability of bad"] >= cut
    assert (called == (rows["prediction"] == "bad")).all()
    assert counts(page, "outcomes") == metrics.confusion_matrix(~bad, ~called).tolist()
    point = page.items["roc-handles"]["handles"][0]
    assert [point["x"], point["y"]] == pytest.approx([called[~bad].mean(), called[bad].mean()])
    cost = (3 * (bad & ~called) + (called & ~bad)).mean()
    assert page.items["cost-handles"]["handles"][0]["y"] == pytest.approx(cost)
    assert tiles(page)["precision"] == f"{bad[called].mean():.1%}"
    rows = page.hold(loans(80, 1).drop(columns="class"), "second", "new.csv").download()
    called = rows["prediction"] == "bad"
    assert len(rows) == 80 and (called == (rows["probability of bad"] >= cut)).all()
    assert f"{called.sum()} of 80 rows called bad" in page.html("second")


def test_each_point_of_the_curves_is_what_its_threshold_gives(page):
    curve = page.send("section", "threshold").table("roc")
    for at, alarms, found in curve.iloc[[0, 1, 50, 200, 240, 260]].to_numpy():
        point = page.send("cost-point", [at, 0]).items["roc-handles"]["handles"][0]
        assert [point["x"], point["y"]] == pytest.approx([alarms, found])


def test_a_long_curve_is_thinned_but_keeps_its_ends_and_its_area():
    frame = noisy(list("ab"), list("ab"), 5000)
    page = Page(frame).send("focus", 0).send("section", "threshold")
    _, alarms, found = page.table("roc").to_numpy().T
    assert len(found) <= 1000 and found[[0, -1]].tolist() == alarms[[0, -1]].tolist() == [1, 0]
    area = metrics.roc_auc_score(frame["label"] == "a", frame["a"] - frame["b"])
    assert -np.trapezoid(found, alarms) == pytest.approx(area, abs=1e-4)


def test_a_row_is_explained_changed_and_flipped(page, library):
    held = page.send("each").download()
    wrong = page.send("section", "rows").send("filter", "wrong").table("row")
    assert sorted(wrong["row"] - 2) == held.index[held["class"] != held["prediction"]].tolist()
    place = page.items["row"]["values"][3]
    page.send("row", place)
    chance, said = held.loc[place, ["probability of bad", "prediction"]]
    assert f"Row {place + 2} is called <b>{said}</b>, but" in page.html("verdict")
    terms = page.table("why")
    assert 1 / (1 + np.exp(-terms["log-odds"].sum())) == pytest.approx(chance, abs=1e-6)
    assert f"is called <b>{said}" not in page.press("flip").html("verdict")
    assert page.press("undo").table("why").equals(terms)

    page.send("change", 0).send("value", 2.5).send("change", 3).send("value", None)
    page.send("feature", 4).send("value-typed", "2021-02-03")
    values = page.table("feature").set_index("feature")["value"].fillna("")
    assert values[["debt", "home", "opened"]].tolist() == ["2.5", "", "2021-02-03"]
    edits = {"debt": 2.5, "home": None, "opened": pd.Timestamp("2021-02-03").timestamp()}
    why = library.why(place).changed(edits)
    assert page.table("why")["log-odds"].sum() == pytest.approx(
        np.log(why.probabilities[0] / why.probabilities[1])
    )
    assert page.send("row", 0).scenario.edits == ()


@pytest.mark.parametrize("typed", ["1e308", "-1e30", "1e-320", ""])
def test_an_extreme_value_still_gives_probabilities(page, typed):
    page.send("section", "rows").send("change", 0).send("value-typed", typed)
    shares = [float(x.rstrip("%").split("×")[0]) * ("×" not in x) for x in tiles(page).values()]
    assert sum(shares) == pytest.approx(100, abs=0.11) and not page.notices


def test_what_matters_and_the_forests_name_the_linked_pair(page):
    page.send("section", "features")
    assert "debt × spent" in page.table("importance")["feature or pair"].tolist()[:3]
    assert {"debt", "spent"} in map(set, page.table("forests")[["feature", "linked to"]].to_numpy())
    assert page.table("kinds")["read as"].tolist()[3:] == ["category", "date", "true class"]


@pytest.mark.parametrize(
    ("event", "value"),
    [("miss-cost-typed", x) for x in ("five", "0", "-1", "nan", "1,5")]
    + [("value-typed", x) for x in ("much", "inf")]
    + [
        ("row", 300),
        ("row-number", "1"),
        ("row-number", "x"),
        ("focus", 2),
        ("change", 5),
        ("threshold", 2),
    ],
)
def test_a_bad_value_changes_nothing_and_says_so(page, event, value):
    before = page.send("section", "rows").send("change", 0).link
    assert page.send(event, value).link == before
    assert page.notices[0].startswith("Nothing was changed")


def test_scores_get_a_threshold_and_without_labels_only_predictions():
    frame = noisy(list("abc"), list("abc"))
    page = Page(frame).send("focus", 1).send("section", "threshold").send("threshold", 0.2)
    rows = page.send("each").download()
    assert ((rows["probability of b"] >= 0.2) == (rows["prediction"] == "b")).all()
    found = ((rows["label"] == "b") & (rows["prediction"] == "b")).sum()
    assert page.table("outcomes")["called b"][0] == found
    page.press("clear").choose("target", None)
    assert [name for name, _ in page.items["section"]["options"]] == ["errors", "rows"]
    highest = frame[list("abc")].idxmax(axis=1).value_counts().sort_index()
    assert page.table("counts")["predictions"].tolist() == highest.tolist()


def test_one_switch_takes_the_other_decisions():
    frame = noisy(list("ab"), list("ab"), 400)
    frame["a"] += 2
    page = Page(frame)
    for decisions in ("own", "recalibrated", "own"):
        result = lrcore.rescore_table(frame, "label", decisions=decisions)
        page.send("decisions", decisions)
        assert page.download()["prediction"].tolist() == result.predictions()["prediction"].tolist()
        assert result.verdict()[1].partition(": ")[2][:12] in page.html("verdict")


def test_the_report_has_the_screens_figures_and_states_its_stakes(page, library):
    page.ask(patient=True)
    page.send("focus", 1).send("miss-cost", 5).send("threshold", 0.3)
    report = page.send("tool", "Download and export").export("report").decode()
    drawn = [json.loads(unescape(each)) for each in re.findall('data-figure="(.*?)"', report)]
    for section in ("errors", "threshold"):
        page.send("section", section)
        assert all(x["figure"] in drawn for x in page.items.values() if x["kind"] == "Chart")
    assert "'good' 5" in unescape(report) and "probability of 0.3 up" in report
    assert library.with_costs({"good": 5}).with_threshold("good", 0.3).report() == report


def test_a_row_is_reached_by_its_number_and_its_waterfall_marks_the_cutoff(page):
    page.send("miss-cost", 5).send("section", "rows").send("row-number", "250")
    assert "Row 250 is called" in page.html("verdict") and 248 in page.items["row"]["values"]
    [mark] = [x for x in page.items["why"]["figure"]["data"] if x["legendgroup"] == "Cut-off"]
    assert mark["x"] == pytest.approx([-np.log(5)] * 2)


def test_the_matrix_of_forty_classes_holds_every_error():
    names = [f"c{n}" for n in range(40)]
    frame = noisy(names, names, 800)
    numbers = Page(frame).items["confusion"]["figure"]["data"][1]
    cells = zip(numbers["x"], numbers["y"], numbers["text"], strict=True)
    wrong = sum(int(count) for x, y, count in cells if x != y or x == max(numbers["x"]))
    assert wrong == (frame[names].idxmax(axis=1) != frame["label"]).sum()


def test_a_users_text_stays_text():
    page = Page().hold(noisy([f"{x}!" for x in HOSTILE], HOSTILE, 60), name="<img src=x>.csv")
    page.choose("holds", "features").hold(b"<img>,b\n1,2\n3,4\n", "second", "<img>.csv")
    page.send("tool", "Download and export")
    page.ask(patient=True)
    for section in SECTIONS:
        for index in range(5):
            page.send("section", section).send("focus", index).send("row", index)
            page.send("miss-cost", 2)
            notes = " ".join(x["html"] for x in page.items.values() if x["kind"] == "Note")
            assert "<img" not in notes and "<b>bold" not in notes and "&lt;img" in notes
    assert b"<img" not in page.export("report").partition(b"<script>")[0]
    assert "'=1+1" in page.hold(None, "second").download()["prediction"].tolist()


def odd_tables():
    rare = loans(60).assign(flag=[1.0, np.nan] * 30)
    rare.loc[7, "class"] = "once"
    names = [f"class {n}" for n in range(30)]
    scores = noisy(list("abc"), list("abc"), 40)
    return [
        rare,
        noisy(list(range(30)), names).iloc[:, -4:],
        scores[scores["label"] != "c"],
        loans(12),
    ]


@pytest.mark.parametrize("seed", range(4))
def test_any_sequence_of_what_the_board_offers_is_accepted(seed):
    rng, page = random.Random(seed), Page(odd_tables()[seed])
    page.ask(patient=True)
    for _ in range(40):
        name, item = rng.choice([*page.items.items(), *[("section", page.items["section"])] * 3])
        match item["kind"]:
            case "Choice":
                page.send(name, rng.choice(item["options"])[0])
            case "Slider":
                page.send(name, rng.choice(item["stops"]))
            case "Button" if not item["disabled"]:
                page.press(name)
            case "Handles":
                page.send(rng.choice(item["handles"])["name"], [rng.random(), rng.random()])
            case "Table" if item["values"]:
                page.send(name, rng.choice(item["values"]))
            case "Table" | "Chart" | "Download" if name != "report":
                assert page.export(name)
        assert not page.notices
        assert "nan" not in page.html("verdict")

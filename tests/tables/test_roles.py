"""Guessing what the columns are for, and lining up a second file with the first."""

import numpy as np
import pandas as pd
import pytest

from lrcore import samples
from lrcore.tables import dataset, guess_group, guess_kind, guess_target, read_table
from lrcore.tables.roles import features_like

RNG = np.random.default_rng(0)
CLASSES = ["a", "b"] * 30


@pytest.mark.parametrize("name", samples.FEATURES)
def test_the_samples_need_no_correction_of_the_guesses(name):
    table, sample = samples.load(name), samples.FEATURES[name]
    assert guess_target(table) == sample.target
    assert guess_group(table, [sample.target]) == sample.group


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("n", np.arange(60) + 100, "identifier"),
        ("n", RNG.permutation(60), "identifier"),
        ("customerID", RNG.integers(0, 10**6, 60), "identifier"),
        ("name", [f"person {i}" for i in range(60)], "identifier"),
        ("income", np.sort(RNG.integers(0, 10**6, 60)), "number"),
        ("lipid", RNG.integers(0, 10**6, 60), "number"),
        ("x", [*RNG.normal(size=59), "about 3"], "number"),
        ("doors", ["2", "3", "4", "5more"] * 15, "category"),
        ("x", ["yes", None] * 30, "category"),
        ("x", [1.5] * 60, "ignore"),
        ("x", [None] * 60, "ignore"),
        ("split", ["train", "test"] * 30, "ignore"),
    ],
)
def test_kinds(name, cells, kind):
    assert guess_kind(read_table(pd.DataFrame({name: cells})).column(name)) == kind


def test_columns_left_out_are_named_and_can_be_put_back():
    frame = pd.DataFrame({"id": range(60), "x": RNG.random(60), "again": CLASSES, "y": CLASSES})
    data = dataset(read_table(frame), "y")
    assert list(data.features) == ["x"]
    assert "identifiers or free text: 'id'" in data.notes[0]
    assert "target in other words: 'again'" in data.notes[1]
    assert list(dataset(read_table(frame), "y", kinds={"ID": "number"}).features) == ["id", "x"]


def test_unlabelled_rows_are_set_aside_with_their_groups():
    data = dataset(read_table(b"g,x,y\ns,1.5,a\nt,2.5,?\n,3.5,b\ns,4.5,a\nt,5.5,b\n"), "y", "g")
    assert data.rows.tolist() == [0, 2, 3, 4]
    assert data.features["x"].tolist() == [1.5, 3.5, 4.5, 5.5]
    assert data.groups.tolist() == [0, 2, 0, 1]


def test_a_rare_spelling_joins_the_usual_one_but_two_common_ones_stay_apart():
    cells = ["red"] * 18 + ["RED", "red."] + ["hid", "hId"] * 20
    data = dataset(read_table(pd.DataFrame({"x": cells, "y": CLASSES})), "y")
    assert data.features["x"].value_counts().to_dict() == {"red": 20, "hid": 20, "hId": 20}


def test_text_among_numbers_is_reported_with_its_row():
    frame = pd.DataFrame({"x": [1.5, "about 3", *RNG.random(58)], "y": CLASSES})
    data = dataset(read_table(frame.to_csv(index=False).encode()), "y")
    assert np.isnan(data.features["x"][1])
    assert "'about 3' in row 3" in data.notes[0]


TRAINING = read_table(b"x,c,y\n1.5,red,a\n2.5,blue,b\n3.5,red,a\n4.5,blue,b\n")


@pytest.mark.parametrize(
    "content",
    [
        b"C;extra;X\nred;1;7,5\npink;2;8,5\nred;3;9,5\n",
        b"7.5,red\n8.5,pink\n9.5,red\n",
        b"7.5,red,a\n8.5,pink,a\n9.5,red,b\n",
    ],
)
def test_a_second_file_lines_up_by_name_or_by_position(content):
    features, notes = features_like(dataset(TRAINING, "y"), TRAINING, read_table(content))
    assert features["x"].tolist() == [7.5, 8.5, 9.5]
    assert features["c"].cat.codes.tolist() == [1, -1, 1]
    assert "'pink'" in notes[-1]


@pytest.mark.parametrize("content", [b"x,c\n7.5,red\n", b"c,x\nred,7.5\n", b"7.5,red\n"])
def test_a_second_file_may_have_one_row(content):
    features, _ = features_like(dataset(TRAINING, "y"), TRAINING, read_table(content))
    assert features.to_numpy().tolist() == [[7.5, "red"]]


def test_a_second_file_must_have_every_feature():
    with pytest.raises(ValueError, match="lacks the columns 'c'"):
        features_like(dataset(TRAINING, "y"), TRAINING, read_table(b"x,z\n1.5,2\n2.5,3\n"))


@pytest.mark.parametrize("name", ["Kunden-Nr", "Sample code number", "customerid"])
def test_scattered_identifiers_are_known_by_name_if_all_differ(name):
    ids = np.random.default_rng(0).choice(10**6, 60, replace=False)
    for cells, kind in (ids, "identifier"), (ids % 50, "number"):
        assert guess_kind(read_table(pd.DataFrame({name: cells})).column(name)) == kind


def test_doubtful_classes_are_kept_and_named():
    labels = ["0", "0.0", "NA", "yes"] * 14 + ["YES"] * 2
    data = dataset(read_table(pd.DataFrame({"x": np.arange(58) / 7, "y": labels})), "y")
    assert data.classes == ["0", "NA", "YES", "yes"]
    assert [note.split(": ")[1] for note in data.notes] == ["'YES'.", "'NA'."]

"""Guessing what the columns are for, and lining up a second file with the first."""

import numpy as np
import pandas as pd
import pytest

from lrcore import samples
from lrcore.tables import Question, dataset, guess_group, guess_kind, guess_target, read_table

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
    features, notes = dataset(TRAINING, "y").features_of(read_table(content))
    assert features["x"].tolist() == [7.5, 8.5, 9.5]
    assert features["c"].cat.codes.tolist() == [1, -1, 1]
    assert "'pink'" in notes[-1]


@pytest.mark.parametrize("content", [b"x,c\n7.5,red\n", b"c,x\nred,7.5\n", b"7.5,red\n"])
def test_a_second_file_may_have_one_row(content):
    features, _ = dataset(TRAINING, "y").features_of(read_table(content))
    assert features.to_numpy().tolist() == [[7.5, "red"]]


def test_a_second_file_must_have_every_feature():
    with pytest.raises(ValueError, match="lacks the columns 'c'"):
        dataset(TRAINING, "y").features_of(read_table(b"x,z\n1.5,2\n2.5,3\n"))


@pytest.mark.parametrize("name", ["Kunden-Nr", "Sample code number", "customerid"])
def test_scattered_identifiers_are_known_by_name_if_all_differ(name):
    ids = np.random.default_rng(0).choice(10**6, 60, replace=False)
    for cells, kind in (ids, "identifier"), (ids % 50, "number"):
        assert guess_kind(read_table(pd.DataFrame({name: cells})).column(name)) == kind


def test_doubtful_classes_are_kept_and_named():
    labels = ["0", "0.0", "NA", "yes"] * 14 + ["YES"] * 2 + ["yes", "YES"]
    data = dataset(read_table(pd.DataFrame({"x": np.arange(60) / 7, "y": labels})), "y")
    assert data.classes == ["0", "NA", "YES", "yes"]
    assert [note.split(": ")[1] for note in data.notes] == ["'YES'.", "'NA'."]


def test_a_slip_in_a_class_joins_the_usual_spelling():
    data = dataset(read_table(pd.DataFrame({"x": RNG.random(60), "y": ["A", *CLASSES[1:]]})), "y")
    assert np.take(data.classes, data.labels).tolist() == CLASSES
    assert "'A'" in data.notes[0]


def test_an_infinite_cell_is_named():
    data = dataset(read_table(b"x,y\n1.5,a\ninf,b\n2.5,a\n3.5,b\n"), "y")
    assert np.isnan(data.features["x"][1])
    assert "'inf' in row 3" in data.notes[0]


def test_the_target_is_guessed_only_when_it_stands_out():
    frame = pd.DataFrame({"Id": range(60), "Survived": [0, 1] * 30, "Age": RNG.random(60)})
    assert guess_target(read_table(frame)) == "Survived"
    frame["Port"] = RNG.choice(list("SCQ"), 60)
    with pytest.raises(Question, match="--target: 'Port', 'Survived'"):
        guess_target(read_table(frame))
    assert guess_target(read_table(frame), read_table(frame.drop(columns="Survived"))) == "Survived"
    assert guess_target(read_table(frame.rename(columns={"Port": "Class"}))) == "Class"


def test_one_class_is_said_to_be_one_class():
    table = read_table(pd.DataFrame({"x": RNG.random(60), "Fe": [0, 0.1] * 30, "type": 1}))
    with pytest.raises(ValueError, match="'type' has only one class"):
        dataset(table, guess_target(table))


def test_columns_that_give_the_target_away():
    y = np.sort(RNG.integers(0, 2, 300))
    frame = pd.DataFrame(
        {
            "alive": np.where(y, "yes", "no"),
            "code": 7 - y,
            "boat": np.where(y, RNG.choice(list("ABC"), 300), None),
            "refund": y * RNG.uniform(5, 50, 300),
            "strong": 2.5 * y + RNG.normal(size=300),
            "coarse": RNG.integers(0, 2, 300),
            "y": y,
        }
    )
    data = dataset(read_table(frame), "y")
    assert (data.recodings, data.giveaways) == (["alive", "code"], ["boat", "refund"])
    assert list(data.features) == ["boat", "refund", "strong", "coarse"]
    assert "alive" in dataset(read_table(frame), "y", kinds={"alive": "category"}).giveaways


FIRST = pd.DataFrame(
    {
        "x": RNG.normal(size=60),
        "rate": RNG.random(60),
        "c": RNG.choice(["y", "n"], 60),
        "y": CLASSES,
    }
)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"x": np.nan}, "'x' is empty"),
        ({"c": None}, "'c' is empty"),
        ({"rate": FIRST["rate"] * 100}, "'rate' is on another scale"),
        ({"x": FIRST["x"] / 1000}, "'x' is on another scale"),
        ({"x": "tall"}, "'x' should hold numbers"),
        ({"c": "yes"}, "'c' should hold known categories"),
    ],
)
def test_a_column_that_no_longer_fits_stops_the_run(change, cause):
    with pytest.raises(ValueError, match=cause):
        dataset(read_table(FIRST), "y").features_of(read_table(FIRST.assign(**change)))


def test_new_rows_like_the_old_are_never_stopped():
    rng = np.random.default_rng(1)

    def draw(n):
        columns = [rng.normal(size=n), rng.lognormal(0, 2, n), rng.poisson(0.2, n)]
        return pd.DataFrame(np.transpose(columns)).assign(y=rng.choice(["a", "b"], n))

    data = dataset(read_table(draw(200)), "y")
    for count in [1, 2, 5, 20] * 25:
        assert len(data.features_of(read_table(draw(count)))[0]) == count


def test_the_first_file_teaches_the_decimal_mark():
    data = dataset(read_table(b"x;y\n1.200,5;a\n980,25;b\n1.100,5;a\n870,0;b\n"), "y")
    features, _ = data.features_of(read_table(b"x;z\n1.234;1\n950;2\n"))
    assert features["x"].tolist() == [1234, 950]


def test_a_column_of_mostly_zeros_is_not_rescaled_by_chance():
    def sparse(rows, values):
        x = np.r_[values, np.zeros(rows - len(values))]
        return read_table(pd.DataFrame({"x": x, "y": np.arange(rows) % 2}))

    first, later = sparse(200, [0.02, 0.03]), np.geomspace(0.1, 3, 40)
    assert len(dataset(first, "y").features_of(sparse(800, later))[0]) == 800
    with pytest.raises(ValueError, match="another scale"):
        dataset(sparse(200, later), "y").features_of(sparse(800, 100 * later))


def test_a_lone_row_may_hold_the_stray_text_that_the_first_table_held():
    features, notes = dataset(read_table(FIRST), "y").features_of(
        read_table(FIRST[:1].assign(x="<0.5"))
    )
    assert features["x"].isna().all()
    assert "'<0.5'" in notes[0]


def test_a_group_that_the_second_table_lacks_is_not_the_target():
    new = FIRST.rename(columns={"y": "label"})
    assert guess_target(read_table(new.assign(site=list("pqr") * 20)), read_table(new)) == "label"


@pytest.mark.parametrize("name", ["Customer ID", "client", "person_id"])
def test_people_with_several_rows_are_groups(name):
    assert guess_group(read_table(FIRST.assign(**{name: np.arange(60) // 3}))) == name


def test_serial_numbers_in_a_table_sorted_by_class_are_left_out():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "ticket": rng.integers(1, 40, 300).cumsum(),
            "day": pd.date_range("2020-01-01", periods=300),
            "price": rng.lognormal(14, 1, 300).astype(int),
            "kind": np.repeat(["a", "b"], 150),
        }
    )
    data = dataset(read_table(frame), "kind")
    assert list(data.features) == ["day", "price"] and "ticket" in " ".join(data.notes)
    assert dataset(read_table(frame), "kind", kinds={"ticket": "number"}).giveaways == [
        "ticket",
        "day",
    ]

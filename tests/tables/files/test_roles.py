"""Guessing what the columns are for, and lining up a second file with the first."""

import numpy as np
import pandas as pd
import pytest

from lrcore import samples
from lrcore.tables import Question, dataset, guess_group, guess_kind, guess_roles, read_table

RNG = np.random.default_rng(0)
CLASSES = ["a", "b"] * 30


def guess_target(table, new=None):
    return guess_roles(table, {"holds": "features"}, new).target


@pytest.mark.parametrize("sample", samples.SAMPLES.values(), ids=samples.SAMPLES)
def test_the_samples_are_guessed_rightly_or_offered_first(sample):
    holds = "scores" if sample.name in samples.SCORES else "features"
    try:
        roles = guess_roles(samples.load(sample.name), {})
    except Question as asked:
        roles = guess_roles(samples.load(sample.name), {asked.option: asked.choices[0]})
    assert roles[:3] == (holds, sample.target, sample.group)


def test_every_guess_is_recorded_with_a_choice_that_undoes_it():
    table = samples.load("vowel_scores")
    roles = guess_roles(table, {})
    assert [guess.option for guess in roles.guesses] == ["holds", "target", "group"]
    holds, _, group = roles.guesses
    undone = guess_roles(table, {"holds": holds.choices[0], "group": group.choices[0]})
    assert (undone.holds, undone.group) == ("features", "")
    assert guess_roles(table, {"ignore": ["speaker"]}).group is None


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
    assert (data.notes[0].option, data.notes[0].choices) == ("number", ["id"])
    assert "target in other words: 'again'" in data.notes[1]
    assert list(dataset(read_table(frame), "y", kinds={"ID": "number"}).features) == ["id", "x"]


def test_unlabelled_rows_are_set_aside_with_their_groups():
    data = dataset(read_table(b"g,x,y\ns,1.5,a\nt,2.5,?\n,3.5,b\ns,4.5,a\nt,5.5,b\n"), "y", "g")
    assert data.rows.tolist() == [0, 2, 3, 4]
    assert data.features["x"].tolist() == [1.5, 3.5, 4.5, 5.5]
    assert data.groups.tolist() == [0, 2, 0, 1]


def test_spellings_stay_apart_and_are_named():
    cells = ["red"] * 19 + ["RED"] + ["AA", "Aa", "aa", "blue"] * 10
    data = dataset(read_table(pd.DataFrame({"x": cells, "y": ["A", *CLASSES[1:]]})), "y")
    assert data.features["x"].tolist() == cells
    assert data.classes == ["A", "a", "b"]
    assert data.notes[-2].endswith("'A', 'a'.")
    assert data.notes[-1].endswith("'AA', 'Aa', 'RED', 'aa', 'red'.")


@pytest.mark.parametrize(
    ("usual", "odd", "kind"),
    [("{} m", "850mm", "category"), ("${}", "¥850", "category"), ("{}", "ask again", "number")],
)
def test_a_stray_word_or_a_second_unit_is_named(usual, odd, kind):
    cells = [usual.format(i % 7) for i in range(59)] + [odd]
    data = dataset(read_table(pd.DataFrame({"x": cells, "y": CLASSES})), "y")
    assert data.fields[0].kind == kind
    assert f"{odd!r} in row 60" in data.notes[0]


@pytest.mark.parametrize("name", [str, int, "m{}".format])
def test_many_values_that_each_lie_in_one_class_raise_the_question_of_a_group(name):
    rng = np.random.default_rng(0)
    mice = rng.permutation(120) // 3
    frame = pd.DataFrame({"x": rng.random(120), "mouse": map(name, mice)})
    table = read_table(frame.assign(y=rng.integers(2, size=40)[mice]))
    with pytest.raises(Question) as asked:
        dataset(table, "y")
    assert (asked.value.option, asked.value.choices) == ("group", ["mouse", ""])
    assert [dataset(table, "y", group).group for group in asked.value.choices] == ["mouse", None]
    assert dataset(table, "y", kinds={"mouse": "ignore"}).groups is None


def test_a_measurement_that_decides_the_class_is_no_group():
    ages = RNG.integers(10, 60, 300)
    assert dataset(read_table(pd.DataFrame({"age": ages, "y": ages > 17})), "y").giveaways == [
        "age"
    ]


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
    assert [note.split(": ")[1] for note in data.notes] == ["'NA'.", "'YES', 'yes'."]


def test_an_infinite_cell_is_named():
    data = dataset(read_table(b"x,y\n1.5,a\ninf,b\n2.5,a\n3.5,b\n"), "y")
    assert np.isnan(data.features["x"][1])
    assert "'inf' in row 3" in data.notes[0]


def test_the_target_is_guessed_only_when_it_stands_out():
    frame = pd.DataFrame({"Id": range(60), "Survived": [0, 1] * 30, "Age": RNG.random(60)})
    assert guess_target(read_table(frame)) == "Survived"
    assert guess_target(read_table(frame.assign(z=["a", "b", "a"] + [None] * 57))) == "Survived"
    frame["Port"] = RNG.choice(list("SCQ"), 60)
    with pytest.raises(Question, match="'Port', 'Survived'"):
        guess_target(read_table(frame))
    assert guess_target(read_table(frame), read_table(frame.drop(columns="Survived"))) == "Survived"
    assert guess_target(read_table(frame.rename(columns={"Port": "Class"}))) == "Class"


def test_one_class_is_said_to_be_one_class():
    table = read_table(pd.DataFrame({"x": RNG.random(60), "Fe": [0, 0.1] * 30, "type": 1}))
    with pytest.raises(ValueError, match="'type' has only one class"):
        dataset(table, "type")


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


@pytest.mark.parametrize("change", [{"x": np.nan}, {"c": None}, {"x": "tall"}, {"c": "east"}])
def test_what_is_new_or_empty_in_a_second_file_is_a_gap(change):
    features, notes = dataset(read_table(FIRST), "y").features_of(
        read_table(FIRST.assign(**change))
    )
    (name,) = change
    assert list(features.columns[features.isna().all()]) == [name]
    assert len(notes) == 1 and repr(name) in notes[0]


@pytest.mark.parametrize(
    "rates", [FIRST["rate"] * 100, FIRST["rate"] / 1000, FIRST["rate"].map("{:.2f} lb".format)]
)
def test_a_column_on_another_scale_stops_the_run(rates):
    data = dataset(read_table(FIRST.assign(rate=FIRST["rate"].map("{:.2f} kg".format))), "y")
    with pytest.raises(Question, match="'rate' is on another scale"):
        data.features_of(read_table(FIRST.assign(rate=rates)))


def test_a_second_files_true_classes_are_found():
    data = dataset(TRAINING, "y")
    codes, names = data.labels_of(read_table(b"x,c,Y\n1.5,red,B\n2.5,red,\n3.5,red,new\n"))
    assert (codes.tolist(), names) == ([1, -1, 2], ["a", "b", "new"])
    assert data.labels_of(read_table(b"x,c\n1.5,red\n")).codes.tolist() == [-1]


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

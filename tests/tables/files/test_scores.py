"""Score columns are those that the labels name, however a tool dresses the names."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax

from lrcore.tables import Question, guess_label, guess_roles, read_table, score_set

RNG = np.random.default_rng(0)
TREES, TRUTH = ["oak", "red elm", "ash"], np.arange(90) % 3
LOGITS = 2 * np.eye(3)[TRUTH] + RNG.normal(size=(90, 3))
CHANCES = softmax(LOGITS, axis=1)
LABELS = np.take(TREES, TRUTH)


def table(values=LOGITS, columns=TREES, **more):
    frame = pd.DataFrame(values, columns=columns).assign(**{"tree": LABELS} | more)
    return read_table(frame.to_csv(index=False).encode())


@pytest.mark.parametrize(
    "dress",
    [
        str.upper,
        "P (tree={})".format,
        "{} [dB]".format,
        lambda name: ".pred_" + name.replace(" ", "."),
        lambda name: "prob" + name.title().replace(" ", "_"),
    ],
)
def test_any_text_that_the_names_share_is_looked_past(dress):
    dressed = table(columns=list(map(dress, TREES)), height=RNG.normal(size=90))
    found = score_set(dressed, "tree")
    assert (found.classes, guess_label(dressed)) == (TREES, "tree")
    assert_array_equal(found.labels, TRUTH)
    assert_array_equal(found.scores, LOGITS)
    assert score_set(dressed, scores=found.columns).classes == TREES


def test_numbered_classes_do_not_match_parts_of_numbers():
    truth = np.arange(120) % 12
    frame = pd.DataFrame(np.eye(12)[truth] - 0.5).add_prefix("X").assign(obs=truth)
    assert_array_equal(score_set(read_table(frame), "obs").labels, truth)


@pytest.mark.parametrize("values", [LOGITS, LOGITS - 50, CHANCES.round(2), 100 * CHANCES])
@pytest.mark.parametrize("label", ["tree", None])
@pytest.mark.parametrize("labelled", [30, 90])
def test_numbers_beside_the_scores_are_no_classes(values, label, labelled):
    tree = np.where(np.arange(90) < labelled, LABELS, "")
    extra = {"duration": RNG.uniform(0.6, 1.1, 90), "C": 0.5, "fold": TRUTH + 1}
    assert score_set(table(values, tree=tree, **extra), label).columns == TREES


@pytest.mark.parametrize("values", [LOGITS, CHANCES])
@pytest.mark.parametrize("absent", range(3))
def test_a_class_that_no_label_names_still_competes(values, absent):
    found = score_set(table(values, tree=np.where(absent == TRUTH, "", LABELS)), "tree")
    assert found.classes == TREES
    assert_array_equal(found.labels, np.where(absent == TRUTH, -1, TRUTH))


def test_without_labels_an_odd_column_stops_the_run():
    unlabelled = table(LOGITS - 50, tree="", duration=RNG.random(90))
    with pytest.raises(Question, match="Which are the scores"):
        score_set(unlabelled)
    assert score_set(unlabelled, ignore=["duration"]).classes == TREES


@pytest.mark.parametrize(
    ("forms", "choices"),
    [
        (["Forest ({})", "kNN ({})"], ["Forest (*)", "kNN (*)"]),
        (["{}", "{}_2"], ["oak,red elm,ash", "*_2"]),
    ],
)
def test_two_models_give_a_question_whose_answers_work(forms, choices):
    both = table(np.c_[CHANCES, CHANCES[::-1]], [form.format(t) for form in forms for t in TREES])
    with pytest.raises(Question):
        score_set(read_table(both.frame().drop(columns="tree")))
    with pytest.raises(Question) as asked:
        score_set(both, "tree")
    assert asked.value.choices == choices
    for choice, expected in zip(asked.value.choices, (CHANCES, CHANCES[::-1]), strict=True):
        assert_array_equal(score_set(both, "tree", scores=[choice]).scores, expected)


@pytest.mark.parametrize(
    ("name", "classes", "sign"),
    [("y_prob", ["0", "1"], 1), ("score", ["ill", "well"], -1), ("p_ill", ["ill", "well"], -1)],
)
def test_one_probability_is_a_model_of_two_classes(name, classes, sign):
    truth = np.arange(90) % 2
    chance = 1 / (1 + np.exp(-sign * (2 * truth - 1 + RNG.normal(size=90))))
    found = score_set(table(chance, [name], tree=np.take(classes, truth)), "tree")
    assert (found.classes, found.probabilities) == (classes, True)
    assert_allclose(found.scores[:, ::sign], np.c_[1 - chance, chance])


def test_the_models_own_answer_is_not_offered_as_the_truth():
    answer = np.take(TREES, LOGITS.argmax(1))
    assert guess_label(table(tree=answer, word=LABELS)) == "word"
    assert guess_label(table(tree=answer)) is None


def test_one_logit_is_a_model_of_two_classes():
    logit = LOGITS[:, 0] - 1
    found = score_set(table(logit, ["score"], tree=np.where(TRUTH, "elm", "oak")), "tree")
    assert found.classes == ["elm", "oak"]
    assert_allclose(softmax(found.scores, axis=1)[:, 1], 1 / (1 + np.exp(-logit)))


def test_a_label_that_names_no_column_is_refused_with_its_row():
    with pytest.raises(ValueError, match="'yew' in row 2"):
        score_set(table(tree=["yew", *LABELS[1:]]), "tree")


def test_a_label_that_no_column_spells_so_finds_the_only_one_like_it():
    found = score_set(table(tree=["OAK", *LABELS[1:]]), "tree")
    assert_array_equal(found.labels, TRUTH)
    assert found.classes == TREES and "'OAK'" in found.notes[0]


@pytest.mark.parametrize("values", [LOGITS - 50, CHANCES])
def test_numbers_that_only_resemble_scores_are_features(values):
    assert guess_roles(table(values, ["x0", "x1", "x2"]), {}).holds == "features"


def test_one_probability_or_no_classes_raise_the_question_of_what_a_table_holds():
    for doubtful in table(CHANCES[:, 0], ["p"], tree=TRUTH > 0), table(tree=""):
        with pytest.raises(Question) as asked:
            guess_roles(doubtful, {})
        assert asked.value.option == "holds"
        assert score_set(doubtful, guess_roles(doubtful, {"holds": "scores"}).target).classes


def test_a_class_that_no_label_names_is_pointed_out():
    found = score_set(table(tree=np.where(TRUTH < 2, LABELS, "")), "tree")
    assert found.classes == TREES
    assert "no label names them: 'ash'" in found.notes[0]


def test_a_star_on_the_highest_probability_is_looked_past():
    starred = [[f"{'*' * int(p == row.max())}{p:.3f}" for p in row] for row in CHANCES]
    assert_allclose(score_set(table(starred), "tree").scores, CHANCES, atol=5e-4)

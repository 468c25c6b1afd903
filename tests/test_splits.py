import numpy as np
import pytest

from lrcore import examples, samples, splits, tables


def test_rows_are_held_out_once_and_do_not_move_with_the_training_size():
    data = samples.dataset("breast_cancer")
    few, every = (splits.table_split(data, 1, 0, rows) for rows in (10, 5000))
    assert sorted([*every.rows.index, *every.held_rows.index]) == sorted(data.features.index)
    assert few.held_rows.equals(every.held_rows)
    assert len(few.rows) == 10 and 2 <= few.is_p.sum() <= 5
    assert (data.labels[every.rows.index] == 1).tolist() == every.is_p.tolist()


def test_a_speaker_is_never_on_both_sides():
    data = samples.dataset("vowel")
    split = splits.table_split(data, 0, 1, 5000)
    learned, held = (set(data.groups[part.index]) for part in (split.rows, split.held_rows))
    assert held and not learned & held


def test_sampled_rows_come_from_their_class_and_differ_from_the_held_ones():
    p, q = examples.random_pair(3)
    split = splits.sampled_split(p, q, 4000)
    assert split.rows[split.is_p].mean(axis=0) == pytest.approx(p.mean, abs=0.12)
    assert split.held_rows[~split.held_is_p].mean(axis=0) == pytest.approx(q.mean, abs=0.12)
    assert not np.isin(split.rows, split.held_rows).any()


def test_the_closest_pair_is_found_in_numbers_and_in_text():
    rows = [
        f"{x + n / 9},{word},{name}"
        for n in range(9)
        for x, word, name in [(0, "u", "a"), (5, "v", "b"), (9, "u", "c"), (1, "u", "d")]
    ]
    table = tables.read_table("\n".join(["x,word,class", *rows]).encode(), "near.csv")
    assert splits.closest_pair(tables.dataset(table, "class")) == {"first": 0, "second": 3}

"""A row's explanation is that of the model and the steps that gave its probability."""

from dataclasses import replace
from datetime import date
from functools import cache

import numpy as np
import pandas as pd
import pytest

from lrcore import classify_table


@cache
def result(classes=2, shift=0.0):
    """The class shows in `size`, in `colour`, and in how `left` goes with `right`."""
    rng = np.random.default_rng(0)
    y, site, left = rng.integers(0, classes, 720), np.arange(720) % 12, rng.normal(size=720)
    frame = pd.DataFrame(
        {
            "size": rng.normal(2.5 * y + shift * rng.normal(size=12)[site]),
            "colour": np.where(rng.random(720) < 0.3 + 0.2 * y, "red", "blue"),
            "left": left,
            "right": rng.normal(left * (1 - 2 * (y == 1)) * (shift == 0), 0.5),
            "count": rng.integers(0, 50, 720),
            "site": site,
            "day": np.datetime64("2020-01-01") + rng.integers(0, 900, 720).astype("m8[D]"),
            "y": np.take(["a", "b", "c"], y),
        }
    )
    frame.loc[0, "y"], frame.loc[2, "size"] = None, None
    return classify_table(frame, "y", "site")


@pytest.mark.parametrize("made", [(2,), (3,), (2, 2.0)])
def test_the_waterfall_adds_up_to_the_probability_in_the_output(made):
    found = result(*made)
    out = found.held_out(probabilities=True)
    for row in range(1, 13):  # one of each site
        why, chances = found.why(row), out.filter(like="probability of").iloc[row].to_numpy()
        np.testing.assert_allclose(why.probabilities, chances, atol=1e-6)
        first, second = why.probabilities[list(why.sides)]
        assert sum(term.value for term in why.terms) == pytest.approx(np.log(first / second))
        assert why.prediction == out["prediction"][row] == found.classes[why.sides[0]]
        kinds = {term.kind for term in why.terms}
        assert ("rescoring" in kinds) == found.outcome.adapted[row - 1]
    assert (found.outcome.method != "plain") == (len(made) == 2)


def test_another_row_s_values_give_its_probability_under_the_same_model():
    why, twin = result().why(1), result().why(13)  # of one site, and so of one fold
    np.testing.assert_allclose(why.changed(twin.values).probabilities, twin.probabilities)
    assert why.values == result().why(1).values
    gap = why.changed({"size": None}).changed({"colour": None})
    assert sum(term.value for term in gap.terms) == pytest.approx(gap.log_odds)


@pytest.mark.parametrize("costs", [None, {"a": 9}])
def test_flips_are_real_and_the_smallest(costs):
    found, flipped = result().with_costs(costs), 0
    for row in range(1, 9):
        why = found.why(row)
        flips = why.flips()
        assert [flip.size for flip in flips] == sorted(flip.size for flip in flips)
        for name, value, prediction, _ in flips:
            assert why.changed({name: value}).prediction == prediction != why.prediction
            if name == "size" and not np.isnan(now := why.values[name]):
                flipped += 1
                assert value == round(value, 4)
                for nearer in np.linspace(now, value - 0.05 * np.sign(value - now), 8):
                    assert why.changed({name: nearer}).prediction == why.prediction
    assert flipped


def test_what_matters_and_the_forests():
    names = [term.name for term in result().importance]
    assert set(names[:2]) == {"size", "left × right"}
    assert names.index("colour") < names.index("count")
    learned, sides = result().validation.final.knowing(0, 1)
    assert any(forest.has_edge("left", "right") for forest in learned.graphs(*sides))


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"age": 1}, "no feature"),
        ({"size": "big"}, "a number"),
        ({"colour": "teal"}, "one of"),
        ({"day": "soon"}, "a date"),
    ],
)
def test_impossible_values(values, cause):
    with pytest.raises(ValueError, match=cause):
        result().why(1).changed(values)


@pytest.mark.parametrize("day", ["2021-02-03", date(2021, 2, 3), np.datetime64("2021-02-03")])
def test_a_date_is_changed_as_a_date(day):
    assert result().why(1).changed({"day": day}).values["day"] == 18661 * 86400


@pytest.mark.parametrize("classes", [2, 3])
def test_the_cutoff_is_where_the_decision_turns(classes):
    costly = result(classes).with_costs({"a": 9})
    for found in (costly, costly.with_threshold("b", 0.8)):
        for row in range(1, 30):
            why = found.why(row)
            assert why.log_odds > why.cutoff
            swapped = replace(why, sides=why.sides[::-1])
            assert swapped.cutoff == pytest.approx(-why.cutoff)
    assert replace(costly.why(1), sides=(0, 1)).cutoff == pytest.approx(-np.log(9))


def test_filling_a_gap_can_flip_a_row():
    assert "size" in [flip.feature for flip in result().why(2).flips()]

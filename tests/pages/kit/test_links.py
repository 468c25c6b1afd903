import json
import sys
from inspect import ismodule
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lrcore.scenarios import CorrectionScenario, ForestScenario, GameScenario
from pages.views import correction, forest_study, game_board
from pages.views.experiment_settings import ExperimentScenario

SAVED = Path(__file__).parent / "saved"
KINDS = [CorrectionScenario, GameScenario, ForestScenario, ExperimentScenario]
READINGS = {"correction": correction, "game": game_board, "forests": forest_study}


def opened(kind, link):
    return kind.from_link(dict(parse_qsl(link, keep_blank_values=True)))


@pytest.mark.parametrize("kind", KINDS)
def test_links_and_files_hold_every_field(kind):
    scenario = kind(seed=77)
    assert opened(kind, scenario.to_link()) == kind.from_json(scenario.to_json()) == (scenario, [])
    assert set(kind.model_fields) < set(dict(parse_qsl(scenario.to_link(), True)))


@pytest.mark.parametrize("kind", KINDS[:3])
def test_links_and_files_of_format_1_still_give_their_numbers(kind):
    """Never rewrite these files: they stand for what people have stored."""
    link, numbers = json.loads((SAVED / "format-1-links.json").read_text())[kind.view]
    from_file = kind.from_json((SAVED / f"format-1-{kind.view}.json").read_bytes())
    assert from_file == opened(kind, link) and not from_file.notices
    both = (from_file.scenario, from_file.scenario.pinned)
    found = [each.value for one in both for each in READINGS[kind.view].readings(one)]
    assert found == pytest.approx(numbers, rel=1e-9)


@pytest.mark.parametrize(
    ("kind", "link", "cause"),
    [
        (CorrectionScenario, "dim=100000", "less than or equal to 50"),
        (CorrectionScenario, "prior=NaN", "finite"),
        (CorrectionScenario, "model=![x](y)", "'exact'"),
        (
            CorrectionScenario,
            'pair={"mean_p":[0],"cov_p":[[-1]],"mean_q":[0],"cov_q":[[1]]}',
            "var",
        ),
        (GameScenario, "point=[1]", "point"),
        (GameScenario, "classes=" + "9" * 5000, "classes"),
        (ForestScenario, "pinned=" + "[" * 20_000, "pinned"),
        (ForestScenario, "source=../../secret", "one of"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_value_falls_back_alone_with_its_cause(kind, link, cause):
    scenario, (notice,) = opened(kind, link + "&seed=5&utm_source=mail")
    assert scenario == kind(seed=5)
    assert cause in notice and "![" not in notice


@pytest.mark.parametrize(
    "link", ["v=2&k=1", "view=game&k=1", "k=1&pair=" + "1" * 70_000, "source=given"], ids=len
)
def test_a_link_that_cannot_be_used_gives_the_defaults(link):
    scenario, notices = opened(ForestScenario, link)
    assert scenario == ForestScenario() and notices


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\xff\x00", "not a scenario file"),
        (b"[]", "not a scenario file"),
        (b" " * 70_000, "at most"),
        (b'{"lrcore": 2, "view": "game", "settings": {}}', "format 1"),
        (ForestScenario().to_json(), "another page"),
    ],
    ids=len,
)
def test_a_file_that_is_no_scenario_is_refused(content, cause):
    with pytest.raises(ValueError, match=cause):
        GameScenario.from_json(content)


def test_a_pin_does_not_carry_its_own_pin():
    twice = GameScenario().changed(pinned=GameScenario(pinned=GameScenario(), classes=4))
    assert twice.pinned == GameScenario(classes=4)


leaves = st.none() | st.booleans() | st.integers(-2, 200) | st.floats() | st.text(max_size=6)
values = st.recursive(leaves, lambda x: st.lists(x, max_size=3) | st.dictionaries(st.text(), x))


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=120, deadline=None, derandomize=True)
@given(data=st.data())
def test_any_values_open_as_a_valid_scenario(kind, data):
    fields = data.draw(
        st.dictionaries(st.sampled_from([*kind.model_fields, ""]), values, max_size=4)
    )
    file = json.dumps({"lrcore": 1, "view": kind.view, "settings": fields})
    link = {name: json.dumps(value) for name, value in fields.items()}
    for scenario, _ in (kind.from_json(file), kind.from_link(link)):
        assert kind.from_json(scenario.to_json()) == (scenario, [])


@pytest.mark.parametrize("kind", KINDS)
def test_no_field_hides_a_module_from_lazy_annotations(kind):
    """From Python 3.14, an annotation is read after the class body, among the fields' names."""
    modules = {n for n, value in vars(sys.modules[kind.__module__]).items() if ismodule(value)}
    assert not modules & set(kind.model_fields)

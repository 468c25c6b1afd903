import json
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pages.boards import PATHS, screen
from pages.boards.frame.goals import readings
from pages.boards.frame.places import go
from pages.boards.frame.state import State
from pages.boards.kit.links import FRAMING
from tests.pages.tab import Tab, open_file

SAVED = Path(__file__).parents[2] / "saved"
VIEWS = [view for view in PATHS if view != "your_data"]
# The readings whose numbers format-1-links.json holds, in its order.
FIRST_READINGS = {
    "correction": ["Dᵢⱼ", "D̂ᵢⱼ", "Pr(err), plain", "Pr(err), corrected", "Pr(err), Bayes"],
    "game": [
        "Cyclic share of D",
        "Triangles at the point",
        "2^H at the point",
        "Pr(err), plain",
        "Pr(err), corrected",
    ],
    "forests": ["Ĵ, Chow-Liu", "Ĵ, {}", "Pr(err), Chow-Liu", "Pr(err), {}"],
}


def opened(link, view="home"):
    state = go(State(), link, view)
    return state.scenario, list(state.notices)


@pytest.mark.parametrize("view", VIEWS)
def test_links_and_files_hold_every_setting(view):
    kind = screen(view).settings
    scenario = kind(seed=77, lesson="12", pinned=kind(seed=3))
    assert opened(scenario.to_link()) == open_file(scenario.to_json()) == (scenario, [])
    assert opened(kind().to_link())[0].to_link() == kind().to_link(), "write 1.0 for a float"
    spelled = set(dict(parse_qsl(scenario.to_link(), True)))
    assert set(kind.fields()) - spelled == {*FRAMING, "upload"} - {"lesson", "pinned"}


@pytest.mark.parametrize("view", FIRST_READINGS)
def test_links_and_files_of_format_1_still_give_their_numbers(view):
    """Never rewrite these files: they stand for what people have stored."""
    link, numbers = json.loads((SAVED / "format-1-links.json").read_text())[view]
    scenario, notices = open_file((SAVED / f"format-1-{view}.json").read_text())
    assert (scenario, notices) == opened(link) == (Tab(link).scenario, [])
    found = []
    for one in (scenario, scenario.pinned):
        method = getattr(one, "method", "").title()
        found += [readings(one)[name.format(method)].value for name in FIRST_READINGS[view]]
    assert found == pytest.approx(numbers, rel=1e-9)


@pytest.mark.parametrize(
    "saved",
    json.loads((SAVED / "format-1-exports.json").read_text("utf-8")),
    ids=lambda saved: saved["link"][:50],
)
def test_released_addresses_open_whole(saved):
    path, query = saved["link"][1:].split("?")
    scenario, notices = opened(query, next(view for view in PATHS if PATHS[view] == path))
    assert not notices
    found = {name: readings(scenario)[name].value for name in saved["readings"]}
    assert found == pytest.approx(saved["readings"], rel=1e-9)
    assert bool(scenario.lesson) == ("lesson=" in query and "lesson=0" not in query)


@pytest.mark.parametrize(
    ("view", "link", "cause"),
    [
        ("correction", "dim=100000", "from 1 to 50"),
        ("correction", "prior=NaN", "from 0.01 to 0.99"),
        ("correction", "model=![x](y)", "exact"),
        ("correction", 'pair={"mean_p":[0],"cov_p":[[-1]],"mean_q":[0],"cov_q":[[1]]}', "var"),
        ("game", "point=[1]", "point"),
        ("game", "classes=" + "9" * 5000, "classes"),
        ("forests", "pinned=" + "[" * 20_000, "pinned"),
        ("forests", "source=../../secret", "one of"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_value_falls_back_alone_with_its_cause(view, link, cause):
    scenario, (notice,) = opened(f"v=2&{link}&seed=5&utm_source=mail", view)
    assert scenario == screen(view).settings(seed=5)
    assert cause in notice


@pytest.mark.parametrize(
    "link", ["v=3&k=1", "view=nope&k=1", "k=1&pair=" + "1" * 200_000, "v=2&source=own"], ids=len
)
def test_a_link_that_cannot_be_used_gives_the_defaults(link):
    scenario, notices = opened(link, "forests")
    assert scenario == screen("forests").settings() and notices


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\ufffd\x00", "not a scenario file"),
        ("[]", "not a scenario file"),
        (" " * 70_000, "at most"),
        ('{"lrcore": 3, "view": "game", "settings": {}}', "formats 1 to 2"),
        ('{"lrcore": 2, "view": [], "settings": {}}', "must be one of"),
    ],
    ids=len,
)
def test_a_file_that_is_no_scenario_changes_nothing(content, cause):
    tab = Tab("v=2&view=home&reading=39")
    assert cause in tab.send("open", content).notices[0]
    assert tab.scenario.reading == 39


def test_a_pin_does_not_carry_its_own_pin():
    kind = screen("game").settings
    assert kind().changed(pinned=kind(pinned=kind(), classes=4)).pinned == kind(classes=4)


leaves = st.none() | st.booleans() | st.integers(-2, 200) | st.floats() | st.text(max_size=6)
values = st.recursive(leaves, lambda x: st.lists(x, max_size=3) | st.dictionaries(st.text(), x))


@pytest.mark.parametrize("view", VIEWS)
@settings(max_examples=60, deadline=None, derandomize=True)
@given(data=st.data(), version=st.sampled_from([1, 2]))
def test_any_values_open_as_a_valid_scenario(view, data, version):
    names = st.sampled_from([*screen(view).settings.fields(), ""])
    fields = data.draw(st.dictionaries(names, values, max_size=4))
    file = json.dumps({"lrcore": version, "view": view, "settings": fields})
    link = urlencode({"v": version} | {name: json.dumps(value) for name, value in fields.items()})
    for scenario, _ in (open_file(file), opened(link, view)):
        assert open_file(scenario.to_json()) == (scenario, [])

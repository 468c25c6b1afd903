import csv
import io

import pytest

from pages.boards import PATHS, screen
from tests.pages.tab import Tab

SWEPT = [view for view in PATHS if screen(view).sweeps]


def cells(tab):
    _, *rows = csv.reader(io.StringIO(tab.export("swept").decode("utf-8-sig")))
    return [tuple(float(cell or "nan") for cell in row) for row in rows]


@pytest.mark.parametrize("view", SWEPT)
def test_every_sweep_is_drawn_and_is_what_share_hands_on(view):
    tab = Tab(f"view={view}").press("tool-sweep")
    for name, _ in tab.items["sweep"]["options"]:
        chart = tab.send("sweep", name).items["swept"]
        shared = Tab(tab.press("tool-share").items["address"]["text"])
        assert chart["figure"]["data"] and shared.items["swept"] == chart
        assert "swept" in tab.press("tool-share").items


@pytest.mark.parametrize("view", SWEPT)
def test_a_map_fills_in_and_its_point_moves_the_setting_to_that_gain(view):
    tab = Tab(f"view={view}").press("tool-sweep")
    second, _ = tab.items["against"]["options"][1]
    told, pictures = tab.ask(events=[("against", second)]), []
    while told["waiting"]:
        told = tab.ask(patient=True)
        pictures.append(str(tab.items["swept"]))
    assert len(set(pictures)) >= 3
    whole, drawn = cells(tab), tab.items["swept"]
    width = len({across for across, _, _ in whole})
    for column, row in [(1, 2), (width - 1, 0)]:
        assert tab.slide("swept-point", [column + 0.2, row - 0.2]).items["swept"] == drawn
        (point,) = tab.items["swept-handles"]["handles"]
        assert (point["x"], point["y"]) == pytest.approx((column, row), abs=0.01)
        gain = screen(view).gain.saved(tab.scenario)
        assert gain == pytest.approx(whole[row * width + column][2], abs=1e-9)

from pages.boards.kit import figures
from pages.boards.kit.theme import P


def test_barring_a_click_leaves_the_picture_the_other_clicks_and_pointing():
    dots = figures.points([0], [0], P)
    edge = figures.pointable(figures.clickable(dots, "edge", [1]), "pointed", [1])
    traces = [dots, edge, figures.clickable(dots, "node", [2])]
    whole = figures.figure(traces, figures.axis(), figures.axis())
    barred = figures.without_events(whole, {"edge"})
    assert figures.events(whole) == {"edge", "node"}
    assert figures.events(barred) == {"node"}
    assert barred["data"][1] == edge | {"meta": {"event": None, "point": "pointed"}}

from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

from lrcore.one_row import RowGame
from lrcore.tournament.strategies import play
from tests.oracles.tournaments import Row, random_game


@pytest.fixture(params=[(1, "smooth"), (7, "smooth"), (11, "mild"), (9, "gaps")], ids=str)
def games(request):
    scores, D = random_game(np.random.default_rng(0), 12, *request.param)
    game = play(scores, D, tournaments=50)
    return game, [(RowGame(game.matches, n), Row(s, D)) for n, s in enumerate(scores)]


def test_edges_point_at_the_winner(games):
    for ours, plain in games[1]:
        graph = ours.graph()
        assert set(graph.edges) == set(plain.graph().edges)
        for loser, winner, edge in graph.edges(data=True):
            margin = plain.s[winner] - plain.s[loser] - float(plain.D[winner][loser])
            assert edge["margin"] == (0 if np.isnan(margin) else margin)
            assert edge["flipped"] == (plain.rank(winner) < plain.rank(loser))
            assert edge["in_cycle"] == nx.has_path(graph, winner, loser)


def test_example_cycles_are_the_triangles(games):
    for ours, plain in games[1]:
        every = ours.example_cycles(1000)
        assert len(set(map(frozenset, every))) == len(every) == plain.triangles() == ours.triangles
        assert all(plain.beats(c[k], c[k - 1]) for c in every for k in range(3))
        assert ours.example_cycles(2) == every[:2]


def test_one_row_agrees_with_the_batch(games):
    game, rows = games
    for n, (ours, plain) in enumerate(rows):
        top = plain.top_cycle()
        assert ours.top_cycle.tolist() == sorted(ours.contenders(len(top))) == top
        assert (ours.histogram(50) == game.histogram[n]).all()


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [
        ("sequential", [(1, 4, 0, 0), (2, 0, 3, 3), (3, 3, 1, 1), (4, 1, 2, 2)]),
        ("tree", [(1, 4, 0, 0), (1, 3, 1, 1), (2, 0, 1, 1), (3, 1, 2, 2)]),
    ],
)
def test_matches_in_the_order_played(strategy, expected):
    row = RowGame(play([[1, 3, 4, 2, 0]], np.zeros((5, 5))).matches)
    log = row.played(strategy, [4, 0, 3, 1, 2])
    assert [match[:4] for match in log] == expected
    assert (log[-1].margin, log[-1].flipped) == (1, False)
    for name, order, cause in [
        ("random", range(5), "many orders"),
        ("swiss", range(5), "unknown strategy"),
        ("skip", [0, 0, 1, 2, 3], "each class"),
    ]:
        with pytest.raises(ValueError, match=cause):
            row.played(name, order)


@pytest.mark.parametrize(("strategy", "rule"), [("skip", Row.skip), ("break", Row.break_)])
def test_skip_and_break_step_by_step(games, strategy, rule):
    for ours, plain in games[1]:
        order = list(plain.classes)[::-1]
        (winner, cycles), log = rule(plain, order), ours.played(strategy, order)
        assert ours.winner(strategy, order) == winner
        assert [list(match.cycle) for match in log if match.then] == cycles
        for match, after in pairwise([*log, None]):
            assert plain.beats(match.winner, match.first + match.second - match.winner)
            if match.then == "drop":
                assert match.dropped == min(match.cycle, key=plain.rank)
            elif match.then == "restart":
                assert [after.first, after.second] == order[order.index(match.second) + 1 :][:2]
            elif match.then == "fall back":
                assert (after, winner) == (None, max(order, key=plain.rank))
            else:
                assert match.winner == (after.first if after else winner)


def test_nodes_take_names():
    row = RowGame(play([[1, 0]], [[0, 3], [-3, 0]]).matches)
    assert list(row.graph(["a", "b"]).edges(data="flipped")) == [("a", "b", True)]

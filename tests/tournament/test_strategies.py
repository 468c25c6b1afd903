import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import entropy

from lrcore.experiment import Experiment
from lrcore.one_row import RowGame
from lrcore.sources import scores_task
from lrcore.tournament.matches import Pairwise
from lrcore.tournament.strategies import STRATEGIES, Game, Strategy, play, sequential
from tests.oracles.tournaments import Row, random_game

KINDS = ["smooth", "mild", "ties", "gaps", "gated"]
# Rock, paper, scissors on equal scores: 1 beats 0, 2 beats 1 and 0 beats 2.
CIRCLE = np.array([[0, 1, -1], [-1, 0, 1], [1, -1, 0]])


@pytest.fixture(
    params=[(size, kind) for size in (1, 2, 3, 5, 8, 13, 27) for kind in KINDS],
    ids=str,
    scope="module",
)
def case(request):
    size, kind = request.param
    rng = np.random.default_rng([size, KINDS.index(kind)])
    scores, D = random_game(rng, 25 if size < 13 else 8, size, kind)
    return scores, D, rng.permutation(size).tolist(), [Row(s, D) for s in scores]


def test_knockouts_match_the_one_row_versions(case):
    scores, D, order, rows = case
    for name, plain in [
        ("sequential", Row.sequential),
        ("tree", Row.tree),
        ("world-cup", Row.world_cup),
    ]:
        assert play(scores, D, name, order).winners.tolist() == [plain(r, order) for r in rows]


@pytest.mark.parametrize("tournaments", [1, 3, 24])
def test_random_orders_match_the_one_row_version(case, tournaments):
    scores, D, _, rows = case
    rng = np.random.default_rng(7)
    orders = [rng.permutation(len(D)).tolist() for _ in range(tournaments)]
    game = play(scores, D, "random", tournaments=tournaments, seed=7)
    assert game.histogram.tolist() == [r.histogram(orders) for r in rows]
    assert game.winners.tolist() == [r.random(orders) for r in rows]
    assert game.typical_winners == pytest.approx(2 ** entropy(game.histogram, base=2, axis=1))
    assert (play(scores, D, "random", orders).histogram == game.histogram).all()


def test_cycles_met_in_play_match_the_one_row_versions(case):
    scores, D, order, rows = case
    for name, plain in [("sequential", Row.count), ("skip", Row.skip), ("break", Row.break_)]:
        game = play(scores, D, name, order)
        for n, row in enumerate(rows):
            winner, met = plain(row, order)
            assert (game.winners[n], game.met.cycles[n]) == (winner, len(met))
            assert game.met.longest[n] == max(map(len, met), default=0)
            assert all(row.beats(c[k], c[k - 1]) for c in met for k in range(len(c)))


def test_cycle_facts_match_brute_force(case):
    scores, D, _, rows = case
    game = play(scores, D)
    tops = [row.top_cycle() for row in rows]
    assert [np.flatnonzero(members).tolist() for members in game.top_cycle] == tops
    assert game.outright.tolist() == [top[0] if len(top) == 1 else -1 for top in tops]
    assert game.triangles.tolist() == [row.triangles() for row in rows]
    assert game.top_triangles.tolist() == list(map(Row.triangles, rows, tops))
    assert (game.has_cycle == (game.triangles > 0)).all()


def test_without_a_correction_the_largest_score_wins(case):
    scores, D, _, _ = case
    for strategy in STRATEGIES:
        assert (play(scores, 0 * D, strategy).winners == scores.argmax(axis=1)).all()


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("kind", KINDS)
def test_margins_for_each_row_play_the_same_game(strategy, kind):
    scores, D = random_game(np.random.default_rng(1), 40, 9, kind)
    i, j = np.triu_indices(9, 1)
    with np.errstate(invalid="ignore"):
        margins = scores[:, i] - scores[:, j] - D[i, j]
    ours = Game(Pairwise(margins, scores), strategy, tournaments=20)
    expected = play(scores, D, strategy, tournaments=20)
    for fact in ("winners", "confidence", "triangles", "top_cycle", "histogram"):
        assert np.array_equal(getattr(ours, fact), getattr(expected, fact))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_row_plays_alike_in_any_batch(strategy):
    scores, D = random_game(np.random.default_rng(2), 300, 40, "mild")
    few, many = (play(np.tile(scores, (k, 1)), D, strategy, tournaments=8) for k in (1, 30))
    for fact in ("winners", "confidence", "triangles"):
        assert np.array_equal(np.tile(getattr(few, fact), 30), getattr(many, fact))


def test_a_long_chain_of_champions():
    D = np.zeros((40, 40))
    D[39, 0], D[0, 39] = 50, -50
    game = play([np.arange(40)], D, "break", np.arange(40))
    assert (game.winners[0], game.met.cycles[0], game.met.longest[0]) == (39, 1, 40)


def test_in_a_circle_the_last_to_enter_wins():
    assert play([[0, 0, 0]], CIRCLE).winners == [2]
    assert play([[0, 0, 0]], CIRCLE, order=[2, 1, 0]).winners == [0]
    assert play([[0, 0, 0]], CIRCLE, "random").typical_winners == pytest.approx([3], abs=0.02)


def test_a_positive_correction_aids_the_second_class():
    assert play([[1, 0], [3, 0], [2, 0]], [[0, 2], [-2, 0]]).winners.tolist() == [1, 0, 0]


def test_confidence_is_the_posterior_without_a_correction_and_low_in_a_cycle():
    scores, D = random_game(np.random.default_rng(3), 200, 6, "smooth")
    assert play(scores, 0 * D).confidence == pytest.approx(softmax(scores, axis=1).max(axis=1))
    game = play(scores, D)
    assert 0 < game.confidence[game.open_rows].max() <= 0.5
    extreme = play([[-np.inf] * 2, [0, -np.inf], [-1e308, 1e308]], np.zeros((2, 2)))
    assert extreme.confidence.tolist() == [0.5, 1, 1]


@pytest.mark.parametrize("strategy", ["random", "world-cup", "skip", "break"])
def test_the_seed_decides_the_order(strategy):
    scores, D = random_game(np.random.default_rng(4), 100, 12, "smooth")
    a, b, c = (play(scores, D, strategy, tournaments=3, seed=s).winners for s in (5, 5, 6))
    assert (a == b).all() and (a != c).any()


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_no_rows(strategy):
    game = play(np.empty((0, 3)), CIRCLE, strategy)
    assert game.winners.shape == game.confidence.shape == game.triangles.shape == (0,)


def test_progress_ends_at_one():
    told = []
    play(*random_game(np.random.default_rng(5), 50, 9, "smooth"), "random", progress=told.append)
    assert told == sorted(told) and told[-1] == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"scores": [[0, 0, 0], [0, np.nan, 0]]}, "row 1, column 1 is NaN"),
        ({"scores": [[0, 0, np.inf]]}, r"row 0, column 2 is \+inf"),
        ({"scores": [0, 0, 0]}, "rows × classes"),
        ({"scores": [["a", "b", "c"]]}, "must be numbers"),
        ({"D": np.zeros((2, 2))}, "3 × 3"),
        ({"D": np.abs(CIRCLE)}, "antisymmetric"),
        ({"D": CIRCLE * np.nan}, "finite"),
        ({"strategy": "swiss"}, "unknown strategy"),
        ({"order": [0, 1, 1]}, "each class"),
        ({"order": [0, 1]}, "each class"),
        ({"order": [[0, 1, 2], [2, 1, 0]]}, "each class"),
        ({"tournaments": 0}, "tournaments"),
    ],
)
def test_bad_input_is_refused_by_name(change, message):
    with pytest.raises(ValueError, match=message):
        play(**{"scores": [[0, 0, 0]], "D": CIRCLE} | change)


def test_a_new_strategy_needs_one_line(monkeypatch):
    backwards = Strategy("Backwards", "", lambda meet, players: sequential(meet, players[::-1]))
    monkeypatch.setitem(STRATEGIES, "backwards", backwards._replace(shuffles=False))
    game = play([[0, 0, 0]], CIRCLE, "backwards")
    assert game.winners == [0]
    assert [match.winner for match in RowGame(game.matches).played("backwards", [0, 1, 2])] == [
        2,
        0,
    ]
    task = scores_task([[0, -2], [-1, 0]], [0, 1], None, ["yes", "no"])
    assert Experiment(task, 2).run("backwards").winners.tolist() == [0, 1]

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from lrcore.rescoring import guards
from lrcore.rescoring.methods import Decision, Problem


@pytest.mark.parametrize(
    ("there", "back", "wrong", "passes"),
    [(20, 20, 5, False), (8, 2, 5, True), (7, 2, 5, False), (5, 0, 30, True), (4, 0, 30, False)],
)
def test_a_net_flow_must_beat_the_errors_or_chance(there, back, wrong, passes):
    rows, groups = np.arange(200), np.repeat([0, 1], 100)
    plain = np.where(groups, rows % 2, 0)
    guess = np.where(groups, plain, rows % 2)
    guess[100::2][:there], guess[101::2][:back] = 1, 0
    labels = np.where(groups, -1, guess ^ (rows < wrong))
    assert guards._moves_one_way(Problem(np.eye(2)[plain], labels, groups), guess)[1] == passes


def test_a_group_is_blurred_if_its_margins_are_narrow_and_no_shift_explains_the_changes():
    groups, plain = np.repeat(np.arange(4), 10), np.zeros(40, dtype=int)
    problem = Problem(np.eye(2)[plain], np.where(groups, -1, 0), groups)
    guess = np.arange(40) % 2
    problem.unbiased = np.eye(2)[guess * (groups == 3)]
    decision = Decision(guess, np.array([1, 0.6, 0.4, 0.4])[groups])
    assert guards._blurred(problem, decision).tolist() == [False, False, True, False]


@pytest.mark.parametrize(
    ("share", "passes"), [(0.9, True), (0.7, True), (0.5, False), (0.3, False)]
)
def test_a_trade_between_classes_must_pay_at_the_unlabelled_mix(share, passes):
    rng, known = np.random.default_rng(15), np.arange(8000) < 4000
    labels = (rng.random(8000) > np.where(known, 0.8, share)).astype(int)
    scores = rng.normal(size=(8000, 2)) + np.eye(2)[labels]
    guess = (scores + np.array([1.4, 0])).argmax(axis=1)
    problem = Problem(scores, np.where(known, labels, -1), np.zeros(8000, dtype=int))
    assert ((guess == labels)[~known].sum() > (problem.plain == labels)[~known].sum()) == passes
    assert guards._gain_carries_over(problem, guess, ~known) == passes


def test_a_gain_shown_on_groups_of_one_class_is_not_lent_to_mixed_groups():
    groups = np.repeat(np.arange(5), 100)
    guess = np.concatenate([groups[:300], np.zeros(100, dtype=int), np.arange(100) % 3])
    problem = Problem(np.eye(3)[guess], np.where(groups < 3, guess, -1), groups)
    assert guards.familiar(problem, "clusters", guess)[::100].tolist() == [True] * 4 + [False]


def test_one_class_stands_out_even_where_that_class_is_usual():
    groups = np.repeat(np.arange(4), 1000)
    guess = ((np.arange(4000) % 10 == 0) & (groups < 3)).astype(int)
    problem = Problem(np.eye(2)[guess], np.where(groups < 2, guess, -1), groups)
    assert guards.familiar(problem, "offsets", guess)[::1000].tolist() == [True] * 3 + [False]


def test_the_guard_does_not_trust_counts_that_the_kl_correction_evened_out():
    groups, even = np.repeat([0, 1], 100), np.arange(200) % 4
    problem = Problem(np.eye(4)[even * (1 - groups)], np.where(groups, -1, even), groups)
    assert not guards.familiar(problem, "kl", even)[-1]


@pytest.mark.parametrize(
    ("labelled", "rows", "passes"),
    [(16, 11, False), (16, 12, True), (40, 19, False), (40, 20, True), (400, 99, False)],
)
def test_the_size_that_a_group_needs(labelled, rows, passes):
    guess, groups = np.arange(labelled + rows) % 4, np.repeat([0, 1], [labelled, rows])
    problem = Problem(np.eye(4)[guess], np.where(groups, -1, guess), groups)
    assert guards.familiar(problem, "kl", guess)[-1] == passes


def test_the_unlabelled_rows_of_a_partly_labelled_group_are_judged_apart():
    guess, known = np.append(np.arange(900) % 3, np.zeros(100, dtype=int)), np.arange(1000) < 900
    problem = Problem(np.eye(3)[guess], np.where(known, guess, -1), np.zeros(1000, dtype=int))
    assert_array_equal(guards.familiar(problem, "clusters", guess), known)


def test_skew_is_the_total_variation_beyond_chance():
    rng, mix = np.random.default_rng(0), np.array([0.5, 0.3, 0.2, 0])
    parts = np.repeat(np.arange(4000), 30)
    assert abs(guards._skew(rng.choice(4, len(parts), p=mix), parts, mix).mean()) < 0.005
    one_class = guards._skew(np.ones(100_000, dtype=int), np.zeros(100_000, dtype=int), mix)
    assert one_class[0] == pytest.approx(0.7, abs=0.005)


@pytest.mark.parametrize("failing", ["_alike", "_gain_carries_over", "_moves_one_way", "_blurred"])
def test_each_guard_alone_keeps_unlabelled_groups_plain(monkeypatch, failing):
    guess, groups = np.arange(200) % 2, np.repeat([0, 1], 100)
    problem = Problem(np.eye(2)[guess], np.where(groups, -1, guess), groups)
    method = "offsets" if failing in ("_alike", "_gain_carries_over") else "clusters"
    decision = Decision(guess, np.ones(200))
    assert guards.trusted(problem, method, decision).all()
    verdict = False if failing == "_gain_carries_over" else np.full(2, failing == "_blurred")
    monkeypatch.setattr(guards, failing, lambda *_: verdict)
    assert_array_equal(guards.trusted(problem, method, decision), groups == 0)


@pytest.mark.parametrize(("share", "passes"), [(0.6, False), (0.8, True)])
def test_a_trade_between_classes_needs_enough_rows_to_tell_the_mix(share, passes):
    labels = np.append(np.arange(100) >= 65, np.arange(20) >= 20 * share).astype(int)
    known = np.arange(120) < 100
    problem = Problem(np.eye(2)[labels], np.where(known, labels, -1), np.zeros(120, dtype=int))
    problem.plain = np.ones(120, dtype=int)
    assert guards._gain_carries_over(problem, np.zeros(120, dtype=int), ~known) == passes


@pytest.mark.parametrize(("spread", "passes"), [(0, False), (1, True)])
def test_the_kl_correction_is_lent_to_an_odd_group_only_if_labelled_ones_differ_too(spread, passes):
    guess, groups = np.arange(300) % 2, np.repeat(np.arange(3), 100)
    problem = Problem(np.eye(2)[guess], np.where(groups < 2, guess, -1), groups)
    problem.unbiased = problem.standard
    problem.standard = problem.standard + np.array([spread, -spread, 1])[groups, None]
    assert guards.trusted(problem, "kl", Decision(guess, np.ones(300)))[-1] == passes


@pytest.mark.parametrize("shift", [-1, 1])
def test_a_group_differs_if_one_column_moves_either_way(shift):
    guess, groups = np.arange(300) % 2, np.repeat(np.arange(3), 100)
    problem = Problem(np.eye(2)[guess], np.where(groups, -1, guess), groups)
    problem.standard[groups == 2, 0] += shift
    assert guards._alike(problem, groups).tolist() == [True, True, False]


def test_the_gain_is_checked_on_just_the_rows_that_would_be_adapted(monkeypatch):
    guess, groups = np.arange(204) % 2, np.repeat(np.arange(3), [100, 100, 4])
    problem, seen = Problem(np.eye(2)[guess], np.where(groups, -1, guess), groups), []
    monkeypatch.setattr(guards, "_gain_carries_over", lambda *args: seen.append(args[-1]))
    guards.trusted(problem, "offsets", Decision(guess, np.ones(204)))
    assert_array_equal(seen, [groups == 1])

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from lrcore import hmm
from lrcore.correction import sampled_divergences
from tests.oracles.sequences import every_path, hmmlearn_score


@pytest.fixture
def bank():
    rng = np.random.default_rng(0)
    return hmm.HMM(
        2 * rng.normal(size=(6, 3)), rng.uniform(0.3, 1, (6, 3)), rng.uniform(0.3, 0.8, 6)
    )


@pytest.fixture
def models(bank):
    chains = [[0, 1, 2], [0, 1], [0, 1, 3, 0], [4], [5, 5, 2], [0, 1, 2]]
    return [bank.chain(chain) for chain in chains]


def test_scores_sum_over_every_path(models):
    rng = np.random.default_rng(1)
    sequences = [rng.normal(size=(length, 3)) for length in (7, 1, 4, 2, 7, 3)]
    for x, row in zip(sequences, hmm.score(models, sequences), strict=True):
        paths = [[p for _, p in every_path(model, x)] for model in models]
        assert row == pytest.approx([logsumexp(p) if p else -np.inf for p in paths], rel=1e-12)


@pytest.mark.parametrize("scale", [1, 40])
def test_scores_match_hmmlearn_on_long_and_unlikely_sequences(models, scale):
    rng = np.random.default_rng(2)
    sequences = [scale * rng.normal(size=(length, 3)) for length in (300, 5, 60)]
    expected = [[hmmlearn_score(model, x) for model in models] for x in sequences]
    assert hmm.score(models, sequences) == pytest.approx(np.array(expected), rel=1e-11)


def test_a_sequence_scores_alike_in_any_batch_and_at_any_origin(models):
    sequences = models[0].sample(1500, seed=3)
    together = hmm.score(models, sequences)
    assert together[::100, 2] == pytest.approx(models[2].logpdf(sequences[::100]), rel=1e-12)
    moved = [hmm.HMM(m.means + 1e6, m.variances, m.stay) for m in models]
    assert hmm.score(moved, sequences[:20] + 1e6) == pytest.approx(together[:20], rel=1e-8)


def test_one_training_step_is_expectation_maximisation(bank):
    chains = [[0, 1, 2], [2, 0], [0, 1, 2], [1, 1]] * 3
    rng = np.random.default_rng(4)
    sequences = [rng.normal(size=(rng.integers(3, 8), 3)) for _ in chains]
    before, after = (hmm.train(sequences, chains, iterations) for iterations in (1, 2))
    frames, shares = np.concatenate(sequences), []
    for x, chain in zip(sequences, chains, strict=True):
        paths, chances = zip(*every_path(before.chain(chain), x), strict=True)
        shares.append(np.tensordot(softmax(chances), np.eye(3)[chain][np.array(paths)], axes=1))
    for state, share in enumerate(np.concatenate(shares).T):
        mean = np.average(frames, axis=0, weights=share)
        assert after.means[state] == pytest.approx(mean)
        assert after.variances[state] == pytest.approx(np.average((frames - mean) ** 2, 0, share))
        visits = sum(chain.count(state) for chain in chains)
        assert after.stay[state] == pytest.approx(1 - visits / share.sum())


def test_training_recovers_the_models_that_were_sampled(bank):
    truth = [bank.chain([0, 1, 2]), bank.chain([3, 4, 5])]
    sequences = np.concatenate([model.sample(1500, seed=5) for model in truth])
    trained = hmm.train_words(sequences, np.repeat([0, 1], 1500), states=3, iterations=40)
    for ours, model in zip(trained, truth, strict=True):
        assert ours.means == pytest.approx(model.means, abs=0.08)
        assert ours.variances == pytest.approx(model.variances, rel=0.12)
        assert ours.stay == pytest.approx(model.stay, abs=0.04)


def test_words_may_be_named(bank):
    sequences = bank.sample(6, seed=6)
    named = hmm.train_words(sequences, ["yes", "no"] * 3, states=2)
    numbered = hmm.train_words(sequences, [1, 0] * 3, states=2)
    assert np.array_equal(hmm.score(named, sequences), hmm.score(numbered, sequences))


def test_constant_frames_still_train():
    model = hmm.train([np.ones((2, 2))], [[0, 1]])
    assert np.isfinite(model.logpdf([np.ones((5, 2))])).all()


def test_monte_carlo_divergence_of_one_state_models():
    # Two frames on average, each worth ½ nat.
    pair = [hmm.HMM([[mean]], [[1]], [0.5]) for mean in (0, 1)]
    assert sampled_divergences(pair, 5000, score=hmm.score)[0, 1] == pytest.approx(1, abs=0.08)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.logpdf([np.zeros((4, 3)), np.full((4, 3), np.nan)]), "sequence 1 holds NaN"),
        (lambda m: m.logpdf([np.zeros((4, 2))]), "sizes do not match"),
        (lambda m: m.logpdf([np.zeros((0, 3))]), "none empty"),
        (lambda m: m.logpdf(np.zeros((4, 3))), "frames × d"),
        (lambda m: hmm.train([np.zeros((1, 3))], [[0, 1]]), "sequence 0 has fewer frames"),
        (lambda m: hmm.train([np.zeros((4, 3))], [[0, 2]]), "through state 1"),
        (lambda m: hmm.train([np.zeros((4, 3))], []), "need 1 chains"),
        (lambda m: hmm.train_words(np.zeros((2, 9, 3)), [0, 2]), "from 0 with no gap"),
        (lambda m: hmm.train_words(np.zeros((2, 9, 3)), ["a"]), "one label each"),
        (lambda m: hmm.train_words(np.zeros((1, 9, 3)), [0], states=0), "states must be"),
        (lambda m: hmm.score([], np.zeros((1, 9, 3))), "at least one model"),
        (lambda m: hmm.HMM(m.means, -m.variances, m.stay), "positive variances"),
        (lambda m: hmm.HMM(m.means, m.variances, m.stay + 1), "between 0 and 1"),
        (lambda m: hmm.HMM(m.means, m.variances, [0.5]), "one stay a state"),
    ],
)
def test_bad_input_is_refused_by_name(bank, call, message):
    with pytest.raises(ValueError, match=message):
        call(bank)

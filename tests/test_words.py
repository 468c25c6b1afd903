import numpy as np
import pytest

from lrcore import hmm
from lrcore.correction import correct_groups
from lrcore.words import simulate


@pytest.fixture(autouse=True)
def less_training(monkeypatch):
    monkeypatch.setattr("lrcore.words.TRAINING_ROWS", 400)


def plain_error(**settings):
    corpus = simulate(30, **settings)
    return (hmm.score(corpus.models, corpus.sequences).argmax(axis=1) != corpus.labels).mean()


def test_the_papers_shape():
    corpus = simulate(600)
    assert len(corpus.sequences) == 7291 and len(set(corpus.words)) == 600
    assert not set(corpus.words) & set(corpus.training_words)
    assert set(np.bincount(corpus.labels)) == {12, 13}
    assert len(set(zip(corpus.labels, corpus.speakers, strict=True))) == 600 * 4
    assert len(np.unique(np.concatenate([m.means for m in corpus.models]), axis=0)) == 19 * 2


def test_the_same_seed_gives_the_same_corpus():
    a, b, c = (simulate(10, seed=seed) for seed in (1, 1, 2))
    assert a.words == b.words != c.words
    assert np.array_equal(np.concatenate(a.sequences), np.concatenate(b.sequences))


def test_each_control_makes_the_task_harder():
    easy = {"noise": 0.7, "mismatch": 0, "speaker_shift": 0}
    harder = [plain_error(**easy | {control: 2}) for control in easy]
    assert plain_error(**easy) < 0.01 < min(harder)


def test_a_speaker_shift_is_a_bias_that_the_correction_removes():
    corpus = simulate(20, speaker_shift=1.5, rows=2000)
    scores = hmm.score(corpus.models, corpus.sequences)
    corrected = correct_groups(scores, corpus.speakers).winners
    assert (corrected != corpus.labels).sum() < (scores.argmax(axis=1) != corpus.labels).sum()


@pytest.mark.parametrize("settings", [{"vocabulary": 0}, {"noise": 0}, {"mismatch": -1}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        simulate(**settings)

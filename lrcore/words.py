"""A simulated isolated-word task with the shape of the paper's corpus, PHONEBOOK.

Words are spelled from shared phones, and no test word occurs in training. The true sound of a
phone depends on its neighbours and on the speaker; the trained phone models know neither.
"""

from typing import NamedTuple

import numpy as np

from lrcore import hmm

VOCABULARIES = (75, 150, 300, 600)
ROWS_AT_600 = 7291  # the size of the paper's test set
CONSONANTS, VOWELS = "bdfgklmnprstvz", "aeiou"
PHONES = CONSONANTS + VOWELS
PHONE_STATES, DIMENSIONS = 2, 6
TRAINING_WORDS, TRAINING_ROWS, TRAINING_SPEAKERS = 400, 1600, 40


class Corpus(NamedTuple):
    """The test words with their trained models, and one entry a row for the rest."""

    words: list[str]
    models: list[hmm.HMM]
    sequences: np.ndarray
    labels: np.ndarray
    speakers: np.ndarray
    training_words: list[str]

    def __repr__(self) -> str:
        return (
            f"Corpus({len(self.labels):,} simulated recordings by {len(set(self.speakers))} "
            f"speakers, of {len(self.words):,} words such as {', '.join(self.words[:3])})"
        )


def simulate(
    vocabulary: int = 75,
    noise: float = 1.0,
    mismatch: float = 1.0,
    speaker_shift: float = 0.3,
    speakers: int = 4,
    rows: int | None = None,
    seed: int = 0,
) -> Corpus:
    """Train phone models on one vocabulary and record another.

    The bias that the correction removes is built in, so results illustrate and prove nothing.

    Parameters
    ----------
    vocabulary
        The number of test words.
    noise
        The spread of a frame, in units of the spread between phones.
    mismatch
        Likewise, of a neighbouring phone's pull.
    speaker_shift
        Likewise, of a speaker's offset.
    speakers
        How many say the test words.
    rows
        The number of recordings; by default, as many a word as in the paper.

    >>> simulate(10)
    Corpus(122 simulated recordings by 4 speakers, of 10 words such as padad, beto, babe)
    """
    if not 1 <= vocabulary <= 5000:
        raise ValueError(f"the vocabulary must have 1 to 5,000 words, not {vocabulary}")
    rows = round(ROWS_AT_600 * vocabulary / 600) if rows is None else rows
    if not (noise > 0 and mismatch >= 0 and speaker_shift >= 0 and speakers > 0 and rows > 0):
        raise ValueError("noise, speakers and rows must be positive; mismatch and shift at least 0")
    rng = np.random.default_rng(seed)
    shape = (len(PHONES) * PHONE_STATES, DIMENSIONS)
    phones = hmm.HMM(
        rng.normal(size=shape),
        (noise * rng.lognormal(0, 0.2, shape)) ** 2,
        rng.uniform(0.4, 0.65, shape[0]),
    )
    pull = mismatch * rng.normal(size=(len(PHONES) + 1, *shape))  # by neighbour, or silence

    def record(words: list[str], rows: int, speakers: int) -> tuple[np.ndarray, ...]:
        """The sequences, labels and speakers of so many recordings."""
        turn, labels = np.divmod(np.arange(rows), len(words))
        voices = (turn + labels) % speakers  # everyone says every word
        offsets = speaker_shift * rng.normal(size=(speakers, DIMENSIONS))
        sequences = np.empty(rows, dtype=object)
        for label, word in enumerate(words[:rows]):
            states = _states(word)
            truth = phones.chain(states)
            truth.means += pull[_neighbours(word), states]
            own = range(label, rows, len(words))
            for row, frames in zip(own, truth.sample(len(own), rng), strict=True):
                sequences[row] = frames + offsets[voices[row]]
        return sequences, labels, voices

    seen = _spell(TRAINING_WORDS, [], rng)
    sequences, labels, _ = record(seen, TRAINING_ROWS, TRAINING_SPEAKERS)
    chains = [_states(word) for word in seen]
    bank = hmm.train(sequences, [chains[label] for label in labels])
    words = _spell(vocabulary, seen, rng)
    sequences, labels, voices = record(words, rows, speakers)
    return Corpus(words, [bank.chain(_states(w)) for w in words], sequences, labels, voices, seen)


def _spell(count: int, taken: list[str], rng: np.random.Generator) -> list[str]:
    """New words of four to six phones, in which consonants and vowels alternate."""
    words = dict.fromkeys(taken)
    while len(words) < len(taken) + count:
        kinds = [CONSONANTS, VOWELS] * 3
        word = "".join(kind[rng.integers(len(kind))] for kind in kinds[: rng.integers(4, 7)])
        words[word] = None
    return list(words)[len(taken) :]


def _states(word: str) -> np.ndarray:
    return np.array([PHONES.index(p) * PHONE_STATES + k for p in word for k in range(PHONE_STATES)])


def _neighbours(word: str) -> np.ndarray:
    """For each state, the phone that colours it: the one before, then the one after."""
    padded = [len(PHONES), *map(PHONES.index, word), len(PHONES)]
    return np.column_stack([padded[:-2], padded[2:]]).ravel()

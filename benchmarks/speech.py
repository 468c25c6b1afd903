"""HMM scoring, the simulated word task over ten seeds, and the correction on real speech."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Cost, Result, faster, fresh_seed, measure, skipped
from lrcore import hmm, words
from lrcore.correction import correct_groups, correction_matrix
from lrcore.significance import compare
from lrcore.tournament.strategies import play

PUBLISHED_PLAIN = {"digits": 0.1593, "commands": 0.1547}  # of the scores that come with the data


def _scoring(name: str, models: list[hmm.HMM], sequences: np.ndarray) -> Result:
    name = f"score {len(sequences):,} sequences under {len(models)} HMMs, {name}"
    if not find_spec("hmmlearn"):
        return skipped(name, "hmmlearn is not installed")
    from hmmlearn.hmm import GaussianHMM

    peers = []
    for model in models:
        peer = GaussianHMM(len(model.stay), "diag")
        peer.startprob_ = np.eye(len(model.stay))[0]
        peer.transmat_ = np.diag([*model.stay[:-1], 1]) + np.diag(1 - model.stay[:-1], 1)
        peer.means_, peer.covars_ = model.means, model.variances
        peers.append(peer)
    some = sequences[:: len(sequences) * len(models) // 3000]
    loop = measure(lambda: [peer.score(x) for x in some for peer in peers], 2, memory=False)
    theirs = Cost(loop.seconds * len(sequences) / len(some))
    ours = measure(lambda: hmm.score(models, sequences), repeats=1)
    return faster(name, ours, f"hmmlearn.score, scaled from {len(some)} sequences", theirs, 10)


def _word_task(size: int, mismatch: float, shift: float) -> Result:
    errors = []
    for _ in range(10):
        corpus = words.simulate(size, mismatch=mismatch, speaker_shift=shift, seed=fresh_seed())
        scores, labels = hmm.score(corpus.models, corpus.sequences), corpus.labels
        answers = (
            scores.argmax(axis=1),
            play(scores, correction_matrix(scores)).winners,
            correct_groups(scores, corpus.speakers).winners,
            play(scores, correction_matrix(scores, labels)).winners,
        )
        errors.append([100 * (winners != labels).mean() for winners in answers])
    plain, pooled, by_speaker, ceiling = np.array(errors).T
    change = pooled - plain
    return Result(
        f"illustration: {size} simulated words, mismatch {mismatch:g}, shift {shift:g}, ten seeds",
        f"{pooled.mean():.2f}% (per speaker {by_speaker.mean():.2f}%, "
        f"true labels {ceiling.mean():.2f}%)",
        f"plain {plain.mean():.2f}%",
        f"{change.mean():+.2f} ± {change.std(ddof=1) / np.sqrt(10):.2f} points",
    )


def _correction(
    name: str, scores: np.ndarray, labels: np.ndarray, speakers: np.ndarray
) -> Iterator[Result]:
    """The paper states no gate, so its single pass is tried at two."""
    plain = scores.argmax(axis=1) != labels
    for title, groups, gate, rounds in (
        ("the paper's single pass, one D, gate 1", None, 1, 1),
        ("the paper's single pass, one D, gate 2", None, 2, 1),
        ("one D, gate 2, two rounds", None, 2, 2),
        ("ours: one D a speaker, gate 2, two rounds", speakers, 2, 2),
    ):
        wrong = correct_groups(scores, groups, gate, rounds).winners != labels
        result = compare(plain, wrong, speakers)
        yield Result(
            f"{name}: {title}",
            f"{result.after.value:.2%}",
            f"plain {result.before.value:.2%}",
            f"{result.after.value / result.before.value - 1:+.0%} errors, "
            f"p = {result.p_paired:.2g} over {result.groups} speakers",
        )


def _with_deltas(frames: np.ndarray) -> np.ndarray:
    """The usual regression over two frames on each side."""
    x = np.pad(frames, ((2, 2), (0, 0)), mode="edge")
    return np.hstack([frames, (x[3:-1] - x[1:-3] + 2 * (x[4:] - x[:-4])) / 10])


def _real_speech(folder: Path, name: str) -> Iterator[Result]:
    table = pd.read_csv(folder / f"{name}_scores.csv", dtype={"word": str})
    given, labels = table.iloc[:, 2:].to_numpy(), table.columns[2:].get_indexer(table["word"])
    yield from _correction(f"{name}, the given scores", given, labels, table["speaker"].to_numpy())

    frames = pd.read_parquet(folder / f"{name}_frames.parquet")
    first = frames.drop_duplicates("utterance")
    pieces = np.split(frames.filter(like="mfcc").to_numpy(float), first.index[1:])
    sequences = np.fromiter(map(_with_deltas, pieces), dtype=object)
    labels, speakers = pd.factorize(first["word"])[0], pd.factorize(first["speaker"])[0]
    scores = np.empty((len(labels), labels.max() + 1))
    for speaker in np.unique(speakers):
        test = speakers == speaker
        models = hmm.train_words(sequences[~test], labels[~test])
        scores[test] = hmm.score(models, sequences[test])
    error, published = (scores.argmax(axis=1) != labels).mean(), PUBLISHED_PLAIN[name]
    yield Result(
        f"{name}: plain error of word HMMs trained here, each speaker left out",
        f"{error:.2%}",
        f"the given scores: {published:.2%}",
        f"{100 * (error - published):+.2f} points",
        "≤ +2 points",
        bool(error <= published + 0.02),
    )
    yield from _correction(f"{name}, HMMs trained here", scores, labels, speakers)
    yield _scoring(name, models, sequences)


def run(data: Path | None) -> Iterator[Result]:
    for size in (75, 600):
        corpus = words.simulate(size, seed=fresh_seed())
        yield _scoring("simulated", corpus.models, corpus.sequences)
    for size in (75, 300):
        for mismatch, shift in ((0, 0.3), (1, 0.3), (2, 0.3), (1, 1)):
            yield _word_task(size, mismatch, shift)
    for name in PUBLISHED_PLAIN:
        if data is None:
            yield skipped(name, "needs --data")
        else:
            yield from _real_speech(data / "speech", name)

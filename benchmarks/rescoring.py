"""`rescore` with a third of the groups labelled: its gain, its safety and its cost.

Errors are counted on the unlabelled rows, and summed over several choices of the third. "auto" is
lrcore's own method; the paper's correction, in each group and unchecked, stands beside it.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB

from benchmarks import peers
from benchmarks.harness import Result, fresh_seed, measure, skipped, within
from lrcore import hmm, samples, words
from lrcore.rescoring import Rescored, log_scores, rescore

SPEECH_CUTS = {"digits": 0.75, "commands": 0.80}
UNEVEN_CUT, TOLERANCE = 0.2, 1.05

# The chance of keeping a row of an unlabelled group, from a random ranking of the classes,
# for each class; `rows` is the size of the group.
CHANGES: dict[str, Callable[[np.ndarray, int], np.ndarray]] = {
    "mildly skewed counts": lambda rank, rows: 1 - 0.7 * rank / rank.max(),
    "skewed counts": lambda rank, rows: 1 / (1 + rank),
    "half the classes absent": lambda rank, rows: rank < len(rank) / 2,
    "a handful of rows": lambda rank, rows: np.full(len(rank), 5 / rows),
    "a single class": lambda rank, rows: rank == 0,
}


class Scores(NamedTuple):
    table: np.ndarray
    labels: np.ndarray
    groups: np.ndarray

    def take(self, rows: np.ndarray) -> "Scores":
        return Scores(*(each[rows] for each in self))


Case = tuple[Scores, np.ndarray]  # with the rows whose labels are hidden


def run(data: Path | None) -> Iterator[Result]:
    rng = np.random.default_rng(fresh_seed())
    tasks = {"vowels": _read(samples.SCORES["vowel_scores"].path)}
    for size in (30, 75):
        corpus = words.simulate(size, speaker_shift=1, speakers=9, rows=3600, seed=fresh_seed())
        table = hmm.score(corpus.models, corpus.sequences)
        tasks[f"simulated, {size} words"] = Scores(table, corpus.labels, corpus.speakers)
    if data is None:
        yield skipped("real speech and tables", "needs --data")
    else:
        tasks |= {name: _read(data / "speech" / f"{name}_scores.csv") for name in SPEECH_CUTS}
        for name in SPEECH_CUTS:
            yield from _other_recogniser(data / "speech" / f"{name}_frames.parquet", rng)
        for path in sorted((data / "tables").glob("*.csv")):
            yield from _unbiased(path, rng)
    for name, task in tasks.items():
        yield from _speakers(name, task, rng)
    yield from _bias_in_labelled_groups_only(rng)
    yield from _scaling(rng)


def _read(path: Path) -> Scores:
    table = pd.read_csv(path, converters={1: str})
    labels = table.columns[2:].get_indexer(table.iloc[:, 1])
    return Scores(table.iloc[:, 2:].to_numpy(), labels, pd.factorize(table.iloc[:, 0])[0])


def _thirds(task: Scores, rng: np.random.Generator, count: int = 6) -> list[Case]:
    groups = task.groups.max() + 1
    return [(task, rng.permutation(groups)[task.groups] >= groups // 3) for _ in range(count)]


def _thinned(task: Scores, test: np.ndarray, change: str, rng: np.random.Generator) -> Case:
    keep = ~test
    for group in np.unique(task.groups[test]):
        rows = task.groups == group
        chance = CHANGES[change](rng.permutation(task.table.shape[1]), rows.sum())
        keep[rows] = rng.random(rows.sum()) < chance[task.labels[rows]]
    return task.take(keep), test[keep]


def _outcome(task: Scores, test: np.ndarray) -> dict[str, float]:
    table, labels, groups = task
    out, truth = rescore(table, np.where(test, -1, labels), groups), labels[test]
    answers = {
        "plain": table.argmax(axis=1),
        "paper": rescore(table, None, groups, "kl").predictions,
        "auto": out.predictions,
    }
    outcome = {"rows": test.sum()}
    for name, answer in answers.items():
        wrong = answer[test] != truth
        outcome |= {name: wrong.sum(), f"{name} a class": wrong @ (1 / np.bincount(truth)[truth])}
    return outcome


def _row(name: str, cases: Iterable[Case], cut: float | None = None) -> Result:
    """Without a `cut` to reach, the target is to do no harm."""
    runs = pd.DataFrame([_outcome(*case) for case in cases])
    total, worst = runs.sum(), (runs.auto.clip(lower=1) / runs.plain.clip(lower=1)).max()
    ours, paper = ((total[each] - total.plain) / max(total.plain, 1) for each in ("auto", "paper"))
    by_class = (total["auto a class"] - total["plain a class"]) / (total["plain a class"] or 1)
    return Result(
        f"{name} ({len(runs)} runs)",
        f"auto {total.auto / total.rows:.2%}",
        f"plain {total.plain / total.rows:.2%}; the paper's correction {paper:+.0%} errors",
        f"{ours:+.0%} errors, {by_class:+.0%} per class; worst run {worst - 1:+.0%}",
        f"≤ −{cut:.0%}" if cut else f"≤ +{TOLERANCE - 1:.0%}",
        bool(ours <= (-cut if cut else TOLERANCE - 1) and by_class < 0.005),
    )


def _speakers(name: str, task: Scores, rng: np.random.Generator) -> Iterator[Result]:
    yield _row(name, _thirds(task, rng, 15), SPEECH_CUTS.get(name))
    cases = {how: [_thinned(*case, how, rng) for case in _thirds(task, rng)] for how in CHANGES}
    yield from (_row(f"{name}, {how}", cases[how]) for how in CHANGES)
    if name in SPEECH_CUTS:
        uneven = cases["skewed counts"] + cases["half the classes absent"]
        yield _row(f"{name}, skewed counts or half the classes", uneven, UNEVEN_CUT)
    mixed, unnamed, tests = [], [], [test for _, test in _thirds(task, rng)]
    for test in tests:
        groups = task.groups.copy()
        groups[test] = rng.permutation(groups[test])
        mixed.append((task._replace(groups=groups), test))
        unnamed.append((task._replace(groups=0 * groups), test))
    yield _row(f"{name}, groups that mix speakers", mixed)
    yield _row(f"{name}, no groups", unnamed)

    outs = (
        rescore(task.table, np.where(tests[0], -1, task.labels), task.groups),
        rescore(task.table),
    )
    ours, plain = (roc_auc_score(out.predictions == task.labels, out.confidence) for out in outs)
    yield Result(f"{name}: confidence ranks the errors (AUC)", f"{ours:.3f}", f"plain {plain:.3f}")


def _other_recogniser(path: Path, rng: np.random.Generator) -> Iterator[Result]:
    """HMMs of a random size on some of the MFCCs, each trained without a third of the speakers."""
    states, width = int(rng.integers(3, 8)), int(rng.integers(8, 14))
    frames = pd.read_parquet(path)
    rows = frames.drop_duplicates("utterance")
    pieces = np.split(frames.filter(like="mfcc").to_numpy(float)[:, :width], rows.index[1:])
    sequences = np.fromiter(pieces, dtype=object)
    labels, speakers = (pd.factorize(rows[column])[0] for column in ("word", "speaker"))
    table = np.empty((len(labels), labels.max() + 1))
    for fold in range(3):
        test = speakers % 3 == fold
        models = hmm.train_words(sequences[~test], labels[~test], states, iterations=4)
        table[test] = hmm.score(models, sequences[test])
    task = Scores(table, labels, speakers)
    name = f"{path.stem.removesuffix('_frames')}, {states} states, {width} MFCCs"
    yield _row(name, _thirds(task, rng))
    take = rows.groupby(["speaker", "word"]).cumcount().to_numpy()
    for count in (3, 5):
        yield _row(f"{name}, {count} repetitions", _thirds(task.take(take < count), rng))


def _bias_in_labelled_groups_only(rng: np.random.Generator) -> Iterator[Result]:
    """Plain is the best possible rule for the unlabelled groups, so any change does harm."""
    for name, distinct in (("each its own", 4), ("one for all", 1)):
        cases = []
        for classes, size in ((3, 100), (10, 500), (40, 200)) * 3:
            groups, labels = np.arange(12 * size) // size, rng.integers(classes, size=12 * size)
            table, test = rng.normal(size=(len(labels), classes)), groups >= 4
            table[np.arange(len(labels)), labels] += 1 + np.sqrt(2 * np.log(classes))
            table[~test] += rng.normal(size=(distinct, classes))[groups[~test] % distinct]
            cases.append((Scores(table, labels, groups), test))
        yield _row(f"a bias in the labelled groups only, {name}", cases)


def _unbiased(path: Path, rng: np.random.Generator) -> Iterator[Result]:
    """Three cross-validated models of a table that has no groups."""
    x, y = peers.read_table(path)
    columns, qda = peers.qda()
    x = np.nan_to_num(columns.fit_transform(x))
    folds = StratifiedKFold(3, shuffle=True, random_state=fresh_seed())
    dealt, reviewed = [], []
    for model in (GaussianNB(var_smoothing=1e-3), qda, LogisticRegression()):
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            table = log_scores(cross_val_predict(model, x, y, cv=folds, method="predict_proba"))
        dealt += _thirds(Scores(table, y, rng.integers(6, size=len(y))), rng, 2)
        wrong = table.argmax(axis=1) != y
        found = wrong & (rng.random(len(y)) < 0.3)
        found[rng.permutation(np.flatnonzero(~wrong))[: found.sum() // 2]] = True
        reviewed.append((Scores(table, y, 0 * y), ~found))
    yield _row(f"{path.stem}: random groups", dealt)
    yield _row(f"{path.stem}: the labels are found mistakes and some correct rows", reviewed)


def _scaling(rng: np.random.Generator) -> Iterator[Result]:
    def work(rows: int, classes: int, size: int) -> Callable[[], Rescored]:
        groups, labels = np.arange(rows) // size, rng.integers(classes, size=rows)
        table = rng.normal(size=(rows, classes))
        table += rng.normal(size=(groups[-1] + 1, classes))[groups]
        table[np.arange(rows), labels] += 2 + np.sqrt(2 * np.log(classes))
        known = np.where(groups % 3 == 0, labels, -1)
        return lambda: rescore(table, known, groups)

    shapes = {
        "1,000,000 rows in groups of 500": ((100_000, 10, 500), (1_000_000, 10, 500)),
        "50,000 groups of 20 rows": ((100_000, 5, 20), (1_000_000, 5, 20)),
        "1,000 classes, 18,000 rows": ((18_000, 100, 3000), (18_000, 1000, 3000)),
    }
    for name, sizes in shapes.items():
        small, large = (measure(work(*size), repeats=1) for size in sizes)
        row = within(f"auto: {name}", large, "a tenth", small, 12)
        memory = (large.megabytes or 0) / (small.megabytes or 1)
        outcome = f"{row.outcome}, {memory:.3g}× the memory"
        yield row._replace(outcome=outcome, met=row.met and memory <= 12)

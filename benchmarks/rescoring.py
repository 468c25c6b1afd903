"""`rescore` with a third of the groups labelled: its gain, its safety and its cost.

Errors are counted on the unlabelled groups, and summed over several choices of the third.
"""

import warnings
from collections.abc import Callable, Iterator
from itertools import combinations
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
from lrcore.rescoring.auto import Rescored, log_scores, rescore

SPEECH_CUTS = {"digits": 0.65, "commands": 0.55}
TOLERANCE = 1.03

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


def run(data: Path | None) -> Iterator[Result]:
    rng = np.random.default_rng(fresh_seed())
    yield from _biased("vowels", _read(samples.SCORES["vowel_scores"].path), rng)
    for size in (30, 75):
        corpus = words.simulate(size, speaker_shift=1, speakers=9, rows=3600, seed=fresh_seed())
        task = Scores(hmm.score(corpus.models, corpus.sequences), corpus.labels, corpus.speakers)
        yield from _biased(f"simulated, {size} words", task, rng)
    yield from _bias_in_labelled_groups_only(rng)
    if data is None:
        yield skipped("real speech and tables", "needs --data")
    else:
        for name, cut in SPEECH_CUTS.items():
            yield from _biased(name, _read(data / "speech" / f"{name}_scores.csv"), rng, cut)
            yield from _other_recogniser(data / "speech" / f"{name}_frames.parquet", rng)
        for path in sorted((data / "tables").glob("*.csv")):
            yield _unbiased(path, rng)
    yield from _scaling(rng)


def _read(path: Path) -> Scores:
    table = pd.read_csv(path, converters={1: str})
    labels = table.columns[2:].get_indexer(table.iloc[:, 1])
    return Scores(table.iloc[:, 2:].to_numpy(), labels, pd.factorize(table.iloc[:, 0])[0])


def _trials(
    task: Scores, rng: np.random.Generator, count: int, change: str | None = None
) -> pd.DataFrame:
    """One row for each choice of the labelled third."""
    groups, classes = task.groups.max() + 1, task.table.shape[1]
    thirds, outcomes = list(combinations(range(groups), groups // 3)), []
    for third in rng.permutation(thirds)[:count]:
        test = ~np.isin(task.groups, third)
        keep = np.ones(len(test), dtype=bool)
        for group in np.unique(task.groups[test]) if change else []:
            rows = task.groups == group
            chance = CHANGES[str(change)](rng.permutation(classes), rows.sum())
            keep[rows] = rng.random(rows.sum()) < chance[task.labels[rows]]
        outcomes.append(_outcome(Scores(*(each[keep] for each in task)), test[keep]))
    return pd.DataFrame(outcomes)


def _outcome(task: Scores, test: np.ndarray) -> dict[str, object]:
    table, labels, groups = task
    out = rescore(table, np.where(test, -1, labels), groups)
    before, after = (table.argmax(axis=1) != labels)[test], (out.predictions != labels)[test]
    outcome = {"rows": test.sum(), "before": before.sum(), "after": after.sum()}
    if 0 < before.mean() < 1 and 0 < after.mean() < 1:
        margin = np.diff(np.sort(table[test])[:, -2:].clip(min=-1e300))[:, 0]
        outcome["margin"] = roc_auc_score(before, -margin)
        outcome["same"] = roc_auc_score(after, -margin)
        outcome["confidence"] = roc_auc_score(after, -out.confidence[test])
    return outcome | {"method": out.method}


def _row(name: str, trials: pd.DataFrame, cut: float | None = None) -> Result:
    rows, before, after = trials[["rows", "before", "after"]].sum()
    worst = (trials.after.clip(lower=1) / trials.before.clip(lower=1)).max()
    return Result(
        f"{name} ({len(trials)} runs)",
        f"{after / rows:.2%}, mostly by {trials.method.mode()[0]}",
        f"plain {before / rows:.2%}",
        f"{(after - before) / max(before, 1):+.0%} errors; worst run {worst - 1:+.0%}",
        f"≤ −{cut:.0%}" if cut else f"≤ +{TOLERANCE - 1:.0%}",
        bool(after <= (1 - cut if cut else TOLERANCE) * before),
    )


def _biased(
    name: str, task: Scores, rng: np.random.Generator, cut: float | None = None
) -> Iterator[Result]:
    trials = _trials(task, rng, 15)
    yield _row(name, trials, cut)
    ours, margin = trials.confidence.mean(), trials.margin.mean()
    yield Result(
        f"{name}: confidence ranks the errors left (AUC)",
        f"{ours:.3f}",
        f"the margin: {margin:.3f} on plain's errors, {trials.same.mean():.3f} on the same errors",
        f"{ours - margin:+.3f}",
        "≥ 0",
        bool(ours >= margin - 1e-9),
    )
    for change in CHANGES:
        yield _row(f"{name}, {change}", _trials(task, rng, 6, change))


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
    name = f"{path.stem.removesuffix('_frames')}, {states} states, {width} MFCCs"
    yield _row(name, _trials(Scores(table, labels, speakers), rng, 6))
    take = rows.groupby(["speaker", "word"]).cumcount().to_numpy()
    for count in (3, 5):
        few = Scores(table[take < count], labels[take < count], speakers[take < count])
        yield _row(f"{name}, {count} repetitions", _trials(few, rng, 6))


def _bias_in_labelled_groups_only(rng: np.random.Generator) -> Iterator[Result]:
    """Plain is the best possible rule for the unlabelled groups, so any change does harm."""
    for name, distinct in (("each its own", 4), ("one for all", 1)):
        outcomes = []
        for classes, size in ((3, 100), (10, 500), (40, 200)) * 3:
            groups, labels = np.arange(12 * size) // size, rng.integers(classes, size=12 * size)
            table, test = rng.normal(size=(len(labels), classes)), groups >= 4
            table[np.arange(len(labels)), labels] += 1 + np.sqrt(2 * np.log(classes))
            table[~test] += rng.normal(size=(distinct, classes))[groups[~test] % distinct]
            outcomes.append(_outcome(Scores(table, labels, groups), test))
        yield _row(f"a bias in the labelled groups only, {name}", pd.DataFrame(outcomes))


def _unbiased(path: Path, rng: np.random.Generator) -> Result:
    """The worst of three cross-validated models, in six random groups."""
    x, y = peers.read_table(path)
    columns, qda = peers.qda()
    x = np.nan_to_num(columns.fit_transform(x))
    folds = StratifiedKFold(3, shuffle=True, random_state=fresh_seed())
    models = {
        "naive Gaussians": GaussianNB(var_smoothing=1e-3),
        "full Gaussians": qda,
        "logistic": LogisticRegression(),
    }
    trials = {}
    for name, model in models.items():
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            table = log_scores(cross_val_predict(model, x, y, cv=folds, method="predict_proba"))
        trials[name] = _trials(Scores(table, y, rng.integers(6, size=len(y))), rng, 4)
    worst = max(trials, key=lambda name: trials[name].after.sum() - trials[name].before.sum())
    return _row(f"no group bias: {path.stem}, worst of 3 models: {worst}", trials[worst])


def _scaling(rng: np.random.Generator) -> Iterator[Result]:
    def work(rows: int, classes: int, size: int, method: str) -> Callable[[], Rescored]:
        groups, labels = np.arange(rows) // size, rng.integers(classes, size=rows)
        table = rng.normal(size=(rows, classes))
        table += rng.normal(size=(groups[-1] + 1, classes))[groups]
        table[np.arange(rows), labels] += 2 + np.sqrt(2 * np.log(classes))
        known = np.where(groups % 3 == 0, labels, -1)
        return lambda: rescore(table, known, groups, method)

    shapes = {
        "1,000,000 rows in groups of 500": ((100_000, 10, 500), (1_000_000, 10, 500)),
        "50,000 groups of 20 rows": ((100_000, 5, 20), (1_000_000, 5, 20)),
        "1,000 classes, 18,000 rows": ((18_000, 100, 3000), (18_000, 1000, 3000)),
    }
    for name, sizes in shapes.items():
        for method in ("auto", "clusters"):
            jobs = [work(*size, method) for size in sizes]
            small, large = (measure(job, repeats=2) for job in jobs)
            row = within(f"{method}: {name}", large, "a tenth", small, 12)
            memory = (large.megabytes or 0) / (small.megabytes or 1)
            outcome = f"{row.outcome}, {memory:.3g}× the memory"
            if method == "auto":  # its cost is that of the method that it picks
                outcome += "; picked " + ", then ".join(job().method for job in jobs)
            yield row._replace(outcome=outcome, met=row.met and memory <= 12)

"""`classify_table` as an analyst uses it: costs, calibration, and how soon each answer comes."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks import peers
from benchmarks.harness import Result, faster, fresh_seed, measure, skipped
from lrcore import classify_table, rescore_table, samples

COST = 5  # of missing a row of the rarer class


def run(data: Path | None) -> Iterator[Result]:
    yield from _speed()
    if data is None:
        yield skipped("costs and calibration on real tables", "no --data folder")
        return
    rng = np.random.default_rng(fresh_seed())
    for name in ("credit", "chess", "sonar", "spambase", "vote"):
        yield _cost(name, *_shuffled(data, name, rng))
    for name in ("credit", "chess", "spambase", "splice", "soybean", "optdigits"):
        x, y = _shuffled(data, name, rng)
        result = classify_table(x[:200].assign(label=y[:200]), "label")
        yield _calibration(f"{name}, from 200 rows", result.predict(x[200:])[0], y[200:])
    for name in ("digits", "commands"):
        frame = pd.read_csv(data / "speech" / f"{name}_scores.csv", converters={"word": str})
        hidden = (
            rng.permutation(frame["speaker"].nunique())[pd.factorize(frame["speaker"])[0]] % 3 > 0
        )
        rescored = rescore_table(frame.assign(word=frame["word"].mask(hidden)), "word", "speaker")
        what = f"{name}, rescored, a third of the speakers labelled"
        yield _calibration(what, rescored.predictions()[hidden], frame["word"].to_numpy()[hidden])


def _speed() -> Iterator[Result]:
    table, data = samples.load("breast_cancer"), samples.dataset("breast_cancer")
    first = measure(lambda: classify_table(table, data.target).verdict(), memory=False)
    peer = HistGradientBoostingClassifier()
    theirs = measure(lambda: cross_val_predict(peer, data.features, data.labels), 1, memory=False)
    yield faster("the verdict on 569 rows", first, "five folds of gradient boosting", theirs, 2)
    result = classify_table(table, data.target)
    why, name = result.why(0), data.features.columns[0]
    for what, work in {
        "a new threshold and its verdict": lambda: result.with_threshold(
            data.classes[0], 0.3
        ).verdict(),
        "a changed value and its waterfall": lambda: why.changed({name: 12.0}).terms,
        "every feature's smallest flip": why.flips,
    }.items():
        yield Result(what, str(measure(work, memory=False)))


def _shuffled(data: Path, name: str, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    x, y = peers.read_table(data / "tables" / f"{name}.csv")
    order = rng.permutation(len(y))
    return x.iloc[order].reset_index(drop=True), y[order]


def _cost(name: str, x: pd.DataFrame, y: np.ndarray) -> Result:
    rare = int(np.bincount(y).argmin())
    result = classify_table(x.assign(label=y), "label", costs={rare: COST})
    coded = make_column_transformer(
        (StandardScaler(), make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore"),
    )
    models = {
        "gradient boosting": HistGradientBoostingClassifier(),
        "logistic regression": make_pipeline(coded, LogisticRegression(max_iter=1000)),
    }
    folds, costs = PredefinedSplit(result.validation.folds.numbers), {}
    for peer, model in models.items():
        chances = cross_val_predict(model, x, y, cv=folds, method="predict_proba")[:, rare]
        said = chances > 1 / (1 + COST)
        costs[peer] = np.sum(said & (y != rare)) + COST * np.sum(~said & (y == rare))
    wrong = result.decide(result.scored.probabilities) != y
    ours = np.where(y == rare, COST, 1) @ wrong
    ratio, beside = ours / min(costs.values()), ", ".join(f"{k}: {v}" for k, v in costs.items())
    return Result(
        f"{name}, cost at {COST}:1",
        str(ours),
        beside,
        f"{ratio:.2f}× the better",
        "≤ 1.1×",
        ratio <= 1.1,
    )


def _calibration(what: str, frame: pd.DataFrame, truth: np.ndarray) -> Result:
    stated, right = frame["probability"], frame["prediction"].astype(str) == truth.astype(str)
    error = (stated - right).groupby(stated // 0.1).sum().abs().sum() / len(frame)
    outcome = f"implies {1 - stated.mean():.1%} errors, makes {1 - right.mean():.1%}"
    return Result(
        f"calibration error: {what}", f"{error:.3f}", "", outcome, "≤ 0.04", error <= 0.04
    )

"""Five-fold error of `ForestClassifier()` and its peers on every table, with the same folds.

The vowel table's speakers are held out whole. It is also shown with them mixed, outside the mean.
"""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import GroupKFold, StratifiedKFold

from benchmarks import peers
from benchmarks.harness import Result, fresh_seed, skipped
from lrcore.classes.gaussian import Gaussian
from lrcore.correction import score_matrix
from lrcore.tables.learning.estimator import ForestClassifier

BOOSTING = "gradient boosting"


def run(data: Path | None) -> Iterator[Result]:
    if data is None:
        yield skipped("accuracy on real tables", "no --data folder")
        return
    yield from _published_vowels(data / "tables" / "vowel.csv")
    models: dict[str, Callable[[], Any]] = {
        "ours": ForestClassifier,
        "the slides' unboosted forests": partial(ForestClassifier, "joint", rounds=1),
        "naive Bayes": peers.NaiveBayes,
        "QDA": peers.qda,
        BOOSTING: HistGradientBoostingClassifier,
    }
    if find_spec("pyagrum"):
        models["TAN"] = peers.Tan
    else:
        yield skipped("against TAN", "pyAgrum is not installed")

    seed, rows = fresh_seed(), []
    for path in sorted((data / "tables").glob("*.csv")):
        x, y = peers.read_table(path)
        folds = list(StratifiedKFold(5, shuffle=True, random_state=seed).split(x, y))
        name, speakers = f"{path.stem}, {len(x):,} × {x.shape[1]}", pd.read_csv(path).get("speaker")
        if speakers is not None:
            yield _row(f"{name}, speakers mixed (not in the mean)", _errors(models, x, y, folds))
            folds = list(GroupKFold(5, shuffle=True, random_state=seed).split(x, y, speakers))
            name += ", new speakers"
        rows.append(_errors(models, x, y, folds, speakers))
        yield _row(name, rows[-1])

    errors = pd.DataFrame(rows)
    mean = errors.mean()
    yield _row(f"mean error (folds from seed {seed})", mean)
    for peer, most in (("naive Bayes", 0.5), (BOOSTING, 1.25)):
        ratio = mean["ours"] / mean[peer]
        yield Result(
            f"mean error over {peer}'s", "", "", f"{ratio:.2f}×", f"≤ {most}×", ratio <= most
        )
    for peer in errors.columns.intersection(["TAN", "QDA"]):
        ahead, level = (errors["ours"] < errors[peer]).sum(), (errors["ours"] == errors[peer]).sum()
        outcome = f"{ahead} of {len(errors)}, and level on {level}"
        yield Result(f"tables ahead of {peer}", "", "", outcome, "≥ 9", ahead >= 9)


def _errors(
    models: dict[str, Callable[[], Any]],
    x: pd.DataFrame,
    y: np.ndarray,
    folds: list,
    groups: pd.Series | None = None,
) -> pd.Series:
    """Only the forests can be told the groups."""
    wrong = dict.fromkeys(models, 0)
    for (name, make), (train, test) in product(models.items(), folds):
        model = make()
        grouped = groups is not None and isinstance(model, ForestClassifier)
        options = {"groups": np.asarray(groups)[train]} if grouped else {}
        model.fit(x.iloc[train], y[train], **options)
        wrong[name] += np.sum(model.predict(x.iloc[test]) != y[test])
    return pd.Series(wrong) / len(y)


def _row(name: str, errors: pd.Series) -> Result:
    others = ", ".join(f"{peer} {error:.2%}" for peer, error in errors.drop("ours").items())
    return Result(name, f"{errors['ours']:.2%}", others)


def _published_vowels(path: Path) -> Iterator[Result]:
    """Table 4.1 of The Elements of Statistical Learning, from this project's Gaussians."""
    x, y = peers.read_table(path)
    train, rows = (pd.read_csv(path)["split"] == "train").to_numpy(), x.to_numpy()
    own = [Gaussian.fit(rows[train & (y == c)]) for c in np.unique(y)]
    pooled = np.mean([model.cov for model in own], axis=0)
    shared = [Gaussian(model.mean, pooled) for model in own]
    for name, models, published in (("LDA", shared, 0.56), ("QDA", own, 0.53)):
        error = np.mean(score_matrix(models, rows[~train]).argmax(axis=1) != y[~train])
        beside, met = f"published: {published}", round(error, 2) == published
        yield Result(
            f"vowel test error, {name}", f"{error:.3f}", beside, "", "same to 2 places", met
        )

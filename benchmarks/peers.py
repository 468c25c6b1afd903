"""Other libraries' classifiers, each given a table in the form that it needs."""

import warnings
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def read_table(path: Path) -> tuple[pd.DataFrame, np.ndarray]:
    """The features, with text as categories, and the class numbers."""
    frame = pd.read_csv(path, keep_default_na=False, na_values=[""])
    y = pd.factorize(frame.pop("class"), sort=True)[0]
    frame = frame.drop(columns=["speaker", "split"], errors="ignore")
    text = frame.select_dtypes(exclude="number").columns
    return frame.astype(dict.fromkeys(text, "category")), y


class NaiveBayes:
    """scikit-learn's GaussianNB on the numeric columns, times its CategoricalNB on the others."""

    def fit(self, x: pd.DataFrame, y: np.ndarray) -> Self:
        self.log_prior = np.log(np.bincount(y) / len(y))
        self.parts = []
        if len(numeric := x.select_dtypes("number").columns):
            self.parts.append((numeric, GaussianNB()))
        if len(text := x.select_dtypes("category").columns):
            sizes = [len(x[name].cat.categories) + 1 for name in text]
            self.parts.append((text, CategoricalNB(min_categories=sizes)))
        for columns, model in self.parts:
            model.fit(_codes(x[columns]), y)
        return self

    def predict(self, x: pd.DataFrame) -> np.ndarray:
        scores = [
            model.predict_joint_log_proba(_codes(x[columns])) for columns, model in self.parts
        ]
        return (sum(scores) - (len(scores) - 1) * self.log_prior).argmax(axis=1)


def qda() -> Any:
    """QDA on standardised numbers and one-hot categories, shrunk so that no class is singular."""
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    text = make_column_selector(dtype_include="category")
    columns = make_column_transformer((one_hot, text), remainder=StandardScaler())
    return make_pipeline(columns, QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=0.05))


class Tan:
    """pyAgrum's tree-augmented naive Bayes, with Laplace smoothing.

    Its default binning (five quantile bins for a column of over 25 values) is done here, because
    pyAgrum refuses constant columns, columns that are mostly zeros, and unseen values.
    """

    def fit(self, x: pd.DataFrame, y: np.ndarray) -> Self:
        from pyagrum.skbn import createBNClassifier

        self.tops = {}
        for name, column in _codes(x).items():
            fifths = np.quantile(column, [0.2, 0.4, 0.6, 0.8, 1], method="lower")
            self.tops[name] = np.unique(fifths if column.nunique() > 25 else column)
        self.model = createBNClassifier(learningMethod="TAN", prior="Smoothing", priorWeight=1)
        with warnings.catch_warnings(action="ignore"):
            self.model.fit(self.binned(x), y)
        return self

    def binned(self, x: pd.DataFrame) -> np.ndarray:
        codes = _codes(x)
        varying = ((name, tops) for name, tops in self.tops.items() if len(tops) > 1)
        return np.column_stack([np.searchsorted(tops[:-1], codes[name]) for name, tops in varying])

    def predict(self, x: pd.DataFrame) -> np.ndarray:
        return self.model.predict(self.binned(x))


def _codes(x: pd.DataFrame) -> pd.DataFrame:
    """Categories as numbers from 1, and their gaps as 0."""
    return x.apply(lambda column: column.cat.codes + 1 if column.dtype == "category" else column)

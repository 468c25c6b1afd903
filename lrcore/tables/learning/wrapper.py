"""A scikit-learn classifier that corrects another's scores, and plays their tournament."""

from copy import copy
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn import get_config
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, _safe_indexing, get_tags, indexable, metadata_routing
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import check_is_fitted, has_fit_parameter, validate_data

from lrcore.correction import correction_matrix
from lrcore.helpers.batches import Progress, split_rows, stages
from lrcore.helpers.checks import check_groups, check_weights
from lrcore.helpers.probabilities import log_softmax
from lrcore.tables.learning.encoding import AnyTable, class_numbers
from lrcore.tables.learning.estimator import RandomState, check_target, seed_of
from lrcore.tables.learning.folds import assign_folds, leaving_every_class
from lrcore.tables.learning.learner import lifted
from lrcore.tournament.matches import Corrected
from lrcore.tournament.strategies import Game, check_strategy

Metadata = dict[str, Any]  # the keywords of a fit

_SCORERS = ("predict_joint_log_proba", "predict_log_proba", "predict_proba", "decision_function")
_STRENGTHS = (0.0, 0.25, 0.5, 1.0)
_BEYOND_CHANCE = 2  # standard errors
_TIE = 1e-6  # scores this close may be ranked either way
_OVERFLOW = 300  # a larger log would overflow in a product
_TINY = 1e-300  # stands in for a probability of zero


@dataclass(eq=False, repr=False)
class TournamentClassifier(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """A KL-corrected tournament over the per-class log scores of `estimator`.

    The priors that the estimator assumes, `priors_`, are kept out of D. An estimator that decides
    by a threshold of its own is refused, as the correction would move it.

    Parameters
    ----------
    strength
        The multiple of D to apply: 1 is the paper's, and 0 is `estimator` itself. The correction
        can do harm, so "auto" takes the least of 0, ¼, ½ and 1 that makes the fewest errors under
        those priors, if the gain is beyond chance: on the training rows, or on held-out `groups`.
    gate, strategy
        As in `correction_matrix` and `play`.
    per_batch
        Estimate D afresh from each batch's first-pass labels, for batches that share a speaker, a
        device or a site. A row's class then depends on its batch, and without `groups` "auto" is 1.
    random_state
        Seeds the folds and the orders of play.

    >>> from sklearn.naive_bayes import GaussianNB
    >>> model = TournamentClassifier(GaussianNB(), strength=1)
    >>> model.fit([[-4], [0], [4], [0], [1], [2]], list("pppqqq")).predict([[1], [9]]).tolist()
    ['q', 'p']
    """

    estimator: BaseEstimator
    strength: float | str = "auto"
    gate: float | None = 1.0
    strategy: str = "random"
    per_batch: bool = False
    random_state: RandomState = 0

    def fit(
        self,
        X: AnyTable,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        progress: Progress = None,
        **metadata: Any,
    ) -> Self:
        """Fit the estimator and D. The arguments are those of `ForestClassifier.fit`.

        The estimator gets the weights and groups if it takes them, and any other `metadata`.
        Under scikit-learn's metadata routing it gets just what it has requested.
        """
        self._check_settings()
        X, target = indexable(X, check_target(y))
        count = len(target)
        labels, self.classes_ = class_numbers(target, count)
        weights = check_weights(sample_weight, count)
        numbers = check_groups(groups, count)
        self.seed_ = seed_of(self.random_state)
        own = {"sample_weight": None if sample_weight is None else weights, "groups": groups}
        metadata = self._routed({k: v for k, v in own.items() if v is not None}, metadata)
        scores = self._fit(X, labels, weights, metadata)
        validate_data(self, X, skip_check_array=True)

        if self.strength != "auto":
            self.strength_ = float(self.strength)
        elif groups is not None:
            winners = self._held_out(X, labels, weights, numbers, metadata, progress)
            self.strength_ = self._best_strength(winners, labels, weights)
        elif self.per_batch:
            self.strength_ = 1.0
        else:
            self.strength_ = self._best_strength(self._by_strength(X, scores), labels, weights)
        if progress:
            progress(1)
        return self

    def predict(self, X: AnyTable) -> np.ndarray:
        check_is_fitted(self)
        if not self.strength_:
            return self.estimator_.predict(X)
        return self.classes_[self.tournament(X).winners]

    def predict_proba(self, X: AnyTable) -> np.ndarray:
        """Each class's confidence, scaled to sum to 1. The winner's is never below another's."""
        check_is_fitted(self)
        if not self.strength_ and hasattr(self.estimator_, "predict_proba"):
            return self.estimator_.predict_proba(X)
        game, correction = self._game(self._scores(X), self.strength_)
        logs = log_softmax(game.matches.scores)
        logs -= np.log(np.exp(logs) @ np.exp(correction.T.clip(-_OVERFLOW, _OVERFLOW)) + _TINY)
        return np.exp(log_softmax(lifted(logs, game.winners)))

    def predict_log_proba(self, X: AnyTable) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def tournament(self, X: AnyTable) -> Game:
        """The game that decides these rows, with its confidence, cycles and winner histogram."""
        check_is_fitted(self)
        return self._game(self._scores(X), self.strength_)[0]

    def get_metadata_routing(self) -> metadata_routing.MetadataRouter:
        router = metadata_routing.MetadataRouter(type(self).__name__).add_self_request(self)
        fit_to_fit = metadata_routing.MethodMapping().add(caller="fit", callee="fit")
        return router.add(estimator=self.estimator, method_mapping=fit_to_fit)

    def _check_settings(self) -> None:
        number = isinstance(self.strength, Real) and np.isfinite(float(self.strength))
        if not number and self.strength != "auto":
            raise ValueError(f'strength must be "auto" or a number, not {self.strength!r}')
        check_strategy(self.strategy)
        settings = self.estimator.get_params().items()
        if any(name.endswith("decision_function_shape") and v == "ovo" for name, v in settings):
            raise ValueError('"ovo" scores pairs, not classes: use decision_function_shape="ovr"')

    def _routed(self, own: Metadata, others: Metadata) -> Metadata:
        """The estimator's part of the metadata."""
        if get_config()["enable_metadata_routing"]:
            routed = metadata_routing.process_routing(self, "fit", **own, **others)
            return routed["estimator"]["fit"]
        prefix, last = _last_step(self.estimator)
        taken = {name for name in own if has_fit_parameter(last, name)}
        splitter = metadata_routing.get_routing_for_object(getattr(last, "cv", None))
        taken |= splitter.consumes("split", own)
        if "sample_weight" in own.keys() - taken:
            raise ValueError(f"{type(last).__name__} takes no sample_weight")
        return {prefix + name: own[name] for name in taken} | others

    def _fit(
        self, X: AnyTable, labels: np.ndarray, weights: np.ndarray, metadata: Metadata
    ) -> np.ndarray:
        """Fit the estimator and D, and return the rows' scores."""
        sizes = np.bincount(labels, weights)
        if not sizes.all():
            raise ValueError(f"the class {self.classes_.tolist()[sizes.argmin()]!r} has no weight")
        self.estimator_ = clone(self.estimator).fit(X, self.classes_[labels], **metadata)
        self.priors_ = _assumed_priors(self.estimator_, self.classes_, sizes)
        offered = [name for name in _SCORERS if hasattr(self.estimator_, name)]
        if not offered:
            raise ValueError(f"{type(self.estimator).__name__} gives no score for each class")
        said = self._plain(X)
        for self.scorer_ in offered:  # clipped probabilities may not rank as the model does
            scores = self._scores(X)
            if np.isfinite(scores).all() and (scores.argmax(axis=1) == said).all():
                break
        if self.strength:
            _refuse_own_threshold(_last_step(self.estimator_)[1], scores, said)
        self.correction_ = correction_matrix(scores, labels, self.gate, self.priors_, weights)
        return scores

    def _held_out(
        self,
        X: AnyTable,
        labels: np.ndarray,
        weights: np.ndarray,
        groups: np.ndarray,
        metadata: Metadata,
        progress: Progress,
    ) -> np.ndarray:
        """strengths × rows: the winners in each group, under a fit that did not see it."""
        winners = np.full((len(_STRENGTHS), len(labels)), -1)
        by_row = {k: v for k, v in metadata.items() if np.shape(v)[:1] == labels.shape}
        folds = assign_folds(labels, groups=groups, seed=self.seed_)
        for held, _ in stages(leaving_every_class(folds.held, labels), progress):
            rest, at = np.flatnonzero(~held), np.flatnonzero(held)
            part = metadata | {name: _safe_indexing(by_row[name], rest) for name in by_row}
            twin = copy(self)
            twin._fit(_safe_indexing(X, rest), labels[rest], weights[rest], part)
            for _, own in split_rows(groups[at]):
                batch = _safe_indexing(X, at[own])
                winners[:, at[own]] = twin._by_strength(batch, twin._scores(batch))
        return winners

    def _best_strength(self, winners: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> float:
        """The least with the fewest errors under the priors, of those that gain beyond chance."""
        costs = weights * (self.priors_ / np.bincount(labels, weights))[labels]
        wrong = (winners != labels).astype(int)
        gain = (wrong[0] - wrong) @ costs
        variance = (wrong[0] != wrong) @ (costs**2 / weights.clip(min=1))  # whole weights are rows
        clear_gain = np.where(gain > _BEYOND_CHANCE * np.sqrt(variance), gain, 0)
        return _STRENGTHS[clear_gain.round(12).argmax()]  # rounding noise breaks no tie

    def _plain(self, X: AnyTable) -> np.ndarray:
        return pd.Index(self.classes_).get_indexer(self.estimator_.predict(X))

    def _by_strength(self, X: AnyTable, scores: np.ndarray) -> np.ndarray:
        corrected = [self._game(scores, strength)[0].winners for strength in _STRENGTHS[1:]]
        return np.array([self._plain(X), *corrected])

    def _game(self, scores: np.ndarray, strength: float) -> tuple[Game, np.ndarray]:
        correction = self.correction_
        if self.per_batch:
            correction = correction_matrix(scores, None, self.gate, self.priors_)
        correction = strength * correction
        return Game(Corrected(scores, correction), self.strategy, seed=self.seed_), correction

    def _scores(self, X: AnyTable) -> np.ndarray:
        with np.errstate(divide="ignore"):
            scores = getattr(self.estimator_, self.scorer_)(X)
            scores = np.log(scores) if self.scorer_ == "predict_proba" else scores
        return np.outer(scores, [-0.5, 0.5]) if scores.ndim == 1 else scores

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self.estimator).input_tags
        return tags


def _last_step(estimator: BaseEstimator) -> tuple[str, BaseEstimator]:
    """The classifier within pipelines and fitted searches, and the prefix of its parameters."""
    estimator = getattr(estimator, "best_estimator_", estimator)
    if not isinstance(estimator, Pipeline):
        return "", estimator
    prefix, last = _last_step(estimator.steps[-1][1])
    return f"{estimator.steps[-1][0]}__{prefix}", last


def _refuse_own_threshold(model: BaseEstimator, scores: np.ndarray, said: np.ndarray) -> None:
    """Of two classes, a model with no threshold of its own always names the one of higher score."""
    overruled = scores[np.arange(len(said)), said] < scores.max(axis=1) - _TIE
    declared = isinstance(model, FixedThresholdClassifier | TunedThresholdClassifierCV)
    if declared or (scores.shape[1] == 2 and overruled.any()):
        raise ValueError(
            f"{type(model).__name__} decides by a threshold of its own, which the correction "
            "would move: set the threshold on the TournamentClassifier's probabilities instead"
        )


def _assumed_priors(estimator: BaseEstimator, classes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The priors in a fitted model's scores: its own, or the class sizes as it weighted them."""
    model = _last_step(estimator)[1]
    if hasattr(model, "class_log_prior_"):
        priors = np.exp(model.class_log_prior_)
    elif isinstance(weighting := getattr(model, "class_weight", None), str):  # "balanced"
        priors = np.ones(len(classes))
    else:
        weighted = sizes * compute_class_weight(weighting, classes=classes, y=classes)
        priors = getattr(model, "class_prior_", getattr(model, "priors_", weighted))
    priors = np.asarray(priors, dtype=float).clip(min=_TINY)
    return priors / priors.sum()

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn import config_context
from sklearn.datasets import load_digits, load_iris, make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import NotFittedError, UnsetMetadataPassedError
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    GroupKFold,
    cross_val_score,
)
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from lrcore import ForestClassifier, TournamentClassifier, correction_matrix, play
from tests.oracles.forests import mixed_table

pytestmark = pytest.mark.usefixtures("few_rounds")

SETTINGS = [
    {},
    {"k": 0, "rounds": 1},
    {"method": "discriminative", "k": 2, "rounds": 1},
    {"method": "chow-liu", "k": 2, "rounds": 4},
    {"method": "least-error", "k": 2, "rounds": 1},
]


@pytest.mark.parametrize(
    "estimator",
    [
        ForestClassifier(),
        ForestClassifier("joint", 2, 1),
        TournamentClassifier(GaussianNB()),
        TournamentClassifier(GaussianNB(), strength=1),
    ],
    ids=str,
)
def test_scikit_learn_checks_pass(estimator):
    reason = "scikit-learn 1.6 runs it even on estimators tagged as not sparse"
    expected = {"check_sample_weight_equivalence_on_sparse_data": reason}
    results = check_estimator(estimator, expected_failed_checks=expected, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 45


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("settings", SETTINGS)
def test_a_mixed_frame_is_learned_explained_and_pickled(settings, classes):
    x, y = mixed_table(900, 0, classes)
    names = np.array(["w", "x", "y", "z"])[y]
    model = pickle.loads(pickle.dumps(ForestClassifier(**settings).fit(x[:600], names[:600])))
    chances, predicted = model.predict_proba(x[600:]), model.predict(x[600:])
    assert (np.mean(predicted == names[600:]) > 0.9) == (model.k_ > 0)
    assert_array_equal(model.classes_[chances.argmax(axis=1)], predicted)
    assert_allclose(chances.sum(axis=1), 1)
    assert_allclose(model.predict_proba(x[605:606])[0], chances[5], atol=1e-12)
    for graph in model.graphs("x", "w"):
        assert list(graph) == list(x.columns)
        assert graph.has_edge("shape", "colour") == (model.k_ > 0)
        assert nx.is_forest(graph) or model.rounds_ > 1
    why = model.explain(x.iloc[605])
    assert why.winner == predicted[5] != why.rival
    assert why.log_odds == pytest.approx(why.prior + why.nodes.sum() + why.edges.sum())
    i, j = np.searchsorted(model.classes_, [why.winner, why.rival])
    assert why.log_odds == pytest.approx(np.log(chances[5, i] / chances[5, j]))
    assert_allclose(softmax(model.predict_joint_log_proba(x[600:]), axis=1), chances)


def test_each_graph_belongs_to_its_class():
    rng = np.random.default_rng(0)
    y, x = np.arange(900) % 3, rng.normal(size=(900, 4))
    for c in range(3):
        x[y == c, c + 1] += 2 * x[y == c, c]
    for method in ("chow-liu", "discriminative"):
        graphs = ForestClassifier(method, 1, 1).fit(x, y).graphs(2, 0)
        assert [list(graph.edges) for graph in graphs] == [[("x2", "x3")], [("x0", "x1")]]


def test_pairwise_games_cycle_and_the_probabilities_still_agree():
    x, y = make_classification(1500, 8, n_informative=6, n_classes=6, random_state=0)
    model = ForestClassifier("joint", 7, 5).fit(x[:300], y[:300])
    game, chances = model.tournament(x), model.predict_proba(x)
    assert 0 < len(game.open_rows) < 300
    assert (game.matches.scores.argmax(axis=1) != game.winners).any()
    assert_array_equal(chances.argmax(axis=1), game.winners)
    assert_allclose(np.exp(game.matches.scores[np.arange(1500), game.winners]), game.confidence)
    rows = game.open_rows[:10]
    assert [model.predict(x[[row]])[0] for row in rows] == game.winners[rows].tolist()


def test_without_edges_or_boosting_it_is_naive_bayes():
    x, y = make_classification(20_000, 4, n_redundant=0, weights=[0.7], random_state=0)
    ours = ForestClassifier(k=0, rounds=1).fit(x, y)
    assert_allclose(ours.predict_proba(x), GaussianNB().fit(x, y).predict_proba(x), atol=2e-3)


def test_default_probabilities_are_calibrated():
    x, y = make_classification(6000, 10, n_redundant=6, flip_y=0.2, random_state=0)
    model = ForestClassifier().fit(x[:1500], y[:1500])
    sure = model.predict_proba(x[1500:]).max(axis=1).mean()
    assert sure == pytest.approx(model.score(x[1500:], y[1500:]), abs=0.03)


def awkward_tables():
    rng = np.random.default_rng(0)
    y = np.arange(60) % 2
    x = rng.normal(size=(60, 3)) + 5 * y[:, None]
    yield "constant", np.column_stack([x, np.ones(60), y]), y
    yield "duplicated", np.tile(x, 4), y
    yield "wide", rng.normal(size=(12, 80)) + 3 * y[:12, None], y[:12]
    yield "lone rows", x, np.append([2, 3], y[2:])
    yield "two rows", x[:2], y[:2]
    yield "one column", x[:, :1], y
    yield (
        "gaps",
        np.column_stack([np.where(rng.random(x.shape) < 0.2, np.nan, x), x[:, 0] * np.nan]),
        y,
    )
    yield "huge and tiny", x * [1e300, 1e-300, 1] + [0, 0, 1e12], y
    yield "outlier", np.vstack([[1e30, 0, 0], x[1:]]), y


@pytest.mark.parametrize("settings", [*SETTINGS, {"numeric": "gaussian", "k": 9, "rounds": 5}])
@pytest.mark.parametrize(
    ("name", "x", "y"), list(awkward_tables()), ids=lambda v: v if isinstance(v, str) else ""
)
def test_awkward_tables_are_survived(name, x, y, settings):
    model = ForestClassifier(**settings).fit(x, y)
    assert model.score(x, y) > 0.9
    strange = np.outer([np.nan, 1e308, -1e308, 0], np.ones(x.shape[1]))
    assert_allclose(model.predict_proba(strange).sum(axis=1), 1)


@pytest.mark.parametrize("numeric", ["gaussian", "bins"])
def test_units_and_origin_change_no_probability(numeric):
    x, y = load_iris(return_X_y=True)
    moved = (x + 1000) * [1e-6, 3, 1e9, 1]
    model = ForestClassifier("discriminative", 2, 1, numeric)
    assert_allclose(
        model.fit(x, y).predict_proba(x), model.fit(moved, y).predict_proba(moved), atol=1e-6
    )


def test_hundreds_of_classes_get_one_forest_each():
    rng = np.random.default_rng(0)
    y = np.arange(1500) % 150
    x = rng.normal(size=(1500, 6)) + 6 * rng.normal(size=(150, 6))[y]
    model = ForestClassifier().fit(x[:1200], y[:1200])
    assert (model.method_, model.rounds_) == ("chow-liu", 1)
    assert model.score(x[1200:], y[1200:]) > 0.95
    with pytest.raises(ValueError, match="150 classes are too many"):
        ForestClassifier("discriminative").fit(x, y)


def test_pipelines_grid_searches_and_progress():
    x, y = load_iris(return_X_y=True, as_frame=True)
    pipeline = make_pipeline(StandardScaler(), TournamentClassifier(ForestClassifier(rounds=1)))
    search = GridSearchCV(pipeline, {"tournamentclassifier__estimator__k": [0, 3]}, cv=3).fit(x, y)
    assert search.best_score_ > 0.93
    seen = []
    ForestClassifier().fit(x, y, progress=seen.append)
    assert seen == sorted(seen)
    assert (seen[0] < 0.2, seen[-1]) == (True, 1)


@pytest.mark.parametrize(
    ("settings", "labels", "message"),
    [
        ({"method": "best"}, [0, 1, 1], "method must be"),
        ({"k": -1}, [0, 1, 1], "k must be"),
        ({"method": "least-error", "rounds": 2}, [0, 1, 1], "not boosted"),
        ({"rounds": 0}, [0, 1, 1], "rounds must be"),
        ({"numeric": "raw"}, [0, 1, 1], "numeric must be"),
        ({"numeric": "gaussian"}, [0, 1, 1], "three or more categories"),
        ({}, ["a", None, "b"], "row 1 has no label"),
        ({}, [0.5, 1, 2], "continuous"),
        ({}, [1, 1, 1], "one class"),
        ({}, [0, 1], "3 rows but 2 labels"),
    ],
)
def test_bad_settings_and_labels_are_named(settings, labels, message):
    with pytest.raises(ValueError, match=message):
        ForestClassifier(**settings).fit(pd.DataFrame({"a": ["x", "y", "z"]}), labels)


def overlapping():
    return make_classification(
        600, 8, n_informative=4, n_classes=4, weights=[0.4, 0.3, 0.2], random_state=1
    )


@pytest.mark.parametrize("per_batch", [False, True])
def test_the_tournament_classifier_plays_the_papers_game(per_batch):
    x, y = overlapping()
    model = TournamentClassifier(GaussianNB(), 1, gate=None, per_batch=per_batch).fit(x, y)
    scores, priors = model.estimator_.predict_joint_log_proba(x), np.bincount(y) / len(y)
    correction = correction_matrix(scores, None if per_batch else y, None, priors)
    game = play(scores, correction, "random")
    assert_array_equal(model.predict(x), game.winners)
    assert (game.winners != scores.argmax(axis=1)).any()
    confidence = 1 / np.exp(scores[:, None] - scores[..., None] + correction).sum(axis=2)
    agree = confidence.argmax(axis=1) == game.winners
    expected = confidence / confidence.sum(axis=1, keepdims=True)
    assert_allclose(model.predict_proba(x)[agree], expected[agree], atol=1e-8)


@pytest.mark.parametrize(
    "inner", [GaussianNB(), RidgeClassifier(), KNeighborsClassifier()], ids=str
)
def test_by_default_the_correction_is_kept_only_if_it_helps(inner):
    x, y = overlapping()
    for labels in (y, y % 2):
        model = TournamentClassifier(inner).fit(x, labels)
        gain = model.score(x, labels) - model.estimator_.score(x, labels)
        assert gain > 0 if model.strength_ else gain == 0
        assert_array_equal(model.predict_proba(x).argmax(axis=1), model.predict(x))


@pytest.mark.parametrize("numeric", ["gaussian", "bins"])
def test_constant_columns_favour_no_class(numeric):
    x, y = overlapping()
    padded, model = np.pad(x, ((0, 0), (0, 5))), ForestClassifier("joint", 12, 1, numeric)
    assert_allclose(model.fit(x, y).predict_proba(x), model.fit(padded, y).predict_proba(padded))
    assert model.graphs()[0].degree["x9"] == 0


def test_a_tie_goes_to_the_first_class():
    model = ForestClassifier(k=0, rounds=1).fit(np.ones((4, 1)), ["b", "a", "b", "a"])
    assert (model.predict([[1]]), model.predict_proba([[1]]).argmax()) == ("a", 0)


@pytest.mark.parametrize(
    "settings", [("joint", 7, 4), ("discriminative", 3, 1), ("joint", 7, 1, "bins")]
)
def test_playing_only_the_needed_matches_finds_the_same_winners(settings):
    x, y = make_classification(2000, 8, n_informative=6, n_classes=20, random_state=0)
    model = ForestClassifier(*settings).fit(x[:600], y[:600])
    game, clear = model.tournament(x), model.model_.clear_winners(x)
    assert len(game.open_rows) > 0
    assert np.mean(clear >= 0) > 0.5
    assert_array_equal(clear[clear >= 0], game.outright[clear >= 0])
    assert_array_equal(model.predict(x), game.winners)


@pytest.mark.parametrize("dtype", [np.uint8, np.int64, np.float32])
def test_counting_on_bits_changes_no_score(dtype, monkeypatch):
    rng = np.random.default_rng(0)
    x, y = rng.integers([2, 1, 5, 40], size=(5000, 4)).astype(dtype), np.arange(5000) % 2
    x[:, 2] *= x[:, 0] == y
    if dtype == np.float32:
        x[::7, 0] = np.nan
    model = ForestClassifier("chow-liu", 3, 1, "bins")
    packed = model.fit(x, y).predict_joint_log_proba(x)
    monkeypatch.setattr("lrcore.forests.learned.binned._PACKED_ROWS", np.inf)
    assert_allclose(packed, model.fit(x.astype(float), y).predict_joint_log_proba(x), rtol=1e-12)


@pytest.mark.parametrize("dtype", [np.uint8, float])
def test_a_number_beyond_the_training_range_takes_the_last_level(dtype):
    x = np.array([[0], [1], [2], [2]], dtype)
    model = ForestClassifier(k=0, rounds=1, numeric="bins").fit(x, [0, 0, 1, 1])
    assert_array_equal(model.predict_proba(np.array([[200]], dtype)), model.predict_proba([[2]]))


@pytest.mark.parametrize(("dtype", "kind"), [("boolean", "b"), ("Int64", "i")])
def test_nullable_labels_keep_their_type(dtype, kind):
    model = ForestClassifier().fit([[0], [1]], pd.Series([0, 1], dtype=dtype))
    assert model.predict([[1]]).dtype.kind == kind


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (TournamentClassifier(GaussianNB(), None), "strength must be"),
        (TournamentClassifier(GaussianNB(), np.inf), "strength must be"),
        (TournamentClassifier(make_pipeline(SVC(decision_function_shape="ovo"))), "scores pairs"),
        (TournamentClassifier(GaussianNB(), strategy="nope"), "unknown strategy"),
    ],
)
def test_a_tournament_refuses_what_it_cannot_play(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*load_iris(return_X_y=True))


def test_strength_zero_is_the_wrapped_model():
    x, y = load_digits(return_X_y=True)
    inner = SGDClassifier(loss="modified_huber", random_state=0)
    model = TournamentClassifier(inner, strength=0).fit(x[:300], y[:300])
    assert_array_equal(model.predict(x), model.estimator_.predict(x))
    assert_array_equal(model.tournament(x).winners, model.estimator_.predict(x))
    assert_array_equal(model.predict_proba(x), model.estimator_.predict_proba(x))


def rare_class(n=4000):
    rng = np.random.default_rng(0)
    y = (rng.random(n) < 0.1).astype(int)
    return rng.normal(size=(n, 4)) + 0.9 * y[:, None], y


@pytest.mark.parametrize(
    "inner",
    [
        GaussianNB(),
        GaussianNB(priors=[0.5, 0.5]),
        LinearDiscriminantAnalysis(priors=[0.2, 0.8]),
        LogisticRegression(),
        LogisticRegression(class_weight={0: 1, 1: 30}),
        make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced")),
        ForestClassifier(rounds=1),
    ],
    ids=str,
)
def test_priors_never_enter_the_correction(inner):
    x, y = rare_class()  # with equal covariances D is 0, and the log prior odds are 1.2 or more
    assert abs(TournamentClassifier(inner, 1, gate=None).fit(x, y).correction_[0, 1]) < 0.2
    model = TournamentClassifier(inner).fit(x, y)
    assert np.mean(model.predict(x) == model.estimator_.predict(x)) > 0.995


def test_a_models_log_priors_are_read():
    model = TournamentClassifier(BernoulliNB(class_prior=[0.3, 0.7])).fit(*rare_class(100))
    assert_allclose(model.priors_, [0.3, 0.7])


def test_groups_show_whether_correcting_each_batch_helps():
    rng = np.random.default_rng(0)
    y, groups = np.arange(1000) % 2, np.arange(1000) // 100
    x = rng.normal(size=(1000, 1)) + 3 * y[:, None]
    model = TournamentClassifier(make_pipeline(GaussianNB()), gate=None, per_batch=True)
    assert model.fit(x + np.tile([-1, 1], 5)[groups, None], y, groups=groups).strength_ == 1
    one_class_each = 2 * (groups // 2) + y
    assert model.fit(x, y, np.full(1000, 0.5), groups=one_class_each).strength_ == 0


def test_any_data_frame_keeps_its_names():
    x, y = rare_class(200)
    table = pa.table({"age": x[:, 0], "pay": x[:, 1], "town": np.where(y, "Ely", "Rye")})
    model = ForestClassifier(k=0, rounds=1).fit(table, y)
    assert model.importances(table).nodes.index[0] == "town"
    assert_array_equal(model.predict_proba(table), model.predict_proba(table.to_pandas()))
    with pytest.raises(ValueError, match="same order"):
        model.predict(table.select(["pay", "age", "town"]))


def test_spellings_stay_distinct_and_only_unseen_ones_match_loosely():
    frame = pd.DataFrame({"gene": ["AA"] * 60 + ["Aa"] * 10 + ["aa"] * 10 + ["none"] * 10})
    y = np.repeat([0, 1, 2, 3], [60, 10, 10, 10])
    model = ForestClassifier(k=0, rounds=1).fit(frame, y)
    assert model.predict(pd.DataFrame({"gene": ["AA", "Aa", "aa", "NONE."]})).tolist() == [
        0,
        1,
        2,
        3,
    ]


def test_numpys_integers_seed_as_pythons_do():
    x, y = rare_class(150)
    plain, wide, other = (
        ForestClassifier(rounds=1, random_state=seed).fit(x, y).trials_
        for seed in (1, np.int64(1), 2)
    )
    assert plain == wide != other


def test_a_wrapped_search_gets_the_groups_that_its_splitter_needs():
    x, y = rare_class(300)
    search = GridSearchCV(GaussianNB(), {"var_smoothing": [1e-9]}, cv=GroupKFold(2))
    groups = np.arange(300) % 4
    model = TournamentClassifier(make_pipeline(search)).fit(x, y, groups=groups)
    assert model.estimator_[0].best_score_ == search.fit(x, y, groups=groups).best_score_


def test_routed_metadata_goes_to_just_those_who_request_it():
    x, y = rare_class(300)
    weights, groups = 1 + np.arange(300) % 3 * y, np.arange(300) % 4
    with config_context(enable_metadata_routing=True):
        scaler = StandardScaler().set_fit_request(sample_weight=False)
        inner = make_pipeline(scaler, GaussianNB().set_fit_request(sample_weight="importance"))
        model = TournamentClassifier(inner).fit(x, y, groups=groups, importance=weights)
        assert_allclose(model.estimator_[0].mean_, x.mean(axis=0))
        assert_allclose(model.estimator_[1].class_count_, np.bincount(y, weights))
        assert cross_val_score(model, x, y, cv=2, params={"importance": weights}).min() > 0.5
        undecided = GaussianNB().set_fit_request(sample_weight=None)
        with pytest.raises(UnsetMetadataPassedError):
            TournamentClassifier(undecided).fit(x, y, weights)


class Wary(GaussianNB):
    def predict(self, X):
        return (self.predict_proba(X)[:, 1] > 0.1).astype(int)


@pytest.mark.parametrize("inner", [FixedThresholdClassifier(GaussianNB(), threshold=0.1), Wary()])
def test_a_models_own_threshold_is_refused_by_name_unless_nothing_would_move_it(inner):
    x, y = rare_class(300)
    with pytest.raises(ValueError, match=f"{type(inner).__name__} decides by a threshold"):
        TournamentClassifier(make_pipeline(StandardScaler(), inner)).fit(x, y)
    kept = TournamentClassifier(inner, strength=0).fit(x, y)
    assert_array_equal(kept.predict(x), inner.fit(x, y).predict(x))


def test_an_array_of_mixed_values_has_no_names_of_its_own():
    x, y = mixed_table(100, 0)
    model = ForestClassifier(k=1, rounds=1)
    assert not hasattr(model.fit(x.to_numpy(), y), "feature_names_in_")
    expected = model.fit(x, y).predict_proba(x)
    with pytest.warns(UserWarning, match="does not have valid feature names"):
        assert_array_equal(model.predict_proba(x.to_numpy()), expected)
    with pytest.raises(NotFittedError):
        ForestClassifier().graphs()

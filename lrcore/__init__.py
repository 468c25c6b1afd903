"""Likelihood-ratio classifiers: the KL correction, its tournaments, and discriminative forests.

Names load on first use, so `import lrcore` costs nothing.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "Gaussian": "gaussian",
    "kl_divergence": "gaussian",
    "kl_correction": "gaussian",
    "error_probability": "error",
    "correction_matrix": "correction",
    "play": "tournament.strategies",
    "rescore": "rescoring.auto",
    "forest_path": "forests.path",
    "chow_liu_tree": "learning.chow_liu",
    "table_path": "learning.curves",
    "Discrete": "discrete",
    "read_table": "tables",
    "classify_table": "analysis.features",
    "rescore_table": "analysis.scores",
    "ForestClassifier": "learning.estimators",
    "TournamentClassifier": "learning.estimators",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'lrcore' has no attribute {name!r}")
    return getattr(import_module(f"lrcore.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

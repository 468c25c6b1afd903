"""Likelihood-ratio classifiers: the KL correction, its tournaments, and discriminative forests.

The core, on NumPy alone
    classes, ratio_test, examples      known classes, their divergences and exact errors
    correction, offsets                the first paper's correction
    tournament, one_row, plane_game    its tournaments and cycles
    forests                            the second paper, from known classes or an array of rows
The experiments
    experiment, experiment_scenario, sources, hmm, words, digits, significance
People's own data
    tables, rescoring, samples, splits, cli

Names and submodules load on first use, so `import lrcore` costs nothing.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

__version__ = "0.3.0"

_HOMES = {
    "Gaussian": "classes.gaussian",
    "Mixture": "classes.mixture",
    "Discrete": "classes.discrete",
    "kl_divergence": "classes.families",
    "kl_correction": "classes.families",
    "error_probability": "classes.families",
    "RatioTest": "ratio_test",
    "chernoff_information": "ratio_test",
    "correction_matrix": "correction",
    "play": "tournament.strategies",
    "rescore": "rescoring",
    "forest_path": "forests.path",
    "chow_liu_tree": "tables.learning.frames",
    "table_path": "tables.learning.frames",
    "ForestClassifier": "tables.learning.estimator",
    "TournamentClassifier": "tables.learning.wrapper",
    "read_table": "tables",
    "classify_table": "tables.analysis.features",
    "rescore_table": "tables.analysis.scores",
}

if TYPE_CHECKING:  # the same names, for editors and type checkers
    from lrcore import correction as correction
    from lrcore import offsets as offsets
    from lrcore.classes.discrete import Discrete as Discrete
    from lrcore.classes.families import error_probability as error_probability
    from lrcore.classes.families import kl_correction as kl_correction
    from lrcore.classes.families import kl_divergence as kl_divergence
    from lrcore.classes.gaussian import Gaussian as Gaussian
    from lrcore.classes.mixture import Mixture as Mixture
    from lrcore.correction import correction_matrix as correction_matrix
    from lrcore.forests.path import forest_path as forest_path
    from lrcore.ratio_test import RatioTest as RatioTest
    from lrcore.ratio_test import chernoff_information as chernoff_information
    from lrcore.rescoring import rescore as rescore
    from lrcore.tables import read_table as read_table
    from lrcore.tables.analysis.features import classify_table as classify_table
    from lrcore.tables.analysis.scores import rescore_table as rescore_table
    from lrcore.tables.learning.estimator import ForestClassifier as ForestClassifier
    from lrcore.tables.learning.frames import chow_liu_tree as chow_liu_tree
    from lrcore.tables.learning.frames import table_path as table_path
    from lrcore.tables.learning.wrapper import TournamentClassifier as TournamentClassifier
    from lrcore.tournament.strategies import play as play
else:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name in _HOMES:
            return getattr(import_module(f"lrcore.{_HOMES[name]}"), name)
        if name.isidentifier() and not name.startswith("_") and find_spec(f"lrcore.{name}"):
            return import_module(f"lrcore.{name}")
        raise AttributeError(f"module 'lrcore' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]

"""Cut the errors of any model's scores."""

from lrcore.rescoring.auto import METHODS, Rescored, log_scores, rescore
from lrcore.rescoring.methods import SUMMARIES

__all__ = ["METHODS", "SUMMARIES", "Rescored", "log_scores", "rescore"]

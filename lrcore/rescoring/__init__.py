"""Cut the errors of any model's scores."""

from lrcore.rescoring.auto import METHODS, Rescored, are_probabilities, log_scores, rescore
from lrcore.rescoring.methods import SUMMARIES

__all__ = ["METHODS", "SUMMARIES", "Rescored", "are_probabilities", "log_scores", "rescore"]

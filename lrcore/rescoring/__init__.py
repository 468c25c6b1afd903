"""Cut the errors of any model's scores."""

from lrcore.rescoring.auto import METHODS, log_scores, rescore

__all__ = ["METHODS", "log_scores", "rescore"]

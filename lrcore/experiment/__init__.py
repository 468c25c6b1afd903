"""The first paper's tables and figures, rerun on any task."""

from lrcore.experiment.runs import METHODS, Experiment

__all__ = ["METHODS", "Experiment"]

"""How sure `rescore` is of each row, from 0 to 1. It ranks the rows, and is not a probability."""

import numpy as np

from lrcore.rescoring.methods import Decision, Problem, margins

CROWDING = 4  # a class a quarter too full costs its rows about one median margin


def confidence(problem: Problem, decision: Decision, adapted: np.ndarray) -> np.ndarray:
    """Rows left plain rank by their margin, and sink the further the more that adapting gains."""
    plain = _in_medians(margins(problem.scores, problem.plain))
    if not adapted.any():
        return _combine(plain, plain)
    guess = decision.predictions
    lead = _in_medians(margins(problem.unbiased, guess))
    lead -= CROWDING * _crowding(guess, problem.groups)
    if decision.support is not None:
        lead += _in_medians(decision.support)
    result = _combine(lead, _in_medians(decision.margins))
    if not adapted.all():
        before, after = (
            1 + (each != problem.labels)[problem.known].sum() for each in (problem.plain, guess)
        )
        places = np.sort(plain).searchsorted(plain[~adapted]) * min(after / before, 1)
        result[~adapted] = np.interp(places, np.arange(len(result)), np.sort(result))
    return result


def _combine(lead: np.ndarray, own: np.ndarray) -> np.ndarray:
    """By the log, a near tie in the method's `own` margin counts for much."""
    return 0.5 + np.arctan(lead + np.log(own.clip(min=0) + 0.05)) / np.pi


def _in_medians(lead: np.ndarray) -> np.ndarray:
    usable = np.abs(lead[np.isfinite(lead) & (lead != 0)])
    with np.errstate(over="ignore"):
        return (lead / (np.median(usable) if usable.size else 1)).clip(-1e15, 1e15)


def _crowding(predictions: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The log of how overfull each row's class is in its group: it has taken others' rows."""
    cells = groups * (predictions.max() + 1) + predictions
    usual = np.bincount(groups)[groups] * np.bincount(predictions)[predictions] / len(groups)
    return np.log((np.bincount(cells)[cells] + 1) / (usual + 1)).clip(min=0)

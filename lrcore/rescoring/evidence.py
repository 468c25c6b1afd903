"""Which groups show a bias, and for which rows the labelled ones can speak."""

from statistics import NormalDist

import numpy as np

from lrcore.helpers.probabilities import softmax
from lrcore.rescoring.mixture import means_by, standardise

PRIOR_LOG_ODDS = 2  # that a group has no bias
FEW_MOVES = 5  # expected in a group
LEAST_ROWS = 15  # to show a bias, or half as many as the labelled groups have
VARIETY = 0.75  # of the labelled groups' chance that two rows differ in class
FALSE_ALARM = 0.01  # the chance that labels drawn at random are taken for a selection
MOSTLY = 0.9  # labelled rows that are this share of a group at least speak for themselves
SLIGHT = 0.05  # standard deviations too few to matter


def biased(
    scores: np.ndarray, logs: np.ndarray, groups: np.ndarray, known: np.ndarray
) -> np.ndarray:
    """For each group, whether a bias explains the change from `scores` to `logs` better than none.

    Noise moves rows both ways, so the net flow between classes has the variance of a random walk.
    A bias moves them one way, which multiplies that variance by 1 + spread × rows. The spread is
    fitted to the labelled groups. In a group of about one class, bias and class look the same.
    """
    plain, guess = scores.argmax(axis=1), logs.argmax(axis=1)
    classes = logs.shape[1]
    sizes = np.bincount(groups)
    labelled = np.bincount(groups, known) > 0
    before, after = (
        np.bincount(groups * classes + each, minlength=len(sizes) * classes).reshape(-1, classes)
        for each in (plain, guess)
    )
    flow = np.square(after - before).sum(axis=1) / 2
    doubtful = np.bincount(groups, 1 - softmax(logs).max(axis=1))  # Noise moves only these.
    moved = np.bincount(groups, guess != plain)
    noise = moved.clip(1, 2 * doubtful + 2)
    spread = max((flow - noise)[labelled].sum() / (noise * sizes)[labelled].sum(), 0)
    ratio = 1 + spread * sizes
    freedom = np.count_nonzero(after - before, axis=1) - 1
    evidence = freedom.clip(min=1) / 2 * (flow / noise * (1 - 1 / ratio) - np.log(ratio))
    shown = evidence > PRIOR_LOG_ODDS

    # Where too few rows would move to show a direction, the groups' moves are counted together.
    usual = moved[labelled].sum() / sizes[labelled].sum() * sizes
    for small in (labelled & (usual < FEW_MOVES), ~labelled & (usual < FEW_MOVES)):
        shown[small] |= moved[small].sum() > usual[small].sum() / 2
    variety = 1 - np.square(after / sizes[:, None]).sum(axis=1)
    large = sizes >= min(LEAST_ROWS, np.median(sizes[labelled]) / 2)
    return shown & large & (variety >= VARIETY * np.median(variety[labelled]))


def unspoken_for(
    scores: np.ndarray, logs: np.ndarray, groups: np.ndarray, known: np.ndarray
) -> np.ndarray:
    """The rows of partly labelled groups, unless their labelled rows are a fair sample of them.

    A fair sample matches the rest in its mean scores, its margins and its share of changed rows.
    Labels of some speakers or classes differ in the first, and found mistakes in the others.
    """
    share = (np.bincount(groups, known) / np.bincount(groups))[groups]
    partly = (share > 0) & (share < 1)
    if not partly.any():
        return partly
    x = standardise(scores[partly])
    contrast = (known - share)[partly]
    changed = (scores.argmax(axis=1) != logs.argmax(axis=1))[partly]
    traits = np.column_stack([x, margins(x), changed])
    traits -= means_by(traits, groups[partly])[groups[partly]]
    weight = contrast @ contrast
    chance = -NormalDist().inv_cdf(FALSE_ALARM / traits.shape[1] / 2) / np.sqrt(weight)
    differ = np.abs(contrast @ traits) / weight > max(chance, SLIGHT) * traits.std(axis=0)
    return differ.any() & partly & ~(known & (share >= MOSTLY))


def selection_p_value(
    before: np.ndarray, after: np.ndarray, groups: np.ndarray, labels: np.ndarray
) -> float:
    """The chance of breaking so few labelled rows with no real gain, if mistakes get more labels.

    Such labels overstate the error, but not the rates at which mistakes are changed and fixed, or
    correct rows broken. With the share of all rows changed, the first two tell at which rate of
    breaking the change would only break even. The result is 0 if no group is partly labelled.
    """
    known = labels >= 0
    changed = before != after
    beside = np.isin(groups, groups[known])
    right = before == labels
    wrong = known & ~right
    if known[beside].all():
        return 0.0
    fixing = np.mean((after == labels)[wrong])
    error = changed[beside].mean() / (changed[wrong].mean() + fixing)
    rate = np.clip(fixing * error / max(1 - error, 1e-9), 1e-9, 1 - 1e-9)

    # The binomial's lower tail: each term is the one before it times a ratio.
    broken = np.arange(changed[right].sum())
    steps = np.log((right.sum() - broken) / (broken + 1) * rate / (1 - rate))
    return float(np.exp(right.sum() * np.log1p(-rate) + np.r_[0, steps.cumsum()]).sum())


def margins(scores: np.ndarray) -> np.ndarray:
    """How far each row's best class is ahead of the next."""
    top = np.partition(scores, -2, axis=1)[:, -2:]
    with np.errstate(invalid="ignore", over="ignore"):
        return np.fmax(top[:, 1] - top[:, 0], 0)

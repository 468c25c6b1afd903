"""A short recipe for each built-in task, as the dashboard's exported scripts name it."""

from typing import NamedTuple

import numpy as np

from lrcore import digits, samples, sources, words
from lrcore.classes.gaussian import Gaussian
from lrcore.helpers.batches import Progress

# The simulated Gaussian classes: their means scatter so that neighbours overlap a little.
_DIM, _SCATTER, _UNROUNDNESS = 5, 1.5, 0.2
# What each source's task depends on.
SOURCE_FIELDS = {
    "vowels": (),
    "digits": ("thicker", "seed"),
    "words": ("vocabulary", "noise", "mismatch", "shift", "seed"),
    "gaussians": ("classes", "training_rows", "shift", "seed"),
}


class ExperimentScenario(NamedTuple):
    """The recipe of a task.

    Parameters
    ----------
    source
        "vowels" (Deterding's) or "digits" (MNIST's), or the simulated "words" or "gaussians".
    vocabulary, noise, mismatch
        As in `words.simulate`.
    classes, training_rows
        How many Gaussian classes, and the rows that each model sees.
    shift
        The size of the offset that a simulated speaker's or group's rows share.
    thicker
        By how many pixels the pen of the held-out digits is thicker. `seed` picks those digits.

    >>> ExperimentScenario(source="gaussians", classes=4).task()
    Task(480 simulated rows, 4 classes, 6 groups)
    """

    source: str = "vowels"
    vocabulary: int = 150
    noise: float = 1.0
    mismatch: float = 1.0
    classes: int = 12
    training_rows: int = 30
    shift: float = 0.5
    seed: int = 0
    thicker: int = 2

    def task(self, progress: Progress = None) -> sources.Task:
        """Make the rows and score them."""
        if self.source not in SOURCE_FIELDS:
            raise ValueError(f"unknown source {self.source!r}; try {', '.join(SOURCE_FIELDS)}")
        if self.source == "vowels":
            # Plain NumPy, so that a published site can show them too.
            cells = np.loadtxt(samples.SAMPLES["vowel"].path, str, delimiter=",", skiprows=1)
            names, labels = np.unique(cells[:, -1], return_inverse=True)
            x, speakers = cells[:, 1:-1].astype(float), cells[:, 0]
            return sources.held_out_task(x, labels, speakers, names.tolist(), progress)
        if self.source == "digits":
            training, held_out = digits.split(self.seed)
            ink = digits.rewritten(held_out.ink, self.thicker)
            scores = digits.Reader(training, "chow-liu").scores(ink)
            return sources.digit_task(scores, held_out.labels)
        if self.source == "words":
            corpus = words.simulate(
                self.vocabulary, self.noise, self.mismatch, self.shift, seed=self.seed
            )
            return sources.word_task(corpus, self.seed, progress)
        rng = np.random.default_rng([self.seed, 1])
        roots = np.eye(_DIM) + rng.normal(0, _UNROUNDNESS, (self.classes, _DIM, _DIM))
        truth = [Gaussian(rng.normal(0, _SCATTER, _DIM), root @ root.T) for root in roots]
        return sources.gaussian_task(truth, self.training_rows, self.shift, seed=self.seed)

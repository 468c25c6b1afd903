"""Rebuild the two tables of scores: python sample_data/make_scores.py"""

import numpy as np
import pandas as pd

from lrcore import Gaussian, samples, sources

WORDS = ["up", "down", "left", "right", "stop", "go"]


def vowel_scores() -> pd.DataFrame:
    """Each speaker's vowels, scored by full Gaussians fitted to the other speakers."""
    data = samples.dataset("vowel")
    scores = sources.table_task(data).scores
    names = pd.read_csv(samples.FEATURES["vowel"].path)[["speaker", "vowel"]]
    return names.join(pd.DataFrame(scores.round(3), columns=data.classes))


def simulated_scores() -> pd.DataFrame:
    """Gaussian words from twelve speakers, each shifted at random. Four are labelled."""
    rng = np.random.default_rng(0)
    truth = [Gaussian(1.3 * rng.normal(size=8), np.eye(8)) for _ in WORDS]
    task = sources.gaussian_task(truth, training_rows=200, shift=1.2, groups=12, test_rows=15)
    speakers = np.asarray(task.groups)
    table = pd.DataFrame(task.scores.round(3), columns=WORDS)
    table.insert(0, "label", np.where(speakers < 4, np.array(WORDS)[task.labels], ""))
    table.insert(0, "group", [f"s{speaker + 1:02}" for speaker in speakers])
    return table.iloc[rng.permutation(len(table))].sort_values("group", kind="stable")


if __name__ == "__main__":
    for make in (vowel_scores, simulated_scores):
        make().to_csv(samples.SCORES[make.__name__].path, index=False, lineterminator="\n")

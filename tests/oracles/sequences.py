"""Left-to-right HMMs by listing every path, and in hmmlearn."""

from itertools import combinations

import numpy as np
from hmmlearn.hmm import GaussianHMM
from scipy.stats import norm

END = 1e4  # a frame that only the added end state explains


def every_path(model, x):
    """Each state sequence with its joint log probability."""
    size = len(model.stay)
    for cuts in combinations(range(1, len(x)), size - 1):
        durations = np.diff([0, *cuts, len(x)])
        path = np.repeat(np.arange(size), durations)
        emitted = norm.logpdf(x, model.means[path], np.sqrt(model.variances[path])).sum()
        yield path, emitted + ((durations - 1) * np.log(model.stay) + np.log1p(-model.stay)).sum()


def hmmlearn_score(model, x):
    """hmmlearn lets a sequence end in any state, so an end state and frame are added."""
    size, dim = model.means.shape
    peer = GaussianHMM(size + 1, "diag")
    peer.startprob_ = np.eye(size + 1)[0]
    peer.transmat_ = np.diag([*model.stay, 1]) + np.diag(1 - model.stay, 1)
    peer.means_ = np.vstack([model.means, np.full(dim, END)])
    peer.covars_ = np.vstack([model.variances, np.full(dim, 1 / (2 * np.pi))])
    return peer.score(np.vstack([x, np.full(dim, END)]))

"""The contents of exported files and scripts."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lrcore.gaussian import Gaussian


def samples_csv(classes: Sequence[Any], names: Sequence[str], seed: int) -> bytes:
    """500 rows a class, laid out so that the file can be uploaded again."""
    import pandas as pd

    from lrcore.tables import to_bytes

    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(np.vstack([each.sample(500, rng) for each in classes]))
    frame = frame.rename(columns=lambda index: f"x{index + 1}")
    return to_bytes(frame.assign(**{"class": np.repeat(list(names), 500)}), ".csv")


def graphml(graph: Any) -> bytes:
    import networkx as nx

    return "\n".join(nx.generate_graphml(graph)).encode()


def forests_graphml(path: Any, k: int, names: Sequence[str]) -> bytes:
    """One graph of p̂ and q̂: an edge has a weight for each forest that holds it."""
    import networkx as nx

    graph = nx.Graph()
    graph.add_nodes_from(names)
    for side, forest in zip("pq", path.forests, strict=True):
        for edge in (each for each in forest if each.k <= k):
            graph.add_edge(names[edge.s], names[edge.t], **{f"weight_{side}": edge.weight})
    return graphml(graph)


def gaussians_source(p: Gaussian, q: Gaussian) -> str:
    return f"p = lrcore.{p!r}\nq = lrcore.{q!r}"

import networkx as nx
import numpy as np
import pytest

from lrcore.forests import trees


def symmetric(rng, *shape, ties=False):
    values = rng.integers(-1, 3, shape).astype(float) if ties else rng.normal(size=shape)
    return values + values.mT


def test_a_stack_gives_the_edges_of_networkx_in_their_order():
    weights = symmetric(np.random.default_rng(0), 3, 4, 9, 9) - 1.5
    slots = trees.kruskal(weights)
    assert not slots.used.all()
    for index in np.ndindex(3, 4):
        graph = nx.from_numpy_array(weights[index].clip(min=0))
        expected = [tuple(sorted(e)) for e in nx.maximum_spanning_edges(graph, data=False)]
        s, t, used = (part[index] for part in slots)
        assert list(zip(s[used], t[used], strict=True)) == expected


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_the_trace_replays_as_kruskal(seed, ties):
    weights = symmetric(np.random.default_rng(seed), 7, 7, ties=ties)
    trace, graph = trees.kruskal_trace(weights), nx.empty_graph(7)
    assert len({step[:2] for step in trace}) == 21
    assert [step.weight for step in trace] == sorted((weights[e[:2]] for e in trace), reverse=True)
    for s, t, weight, verdict, k in trace:
        loop = trees.LOOP if nx.has_path(graph, s, t) else trees.ACCEPTED
        assert verdict == (loop if weight > 0 else trees.NOT_POSITIVE)
        if verdict == trees.ACCEPTED:
            graph.add_edge(s, t)
        assert k == graph.number_of_edges()
    s, t, used = trees.kruskal(weights)
    accepted = [step[:2] for step in trace if step.verdict == trees.ACCEPTED]
    assert accepted == list(zip(s[used], t[used], strict=True))


def test_a_joint_step_places_a_pair_in_one_forest_or_in_both():
    weights = np.zeros((2, 5, 5))
    weights[:, 0, 1], weights[:, 1, 2], weights[:, 2, 3] = (3, -9), (2, 2), (0, 1)
    weights[:, 0, 2] = (0.2, 2.5)  # would close a loop in the union of the two forests
    s, t, used = trees.grow(weights + weights.mT, "joint")
    assert list(zip(s[0], t[0], strict=True))[:3] == [(1, 2), (0, 1), (2, 3)]
    assert used.tolist() == [[True, True, False, False], [True, False, True, False]]

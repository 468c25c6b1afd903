"""One row at a time, in plain Python, from the paper's words."""

from collections import Counter
from itertools import combinations

import networkx as nx


class Row:
    def __init__(self, scores, D):
        self.s, self.D = [float(x) for x in scores], D
        self.classes = range(len(self.s))

    def rank(self, i):
        return self.s[i], -i

    def beats(self, i, j):
        margin = self.s[i] - self.s[j] - float(self.D[i][j])
        return margin > 0 or (not margin < 0 and self.rank(i) > self.rank(j))

    def sequential(self, order):
        champion = order[0]
        for player in order[1:]:
            if self.beats(player, champion):
                champion = player
        return champion

    def tree(self, order):
        if len(order) == 1:
            return order[0]
        winners = [
            a if self.beats(a, b) else b for a, b in zip(order[::2], order[1::2], strict=False)
        ]
        return self.tree(winners + list(order[2 * len(winners) :]))

    def world_cup(self, order):
        sizes = Counter(place % 8 for place in range(len(order)))
        players = iter(order)
        groups = [[next(players) for _ in range(sizes[g])] for g in sorted(sizes)]
        return self.tree([self.sequential(group) for group in groups])

    def histogram(self, orders):
        wins = Counter(self.sequential(order) for order in orders)
        return [wins[i] for i in self.classes]

    def random(self, orders):
        wins = self.histogram(orders)
        return max(self.classes, key=lambda i: (wins[i], self.rank(i)))

    def cycle_closed_by(self, player, chain):
        for place, earlier in enumerate(chain):
            if self.beats(earlier, player):
                return [*chain[place:], player]
        return None

    def count(self, order):
        """This and the next two give the winner and the cycles met."""
        chain, met = [order[0]], []
        for player in order[1:]:
            if self.beats(player, chain[-1]):
                if cycle := self.cycle_closed_by(player, chain):
                    met.append(cycle)
                chain.append(player)
        return chain[-1], met

    def skip(self, order):
        chain = [order[0]]
        for place, player in enumerate(order[1:], start=1):
            if self.beats(player, chain[-1]):
                if cycle := self.cycle_closed_by(player, chain):
                    rest = order[place + 1 :]
                    if len(rest) < 2:
                        return max(self.classes, key=self.rank), [cycle]
                    winner, met = self.skip(rest)
                    return winner, [cycle, *met]
                chain.append(player)
        return chain[-1], []

    def break_(self, order):
        chain, met = [order[0]], []
        for player in order[1:]:
            while self.beats(player, chain[-1]):
                cycle = self.cycle_closed_by(player, chain)
                if not cycle:
                    chain.append(player)
                    break
                met.append(cycle)
                weakest = min(cycle, key=self.rank)
                if weakest == player:
                    break
                chain.remove(weakest)
        return chain[-1], met

    def graph(self):
        graph = nx.DiGraph()
        graph.add_nodes_from(self.classes)
        graph.add_edges_from((j, i) for i in self.classes for j in self.classes if self.beats(i, j))
        return graph

    def top_cycle(self):
        parts = nx.condensation(self.graph())
        (top,) = (part for part in parts if parts.out_degree(part) == 0)
        return sorted(parts.nodes[top]["members"])

    def triangles(self, among=None):
        trios = combinations(among or self.classes, 3)
        return sum(self.beats(a, b) == self.beats(b, c) == self.beats(c, a) for a, b, c in trios)


def random_game(rng, rows, classes, kind):
    """Scores and D: "smooth", "ties" (small integers), "gaps" (ties and −inf) or "gated"."""
    scores, upper = rng.normal(size=(rows, classes)), rng.normal(size=(classes, classes))
    if kind in ("ties", "gaps"):
        scores, upper = scores.round(), upper.round()
    if kind == "gaps":
        scores[rng.random(scores.shape) < 0.3] = float("-inf")
        scores[0] = float("-inf")
    if kind == "gated":
        scores, upper = scores.round(1), 3 * upper * (rng.random(upper.shape) < 0.015)
    if kind == "mild":
        upper *= 0.3
    return scores, upper - upper.T

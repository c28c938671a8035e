"""Homework 6: random graphs on fixed layouts, so that no edge ever runs through a node."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from numpy.random import Generator

from autograder.questions.figures.graphs import graph

NAMES = "ABCDEFGHJ"  # A sans-serif I is hard to read.
Lists = list[list[int]]


@dataclass(frozen=True)
class Layout:
    """Places for the nodes. Only two that are within `reach` of each other may be joined."""

    places: Sequence[tuple[float, float]]
    reach: float

    @property
    def names(self) -> str:
        return NAMES[: len(self.places)]

    def random_dag(self, rng: Generator, n_edges: int, lone_nodes: bool = False) -> Lists:
        """Return each node's parents. Unless told otherwise, every node has an edge."""
        nodes = range(len(self.places))
        pairs = itertools.combinations(nodes, 2)
        near = [(u, v) for u, v in pairs if math.dist(self.places[u], self.places[v]) <= self.reach]
        while True:
            edges = rng.permutation(near)[:n_edges].tolist()
            if lone_nodes or len({v for edge in edges for v in edge}) == len(nodes):
                break
        rank = rng.permutation(len(nodes))
        arrows = sorted((u, v) if rank[u] < rank[v] else (v, u) for u, v in edges)
        return [[u for u, child in arrows if child == v] for v in nodes]

    def draw(
        self,
        parents: Lists,
        directed: bool = True,
        shaded: Iterable[int] = (),
        weights: Mapping[tuple[int, int], str] | None = None,
    ) -> str:
        edges = [
            (NAMES[u], NAMES[v], *([weights[u, v]] if weights else []))
            for v, nodes in enumerate(parents)
            for u in nodes
        ]
        places = dict(zip(self.names, self.places, strict=True))
        return graph(places, edges, directed=directed, shaded=letters(shaded))


HEXAGON = Layout(
    [(0.5, 0), (1.5, 0), (0, 0.87), (1, 0.87), (2, 0.87), (0.5, 1.74), (1.5, 1.74)], 1.1
)
LATTICE = Layout(
    [(column + row % 2 / 2, 0.87 * row) for row in range(3) for column in range(3)], 1.1
)
BRIDGE = Layout([(0.5, 0), (1.5, 0), (0, 0.87), (1, 0.87), (2, 0.87)], 1.1)
LADDER = Layout([(column, row) for row in range(2) for column in range(3)], 1.5)
SQUARE = Layout([(0, 0), (1.2, 0), (1.2, 1.2), (0, 1.2)], 1.3)
VEE = Layout([(0, 0), (1.4, 0), (0.7, 0.9)], 1.5)


def letters(nodes: Iterable[int]) -> list[str]:
    return [NAMES[v] for v in sorted(nodes)]


def spell(nodes: Iterable[int]) -> str:
    return ", ".join(letters(nodes)) or "none"


def spell_path(path: Sequence[int], parents: Lists | None = None) -> str:
    """Write a path with its arrows, or with plain edges if there are no `parents`."""
    links = [
        " – " if parents is None else " → " if u in parents[v] else " ← "
        for u, v in itertools.pairwise(path)
    ]
    return "".join(NAMES[v] + link for v, link in zip(path, [*links, ""], strict=True))

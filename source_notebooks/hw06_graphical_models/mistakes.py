"""Homework 6: wrong implementations, shared by the checks and the hand computations."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from reference import gaussian, graphs
from reference.arguments import Array, Matrix, Vector
from reference.graphical_models import Parents, query_by_enumeration
from reference.graphs import Graph, Nodes

# Whether a collider lets a path through, given that it is observed, and that a descendant is.
Opens = Callable[[bool, bool], bool]


def log_density_with(X: Matrix, mean: Vector, cov: Matrix, log_normaliser: float) -> Vector:
    """Return the log-density with another constant in front."""
    peak = gaussian.gaussian_log_density(mean[None], mean, cov)
    return gaussian.gaussian_log_density(X, mean, cov) - peak + log_normaliser


def log_volume(cov: Matrix) -> float:
    return np.linalg.slogdet(2 * np.pi * cov)[1] / 2


def two_generations(graph: Graph, node: int) -> set[int]:
    return set(graph[node]).union(*(graph[v] for v in graph[node]))


def descendants_in_one_pass(parents: Graph, node: int) -> set[int]:
    found = {node}
    for v, nodes in enumerate(parents):
        if found.intersection(nodes):
            found.add(v)
    return found - {node}


def parents_and_children(parents: Graph, node: int) -> set[int]:
    return graphs.skeleton(parents)[node]


def siblings_for_co_parents(parents: Graph, node: int) -> set[int]:
    children = graphs.reverse_edges(parents)
    return parents_and_children(parents, node).union(*(children[v] for v in parents[node])) - {node}


def every_clique(neighbours: Graph) -> list[list[int]]:
    found = {
        subset
        for clique in graphs.maximal_cliques(neighbours)
        for size in range(len(clique))
        for subset in itertools.combinations(clique, size + 1)
    }
    return sorted(map(list, found))


def largest_cliques(neighbours: Graph) -> list[list[int]]:
    cliques = graphs.maximal_cliques(neighbours)
    return [clique for clique in cliques if len(clique) == max(map(len, cliques))]


def cliques_short_of_everything(neighbours: Graph) -> list[list[int]]:
    n, cliques = len(neighbours), graphs.maximal_cliques(neighbours)
    if len(cliques) > 1:
        return cliques
    return [list(nodes) for nodes in itertools.combinations(range(n), n - 1)]


def paths_between(neighbours: Graph, A: Nodes, B: Nodes) -> list[list[int]]:
    return [path for a in A for b in B for path in graphs.simple_paths(neighbours, a, b)]


def one_path_cut(neighbours: Graph, A: Nodes, B: Nodes, C: Nodes) -> bool:
    paths = paths_between(neighbours, A, B)
    return not paths or any(set(path).intersection(C) for path in paths)


def one_pair_suffices(test: Callable[..., bool]) -> Callable[..., bool]:
    return lambda graph, A, B, C: any(test(graph, [a], [b], C) for a in A for b in B)


def all_blocked(
    parents: Graph, paths: Iterable[Sequence[int]], observed: Nodes, above: Nodes, opens: Opens
) -> bool:
    """Judge the paths with `opens` for colliders. `above` holds the observed nodes' ancestors."""

    def blocks(u: int, v: int, w: int) -> bool:
        collider = u in parents[v] and w in parents[v]
        return not opens(v in observed, v in above) if collider else v in observed

    return all(any(map(blocks, path, path[1:], path[2:])) for path in paths)


def d_separation_by(opens: Opens) -> Callable[..., bool]:
    def test(parents: Graph, A: Nodes, B: Nodes, C: Nodes) -> bool:
        above = [u for v in C for u in graphs.find_ancestors(parents, v)]
        return all_blocked(parents, paths_between(graphs.skeleton(parents), A, B), C, above, opens)

    return test


# Each wrong rule for colliders, with its name and hint.
COLLIDER_RULES: list[tuple[str, Opens, str]] = [
    (
        "a collider treated like any other node",
        lambda observed, below: not observed,
        "Where two arrows meet head to head the rule is reversed: observing opens the path.",
    ),
    (
        "a collider's descendants ignored",
        lambda observed, below: observed,
        "A collider also lets a path through when one of its descendants is observed.",
    ),
    (
        "colliders that always block",
        lambda observed, below: False,
        "Observing a common effect makes its causes dependent, so a collider can be opened.",
    ),
]


def ancestors_of_the_ends_only(parents: Graph, A: Nodes, B: Nodes, C: Nodes) -> bool:
    kept = {*A, *B}.union(*(graphs.find_ancestors(parents, v) for v in {*A, *B}))
    return graphs.is_separated(graphs.moralise(graphs.subgraph(parents, kept)), A, B, C)


def ancestors_alone(parents: Graph, A: Nodes, B: Nodes, C: Nodes) -> bool:
    kept = {u for v in {*A, *B, *C} for u in graphs.find_ancestors(parents, v)}
    return graphs.is_separated(graphs.moralise(graphs.subgraph(parents, kept)), A, B, C)


def directed_paths_only(parents: Graph, A: Nodes, B: Nodes, C: Nodes) -> bool:
    cut = graphs.subgraph(parents, set(range(len(parents))).difference(C))
    ends = [(A, B), (B, A)]
    return not any(graphs.find_ancestors(cut, v).intersection(S) for S, T in ends for v in T)


def marries_neighbours_in_the_list(parents: Graph) -> list[set[int]]:
    neighbours = graphs.skeleton(parents)
    for u, v in itertools.chain.from_iterable(map(itertools.pairwise, parents)):
        neighbours[u].add(v)
        neighbours[v].add(u)
    return neighbours


def lookups(sizes: Sequence[int], scopes: Parents, tables: Sequence[Array]) -> list[Array]:
    """Return each table's entry at every configuration, reading its axes as its scope says."""
    values = np.indices(sizes)
    return [table[tuple(values[list(scope)])] for scope, table in zip(scopes, tables, strict=True)]


def joint_reading(scope: Callable[[int, list[int]], list[int]]) -> Callable[..., Any]:
    def joint(parents: list[list[int]], tables: Sequence[Array]) -> Any:
        scopes = [scope(v, nodes) for v, nodes in enumerate(parents)]
        return math.prod(lookups([table.shape[-1] for table in tables], scopes, tables))

    return joint


def joint_by_reshaping(parents: Parents, tables: Sequence[Array]) -> Any:
    sizes = [table.shape[-1] for table in tables]
    return math.prod(
        table.reshape([size if u == v or u in parents[v] else 1 for u, size in enumerate(sizes)])
        for v, table in enumerate(tables)
    )


def query_unnormalised(joint: Array, target: int, evidence: dict[int, int]) -> Vector:
    chosen = joint[tuple(evidence.get(v, slice(None)) for v in range(joint.ndim))]
    return query_by_enumeration(joint, target, evidence) * chosen.sum()


def query_with_stale_axis(joint: Array, target: int, evidence: dict[int, int]) -> Vector:
    chosen = joint[tuple(evidence.get(v, slice(None)) for v in range(joint.ndim))]
    weights = chosen.sum(axis=tuple(v for v in range(chosen.ndim) if v != target))
    return weights / weights.sum()


def skips_loose_variables(n_values: list[int], cliques: Parents, potentials: list[Array]) -> float:
    sizes = [size if any(v in c for c in cliques) else 1 for v, size in enumerate(n_values)]
    return np.sum(math.prod(lookups(sizes, cliques, potentials)))


def boltzmann_scores(weights: Matrix, biases: Vector, off: int = 0) -> Array:
    states = np.where(np.moveaxis(np.indices([2] * len(biases)), 0, -1), 1, off)
    return states @ biases + ((states @ weights) * states).sum(axis=-1) / 2


def normalised(weights: Array) -> Array:
    return weights / weights.sum()

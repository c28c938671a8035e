"""Right solutions in another style, written from the stubs alone."""

import itertools
import math
from typing import Any

import numpy as np
from scipy.special import logsumexp


def gaussian_log_density(X: Any, mean: Any, cov: Any) -> Any:
    spreads, axes = np.linalg.eigh(cov)
    return [
        -sum(
            math.log(2 * math.pi * s) + c * c / s
            for c, s in zip((x - mean) @ axes, spreads, strict=True)
        )
        / 2
        for x in X
    ]


def find_ancestors(parents: Any, node: Any) -> Any:
    found = set(parents[node])
    for parent in parents[node]:
        found |= find_ancestors(parents, parent)
    return found


def find_descendants(parents: Any, node: Any) -> Any:
    return [v for v in range(len(parents)) if node in find_ancestors(parents, v)]


def network_joint(parents: Any, tables: Any) -> Any:
    operands = []
    for v, table in enumerate(tables):
        operands += [table, [*parents[v], v]]
    return np.einsum(*operands, list(range(len(tables)))).tolist()


def query_by_enumeration(joint: Any, target: Any, evidence: Any) -> Any:
    totals = [0.0] * joint.shape[target]
    for x in np.ndindex(*joint.shape):
        if all(x[v] == value for v, value in evidence.items()):
            totals[x[target]] += joint[x]
    return [total / sum(totals) for total in totals]


def markov_blanket(parents: Any, node: Any) -> Any:
    families = [{v, *above} for v, above in enumerate(parents)]
    return frozenset(v for family in families if node in family for v in family if v != node)


def bron_kerbosch(neighbours: Any, clique: Any, candidates: Any, tried: Any) -> Any:
    if not candidates and not tried:
        return [clique]
    found = []
    for v in sorted(candidates, reverse=True):
        near = set(neighbours[v])
        found += bron_kerbosch(neighbours, (*clique, v), candidates & near, tried & near)
        candidates, tried = candidates - {v}, tried | {v}
    return found


def maximal_cliques(neighbours: Any) -> Any:
    return bron_kerbosch(neighbours, (), set(range(len(neighbours))), set())


def partition_function(n_values: Any, cliques: Any, potentials: Any) -> Any:
    operands: list[Any] = []
    for v, size in enumerate(n_values):
        operands += [np.ones(size), [v]]
    for clique, potential in zip(cliques, potentials, strict=True):
        operands += [potential, list(clique)]
    return np.einsum(*operands, [])


def boltzmann_joint(weights: Any, biases: Any) -> Any:
    scores = np.zeros([2] * len(biases))
    for x in np.ndindex(*scores.shape):
        on = [i for i, unit in enumerate(x) if unit]
        scores[x] = sum(biases[i] for i in on) + sum(
            weights[i][j] for i, j in itertools.combinations(on, 2)
        )
    return np.exp(scores - logsumexp(scores))


def is_separated(neighbours: Any, A: Any, B: Any, C: Any) -> Any:
    n = len(neighbours)
    step = np.eye(n)
    for u in range(n):
        for v in neighbours[u]:
            step[u, v] = u not in C and v not in C
    return np.all(np.linalg.matrix_power(step, n)[np.ix_(list(A), list(B))] == 0)


def moralise(parents: Any) -> Any:
    return [sorted(markov_blanket(parents, v)) for v in range(len(parents))]


def is_d_separated(parents: Any, A: Any, B: Any, C: Any) -> Any:
    # Bayes ball: a state is a node, and whether the ball came to it from a child.
    waiting, seen = [(a, True) for a in A], set()
    while waiting:
        v, from_child = waiting.pop()
        if (v, from_child) in seen:
            continue
        seen.add((v, from_child))
        if v in B:
            return False
        if v not in C:
            waiting += [(child, False) for child, above in enumerate(parents) if v in above]
        if from_child != (v in C):
            waiting += [(parent, True) for parent in parents[v]]
    return True


def network_precision(weights: Any, variances: Any) -> Any:
    effects = sum(np.linalg.matrix_power(weights, length) for length in range(len(variances)))
    return np.linalg.inv(effects @ np.diag(variances) @ np.transpose(effects))

"""Bayesian networks and Markov random fields, with discrete or Gaussian variables.

A discrete joint distribution is an array with one axis for each variable: joint[x0, x1, ...].
Graphs are as in `reference.graphs`. Everything here enumerates, so it suits small models.
"""

import itertools
import math
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from reference.arguments import (
    NON_NEGATIVE,
    POSITIVE_COUNT,
    Array,
    Index,
    Indices,
    Matrix,
    Reals,
    Sizes,
    Vector,
    checked,
    distribution,
    distributions,
    positive,
    positive_definite,
    probabilities,
    symmetric,
)
from reference.graphs import (
    DISJOINT_SETS,
    Graph,
    Nodes,
    acyclic,
    is_dag,
    node_list,
    one_node,
    topological_order,
    undirected,
)

Parents = Sequence[Sequence[int]]


def _joint(name: str, value: Any, sizes: Sizes) -> Array:
    joint = distribution("...")(name, value, sizes)
    if sizes.setdefault("nodes", joint.ndim) != joint.ndim:
        raise ValueError(f"{name} must have {sizes['nodes']} axes, one for each node")
    sizes.update({f"x{v}": size for v, size in enumerate(joint.shape)})
    return joint


def _scopes(name: str, value: Any, sizes: Sizes) -> list[list[int]]:
    """Check the variables of each factor, and note them for the rule that checks its table."""
    scopes = [node_list(name, scope, sizes) for scope in value]
    sizes["factors"] = len(scopes)
    for f, scope in enumerate(scopes):
        sizes[f"factor {f}"] = len(scope)
        sizes.update({f"factor {f} axis {axis}": v for axis, v in enumerate(scope)})
    return scopes


def _factors(name: str, value: Any, sizes: Sizes) -> list[Array]:
    if len(value) != sizes["factors"]:
        raise ValueError(f"{name} must hold {sizes['factors']} tables, not {len(value)}")
    tables = []
    for f, table in enumerate(value):
        scope = [sizes[f"factor {f} axis {axis}"] for axis in range(sizes[f"factor {f}"])]
        tables.append(Reals(" ".join(f"x{v}" for v in scope), low=0)(f"{name}[{f}]", table, sizes))
    return tables


def _network(name: str, value: Any, sizes: Sizes) -> list[list[int]]:
    parents = acyclic(name, value, sizes)
    _scopes(name, [[*nodes, v] for v, nodes in enumerate(parents)], sizes)
    return parents


def _conditionals(name: str, value: Any, sizes: Sizes) -> list[Array]:
    tables = _factors(name, value, sizes)
    return [distributions("...")(f"{name}[{v}]", table, sizes) for v, table in enumerate(tables)]


def _n_values(name: str, value: Any, sizes: Sizes) -> list[int]:
    counts = Index("nodes")(name, value, sizes).tolist()
    if 0 in counts:
        raise ValueError(f"{name}: every variable needs at least one value")
    sizes.update({f"x{v}": count for v, count in enumerate(counts)})
    return counts


def _evidence(name: str, value: Any, sizes: Sizes) -> dict[int, int]:
    if not isinstance(value, Mapping):
        raise ValueError(f"{name} must be a dict from variables to their observed values")
    for v, x in value.items():
        size = sizes[f"x{one_node(name, v, sizes)}"]
        if not (isinstance(x, Integral) and 0 <= int(x) < size):
            raise ValueError(f"{name}: variable {v} takes the values 0 to {size - 1}, not {x!r}")
    return dict(value)


def _network_weights(name: str, value: Any, sizes: Sizes) -> Matrix:
    weights = Reals("d d")(name, value, sizes)
    if not is_dag([np.flatnonzero(row) for row in weights]):
        raise ValueError(f"the non-zero entries of {name} make a directed cycle")
    return weights


def _couplings(name: str, value: Any, sizes: Sizes) -> Matrix:
    weights = symmetric(name, value, sizes)
    if weights.diagonal().any():
        raise ValueError(f"{name} must have a zero diagonal")
    if len(weights) > 20:
        raise ValueError(f"2**{len(weights)} states are too many to list")
    return weights


@checked(parents=_network, tables=_conditionals)
def network_joint(parents: Parents, tables: Sequence[Array]) -> Array:
    """Return the joint distribution of a discrete Bayesian network.

    Args:
        parents: a DAG. parents[v] lists the parents of v, not always in rising order. A
            parent's number may be higher or lower than its child's.
        tables: one array for each variable. tables[v] has an axis for each parent, in the order
            of parents[v], then one for v itself. If parents[1] is [2, 0], then
            tables[1][a, b, c] is p(x1 = c | x2 = a, x0 = b).

    Returns:
        An array with one axis for each variable, in the order 0, 1, 2, ...:
        joint[a, b, c] is p(x0 = a, x1 = b, x2 = c). Variables may differ in their number of values.
    """
    n_values = [table.shape[-1] for table in tables]
    values = np.indices(n_values, sparse=True)
    joint = np.ones(n_values, dtype=int)
    for v, table in enumerate(tables):
        joint = joint * table[tuple(values[u] for u in [*parents[v], v])]
    return joint


@checked(joint=_joint, target=one_node, evidence=_evidence)
def query_by_enumeration(joint: Array, target: int, evidence: Mapping[int, int]) -> Vector:
    """Return the distribution of one variable, given the observed values of some others.

    Args:
        joint: an array with one axis for each variable. joint[a, b, ...] is p(x0 = a, x1 = b, ...).
        target: the variable asked about. In the checks it is never observed.
        evidence: a dict, perhaps empty. {2: 0} means that x2 = 0 was observed. In the checks
            the evidence has a positive probability.

    Returns:
        A vector that sums to 1. Entry c is p(x_target = c | evidence).
    """
    values = np.indices(joint.shape, sparse=True)
    for v, observed in evidence.items():
        joint = joint * (values[v] == observed)
    weights = joint.sum(axis=tuple(v for v in range(joint.ndim) if v != target))
    if not weights.any():
        raise ValueError("the evidence has probability 0")
    return weights / weights.sum()


@checked(parents=_network, tables=_conditionals, draws=probabilities("n nodes"))
def sample_network(parents: Parents, tables: Sequence[Array], draws: Matrix) -> Indices:
    """Turn uniform draws (n, nodes) into n samples of the network, parents before children."""
    samples = np.zeros(draws.shape, dtype=int)
    for v in topological_order(parents):
        cumulative = tables[v].cumsum(axis=-1)[tuple(samples[:, u] for u in parents[v])]
        samples[:, v] = (cumulative[..., :-1] <= draws[:, v, None]).sum(axis=1)
    return samples


@checked(joint=_joint, nodes=node_list)
def marginal(joint: Array, nodes: Nodes) -> Array:
    """Return p(x_nodes). The other axes stay, with length 1, so that marginals broadcast."""
    return joint.sum(axis=tuple(v for v in range(joint.ndim) if v not in nodes), keepdims=True)


@checked(joint=_joint, **DISJOINT_SETS, tol=NON_NEGATIVE)
def is_independent(joint: Array, A: Nodes, B: Nodes, C: Nodes, tol: float = 1e-9) -> bool:
    """Return whether p(A, B, C) p(C) = p(A, C) p(B, C) everywhere, to a relative tolerance."""
    together = marginal(joint, [*A, *B, *C]) * marginal(joint, C)
    apart = marginal(joint, [*A, *C]) * marginal(joint, [*B, *C])
    return bool((abs(together - apart) <= tol * apart).all())


@checked(parents=acyclic, joint=_joint)
def factorises_over_dag(parents: Graph, joint: Array) -> bool:
    """Return whether the joint is the product of its own conditionals p(x_v | parents of v)."""
    order = topological_order(parents)
    return all(
        is_independent(joint, [v], set(order[:position]).difference(parents[v]), parents[v])
        for position, v in enumerate(order)
    )


@checked(neighbours=undirected, joint=_joint)
def is_pairwise_markov(neighbours: Graph, joint: Array) -> bool:
    """Return whether each two nodes without an edge are independent given all the rest."""
    nodes = set(range(joint.ndim))
    return all(
        is_independent(joint, [u], [v], nodes - {u, v})
        for u, v in itertools.combinations(nodes, 2)
        if u not in neighbours[v]
    )


@checked(neighbours=undirected, joint=_joint)
def factorises_over_field(neighbours: Graph, joint: Array) -> bool:
    """Return whether a strictly positive joint is a product of potentials on the cliques."""
    if (joint == 0).any():
        raise ValueError("joint must be strictly positive, or Hammersley-Clifford does not apply")
    return is_pairwise_markov(neighbours, joint)


@checked(parents=acyclic, n_values=_n_values)
def network_parameter_counts(parents: Graph, n_values: Sequence[int]) -> list[int]:
    """Return the number of free parameters in each variable's table. Each row sums to 1."""
    rows = [math.prod(n_values[u] for u in nodes) for nodes in parents]
    return [count * (size - 1) for count, size in zip(rows, n_values, strict=True)]


@checked(n_values=_n_values)
def joint_parameter_count(n_values: Sequence[int]) -> int:
    """Return the number of free parameters of a joint table that assumes no independence."""
    return math.prod(n_values) - 1


@checked(weights=_network_weights, variances=positive("d"))
def network_precision(weights: Matrix, variances: Vector) -> Matrix:
    """Return the precision (inverse covariance) of a linear-Gaussian network.

    The network is x_i = sum over j of weights[i, j] x_j + e_i, where the noises e_i are
    independent, with mean 0.

    Args:
        weights: (d, d). weights[i, j] is the weight on the arrow j -> i, or 0 if there is no
            such arrow. The graph is a DAG, but the matrix need not be triangular.
        variances: (d,). variances[i] is the variance of e_i, and is positive.

    Returns:
        (d, d), symmetric.
    """
    to_noise = np.eye(len(weights), dtype=weights.dtype) - weights
    return to_noise.T @ (to_noise / variances[:, None])


@checked(precision=symmetric, tol=NON_NEGATIVE)
def precision_graph(precision: Matrix, tol: float = 1e-9) -> list[set[int]]:
    """Return the Markov field of a Gaussian: an edge for each partial correlation beyond tol."""
    joined = abs(partial_correlations(precision)) > tol
    return [set(np.flatnonzero(row).tolist()) - {v} for v, row in enumerate(joined | joined.T)]


@checked(precision=positive_definite)
def partial_correlations(precision: Matrix) -> Matrix:
    """Return the correlation of each two variables given all the rest, with 1 on the diagonal."""
    precision = precision.astype(float)
    scale = np.sqrt(precision.diagonal())
    return 2 * np.eye(len(precision)) - precision / np.outer(scale, scale)


@checked(n_values=_n_values, cliques=_scopes, potentials=_factors)
def partition_function(
    n_values: Sequence[int], cliques: Parents, potentials: Sequence[Array]
) -> float:
    """Return the partition function Z of a discrete Markov random field.

    Args:
        n_values: n_values[v] is the number of values of variable v.
        cliques: a list of cliques, each a list of variables, not always in rising order. A
            variable may be in several cliques, or in none.
        potentials: one non-negative array for each clique, with its axes in the clique's order.
            If cliques[1] is [2, 0], then potentials[1][a, b] applies when x2 = a and x0 = b.

    Returns:
        Z itself, not its logarithm: the number that the product of the potentials must be
        divided by, to give a distribution over all the variables.
    """
    values = np.indices(n_values, sparse=True)
    weights = np.ones(n_values, dtype=int)
    for clique, potential in zip(cliques, potentials, strict=True):
        weights = weights * potential[tuple(values[v] for v in clique)]
    return weights.sum()


@checked(n_values=_n_values, cliques=_scopes, potentials=_factors)
def field_joint(n_values: Sequence[int], cliques: Parents, potentials: Sequence[Array]) -> Array:
    """Return the joint distribution of a Markov field, given as for `partition_function`."""
    Z = partition_function(n_values, cliques, potentials)
    if Z == 0:
        raise ValueError("the potentials rule out every configuration")
    values = np.indices(n_values, sparse=True)
    factors = (
        potential[tuple(values[v] for v in clique)]
        for clique, potential in zip(cliques, potentials, strict=True)
    )
    return math.prod(factors, start=np.ones(n_values, dtype=int)) / Z


@checked(weights=_couplings, biases="d")
def boltzmann_joint(weights: Matrix, biases: Vector) -> Array:
    """Return the joint distribution of a Boltzmann machine whose d units are each 0 or 1.

    p(x) is proportional to exp(-E(x)), where
    -E(x) = sum over i of biases[i] x_i + sum over pairs i < j of weights[i, j] x_i x_j.

    Args:
        weights: (d, d), symmetric, with a zero diagonal.
        biases: (d,). Energies may reach 1,000 in size, where exp overflows.

    Returns:
        An array of shape (2, 2, ..., 2) with d axes. joint[a, b, ...] is p(x0 = a, x1 = b, ...).
    """
    states = np.moveaxis(np.indices([2] * len(biases)), 0, -1)
    scores = states @ biases + ((states @ weights) * states).sum(axis=-1) / 2
    joint = np.exp(scores - scores.max())
    return joint / joint.sum()


@checked(n_units=POSITIVE_COUNT)
def boltzmann_from_energies(
    n_units: int, energies: Mapping[tuple[int, int], Matrix]
) -> tuple[Matrix, Vector]:
    """Return the (weights, biases) of the machine whose energy is a sum over pairs of units.

    Args:
        n_units: the number of units, each 0 or 1.
        energies: energies[i, j][a, b] is added to the energy when x_i = a and x_j = b.
    """
    tables = {pair: Reals("2 2")("an energy", E, {"2": 2}) for pair, E in energies.items()}
    exact = any(E.dtype == object for E in tables.values())
    weights = np.zeros((n_units, n_units), dtype=object if exact else float)
    biases = np.zeros_like(weights[0])
    for pair, E in tables.items():
        i, j = node_list("a pair", pair, {"nodes": n_units})
        weights[[i, j], [j, i]] += E[1, 0] + E[0, 1] - E[0, 0] - E[1, 1]
        biases[i] += E[0, 0] - E[1, 0]
        biases[j] += E[0, 0] - E[0, 1]
    return weights, biases

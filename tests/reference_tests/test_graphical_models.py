import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

from reference import graphical_models as models
from reference import graphs

# Bishop, Pattern Recognition and Machine Learning, section 8.2.1: battery, fuel, gauge.
FUEL = (
    [[], [], [0, 1]],
    [[0.1, 0.9], [0.1, 0.9], [[[0.9, 0.1], [0.8, 0.2]], [[0.8, 0.2], [0.2, 0.8]]]],
)
# Koller and Friedman, Probabilistic Graphical Models, figure 3.4: D, I, G, S, L.
STUDENT = (
    [[], [], [1, 0], [1], [2]],
    [
        [0.6, 0.4],
        [0.7, 0.3],
        [[[0.3, 0.4, 0.3], [0.05, 0.25, 0.7]], [[0.9, 0.08, 0.02], [0.5, 0.3, 0.2]]],
        [[0.95, 0.05], [0.2, 0.8]],
        [[0.1, 0.9], [0.4, 0.6], [0.99, 0.01]],
    ],
)
# Russell and Norvig, Artificial Intelligence: A Modern Approach, 3rd edition, figure 14.2.
BURGLARY = (
    [[], [], [0, 1], [2], [2]],
    [
        [0.999, 0.001],
        [0.998, 0.002],
        [[[0.999, 0.001], [0.71, 0.29]], [[0.06, 0.94], [0.05, 0.95]]],
        [[0.95, 0.05], [0.1, 0.9]],
        [[0.99, 0.01], [0.3, 0.7]],
    ],
)
SQUARE = [[1, 3], [0, 2], [1, 3], [0, 2]]


@pytest.mark.parametrize(
    ("network", "target", "value", "evidence", "published"),
    [
        (FUEL, 2, 0, {}, 0.315),
        (FUEL, 2, 0, {1: 0}, 0.81),
        (FUEL, 1, 0, {2: 0}, 0.257),
        (FUEL, 1, 0, {2: 0, 0: 0}, 0.111),
        (STUDENT, 4, 1, {}, 0.502),
        (STUDENT, 4, 1, {1: 0, 0: 0}, 0.513),
        (STUDENT, 0, 1, {2: 2}, 0.629),
        (STUDENT, 1, 1, {2: 2, 3: 1}, 0.578),
        (BURGLARY, 0, 1, {3: 1, 4: 1}, 0.284),
    ],
)
def test_published_queries(network, target, value, evidence, published):
    answer = models.query_by_enumeration(models.network_joint(*network), target, evidence)
    assert answer[value] == pytest.approx(published, abs=5e-4)


def test_fractions_stay_exact():
    exact = np.vectorize(lambda x: Fraction(str(x)), otypes=[object])
    joint = models.network_joint(FUEL[0], [exact(table) for table in FUEL[1]])
    assert models.query_by_enumeration(joint, 1, {2: 0})[0] == Fraction(9, 35)


def test_samples_follow_the_joint():
    samples = models.sample_network(*STUDENT, np.random.default_rng(0).random((40_000, 5)))
    joint = models.network_joint(*STUDENT)
    counts = np.zeros_like(joint)
    np.add.at(counts, tuple(samples.T), 1)
    assert_allclose(counts / len(samples), joint, atol=0.006)


def test_independence_in_the_table_is_d_separation_in_the_graph():
    joint = models.network_joint(*STUDENT)
    assert_allclose(models.marginal(joint, [1]).ravel(), [0.7, 0.3])
    for a, b, *rest in itertools.permutations(range(5), 4):
        for C in (rest[:0], rest[:1], rest):
            separated = graphs.is_d_separated(STUDENT[0], [a], [b], C)
            assert models.is_independent(joint, [a], [b], C) == separated


def test_factorisation_needs_every_edge():
    joint = models.network_joint(*STUDENT)
    assert models.factorises_over_dag(STUDENT[0], joint)
    assert models.factorises_over_dag([[1], [], [1, 0], [1], [2, 3]], joint)
    assert not models.factorises_over_dag([[], [], [1], [1], [2]], joint)
    assert models.factorises_over_field(graphs.moralise(STUDENT[0]), joint)
    assert not models.factorises_over_field(graphs.skeleton(STUDENT[0]), joint)


def test_parameter_counts():
    assert models.network_parameter_counts(STUDENT[0], [2, 2, 3, 2, 2]) == [1, 1, 8, 2, 3]
    complete = models.network_parameter_counts([[], [0], [0, 1]], [3, 4, 5])
    assert sum(complete) == models.joint_parameter_count([3, 4, 5]) == 59


def test_precision_inverts_the_covariance_and_its_graph_is_the_moral_graph():
    rng = np.random.default_rng(0)
    parents = [[2, 3], [0], [], [], [1, 2]]
    weights, variances = np.zeros((5, 5)), rng.uniform(0.5, 2, 5)
    from_noise = np.diag(np.sqrt(variances))
    for v in graphs.topological_order(parents):
        for u in parents[v]:
            weights[v, u] = rng.normal()
            from_noise[v] += weights[v, u] * from_noise[u]
    cov = from_noise @ from_noise.T
    precision = models.network_precision(weights, variances)
    assert_allclose(precision @ cov, np.eye(5), atol=1e-12)
    assert models.precision_graph(precision) == graphs.moralise(parents)
    pair = cov[:2, :2] - cov[:2, 2:] @ np.linalg.solve(cov[2:, 2:], cov[2:, :2])
    correlation = pair[0, 1] / np.sqrt(pair[0, 0] * pair[1, 1])
    assert_allclose(models.partial_correlations(precision)[0, :2], [1, correlation])


def test_field_matches_einsum():
    rng = np.random.default_rng(0)
    sizes, cliques = [2, 3, 4, 2], [[1, 0], [1, 2], [3, 2], [0, 3]]
    potentials = [rng.random([sizes[v] for v in clique]) for clique in cliques]
    weights = np.einsum("ba,bc,dc,ad->abcd", *potentials)
    assert_allclose(models.partition_function(sizes, cliques, potentials), weights.sum())
    assert_allclose(models.partition_function([*sizes, 3], cliques, potentials), 3 * weights.sum())
    joint = models.field_joint(sizes, cliques, potentials)
    assert_allclose(joint, weights / weights.sum())
    assert models.is_pairwise_markov(SQUARE, joint)


@pytest.mark.parametrize("scale", [1, 400])
def test_boltzmann_machine_matches_its_pair_energies(scale):
    rng = np.random.default_rng(1)
    energies = {pair: scale * rng.normal(size=(2, 2)) for pair in [(0, 1), (2, 1), (0, 2), (1, 0)]}
    states = itertools.product([0, 1], repeat=3)
    totals = [sum(E[x[i], x[j]] for (i, j), E in energies.items()) for x in states]
    weights = np.array([math.exp(min(totals) - total) for total in totals])
    joint = models.boltzmann_joint(*models.boltzmann_from_energies(3, energies))
    assert_allclose(joint.ravel(), weights / weights.sum(), atol=1e-300)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (models.network_joint, ([[]], [[0.5, 0.6]]), "sum to 1"),
        (models.network_joint, ([[], [0]], [[0.5, 0.5], np.full((3, 2), 0.5)]), "shape"),
        (models.network_joint, ([[], [0]], [[0.5, 0.5]]), "2 tables"),
        (models.query_by_enumeration, ([[0.5, 0], [0.5, 0]], 0, {1: 1}), "probability 0"),
        (models.query_by_enumeration, (np.eye(2) / 2, 0, {1: 2}), "values 0 to 1"),
        (models.factorises_over_field, ([[], []], np.eye(2) / 2), "strictly positive"),
        (models.factorises_over_dag, ([[]], np.eye(2) / 2), "axes"),
        (models.network_precision, ([[0, 1], [1, 0]], [1, 1]), "cycle"),
        (models.network_precision, ([[0]], [0]), "positive"),
        (models.partition_function, ([2, 3], [[1, 0]], [np.ones((2, 3))]), "shape"),
        (models.field_joint, ([2], [[0]], [[0, 0]]), "every configuration"),
        (models.boltzmann_joint, (np.eye(2), [0, 0]), "zero diagonal"),
    ],
)
def test_bad_arguments_are_refused(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)

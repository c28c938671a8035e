"""Inputs that several exercises share."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from autograder.authoring import Arguments
from reference import mixtures
from reference.arguments import Matrix

# (n, d, k) all differ, so that a mixed-up axis shows.
SIZES = [(3, 1, 2), (4, 2, 3), (5, 3, 2), (6, 2, 1), (7, 1, 3), (8, 2, 4), (9, 4, 3), (12, 3, 5)]
SIZES += [(20, 5, 4), (36, 2, 6)]


def until(draw: Callable[[], Arguments], *tests: Callable[..., Any]) -> Arguments:
    """Draw cases until one passes all the tests."""
    while True:
        case = draw()
        if all(test(**case) for test in tests):
            return case


def points(rng: Generator, n: int, d: int) -> Matrix:
    return rng.normal(1, 3, (n, d)).round(1 if n < 10 else 3)


def clear_minimum(values: Matrix) -> bool:
    """Tell whether each row's least entry wins by more than rounding could undo."""
    return bool((np.diff(np.sort(values)[..., :2]) > 1e-6).all())


def manhattan(X: Matrix, centres: Matrix) -> Matrix:
    return np.abs(X[:, None] - centres).sum(axis=2)


def labelled(rng: Generator) -> Iterator[Arguments]:
    for n, d, k in SIZES:
        labels = rng.permutation(np.append(np.arange(k), rng.integers(k, size=n - k)))
        yield {"X": points(rng, n, d), "labels": labels, "centroids": points(rng, k, d) + 0.05}
    for n, d, used in ((5, 2, [0, 2]), (7, 3, [1, 2])):
        labels = rng.permutation(np.resize(used, n))
        yield {"X": points(rng, n, d), "labels": labels, "centroids": points(rng, 4, d) + 0.05}


# (n, d, k) all differ, so that a mixed-up axis shows.
MIXTURE_SIZES = [
    (3, 1, 2),
    (4, 2, 3),
    (5, 3, 2),
    (6, 2, 1),
    (7, 1, 3),
    (8, 2, 4),
    (9, 4, 3),
    (12, 3, 5),
]
MIXTURE_SIZES += [(20, 5, 4), (50, 2, 6)]


def mixture_case(rng: Generator, n: int, d: int, k: int, spread: float = 1.5) -> Arguments:
    """Draw overlapping components of unequal weights: equal ones would hide a missing weight."""
    counts = rng.choice(np.arange(2, 12), k, replace=False)
    weights = (counts / counts.sum()).round(2)
    weights[0] += 1 - weights.sum()
    means = rng.normal(1, spread, (k, d)).round(1)
    variances = rng.choice([0.5, 0.7, 1.4, 1.8, 2.5, 3.0, 4.0], k, replace=False)
    X = mixtures.sample_mixture(weights, means, variances, n, rng)[0].round(1 if n < 10 else 3)
    return {"X": X, "weights": weights, "means": means, "variances": variances}


def near_points(rng: Generator) -> Iterator[Arguments]:
    return (mixture_case(rng, *size) for size in MIXTURE_SIZES)


def near_and_far_points(rng: Generator) -> Iterator[Arguments]:
    yield from near_points(rng)
    for size in ((4, 2, 3), (6, 3, 2)):
        case = mixture_case(rng, *size)
        case["X"][1] += 90
        yield case

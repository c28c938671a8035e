"""Nonparametric density estimates, all of the form p(x) = K / (n V).

A kernel estimate fixes the volume V and counts; the nearest-neighbour estimate fixes the count K.
"""

import math

import numpy as np

from reference.arguments import POSITIVE, POSITIVE_COUNT, Matrix, Vector, checked


@checked(X="n d", queries="m d", h=POSITIVE)
def parzen_density(queries: Matrix, X: Matrix, h: float) -> Vector:
    """Return the Parzen estimate, which counts the points in a cube around each query.

    Args:
        queries: (m, d) places at which to estimate the density.
        X: (n, d) data.
        h: the *side* of the cube, which is centred on the query. A point on its surface counts.

    Returns:
        (m,) densities.
    """
    n, d = X.shape
    inside = np.ones((len(queries), n), dtype=bool)
    for axis in range(d):
        inside &= np.abs(queries[:, axis, None] - X[:, axis]) <= h / 2
    return inside.sum(axis=1) / (n * h**d)


@checked(X="n d", queries="m d", h=POSITIVE)
def gaussian_kde(queries: Matrix, X: Matrix, h: float) -> Vector:
    """Return the mean of n Gaussian densities, one centred on each point, at each query.

    Args:
        queries: (m, d) places at which to estimate the density.
        X: (n, d) data.
        h: the standard deviation of each Gaussian, along every axis.

    Returns:
        (m,) densities, not their logarithms.
    """
    d = X.shape[1]
    squared = sum((queries[:, axis, None] - X[:, axis]) ** 2 for axis in range(d))
    return np.exp(-squared / (2 * h**2)).mean(axis=1) / (2 * np.pi * h**2) ** (d / 2)


@checked(d=POSITIVE_COUNT)
def unit_ball_volume(d: int) -> float:
    """Return the volume of a ball of radius 1 in d dimensions: 2, pi, 4 pi / 3, ..."""
    return math.pi ** (d / 2) / math.gamma(d / 2 + 1)


@checked(X="n d", queries="m d", k=POSITIVE_COUNT)
def knn_density(queries: Matrix, X: Matrix, k: int) -> Vector:
    """Return k / (n V), where V is the volume of the ball that just reaches the k-th nearest point.

    Args:
        queries: (m, d) centres of the balls. No checked query lies on a data point.
        X: (n, d) data. Distances are Euclidean.
        k: from 1 (the nearest point) to n.

    Returns:
        (m,) estimates.
    """
    n, d = X.shape
    if k > n:
        raise ValueError(f"k must be at most n = {n}, not {k}")
    squared = sum((queries[:, axis, None] - X[:, axis]) ** 2 for axis in range(d))
    radii = np.sqrt(np.partition(squared, k - 1, axis=1)[:, k - 1])
    with np.errstate(divide="ignore"):
        return k / (n * unit_ball_volume(d) * radii**d)

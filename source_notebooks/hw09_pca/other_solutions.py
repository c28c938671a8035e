"""Right solutions in another style, written from the stubs alone."""

import math
import statistics
from typing import Any

import numpy as np


def _components(X: Any) -> Any:
    """Return the covariance's eigenvalues and eigenvectors, largest first."""
    values, vectors = np.linalg.eigh(covariance_matrix(X))
    return values[::-1], vectors[:, ::-1]


def standardise(X: Any) -> Any:
    columns = []
    for column in X.T.tolist():
        mean, spread = statistics.mean(column), statistics.stdev(column)
        columns.append([(value - mean) / spread if spread else 0 for value in column])
    return np.transpose(columns).tolist()


def covariance_matrix(X: Any) -> Any:
    """Update the mean and the sums of products one point at a time, as Welford does."""
    mean, products = np.zeros(X.shape[1]), np.zeros((X.shape[1], X.shape[1]))
    for count, point in enumerate(X, start=1):
        step = point - mean
        mean += step / count
        products += np.outer(step, point - mean)
    return products / (len(X) - 1)


def power_iteration(A: Any, start: Any, steps: int = 100) -> Any:
    v = list(start)
    for _ in range(steps):
        product = [math.fsum(row * v) for row in A]
        largest = max(product, key=abs)
        v = [entry / largest for entry in product]
    length = math.hypot(*v)
    return np.dot(v, A @ v) / length**2, [entry / length for entry in v]


def svd(X: Any) -> Any:
    """Take U from X X^T. The QR factorisation of X^T U then gives both V and s."""
    U = np.linalg.eigh(X @ X.T)[1][:, ::-1][:, : min(X.shape)]
    V, triangle = np.linalg.qr(X.T @ U)
    s = np.diag(triangle)
    return U, np.abs(s).tolist(), (V * np.where(s < 0, -1, 1)).T


def low_rank_approximation(X: Any, k: int) -> Any:
    values, vectors = np.linalg.eigh(X.T @ X)
    approximation = np.zeros(X.shape)
    for j in range(1, k + 1):
        approximation += np.outer(X @ vectors[:, -j], vectors[:, -j])
    return approximation, math.sqrt(max(sum(values[: len(values) - k]), 0))


def pca(X: Any, k: int) -> Any:
    values, vectors = _components(X)
    directions = -vectors[:, :k]
    scores = X @ directions
    return [directions.tolist(), (scores - scores.mean(axis=0)).tolist(), list(values[:k])]


def explained_variance(X: Any, k: int) -> Any:
    total = sum(statistics.variance(column) for column in X.T.tolist())
    return [value / total for value in _components(X)[0][:k]]


def reconstruct(X: Any, mean: Any, directions: Any) -> Any:
    return [mean + directions @ np.linalg.lstsq(directions, point - mean)[0] for point in X]


def whiten(X: Any, k: int) -> Any:
    return standardise(X @ _components(X)[1][:, :k])

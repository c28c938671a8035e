"""Right solutions in another style, written from the stubs alone."""

import itertools
import math
from typing import Any

import numpy as np
from scipy import linalg, special


def hinge_objective(X: Any, y: Any, theta: Any, offset: float, lam: float) -> float:
    slacks = [max(0, 1 - label * (row @ theta + offset)) for row, label in zip(X, y, strict=True)]
    return lam * math.hypot(*theta) ** 2 / 2 + sum(slacks) / len(slacks)


def hinge_subgradient(X: Any, y: Any, theta: Any, offset: float, lam: float) -> Any:
    for_theta, for_offset = lam * theta, 0.0
    for row, label in zip(X, y, strict=True):
        if label * (offset + math.fsum(row * theta)) < 1:
            for_theta = for_theta - label * row / len(y)
            for_offset -= label / len(y)
    return [list(for_theta), for_offset]


def dual_objective(K: Any, y: Any, alpha: Any) -> float:
    pairs = itertools.product(range(len(y)), repeat=2)
    return sum(alpha) - sum(alpha[i] * alpha[j] * y[i] * y[j] * K[i, j] for i, j in pairs) / 2


def solve_dual(K: Any, y: Any, C: float) -> Any:
    # Sequential minimal optimisation of alpha * y, on the pair that breaks the KKT conditions most.
    signed = np.zeros(len(y))
    low, high = np.minimum(0, C * y), np.maximum(0, C * y)
    for _ in range(200_000):
        slope = y - K @ signed
        i = np.argmax(np.where(signed < high - 1e-12, slope, -np.inf))
        j = np.argmin(np.where(signed > low + 1e-12, slope, np.inf))
        if slope[i] - slope[j] < 1e-8:
            break
        curvature = max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12)
        step = min((slope[i] - slope[j]) / curvature, high[i] - signed[i], signed[j] - low[j])
        signed[i] += step
        signed[j] -= step
    return list(signed * y)


def margin_places(alpha: Any, C: float, tol: float = 1e-06) -> Any:
    return [0 if abs(a) <= tol else 2 if abs(a - C) <= tol else 1 for a in alpha]


def svm_offset(K: Any, y: Any, alpha: Any, C: float, tol: float = 1e-06) -> float:
    edge, floors, ceilings = [], [], []
    for i, place in enumerate(margin_places(alpha, C, tol)):
        r = y[i] - sum(alpha[j] * y[j] * K[i, j] for j in range(len(y)))
        if place == 1:
            edge.append(r)
        elif (y[i], place) in ((1, 0), (-1, 2)):
            floors.append(r)
        else:
            ceilings.append(r)
    return sum(edge) / len(edge) if edge else (max(floors) + min(ceilings)) / 2


def svm_scores(K_new: Any, y: Any, alpha: Any, offset: float) -> Any:
    return [offset + math.fsum(row * alpha * y) for row in K_new]


def linear_gram(X: Any, Z: Any) -> Any:
    return [[math.fsum(x * z) for z in Z] for x in X]


def polynomial_gram(X: Any, Z: Any, degree: int = 2) -> Any:
    return [[(value + 1) ** degree for value in row] for row in linear_gram(X, Z)]


def rbf_gram(X: Any, Z: Any, width: float = 1.0) -> Any:
    squares = np.add.outer(np.diag(X @ X.T), np.diag(Z @ Z.T)) - 2 * X @ Z.T
    return np.exp(-squares / width / width / 2)


def quadratic_features(X: Any) -> Any:
    rows = []
    for x in X:
        products = [a * b for a, b in itertools.combinations(x, 2)]
        rows.append([1, *(math.sqrt(2) * value for value in [*x, *products]), *(x * x)])
    return rows


def is_positive_semidefinite(K: Any, tol: float = 1e-08) -> bool:
    if any(abs(K[i, j] - K[j, i]) > tol for i in range(len(K)) for j in range(i)):
        return False
    # By Sylvester's law, D has the signs of the eigenvalues. A 2 x 2 block holds a negative one.
    _, D, _ = linalg.ldl(K + tol * np.eye(len(K)))
    return min(np.diag(D)) >= 0 and not np.diag(D, 1).any()


def kernel_ridge(K: Any, y: Any, lam: float) -> Any:
    values, vectors = np.linalg.eigh(K)
    return list(vectors @ (vectors.T @ y / (values + len(y) * lam)))


def nadaraya_watson(X: Any, y: Any, X_new: Any, width: float = 1.0) -> Any:
    predictions = []
    for new in X_new:
        logs = np.array([-((math.dist(new, x) / width) ** 2) / 2 for x in X])
        predictions.append(np.exp(logs - special.logsumexp(logs)) @ y)
    return predictions

"""Right solutions in another style, written from the stubs alone."""

import math
import statistics
from typing import Any

import numpy as np
from scipy import linalg


def empirical_risk(y: Any, predictions: Any, loss: str = "squared") -> float:
    total = 0.0
    for target, prediction in zip(y, predictions, strict=True):
        if loss == "squared":
            total += (target - prediction) ** 2 / 2
        elif loss == "absolute":
            total += abs(target - prediction)
        elif target != prediction:
            total += 1
    return total / len(y)


def polynomial_basis(x: Any, degree: int) -> Any:
    rows = [[1.0] for _ in x]
    for row, value in zip(rows, x, strict=True):
        for _ in range(degree):
            row.append(row[-1] * value)
    return rows


def gaussian_basis(x: Any, centres: Any, width: float) -> Any:
    return [[math.exp(-0.5 * ((value - centre) / width) ** 2) for centre in centres] for value in x]


def least_squares(X: Any, y: Any) -> Any:
    q, r = linalg.qr(X, mode="economic")
    return linalg.solve_triangular(r, q.T @ y).tolist()


def ridge(X: Any, y: Any, lam: float) -> Any:
    u, s, vt = np.linalg.svd(X, full_matrices=False)
    return vt.T @ (s / (s * s + len(y) * lam) * (u.T @ y))


def ridge_gradient(theta: Any, X: Any, y: Any, lam: float) -> Any:
    gradient = [lam * weight for weight in theta]
    for row, target in zip(X, y, strict=True):
        error = math.fsum(row * theta) - target
        for j, value in enumerate(row):
            gradient[j] += error * value / len(y)
    return gradient


def gradient_descent(theta: Any, X: Any, y: Any, lam: float, rate: float, steps: int) -> Any:
    contraction = (1 - rate * lam) * np.eye(len(theta)) - rate * X.T @ X / len(y)
    path = [list(theta)]
    for _ in range(steps):
        path.append(list(contraction @ path[-1] + rate * (y @ X) / len(y)))
    return path


def sgd_epoch(
    theta: Any, X: Any, y: Any, lam: float, rate: float, order: Any, batch_size: int = 1
) -> Any:
    waiting = list(order)
    while waiting:
        batch, waiting = waiting[:batch_size], waiting[batch_size:]
        pull = sum((y[i] - X[i] @ theta) * X[i] for i in batch)
        theta = (1 - rate * lam) * theta + rate * pull / len(batch)
    return theta


def soft_threshold(z: Any, threshold: float) -> Any:
    return z - np.clip(z, -threshold, threshold)


def lasso(X: Any, y: Any, lam: float) -> Any:
    gram, moments = X.T @ X / len(y), X.T @ y / len(y)
    theta = [0.0] * len(gram)
    while True:
        before = list(theta)
        for j in reversed(range(len(theta))):
            theta[j] = 0.0
            theta[j] = soft_threshold(moments[j] - gram[j] @ theta, lam) / gram[j, j]
        if math.dist(before, theta) < 1e-9:
            return theta


def cross_validate(X: Any, y: Any, lams: Any, k: int = 5) -> Any:
    errors = [0.0] * len(lams)
    for fold in range(k):
        kept = [i for i in range(len(y)) if i % k != fold]
        for place, lam in enumerate(lams):
            theta = ridge(X[kept], y[kept], lam)
            errors[place] += empirical_risk(y[fold::k], X[fold::k] @ theta) / k
    return [lams[errors.index(min(errors))], errors]


def bias_variance(predictions: Any, truth: Any, targets: Any) -> Any:
    parts = []
    for j, true in enumerate(truth):
        fits = [float(row[j]) for row in predictions]
        noise = statistics.fmean((row[j] - true) ** 2 for row in targets)
        parts.append([(statistics.fmean(fits) - true) ** 2, statistics.pvariance(fits), noise])
    return np.mean(parts, axis=0)

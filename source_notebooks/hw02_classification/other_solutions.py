"""Right solutions in another style, written from the stubs alone."""

import math
from typing import Any

import numpy as np
from scipy import special, stats


def perceptron(X: Any, y: Any, max_epochs: int = 100) -> Any:
    theta, updates = [0.0] * len(X[0]), 0
    for _ in range(max_epochs):
        before = updates
        for row, label in zip(X, y, strict=True):
            if label * math.fsum(row * theta) <= 0:
                theta = [weight + label * value for weight, value in zip(theta, row, strict=True)]
                updates += 1
        if updates == before:
            break
    return [theta, updates]


def sigmoid(z: Any) -> Any:
    return np.exp(-np.logaddexp(0, np.negative(z)))


def logistic_loss(theta: Any, X: Any, y: Any, lam: float = 0.0) -> float:
    total = 0.0
    for row, label in zip(X, y, strict=True):
        score = float(row @ theta)
        total += max(score, 0) - label * score + math.log(1 + math.exp(-abs(score)))
    return total / len(y) + lam * math.hypot(*theta) ** 2 / 2


def logistic_gradient(theta: Any, X: Any, y: Any, lam: float = 0.0) -> Any:
    gradient = lam * theta
    for row, label in zip(X, y, strict=True):
        sign = 1 if label else -1
        gradient = gradient - sign * sigmoid(-sign * (row @ theta)) * row / len(y)
    return list(gradient)


def logistic_irls(X: Any, y: Any) -> Any:
    scores = np.zeros(len(y))
    for _ in range(100):
        root = np.sqrt(sigmoid(scores) * sigmoid(-scores))
        working = root * scores + (y - sigmoid(scores)) / root
        theta = np.linalg.lstsq(root[:, None] * X, working, rcond=None)[0]
        before, scores = scores, X @ theta
        if max(abs(scores - before)) < 1e-8:
            break
    return theta


def one_hot(labels: Any, k: int) -> Any:
    return [[float(label == j) for j in range(k)] for label in labels]


def softmax(z: Any) -> Any:
    if np.ndim(z) == 2:
        return [softmax(row) for row in z]
    return np.exp(z - np.logaddexp.reduce(z)).tolist()


def softmax_loss(theta: Any, X: Any, y: Any, lam: float = 0.0) -> float:
    losses = [special.logsumexp(row - row[label]) for row, label in zip(X @ theta, y, strict=True)]
    return sum(losses) / len(y) + lam * np.trace(theta.T @ theta) / 2


def softmax_gradient(theta: Any, X: Any, y: Any, lam: float = 0.0) -> Any:
    gradient = np.zeros(theta.shape)
    for row, label in zip(X, y, strict=True):
        gradient += np.outer(row, softmax(row @ theta))
        gradient[:, label] -= row
    return gradient / len(y) + lam * theta


def fisher_direction(X: Any, y: Any) -> Any:
    # Least squares on the labels gives a positive multiple of Fisher's direction.
    w = np.linalg.lstsq(X - X.mean(axis=0), y - np.mean(y), rcond=None)[0]
    return list(w / np.linalg.norm(w))


def fit_gaussian_classes(X: Any, y: Any) -> Any:
    groups = [X[y == label] for label in range(max(y) + 1)]
    means = [sum(group) / len(group) for group in groups]
    between = sum(len(g) * np.outer(mean, mean) for g, mean in zip(groups, means, strict=True))
    return [len(group) / len(y) for group in groups], means, (X.T @ X - between) / len(y)


def gaussian_class_posterior(X: Any, priors: Any, means: Any, cov: Any) -> Any:
    logs = [
        math.log(prior) + np.atleast_1d(stats.multivariate_normal(mean, cov).logpdf(X))
        for prior, mean in zip(priors, means, strict=True)
    ]
    return softmax(np.transpose(logs))

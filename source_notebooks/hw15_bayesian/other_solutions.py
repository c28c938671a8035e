"""Right solutions in another style, written from the stubs alone."""

import math
from typing import Any

import numpy as np
from scipy.special import expit, log_expit


def parzen_density(queries: Any, X: Any, h: float) -> Any:
    densities = []
    for query in queries:
        inside = sum(all(query - h / 2 <= x) and all(x <= query + h / 2) for x in X)
        densities.append(inside / len(X) / h ** len(query))
    return densities


def gaussian_kde(queries: Any, X: Any, h: float) -> Any:
    log_peak = -len(X[0]) * math.log(h * math.sqrt(2 * math.pi))
    return [
        sum(math.exp(log_peak - (math.dist(query, x) / h) ** 2 / 2) for x in X) / len(X)
        for query in queries
    ]


def knn_density(queries: Any, X: Any, k: int) -> Any:
    n, d = X.shape
    radii = [sorted(math.dist(query, x) for x in X)[k - 1] for query in queries]
    return [k * math.gamma(d / 2 + 1) / n / (math.sqrt(math.pi) * r) ** d for r in radii]


def weight_posterior(Phi: Any, y: Any, alpha: Any, beta: float) -> Any:
    d = Phi.shape[1]
    mean, cov = np.zeros(d), np.diag(np.ones(d) / alpha)
    for phi, target in zip(Phi, y, strict=True):
        mean, cov = posterior_update(mean, cov, phi, target, beta)
    return mean, cov


def posterior_update(mean: Any, cov: Any, phi: Any, target: float, beta: float) -> Any:
    gain = cov @ phi / (1 / beta + phi @ cov @ phi)
    return mean + gain * (target - phi @ mean), cov - np.outer(gain, phi @ cov)


def predictive(Phi: Any, mean: Any, cov: Any, beta: float) -> Any:
    return [phi @ mean for phi in Phi], [phi @ cov @ phi + 1 / beta for phi in Phi]


def equivalent_kernel(Phi_new: Any, Phi: Any, alpha: float, beta: float) -> Any:
    return Phi_new @ Phi.T @ np.linalg.inv(Phi @ Phi.T + alpha / beta * np.eye(len(Phi)))


def log_evidence(Phi: Any, y: Any, alpha: float, beta: float) -> float:
    d = Phi.shape[1]
    mean, cov, total = np.zeros(d), np.eye(d) / alpha, 0.0
    for phi, target in zip(Phi, y, strict=True):
        (centre,), (variance,) = predictive([phi], mean, cov, beta)
        total -= (math.log(2 * math.pi * variance) + (target - centre) ** 2 / variance) / 2
        mean, cov = posterior_update(mean, cov, phi, target, beta)
    return total


def laplace_approximation(log_peak: float, hessian: Any) -> Any:
    curvatures, axes = np.linalg.eigh(hessian)
    log_widths = [math.log(-2 * math.pi / curvature) / 2 for curvature in curvatures]
    return -(axes / curvatures) @ axes.T, log_peak + sum(log_widths)


def bayesian_logistic(Phi: Any, y: Any, alpha: float) -> Any:
    d = Phi.shape[1]
    w = np.zeros(d)
    for _ in range(30):
        gradient, hessian = -alpha * w, -alpha * np.eye(d)
        for phi, label in zip(Phi, y, strict=True):
            p = expit(phi @ w)
            gradient = gradient + (label - p) * phi
            hessian = hessian - p * (1 - p) * np.outer(phi, phi)
        step = np.linalg.inv(hessian) @ gradient
        w = w - step
        if max(abs(Phi @ step)) < 1e-8:
            break
    log_peak = sum(log_expit(s if label else -s) for s, label in zip(Phi @ w, y, strict=True))
    log_peak += sum(math.log(alpha / (2 * math.pi)) - alpha * v * v for v in w) / 2
    return [w, *laplace_approximation(log_peak, hessian)]


def logistic_predictive(Phi: Any, mean: Any, cov: Any) -> Any:
    scores = [phi @ mean / math.sqrt(1 + math.pi * (phi @ cov @ phi) / 8) for phi in Phi]
    return [(1 + math.tanh(score / 2)) / 2 for score in scores]


def rvm_step(Phi: Any, y: Any, alphas: Any, beta: float) -> Any:
    mean, cov = weight_posterior(Phi, y, alphas, beta)
    gammas = np.diag(beta * cov @ Phi.T @ Phi)
    error = math.dist(y, Phi @ mean) ** 2
    return [g / m**2 for g, m in zip(gammas, mean, strict=True)], (len(y) - sum(gammas)) / error

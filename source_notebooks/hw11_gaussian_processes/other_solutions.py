"""Right solutions in another style, written from the stubs alone."""

import math
from statistics import NormalDist
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist


def rbf_gram(X: Any, Z: Any, width: float = 1.0) -> Any:
    return np.exp(-0.5 * (cdist(X, Z) / width) ** 2)


def gaussian_marginal(mean: Any, cov: Any, keep: Any) -> Any:
    return [mean[i] for i in keep], [[cov[i][j] for j in keep] for i in keep]


def gaussian_conditional(mean: Any, cov: Any, observed: Any, values: Any) -> Any:
    centre, spread = np.array(mean, dtype=float), np.array(cov, dtype=float)
    for i, value in zip(observed, values, strict=True):
        gain = spread[:, i] / spread[i, i]
        centre = centre + gain * (value - centre[i])
        spread = spread - np.outer(gain, spread[i])
    return gaussian_marginal(centre, spread, [i for i in range(len(mean)) if i not in observed])


def prior_samples(K: Any, draws: Any, jitter: float = 1e-06) -> Any:
    n = len(K)
    L = np.zeros((n, n))
    for i in range(n):
        for j in range(i):
            L[i, j] = (K[i, j] - L[i, :j] @ L[j, :j]) / L[j, j]
        L[i, i] = math.sqrt(K[i, i] + jitter - L[i, :i] @ L[i, :i])
    return [L @ draw for draw in draws]


def posterior_mean(K: Any, K_cross: Any, y: Any, noise_var: float) -> Any:
    inverse = np.linalg.inv(K + noise_var * np.eye(len(K)))
    return [row @ inverse @ y for row in K_cross]


def posterior_covariance(K: Any, K_cross: Any, K_new: Any, noise_var: float) -> Any:
    eigenvalues, vectors = np.linalg.eigh(K)
    explained = K_cross @ vectors / np.sqrt(eigenvalues + noise_var)
    return K_new - explained @ explained.T


def gp_predict(
    X: Any, y: Any, X_new: Any, width: float, noise_var: float, noisy: bool = False
) -> Any:
    inverse = np.linalg.inv(rbf_gram(X, X, width) + noise_var * np.eye(len(X)))
    means, sds = [], []
    for k in rbf_gram(X_new, X, width):
        means.append(k @ inverse @ y)
        sds.append(math.sqrt(max(1 - k @ inverse @ k + (noise_var if noisy else 0), 0)))
    return means, sds


def log_marginal_likelihood(K: Any, y: Any, noise_var: float) -> float:
    eigenvalues, vectors = np.linalg.eigh(K)
    total = 0.0
    for variance, z in zip(eigenvalues + noise_var, y @ vectors, strict=True):
        total -= (z * z / variance + math.log(2 * math.pi * variance)) / 2
    return total


def choose_hyperparameters(X: Any, y: Any, widths: Any, noise_vars: Any) -> Any:
    scored = [
        (log_marginal_likelihood(rbf_gram(X, X, width), y, noise_var), width, noise_var)
        for width in widths
        for noise_var in noise_vars
    ]
    return list(max(scored)[1:])


def probability_of_improvement(mean: Any, sd: Any, best: float) -> Any:
    return [
        1 - NormalDist(m, s).cdf(best) if s else int(m > best)
        for m, s in zip(mean, sd, strict=True)
    ]


def expected_improvement(mean: Any, sd: Any, best: float) -> Any:
    gains = []
    for m, s in zip(mean, sd, strict=True):
        if s == 0:
            gains.append(max(m - best, 0))
        else:
            z = (m - best) / s
            gains.append(max(s * (z * NormalDist().cdf(z) + NormalDist().pdf(z)), 0))
    return gains


def upper_confidence_bound(mean: Any, sd: Any, kappa: float = 2.0) -> Any:
    return [m + kappa * s for m, s in zip(mean, sd, strict=True)]


def bayesian_optimise(
    objective: Any,
    candidates: Any,
    first: Any,
    steps: int,
    width: float,
    noise_var: float,
    acquisition: str = "ei",
) -> Any:
    seen = {int(i): objective(candidates[i]) for i in first}
    for _ in range(steps):
        left = [i for i in range(len(candidates)) if i not in seen]
        y = np.array(list(seen.values()))
        mean, sd = gp_predict(candidates[list(seen)], y, candidates[left], width, noise_var)
        if acquisition == "ucb":
            scores = upper_confidence_bound(mean, sd)
        elif acquisition == "pi":
            scores = probability_of_improvement(mean, sd, max(y))
        else:
            scores = expected_improvement(mean, sd, max(y))
        winner = left[int(np.argmax(scores))]
        seen[winner] = objective(candidates[winner])
    return list(seen), list(seen.values())

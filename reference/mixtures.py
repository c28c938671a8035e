"""Gaussian mixtures, fitted by expectation maximisation (EM).

The course's components are spherical: `weights` (k,), `means` (k, d) and `variances` (k,), where
component z has covariance variances[z] * I. Functions named `full_...` take `covs` (k, d, d)
instead. Points are rows, and logarithms are natural.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from reference.arguments import (
    COUNT,
    NON_NEGATIVE,
    POSITIVE_COUNT,
    Array,
    Index,
    Indices,
    Matrix,
    Reals,
    Rule,
    Sizes,
    Vector,
    checked,
    distribution,
    distributions,
    one_of,
    probabilities,
)
from reference.clustering import kmeans_restarts, squared_distances
from reference.gaussian import gaussian_log_density
from reference.libraries import on_first_use

logsumexp = on_first_use("scipy.special:logsumexp")
softmax = on_first_use("scipy.special:softmax")
xlogy = on_first_use("scipy.special:xlogy")

Mixture = tuple[Vector, Matrix, Array]
Fit = tuple[Vector, Matrix, Array, Vector]


def _variances(name: str, value: Any, sizes: Sizes) -> Vector:
    variances = Reals("k")(name, value, sizes)
    if (variances <= 0).any():
        raise ValueError(f"{name} must be positive; under EM, a 0 means that a component collapsed")
    return variances


def _soft_labels(name: str, value: Any, sizes: Sizes) -> Matrix:
    resp = distributions("n k")(name, value, sizes)
    if not resp.any(axis=0).all():
        raise ValueError(f"{name} gives a component no points, so it has no mean")
    return resp


_WEIGHTS = distribution("k")
_MIXTURE: dict[str, str | Rule] = {"weights": _WEIGHTS, "means": "k d", "variances": _variances}
_FULL: dict[str, str | Rule] = {"weights": _WEIGHTS, "means": "k d", "covs": "k d d"}


@checked(X="n d", **_MIXTURE)
def log_joint_density(X: Matrix, weights: Vector, means: Matrix, variances: Vector) -> Matrix:
    """Return ln p(x, z) = ln(weights[z] * N(x | means[z], variances[z] * I)) for every x and z.

    Args:
        X: (n, d), one point a row. A point may lie so far out that its density rounds to 0.
        weights: (k,) mixing weights, which sum to 1. In the checks, all are positive.
        means: (k, d).
        variances: (k,): variances, not standard deviations.

    Returns:
        (n, k) natural logarithms, with the Gaussian's whole normalising constant.
    """
    with np.errstate(divide="ignore"):
        log_heights = np.log(weights) - X.shape[1] / 2 * np.log(2 * np.pi * variances)
    return log_heights - squared_distances(X, means) / (2 * variances)


@checked(X="n d", **_MIXTURE)
def mixture_log_likelihood(X: Matrix, weights: Vector, means: Matrix, variances: Vector) -> float:
    """Return the total log-likelihood of X under a mixture of spherical Gaussians.

    Args:
        X: (n, d), one point a row. A point may lie so far out that its density rounds to 0.
        weights: (k,) mixing weights, which sum to 1.
        means: (k, d).
        variances: (k,). Component z has covariance variances[z] * I.

    Returns:
        The sum of ln p(x) over the points: natural logarithms, not averaged and not negated.
    """
    log_joint = log_joint_density(X, weights, means, variances)
    peaks = log_joint.max(axis=1)
    return (peaks + np.log(np.exp(log_joint - peaks[:, None]).sum(axis=1))).sum()


@checked(X="n d", **_MIXTURE)
def e_step(X: Matrix, weights: Vector, means: Matrix, variances: Vector) -> Matrix:
    """Return the soft labels, resp[i, z] = p(component z | point i).

    Args:
        X: (n, d), one point a row. A point may lie so far out that every density rounds to 0.
        weights: (k,) mixing weights, which sum to 1.
        means: (k, d).
        variances: (k,). Component z has covariance variances[z] * I.

    Returns:
        (n, k) probabilities. Each row sums to 1.
    """
    log_joint = log_joint_density(X, weights, means, variances)
    joint = np.exp(log_joint - log_joint.max(axis=1, keepdims=True))
    return joint / joint.sum(axis=1, keepdims=True)


@checked(X="n d", resp=_soft_labels)
def m_step(X: Matrix, resp: Matrix) -> Mixture:
    """Return the spherical mixture that maximises the expected log-likelihood under `resp`.

    Args:
        X: (n, d), one point a row.
        resp: (n, k) soft labels. Each row sums to 1, and no column is all zeros.

    Returns:
        (weights, means, variances), of shapes (k,), (k, d) and (k,). variances[z] is the
        maximum-likelihood variance of one coordinate, about the new mean. Add nothing to it.
    """
    n, d = X.shape
    counts = resp.sum(axis=0)
    means = resp.T @ X / counts[:, None]
    variances = (resp * squared_distances(X, means)).sum(axis=0) / (d * counts)
    return counts / n, means, variances


@checked(X="n d", **_MIXTURE, steps=COUNT)
def em(X: Matrix, weights: Vector, means: Matrix, variances: Vector, steps: int = 20) -> Fit:
    """Run exactly `steps` steps of EM, each an E-step and then an M-step. Do not stop early.

    Args:
        X: (n, d), one point a row.
        weights: (k,) starting weights. Do not change this array, or the next two.
        means: (k, d) starting means.
        variances: (k,) starting variances. In the checks, no component collapses.
        steps: 0 or more.

    Returns:
        (weights, means, variances, history). history is (steps + 1,): the total log-likelihood
        of the starting mixture, and then of the mixture after each step.
    """
    history = [mixture_log_likelihood(X, weights, means, variances)]
    for _ in range(steps):
        weights, means, variances = m_step(X, e_step(X, weights, means, variances))
        history.append(mixture_log_likelihood(X, weights, means, variances))
    return weights, means, variances, np.array(history)


@checked(X="n d", **_MIXTURE)
def bic(X: Matrix, weights: Vector, means: Matrix, variances: Vector) -> float:
    """Return the Bayesian information criterion of a spherical mixture. Lower is better.

    It is the total negative log-likelihood plus (f / 2) ln n, for f free parameters. Some
    libraries report twice this.

    Args:
        X: (n, d), one point a row.
        weights: (k,) mixing weights, which sum to 1.
        means: (k, d).
        variances: (k,). Score this mixture as it is: do not fit it further.
    """
    k, d = means.shape
    free = k * (d + 2) - 1
    return free / 2 * np.log(len(X)) - mixture_log_likelihood(X, weights, means, variances)


@checked(k=POSITIVE_COUNT, d=POSITIVE_COUNT, covariance=one_of("spherical", "diagonal", "full"))
def parameter_count(k: int, d: int, covariance: str = "spherical") -> int:
    """Return the free parameters of k components that are "spherical", "diagonal" or "full"."""
    shapes = {"spherical": 1, "diagonal": d, "full": d * (d + 1) // 2}
    return (k - 1) + k * d + k * shapes[covariance]


@checked(X="n d", labels=Index("n", below="n"))
def hard_label_mle(X: Matrix, labels: Indices) -> Mixture:
    """Return the maximum-likelihood spherical mixture when each point's component is observed."""
    return m_step(X, (labels[:, None] == np.arange(labels.max() + 1)).astype(X.dtype))


@checked(X="n d", **_MIXTURE, resp=probabilities("n k"))
def expected_log_likelihood(
    X: Matrix, resp: Matrix, weights: Vector, means: Matrix, variances: Vector
) -> float:
    """Return Q, the sum of resp[i, z] * ln p(x_i, z), which the M-step maximises."""
    return (resp[resp > 0] * log_joint_density(X, weights, means, variances)[resp > 0]).sum()


def lower_bound(
    X: Matrix, resp: Matrix, weights: Vector, means: Matrix, variances: Vector
) -> float:
    """Return Q plus the entropy of the soft labels.

    It falls short of the log-likelihood by KL(resp || posterior), so an E-step makes it exact.
    """
    return expected_log_likelihood(X, resp, weights, means, variances) - xlogy(resp, resp).sum()


@checked(X="n d", **_FULL)
def full_log_joint_density(X: Matrix, weights: Vector, means: Matrix, covs: Array) -> Matrix:
    """Return ln p(x, z), (n, k), for components with full covariances."""
    densities = [gaussian_log_density(X, mean, cov) for mean, cov in zip(means, covs, strict=True)]
    with np.errstate(divide="ignore"):
        return np.log(weights) + np.array(densities).T


def full_log_likelihood(X: Matrix, weights: Vector, means: Matrix, covs: Array) -> float:
    """Return the total log-likelihood under a mixture with full covariances."""
    return logsumexp(full_log_joint_density(X, weights, means, covs), axis=1).sum()


def full_e_step(X: Matrix, weights: Vector, means: Matrix, covs: Array) -> Matrix:
    """Return the soft labels (n, k) under a mixture with full covariances."""
    return softmax(full_log_joint_density(X, weights, means, covs), axis=1)


@checked(X="n d", resp=_soft_labels)
def full_m_step(X: Matrix, resp: Matrix, shared: bool = False) -> Mixture:
    """Return (weights, means, covs). If `shared`, every component gets the pooled covariance."""
    counts = resp.sum(axis=0)
    means = resp.T @ X / counts[:, None]
    gaps = (X - mean for mean in means)
    scatters = np.array([(r * gap.T) @ gap for r, gap in zip(resp.T, gaps, strict=True)])
    if shared:
        return counts / len(X), means, np.array([scatters.sum(axis=0) / len(X)] * len(means))
    return counts / len(X), means, scatters / counts[:, None, None]


@checked(X="n d", **_FULL, max_steps=COUNT, tol=NON_NEGATIVE)
def full_em(
    X: Matrix,
    weights: Vector,
    means: Matrix,
    covs: Array,
    max_steps: int = 200,
    tol: float = 1e-8,
    shared: bool = False,
) -> Fit:
    """Run EM with full covariances, until a step changes the log-likelihood by less than `tol`.

    Returns:
        (weights, means, covs, history), with the log-likelihood at the start and after each step.
    """
    start = weights, means, covs
    return _climb(
        X, start, full_log_joint_density, lambda resp: full_m_step(X, resp, shared), max_steps, tol
    )


@checked(X="n d", k=POSITIVE_COUNT, restarts=POSITIVE_COUNT, max_steps=COUNT, tol=NON_NEGATIVE)
def fit_mixture(
    X: Matrix,
    k: int,
    rng: np.random.Generator,
    restarts: int = 5,
    max_steps: int = 200,
    tol: float = 1e-4,
) -> Fit:
    """Return the likeliest (weights, means, variances, history) of several spherical EM runs.

    Each starts from equal weights, k-means centroids and the variance of the whole sample. A
    component that shrinks onto one point has unbounded likelihood, so no variance may fall below
    a millionth of the sample's.
    """
    spread = X.var(axis=0).mean()

    def maximise(resp: Matrix) -> Mixture:
        weights, means, variances = m_step(X, resp)
        return weights, means, np.maximum(variances, 1e-6 * spread)

    fits = []
    for _ in range(restarts):
        start = np.full(k, 1 / k), kmeans_restarts(X, k, rng, restarts=1)[0], np.full(k, spread)
        fits.append(_climb(X, start, log_joint_density, maximise, max_steps, tol))
    return max(fits, key=lambda fit: fit[3][-1])


@checked(X="n d", max_k=POSITIVE_COUNT)
def choose_components(X: Matrix, max_k: int, rng: np.random.Generator) -> tuple[int, Vector]:
    """Return the number of components with the lowest BIC, and the BIC for 1 to max_k."""
    scores = np.array([bic(X, *fit_mixture(X, k, rng)[:3]) for k in range(1, max_k + 1)])
    return int(scores.argmin()) + 1, scores


@checked(**_MIXTURE, n=POSITIVE_COUNT)
def sample_mixture(
    weights: Vector, means: Matrix, variances: Vector, n: int, rng: np.random.Generator
) -> tuple[Matrix, Indices]:
    """Return n points (n, d), and the component (n,) that each was drawn from."""
    labels = rng.choice(len(weights), size=n, p=weights / weights.sum())
    noise = rng.standard_normal((n, means.shape[1]))
    return means[labels] + np.sqrt(variances[labels, None]) * noise, labels


def _climb(
    X: Matrix,
    mixture: Mixture,
    log_joint_of: Callable[..., Matrix],
    maximise: Callable[[Matrix], Mixture],
    max_steps: int,
    tol: float,
) -> Fit:
    """Run EM to convergence. One table of log densities gives both the score and the E-step."""
    history: list[float] = []
    while True:
        log_joint = log_joint_of(X, *mixture)
        log_marginal = logsumexp(log_joint, axis=1, keepdims=True)
        history.append(log_marginal.sum())
        if len(history) > max_steps or (len(history) > 1 and abs(history[-1] - history[-2]) < tol):
            return *mixture, np.array(history)
        mixture = maximise(np.exp(log_joint - log_marginal))

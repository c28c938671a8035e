"""Gaussian process classification: p(y = 1 | f) = sigmoid(f), with f ~ N(0, K) and y in {0, 1}.

The posterior of f is not Gaussian. Each method here replaces every point's likelihood by a
Gaussian factor, exp(shift f - precision f^2 / 2), and they differ only in how they choose it.
"""

from typing import NamedTuple

import numpy as np

from reference.arguments import (
    BINARY,
    POSITIVE,
    POSITIVE_COUNT,
    Matrix,
    Reals,
    Vector,
    checked,
)
from reference.classification import sigmoid
from reference.glm import damped_step
from reference.libraries import on_first_use

cho_solve = on_first_use("scipy.linalg:cho_solve")
solve_triangular = on_first_use("scipy.linalg:solve_triangular")

_fitting = checked(K="n n", y=BINARY, tol=POSITIVE, max_steps=POSITIVE_COUNT)


class Approximation(NamedTuple):
    """Each point's Gaussian factor, as two (n,) arrays, and the method's estimate of ln p(y)."""

    precision: Vector
    shift: Vector
    log_evidence: float


@_fitting
def laplace(K: Matrix, y: Vector, tol: float = 1e-8, max_steps: int = 100) -> Approximation:
    """Match the posterior's mode, found by Newton's method, and its curvature there."""

    def log_joint(a: Vector) -> float:
        f = K @ a
        return y @ f - np.logaddexp(0, f).sum() - a @ f / 2

    a = np.zeros(len(y))  # f = K a, so that K is never inverted and may be singular
    for _ in range(max_steps):
        f = K @ a
        precision = sigmoid(f) * sigmoid(-f)
        shift = precision * f + y - sigmoid(f)
        L, target = _absorb(K, precision, shift)
        step, height = target - a, log_joint(a)
        if np.abs(K @ step).max() < tol * (1 + np.abs(f).max()):
            return Approximation(precision, shift, height - np.log(L.diagonal()).sum())
        # Under a wide prior, a full Newton step can overshoot.
        a = damped_step(lambda a: -log_joint(a), a, step, tol)
    raise RuntimeError(f"Newton's method did not converge in {max_steps} steps")


@_fitting
def variational(K: Matrix, y: Vector, tol: float = 1e-6, max_steps: int = 5000) -> Approximation:
    """Bound each sigmoid from below by a Gaussian (Jaakkola and Jordan), and tighten by EM.

    Point i's bound touches the sigmoid at f = +-xi[i]. `log_evidence` is a true lower bound.
    """
    shift, xi = y - 0.5, np.ones(len(y))
    for _ in range(max_steps):
        precision = np.tanh(xi / 2) / (2 * xi)
        mean, variance = latent_predict(K, precision, shift, K, K.diagonal())
        tightest = np.maximum(np.sqrt(variance + mean**2), 1e-8)
        if np.abs(tightest - xi).max() < tol:
            heights = -np.logaddexp(0, -xi) - xi / 2 + precision * xi**2 / 2
            return Approximation(precision, shift, heights.sum() + _log_mass(K, precision, shift))
        xi = tightest
    raise RuntimeError(f"the bound did not settle in {max_steps} steps")


@_fitting
def expectation_propagation(
    K: Matrix, y: Vector, tol: float = 1e-6, max_steps: int = 200
) -> Approximation:
    """Refit each factor in turn, so that it gives the same mean and variance as the true one."""
    if (K.diagonal() <= 0).any():
        raise ValueError("every prior variance, on the diagonal of K, must be above 0")
    precision, shift, heights = np.zeros((3, len(y)))
    cov = K.copy()
    for _ in range(max_steps):
        before = np.concatenate([precision, shift])
        for i, sign in enumerate(2 * y - 1):
            # The cavity is the marginal of f[i] with its own factor left out.
            cavity_var = 1 / (1 / cov[i, i] - precision[i])
            cavity_mean = cavity_var * (cov[i] @ shift / cov[i, i] - shift[i])
            log_mass, mean, variance = _tilted_moments(sign, cavity_mean, cavity_var)
            change = max(1 / variance - 1 / cavity_var, 0) - precision[i]
            precision[i] += change
            shift[i] = mean / variance - cavity_mean / cavity_var
            cov -= np.outer(cov[i], cov[i]) * (change / (1 + change * cov[i, i]))
            # Scale the factor so that it has the same mass under the cavity as the sigmoid.
            exponents = mean**2 / variance - cavity_mean**2 / cavity_var
            heights[i] = log_mass - (np.log(variance / cavity_var) + exponents) / 2
        if np.abs(np.concatenate([precision, shift]) - before).max() < tol:
            return Approximation(precision, shift, heights.sum() + _log_mass(K, precision, shift))
    raise RuntimeError(f"expectation propagation did not converge in {max_steps} sweeps")


@checked(K="n n", precision=Reals("n", low=0), shift="n", K_cross="m n", prior_var="m")
def latent_predict(
    K: Matrix, precision: Vector, shift: Vector, K_cross: Matrix, prior_var: Vector
) -> tuple[Vector, Vector]:
    """Return the approximate posterior mean and variance of f at m new points, each (m,).

    Args:
        K: (n, n), the kernel between training points.
        precision: (n,), from an `Approximation`.
        shift: (n,), from the same one.
        K_cross: (m, n), the kernel between new points and training points.
        prior_var: (m,), k(x, x) at each new point.
    """
    L, a = _absorb(K, precision, shift)
    explained = solve_triangular(L, (K_cross * np.sqrt(precision)).T, lower=True)
    return K_cross @ a, np.maximum(prior_var - (explained**2).sum(axis=0), 0)


@checked(mean="m", variance=Reals("m", low=0))
def class_probability(mean: Vector, variance: Vector) -> Vector:
    """Return about E[sigmoid(f)] for f ~ N(mean, variance), by the probit approximation."""
    return sigmoid(mean / np.sqrt(1 + np.pi * variance / 8))


def _absorb(K: Matrix, precision: Vector, shift: Vector) -> tuple[Matrix, Vector]:
    """Return the Cholesky factor of I + S K S, with S^2 = diag(precision), and K^-1 E[f]."""
    root = np.sqrt(precision)
    L = np.linalg.cholesky(np.eye(len(K)) + root[:, None] * K * root)
    return L, shift - root * cho_solve((L, True), root * (K @ shift))


def _log_mass(K: Matrix, precision: Vector, shift: Vector) -> float:
    """Return ln of the prior expectation of the product of the Gaussian factors."""
    L, a = _absorb(K, precision, shift)
    return shift @ K @ a / 2 - np.log(L.diagonal()).sum()


def _tilted_moments(sign: float, mean: float, variance: float) -> tuple[float, float, float]:
    """Return the log mass, mean and variance of sigmoid(sign f) N(f | mean, variance)."""
    # An even grid converges geometrically once it resolves both the Gaussian and the sigmoid.
    sd = np.sqrt(variance)
    spacing = min(0.5, 0.5 / sd)
    z = np.arange(-10, 10, spacing)
    f = mean + sd * z
    logs = -np.logaddexp(0, -sign * f) - z**2 / 2
    weights = np.exp(logs - logs.max())
    log_mass = logs.max() + np.log(weights.sum() * spacing / np.sqrt(2 * np.pi))
    weights /= weights.sum()
    centre = weights @ f
    return log_mass, centre, weights @ (f - centre) ** 2

"""The relevance vector machine: a Bayesian linear model with one prior precision for each weight.

Maximising the evidence drives most precisions to infinity, which removes their columns. With
Phi = [kernel columns, ones], the training points whose columns remain are the relevance vectors.
Predict with `bayesian.predictive` or `bayesian.logistic_predictive` on the remaining columns.
"""

import numpy as np

from reference.arguments import (
    BINARY,
    POSITIVE,
    POSITIVE_COUNT,
    Indices,
    Matrix,
    Vector,
    checked,
    precisions,
)
from reference.bayesian import bayesian_logistic, weight_posterior


@checked(Phi="n d", y="n", alphas=precisions, beta=POSITIVE)
def rvm_step(Phi: Matrix, y: Vector, alphas: Vector, beta: float) -> tuple[Vector, float]:
    """Return the precisions after one round of re-estimation.

    Compute the posterior of the weights once, from the given alphas and beta, and use it for
    both updates. Nothing is pruned or capped.

    Args:
        Phi: (n, d) design matrix.
        y: (n,) targets. In the checked cases, no weight has a posterior mean of 0.
        alphas: (d,) the prior precision of each weight.
        beta: the precision of the noise.

    Returns:
        The new (alphas, beta).
    """
    mean, cov = weight_posterior(Phi, y, alphas, beta)
    determined = 1 - alphas * cov.diagonal()
    squared_error = np.sum((y - Phi @ mean) ** 2)
    return determined / mean**2, (len(y) - determined.sum()) / squared_error


@checked(Phi="n d", y="n", alphas=precisions, beta=POSITIVE)
def rvm_em_step(Phi: Matrix, y: Vector, alphas: Vector, beta: float) -> tuple[Vector, float]:
    """Return the next (alphas, beta) by EM, with the weights as the hidden variables.

    It has the fixed points of `rvm_step`. It is slower to reach them, but never lowers the evidence.
    """
    mean, cov = weight_posterior(Phi, y, alphas, beta)
    expected_squared_error = np.sum((y - Phi @ mean) ** 2) + np.sum((Phi @ cov) * Phi)
    return 1 / (mean**2 + cov.diagonal()), len(y) / expected_squared_error


@checked(Phi="n d", y="n", max_steps=POSITIVE_COUNT, limit=POSITIVE)
def fit_rvm(
    Phi: Matrix, y: Vector, max_steps: int = 300, limit: float = 1e6
) -> tuple[Indices, Vector, Matrix, float]:
    """Repeat `rvm_step`, dropping each column whose alpha reaches `limit` (for y of order 1).

    Returns:
        (kept, mean, cov, beta): the columns that remain, the posterior of their weights, and
        the noise precision.
    """
    if y.var() == 0:
        raise ValueError("y is constant, so the noise precision has no maximum")
    kept = np.arange(Phi.shape[1])
    alphas, beta = np.ones(len(kept)), 1 / y.var()
    for _ in range(max_steps):
        with np.errstate(divide="ignore", invalid="ignore"):
            updated, beta = rvm_step(Phi[:, kept], y, alphas, beta)
        settled = np.allclose(updated, alphas, rtol=1e-6, atol=0)
        useful = (updated > 0) & (updated < limit)
        kept, alphas = kept[useful], updated[useful]
        if len(kept) == 0:
            return kept, np.zeros(0), np.zeros((0, 0)), 1 / np.mean(y**2)
        if settled:
            break
    return (kept, *weight_posterior(Phi[:, kept], y, alphas, beta), beta)


@checked(Phi="n d", y=BINARY, max_steps=POSITIVE_COUNT, limit=POSITIVE)
def fit_rvm_classifier(
    Phi: Matrix, y: Vector, max_steps: int = 300, limit: float = 1e6
) -> tuple[Indices, Vector, Matrix]:
    """Alternate the Laplace approximation with re-estimating the alphas, for labels 0 and 1.

    Returns:
        (kept, mean, cov): the columns that remain, and the posterior of their weights.
    """
    kept = np.arange(Phi.shape[1])
    alphas = np.ones(len(kept))
    for _ in range(max_steps):
        mean, cov, _ = bayesian_logistic(Phi[:, kept], y, alphas)
        with np.errstate(divide="ignore", invalid="ignore"):
            updated = (1 - alphas * cov.diagonal()) / mean**2
        settled = np.allclose(updated, alphas, rtol=1e-6, atol=0)
        useful = (updated > 0) & (updated < limit)
        kept, alphas = kept[useful], updated[useful]
        if len(kept) == 0:
            return kept, np.zeros(0), np.zeros((0, 0))
        if settled:
            break
    mean, cov, _ = bayesian_logistic(Phi[:, kept], y, alphas)
    return kept, mean, cov

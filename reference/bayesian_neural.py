"""A Bayesian two-layer regression network, by the Laplace approximation (Bishop, section 5.7).

The prior is w ~ N(0, I / alpha), and each output has Gaussian noise of precision beta. The
Hessian is the outer-product one, which keeps the posterior precision positive definite.
"""

from typing import Any

import numpy as np

from reference.arguments import COUNT, POSITIVE, Matrix, Vector, checked
from reference.hessians import outer_product_hessian
from reference.two_layer import NETWORK, Widths, run_network, squared_error, weight_jacobian

_MODEL: dict[str, Any] = {**NETWORK, "alpha": POSITIVE, "beta": POSITIVE}


@checked(**_MODEL, T="n k")
def map_weights(
    w: Vector, widths: Widths, X: Matrix, T: Matrix, alpha: float, beta: float
) -> Vector:
    """Return a local minimum, (p,), of beta * `squared_error` + alpha ||w||^2 / 2, from w."""
    from scipy.optimize import minimize

    def objective(w: Vector) -> tuple[float, Vector]:
        error, gradient = squared_error(w, widths, X, T)
        return beta * error + alpha * float(w @ w) / 2, beta * gradient + alpha * w

    return minimize(objective, w, jac=True, method="BFGS").x


@checked(**_MODEL)
def posterior_precision(w: Vector, widths: Widths, X: Matrix, alpha: float, beta: float) -> Matrix:
    """Return A = alpha I + beta H, (p, p), where w is a mode of the posterior."""
    return alpha * np.eye(len(w)) + beta * outer_product_hessian(w, widths, X)


@checked(**_MODEL, X_new="q d")
def laplace_predictive(
    w: Vector, widths: Widths, X: Matrix, alpha: float, beta: float, X_new: Matrix
) -> tuple[Matrix, Matrix]:
    """Return the mean and variance, each (q, k), of the targets at X_new, noise included.

    The network is linearised about the mode w, so the variance is 1 / beta + g^T A^-1 g.
    """
    _, mean = run_network(w, widths, X_new)
    G = weight_jacobian(w, widths, X_new).reshape(-1, len(w))
    solved = np.linalg.solve(posterior_precision(w, widths, X, alpha, beta), G.T)
    return mean, 1 / beta + np.sum(G * solved.T, axis=1).reshape(mean.shape)


@checked(**_MODEL, T="n k")
def log_evidence(
    w: Vector, widths: Widths, X: Matrix, T: Matrix, alpha: float, beta: float
) -> float:
    """Return the share of ln p(T | alpha, beta) that lies around the mode w.

    Each mode has m! 2^m copies, by reordering and negating hidden units. Add the logarithm of
    that number to compare networks of different widths.
    """
    error = beta * squared_error(w, widths, X, T)[0] + alpha * w @ w / 2
    _, log_det = np.linalg.slogdet(posterior_precision(w, widths, X, alpha, beta))
    return -error + (len(w) * np.log(alpha) + T.size * np.log(beta / (2 * np.pi)) - log_det) / 2


@checked(**_MODEL, T="n k")
def reestimate_precisions(
    w: Vector, widths: Widths, X: Matrix, T: Matrix, alpha: float, beta: float
) -> tuple[float, float, float]:
    """Return the new (alpha, beta), and gamma: how many parameters the data determine."""
    error, _ = squared_error(w, widths, X, T)
    if error == 0 or not w.any():
        raise ValueError("a precision is infinite: the fit is exact, or every weight is zero")
    eigenvalues = beta * np.linalg.eigvalsh(outer_product_hessian(w, widths, X)).clip(min=0)
    gamma = np.sum(eigenvalues / (alpha + eigenvalues))
    return gamma / (w @ w), (T.size - gamma) / (2 * error), gamma


@checked(**_MODEL, T="n k", rounds=COUNT)
def fit_by_evidence(
    w: Vector, widths: Widths, X: Matrix, T: Matrix, alpha: float, beta: float, rounds: int = 10
) -> tuple[Vector, float, float]:
    """Return (w, alpha, beta), from finding the mode and re-estimating the precisions in turn."""
    w = map_weights(w, widths, X, T, alpha, beta)
    for _ in range(rounds):
        alpha, beta, _ = reestimate_precisions(w, widths, X, T, alpha, beta)
        w = map_weights(w, widths, X, T, alpha, beta)
    return w, alpha, beta

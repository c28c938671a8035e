"""Bayesian linear and logistic regression, the evidence, and the Laplace approximation.

`Phi` is a design matrix with one row for each point. The prior on the weights is Gaussian with
mean 0 and precision `alpha`; the noise has precision `beta`. Logarithms are natural.
"""

import numpy as np

from reference.arguments import (
    BINARY,
    POSITIVE,
    POSITIVE_COUNT,
    Matrix,
    Rule,
    Vector,
    checked,
    precisions,
    probabilities,
)
from reference.classification import sigmoid, softmax

_DATA: dict[str, str | Rule] = {"Phi": "n d", "y": "n"}
_BELIEF: dict[str, str | Rule] = {"mean": "d?", "cov": "d? d?"}


@checked(Phi="n? d", y="n?", alpha=precisions, beta=POSITIVE)
def weight_posterior(
    Phi: Matrix, y: Vector, alpha: float | Vector, beta: float
) -> tuple[Vector, Matrix]:
    """Return the Gaussian posterior of w, when y = Phi @ w + noise.

    Args:
        Phi: (n, d) design matrix. d may exceed n.
        y: (n,) targets.
        alpha: the prior precision of the weights, which are independent with mean 0. It is
            either one number for them all, or a (d,) array with one for each weight.
        beta: the precision of the noise (1 over its variance).

    Returns:
        (mean, cov), with shapes (d,) and (d, d).
    """
    cov = np.linalg.inv(alpha * np.eye(Phi.shape[1]) + beta * Phi.T @ Phi)
    return beta * cov @ (Phi.T @ y), cov


@checked(**_BELIEF, phi="d", beta=POSITIVE)
def posterior_update(
    mean: Vector, cov: Matrix, phi: Vector, target: float, beta: float
) -> tuple[Vector, Matrix]:
    """Return the Gaussian belief about w after one more observation, target = phi . w + noise.

    Args:
        mean: (d,), the mean before the observation.
        cov: (d, d), the positive definite covariance before it.
        phi: (d,) features of the new point.
        target: its observed value.
        beta: the precision of the noise.

    Returns:
        The new (mean, cov), with the same shapes.
    """
    spread = cov @ phi
    gain = spread / (1 / beta + phi @ spread)
    return mean + gain * (target - phi @ mean), cov - np.outer(gain, spread)


@checked(Phi="m d?", **_BELIEF, beta=POSITIVE)
def predictive(Phi: Matrix, mean: Vector, cov: Matrix, beta: float) -> tuple[Vector, Vector]:
    """Return the mean and variance of a new noisy target at each row of Phi.

    Args:
        Phi: (m, d) features of the new points.
        mean: (d,) posterior mean of the weights.
        cov: (d, d) their posterior covariance.
        beta: the precision of the noise.

    Returns:
        (means, variances), each (m,). The variances include the noise.
    """
    return Phi @ mean, 1 / beta + ((Phi @ cov) * Phi).sum(axis=1)


@checked(Phi="n d", Phi_new="m d", alpha=POSITIVE, beta=POSITIVE)
def equivalent_kernel(Phi_new: Matrix, Phi: Matrix, alpha: float, beta: float) -> Matrix:
    """Return the matrix K for which the predictive means are K @ y, whatever the targets y are.

    Args:
        Phi_new: (m, d) features of the new points.
        Phi: (n, d) features of the training points.
        alpha: the prior precision of every weight.
        beta: the precision of the noise.

    Returns:
        (m, n). K[i, j] is the weight of training target j in prediction i.
    """
    _, cov = weight_posterior(Phi, np.zeros(len(Phi)), alpha, beta)
    return beta * Phi_new @ cov @ Phi.T


@checked(**_DATA, alpha=POSITIVE, beta=POSITIVE)
def log_evidence(Phi: Matrix, y: Vector, alpha: float, beta: float) -> float:
    """Return ln p(y | alpha, beta), with the weights integrated out and every constant kept.

    Args:
        Phi: (n, d) design matrix. With large d, a determinant itself may overflow or underflow.
        y: (n,) targets.
        alpha: the prior precision of every weight.
        beta: the precision of the noise.
    """
    n, d = Phi.shape
    mean, cov = weight_posterior(Phi, y, alpha, beta)
    misfit = beta * np.sum((y - Phi @ mean) ** 2) + alpha * (mean @ mean)
    volumes = d * np.log(alpha) + np.linalg.slogdet(cov)[1]
    return (n * np.log(beta / (2 * np.pi)) + volumes - misfit) / 2


@checked(**_DATA, alpha=POSITIVE, beta=POSITIVE, max_steps=POSITIVE_COUNT)
def maximise_evidence(
    Phi: Matrix, y: Vector, alpha: float = 1.0, beta: float = 1.0, max_steps: int = 500
) -> tuple[float, float]:
    """Re-estimate (alpha, beta) from these starting values, until they settle.

    If the features explain nothing, alpha grows without limit; if they fit exactly, beta does.
    The search then stops once one is more than 1e12 times the other, in the units of Phi.
    """
    U, s, _ = np.linalg.svd(Phi, full_matrices=False)
    along = U.T @ y
    if not (s * along).any():
        raise ValueError("y is orthogonal to every feature, so the best alpha is infinite")
    unreachable = np.sum((y - U @ along) ** 2)
    for _ in range(max_steps):
        curvature = alpha + beta * s**2
        determined = np.sum(beta * s**2 / curvature)
        squared_length = np.sum((beta * s * along / curvature) ** 2)
        squared_error = unreachable + np.sum((alpha * along / curvature) ** 2)
        before = alpha, beta
        alpha, beta = determined / squared_length, (len(y) - determined) / squared_error
        settled = np.allclose((alpha, beta), before, rtol=1e-10, atol=0)
        if settled or not 1e-12 < alpha / (beta * s[0] ** 2) < 1e12:
            break
    return alpha, beta


@checked(log_evidences="m", priors=probabilities("m"))
def model_posterior(log_evidences: Vector, priors: Vector | None = None) -> Vector:
    """Return p(model | data), (m,), from each ln p(data | model). The default prior is uniform."""
    if priors is None:
        return softmax(log_evidences)
    if not priors.any():
        raise ValueError("priors must not all be zero")
    with np.errstate(divide="ignore"):
        return softmax(log_evidences + np.log(priors))


@checked(hessian="d d")
def laplace_approximation(log_peak: float, hessian: Matrix) -> tuple[Matrix, float]:
    """Approximate an unnormalised density f by a Gaussian placed on its mode.

    Args:
        log_peak: ln f at the mode.
        hessian: (d, d) second derivatives of ln f at the mode. It is negative definite.

    Returns:
        (cov, log_integral): the Gaussian's (d, d) covariance, and the approximation to the
        natural logarithm of the integral of f.
    """
    curvatures = np.linalg.eigvalsh(-hessian)
    if curvatures.min() <= 0:
        raise ValueError("hessian must be negative definite, as it is at a strict maximum")
    return np.linalg.inv(-hessian), log_peak + np.log(2 * np.pi / curvatures).sum() / 2


@checked(Phi="n d", y=BINARY, alpha=precisions)
def bayesian_logistic(
    Phi: Matrix, y: Vector, alpha: float | Vector
) -> tuple[Vector, Matrix, float]:
    """Return the Laplace approximation to the posterior of logistic regression.

    The likelihood is the product, over the points, of sigmoid((2y - 1) w . phi). Find the mode
    by Newton's method from w = 0, until a step moves no score w . phi by 1e-8 or more. In the
    checked cases, full steps get there in fewer than 30.

    Args:
        Phi: (n, d) design matrix. The classes may be separable.
        y: (n,) labels, each 0 or 1.
        alpha: the prior precision of the weights, which are independent with mean 0. The checks
            pass one number for them all.

    Returns:
        (mean, cov, log_evidence): the mode (d,), the covariance (d, d), and the approximation
        to ln p(y | alpha), which includes the prior's normalising constant.
    """
    prior = alpha * np.ones(Phi.shape[1])

    def log_joint(w: "Vector") -> "float":
        log_prior = np.sum(np.log(prior / (2 * np.pi)) - prior * w**2) / 2
        return log_prior - np.logaddexp(0, (1 - 2 * y) * (Phi @ w)).sum()

    w = np.zeros(len(prior))
    for _ in range(100):
        p = sigmoid(Phi @ w)
        precision = np.diag(prior) + Phi.T @ ((p * (1 - p))[:, None] * Phi)
        step = np.linalg.solve(precision, Phi.T @ (y - p) - prior * w)
        if np.abs(Phi @ step).max() < 1e-8:
            return (w + step, *laplace_approximation(log_joint(w), -precision))
        # Far from the mode, a full step can overshoot.
        floor = log_joint(w) - 1e-9
        while log_joint(w + step) < floor:
            step = step / 2
        w = w + step
    raise ValueError("Newton's method has not converged: alpha is too small for these data")


@checked(Phi="m d?", **_BELIEF)
def logistic_predictive(Phi: Matrix, mean: Vector, cov: Matrix) -> Vector:
    """Return p(y = 1 | phi), averaged over Gaussian weights by the probit approximation.

    If the score w . phi has mean mu and variance v, that is sigmoid(mu / sqrt(1 + pi v / 8)).

    Args:
        Phi: (m, d) features of the new points.
        mean: (d,) posterior mean of the weights.
        cov: (d, d) their posterior covariance.

    Returns:
        (m,) probabilities.
    """
    variances = ((Phi @ cov) * Phi).sum(axis=1)
    return sigmoid(Phi @ mean / np.sqrt(1 + np.pi * variances / 8))

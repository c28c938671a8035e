"""Mixture density networks: p(t | x) is a mixture of K spherical Gaussians in D dimensions.

A network's K (D + 2) linear outputs, its *scores*, set the mixture. Errors are summed, in nats.
"""

from typing import Any

import numpy as np

from reference.arguments import (
    POSITIVE_COUNT,
    Array,
    Matrix,
    Sizes,
    Vector,
    checked,
    positive,
    probabilities,
)
from reference.libraries import on_first_use
from reference.two_layer import NETWORK, Widths, backpropagate, run_network

logsumexp = on_first_use("scipy.special:logsumexp")

Mixture = tuple[Matrix, Array, Matrix]


def _components(name: str, value: Any, sizes: Sizes) -> int:
    K, columns = POSITIVE_COUNT(name, value, sizes), sizes["k"]
    if columns % K or columns < 3 * K or columns != K * (sizes.get("D", columns // K - 2) + 2):
        raise ValueError(f"{K} components need {K} * (D + 2) scores a point, not {columns}")
    return K


_MIXTURE: dict[str, Any] = {
    "mixing": probabilities("n K"),
    "means": "n K D",
    "sigmas": positive("n K"),
}


@checked(scores="n k", K=_components)
def mdn_outputs(scores: Matrix, K: int) -> Mixture:
    """Return the mixture that a network's scores describe, for each point.

    Args:
        scores: (n, K * (D + 2)). The first K columns give the mixing coefficients by a softmax,
            and may be as large as 1000. The next K are the natural logarithms of the standard
            deviations. The rest are the means: D for component 0, then D for component 1, ...
        K: the number of components.

    Returns:
        (mixing, means, sigmas), with shapes (n, K), (n, K, D) and (n, K), even if D is 1.
    """
    logits, log_sigmas, means = scores[:, :K], scores[:, K : 2 * K], scores[:, 2 * K :]
    mixing = np.exp(logits - logsumexp(logits, axis=1, keepdims=True))
    return mixing, means.reshape(len(scores), K, -1), np.exp(log_sigmas)


@checked(**_MIXTURE, T="n D")
def mdn_log_joint(mixing: Matrix, means: Array, sigmas: Matrix, T: Matrix) -> Matrix:
    """Return ln[mixing[i, j] N(T[i] | means[i, j], sigmas[i, j]^2 I)] for point i and component j.

    Args:
        mixing: (n, K). Each row sums to 1. In every checked case all are positive.
        means: (n, K, D).
        sigmas: (n, K) standard deviations, each shared by the D coordinates.
        T: (n, D) targets. One may be so far from a mean that the density itself rounds to 0.

    Returns:
        (n, K) natural logarithms. N includes its normalising constant.
    """
    distances = np.sum((T[:, None, :] - means) ** 2, axis=2)
    log_density = -(T.shape[1] * np.log(2 * np.pi * sigmas**2) + distances / sigmas**2) / 2
    with np.errstate(divide="ignore"):
        return np.log(mixing) + log_density


@checked(scores="n k", T="n D", K=_components)
def mdn_nll(scores: Matrix, T: Matrix, K: int) -> float:
    """Return the negative log-likelihood of the targets, -sum_i ln p(T[i] | scores[i]).

    Args:
        scores: (n, K * (D + 2)), as `mdn_outputs` reads them.
        T: (n, D) targets. One may be so far from every mean that its density rounds to 0.
        K: the number of components.

    Returns:
        One finite number, in nats: a sum over the points, not a mean.
    """
    return -logsumexp(mdn_log_joint(*mdn_outputs(scores, K), T), axis=1).sum()


@checked(scores="n k", T="n D", K=_components)
def mdn_gradient(scores: Matrix, T: Matrix, K: int) -> Matrix:
    """Return the derivative of `mdn_nll` with respect to each score.

    Args:
        scores: (n, K * (D + 2)), as `mdn_outputs` reads them.
        T: (n, D) targets. One may be so far from every mean that its density rounds to 0.
        K: the number of components.

    Returns:
        (n, K * (D + 2)), with its columns in the order of the scores.
    """
    mixing, means, sigmas = mdn_outputs(scores, K)
    log_joint = mdn_log_joint(mixing, means, sigmas, T)
    gamma = np.exp(log_joint - logsumexp(log_joint, axis=1, keepdims=True))
    gaps = means - T[:, None, :]
    by_log_sigma = gamma * (T.shape[1] - np.sum(gaps**2, axis=2) / sigmas**2)
    by_mean = (gamma / sigmas**2)[:, :, None] * gaps
    return np.hstack([mixing - gamma, by_log_sigma, by_mean.reshape(len(T), -1)])


@checked(**_MIXTURE)
def mdn_moments(mixing: Matrix, means: Array, sigmas: Matrix) -> tuple[Matrix, Matrix]:
    """Return the mean and the variance of each coordinate of t, under each point's mixture.

    Args:
        mixing: (n, K). Each row sums to 1.
        means: (n, K, D).
        sigmas: (n, K) standard deviations, each shared by the D coordinates.

    Returns:
        (mean, variance), each (n, D).
    """
    mean = np.sum(mixing[:, :, None] * means, axis=1)
    spread = sigmas[:, :, None] ** 2 + (means - mean[:, None, :]) ** 2
    return mean, np.sum(mixing[:, :, None] * spread, axis=1)


@checked(mixing=_MIXTURE["mixing"], means=_MIXTURE["means"])
def mdn_mode(mixing: Matrix, means: Array) -> Matrix:
    """Return the mean of each point's heaviest component, (n, D): a cheap stand-in for the mode."""
    return means[np.arange(len(means)), mixing.argmax(axis=1)]


@checked(**NETWORK, T="n D", K=_components)
def mdn_error(w: Vector, widths: Widths, X: Matrix, T: Matrix, K: int) -> tuple[float, Vector]:
    """Return the negative log-likelihood of a two-layer network, and its gradient in w, (p,)."""
    _, scores = run_network(w, widths, X)
    return mdn_nll(scores, T, K), backpropagate(w, widths, X, mdn_gradient(scores, T, K))


@checked(**NETWORK, T="n D", K=_components, max_steps=POSITIVE_COUNT)
def train_mdn(
    w: Vector, widths: Widths, X: Matrix, T: Matrix, K: int, max_steps: int = 500
) -> Vector:
    """Return the parameters, (p,), that BFGS reaches from w by lowering `mdn_error`."""
    from scipy.optimize import minimize

    def mean_error(w: Vector) -> tuple[float, Vector]:
        # BFGS starts from unit curvature, which suits a mean and overshoots on a sum.
        error, gradient = mdn_error(w, widths, X, T, K)
        return error / len(X), gradient / len(X)

    return minimize(mean_error, w, jac=True, method="BFGS", options={"maxiter": max_steps}).x

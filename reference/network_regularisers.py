"""Regularisers for networks: per-layer decay, invariance, and soft weight sharing."""

from collections.abc import Callable, Sequence

import numpy as np

from reference.arguments import (
    POSITIVE,
    Array,
    Matrix,
    Reals,
    Rule,
    Vector,
    checked,
    positive,
)
from reference.libraries import on_first_use
from reference.two_layer import NETWORK, PARAMETERS, Widths, pack, run_network, unpack

logsumexp = on_first_use("scipy.special:logsumexp")

Transformation = Callable[[Matrix, float], Matrix]


_PRIOR: dict[str, str | Rule] = {
    "w": "p",
    "mixing": positive("K"),
    "means": "K",
    "sigmas": positive("K"),
}


@checked(**PARAMETERS, alphas=Reals("layers", low=0))
def layer_decay(w: Vector, widths: Widths, alphas: Vector) -> tuple[float, Vector]:
    """Return (alphas[0] ||W1||^2 + alphas[1] ||W2||^2) / 2, and its gradient (p,).

    With the biases left out and a strength for each layer, the penalty can follow a shift or a
    rescaling of the inputs or the targets.
    """
    if len(alphas) != 2:
        raise ValueError("alphas must hold one strength for each of the two layers")
    W1, b1, W2, b2 = unpack(w, widths)
    gradient = pack(alphas[0] * W1, 0 * b1, alphas[1] * W2, 0 * b2)
    return w @ gradient / 2, gradient


@checked(X="n d", T="n k", amounts="a")
def augment(
    X: Matrix, T: Matrix, transform: Transformation, amounts: Sequence[float]
) -> tuple[Matrix, Matrix]:
    """Return transform(X, amount) for each amount, stacked, and the targets repeated to match."""
    return np.vstack([transform(X, amount) for amount in amounts]), np.tile(T, (len(amounts), 1))


@checked(X="n d", step=POSITIVE)
def tangent_vectors(X: Matrix, transform: Transformation, step: float = 1e-5) -> Matrix:
    """Return d transform(X, amount) / d amount at 0, (n, d), by central differences."""
    return (transform(X, step) - transform(X, -step)) / (2 * step)


@checked(jacobians="n k d", tangents="n d")
def tangent_penalty(jacobians: Array, tangents: Matrix) -> float:
    """Return the tangent-propagation penalty, 1/2 sum_i ||J_i tau_i||^2.

    Args:
        jacobians: (n, k, d), as from `input_jacobian`. J_i is jacobians[i].
        tangents: (n, d). tau_i is tangents[i], the velocity of point i under the
            transformation. Use it as it is, without normalising.

    Returns:
        One number: a sum over the points, not a mean.
    """
    return np.sum((jacobians @ tangents[:, :, None]) ** 2) / 2


@checked(**NETWORK, tangents="n d")
def tangent_gradient(w: Vector, widths: Widths, X: Matrix, tangents: Matrix) -> Vector:
    """Return the gradient, (p,), of a two-layer network's `tangent_penalty` with respect to w."""
    W1, _, W2, b2 = unpack(w, widths)
    hidden, _ = run_network(w, widths, X)
    slopes = 1 - hidden**2
    hidden_rates = slopes * (tangents @ W1)
    rates = hidden_rates @ W2
    back = rates @ W2.T
    deltas = -2 * hidden * hidden_rates * back
    by_W1 = X.T @ deltas + tangents.T @ (slopes * back)
    return pack(by_W1, deltas.sum(axis=0), hidden_rates.T @ rates, 0 * b2)


@checked(**_PRIOR)
def soft_sharing_penalty(w: Vector, mixing: Vector, means: Vector, sigmas: Vector) -> float:
    """Return -sum_i ln sum_j mixing[j] N(w[i] | means[j], sigmas[j]^2).

    Args:
        w: (p,) weights. One may be so far from every mean that all its densities round to 0.
        mixing: (K,) positive mixing coefficients that sum to 1.
        means: (K,).
        sigmas: (K,) standard deviations, not variances.

    Returns:
        One finite number. The logarithm is natural, and N includes its normalising constant.
    """
    z = (w[:, None] - means) / sigmas
    log_joint = np.log(mixing / sigmas) - (z**2 + np.log(2 * np.pi)) / 2
    return -logsumexp(log_joint, axis=1).sum()


@checked(**_PRIOR)
def soft_sharing_gradient(w: Vector, mixing: Vector, means: Vector, sigmas: Vector) -> Vector:
    """Return the gradient of `soft_sharing_penalty` with respect to the weights.

    Args:
        w: (p,) weights. One may be so far from every mean that all its densities round to 0.
        mixing: (K,) positive mixing coefficients that sum to 1.
        means: (K,).
        sigmas: (K,) standard deviations, not variances.

    Returns:
        (p,).
    """
    z = (w[:, None] - means) / sigmas
    log_joint = np.log(mixing / sigmas) - z**2 / 2
    responsibilities = np.exp(log_joint - logsumexp(log_joint, axis=1, keepdims=True))
    return np.sum(responsibilities * z / sigmas, axis=1)

"""Homework 16: the known mistakes that take more than a line."""

from collections.abc import Callable
from typing import Any

import numpy as np

from reference import hessians
from reference import mixture_density as mdn
from reference.arguments import Array, Matrix, Vector
from reference.classification import softmax
from reference.two_layer import Widths, pack, run_network, squared_error, unpack, weight_jacobian

Function = Callable[..., Any]


def input_jacobian_by(slope: Function) -> Function:
    """The Jacobian, with slope(hidden values) for the derivative of tanh."""

    def jacobian(w: Vector, widths: Widths, X: Matrix) -> Array:
        W1, _, W2, _ = unpack(w, widths)
        return (W2.T * slope(run_network(w, widths, X)[0])[:, None, :]) @ W1.T

    return jacobian


def weight_jacobian_edited(edit: Function) -> Function:
    """The Jacobian, with edit(W1, b1, W2, b2, hidden) applied to the parts of each gradient."""

    def jacobian(w: Vector, widths: Widths, X: Matrix) -> Array:
        J, (hidden, _) = weight_jacobian(w, widths, X), run_network(w, widths, X)
        for i, j in np.ndindex(J.shape[:2]):
            J[i, j] = np.concatenate(edit(*unpack(J[i, j], widths), hidden[i]), axis=None)
        return J

    return jacobian


def weight_jacobian_summed(axis: int) -> Function:
    def jacobian(w: Vector, widths: Widths, X: Matrix) -> Array:
        J = weight_jacobian(w, widths, X)
        return np.zeros_like(J) + J.sum(axis=axis, keepdims=True)

    return jacobian


def outer_product_of_sums(axis: int) -> Function:
    def hessian(w: Vector, widths: Widths, X: Matrix) -> Matrix:
        B = weight_jacobian(w, widths, X).sum(axis=axis)
        return B.T @ B

    return hessian


def woodbury_by(rule: Function) -> Function:
    return lambda inverse, b: rule(inverse, b, inverse @ b)


def first_output_products(w: Vector, widths: Widths, X: Matrix) -> Matrix:
    B = weight_jacobian(w, widths, X)[:, 0]
    return B.T @ B


def first_output_only(w: Vector, widths: Widths, X: Matrix, alpha: float) -> Matrix:
    return np.linalg.inv(alpha * np.eye(len(w)) + first_output_products(w, widths, X))


def product_without(term: str) -> Function:
    """The R-operator's product, lacking one term of the product rule."""

    def product(w: Vector, widths: Widths, X: Matrix, T: Matrix, v: Vector) -> Vector:
        (V1, c1, V2, c2), W2 = unpack(v, widths), unpack(w, widths)[2]
        hidden, outputs = run_network(w, widths, X)
        errors, slopes = outputs - T, 1 - hidden**2
        r_hidden = slopes * (X @ V1 + c1)
        deltas = {
            "curvature": -2 * hidden * r_hidden * (errors @ W2.T),
            "moving weights": slopes * (errors @ V2.T),
        }.get(term, 0 * hidden)
        by_W2 = r_hidden.T @ errors if term == "moving hidden units" else 0 * V2
        lost = pack(X.T @ deltas, deltas.sum(axis=0), by_W2, 0 * c2)
        return hessians.hessian_vector_product(w, widths, X, T, v) - lost

    return product


def product_with_bias_gradients(
    w: Vector, widths: Widths, X: Matrix, T: Matrix, v: Vector
) -> Vector:
    by_W1, _, by_W2, _ = unpack(hessians.hessian_vector_product(w, widths, X, T, v), widths)
    _, by_b1, _, by_b2 = unpack(squared_error(w, widths, X, T)[1], widths)
    return pack(by_W1, by_b1, by_W2, by_b2)


def prior_log_joint(w: Vector, mixing: Vector, means: Vector, sigmas: Vector) -> Matrix:
    return np.log(mixing / sigmas / np.sqrt(2 * np.pi)) - ((w[:, None] - means) / sigmas) ** 2 / 2


def pull_by(share: Function, power: int = 2) -> Function:
    """The soft-sharing gradient, with share(log joint, mixing) for the responsibilities."""

    def gradient(w: Vector, mixing: Vector, means: Vector, sigmas: Vector) -> Vector:
        shares = share(prior_log_joint(w, mixing, means, sigmas), mixing)
        return np.sum(shares * (w[:, None] - means) / sigmas**power, axis=1)

    return gradient


def normalised_densities(log_joint: Matrix) -> Matrix:
    return np.exp(log_joint) / np.exp(log_joint).sum(axis=1, keepdims=True)


def outputs_edited(edit: Function) -> Function:
    """The mixture, after edit(logits, mixing, means, sigmas)."""
    return lambda scores, K: edit(scores[:, :K], *mdn.mdn_outputs(scores, K))


def one_normaliser(mixing: Matrix, means: Array, sigmas: Matrix, T: Matrix) -> Matrix:
    extra = (T.shape[1] - 1) * np.log(2 * np.pi * sigmas**2) / 2
    return mdn.mdn_log_joint(mixing, means, sigmas, T) + extra


def misplaced_variance(mixing: Matrix, means: Array, sigmas: Matrix, T: Matrix) -> Matrix:
    return mdn.mdn_log_joint(mixing, means, 1 / sigmas, T) - 2 * T.shape[1] * np.log(sigmas)


def nll_by(combine: Function) -> Function:
    """The negative log-likelihood, with combine(log joint) for each point's log density."""
    return lambda scores, T, K: -combine(mdn.mdn_log_joint(*mdn.mdn_outputs(scores, K), T)).sum()


def gradient_edited(edit: Function) -> Function:
    """The gradient, after edit(its three blocks, gamma, sigmas, D)."""

    def gradient(scores: Matrix, T: Matrix, K: int) -> Matrix:
        mixing, means, sigmas = mdn.mdn_outputs(scores, K)
        gamma = softmax(mdn.mdn_log_joint(mixing, means, sigmas, T))
        blocks = np.hsplit(mdn.mdn_gradient(scores, T, K), [K, 2 * K])
        return np.hstack(edit(*blocks, gamma, sigmas, T.shape[1]))

    return gradient


def gradient_underflows(scores: Matrix, T: Matrix, K: int) -> Matrix:
    densities = np.exp(mdn.mdn_log_joint(*mdn.mdn_outputs(scores, K), T)).sum(axis=1)
    return np.where(densities[:, None] == 0, np.nan, mdn.mdn_gradient(scores, T, K))


def variance_by(spread: Function) -> Function:
    """The moments, with the variance as the weighted mean of spread(sigmas, means, mean)."""

    def moments(mixing: Matrix, means: Array, sigmas: Matrix) -> tuple[Matrix, Matrix]:
        mean, _ = mdn.mdn_moments(mixing, means, sigmas)
        terms = spread(sigmas[:, :, None] + 0 * means, means, mean[:, None, :])
        return mean, np.sum(mixing[:, :, None] * terms, axis=1)

    return moments

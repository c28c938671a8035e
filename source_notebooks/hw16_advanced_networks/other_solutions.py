"""Right solutions in another style, written from the stubs alone."""

import math
from typing import Any

import numpy as np
from scipy.special import softmax
from scipy.stats import norm

# An imaginary step gives a derivative without the cancellation of a finite difference.
STEP = 1e-30


def unpack(w: Any, widths: Any) -> Any:
    d, m, k = widths
    W1, b1, W2, b2 = w[: d * m], w[d * m : (d + 1) * m], w[(d + 1) * m : -k], w[-k:]
    return W1.reshape(d, m), b1, W2.reshape(m, k), b2


def pack(W1: Any, b1: Any, W2: Any, b2: Any) -> Any:
    return np.concatenate([np.ravel(part) for part in (W1, b1, W2, b2)])


def run_network(w: Any, widths: Any, X: Any) -> Any:
    W1, b1, W2, b2 = unpack(w, widths)
    hidden = np.tanh(X @ W1 + b1)
    return hidden, hidden @ W2 + b2


def backpropagate(w: Any, widths: Any, X: Any, errors: Any) -> Any:
    _, _, W2, _ = unpack(w, widths)
    hidden, _ = run_network(w, widths, X)
    deltas = (errors @ W2.T) * (1 - hidden**2)
    return pack(X.T @ deltas, deltas.sum(axis=0), hidden.T @ errors, errors.sum(axis=0))


def input_jacobian(w: Any, widths: Any, X: Any) -> Any:
    nudges = 1j * STEP * np.eye(widths[0])
    return [run_network(w, widths, x + nudges)[1].imag.T / STEP for x in X]


def weight_jacobian(w: Any, widths: Any, X: Any) -> Any:
    return [[backpropagate(w, widths, x[None], e[None]) for e in np.eye(widths[2])] for x in X]


def outer_product_hessian(w: Any, widths: Any, X: Any) -> Any:
    return sum(np.outer(b, b) for point in weight_jacobian(w, widths, X) for b in point)


def woodbury_update(inverse: Any, b: Any) -> Any:
    u = [np.dot(row, b) for row in inverse]
    denominator, p = 1 + np.dot(u, b), len(b)
    return [[inverse[i][j] - u[i] * u[j] / denominator for j in range(p)] for i in range(p)]


def inverse_hessian(w: Any, widths: Any, X: Any, alpha: float) -> Any:
    inverse = np.eye(len(w))
    for point in reversed(weight_jacobian(w, widths, X)):
        for b in point:
            inverse = woodbury_update(inverse, b / math.sqrt(alpha))
    return np.array(inverse) / alpha


def hessian_vector_product(w: Any, widths: Any, X: Any, T: Any, v: Any) -> Any:
    moved = w + 1j * STEP * v
    return backpropagate(moved, widths, X, run_network(moved, widths, X)[1] - T).imag / STEP


def tangent_penalty(jacobians: Any, tangents: Any) -> Any:
    return sum(tau @ J.T @ J @ tau for J, tau in zip(jacobians, tangents, strict=True)) / 2


def soft_sharing_penalty(w: Any, mixing: Any, means: Any, sigmas: Any) -> Any:
    return -sum(np.logaddexp.reduce(np.log(mixing) + norm.logpdf(x, means, sigmas)) for x in w)


def soft_sharing_gradient(w: Any, mixing: Any, means: Any, sigmas: Any) -> Any:
    gradient = []
    for weight in w:
        z = (weight - means) / sigmas
        gradient.append(softmax(np.log(mixing / sigmas) - z * z / 2) @ (z / sigmas))
    return gradient


def mdn_outputs(scores: Any, K: int) -> Any:
    return (
        [softmax(row[:K]) for row in scores],
        [np.split(row[2 * K :], K) for row in scores],
        [[math.exp(s) for s in row[K : 2 * K]] for row in scores],
    )


def mdn_moments(mixing: Any, means: Any, sigmas: Any) -> Any:
    centres, variances = [], []
    for pi, mu, sigma in zip(mixing, means, sigmas, strict=True):
        centres.append(pi @ mu)
        variances.append(pi @ sigma**2 + pi @ mu**2 - (pi @ mu) ** 2)
    return centres, variances


def mdn_log_joint(mixing: Any, means: Any, sigmas: Any, T: Any) -> Any:
    return [
        [
            math.log(pi) + norm.logpdf(t, mu, sigma).sum()
            for pi, mu, sigma in zip(mixing[i], means[i], sigmas[i], strict=True)
        ]
        for i, t in enumerate(T)
    ]


def mdn_nll(scores: Any, T: Any, K: int) -> float:
    total = 0.0
    mixing, means, sigmas = mdn_outputs(scores, K)
    for row in mdn_log_joint(mixing, means, sigmas, T):
        total -= max(row) + math.log(sum(math.exp(entry - max(row)) for entry in row))
    return total


def mdn_gradient(scores: Any, T: Any, K: int) -> Any:
    mixing, means, sigmas = mdn_outputs(scores, K)
    rows = []
    for i, log_joint in enumerate(mdn_log_joint(mixing, means, sigmas, T)):
        gamma = softmax(log_joint)
        by_sigma, by_mean = [], []
        for j in range(K):
            z = (means[i][j] - T[i]) / sigmas[i][j]
            by_sigma.append(gamma[j] * sum(1 - z * z))
            by_mean.extend(gamma[j] * z / sigmas[i][j])
        rows.append([*(mixing[i] - gamma), *by_sigma, *by_mean])
    return rows

"""The two-layer network of Bishop's chapter 5, y = tanh(x @ W1 + b1) @ W2 + b2, and its Jacobians.

Second-order methods treat all the parameters as one vector `w`, of length p. `widths` is
(d, m, k): the inputs, hidden units and outputs. As in Bishop, errors are summed over the points.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from reference.arguments import POSITIVE_COUNT, Array, Matrix, Sizes, Vector, checked
from reference.networks import parameter_count

Widths = Sequence[int]


def _widths(name: str, value: Any, sizes: Sizes) -> Widths:
    if np.shape(value) != (3,):
        raise ValueError(f"{name} must be (inputs, hidden units, outputs)")
    d, m, k = (int(POSITIVE_COUNT(f"each of {name}", width, sizes)) for width in value)
    sizes.update(d=d, m=m, k=k, p=parameter_count((d, m, k)))
    return d, m, k


PARAMETERS: dict[str, Any] = {"widths": _widths, "w": "p"}
NETWORK: dict[str, Any] = {**PARAMETERS, "X": "n d"}


@checked(**PARAMETERS)
def unpack(w: Vector, widths: Widths) -> tuple[Matrix, Vector, Matrix, Vector]:
    """Return W1 (d, m), b1 (m,), W2 (m, k) and b2 (k,), which w holds in that order, row by row."""
    d, m, k = widths
    W1, b1, W2, b2 = w[: d * m], w[d * m : (d + 1) * m], w[(d + 1) * m : -k], w[-k:]
    return W1.reshape(d, m), b1, W2.reshape(m, k), b2


@checked(W1="d m", b1="m", W2="m k", b2="k")
def pack(W1: Matrix, b1: Vector, W2: Matrix, b2: Vector) -> Vector:
    """Return the four arrays as one vector, (p,). This undoes `unpack`."""
    return np.concatenate([np.ravel(part) for part in (W1, b1, W2, b2)])


@checked(**NETWORK)
def run_network(w: Vector, widths: Widths, X: Matrix) -> tuple[Matrix, Matrix]:
    """Return the hidden units' values, (n, m), and the outputs, (n, k), for the rows of X."""
    W1, b1, W2, b2 = unpack(w, widths)
    hidden = np.tanh(X @ W1 + b1)
    return hidden, hidden @ W2 + b2


@checked(**NETWORK, errors="n k")
def backpropagate(w: Vector, widths: Widths, X: Matrix, errors: Matrix) -> Vector:
    """Return dE/dw, (p,), given errors[i, j] = dE/d(output j at point i)."""
    _, _, W2, _ = unpack(w, widths)
    hidden, _ = run_network(w, widths, X)
    deltas = (errors @ W2.T) * (1 - hidden**2)
    return pack(X.T @ deltas, deltas.sum(axis=0), hidden.T @ errors, errors.sum(axis=0))


@checked(**NETWORK, T="n k")
def squared_error(w: Vector, widths: Widths, X: Matrix, T: Matrix) -> tuple[float, Vector]:
    """Return E = 1/2 the sum, over points and outputs, of (y - t)^2, and its gradient (p,)."""
    errors = run_network(w, widths, X)[1] - T
    return np.sum(errors**2) / 2, backpropagate(w, widths, X, errors)


@checked(**NETWORK)
def input_jacobian(w: Vector, widths: Widths, X: Matrix) -> Array:
    """Return the derivatives of the network's outputs with respect to its inputs, at each point.

    Args:
        w: (p,), all the parameters, as `unpack` reads them.
        widths: (d, m, k): the numbers of inputs, tanh hidden units and linear outputs.
        X: (n, d), one point a row.

    Returns:
        (n, k, d). Entry [i, j, l] is d(output j) / d(input l) at X[i].
    """
    W1, _, W2, _ = unpack(w, widths)
    hidden, _ = run_network(w, widths, X)
    return (W2.T * (1 - hidden**2)[:, None, :]) @ W1.T


@checked(**NETWORK)
def weight_jacobian(w: Vector, widths: Widths, X: Matrix) -> Array:
    """Return the derivatives of the network's outputs with respect to w, at each point.

    Args:
        w: (p,), all the parameters, as `unpack` reads them.
        widths: (d, m, k): the numbers of inputs, tanh hidden units and linear outputs.
        X: (n, d), one point a row.

    Returns:
        (n, k, p). Entry [i, j, l] is d(output j) / d(w[l]) at X[i].
    """
    _, _, W2, _ = unpack(w, widths)
    hidden, outputs = run_network(w, widths, X)
    n, k = outputs.shape
    by_b1 = W2.T * (1 - hidden**2)[:, None, :]
    by_b2 = np.tile(np.eye(k), (n, 1, 1))
    by_W1 = np.einsum("nd,nkm->nkdm", X, by_b1)
    by_W2 = np.einsum("nm,nkj->nkmj", hidden, by_b2)
    return np.concatenate([part.reshape(n, k, -1) for part in (by_W1, by_b1, by_W2, by_b2)], axis=2)

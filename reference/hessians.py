"""The Hessian of a two-layer network's summed squared error: exact, approximate and implicit."""

import numpy as np

from reference.arguments import POSITIVE, Matrix, Vector, checked
from reference.two_layer import (
    NETWORK,
    Widths,
    pack,
    run_network,
    squared_error,
    unpack,
    weight_jacobian,
)


@checked(**NETWORK)
def outer_product_hessian(w: Vector, widths: Widths, X: Matrix) -> Matrix:
    """Return the outer-product (Gauss-Newton) approximation to the Hessian of `squared_error`.

    It is the sum of b b^T over every point and every output, where b is the gradient of that
    output at that point with respect to w. It is a sum, not a mean.

    Args:
        w: (p,), all the parameters.
        widths: (d, m, k).
        X: (n, d), one point a row.

    Returns:
        (p, p).
    """
    B = weight_jacobian(w, widths, X).reshape(-1, len(w))
    return B.T @ B


@checked(inverse="p p", b="p")
def woodbury_update(inverse: Matrix, b: Vector) -> Matrix:
    """Return the inverse of H + b b^T from the inverse of H, in O(p^2) operations.

    Args:
        inverse: (p, p), the inverse of a symmetric positive definite matrix H.
        b: (p,).

    Returns:
        A new (p, p) matrix.
    """
    u = inverse @ b
    return inverse - np.outer(u, u) / (1 + b @ u)


@checked(**NETWORK, alpha=POSITIVE)
def inverse_hessian(w: Vector, widths: Widths, X: Matrix, alpha: float) -> Matrix:
    """Return the inverse of alpha I + `outer_product_hessian`, built by rank-1 updates.

    Args:
        w: (p,), all the parameters.
        widths: (d, m, k).
        X: (n, d), one point a row.
        alpha: positive. Before any point is taken in, the matrix to invert is alpha I.

    Returns:
        (p, p).
    """
    inverse = np.eye(len(w)) / alpha
    for b in weight_jacobian(w, widths, X).reshape(-1, len(w)):
        inverse = woodbury_update(inverse, b)
    return inverse


@checked(**NETWORK, T="n k", v="p")
def hessian_vector_product(w: Vector, widths: Widths, X: Matrix, T: Matrix, v: Vector) -> Vector:
    """Return H v, where H is the exact Hessian of `squared_error` at w, without forming H.

    Args:
        w: (p,), all the parameters.
        widths: (d, m, k).
        X: (n, d), one point a row.
        T: (n, k) targets. The error is summed over the points, not averaged.
        v: (p,), laid out like w. It need not have length 1.

    Returns:
        (p,), laid out like w.
    """
    _, _, W2, _ = unpack(w, widths)
    V1, c1, V2, c2 = unpack(v, widths)
    hidden, outputs = run_network(w, widths, X)
    errors, slopes = outputs - T, 1 - hidden**2
    # r_x is the rate at which x changes as w moves along v.
    r_hidden = slopes * (X @ V1 + c1)
    r_errors = r_hidden @ W2 + hidden @ V2 + c2
    r_slopes = -2 * hidden * r_hidden
    r_deltas = r_slopes * (errors @ W2.T) + slopes * (r_errors @ W2.T + errors @ V2.T)
    by_W2 = r_hidden.T @ errors + hidden.T @ r_errors
    return pack(X.T @ r_deltas, r_deltas.sum(axis=0), by_W2, r_errors.sum(axis=0))


@checked(**NETWORK, T="n k")
def exact_hessian(w: Vector, widths: Widths, X: Matrix, T: Matrix) -> Matrix:
    """Return the Hessian of `squared_error`, (p, p): the outer products plus the errors' term."""
    _, _, W2, _ = unpack(w, widths)
    hidden, outputs = run_network(w, widths, X)
    errors, slopes = outputs - T, 1 - hidden**2
    curvatures = -2 * hidden * slopes * (errors @ W2.T)
    inputs = np.column_stack([X, np.ones(len(X))])
    d, m, k = widths
    hessian = outer_product_hessian(w, widths, X)
    # An output's second derivatives vanish unless both parameters touch the same hidden unit.
    for j in range(m):
        into, out_of = j + m * np.arange(d + 1), (d + 1) * m + j * k + np.arange(k)
        across = (inputs.T * slopes[:, j]) @ errors
        hessian[np.ix_(into, into)] += (inputs.T * curvatures[:, j]) @ inputs
        hessian[np.ix_(into, out_of)] += across
        hessian[np.ix_(out_of, into)] += across.T
    return hessian


@checked(**NETWORK, T="n k")
def diagonal_hessian(w: Vector, widths: Widths, X: Matrix, T: Matrix) -> Vector:
    """Return the Hessian's diagonal, (p,), in O(p) a point. With one hidden layer it is exact."""
    _, _, W2, _ = unpack(w, widths)
    hidden, outputs = run_network(w, widths, X)
    slopes, ones = 1 - hidden**2, np.ones_like(outputs)
    second = slopes**2 * np.sum(W2**2, axis=1) - 2 * hidden * slopes * ((outputs - T) @ W2.T)
    return pack(X.T**2 @ second, second.sum(axis=0), hidden.T**2 @ ones, ones.sum(axis=0))


@checked(**NETWORK, T="n k", step=POSITIVE)
def finite_difference_hessian(
    w: Vector, widths: Widths, X: Matrix, T: Matrix, step: float = 1e-5
) -> Matrix:
    """Return the Hessian, (p, p), by central differences of the backpropagated gradient."""
    rows = [
        squared_error(w + move, widths, X, T)[1] - squared_error(w - move, widths, X, T)[1]
        for move in step * np.eye(len(w))
    ]
    estimate = np.array(rows) / (2 * step)
    return (estimate + estimate.T) / 2

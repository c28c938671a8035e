"""Kernels, their Gram matrices, and two ways to regress with them.

Points are rows. A Gram function takes X (n, d) and Z (m, d), and returns k(X[i], Z[j]) as (n, m).
"""

from collections.abc import Callable

import numpy as np

from reference.arguments import (
    NON_NEGATIVE,
    POSITIVE,
    POSITIVE_COUNT,
    Matrix,
    Vector,
    checked,
)

Kernel = Callable[[Matrix, Matrix], Matrix]


@checked(X="n d", Z="m d")
def linear_gram(X: Matrix, Z: Matrix) -> Matrix:
    """Return the Gram matrix of the linear kernel, k(x, z) = x . z.

    Args:
        X: (n, d), one point a row.
        Z: (m, d), one point a row.

    Returns:
        (n, m). Entry [i, j] is k(X[i], Z[j]).
    """
    return X @ Z.T


@checked(X="n d", Z="m d", degree=POSITIVE_COUNT)
def polynomial_gram(X: Matrix, Z: Matrix, degree: int = 2) -> Matrix:
    """Return the Gram matrix of the polynomial kernel, k(x, z) = (x . z + 1) ** degree.

    Args:
        X: (n, d), one point a row.
        Z: (m, d), one point a row.
        degree: a whole number, 1 or more.

    Returns:
        (n, m). Entry [i, j] is k(X[i], Z[j]).
    """
    return (X @ Z.T + 1) ** degree


@checked(X="n d", Z="m d", width=POSITIVE)
def rbf_gram(X: Matrix, Z: Matrix, width: float = 1.0) -> Matrix:
    """Return the Gram matrix of the radial basis kernel, exp(-|x - z|^2 / (2 width^2)).

    Args:
        X: (n, d), one point a row.
        Z: (m, d), one point a row.
        width: the length scale, above 0. |x - z| is the Euclidean distance.

    Returns:
        (n, m). Entry [i, j] is k(X[i], Z[j]).
    """
    # Expanding the square loses digits far from the origin, so move the origin to the data.
    centre = X.mean(axis=0)
    X, Z = (X - centre) / width, (Z - centre) / width
    exponent = X @ Z.T - (X**2).sum(axis=1)[:, None] / 2 - (Z**2).sum(axis=1) / 2
    return np.exp(np.minimum(exponent, 0))


@checked(X="n d", Z="m d")
def power_series_gram(X: Matrix, Z: Matrix) -> Matrix:
    """Return the Gram matrix of 1 / (1 - x . z), for points strictly inside the unit ball.

    In one dimension its feature map is (1, x, x^2, ...), which has no end.
    """
    if ((X**2).sum(axis=1) >= 1).any() or ((Z**2).sum(axis=1) >= 1).any():
        raise ValueError("the series converges only for points of length less than 1")
    return 1 / (1 - X @ Z.T)


@checked(X="n d")
def quadratic_features(X: Matrix) -> Matrix:
    """Return features phi(x) for which phi(x) . phi(z) = (x . z + 1) ** 2.

    Each feature is one monomial, multiplied by a positive constant that you must work out.

    Args:
        X: (n, d), one point a row. d may be 1.

    Returns:
        (n, 1 + 2d + d(d - 1)/2). The columns hold, in this order: the constant; x_0 to x_{d-1};
        the products x_i x_j with i < j, in the order (0, 1), (0, 2), ..., (1, 2), ...; and the
        squares x_0^2 to x_{d-1}^2.
    """
    i, j = np.triu_indices(X.shape[1], k=1)
    return np.column_stack([np.ones(len(X)), np.sqrt(2) * X, np.sqrt(2) * X[:, i] * X[:, j], X**2])


@checked(K="n n", tol=NON_NEGATIVE)
def is_positive_semidefinite(K: Matrix, tol: float = 1e-8) -> bool:
    """Return whether K is symmetric and positive semidefinite, as every Gram matrix must be.

    Args:
        K: (n, n). It may be singular, and need not be symmetric.
        tol: the absolute allowance for rounding. K counts as symmetric if no K[i, j] differs
            from K[j, i] by more than tol, and an eigenvalue counts as negative only below -tol.

    Returns:
        True or False.
    """
    return bool(np.abs(K - K.T).max() <= tol and np.linalg.eigvalsh(K).min() >= -tol)


def kernel_sum(first: Kernel, second: Kernel) -> Kernel:
    """Return the kernel k1 + k2, whose features are both sets side by side."""
    return lambda X, Z: first(X, Z) + second(X, Z)


def kernel_product(first: Kernel, second: Kernel) -> Kernel:
    """Return the kernel k1 k2, whose features are the products of one from each set."""
    return lambda X, Z: first(X, Z) * second(X, Z)


@checked(factor=NON_NEGATIVE)
def kernel_multiple(kernel: Kernel, factor: float) -> Kernel:
    """Return the kernel factor * k. A negative multiple would not be a kernel."""
    return lambda X, Z: factor * kernel(X, Z)


def kernel_exponential(kernel: Kernel) -> Kernel:
    """Return the kernel exp(k): entry by entry, not the matrix exponential."""
    return lambda X, Z: np.exp(kernel(X, Z))


@checked(K="n n")
def squared_feature_distances(K: Matrix) -> Matrix:
    """Return |phi(x_i) - phi(x_j)|^2 = K[i, i] + K[j, j] - 2 K[i, j], as (n, n)."""
    return np.maximum(K.diagonal()[:, None] + K.diagonal() - 2 * K, 0)


@checked(K="n n", y="n", lam=POSITIVE)
def kernel_ridge(K: Matrix, y: Vector, lam: float) -> Vector:
    """Return the coefficients a of kernel ridge regression, f(x) = sum_i a[i] k(x_i, x).

    They solve (K + n lam I) a = y, and so minimise the mean of (y_i - f(x_i))^2 / 2 plus
    (lam / 2) |theta|^2. There is no offset.

    Args:
        K: (n, n), the Gram matrix of the training points. It may be singular.
        y: (n,) targets.
        lam: the weight of the penalty, above 0.

    Returns:
        (n,). The coefficients, not the fitted values.
    """
    n = len(y)
    return np.linalg.solve(K + n * lam * np.eye(n), y)


@checked(X="n d", y="n", X_new="m d", width=POSITIVE)
def nadaraya_watson(X: Matrix, y: Vector, X_new: Matrix, width: float = 1.0) -> Vector:
    """Return, at each new point x, the weighted mean sum_i k(x, x_i) y_i / sum_i k(x, x_i).

    Args:
        X: (n, d) training points.
        y: (n,) targets.
        X_new: (m, d) new points. Some may lie so far from X that every k(x, x_i) rounds to 0.
            The ratio is still well defined there, and must not come out as NaN.
        width: of the kernel k(x, z) = exp(-|x - z|^2 / (2 width^2)).

    Returns:
        (m,) predictions.
    """
    log_weights = -((X_new[:, None] - X) ** 2).sum(axis=2) / (2 * width**2)
    weights = np.exp(log_weights - log_weights.max(axis=1, keepdims=True))
    return weights @ y / weights.sum(axis=1)

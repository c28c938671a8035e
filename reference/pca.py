"""The singular value decomposition and principal component analysis.

Points are the rows of X (n, d), so with X = U S Vt the principal directions are the columns of V.
Variances divide by n - 1. A direction is fixed only up to its sign.
"""

from numbers import Integral
from typing import Any

import numpy as np

from reference.arguments import (
    COUNT,
    POSITIVE_FRACTION,
    Matrix,
    Reals,
    Rule,
    Sizes,
    Vector,
    checked,
    symmetric,
)


def _sample(name: str, value: Any, sizes: Sizes) -> Matrix:
    X = Reals("n d")(name, value, sizes)
    if len(X) < 2:
        raise ValueError(f"{name} needs at least 2 points to have a variance")
    return X


def _varying_sample(name: str, value: Any, sizes: Sizes) -> Matrix:
    X = _sample(name, value, sizes)
    if (X[0] == X).all():
        raise ValueError(f"{name} has no variance: all its points are the same")
    return X


def _rank_from(lowest: int) -> Rule:
    def check(name: str, value: Any, sizes: Sizes) -> int:
        highest = min(sizes["n"], sizes["d"])
        if not (isinstance(value, Integral) and lowest <= int(value) <= highest):
            raise ValueError(f"{name} must be a whole number from {lowest} to {highest}")
        return int(value)

    return check


@checked(X=_sample)
def standardise(X: Matrix) -> Matrix:
    """Return X with each column shifted to mean 0 and scaled to variance 1.

    Args:
        X: (n, d), one point a row. n is at least 2.

    Returns:
        (n, d). The variance divides by n - 1. A constant column becomes all zeros.
    """
    # Testing the deviation against 0 would not do: rounding can leave 1e-17 there.
    constant = X.min(axis=0) == X.max(axis=0)
    return (X - X.mean(axis=0)) / np.where(constant, np.inf, X.std(axis=0, ddof=1))


@checked(X=_sample)
def covariance_matrix(X: Matrix) -> Matrix:
    """Return the sample covariance matrix of the columns of X.

    Args:
        X: (n, d), one point a row, not yet centred. n is at least 2.

    Returns:
        (d, d), even if d is 1. The sums of products are divided by n - 1.
    """
    centred = X - X.mean(axis=0)
    return centred.T @ centred / (len(X) - 1)


@checked(A=symmetric, start="d", steps=COUNT)
def power_iteration(A: Matrix, start: Vector, steps: int = 100) -> tuple[float, Vector]:
    """Estimate the eigenvalue of A that is largest in magnitude, and its eigenvector.

    Scale `start` to length 1. Then, exactly `steps` times, multiply by A and rescale to length 1.
    Do not stop early.

    Args:
        A: (d, d), symmetric. Its eigenvalues may be negative.
        start: (d,), of any length. In the checks, A @ start is never the zero vector.
        steps: 0 or more.

    Returns:
        (value, v): the last unit vector v, (d,), and its Rayleigh quotient v @ A @ v.
        Either sign of v is right.
    """
    if not (A @ start).any():
        raise ValueError("A @ start is zero, so there is no direction to follow")
    v = start / np.linalg.norm(start)
    for _ in range(steps):
        v = A @ v
        v = v / np.linalg.norm(v)
    return v @ A @ v, v


@checked(A=symmetric, starts="k d", steps=COUNT)
def leading_eigenpairs(A: Matrix, starts: Matrix, steps: int = 100) -> tuple[Vector, Matrix]:
    """Return k eigenvalues (k,) and eigenvectors (d, k), largest in magnitude first.

    Row j of `starts` begins power iteration number j. After each, the pair just found is
    subtracted from A (deflation). A must have rank k or more.
    """
    if len(starts) > len(A):
        raise ValueError(f"A has only {len(A)} eigenvectors, but starts has {len(starts)} rows")
    values, vectors = [], []
    for start in starts:
        value, v = power_iteration(A, start, steps)
        A = A - value * np.outer(v, v)
        values.append(value)
        vectors.append(v)
    return np.array(values), np.column_stack(vectors)


@checked(A="n d")
def right_singular_vectors(A: Matrix) -> Matrix:
    """Return the eigenvectors of A.T @ A as columns, (d, d), largest eigenvalue first.

    One call of eigh would do for a well-scaled A. But squaring drowns the small singular values
    in rounding, so their directions are separated again, without the large ones.
    """
    V, settled = np.eye(A.shape[1]), 0
    while settled < len(V):
        rest = A @ V[:, settled:]
        rest = rest / (np.abs(rest).max() or 1)
        squares, turn = np.linalg.eigh(rest.T @ rest)
        V[:, settled:] = V[:, settled:] @ turn[:, ::-1]
        settled += int((squares >= 1e-3 * squares[-1]).sum())
    return V


@checked(X="n d")
def svd(X: Matrix) -> tuple[Matrix, Vector, Matrix]:
    """Return the thin singular value decomposition, X = U @ np.diag(s) @ Vt.

    Work from an eigendecomposition (np.linalg.eigh) of X.T @ X or X @ X.T. That squares the
    singular values, so any below about 1e-8 of the largest is lost in rounding. In the checks,
    each one is either exactly 0 or at least a hundredth of the largest.

    Args:
        X: (n, d): tall, square or wide, and of any rank, even 0. Do not centre it.

    Returns:
        (U, s, Vt), of shapes (n, r), (r,) and (r, d), where r = min(n, d). s is non-negative,
        largest first. The columns of U and the rows of Vt are orthonormal, including those whose
        singular value is 0. Any such decomposition is right.
    """
    wide = X.shape[0] < X.shape[1]
    A = X.T if wide else X
    V = right_singular_vectors(A)
    # Column j of A V is s[j] u[j]. QR scales it to length 1, and supplies a u[j] if s[j] is 0.
    Q, R = np.linalg.qr(A @ V)
    U, s = Q * np.copysign(1, R.diagonal()), np.abs(R.diagonal())
    order = np.argsort(-s)
    U, s, V = U[:, order], s[order], V[:, order]
    return (V, s, U.T) if wide else (U, s, V.T)


@checked(X=_sample, k=_rank_from(1))
def pca(X: Matrix, k: int) -> tuple[Matrix, Matrix, Vector]:
    """Return the first k principal components of X. Centre the columns, but do not scale them.

    Args:
        X: (n, d), one point a row. n is at least 2, and may be less than d.
        k: from 1 to min(n, d). In the checks, the first k variances are positive and distinct.

    Returns:
        (directions, scores, variances). directions is (d, k), with a unit vector in each column.
        scores is (n, k): the centred points' coordinates along them. variances is (k,), largest
        first: the variance of each column of scores, dividing by n - 1. A direction may have
        either sign, as long as its scores agree with it.
    """
    n, d = X.shape
    centred = X - X.mean(axis=0)
    # Both routes give the same directions. The SVD avoids a large (d, d) matrix when X is wide.
    V = svd(centred)[2].T if n < d else np.linalg.eigh(covariance_matrix(X))[1][:, ::-1]
    scores = centred @ V[:, :k]
    return V[:, :k], scores, scores.var(axis=0, ddof=1)


@checked(X=_varying_sample, k=_rank_from(1))
def explained_variance(X: Matrix, k: int) -> Vector:
    """Return the fraction of the total variance that each of the first k components explains.

    Args:
        X: (n, d), one point a row, not yet centred. Do not scale it. Its points are not all equal.
        k: from 1 to min(n, d).

    Returns:
        (k,), largest first and not cumulative. The total is the variance in all d directions.
    """
    return pca(X, k)[2] / X.var(axis=0, ddof=1).sum()


@checked(X=_varying_sample, fraction=POSITIVE_FRACTION)
def components_needed(X: Matrix, fraction: float) -> int:
    """Return the fewest components that together explain at least this fraction of the variance."""
    running = explained_variance(X, min(X.shape)).cumsum()
    return int(np.searchsorted(running, fraction - 1e-12)) + 1


@checked(X="n d", mean="d", directions="d k")
def reconstruct(X: Matrix, mean: Vector, directions: Matrix) -> Matrix:
    """Return each point as rebuilt from its k scores under a PCA that is already fitted.

    That is the nearest point to it on the plane through `mean` that `directions` spans.

    Args:
        X: (n, d). These need not be the points that the PCA was fitted to.
        mean: (d,), the mean of the points that the PCA was fitted to.
        directions: (d, k), with orthonormal columns.

    Returns:
        (n, d), in the same coordinates as X.
    """
    scores = (X - mean) @ directions
    return mean + scores @ directions.T


@checked(X="n d", k=_rank_from(0))
def low_rank_approximation(X: Matrix, k: int) -> tuple[Matrix, float]:
    """Return the matrix of rank at most k that is nearest to X, and its distance from X.

    Args:
        X: (n, d). Do not centre it.
        k: from 0 to min(n, d). In the checks, only one matrix is nearest.

    Returns:
        (approximation, error). The approximation is (n, d). The error is the Frobenius norm of
        X - approximation: the square root of the sum of its squared entries.
    """
    U, s, Vt = svd(X)
    return (U[:, :k] * s[:k]) @ Vt[:k], float(np.linalg.norm(s[k:]))


@checked(X=_varying_sample, k=_rank_from(1))
def whiten(X: Matrix, k: int) -> Matrix:
    """Return the scores on the first k principal components, each scaled to variance 1.

    Args:
        X: (n, d), one point a row, not yet centred. Its units may make every variance tiny,
            so add no constant to them.
        k: from 1 to min(n, d). In the checks, the first k variances are positive, distinct,
            and at least 1e-4 of the largest.

    Returns:
        (n, k), first component first. Its covariance matrix, dividing by n - 1, is the identity.
        Each column may have either sign.
    """
    _, scores, variances = pca(X, k)
    if variances[-1] < 1e-14 * variances[0]:
        raise ValueError(f"X varies in fewer than {k} directions")
    return scores / np.sqrt(variances)


@checked(X=_varying_sample)
def zca_whiten(X: Matrix) -> Matrix:
    """Return the whitened data (n, d) that is nearest to the centred X: whiten, and rotate back."""
    d = X.shape[1]
    if len(X) <= d:
        raise ValueError(f"X needs more than {d} points to vary in {d} directions")
    return whiten(X, d) @ pca(X, d)[0].T

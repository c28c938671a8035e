"""The multivariate Gaussian: its density, and what a change of basis does to it.

Points are rows. `cov` is always a covariance, never its inverse. Logarithms are natural.
"""

import numpy as np

from reference.arguments import Matrix, Vector, checked, positive_definite, symmetric
from reference.libraries import on_first_use

solve_triangular = on_first_use("scipy.linalg:solve_triangular")


@checked(X="n d", mean="d", cov=positive_definite)
def gaussian_log_density(X: Matrix, mean: Vector, cov: Matrix) -> Vector:
    """Return ln N(x | mean, cov) for each row x of X.

    Args:
        X: (n, d), one point a row. A point may lie so far out that its density rounds to 0.
        mean: (d,).
        cov: (d, d) covariance, symmetric and positive definite. Its determinant may be too
            small for a float, though the logarithm of the determinant is not.

    Returns:
        (n,) natural logarithms, with the normalising constant included.
    """
    root = np.linalg.cholesky(cov)
    whitened = solve_triangular(root, (X - mean).T, lower=True)
    log_det = 2 * np.log(np.diag(root)).sum()
    return -(len(mean) * np.log(2 * np.pi) + log_det + (whitened**2).sum(axis=0)) / 2


@checked(noise="n d", mean="d", cov=positive_definite)
def sample_gaussian(noise: Matrix, mean: Vector, cov: Matrix) -> Matrix:
    """Turn standard normal noise into draws from N(mean, cov), by a change of basis.

    Args:
        noise: (n, d). Each row e is a draw from N(0, I).
        mean: (d,).
        cov: (d, d) covariance, symmetric and positive definite.

    Returns:
        (n, d). Row e of the noise becomes mean + A e, where A is the Cholesky factor of cov:
        the lower-triangular matrix with a positive diagonal and A A^T = cov.
    """
    return mean + noise @ np.linalg.cholesky(cov).T


@checked(A="m d", shift="m", mean="d", cov=symmetric)
def transform_gaussian(
    A: Matrix, shift: Vector, mean: Vector, cov: Matrix
) -> tuple[Vector, Matrix]:
    """Return the mean and covariance of y = A x + shift, where x ~ N(mean, cov).

    Args:
        A: (m, d).
        shift: (m,).
        mean: (d,).
        cov: (d, d).

    Returns:
        The mean (m,) and the covariance (m, m) of y.
    """
    return A @ mean + shift, A @ cov @ A.T


@checked(L="d d")
def whitening_precision(L: Matrix) -> Matrix:
    """Return the precision (inverse covariance) of x, given that L x ~ N(0, I)."""
    return L.T @ L

"""Marginals and conditionals of a Gaussian whose variables are split in two, and block inverses."""

from fractions import Fraction

import numpy as np

from reference.arguments import (
    Index,
    Indices,
    Matrix,
    Sizes,
    Vector,
    checked,
    positive_definite,
    symmetric,
)


def _distinct(name: str, value: Indices, sizes: Sizes) -> Indices:
    indices = Index("q", below="d")(name, value, sizes)
    if len(set(indices)) < len(indices):
        raise ValueError(f"{name} names a variable twice")
    return indices


@checked(mean="d", cov=symmetric, keep=_distinct)
def gaussian_marginal(mean: Vector, cov: Matrix, keep: Indices) -> tuple[Vector, Matrix]:
    """Return the mean and covariance of x[keep], when x ~ N(mean, cov) and nothing is observed.

    Args:
        mean: (d,).
        cov: (d, d), the covariance.
        keep: (q,) distinct indices, not always sorted.

    Returns:
        (mean (q,), covariance (q, q)), with the variables in the order of `keep`.
    """
    return mean[keep], cov[np.ix_(keep, keep)]


@checked(mean="d", cov=positive_definite, observed=_distinct, values="q")
def gaussian_conditional(
    mean: Vector, cov: Matrix, observed: Indices, values: Vector
) -> tuple[Vector, Matrix]:
    """Return the mean and covariance of the rest of x ~ N(mean, cov), given x[observed] = values.

    Args:
        mean: (d,).
        cov: (d, d), a positive definite covariance.
        observed: (q,) distinct indices, not always sorted. 1 <= q < d.
        values: (q,). values[i] is the value of x[observed[i]].

    Returns:
        (mean (d - q,), covariance (d - q, d - q)), with the variables in order of rising index.
    """
    rest = np.setdiff1d(np.arange(len(mean)), observed)
    cross = cov[np.ix_(observed, rest)]
    gain = np.linalg.solve(cov[np.ix_(observed, observed)], cross).T
    return mean[rest] + gain @ (values - mean[observed]), cov[np.ix_(rest, rest)] - gain @ cross


@checked(mean="d", precision=positive_definite, observed=_distinct, values="q")
def conditional_from_precision(
    mean: Vector, precision: Matrix, observed: Indices, values: Vector
) -> tuple[Vector, Matrix]:
    """Return what `gaussian_conditional` does, from the precision matrix. Exact on fractions."""
    rest = np.setdiff1d(np.arange(len(mean)), observed)
    cov = inverse_by_blocks(precision[np.ix_(rest, rest)])
    return mean[rest] - cov @ precision[np.ix_(rest, observed)] @ (values - mean[observed]), cov


@checked(A="p p", B="p q", C="q p", D="q q")
def schur_complement(A: Matrix, B: Matrix, C: Matrix, D: Matrix) -> Matrix:
    """Return A - B D^-1 C, the inverse of the top left block of [[A, B], [C, D]]^-1."""
    return A - B @ inverse_by_blocks(D) @ C


@checked(A="p p", B="p q", C="q p", D="q q")
def block_inverse(A: Matrix, B: Matrix, C: Matrix, D: Matrix) -> Matrix:
    """Return the inverse of [[A, B], [C, D]], by way of the Schur complement of D.

    There is no pivoting, which suits any positive definite matrix.
    """
    D_inverse = inverse_by_blocks(D)
    right, left = B @ D_inverse, D_inverse @ C
    M = inverse_by_blocks(A - right @ C)
    return np.block([[M, -M @ right], [-left @ M, D_inverse + left @ M @ right]])


@checked(matrix="d d")
def inverse_by_blocks(matrix: Matrix) -> Matrix:
    """Return the inverse. Fractions are inverted exactly, by halving down to single numbers."""
    if matrix.dtype != object:
        return np.linalg.inv(matrix)
    if len(matrix) == 1:
        if matrix[0, 0] == 0:
            raise np.linalg.LinAlgError("Singular block")
        return Fraction(1) / matrix
    h = len(matrix) // 2
    return block_inverse(matrix[:h, :h], matrix[:h, h:], matrix[h:, :h], matrix[h:, h:])

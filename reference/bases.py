"""Basis functions of one input. Each turns n numbers into a design matrix with n rows."""

import numpy as np

from reference.arguments import COUNT, POSITIVE, Matrix, Reals, Vector, checked
from reference.classification import sigmoid


@checked(x="n", degree=COUNT)
def polynomial_basis(x: Vector, degree: int) -> Matrix:
    """Return the design matrix whose column j is x to the power j.

    Args:
        x: (n,) inputs.
        degree: the highest power, 0 or more.

    Returns:
        (n, degree + 1). The first column is all ones.
    """
    return x[:, None] ** np.arange(degree + 1)


@checked(x="n", centres="m", width=POSITIVE)
def gaussian_basis(x: Vector, centres: Vector, width: float) -> Matrix:
    """Return the design matrix of bumps, exp(-(x - centre)^2 / (2 width^2)).

    Args:
        x: (n,) inputs.
        centres: (m,). Column j belongs to centres[j].
        width: a positive number, shared by all the bumps.

    Returns:
        (n, m). Each bump has height 1. No column of ones is added.
    """
    return np.exp(-((x[:, None] - centres) ** 2) / (2 * width**2))


@checked(x="n", centres="m", width=POSITIVE)
def sigmoid_basis(x: Vector, centres: Vector, width: float) -> Matrix:
    """Return the (n, m) design matrix of smooth steps, sigmoid((x - centre) / width)."""
    return sigmoid((x[:, None] - centres) / width)


@checked(x="n", harmonics=COUNT, period=POSITIVE)
def fourier_basis(x: Vector, harmonics: int, period: float = 1.0) -> Matrix:
    """Return (n, 1 + 2 harmonics): ones, then cos and sin of 2 pi j x / period for j = 1, 2, ..."""
    angles = 2 * np.pi * np.outer(x, np.arange(1, harmonics + 1)) / period
    design = np.ones((len(x), 1 + 2 * harmonics))
    design[:, 1::2], design[:, 2::2] = np.cos(angles), np.sin(angles)
    return design


@checked(x=Reals("n", low=0, high=1), levels=COUNT)
def haar_basis(x: Vector, levels: int) -> Matrix:
    """Return (n, 2**levels): ones, then the Haar wavelets on [0, 1], coarse to fine.

    Wavelet k of level j is 2**(j/2) on the left half of [k, k + 1) / 2**j and minus that on the
    right half, so the functions are orthonormal. The point x = 1 joins the last interval.
    """
    design = np.zeros((len(x), 2**levels))
    design[:, 0] = 1
    for level in range(levels):
        count = 2**level
        halves = np.minimum((2 * count * x).astype(int), 2 * count - 1)
        design[np.arange(len(x)), count + halves // 2] = np.sqrt(count) * (1 - 2 * (halves % 2))
    return design

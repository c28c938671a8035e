"""
In code, solve the system with `np.linalg.solve`. That is faster and more accurate than forming an
inverse. `np.linalg.lstsq` is more accurate still when columns are nearly dependent, and is allowed too.
"""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from autograder.authoring import Arguments, Exercise, Mistake, with_arguments
from reference import regression
from reference.arguments import Matrix, Vector

from ..inputs import TALL, data


def tall_data(rng: Generator) -> Iterator[Arguments]:
    return (data(rng, n, d) for n, d in [*TALL, (3, 3), (150, 8)])


def fits_an_offset(X: Matrix, y: Vector) -> Vector:
    return regression.least_squares(X - X.mean(axis=0), y - y.mean())


EXERCISE = Exercise(
    regression.least_squares,
    inputs=tall_data,
    points=2,
    needs=["least_squares_line"],
    mistakes=[
        Mistake(
            "a column of ones added",
            with_arguments(X=lambda X: np.insert(X, 0, 1, axis=1)),
            "X is already the whole design matrix. The caller adds any constant column.",
            share=0.7,
        ),
        Mistake(
            "centred data",
            fits_an_offset,
            "Centring fits an intercept on the quiet. This model has only the columns of X.",
            share=0.6,
        ),
        Mistake(
            "each column fitted by itself",
            lambda X, y: X.T @ y / (X**2).sum(axis=0),
            "Correlated columns share the work, so their weights must be solved for together.",
            share=0.25,
        ),
        Mistake(
            "a reciprocal for an inverse",
            lambda X, y: (1 / (X.T @ X)) @ X.T @ y,
            "In NumPy, `A ** -1` and `1 / A` work entry by entry. Solve a linear system.",
            share=0.35,
        ),
        Mistake(
            "X itself inverted",
            lambda X, y: np.linalg.solve(X, y),
            "X is seldom square, and no theta fits exactly. Solve the normal equations.",
            share=0.25,
        ),
        Mistake(
            "all of lstsq's results returned",
            lambda X, y: np.linalg.lstsq(X, y, rcond=None),
            "`np.linalg.lstsq` returns four things, and theta is only the first.",
            share=0.8,
        ),
    ],
)

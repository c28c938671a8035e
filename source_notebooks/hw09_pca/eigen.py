"""Eigenvectors that stay friendly: whole-number directions, and surds for their lengths."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.questions import Slip, paren, tex
from reference.arguments import Array, Matrix, Vector

# Twice the usual tolerance, since a free basis is itself known only from rounded entries.
WITHIN = 0.002
SURDS: dict[str, Any] = {"decimals": 3, "within": WITHIN}
TYPING = "You may write surds, as in `2*sqrt(7)` or `-1/sqrt(7)`."

WRONG_SIGN = "a sign slip in the eigenvectors"
CHECK_IT = "Multiply each vector by the 2 × 2 matrix: it should come back as a multiple of itself."
# Transposing a 2 x 2 rotation also just negates two entries, so the two slips look alike.
TRANSPOSED = "rows for columns, or a sign slip"
DOWN_A_COLUMN = f"Each vector goes down a column. {CHECK_IT}"


def lowest_terms(vector: Iterable[int]) -> Vector:
    entries = [int(x) for x in vector]
    return np.array(entries) // math.gcd(*entries)


def unit_columns(directions: Matrix) -> Matrix:
    return directions / np.linalg.norm(directions, axis=0)


def root(n: int) -> str:
    """Return the square root of a whole number as LaTeX, with square factors taken out."""
    if math.isqrt(n) ** 2 == n:
        return str(math.isqrt(n))
    outside = max(k for k in range(1, math.isqrt(n) + 1) if n % k**2 == 0)
    return rf"{outside if outside > 1 else ''}\sqrt{{{n // outside**2}}}"


def over_root(top: Any, n: Any) -> str:
    """Return top / sqrt(n) as LaTeX."""
    if top == 0 or n == 1:
        return str(top)
    return rf"{'-' if top < 0 else ''}\frac{{{abs(top)}}}{{{root(n)}}}"


def scaled(vector: Vector, n: Any) -> str:
    """Return vector / sqrt(n) as LaTeX, with the factor in front."""
    return tex(vector) if n == 1 else over_root(1, n) + tex(vector)


def unit_tex(direction: Vector) -> str:
    return scaled(direction, direction @ direction)


def dot_tex(a: Vector, b: Vector) -> str:
    return " + ".join(rf"{paren(x)} \times {paren(y)}" for x, y in zip(a, b, strict=True))


def unit_matrix_tex(directions: Matrix) -> str:
    """Return the matrix of these columns, each scaled to length 1, as LaTeX."""
    squares = (directions**2).sum(axis=0)
    return tex(np.array([list(map(over_root, row, squares)) for row in directions], dtype=object))


@dataclass(frozen=True)
class Eigen:
    """A symmetric 2 x 2 matrix, its eigenvalues (largest first) and eigenvectors (columns)."""

    matrix: Matrix
    values: Vector
    directions: Matrix

    @classmethod
    def of(cls, matrix: Matrix) -> "Eigen | None":
        """Return None unless the eigenvalues are whole and the directions are small."""
        (a, b), (_, c) = matrix.tolist()
        gap = math.isqrt((a - c) ** 2 + 4 * b * b)
        if gap * gap != (a - c) ** 2 + 4 * b * b:
            return None
        values = np.array([a + c + gap, a + c - gap]) // 2
        if b == 0:
            return cls(matrix, values, np.eye(2, dtype=int)) if a == c else None
        x, y = lowest_terms([b, values[0] - a]) * np.sign(b)
        if max(x, abs(y)) > 4:
            return None
        return cls(matrix, values, np.array([[x, abs(y)], [y, -x * np.sign(y)]]))

    def values_working(self, name: str) -> str:
        (a, b), (_, c) = self.matrix
        first, second = self.values
        constant = f"{first * second:+}" if first * second else ""
        linear = rf"{-(a + c):+}\lambda" if a + c else ""
        return (
            rf"$$\det({name} - \lambda I) = ({a} - \lambda)({c} - \lambda) - {paren(b)}^2$$"
            "\n\n"
            rf"That is $\lambda^2 {linear} {constant}$, with the roots $\lambda_1 = {first}$ and"
            rf" $\lambda_2 = {second}$."
        )

    def vector_working(self, name: str, symbol: str, j: int) -> str:
        shifted = self.matrix - self.values[j] * np.eye(2, dtype=int)
        direction = self.directions[:, j]
        equation = re.sub(r"\b1(?=[xy])", "", "{}x {:+}y = 0".format(*shifted[0]))
        return (
            rf"${name} - \lambda_{j + 1} I = {tex(shifted)}$. Its first row says ${equation}$,"
            f" which ${tex(direction)}$ solves. So ${symbol}_{j + 1} = {unit_tex(direction)}$."
        )


def agreeing(yours: Array, right: Array) -> Array:
    return np.abs(yours - right) <= WITHIN + 1e-9


def signed_like(right: Matrix, yours: Matrix) -> Matrix:
    """Give each column the sign under which it shares most entries with the student's."""

    def support(columns: Matrix) -> Vector:
        return agreeing(yours, columns).sum(axis=0) + 0.1 * np.sign(np.nansum(yours * columns, 0))

    return right * np.where(support(-right) > support(right), -1, 1)


def eigenvalues_of(yours: Matrix) -> Vector:
    """Return the eigenvalues of a student's 2 x 2 matrix, largest first, or NaN if complex."""
    (a, b), (c, d) = yours
    return (a + d + np.sqrt((a - d) ** 2 + 4 * b * c) * np.array([1, -1])) / 2


def eigenvectors_of(yours: Matrix, values: Vector) -> Matrix:
    """Return the unit vectors that solve the first row of (matrix - value I) v = 0."""
    (a, b), (_, d) = yours
    if b == 0:  # A slip can leave the matrix diagonal, and then its axes are the eigenvectors.
        return np.eye(2) if a >= d else np.eye(2)[::-1]
    return unit_columns(np.array([[b, b], values - a]))


def signs(count: int) -> Iterator[Vector]:
    return map(np.array, itertools.product((1, -1), repeat=count))


def distinct(slips: Iterable[Slip]) -> list[Slip]:
    """Keep the first of any slips that begin with the same answer to the same part."""
    kept: dict[Any, Slip] = {}
    for slip in slips:
        part, answer = next(iter(slip.answers.items()))
        kept.setdefault((part, *np.asarray(answer, float).round(6).flat), slip)
    return list(kept.values())

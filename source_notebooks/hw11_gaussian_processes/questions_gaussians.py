"""Homework 11 by hand: conditioning a Gaussian, and inverting by blocks."""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.random import Generator

from autograder.questions import Slip, Variant, dot, exact, numbers, paren, question, tex
from reference.arguments import Array, Matrix, Vector
from reference.partitioned_gaussian import (
    block_inverse,
    conditional_from_precision,
    inverse_by_blocks,
    schur_complement,
)

SURPRISE = "Only the surprise moves the mean: the observed value minus its own mean."


def nonzero(rng: Generator, limit: int, size: int) -> Vector:
    return exact(rng.integers(1, limit + 1, size) * rng.choice([-1, 1], size))


def short(values: Array) -> bool:
    """Tell whether every fraction is a decimal of at most three places."""
    return all(1000 % value.denominator == 0 for value in values.flat)


def determinant(M: Matrix) -> Any:
    return M[0, 0] * M[1, 1] - M[0, 1] * M[1, 0]


def inversion(name: str, M: Matrix) -> str:
    """Show a 2 by 2 matrix, and its inverse as an adjugate over a determinant."""
    over = rf"\frac{{1}}{{{tex(determinant(M))}}} {tex(inverse_by_blocks(M) * determinant(M))}"
    return rf"$${name} = {tex(M)}, \quad {name}^{{-1}} = {over}$$"


def is_positive_definite(M: Matrix) -> bool:
    return np.linalg.eigvalsh(M.astype(float)).min() > 1e-9


def definite_matrix(rng: Generator) -> Matrix:
    """Draw a positive definite 3 by 3 matrix of small whole numbers, none of them 0."""
    while True:
        draws = rng.integers(30, size=6).tolist()
        a, b, c = (1 + draw % 6 for draw in draws[:3])
        x, y, z = ((-2, -1, 1, 2, 3)[draw % 5] for draw in draws[3:])
        # It is positive definite if its leading minors are positive.
        if a * b > x * x and a * b * c + 2 * x * y * z > a * z * z + b * y * y + c * x * x:
            return exact([[a, x, y], [x, b, z], [y, z, c]])


def condition(mean: Vector, cov: Matrix, observed: Any, values: Any) -> tuple[Fraction, Fraction]:
    """Return the exact mean and variance of the one variable that is not observed."""
    centre, spread = conditional_from_precision(mean, inverse_by_blocks(cov), observed, values)
    return centre[0], spread[0, 0]


@question(
    "Conditioning a Gaussian in two dimensions",
    points=3,
    minutes=4,
    hint="The slope is the covariance divided by the variance of the variable that you observed.",
)
def condition_on_one(rng: Generator) -> Variant | None:
    mean, (value, cross) = nonzero(rng, 5, 2), nonzero(rng, 6, 2)
    b, a = map(int, rng.permutation(2))
    cov = np.full((2, 2), cross)
    cov[a, a], cov[b, b] = exact([rng.integers(2, 10), rng.choice([2, 4, 5, 8, 10])])
    if determinant(cov) <= 0 or value == mean[b]:
        return None
    centre, variance = condition(mean, cov, [b], [value])
    slope, surprise = cross / cov[b, b], value - mean[b]
    hidden, seen = f"x_{a + 1}", f"x_{b + 1}"
    return Variant(
        statement=rf"The pair $(x_1, x_2)$ is Gaussian, with $$\mu = {tex(mean)}, \quad \Sigma ="
        f" {tex(cov)}.$$ The mean of ${hidden}$ given ${seen}$ is a straight line in ${seen}$. Find"
        f" its slope. Then find the mean and variance of ${hidden}$ given ${seen} = {value}$.",
        parts=[
            numbers("slope", "The slope", slope),
            numbers("mean", "The mean", centre, follows=lambda slope: mean[a] + slope * surprise),
            numbers(
                "variance",
                "The variance",
                variance,
                follows=lambda slope: cov[a, a] - slope * cross,
            ),
        ],
        working=f"- The slope is the covariance over the variance of ${seen}$:"
        f" ${cross} / {cov[b, b]} = {tex(slope)}$.\n"
        f"- The mean moves by the slope times the surprise: ${mean[a]} + {paren(slope)} \\times"
        f" ({value} - {paren(mean[b])}) = {tex(centre)}$.\n"
        f"- The variance falls by the slope times the covariance: ${cov[a, a]} - {paren(slope)}"
        f" \\times {paren(cross)} = {tex(variance)}$.",
        slips=[
            Slip(
                "divided by the wrong variance",
                "Divide by the variance of the variable that you observed.",
                slope=cross / cov[a, a],
            ),
            Slip("the observed mean not subtracted", SURPRISE, mean=mean[a] + slope * value),
            Slip(
                "the marginal variance",
                "Observing a correlated variable removes some of the uncertainty.",
                variance=cov[a, a],
            ),
            Slip(
                "the explained variance added",
                "Conditioning never makes a Gaussian wider, whatever the covariance's sign.",
                variance=cov[a, a] + slope * cross,
            ),
        ],
    )


@question(
    "Conditioning a Gaussian in three dimensions",
    points=4,
    minutes=7,
    hint="Invert the covariance of the two observed variables, and apply it to the cross terms.",
)
def condition_on_two(rng: Generator) -> Variant | None:
    mean, cov, values = nonzero(rng, 3, 3), definite_matrix(rng), nonzero(rng, 4, 2)
    a = int(rng.integers(3))
    b = np.delete(np.arange(3), a)
    block, cross, surprise = cov[np.ix_(b, b)], cov[a, b], values - mean[b]
    weights = inverse_by_blocks(block) @ cross
    if not (short(weights) and weights.all() and surprise.all()):
        return None
    centre, variance = condition(mean, cov, b, values)
    hidden, first, second = (f"x_{i + 1}" for i in (a, *b))
    shift_alone = Slip(
        "the prior mean left out",
        "The coefficients times the surprise give only the shift. Add it to the variable's mean.",
        mean=weights @ surprise,
    )
    # For some numbers it gives the same answer as the unsubtracted mean.
    distinct = abs(mean[a] + weights @ mean[b]) > 1e-9
    return Variant(
        statement=rf"The vector $(x_1, x_2, x_3)$ is Gaussian, with $$\mu = {tex(mean)}, \quad"
        rf" \Sigma = {tex(cov)}.$$ The mean of ${hidden}$ given the other two is linear in them."
        f" Find their coefficients. Then find the mean and variance of ${hidden}$ given"
        f" ${first} = {values[0]}$ and ${second} = {values[1]}$.",
        parts=[
            numbers(
                "weights", "The coefficients", weights, columns=(f"of ${first}$", f"of ${second}$")
            ),
            numbers(
                "mean", "The mean", centre, follows=lambda weights: mean[a] + weights @ surprise
            ),
            numbers(
                "variance",
                "The variance",
                variance,
                follows=lambda weights: cov[a, a] - weights @ cross,
            ),
        ],
        working=f"Let $a$ be ${hidden}$ and $b$ be $({first}, {second})$."
        + inversion(r"\Sigma_{bb}", block)
        + rf"With $\Sigma_{{ab}} = {tex(cross)}$, the coefficients are $\Sigma_{{ab}}"
        rf" \Sigma_{{bb}}^{{-1}} = {tex(weights * determinant(block))} / {determinant(block)} ="
        rf" {tex(weights)}$. The surprise is $x_b - \mu_b = {tex(surprise)}$."
        "\n\n"
        r"- The mean is $\mu_a$ plus the coefficients times the surprise:"
        f" ${mean[a]} + {dot(weights, surprise)} = {tex(centre)}$.\n"
        r"- The variance is $\Sigma_{aa}$ less the coefficients times $\Sigma_{ba}$. They give"
        f" ${dot(weights, cross)} = {tex(weights @ cross)}$, which leaves ${tex(variance)}$.",
        slips=[
            Slip(
                "the observed variables treated as independent",
                "They are correlated, so invert their whole block and not just its diagonal.",
                weights=cross / block.diagonal(),
            ),
            Slip("the observed mean not subtracted", SURPRISE, mean=mean[a] + weights @ values),
            *([shift_alone] if distinct else []),
            Slip(
                "the explained variance added",
                "Conditioning never makes a Gaussian wider.",
                variance=cov[a, a] + weights @ cross,
            ),
        ],
    )


@question(
    "Conditioning with a precision matrix",
    points=3,
    minutes=6,
    hint="Given the rest, the precision of some variables is their own block of the precision.",
)
def condition_by_precision(rng: Generator) -> Variant | None:
    mean, precision, values = nonzero(rng, 3, 3), definite_matrix(rng), nonzero(rng, 4, 1)
    b = int(rng.integers(3))
    a = np.delete(np.arange(3), b)
    block, surprise = precision[np.ix_(a, a)], values[0] - mean[b]
    if determinant(block) not in (2, 4, 5, 8, 10, 20) or surprise == 0:
        return None
    centre, cov = conditional_from_precision(mean, precision, np.array([b]), values)
    pull = precision[a, b] * surprise
    names = [f"$x_{i + 1}$" for i in a]
    return Variant(
        statement=r"The vector $(x_1, x_2, x_3)$ is Gaussian, with this mean and **precision**:"
        rf" $$\mu = {tex(mean)}, \quad \Lambda = {tex(precision)}.$$ Find the covariance and mean"
        f" of {names[0]} and {names[1]} given $x_{b + 1} = {values[0]}$.",
        parts=[
            numbers("cov", "The covariance", cov, rows=names, columns=names, weight=2),
            numbers(
                "mean", "The mean", centre, columns=names, follows=lambda cov: mean[a] - cov @ pull
            ),
        ],
        working=f"Let $a$ be {names[0]} and {names[1]}, and $b$ be $x_{b + 1}$. The conditional"
        " covariance is the inverse of the precision's own block."
        + inversion(r"\Lambda_{aa}", block)
        + rf"That is $${tex(cov)}.$$ The mean is $\mu_a - \Lambda_{{aa}}^{{-1}} \Lambda_{{ab}}"
        rf" (x_b - \mu_b)$. Here $\Lambda_{{ab}} (x_b - \mu_b) = {tex(precision[a, b])} \times"
        rf" {paren(surprise)} = {tex(pull)}$, so the mean is ${tex(mean[a])} - {tex(cov @ pull)} ="
        f" {tex(centre)}$.",
        slips=[
            Slip("the block not inverted", "That is the conditional precision.", cov=block),
            Slip(
                "the marginal covariance",
                "A block of the whole inverse ignores what you observed. Invert the block itself.",
                cov=inverse_by_blocks(precision)[np.ix_(a, a)],
            ),
            Slip(
                "the mean moved the wrong way",
                "The precision form has a minus sign where the covariance form has a plus.",
                mean=mean[a] + cov @ pull,
            ),
        ],
    )


@question(
    "A block inverse",
    points=4,
    minutes=8,
    hint="The top left of the inverse is the inverse of the Schur complement, and not of A.",
)
def block_inversion(rng: Generator) -> Variant | None:
    whole = definite_matrix(rng)
    A, B, C, D = whole[:1, :1], whole[:1, 1:], whole[1:, :1], whole[1:, 1:]
    if determinant(D) not in (1, 2, 4, 5, 10):
        return None
    schur = schur_complement(A, B, C, D)[0, 0]
    if 1000 % schur.numerator:
        return None  # Its reciprocal is an entry of the inverse.
    inverse = block_inverse(A, B, C, D)
    b, D_inverse = B[0], inverse_by_blocks(D)
    v = D_inverse @ b
    if not (short(inverse) and v.all()):
        return None

    def assemble(v: Vector, schur: Any) -> Matrix:
        edge = np.array([1, *-v])
        result = np.outer(edge, edge) / schur
        return result + np.pad(D_inverse.astype(float), (1, 0))

    places = ("1", "2", "3")
    return Variant(
        statement=r"Split this matrix after its first row and column, so that $a$ is a number and"
        rf" $D$ is 2 by 2: $$M = \begin{{bmatrix}} a & b^\top \\ b & D \end{{bmatrix}} ="
        rf" {tex(whole)}.$$ Find $v = D^{{-1}} b$ and the Schur complement $s$ of $D$. Use them to"
        " find $M^{-1}$.",
        parts=[
            numbers("v", "$v$", v, columns=("$v_1$", "$v_2$")),
            numbers("schur", "$s$", schur, weight=2, follows=lambda v: A[0, 0] - b @ v),
            numbers(
                "inverse",
                "$M^{-1}$",
                inverse,
                rows=places,
                columns=places,
                weight=4,
                follows=assemble,
            ),
        ],
        working=inversion("D", D)
        + rf"With $b = {tex(b)}$, that gives $v = {tex(v)}$. The Schur complement is"
        rf" $s = a - b^\top v = {A[0, 0]} - ({dot(b, v)}) = {tex(schur)}$. The blocks of the"
        " inverse are:\n\n"
        rf"- top left, $1 / s = {tex(1 / schur)}$;"
        "\n"
        rf"- beside and below it, $-v / s = {tex(-v / schur)}$;"
        "\n"
        r"- bottom right, $D^{-1} + v v^\top / s$."
        "\n\n"
        f"That last sum is $${tex(D_inverse)} + {tex(np.outer(v, v) / schur)}$$ which comes to"
        f" $${tex(inverse[1:, 1:])}$$",
        slips=[
            Slip(
                "the correction added",
                "The Schur complement subtracts from a the part that passes through D.",
                schur=A[0, 0] + b @ v,
            ),
            Slip(
                "the minus signs left out",
                "The two blocks off the diagonal have a minus sign.",
                inverse=assemble(-v, schur),
            ),
            Slip(
                "the bottom block left uncorrected",
                "A block of the inverse is not the inverse of that block.",
                inverse=np.block([[inverse[:1]], [inverse[1:, :1], D_inverse]]),
            ),
        ],
    )

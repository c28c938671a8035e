"""The SVD by hand.

Every shape is worked as a tall matrix A, which is X or its transpose. The 2 x 2 matrix A'A gives
the *short* singular vectors, of two entries, and A turns those into the *long* ones.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.random import Generator

from autograder.questions import Accepting, Part, Slip, Variant, numbers, question, tex
from reference.arguments import Array, Matrix, Vector

from .eigen import (
    CHECK_IT,
    DOWN_A_COLUMN,
    SURDS,
    TRANSPOSED,
    TYPING,
    WRONG_SIGN,
    Eigen,
    agreeing,
    distinct,
    dot_tex,
    eigenvalues_of,
    eigenvectors_of,
    lowest_terms,
    over_root,
    root,
    scaled,
    signed_like,
    signs,
    unit_columns,
    unit_matrix_tex,
    unit_tex,
)

SHAPES = ((2, 2), (3, 2), (2, 3))
TRIPLES = np.array(list(itertools.product(range(-4, 5), repeat=3)))


def bases_near(basis: Matrix, *attempts: Matrix) -> Array:
    """Return a stack of the turns Q for which basis @ Q might be what the attempts mean.

    A line has two unit vectors. A plane has a circle of them, so try the best fit to each attempt,
    and to each column alone in case the other holds a slip.
    """
    if basis.shape[1] == 1:
        return np.array([[[1.0]], [[-1.0]]])
    turns = [[[1.0, 0.0], [0.0, 1.0]]]
    seen = [basis.T @ without_blanks(attempt).clip(-1e6, 1e6) for attempt in attempts]
    for (a, b), (c, d) in np.array([sum(seen), *seen] if seen[1:] else seen).tolist():
        for (first, second), hand in itertools.product([(1, 1), (1, 0), (0, 1)], (1, -1)):
            cos, sin = first * a + hand * second * d, first * c - hand * second * b
            if length := math.hypot(cos, sin):
                cos, sin = cos / length, sin / length
                turns.append([[cos, -hand * sin], [sin, hand * cos]])
    return np.array(turns)


def without_blanks(yours: Array) -> Array:
    return np.where(np.isnan(yours), 0.0, yours)


def best_fit(yours: Matrix, options: Array, short_first: bool = False) -> Matrix:
    """Return the first option that shares most entries with yours, and then is the closest.

    With `short_first`, the top two rows hold the short vectors. Those are found first, so if one
    is right, the long one has to fit it.
    """
    right = agreeing(yours, options)
    shared, distance = right.sum(axis=(1, 2)), without_blanks(abs(yours - options)).sum(axis=(1, 2))
    merits = [shared]
    if short_first:
        merits = [right[:, :2].all(axis=1).sum(axis=1), shared, right[:, 2:].sum(axis=(1, 2))]
    return options[np.lexsort([distance, *(-merit for merit in reversed(merits))])[0]]


def mended(yours: Vector, first: Vector) -> Vector:
    """Return a unit vector at right angles to `first` that shares two entries with yours, or NaN."""
    for i in range(3):
        rest = np.where(np.arange(3) == i, 0, yours)
        for sign in (1, -1):
            option = rest + sign * np.sqrt(max(0, 1 - rest @ rest)) * np.eye(3)[i]
            if first[i]:
                option[i] = -(rest @ first) / first[i]
            option = unit_columns(option - first * (first @ option))
            if agreeing(yours, option).sum() >= 2:
                return option
    return np.full(3, np.nan)


@dataclass(frozen=True)
class Problem:
    A: Matrix
    eigen: Eigen
    wide: bool

    @property
    def X(self) -> Matrix:
        return self.A.T if self.wide else self.A

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self.eigen.values))

    @property
    def repeated(self) -> bool:
        return bool(self.eigen.values[0] == self.eigen.values[1])

    @property
    def names(self) -> tuple[str, str]:
        """The factor that holds the short vectors, and the one that holds the long."""
        return ("U", "V") if self.wide else ("V", "U")

    @property
    def gram_tex(self) -> str:
        return r"XX^\top" if self.wide else r"X^\top X"

    @cached_property
    def long_directions(self) -> Matrix:
        found = [lowest_terms(self.A @ v) for v in self.eigen.directions.T[: self.rank]]
        if self.rank == 1:
            x, y, *rest = found[0]
            found.append(lowest_terms([y, -x, *(0 for _ in rest)]))
        if len(self.A) == 3:
            found.append(lowest_terms(np.cross(found[0], found[1])))
        return np.column_stack(found)

    @cached_property
    def s(self) -> Vector:
        return np.sqrt(self.eigen.values)

    @cached_property
    def short(self) -> Matrix:
        return unit_columns(self.eigen.directions)

    @cached_property
    def long(self) -> Matrix:
        return unit_columns(self.long_directions)

    def nearest(self, s: Vector, short: Matrix, long: Matrix) -> tuple[Matrix, Matrix]:
        """Return the one right pair of factors that is nearest to the student's.

        If the singular values were given smallest first, that costs their marks alone, and the
        columns may come in the same order.
        """
        best = self._nearest_in_order(short, long)
        if s[0] < s[1] and not self.repeated:
            swap = [1, 0, 2][: len(long)]
            other = self._nearest_in_order(short[:, ::-1], long[:, swap])
            swapped = other[0][:, ::-1], other[1][:, swap]
            options = np.array([[np.append(*best)], [np.append(*swapped)]])
            chosen = best_fit(np.append(short, long), options)
            return best if np.array_equal(chosen, options[0]) else swapped
        return best

    @cached_property
    def _remembered_search(self) -> Callable[[bytes, bytes], tuple[Matrix, Matrix]]:
        """Each factor asks for the nearest to the same answer, and so does follow-through."""
        return lru_cache(maxsize=8)(
            lambda short, long: self._search(
                np.frombuffer(short).reshape(2, 2), np.frombuffer(long).reshape(self.long.shape)
            )
        )

    def _nearest_in_order(self, short: Matrix, long: Matrix) -> tuple[Matrix, Matrix]:
        return self._remembered_search(short.tobytes(), long.tobytes())

    def _search(self, short: Matrix, long: Matrix) -> tuple[Matrix, Matrix]:
        right_short, right_long = self.short.copy(), self.long.copy()
        # Vectors that share a positive singular value turn together, in both factors.
        for block in (
            [slice(0, 2)] if self.repeated else [slice(j, j + 1) for j in range(self.rank)]
        ):
            yours = np.vstack([short[:, block], long[:, block]])
            right = np.vstack([self.short[:, block], self.long[:, block]])
            as_short = self.short[:, block] @ self.long[:, block].T @ without_blanks(yours[2:])
            turned = right @ bases_near(right[:2], yours[:2], as_short)
            best = best_fit(yours, turned, short_first=True)
            right_short[:, block], right_long[:, block] = best[:2], best[2:]
        # The rest are multiplied by 0, so each factor chooses its own.
        free = slice(self.rank, None)
        for mine, factor in ((short[:, free], right_short), (long[:, free], right_long)):
            if mine.size:
                options = factor[:, free] @ bases_near(factor[:, free], mine)
                factor[:, free] = best_fit(mine, options)
        return right_short, right_long

    def short_from(self, gram: Matrix, yours: Matrix) -> Matrix:
        """Carry on from a wrong 2 x 2 product. A right one leaves the signs to `nearest`."""
        if np.allclose(gram, self.eigen.matrix):
            return np.full((2, 2), np.nan)
        return signed_like(eigenvectors_of(gram, eigenvalues_of(gram)), yours)

    def long_from(self, s: Vector, short: Matrix, yours: Matrix) -> Matrix:
        """Carry on from the student's own singular values and short vectors."""
        carried = np.full(self.long.shape, np.nan)
        carried[:, :2] = self.A @ short / np.where(abs(s) > 0.01, s, np.nan)
        if self._short_is_right(short, yours):
            if self.rank == 1 and len(carried) == 3 and abs(s[1]) <= 0.01:
                carried[:, 1] = mended(yours[:, 1], self.long[:, 0])
            return carried
        # After a slip, the vectors that complete the set need only be at right angles to theirs.
        for j in range(1, len(carried)):
            if np.isnan(carried[:, j]).all() and np.isfinite(carried[:, :j]).all():
                earlier = np.linalg.qr(carried[:, :j])[0]
                carried[:, j] = unit_columns(yours[:, j] - earlier @ earlier.T @ yours[:, j])
        return carried

    def _short_is_right(self, short: Matrix, long: Matrix) -> bool:
        """Tell whether the short vectors are right. Unless a value repeats, only signs are free."""
        if self.repeated:
            return bool(agreeing(short, self._nearest_in_order(short, long)[0]).all())
        return bool(agreeing(short, np.array([self.short, -self.short])).all(1).any(0).all())

    def accepted(self) -> tuple[str, str]:
        """Say what `nearest` accepts for the short vectors, and for the long."""
        short_name, long_name = self.names
        if self.repeated:
            short = "Accept any two unit columns at right angles."
            X = r"X^\top" if self.wide else "X"
            product = rf"{X} {short_name.lower()}_j / \sigma_j"
            long = (
                f"Column $j$ must be ${product}$ from the student's ${short_name}$, for $j$ = 1, 2."
            )
        else:
            short = (
                "Accept either sign of each column, but no other length. If the singular values"
                " were given smallest first, accept both factors' columns in that order too."
            )
            paired = "The first column" if self.rank == 1 else "Each of the first two columns"
            long = f"{paired} must change sign if and only if that column of ${short_name}$ does."
        if self.rank < len(self.A):
            long += " A later column may be any unit vector at right angles to the others."
        return short, long

    def parts(self) -> list[Part]:
        def factor(which: int, key: Matrix, **marking: Any) -> Part:
            def nearest(s: Vector, U: Matrix, V: Matrix) -> Matrix:
                return (self.nearest(s, U, V) if self.wide else self.nearest(s, V, U))[which]

            name = self.names[which]
            columns = [f"${name.lower()}_{j + 1}$" for j in range(len(key))]
            label = f"${name}$"
            if len(key) == 3:
                label += " (the last column is optional)"
                marking["optional"] = np.tile([False, False, True], (3, 1))
            # With a repeated value, the short vectors can be anything, and take no work.
            marking |= SURDS | {"weight": (1, 5)[which] if self.repeated else 3}
            rule = Accepting(self.accepted()[which], nearest)
            return numbers(name, label, key, columns=columns, nearest=rule, **marking)

        # A rule asks for parts by the names of its parameters.
        long_from = {
            "U": lambda s, U, yours: self.long_from(s, U, yours),
            "V": lambda s, V, yours: self.long_from(s, V, yours),
        }
        return [
            numbers("gram", f"${self.gram_tex}$", self.eigen.matrix, weight=1),
            numbers(
                "s",
                "The singular values",
                self.s,
                columns=(r"$\sigma_1$", r"$\sigma_2$"),
                weight=3,
                follows=lambda gram: np.sqrt(eigenvalues_of(gram)),
                **SURDS,
            ),
            factor(0, self.short, follows=self.short_from),
            factor(1, self.long, follows=long_from[self.names[0]]),
        ]

    def statement(self) -> str:
        either = (
            f" Give ${self.names[1]}$ with two columns (thin) or three (full), as you prefer."
            if len(self.A) == 3
            else ""
        )
        return (
            rf"Find a singular value decomposition $X = U \Sigma V^\top$ of $$X = {tex(self.X)}$$"
            "\n\n"
            rf"Give ${self.gram_tex}$, the singular values $\sigma_1 \ge \sigma_2$, and the factors"
            r" $U$ and $V$. Each factor has orthonormal **columns**: enter $V$, not $V^\top$."
            f"{either} Where there is a choice of signs or vectors, any is right as long as the"
            f" factors multiply back to $X$. {TYPING}"
        )

    def working(self) -> str:
        short, long = (name.lower() for name in self.names)
        first, second = self.eigen.values
        factors = {
            self.names[0]: unit_matrix_tex(self.eigen.directions),
            self.names[1]: unit_matrix_tex(self.long_directions),
        }
        if self.repeated:
            values = f"$G$ is {first} times the identity, so both its eigenvalues are {first}."
            vectors = (
                "Every vector is an eigenvector, so any orthonormal pair will do. The simplest is"
                f" ${short}_1 = (1, 0)$ and ${short}_2 = (0, 1)$."
            )
        else:
            values = "An eigenvalue makes this determinant 0:" + self.eigen.values_working("G")
            vectors = "\n\n".join(self.eigen.vector_working("G", short, j) for j in range(2))
        sigma = np.full(self.X.shape, "0", dtype=object)
        np.fill_diagonal(sigma, [root(first), root(second)])
        turn = r"X^\top" if self.wide else "X"
        steps = [
            f"**The 2 × 2 product.** Its entries are the dot products of the"
            f" {'rows' if self.wide else 'columns'} of $X$:",
            "\n".join(
                f"- ${dot_tex(self.A[:, i], self.A[:, j])} = {self.eigen.matrix[i, j]}$"
                for i, j in ((0, 0), (0, 1), (1, 1))
            ),
            f"$$G = {self.gram_tex} = {tex(self.eigen.matrix)}$$",
            f"**Singular values.** {values} The singular values are their square roots:"
            rf" $\sigma_1 = {root(first)}$ and $\sigma_2 = {root(second)}$.",
            f"**The columns of ${self.names[0]}$** are unit eigenvectors of $G$.\n\n{vectors}",
            rf"**The columns of ${self.names[1]}$** come from ${long}_j = {turn} {short}_j /"
            r" \sigma_j$, which gives each the sign that fits.",
            "\n".join(f"- {line}" for line in self._long_working(short, long, turn)),
            f"**Together:** $$U = {factors['U']}$$",
            rf"$$\Sigma = {tex(sigma)}$$",
            f"and $$V = {factors['V']}$$",
            f"**Check** the top left entry of $X$: ${self._check()}$.",
            "Negating $u_j$ and $v_j$ together gives another right answer."
            + (" So does turning both pairs by the same rotation." if self.repeated else "")
            + (
                r" Since $\sigma_2 = 0$, $u_2$ or $v_2$ may be negated alone."
                if self.rank == 1
                else ""
            ),
        ]
        return "\n\n".join(steps)

    def _long_working(self, short: str, long: str, turn: str) -> Iterator[str]:
        for j, direction in enumerate(self.long_directions.T):
            name = f"{long}_{j + 1}"
            if j < self.rank:
                v = self.eigen.directions[:, j]
                yield (
                    f"${turn} {short}_{j + 1} = {scaled(self.A @ v, v @ v)}$. Dividing by"
                    f" ${root(self.eigen.values[j])}$ gives ${name} = {unit_tex(direction)}$."
                )
            elif j == 1:
                yield (
                    r"$\sigma_2 = 0$, so the formula says nothing. Take any unit vector at right"
                    f" angles to ${long}_1$, such as ${name} = {unit_tex(direction)}$."
                )
            else:
                yield (
                    "The full SVD adds a unit vector at right angles to both, such as their cross"
                    f" product ${name} = {unit_tex(direction)}$. The thin SVD leaves it out, with"
                    r" the zeros in $\Sigma$ that it meets."
                )

    def _check(self) -> str:
        terms = []
        for j in range(self.rank):
            pair = [self.long_directions[:, j], self.eigen.directions[:, j]]
            entries = [over_root(w[0], w @ w) for w in (pair[::-1] if self.wide else pair)]
            bracketed = [rf"\left({x}\right)" if x.startswith("-") else x for x in entries]
            terms.append(r" \cdot ".join([root(self.eigen.values[j]), *bracketed]))
        return f"{' + '.join(terms)} = {self.X[0, 0]}"

    def slips(self) -> list[Slip]:
        slips = [
            Slip(
                "eigenvalues for singular values",
                "The eigenvalues of the 2 × 2 product are the squares of the singular values.",
                s=self.eigen.values,
            )
        ]
        if not self.repeated:
            hint = "The largest singular value comes first, and its vectors with it."
            slips.append(Slip("smallest first", hint, s=self.s[::-1]))
        if len(self.A) == 2 and not self.repeated:
            hint = "The entries of this product are dot products of the columns of X, not its rows."
            slips.append(Slip("the product in the wrong order", hint, gram=self.A @ self.A.T))
        return slips + distinct(
            Slip(name, hint, **factors)
            for name, hint, factors in self._factor_slips()
            if not self._is_right(**factors)
        )

    def _factor_slips(self) -> Iterator[tuple[str, str, dict[str, Matrix]]]:
        """Yield each slip under every choice of signs, since the student may have made any."""
        short_name, long_name = self.names
        padded = np.append(np.where(self.s > 0, self.s, 1), 1)[: len(self.A)]
        for flips in signs(2):
            more_flips = np.append(flips, 1)[: len(self.A)]
            short, long = self.short * flips, self.long * more_flips
            yield (
                "signs that do not pair up",
                "Each vector is right up to its sign, but the product is not X. Once one factor is"
                " chosen, get the other from it, and do not solve a second eigenproblem.",
                {long_name: long, short_name: short * [-1, 1]},
            )
            yield (
                "no division by the singular value",
                f"X stretches a unit vector to length σ. A column of {long_name} has length 1.",
                {long_name: long * padded, short_name: short},
            )
            yield (
                "eigenvectors not scaled to length 1",
                "Divide each eigenvector by its length before you use it.",
                {short_name: self.eigen.directions * flips, long_name: long},
            )
            if self.rank == 1:
                yield (
                    "a column of zeros",
                    "Where σ is 0, the formula gives no vector, but the column must still have"
                    " length 1. Take one at right angles to the first.",
                    {long_name: long * (np.arange(len(long)) != 1), short_name: short},
                )
            if not self.repeated:
                yield TRANSPOSED, DOWN_A_COLUMN, {short_name: short.T, long_name: long}
            if len(self.A) == 2 and not self.repeated:
                yield (
                    "U and V exchanged",
                    "The eigenvectors of XᵀX are the columns of V. Those of XXᵀ make U.",
                    {"V": long, "U": short},
                )
        # Last, so that any slip above with the same entries keeps its name.
        for flips in () if self.repeated else signs(2):
            mirrored = self.short * flips * [[1], [-1]]
            yield WRONG_SIGN, CHECK_IT, {short_name: mirrored, long_name: self.long}

    def _is_right(self, U: Matrix, V: Matrix) -> bool:
        gaps = [U.T @ U - np.eye(len(U)), V.T @ V - np.eye(len(V))]
        gaps.append((U[:, :2] * self.s) @ V[:, :2].T - self.X)
        return all(np.abs(gap).max() < 1e-9 for gap in gaps)

    def variant(self) -> Variant:
        return Variant(self.statement(), self.parts(), self.working, self.slips())


def friendly(A: Matrix, wide: bool) -> Problem | None:
    """Return the problem if its numbers are small and it cannot be read off by eye."""
    eigen = Eigen.of(A.T @ A)
    if eigen is None or not 1 < eigen.values[0] <= 100 or (A == 0).sum() > len(A) - 1:
        return None
    problem = Problem(A, eigen, wide)
    too_long = (problem.long_directions[:, :2] ** 2).sum(axis=0).max() > 50
    return None if too_long or not A.any(axis=1).all() else problem


def full_rank(rng: Generator, n: int, d: int) -> Variant:
    largest = 6 if n == d else 3
    while True:
        A = rng.integers(-largest, largest + 1, (max(n, d), 2))
        # If the two products were equal, U would be V up to signs, and a mix-up would not show.
        if n == d and abs(A[0, 1]) == abs(A[1, 0]):
            continue
        if (problem := friendly(A, n < d)) and problem.rank == 2 and not problem.repeated:
            return problem.variant()


HINT = "The eigenvectors of XᵀX are the columns of V. Then each column of U is Xv divided by σ."


@question("The SVD of a 2 × 2 matrix", points=5, minutes=10, hint=HINT)
def svd_square(rng: Generator) -> Variant:
    return full_rank(rng, 2, 2)


@question("The SVD of a 3 × 2 matrix", points=5, minutes=12, hint=HINT)
def svd_tall(rng: Generator) -> Variant:
    return full_rank(rng, 3, 2)


@question(
    "The SVD of a 2 × 3 matrix",
    points=5,
    minutes=12,
    hint="The eigenvectors of XXᵀ are the columns of U. Then each column of V is Xᵀu divided by σ.",
)
def svd_wide(rng: Generator) -> Variant:
    return full_rank(rng, 2, 3)


@question(
    "The SVD of a rank-deficient matrix",
    points=5,
    minutes=10,
    hint="You cannot divide by a singular value of 0. Complete the orthonormal set instead.",
)
def svd_rank_deficient(rng: Generator) -> Variant:
    n, d = SHAPES[rng.integers(3)]
    while True:
        column, row = (rng.choice([-3, -2, -1, 1, 2, 3], size) for size in (max(n, d), 2))
        A = np.outer(column, row)
        if (n != d or abs(A[0, 1]) != abs(A[1, 0])) and (problem := friendly(A, n < d)):
            return problem.variant()


@question(
    "The SVD with a repeated singular value",
    points=4,
    minutes=7,
    hint="If the 2 × 2 product is a multiple of I, choose any orthonormal pair. The rest must fit.",
)
def svd_repeated(rng: Generator) -> Variant:
    n, d = SHAPES[rng.integers(3)]
    pool = TRIPLES if n != d else TRIPLES[TRIPLES[:, 2] == 0, :2]
    while True:
        first = rng.choice(pool)
        partners = pool[(pool @ first == 0) & ((pool**2).sum(axis=1) == first @ first)]
        if len(partners) == 0:
            continue
        if problem := friendly(np.column_stack([first, rng.choice(partners)]), n < d):
            return problem.variant()

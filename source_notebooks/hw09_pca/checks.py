"""Homework 9: the inputs, comparison and known mistakes of each exercise."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from autograder.authoring import Exercise, Mistake
from autograder.runtime.comparisons import Close, Parts, UpToSign
from autograder.runtime.comparisons.decompositions import SameComponents, SameDecomposition
from reference import pca
from reference.arguments import Matrix, Vector

Case = dict[str, Any]
Factors = tuple[Matrix, Vector, Matrix]

# (n, d, k): tall and wide, with k at both ends of its range.
SIZES = [(3, 2, 1), (4, 2, 2), (5, 3, 2), (2, 3, 1), (6, 1, 1), (7, 4, 3), (4, 6, 2), (5, 5, 3)]
SIZES += [(9, 5, 5), (6, 11, 5), (20, 7, 1), (60, 8, 4)]
# The square root of an eigenvalue that should be 0 is about 1e-8 of the largest singular value.
BY_EIGENVALUES = Close(atol=1e-5)


def frame(rng: Generator, rows: int, columns: int) -> Matrix:
    return np.linalg.qr(rng.normal(size=(rows, columns)))[0]


def with_spectrum(rng: Generator, n: int, d: int, s: Sequence[float] | Vector) -> Matrix:
    return (frame(rng, n, len(s)) * s) @ frame(rng, d, len(s)).T


def well_spaced(X: Matrix, rank: int) -> bool:
    """Tell whether the first singular values are far enough apart, and from 0, for any method."""
    s = np.append(np.linalg.svd(X, compute_uv=False)[:rank], 0)
    return bool(s[0] > 2 and (-np.diff(s) > 0.02 * s[0]).all())


def points(rng: Generator, n: int, d: int) -> Matrix:
    """Draw correlated columns, each with its own mean and spread."""
    rank = min(n - 1, d)
    while True:
        spectrum = np.sqrt(n) * np.linspace(5, 1, rank) * rng.uniform(0.9, 1.1, rank)
        X = with_spectrum(rng, n, d, spectrum) + rng.uniform(2, 8, d) * rng.choice([-1, 1], d)
        X = X.round(0 if n * d <= 15 else 2)
        if X.std(axis=0).all() and well_spaced(X - X.mean(axis=0), rank):
            return X


def matrix(rng: Generator, n: int, d: int) -> Matrix:
    """Draw a matrix of full rank, with distinct singular values."""
    while True:
        if n * d <= 15:
            X = rng.integers(-5, 6, (n, d)).astype(float)
        else:
            X = with_spectrum(rng, n, d, np.linspace(rng.uniform(8, 15), 1, min(n, d))).round(2)
        if well_spaced(X, min(n, d)):
            return X


def samples(rng: Generator) -> Iterator[Case]:
    return ({"X": points(rng, n, d)} for n, d, _ in SIZES)


def samples_in_any_units(rng: Generator) -> Iterator[Case]:
    yield from samples(rng)
    yield {"X": points(rng, 8, 3) * [1000, 1, 0.001]}
    for n, d in ((3, 2), (7, 4)):
        # A whole number has an exact mean, so a plain test for a zero deviation will do.
        yield {"X": np.insert(points(rng, n, d), 1, rng.integers(2, 9), axis=1)}


def samples_and_counts(rng: Generator) -> Iterator[Case]:
    return ({"X": points(rng, n, d), "k": k} for n, d, k in SIZES)


def samples_to_whiten(rng: Generator) -> Iterator[Case]:
    yield from samples_and_counts(rng)
    yield {"X": points(rng, 8, 3) * 1e-5, "k": 2}


def iterations(rng: Generator) -> Iterator[Case]:
    def case(values: Sequence[float], **steps: int) -> Case:
        Q = frame(rng, len(values), len(values))
        A = ((Q * values) @ Q.T * rng.uniform(0.8, 1.5)).round(2)
        start = Q @ (rng.uniform(1, 3, len(Q)) * rng.choice([-1, 1], len(Q)))
        return {"A": (A + A.T) / 2, "start": start.round(1), **steps}

    yield case([5, 2], steps=1)
    yield case([4, -3], steps=2)
    yield case([-6, 4], steps=3)
    yield case([7, 3, 1], steps=0)
    yield case([6, 5, -2], steps=4)
    yield case([-8, 7, 3], steps=7)
    yield case([9, 8, 4, 0], steps=12)
    yield case([0.9, 0.7, 0.4, -0.2, 0.1], steps=5)
    # So slow to converge that the default number of steps shows.
    yield case([10, 9.8, 3, 1])
    yield case([-10, -9.8, 5, 2, 1, 0.5])
    # Without rescaling at every step, this one overflows.
    yield case([900, 880, 500, 100, -300, 20, 7], steps=150)


def matrices(rng: Generator) -> Iterator[Case]:
    shapes = [(2, 2), (3, 2), (2, 3), (4, 1), (1, 3), (3, 3), (5, 3), (4, 7), (6, 6), (30, 8)]
    yield from ({"X": matrix(rng, n, d)} for n, d in shapes)
    yield {"X": with_spectrum(rng, 5, 4, [6, 6, 2, 2])}
    yield {"X": with_spectrum(rng, 9, 4, [20, 5, 1, 0.25])}
    yield {"X": np.outer(rng.choice([-3.0, -1, 1, 2, 4], 3), rng.choice([-2, 1, 3], 2))}
    yield {"X": with_spectrum(rng, 4, 6, [7, 3])}
    yield {"X": np.insert(with_spectrum(rng, 7, 4, [5, 5, 2]), 0, 0, axis=1)}
    yield {"X": np.zeros((4, 3))}


def fitted_planes(rng: Generator) -> Iterator[Case]:
    for n, d, k in [*SIZES, (1, 4, 2)]:
        mean = rng.normal(0, 4, d + 1).round(1)
        yield {"X": points(rng, n + 1, d + 1)[:n], "mean": mean, "directions": frame(rng, d + 1, k)}


def matrices_and_ranks(rng: Generator) -> Iterator[Case]:
    sizes = [(2, 2, 1), (3, 2, 1), (4, 3, 1), (3, 5, 1), (4, 3, 0), (5, 3, 3), (6, 4, 2)]
    for n, d, k in [*sizes, (5, 8, 2), (6, 6, 3), (25, 9, 4), (7, 20, 5)]:
        yield {"X": matrix(rng, n, d), "k": k}
    yield {"X": with_spectrum(rng, 7, 5, [9, 4, 2]), "k": 2}


def centre(X: Matrix) -> Matrix:
    return X - X.mean(axis=0)


def divided(X: Matrix, spread: Vector) -> Matrix:
    return X / np.where(spread == 0, 1, spread)


def length_as_eigenvalue(A: Matrix, start: Vector, steps: int = 100) -> tuple[float, Vector]:
    v = pca.power_iteration(A, start, steps)[1]
    return float(np.linalg.norm(A @ v)), v


def rescales_only_at_the_end(A: Matrix, start: Vector, steps: int = 100) -> tuple[float, Vector]:
    v = np.linalg.matrix_power(A, steps) @ start
    v = v / np.linalg.norm(v)
    return v @ A @ v, v


def start_not_scaled(A: Matrix, start: Vector, steps: int = 100) -> tuple[float, Vector]:
    return pca.power_iteration(A, start, steps) if steps else (start @ A @ start, start)


def eigenvalues_as_singular_values(X: Matrix) -> Factors:
    U, s, Vt = pca.svd(X)
    return U / np.where(s > 1e-6, s, 1), s**2, Vt


def smallest_first(X: Matrix) -> Factors:
    U, s, Vt = pca.svd(X)
    return U[:, ::-1], s[::-1], Vt[::-1]


def v_not_transposed(X: Matrix) -> Factors:
    U, s, Vt = pca.svd(X)
    return U, s, Vt.T


def two_eigendecompositions(X: Matrix) -> Factors:
    U, V = (np.linalg.eigh(gram)[1][:, ::-1][:, : min(X.shape)] for gram in (X @ X.T, X.T @ X))
    return U, pca.svd(X)[1], V.T


def basis_not_completed(X: Matrix) -> Factors:
    U, s, Vt = pca.svd(X)
    return U * (s > 1e-6), s, Vt


def zeros_dropped(X: Matrix) -> Factors:
    U, s, Vt = pca.svd(X)
    return U[:, s > 1e-6], s[s > 1e-6], Vt[s > 1e-6]


def pca_without_centring(X: Matrix, k: int) -> tuple[Matrix, Matrix, Vector]:
    _, s, Vt = pca.svd(X)
    return Vt[:k].T, X @ Vt[:k].T, s[:k] ** 2 / (len(X) - 1)


def pca_with_raw_scores(X: Matrix, k: int) -> tuple[Matrix, Matrix, Vector]:
    directions, _, variances = pca.pca(X, k)
    return directions, X @ directions, variances


def pca_dividing_by_n(X: Matrix, k: int) -> tuple[Matrix, Matrix, Vector]:
    directions, scores, _ = pca.pca(X, k)
    return directions, scores, scores.var(axis=0)


def pca_with_singular_values(X: Matrix, k: int) -> tuple[Matrix, Matrix, Vector]:
    directions, scores, _ = pca.pca(X, k)
    return directions, scores, np.linalg.norm(scores, axis=0) / (len(X) - 1)


def pca_with_u_as_scores(X: Matrix, k: int) -> tuple[Matrix, Matrix, Vector]:
    directions, scores, variances = pca.pca(X, k)
    return directions, scores / np.linalg.norm(scores, axis=0), variances


def pca_from_smallest(X: Matrix, k: int) -> tuple[Matrix, Matrix, Vector]:
    values, vectors = np.linalg.eigh(pca.covariance_matrix(X))
    return vectors[:, :k], centre(X) @ vectors[:, :k], values[:k]


def pca_with_u_as_directions(X: Matrix, k: int) -> tuple[Matrix, Matrix, Vector]:
    return pca.svd(centre(X))[0][:, :k], *pca.pca(X, k)[1:]


def pca_with_columns_of_vt(X: Matrix, k: int) -> tuple[Matrix, Matrix, Vector]:
    # NumPy's own signs, since another choice would change these columns by more than a sign.
    _, s, Vt = np.linalg.svd(centre(X), full_matrices=False)
    return Vt[:, :k], centre(X) @ Vt[:, :k], s[:k] ** 2 / (len(X) - 1)


def covariance_about(X: Matrix, mean: float) -> Matrix:
    return (X - mean).T @ (X - mean) / (len(X) - 1)


def shares(values: Vector, k: int) -> Vector:
    return values[:k] / values.sum()


def approximation_with_error(X: Matrix, k: int, error: float) -> tuple[Matrix, float]:
    return pca.low_rank_approximation(X, k)[0], error


def approximation_without_s(X: Matrix, k: int) -> tuple[Matrix, float]:
    U, _, Vt = pca.svd(X)
    return U[:, :k] @ Vt[:k], float(np.linalg.norm(X - U[:, :k] @ Vt[:k]))


def approximation_with_columns_of_vt(X: Matrix, k: int) -> tuple[Matrix, float]:
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    approximation = (U[:, :k] * s[:k]) @ Vt[:, :k].T
    return approximation, float(np.linalg.norm(X - approximation))


VT_AS_V = "Vt taken for V"
ROWS_OF_VT = "The SVD's third factor is already transposed: the vectors are its rows."
NOT_CENTRED = "no centring"
ABOUT_THE_MEAN = "Variance is measured about the mean, so subtract each column's mean first."
BY_N = "division by n"
N_MINUS_1 = "This homework divides by n - 1. NumPy's `var` and `std` divide by n unless told."

EXERCISES = [
    Exercise(
        pca.standardise,
        inputs=samples_in_any_units,
        points=1,
        mistakes=[
            Mistake(BY_N, lambda X: divided(centre(X), X.std(axis=0)), N_MINUS_1),
            Mistake(
                "division by the variance",
                lambda X: divided(centre(X), X.var(axis=0, ddof=1)),
                "Scaling a column by c scales its variance by c squared.",
            ),
            Mistake(
                "one mean and spread for the whole table",
                lambda X: (X - X.mean()) / X.std(ddof=1),
                "Each column has its own units, and so its own mean and spread. Check your axis.",
            ),
            Mistake(
                "a constant column divided by 0",
                lambda X: centre(X) / X.std(axis=0, ddof=1),
                "A column that never varies has no spread to divide by. It should become zeros.",
            ),
        ],
    ),
    Exercise(
        pca.covariance_matrix,
        inputs=samples,
        points=1,
        bans=["numpy.cov"],
        mistakes=[
            Mistake(BY_N, lambda X: centre(X).T @ centre(X) / len(X), N_MINUS_1),
            Mistake(NOT_CENTRED, lambda X: X.T @ X / (len(X) - 1), ABOUT_THE_MEAN),
            Mistake(
                "points compared instead of features",
                lambda X: centre(X) @ centre(X).T / (len(X) - 1),
                "The points are rows. The covariance has one entry for each pair of columns.",
            ),
            Mistake(
                "correlation for covariance",
                lambda X: pca.covariance_matrix(pca.standardise(X)),
                "Centre the columns, but leave their scales as they are.",
            ),
            Mistake(
                "one mean for the whole table",
                lambda X: covariance_about(X, X.mean()),
                "Each column has its own mean. Check your axis.",
            ),
        ],
    ),
    Exercise(
        pca.power_iteration,
        inputs=iterations,
        points=2,
        compare=Parts({"value": Close(), "v": UpToSign()}),
        bans=[f"{home}.linalg.{name}" for home in ("numpy", "scipy") for name in ("eig", "eigh")],
        mistakes=[
            Mistake(
                "a length for the eigenvalue",
                length_as_eigenvalue,
                "The length of A @ v is never negative, and an eigenvalue can be. "
                "Use the Rayleigh quotient.",
            ),
            Mistake(
                "one step too few",
                lambda A, start, steps=100: pca.power_iteration(A, start, max(steps - 1, 0)),
                "Scaling the start is not a step. Count the multiplications by A.",
            ),
            Mistake(
                "overflow",
                rescales_only_at_the_end,
                "The length grows by the eigenvalue each time, so rescale at every step.",
            ),
            Mistake(
                "the start not scaled",
                start_not_scaled,
                "Even after 0 steps, the answer is a unit vector.",
            ),
        ],
    ),
    Exercise(
        pca.svd,
        inputs=matrices,
        points=4,
        compare=SameDecomposition(),
        helpers=[pca.right_singular_vectors],
        bans=[
            "numpy.linalg.svd",
            "numpy.linalg.svdvals",
            "scipy.linalg.svd",
            "scipy.linalg.svdvals",
            "scipy.linalg.orth",
            "scipy.linalg.interpolative",
            "scipy.sparse.linalg.svds",
        ],
        mistakes=[
            Mistake(
                "eigenvalues for singular values",
                eigenvalues_as_singular_values,
                "The eigenvalues of X.T @ X are the squares of the singular values.",
            ),
            Mistake(
                "smallest first",
                smallest_first,
                "`eigh` lists the smallest eigenvalue first. Reorder the vectors with the values.",
            ),
            Mistake(
                "V for its transpose",
                v_not_transposed,
                "`eigh` puts its eigenvectors in columns. In Vt they are the rows.",
            ),
            Mistake(
                "signs that do not pair up",
                two_eigendecompositions,
                "Two separate eigendecompositions choose their signs separately. "
                "Get one factor from the other.",
            ),
            Mistake(
                "no vector for a singular value of 0",
                basis_not_completed,
                "X v / s works only when s is not 0, and rounding can leave 1e-8 in place of a 0. "
                "There, any unit vector at right angles to all the others will do.",
            ),
            Mistake(
                "singular values of 0 dropped",
                zeros_dropped,
                "The thin SVD has min(n, d) singular values, whatever the rank.",
            ),
            Mistake(
                "centring",
                lambda X: pca.svd(centre(X)),
                "Centring belongs to PCA. The SVD factors the matrix just as it is.",
            ),
        ],
    ),
    Exercise(
        pca.low_rank_approximation,
        inputs=matrices_and_ranks,
        points=2,
        compare=Parts({"approximation": BY_EIGENVALUES, "error": BY_EIGENVALUES}),
        mistakes=[
            Mistake(
                "the error left squared",
                lambda X, k: approximation_with_error(X, k, (pca.svd(X)[1][k:] ** 2).sum()),
                "The Frobenius norm is the square root of the sum of squares.",
            ),
            Mistake(
                "singular values added up",
                lambda X, k: approximation_with_error(X, k, pca.svd(X)[1][k:].sum()),
                "The dropped layers are at right angles, so it is their squares that add.",
            ),
            Mistake(
                "the spectral norm",
                lambda X, k: approximation_with_error(X, k, pca.svd(X)[1][k : k + 1].sum()),
                "Every dropped singular value counts in the Frobenius norm, not only the largest.",
            ),
            Mistake(
                "singular values left out",
                approximation_without_s,
                "The vectors have length 1. Each layer takes its size from its singular value.",
            ),
            Mistake(VT_AS_V, approximation_with_columns_of_vt, ROWS_OF_VT),
        ],
    ),
    Exercise(
        pca.pca,
        inputs=samples_and_counts,
        points=3,
        compare=SameComponents(),
        mistakes=[
            Mistake(NOT_CENTRED, pca_without_centring, ABOUT_THE_MEAN),
            Mistake(
                "scores of uncentred points",
                pca_with_raw_scores,
                "A score is measured from the mean, so each column of scores averages 0.",
            ),
            Mistake(
                "standardised columns",
                lambda X, k: pca.pca(pca.standardise(X), k),
                "Scaling changes the directions, so it is the caller's choice. Only centre.",
            ),
            Mistake(BY_N, pca_dividing_by_n, N_MINUS_1),
            Mistake(
                "singular values not squared",
                pca_with_singular_values,
                "A singular value is the length of a column of scores. A variance is a square.",
            ),
            Mistake(
                "U as the scores",
                pca_with_u_as_scores,
                "The columns of U have length 1. The scores keep each component's size.",
            ),
            Mistake(
                "U as the directions",
                pca_with_u_as_directions,
                "With points as rows, a direction has d entries, so it comes from V.",
            ),
            Mistake(
                "smallest first",
                pca_from_smallest,
                "`eigh` lists the smallest eigenvalue first, and PCA wants the largest.",
            ),
            Mistake(VT_AS_V, pca_with_columns_of_vt, ROWS_OF_VT),
        ],
    ),
    Exercise(
        pca.explained_variance,
        inputs=samples_and_counts,
        points=1,
        mistakes=[
            Mistake(
                "singular values not squared",
                lambda X, k: shares(pca.svd(centre(X))[1], k),
                "Variances go with the squares of the singular values.",
            ),
            Mistake(
                "a total over k components only",
                lambda X, k: shares(pca.pca(X, k)[2], k),
                "The total includes the variance that the first k components miss.",
            ),
            Mistake(
                "a running total",
                lambda X, k: pca.explained_variance(X, k).cumsum(),
                "Give each component's own share.",
            ),
            Mistake(NOT_CENTRED, lambda X, k: shares(pca.svd(X)[1] ** 2, k), ABOUT_THE_MEAN),
            Mistake(
                "n in the total, n - 1 in the parts",
                lambda X, k: pca.pca(X, k)[2] / X.var(axis=0).sum(),
                "Use one divisor above and below, so that all the shares add up to 1.",
            ),
        ],
    ),
    Exercise(
        pca.reconstruct,
        inputs=fitted_planes,
        points=1,
        mistakes=[
            Mistake(
                "the mean not added back",
                lambda X, mean, directions: pca.reconstruct(X, mean, directions) - mean,
                "The scores describe the offset from the mean, not the point itself.",
            ),
            Mistake(
                NOT_CENTRED,
                lambda X, mean, directions: pca.reconstruct(X + mean, mean, directions),
                "The plane passes through the mean, so measure from there before you project.",
            ),
            Mistake(
                "the new points' own mean used",
                lambda X, mean, directions: pca.reconstruct(X, X.mean(axis=0), directions),
                "The mean is part of the fitted model. New points do not change it.",
            ),
        ],
    ),
    Exercise(
        pca.whiten,
        inputs=samples_to_whiten,
        points=1,
        compare=UpToSign(axis=0),
        mistakes=[
            Mistake(
                "division by the variance",
                lambda X, k: pca.pca(X, k)[1] / pca.pca(X, k)[2],
                "Scaling a column by c scales its variance by c squared.",
            ),
            Mistake(BY_N, lambda X, k: pca.whiten(X, k) * (1 - 1 / len(X)) ** -0.5, N_MINUS_1),
            Mistake(
                "length 1 for variance 1",
                lambda X, k: pca.whiten(X, k) / np.sqrt(len(X) - 1),
                "A column of U has length 1, so its variance is only 1 / (n - 1).",
            ),
            Mistake(
                "standardising for whitening",
                lambda X, k: pca.standardise(X)[:, :k],
                "Standardised columns are still correlated. Rotate to the components first.",
            ),
        ],
    ),
]

"""Homework 5: the comparison and known mistakes of each exercise."""

from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import minimize

from autograder.authoring import Exercise, Mistake
from autograder.runtime.comparisons import Close, Exact, Parts
from reference import kernels, svm
from reference.arguments import Matrix, Vector

from . import inputs


def distances(X: Matrix, Z: Matrix) -> Matrix:
    return np.linalg.norm(X[:, None] - Z, axis=2)


def monomials(X: Matrix, linear: float, cross: float) -> Matrix:
    i, j = np.triu_indices(X.shape[1], k=1)
    return np.column_stack([np.ones(len(X)), linear * X, cross * X[:, i] * X[:, j], X**2])


def pairs_by_second_index(X: Matrix) -> Matrix:
    d = X.shape[1]
    features = kernels.quadratic_features(X)
    j, i = np.tril_indices(d, k=-1)
    features[:, 1 + d : -d] = np.sqrt(2) * X[:, i] * X[:, j]
    return features


def is_symmetric(K: Matrix, tol: float) -> bool:
    return np.abs(K - K.T).max() <= tol


def subgradient_from(
    active: Vector, X: Matrix, y: Vector, theta: Vector, lam: float
) -> tuple[Vector, float]:
    pull = y * active / len(y)
    return lam * theta - pull @ X, -pull.sum()


def mean_over_active(
    X: Matrix, y: Vector, theta: Vector, offset: float, lam: float
) -> tuple[Vector, float]:
    active = y * (X @ theta + offset) < 1
    return svm.hinge_subgradient(X[active], y[active], theta, offset, lam)


def places_by_isclose(alpha: Vector, C: float, **tolerances: Any) -> Vector:
    at_zero, at_limit = (np.isclose(alpha, end, **tolerances) for end in (0, C))
    return np.select([at_zero, at_limit], [0, 2], 1)


def dual_without_balance(K: Matrix, y: Vector, C: float) -> Vector:
    Q = K * np.outer(y, y)
    return minimize(
        lambda alpha: (alpha @ Q @ alpha / 2 - alpha.sum(), Q @ alpha - 1),
        np.zeros(len(y)),
        jac=True,
        bounds=[(0, C)] * len(y),
        method="SLSQP",
        options={"ftol": 1e-12},
    ).x


def edge_offsets(K: Matrix, y: Vector, alpha: Vector) -> Vector:
    return y - K @ (alpha * y)


def offset_from_first(K: Matrix, y: Vector, alpha: Vector, C: float, tol: float = 1e-6) -> float:
    boundary = edge_offsets(K, y, alpha)[svm.margin_places(alpha, C, tol) == 1]
    return boundary[0] if len(boundary) else svm.svm_offset(K, y, alpha, C, tol)


def offset_from_loosest(K: Matrix, y: Vector, alpha: Vector, C: float, tol: float = 1e-6) -> float:
    places = svm.margin_places(alpha, C, tol)
    if (places == 1).any():
        return svm.svm_offset(K, y, alpha, C, tol)
    r, floors = edge_offsets(K, y, alpha), (y > 0) == (places == 0)
    return (r[floors].min() + r[~floors].max()) / 2


def plain_weighted_mean(
    X: Matrix, y: Vector, X_new: Matrix, width: float = 1.0, guard: float = 0.0
) -> Vector:
    weights = kernels.rbf_gram(X_new, X, width)
    return weights @ y / (weights.sum(axis=1) + guard)


MEAN_NOT_SUM = "The course's objective averages the hinge loss over the n points."
SIGNED = "Each multiplier is positive. It is the label that tells which way a point pulls."

EXERCISES = [
    Exercise(
        kernels.linear_gram,
        inputs=inputs.two_sets,
        points=1,
        mistakes=[
            Mistake(
                "rows and columns swapped",
                lambda X, Z: Z @ X.T,
                "Row i belongs to X[i], and column j to Z[j].",
            ),
            Mistake(
                "a constant added",
                lambda X, Z: X @ Z.T + 1,
                "The linear kernel is the plain inner product. The polynomial kernel adds 1.",
            ),
            Mistake(
                "Z ignored", lambda X, Z: X @ X.T, "The two sets of points need not be the same."
            ),
            Mistake(
                "the wrong matrix transposed",
                lambda X, Z: X.T @ Z,
                "Points are rows, so each entry pairs a row of X with a row of Z.",
            ),
        ],
    ),
    Exercise(
        kernels.polynomial_gram,
        inputs=lambda rng: inputs.two_sets(rng, "degree", (3, 1, 4, 5)),
        points=1,
        mistakes=[
            Mistake(
                "the constant left out",
                lambda X, Z, degree=2: (X @ Z.T) ** degree,
                "Without the 1, the features hold no monomial of lower degree.",
            ),
            Mistake(
                "the constant added after the power",
                lambda X, Z, degree=2: (X @ Z.T) ** degree + 1,
                "The 1 goes inside the bracket.",
            ),
            Mistake(
                "the degree ignored",
                lambda X, Z, degree=2: kernels.polynomial_gram(X, Z),
                "The degree is an argument, and is not always 2.",
            ),
        ],
    ),
    Exercise(
        kernels.rbf_gram,
        inputs=inputs.rbf_sets,
        points=2,
        mistakes=[
            Mistake(
                "the half left out",
                lambda X, Z, width=1.0: kernels.rbf_gram(X, Z, width) ** 2,
                "As in a Gaussian density, the denominator is twice the squared width.",
            ),
            Mistake(
                "the width not squared",
                lambda X, Z, width=1.0: kernels.rbf_gram(X, Z, np.sqrt(width)),
                "The width is a length, like a standard deviation, so it is squared too.",
            ),
            Mistake(
                "the distance not squared",
                lambda X, Z, width=1.0: np.exp(-distances(X, Z) / (2 * width**2)),
                "A norm is a distance. The exponent holds its square.",
            ),
            Mistake(
                "multiplied by the width",
                lambda X, Z, width=1.0: kernels.rbf_gram(X, Z, 1 / width),
                "A larger width should make the kernel fall more slowly. Check your brackets.",
            ),
        ],
    ),
    Exercise(
        kernels.quadratic_features,
        inputs=inputs.feature_sets,
        points=2,
        mistakes=[
            Mistake(
                "bare monomials",
                lambda X: monomials(X, 1, 1),
                "Expand the square: some terms occur twice, and their features must allow for it.",
            ),
            Mistake(
                "the whole coefficient on each side",
                lambda X: monomials(X, 2, 2),
                "A term's coefficient is shared between phi(x) and phi(z), which are multiplied.",
            ),
            Mistake(
                "the linear terms not scaled",
                lambda X: monomials(X, 1, np.sqrt(2)),
                "The square of (x . z + 1) holds x . z twice as well.",
            ),
            Mistake(
                "the products in another order",
                pairs_by_second_index,
                "All the pairs that start with 0 come first. The order shows only from d = 4.",
            ),
        ],
    ),
    Exercise(
        kernels.is_positive_semidefinite,
        inputs=inputs.square_matrices,
        points=2,
        compare=Exact(),
        mistakes=[
            Mistake(
                "entries tested for eigenvalues",
                lambda K, tol=1e-8: is_symmetric(K, tol) and (-tol <= K).all(),
                "Positive entries are neither needed nor enough. The condition is on v^T K v.",
            ),
            Mistake(
                "definite for semidefinite",
                lambda K, tol=1e-8: is_symmetric(K, tol) and np.linalg.eigvalsh(K).min() > tol,
                "A Gram matrix may be singular: an eigenvalue of 0 is allowed.",
            ),
            Mistake(
                "symmetry not tested",
                lambda K, tol=1e-8: np.linalg.eigvalsh(K).min() >= -tol,
                "Routines for symmetric matrices read one triangle, and take the other on trust.",
            ),
            Mistake(
                "the determinant tested",
                lambda K, tol=1e-8: is_symmetric(K, tol) and np.linalg.det(K) >= -tol,
                "Two negative eigenvalues make a positive determinant.",
            ),
            Mistake(
                "no allowance for rounding",
                lambda K, tol=1e-8: is_symmetric(K, tol) and np.linalg.eigvalsh(K).min() >= 0,
                "An eigenvalue of 0 often comes out slightly negative. That is what tol is for.",
            ),
            Mistake(
                "a relative tolerance on symmetry",
                lambda K, tol=1e-8: (
                    np.allclose(K, K.T, atol=tol) and np.linalg.eigvalsh(K).min() >= -tol
                ),
                "`np.allclose` adds a relative allowance, unless you set its rtol to 0.",
            ),
            Mistake(
                "tol not used for symmetry",
                lambda K, tol=1e-8: np.allclose(K, K.T) and np.linalg.eigvalsh(K).min() >= -tol,
                "`np.allclose` has tolerances of its own. Compare each difference with tol.",
            ),
        ],
    ),
    Exercise(
        svm.hinge_objective,
        inputs=inputs.classifiers,
        points=1,
        mistakes=[
            Mistake(
                "a sum for a mean",
                lambda X, y, theta, offset, lam: (
                    len(y) * svm.hinge_objective(X, y, theta, offset, lam / len(y))
                ),
                MEAN_NOT_SUM,
            ),
            Mistake(
                "the offset penalised",
                lambda X, y, theta, offset, lam: (
                    svm.hinge_objective(X, y, theta, offset, lam) + lam * offset**2 / 2
                ),
                "Only theta sets the margin's width, so only theta is penalised.",
            ),
            Mistake(
                "the half left out",
                lambda X, y, theta, offset, lam: svm.hinge_objective(X, y, theta, offset, 2 * lam),
                "The penalty is half of lam times the squared length.",
            ),
            Mistake(
                "the norm not squared",
                lambda X, y, theta, offset, lam: svm.hinge_objective(
                    X, y, theta, offset, lam / np.linalg.norm(theta)
                ),
                "The penalty holds the square of theta's length.",
            ),
            Mistake(
                "negative losses",
                lambda X, y, theta, offset, lam: (
                    lam * theta @ theta / 2 + np.mean(1 - y * (X @ theta + offset))
                ),
                "A point beyond the margin costs nothing, but earns nothing either.",
            ),
        ],
    ),
    Exercise(
        svm.hinge_subgradient,
        inputs=inputs.classifiers,
        points=2,
        compare=Parts({"the part for theta": Close(), "the part for the offset": Close()}),
        mistakes=[
            Mistake(
                "only misclassified points counted",
                lambda X, y, theta, offset, lam: subgradient_from(
                    y * (X @ theta + offset) < 0, X, y, theta, lam
                ),
                "That is the perceptron. The hinge slopes for every point inside the margin too.",
            ),
            Mistake(
                "points at the kink counted",
                lambda X, y, theta, offset, lam: subgradient_from(
                    y * (X @ theta + offset) <= 1, X, y, theta, lam
                ),
                "That is a valid subgradient, but the docstring asks for slope 0 at the kink.",
            ),
            Mistake(
                "a sum for a mean",
                lambda X, y, theta, offset, lam: subgradient_from(
                    len(y) * (y * (X @ theta + offset) < 1), X, y, theta, lam
                ),
                MEAN_NOT_SUM,
            ),
            Mistake(
                "the loss's sign flipped",
                lambda X, y, theta, offset, lam: subgradient_from(
                    y * (X @ theta + offset) < 1, X, -y, theta, lam
                ),
                "The loss falls as y times the score rises, so its slope has a minus sign.",
            ),
            Mistake(
                "the penalty left out",
                lambda X, y, theta, offset, lam: svm.hinge_subgradient(X, y, theta, offset, 0),
                "The objective has two terms, and both depend on theta.",
            ),
            Mistake(
                "a mean over the sloping points only",
                mean_over_active,
                "A point beyond the margin has slope 0, but still counts among the n.",
            ),
        ],
    ),
    Exercise(
        svm.dual_objective,
        inputs=inputs.any_multipliers,
        points=1,
        mistakes=[
            Mistake(
                "the labels left out",
                lambda K, y, alpha: svm.dual_objective(K, np.abs(y), alpha),
                SIGNED,
            ),
            Mistake(
                "the half left out",
                lambda K, y, alpha: svm.dual_objective(2 * K, y, alpha),
                "The double sum is the squared length of theta, and the objective has half of it.",
            ),
            Mistake(
                "the negative returned",
                lambda K, y, alpha: -svm.dual_objective(K, y, alpha),
                "Return what is maximised. Change its sign only when you hand it to a minimiser.",
            ),
        ],
    ),
    Exercise(
        svm.solve_dual,
        inputs=inputs.dual_problems,
        points=3,
        compare=Close(rtol=0.0, atol=1e-3),
        mistakes=[
            Mistake(
                "the equality constraint left out",
                dual_without_balance,
                "The offset is free, which forces the two classes' multipliers to balance.",
            ),
            Mistake(
                "no upper limit",
                lambda K, y, C: svm.solve_dual(K, y, 1e4),
                "Without the limit C you get the hard margin.",
            ),
            Mistake(
                "multipliers times labels",
                lambda K, y, C: svm.solve_dual(K, y, C) * y,
                "Return alpha itself, which is never negative.",
            ),
            Mistake(
                "the half left out",
                lambda K, y, C: svm.solve_dual(2 * K, y, C),
                "Your quadratic term is twice too large. Check the objective and its gradient.",
            ),
            Mistake(
                "the starting point returned",
                lambda K, y, C: np.zeros(len(y)),
                "The dual is maximised, so a minimiser needs its negative, and that gradient.",
            ),
        ],
    ),
    Exercise(
        svm.margin_places,
        inputs=inputs.rounded_multipliers,
        points=1,
        compare=Exact(),
        mistakes=[
            Mistake(
                "no allowance for rounding",
                lambda alpha, C, tol=1e-6: svm.margin_places(alpha, C, 0),
                "A solver seldom lands exactly on 0 or C. Use tol at both ends.",
            ),
            Mistake(
                "places 1 and 2 swapped",
                lambda alpha, C, tol=1e-6: -svm.margin_places(alpha, C, tol) % 3,
                "A point can have slack only when its multiplier has reached the limit.",
            ),
            Mistake(
                "every support vector put on the edge",
                lambda alpha, C, tol=1e-6: alpha > tol,
                "That holds for the hard margin. With slack, alpha = C is a place of its own.",
            ),
            Mistake(
                "tol used as a relative tolerance",
                lambda alpha, C, tol=1e-6: places_by_isclose(alpha, C, rtol=tol),
                "The third argument of `np.isclose` is relative. Here tol is a plain distance.",
            ),
            Mistake(
                "a relative tolerance on top of tol",
                lambda alpha, C, tol=1e-6: places_by_isclose(alpha, C, atol=tol),
                "`np.isclose` adds a relative allowance, unless you set its rtol to 0.",
            ),
        ],
    ),
    Exercise(
        svm.svm_offset,
        inputs=inputs.optima,
        points=2,
        compare=Close(rtol=0.0, atol=1e-5),
        mistakes=[
            Mistake(
                "all the support vectors averaged",
                lambda K, y, alpha, C, tol=1e-6: edge_offsets(K, y, alpha)[alpha > tol].mean(),
                "A point with alpha = C may have slack, so it need not be on the margin's edge.",
            ),
            Mistake(
                "the labels left out of the sum",
                lambda K, y, alpha, C, tol=1e-6: np.mean(
                    (y - K @ alpha)[svm.margin_places(alpha, C, tol) == 1]
                ),
                SIGNED,
            ),
            Mistake(
                "the sign flipped",
                lambda K, y, alpha, C, tol=1e-6: -svm.svm_offset(K, y, alpha, C, tol),
                "The offset is added to the score: it is the label minus the rest of the score.",
            ),
            Mistake(
                "no answer without a boundary vector",
                lambda K, y, alpha, C, tol=1e-6: np.mean(
                    edge_offsets(K, y, alpha)[svm.margin_places(alpha, C, tol) == 1]
                ),
                "With a small C, every multiplier can be 0 or C. The docstring says what to do.",
            ),
            Mistake(
                "one boundary vector only",
                offset_from_first,
                "They agree only when alpha is exact. Their mean evens out the solver's rounding.",
            ),
            Mistake(
                "the loosest bounds taken",
                offset_from_loosest,
                "The offset must meet every bound, so the tightest on each side ends the interval.",
            ),
        ],
    ),
    Exercise(
        svm.svm_scores,
        inputs=inputs.new_points,
        points=1,
        mistakes=[
            Mistake(
                "the labels left out",
                lambda K_new, y, alpha, offset: K_new @ alpha + offset,
                SIGNED,
            ),
            Mistake(
                "the offset subtracted",
                lambda K_new, y, alpha, offset: svm.svm_scores(K_new, y, alpha, -offset),
                "In an SVM the offset is added.",
            ),
            Mistake(
                "the offset inside the sum",
                lambda K_new, y, alpha, offset: svm.svm_scores(K_new, y, alpha, len(y) * offset),
                "The offset is added once, not once for each support vector.",
            ),
            Mistake(
                "signs for scores",
                lambda K_new, y, alpha, offset: np.sign(svm.svm_scores(K_new, y, alpha, offset)),
                "Return the real number. Its size tells where the point lies against the margin.",
            ),
        ],
    ),
    Exercise(
        kernels.kernel_ridge,
        inputs=inputs.ridge_problems,
        points=1,
        mistakes=[
            Mistake(
                "the factor n left out",
                lambda K, y, lam: kernels.kernel_ridge(K, y, lam / len(y)),
                "That solves the summed loss. The course averages it, which puts n beside lam.",
            ),
            Mistake(
                "the penalty added to every entry",
                lambda K, y, lam: np.linalg.solve(K + len(y) * lam, y),
                "The penalty belongs on the diagonal only.",
            ),
            Mistake(
                "fitted values for coefficients",
                lambda K, y, lam: K @ kernels.kernel_ridge(K, y, lam),
                "Return a, so that it can be used at new points too.",
            ),
            Mistake(
                "K used as a design matrix",
                lambda K, y, lam: kernels.kernel_ridge(K @ K, K @ y, lam),
                "That penalises the length of a. The squared length of theta is a^T K a.",
            ),
        ],
    ),
    Exercise(
        kernels.nadaraya_watson,
        inputs=inputs.smoothing_problems,
        points=2,
        mistakes=[
            Mistake(
                "underflow",
                plain_weighted_mean,
                "Far from the data every weight rounds to 0. Scaling all of one new point's "
                "weights changes nothing, so shift their exponents first, as in a stable softmax.",
            ),
            Mistake(
                "weights not normalised",
                lambda X, y, X_new, width=1.0: kernels.rbf_gram(X_new, X, width) @ y,
                "The prediction is a mean, so each new point's weights must sum to 1.",
            ),
            Mistake(
                "the half left out",
                lambda X, y, X_new, width=1.0: kernels.nadaraya_watson(X, y, X_new, width / 2**0.5),
                "The exponent's denominator is twice the squared width.",
            ),
            *(
                Mistake(
                    "a guard on the denominator",
                    partial(plain_weighted_mean, guard=guard),
                    "That gives 0 far from the data, where the nearest point's target should win.",
                )
                for guard in (1e-8, 1e-9, 1e-10, 1e-12, 1e-15, 1e-300)
            ),
        ],
    ),
]

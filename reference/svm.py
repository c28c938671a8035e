"""Support vector machines: the primal, the dual, and regression.

Labels are -1 and +1, and the offset is never penalised. The course's objective is
(lam / 2) |theta|^2 + the mean hinge loss. Divided by lam, it is |theta|^2 / 2 + C * the summed
hinge loss, with C = 1 / (n lam). The multipliers alpha belong to this second form:
0 <= alpha <= C, and theta = sum_i alpha_i y_i phi(x_i).
"""

from typing import NamedTuple

import numpy as np

from reference.arguments import (
    FINITE,
    NON_NEGATIVE,
    POSITIVE,
    POSITIVE_COUNT,
    POSITIVE_FRACTION,
    SIGNS,
    Indices,
    Matrix,
    Scalar,
    Sizes,
    Vector,
    checked,
)

_FINITE_POSITIVE = Scalar("a finite positive number", lambda x: 0 < x < np.inf)


def _both_classes(name: str, value: Vector, sizes: Sizes) -> Vector:
    y = SIGNS(name, value, sizes)
    if (y == y[0]).all():
        raise ValueError(f"{name} must hold both classes")
    return y


@checked(X="n d", y=SIGNS, theta="d", offset=FINITE)
def slacks(X: Matrix, y: Vector, theta: Vector, offset: float) -> Vector:
    """Return each point's smallest feasible slack, (n,), which is also its hinge loss."""
    return np.maximum(1 - y * (X @ theta + offset), 0)


@checked(theta="d")
def margin_width(theta: Vector) -> float:
    """Return 2 / |theta|, the distance between the planes where the score is -1 and +1."""
    return 2 / np.sqrt(float(theta @ theta)) if theta.any() else np.inf


@checked(X="n d", y=SIGNS, theta="d", offset=FINITE, lam=NON_NEGATIVE)
def hinge_objective(X: Matrix, y: Vector, theta: Vector, offset: float, lam: float) -> float:
    """Return (lam / 2) |theta|^2 + the mean of max(0, 1 - y_i (theta . x_i + offset)).

    Args:
        X: (n, d), one point a row.
        y: (n,) labels, each -1 or +1.
        theta: (d,) weights.
        offset: a number. It is not penalised.
        lam: the weight of the penalty, 0 or more.

    Returns:
        A number.
    """
    losses = np.maximum(1 - y * (X @ theta + offset), 0)
    return lam * (theta @ theta) / 2 + losses.sum() / len(y)


@checked(X="n d", y=SIGNS, theta="d", offset=FINITE, lam=NON_NEGATIVE)
def hinge_subgradient(
    X: Matrix, y: Vector, theta: Vector, offset: float, lam: float
) -> tuple[Vector, float]:
    """Return a subgradient of `hinge_objective` in theta and in the offset.

    At the kink, where y_i (theta . x_i + offset) is exactly 1, take that point's slope to be 0.

    Args:
        X: (n, d), one point a row.
        y: (n,) labels, each -1 or +1.
        theta: (d,) weights.
        offset: a number. It is not penalised.
        lam: the weight of the penalty, 0 or more.

    Returns:
        A pair: the part for theta, (d,), and the part for the offset, a number.
    """
    pull = y * (y * (X @ theta + offset) < 1) / len(y)
    return lam * theta - pull @ X, -pull.sum()


@checked(K="n n", y=SIGNS, alpha="n")
def dual_objective(K: Matrix, y: Vector, alpha: Vector) -> float:
    """Return sum_i alpha_i - (1/2) sum_i sum_j alpha_i alpha_j y_i y_j K[i, j].

    Args:
        K: (n, n), the Gram matrix of the training points.
        y: (n,) labels, each -1 or +1.
        alpha: (n,) multipliers. They need not satisfy the constraints.

    Returns:
        A number: the quantity that the dual problem maximises.
    """
    signed = alpha * y
    return alpha.sum() - signed @ K @ signed / 2


@checked(K="n n", y=_both_classes, C=_FINITE_POSITIVE)
def solve_dual(K: Matrix, y: Vector, C: float) -> Vector:
    """Return the alpha that maximises `dual_objective`, with 0 <= alpha <= C and alpha . y = 0.

    Any method will do. scipy.optimize.minimize with method="SLSQP" takes both bounds and an
    equality constraint. Give it the gradient, and options={"ftol": 1e-12, "maxiter": 1000}.

    Args:
        K: (n, n), the Gram matrix of the training points. It may be singular.
        y: (n,) labels, each -1 or +1. Both occur.
        C: the upper limit of every multiplier, above 0.

    Returns:
        (n,), not multiplied by y. In every checked case the maximiser is unique, and each entry
        must be within 0.001 of it.
    """
    from scipy.optimize import minimize

    solution = minimize(
        lambda alpha: -dual_objective(K, y, alpha),
        np.zeros(len(y)),
        jac=lambda alpha: y * (K @ (alpha * y)) - 1,
        bounds=[(0, C)] * len(y),
        constraints={"type": "eq", "fun": lambda alpha: alpha @ y, "jac": lambda alpha: y},
        method="SLSQP",
        options={"ftol": 1e-12, "maxiter": 1000},
    )
    return solution.x


@checked(alpha="n", C=POSITIVE, tol=NON_NEGATIVE)
def margin_places(alpha: Vector, C: float, tol: float = 1e-6) -> Indices:
    """Return where each training point lies, as told by its optimal multiplier alone.

    Write z = y * score for a point. Complementary slackness allows three places:
        0: not a support vector. z >= 1: on the edge of the margin or safely beyond it.
        1: a boundary support vector. z = 1: exactly on the edge.
        2: a support vector that may have slack. z <= 1: on the edge, inside, or misclassified.

    Args:
        alpha: (n,) optimal multipliers, from a solver that rounds.
        C: their upper limit, far larger than tol.
        tol: a multiplier within tol of 0 or of C, on either side, counts as equal to it.

    Returns:
        (n,) integers, each 0, 1 or 2.
    """
    return np.where(alpha <= tol, 0, np.where(alpha >= C - tol, 2, 1))


@checked(K="n n", y=_both_classes, alpha="n", C=POSITIVE, tol=NON_NEGATIVE)
def svm_offset(K: Matrix, y: Vector, alpha: Vector, C: float, tol: float = 1e-6) -> float:
    """Return the offset theta_0 that goes with the optimal multipliers.

    Let r_i = y_i - sum_j alpha_j y_j K[i, j]: the offset that puts point i on the margin's edge.
    Return the mean of r_i over the boundary support vectors.

    If there is none, the offset is only confined to an interval: return its midpoint. It is at
    least r_i wherever (y_i, alpha_i) is (+1, 0) or (-1, C), and at most r_i at every other point.

    Args:
        K: (n, n), the Gram matrix of the training points.
        y: (n,) labels, each -1 or +1.
        alpha: (n,) optimal multipliers, from a solver that rounds.
        C: their upper limit.
        tol: a multiplier within tol of 0 or of C counts as equal to it, as in `margin_places`.

    Returns:
        A number.
    """
    r = y - K @ (alpha * y)
    places = margin_places(alpha, C, tol)
    if (places == 1).any():
        return r[places == 1].mean()
    below = (y > 0) == (places == 0)
    return (r[below].max() + r[~below].min()) / 2


@checked(K_new="m n", y=SIGNS, alpha="n", offset=FINITE)
def svm_scores(K_new: Matrix, y: Vector, alpha: Vector, offset: float) -> Vector:
    """Return the score theta . phi(x) + offset of each new point, from kernel values alone.

    Args:
        K_new: (m, n). K_new[i, j] is the kernel of new point i and support vector j.
        y: (n,) the support vectors' labels, each -1 or +1.
        alpha: (n,) their multipliers.
        offset: a number.

    Returns:
        (m,) real scores, not their signs.
    """
    return K_new @ (alpha * y) + offset


@checked(X="n d", y=SIGNS, alpha="n")
def primal_weights(X: Matrix, y: Vector, alpha: Vector) -> Vector:
    """Return theta = sum_i alpha_i y_i x_i, (d,), for the linear kernel."""
    return (alpha * y) @ X


class KKTResiduals(NamedTuple):
    """The largest violation of each condition. All are 0 exactly at an optimum."""

    box: float
    balance: float
    margin_slackness: float
    slack_slackness: float


@checked(K="n n", y=SIGNS, alpha="n", offset=FINITE, C=_FINITE_POSITIVE)
def kkt_residuals(K: Matrix, y: Vector, alpha: Vector, offset: float, C: float) -> KKTResiduals:
    """Return how far (alpha, offset) is from the KKT conditions of the soft margin.

    With z = y * score, the conditions are 0 <= alpha <= C, alpha . y = 0,
    alpha (z - 1 + slack) = 0 and (C - alpha) slack = 0. Stationarity in theta and primal
    feasibility hold by construction, since theta and the slacks are computed from alpha.
    """
    z = y * svm_scores(K, y, alpha, offset)
    slack = np.maximum(1 - z, 0)
    return KKTResiduals(
        box=max(0, -alpha.min(), alpha.max() - C),
        balance=abs((alpha * y).sum()),
        margin_slackness=np.abs(alpha * (z - 1 + slack)).max(),
        slack_slackness=np.abs((C - alpha) * slack).max(),
    )


@checked(K="n n", y=SIGNS, alpha="n", offset=FINITE, C=_FINITE_POSITIVE)
def duality_gap(K: Matrix, y: Vector, alpha: Vector, offset: float, C: float) -> float:
    """Return |theta|^2 / 2 + C sum(slacks) minus the dual objective: >= 0 for a feasible alpha."""
    signed = alpha * y
    slack = np.maximum(1 - y * svm_scores(K, y, alpha, offset), 0)
    return signed @ K @ signed / 2 + C * slack.sum() - dual_objective(K, y, alpha)


@checked(K="n n", y=_both_classes, C=_FINITE_POSITIVE, tol=POSITIVE, max_steps=POSITIVE_COUNT)
def smo(
    K: Matrix, y: Vector, C: float, tol: float = 1e-9, max_steps: int = 200_000
) -> tuple[Vector, float]:
    """Return (alpha, offset) of the soft margin, by sequential minimal optimisation.

    It stops when no pair violates the KKT conditions by `tol`, in units of the score.
    """
    signed, (offset,) = _ascend_pairs(K, y, y * C, np.zeros(len(y)), [y != 0], tol, max_steps)
    return np.abs(signed), offset


@checked(
    K="n n",
    y=_both_classes,
    C=_FINITE_POSITIVE,
    size=POSITIVE_COUNT,
    tol=POSITIVE,
    max_steps=POSITIVE_COUNT,
)
def chunking(
    K: Matrix, y: Vector, C: float, size: int = 20, tol: float = 1e-9, max_steps: int = 200_000
) -> tuple[Vector, float]:
    """Return the same (alpha, offset) as `smo`, by solving a series of smaller duals.

    A point whose multiplier is 0 can be left out. So each round solves for the support vectors
    so far, and the `size` other points of each class that have the smallest margins.
    """
    signed, margins = np.zeros(len(y)), np.zeros(len(y))
    for _ in range(max_steps):
        chunk = signed != 0
        for sign in (-1, 1):
            idle = np.flatnonzero((signed == 0) & (y == sign))
            chunk[idle[margins[idle].argsort()[:size]]] = True
        block, labels = K[np.ix_(chunk, chunk)], y[chunk]
        signed[chunk], (offset,) = _ascend_pairs(
            block, labels, labels * C, signed[chunk], [labels != 0], tol, max_steps
        )
        margins = y * (K @ signed + offset)
        if (margins[~chunk] >= 1 - tol).all():
            return np.abs(signed), offset
    raise RuntimeError(f"chunking did not converge in {max_steps} rounds")


@checked(K="n n", y=_both_classes, tol=POSITIVE, max_steps=POSITIVE_COUNT)
def hard_margin(
    K: Matrix, y: Vector, tol: float = 1e-9, max_steps: int = 200_000
) -> tuple[Vector, float]:
    """Return (alpha, offset) of the widest margin with no slack. The classes must be separable."""
    from scipy.optimize import linprog

    # The dual of inseparable data is unbounded, so first ask whether any separator exists.
    design = y[:, None] * np.column_stack([K / (np.abs(K).max() or 1), np.ones(len(y))])
    if not linprog(np.zeros(len(y) + 1), -design, -np.ones(len(y)), bounds=(None, None)).success:
        raise ValueError("the classes are not separable with this kernel: use a soft margin")
    signed, (offset,) = _ascend_pairs(K, y, y * np.inf, np.zeros(len(y)), [y != 0], tol, max_steps)
    return np.abs(signed), offset


@checked(K="n n", y=_both_classes, nu=POSITIVE, tol=POSITIVE, max_steps=POSITIVE_COUNT)
def nu_svm(
    K: Matrix, y: Vector, nu: float, tol: float = 1e-9, max_steps: int = 200_000
) -> tuple[Vector, float, float]:
    """Return (alpha, offset, rho) of the nu-SVM: 0 <= alpha <= 1/n, alpha . y = 0, sum = nu.

    The edges of the margin have scores -rho and +rho. The share of points that violate the
    margin is at most nu, and the share of support vectors is at least nu.
    """
    classes = [y > 0, y < 0]
    limit = 2 * min(members.mean() for members in classes)
    if nu > limit:
        raise ValueError(f"nu must be at most twice the smaller class's share, {limit:.4g}")
    # Each class carries nu / 2, and steps within a class keep it so.
    start = y * np.minimum(nu / 2 / np.where(y > 0, *map(np.sum, classes)), 1 / len(y))
    signed, (plus, minus) = _ascend_pairs(K, 0 * y, y / len(y), start, classes, tol, max_steps)
    return np.abs(signed), (plus + minus) / 2, (minus - plus) / 2


@checked(y="n", predictions="n", epsilon=NON_NEGATIVE)
def epsilon_insensitive_loss(y: Vector, predictions: Vector, epsilon: float) -> Vector:
    """Return max(0, |y - prediction| - epsilon) for each point, (n,)."""
    return np.maximum(np.abs(y - predictions) - epsilon, 0)


@checked(
    K="n n", y="n", C=_FINITE_POSITIVE, epsilon=NON_NEGATIVE, tol=POSITIVE, max_steps=POSITIVE_COUNT
)
def svr(
    K: Matrix, y: Vector, C: float, epsilon: float, tol: float = 1e-9, max_steps: int = 200_000
) -> tuple[Vector, float]:
    """Return (a, offset) of support vector regression, f(x) = sum_i a[i] k(x_i, x) + offset.

    It minimises |theta|^2 / 2 + C * the summed epsilon-insensitive loss. Points strictly inside
    the tube of half-width epsilon have a[i] exactly 0.
    """
    # Every point has one multiplier for each side of the tube.
    n = len(y)
    targets, limits = np.concatenate([y - epsilon, y + epsilon]), np.repeat([C, -C], n)
    signed, (offset,) = _ascend_pairs(
        np.tile(K, (2, 2)), targets, limits, np.zeros(2 * n), [limits != 0], tol, max_steps
    )
    return signed[:n] + signed[n:], offset


@checked(
    K="n n", y="n", C=_FINITE_POSITIVE, nu=POSITIVE_FRACTION, tol=POSITIVE, max_steps=POSITIVE_COUNT
)
def nu_svr(
    K: Matrix, y: Vector, C: float, nu: float, tol: float = 1e-9, max_steps: int = 200_000
) -> tuple[Vector, float, float]:
    """Return (coefficients, offset, epsilon) of support vector regression that finds its own tube.

    At most a share `nu` of the points lie outside the tube, and at least that share are support
    vectors. C bounds each multiplier, as in `svr`, which gives the same fit at this epsilon.
    """
    # The multipliers of each side of the tube sum to C n nu / 2, and steps keep it so.
    n = len(y)
    limits = np.repeat([C, -C], n)
    sides = [limits > 0, limits < 0]
    signed, (upper, lower) = _ascend_pairs(
        np.tile(K, (2, 2)), np.tile(y, 2), limits, limits * nu / 2, sides, tol, max_steps
    )
    return signed[:n] + signed[n:], (upper + lower) / 2, (upper - lower) / 2


def _ascend_pairs(
    K: Matrix,
    targets: Vector,
    limits: Vector,
    start: Vector,
    groups: list[Vector],
    tol: float,
    max_steps: int,
) -> tuple[Vector, list[float]]:
    """Maximise targets . c - c K c / 2, with each c[i] between 0 and limits[i].

    A step moves weight between two members of one group (a mask), so every group keeps its
    starting sum. The pair is chosen by the second-order rule of Fan, Chen and Lin (2005).

    Returns:
        c, and the multiplier of each group's sum.
    """
    low, high = np.minimum(limits, 0), np.maximum(limits, 0)
    c, slope, diagonal = start.copy(), targets - K @ start, K.diagonal()
    for _ in range(max_steps):
        rising = [np.where(group & (c < high), slope, -np.inf) for group in groups]
        falling = [np.where(group & (c > low), slope, np.inf) for group in groups]
        violations = [up.max() - down.min() for up, down in zip(rising, falling, strict=True)]
        worst = violations.index(max(violations))
        if violations[worst] < tol:
            ends = [(up.max(), down.min()) for up, down in zip(rising, falling, strict=True)]
            return c, [float(np.mean([e for e in pair if np.isfinite(e)])) for pair in ends]
        i = rising[worst].argmax()
        gain = np.maximum(slope[i] - falling[worst], 0)
        curvature = np.maximum(diagonal[i] + diagonal - 2 * K[i], 1e-12)
        j = (gain**2 / curvature).argmax()
        room_i, room_j = high[i] - c[i], c[j] - low[j]
        step = min(gain[j] / curvature[j], room_i, room_j)
        # Land exactly on a limit, or rounding leaves a multiplier looking free.
        c[i] = high[i] if step == room_i else c[i] + step
        c[j] = low[j] if step == room_j else c[j] - step
        slope -= step * (K[i] - K[j])
    raise RuntimeError(f"SMO did not converge in {max_steps} steps: scale the data or raise tol")

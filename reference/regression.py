"""Linear regression: losses, least squares, ridge and lasso, exactly and by descent.

Points are rows, and no function adds a column of ones. The squared loss is half the squared
error, and a training objective is the *mean* loss plus a penalty on every entry of theta.
Bishop sums the losses instead, so his lambda is n times this one.
"""

from collections.abc import Callable

import numpy as np

from reference.arguments import (
    COUNT,
    NON_NEGATIVE,
    POSITIVE,
    POSITIVE_COUNT,
    Array,
    Index,
    Indices,
    Matrix,
    Rule,
    Vector,
    checked,
)

_DATA: dict[str, str | Rule] = {"X": "n d", "y": "n"}
_RIDGE: dict[str, str | Rule] = {**_DATA, "theta": "d", "lam": NON_NEGATIVE}


@checked(y="n", predictions="n")
def empirical_risk(y: Vector, predictions: Vector, loss: str = "squared") -> float:
    """Return the mean loss of the predictions.

    Args:
        y: (n,) true targets.
        predictions: (n,).
        loss: for an error z = y - prediction, "squared" is z^2 / 2, "absolute" is |z|, and
            "zero_one" is 0 if z is exactly 0 and 1 otherwise.
    """
    errors = y - predictions
    if loss == "squared":
        return (errors**2).mean() / 2
    if loss == "absolute":
        return np.abs(errors).mean()
    if loss == "zero_one":
        return (errors != 0).astype(errors.dtype).mean()
    raise ValueError(f"loss must be 'squared', 'absolute' or 'zero_one', not {loss!r}")


@checked(**_DATA)
def least_squares(X: Matrix, y: Vector) -> Vector:
    """Return the theta that minimises the squared error of the predictions X @ theta.

    Args:
        X: (n, d). No column of ones is added. In every checked case the columns are
            independent. (If they are not, the best choice is the shortest such theta.)
        y: (n,) targets.

    Returns:
        (d,).
    """
    return np.linalg.lstsq(X, y, rcond=None)[0]


@checked(X="n d", Y="n m")
def least_squares_outputs(X: Matrix, Y: Matrix) -> Matrix:
    """Return (d, m) weights for m outputs. The problem decouples: column j fits Y[:, j] alone."""
    return np.linalg.lstsq(X, Y, rcond=None)[0]


@checked(x="n", y="n")
def fit_line(x: Vector, y: Vector) -> tuple[float, float]:
    """Return the (intercept, slope) of the least-squares line."""
    if (x == x[0]).all():
        raise ValueError("a line needs at least two different inputs")
    centred = x - x.mean()
    slope = (centred @ y) / (centred @ centred)
    return y.mean() - slope * x.mean(), slope


@checked(**_DATA, theta="d", precision=POSITIVE)
def gaussian_nll(theta: Vector, X: Matrix, y: Vector, precision: float) -> float:
    """Return the mean of -ln p(y | x), when y is Gaussian with mean theta . x."""
    return precision * empirical_risk(y, X @ theta) + np.log(2 * np.pi / precision) / 2


@checked(**_DATA, theta="d")
def noise_precision(theta: Vector, X: Matrix, y: Vector) -> float:
    """Return the maximum-likelihood noise precision: 1 over the mean squared residual."""
    risk = empirical_risk(y, X @ theta)
    return 1 / (2 * risk) if risk else np.inf


@checked(**_RIDGE)
def ridge_objective(theta: Vector, X: Matrix, y: Vector, lam: float) -> float:
    """Return the mean of (y - theta . x)^2 / 2, plus (lam / 2) |theta|^2."""
    return empirical_risk(y, X @ theta) + lam * (theta @ theta) / 2


@checked(**_DATA, lam=NON_NEGATIVE)
def ridge(X: Matrix, y: Vector, lam: float) -> Vector:
    """Return the theta that minimises the mean of (y - theta . x)^2 / 2, plus (lam / 2) |theta|^2.

    Args:
        X: (n, d). No column of ones is added, and every entry of theta is penalised.
            When lam is positive, d may exceed n.
        y: (n,) targets.
        lam: 0 or more. Where it is 0, the checked columns are independent.

    Returns:
        (d,), the exact minimiser.
    """
    if lam == 0:
        return least_squares(X, y)
    n, d = X.shape
    return np.linalg.solve(X.T @ X + n * lam * np.eye(d), X.T @ y)


@checked(**_RIDGE)
def ridge_gradient(theta: Vector, X: Matrix, y: Vector, lam: float) -> Vector:
    """Return the gradient of: the mean of (y - theta . x)^2 / 2, plus (lam / 2) |theta|^2.

    Args:
        theta: (d,), where the gradient is taken.
        X: (n, d).
        y: (n,) targets.
        lam: 0 or more.

    Returns:
        (d,).
    """
    return X.T @ (X @ theta - y) / len(X) + lam * theta


@checked(**_RIDGE, rate=POSITIVE, steps=COUNT)
def gradient_descent(
    theta: Vector, X: Matrix, y: Vector, lam: float, rate: float, steps: int
) -> Matrix:
    """Return the path of gradient descent on the ridge objective.

    Args:
        theta: (d,), the starting point.
        X: (n, d).
        y: (n,) targets.
        lam: the strength of the ridge penalty.
        rate: the learning rate, the same for every step.
        steps: exactly how many steps to take, 0 or more.

    Returns:
        (steps + 1, d). Row 0 is the starting point, and row t is theta after t steps.
    """
    path = [theta]
    for _ in range(steps):
        theta = theta - rate * ridge_gradient(theta, X, y, lam)
        path.append(theta)
    return np.array(path)


@checked(**_RIDGE, rate=POSITIVE, order=Index("m", below="n"), batch_size=POSITIVE_COUNT)
def sgd_epoch(
    theta: Vector,
    X: Matrix,
    y: Vector,
    lam: float,
    rate: float,
    order: Indices,
    batch_size: int = 1,
) -> Vector:
    """Return theta after one epoch of stochastic gradient descent on the ridge objective.

    Cut `order` into consecutive batches, of which the last may be short. For each batch in turn,
    take one step along minus the ridge gradient of that batch: its mean loss, plus the penalty.

    Args:
        theta: (d,), the starting point.
        X: (n, d).
        y: (n,) targets.
        lam: the strength of the ridge penalty.
        rate: the learning rate.
        order: (n,) the row numbers, already shuffled.
        batch_size: the number of rows in a full batch.

    Returns:
        (d,).
    """
    for first in range(0, len(order), batch_size):
        batch = order[first : first + batch_size]
        theta = theta - rate * ridge_gradient(theta, X[batch], y[batch], lam)
    return theta


@checked(starts="m d", rate=POSITIVE, steps=COUNT)
def multi_start(
    objective: Callable[[Vector], float],
    gradient: Callable[[Vector], Vector],
    starts: Matrix,
    rate: float,
    steps: int,
) -> Vector:
    """Run gradient descent from each row of `starts`, and return the lowest end point."""
    ends = []
    with np.errstate(over="ignore", invalid="ignore"):
        for point in starts:
            for _ in range(steps):
                point = point - rate * gradient(point)
            ends.append(point)
        values = np.array([objective(end) for end in ends])
    if not np.isfinite(values).any():
        raise ValueError("every run diverged: lower the rate")
    return ends[np.where(np.isfinite(values), values, np.inf).argmin()]


@checked(threshold=NON_NEGATIVE)
def soft_threshold(z: Array | float, threshold: float) -> Array:
    """Move each entry of z towards 0 by `threshold`, stopping at 0.

    Args:
        z: a number, or an array of any shape.
        threshold: 0 or more.

    Returns:
        The same shape as z.
    """
    return np.sign(z) * np.maximum(np.abs(z) - threshold, 0)


@checked(**_DATA, lam=NON_NEGATIVE)
def lasso(X: Matrix, y: Vector, lam: float) -> Vector:
    """Return the theta that minimises the mean of (y - theta . x)^2 / 2, plus lam * sum |theta_j|.

    Use coordinate descent from theta = 0. Go on until a whole sweep moves no entry by 1e-9 or
    more; the checked cases need at most a few hundred sweeps.

    Args:
        X: (n, d). No column of ones is added, and the columns are not standardised.
            In the checked cases no column is all zeros, and the minimiser is unique.
        y: (n,) targets.
        lam: 0 or more.

    Returns:
        (d,).
    """
    gram, targets = X.T @ X / len(X), X.T @ y / len(X)
    theta = np.zeros(X.shape[1])
    for _ in range(100_000):
        before = theta.copy()
        for j in np.flatnonzero(gram.diagonal()):
            pull = targets[j] - gram[j] @ theta + gram[j, j] * theta[j]
            theta[j] = soft_threshold(pull, lam) / gram[j, j]
        if np.allclose(theta, before, rtol=1e-12, atol=1e-9):
            return theta
    raise ValueError("coordinate descent has not converged: the columns are nearly dependent")

"""Choosing among models: held-out data, cross-validation, early stopping, bias and variance."""

import itertools
import math

import numpy as np

from reference.arguments import (
    POSITIVE,
    POSITIVE_COUNT,
    UNIT_INTERVAL,
    Index,
    Indices,
    Matrix,
    Reals,
    Vector,
    checked,
)
from reference.regression import empirical_risk, least_squares, ridge, ridge_gradient


@checked(order=Index("n"), validation=UNIT_INTERVAL, test=UNIT_INTERVAL)
def split_rows(
    order: Indices, validation: float = 0.2, test: float = 0.2
) -> tuple[Indices, Indices, Indices]:
    """Cut shuffled row numbers into (training, validation, test), given the last two shares."""
    n_validation, n_test = round(validation * len(order)), round(test * len(order))
    n_training = len(order) - n_validation - n_test
    if n_training < 1:
        raise ValueError("these shares leave no rows for training")
    training, validating, testing = np.split(order, [n_training, n_training + n_validation])
    return training, validating, testing


@checked(X="n d", y="n", lams=Reals("m", low=0), k=POSITIVE_COUNT)
def cross_validate(X: Matrix, y: Vector, lams: Vector, k: int = 5) -> tuple[float, Vector]:
    """Choose the ridge penalty by k-fold cross-validation.

    Row i belongs to fold i % k; nothing is shuffled. For each fold, fit `ridge` to all the other
    rows, and take the mean of (y - prediction)^2 / 2 over the fold. A penalty's validation error
    is the plain mean of these k numbers, even if the folds differ in size.

    Args:
        X: (n, d).
        y: (n,) targets.
        lams: (m,) penalties to try, in no particular order.
        k: the number of folds, from 2 to n.

    Returns:
        (best, errors): the penalty with the lowest validation error, and the (m,) validation
        errors in the order of `lams`. In every checked case one penalty is strictly best.
    """
    if not 2 <= k <= len(X):
        raise ValueError(f"k must be between 2 and n = {len(X)}, not {k}")
    errors = np.zeros(len(lams))
    for fold in range(k):
        held = np.arange(len(X)) % k == fold
        for j, lam in enumerate(lams):
            theta = ridge(X[~held], y[~held], lam)
            errors[j] += empirical_risk(y[held], X[held] @ theta) / k
    return lams[errors.argmin()], errors


@checked(predictions="m n", truth="n", targets="r n")
def bias_variance(
    predictions: Matrix, truth: Vector, targets: Matrix
) -> tuple[float, float, float]:
    """Return the three parts of the expected squared error (the full square, with no half).

    Args:
        predictions: (m, n). Row i holds the predictions at n inputs of a model that was fitted
            to training set i.
        truth: (n,) the true conditional mean E[y | x] at each input.
        targets: (r, n) noisy targets, drawn r times at each input.

    Returns:
        (bias squared, variance, noise), each worked out at every input and then averaged over
        the inputs. The variance divides by m. The noise is the mean of (target - truth)^2.
    """
    average = predictions.mean(axis=0)
    return (
        ((average - truth) ** 2).mean(),
        ((predictions - average) ** 2).mean(),
        ((targets - truth) ** 2).mean(),
    )


@checked(
    X="n d",
    y="n",
    X_held="m d",
    y_held="m",
    rate=POSITIVE,
    patience=POSITIVE_COUNT,
    max_steps=POSITIVE_COUNT,
)
def early_stopping(
    X: Matrix,
    y: Vector,
    X_held: Matrix,
    y_held: Vector,
    rate: float,
    patience: int = 10,
    max_steps: int = 10_000,
) -> tuple[Vector, int]:
    """Descend on the squared loss from 0, until `patience` steps bring no better held-out risk.

    Returns:
        The theta with the lowest held-out risk, and the number of steps that led to it.
    """
    theta = np.zeros(X.shape[1])
    best, best_step, best_risk = theta, 0, empirical_risk(y_held, X_held @ theta)
    for step in range(1, max_steps + 1):
        theta = theta - rate * ridge_gradient(theta, X, y, 0)
        risk = empirical_risk(y_held, X_held @ theta)
        if risk < best_risk:
            best, best_step, best_risk = theta, step, risk
        elif step - best_step >= patience:
            break
    return best, best_step


@checked(X="n d", y="n", size=POSITIVE_COUNT)
def best_subset(X: Matrix, y: Vector, size: int) -> tuple[Indices, Vector]:
    """Try every set of `size` columns, and keep the one with the lowest training error.

    Returns:
        The chosen columns in rising order, and the (d,) weights, which are 0 elsewhere.
    """
    d = X.shape[1]
    if size > d:
        raise ValueError(f"size must be at most d = {d}, not {size}")
    if math.comb(d, size) > 1_000_000:
        raise ValueError(f"{math.comb(d, size)} subsets are too many to try")
    # With X = QR, every subset's error is that of fitting Q^T y with R, plus one constant.
    Q, R = np.linalg.qr(X)
    projected = Q.T @ y

    def error(columns: tuple[int, ...]) -> float:
        design = R[:, columns]
        return empirical_risk(projected, design @ least_squares(design, projected))

    chosen = np.array(min(itertools.combinations(range(d), size), key=error))
    theta = np.zeros(d)
    theta[chosen] = least_squares(X[:, chosen], y)
    return chosen, theta

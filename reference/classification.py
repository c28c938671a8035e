"""Linear classifiers: perceptron, logistic and softmax regression, Fisher and Gaussian models.

Points are rows, and no function adds a column of ones. Labels count from 0, except that the
perceptron takes -1 and +1. Losses are means over the points, and logarithms are natural.
"""

import inspect

import numpy as np

from reference.arguments import (
    BINARY,
    COUNT,
    NON_NEGATIVE,
    POSITIVE,
    POSITIVE_COUNT,
    SIGNS,
    Array,
    Index,
    Indices,
    Labels,
    Matrix,
    Reals,
    Rule,
    Vector,
    checked,
    independent_columns,
)
from reference.regression import least_squares_outputs

_LOGISTIC: dict[str, str | Rule] = {"X": "n d", "theta": "d", "y": BINARY, "lam": NON_NEGATIVE}
_SOFTMAX: dict[str, str | Rule] = {
    "X": "n d",
    "theta": "d k",
    "y": Index("n", below="k"),
    "lam": NON_NEGATIVE,
}


@checked(X="n d", y=SIGNS, max_epochs=COUNT)
def perceptron(X: Matrix, y: Vector, max_epochs: int = 100) -> tuple[Vector, int]:
    """Train a perceptron from theta = 0, visiting the rows in order in every epoch.

    A point is a mistake if y * (theta . x) <= 0. Each mistake adds y * x to theta at once.
    Stop after an epoch with no mistake, or after `max_epochs` epochs.

    Args:
        X: (n, d). No column of ones is added.
        y: (n,) labels, each -1 or +1.
        max_epochs: the most passes over the data. The classes need not be separable.

    Returns:
        (theta, updates): the final (d,) weights, and the total number of updates made.
    """
    theta = np.zeros_like(X[0])
    updates = 0
    signed_points = y[:, None] * X
    for _ in range(max_epochs):
        before = updates
        for point in signed_points:
            if point @ theta <= 0:
                theta = theta + point
                updates += 1
        if updates == before:
            break
    return theta, updates


@checked(theta="d", x="d", label=Labels("", (-1, 1)))
def perceptron_update(theta: Vector, x: Vector, label: int) -> Vector:
    """Return the weights after the perceptron has seen one point, labelled -1 or +1."""
    return theta + label * x if label * (theta @ x) <= 0 else theta


@checked(X="n d", theta="d")
def linear_predict(X: Matrix, theta: Vector, offset: float = 0) -> Indices:
    """Return (n,) labels: 1 where theta . x + offset is positive, and 0 elsewhere."""
    return (X @ theta + offset > 0).astype(int)


@checked(X="n d", theta="d")
def signed_distance(X: Matrix, theta: Vector, offset: float = 0) -> Vector:
    """Return each point's distance from theta . x + offset = 0, positive on theta's side."""
    if not theta.any():
        raise ValueError("theta is zero, so it defines no hyperplane")
    return (X @ theta + offset) / (theta @ theta) ** 0.5


def sigmoid(z: Array | float) -> Array:
    """Return 1 / (1 + exp(-z)), entry by entry.

    Args:
        z: a number, or an array of any shape. Entries may be as large as 1,000 of either sign.

    Returns:
        The same shape as z, with no NaN. Tiny values keep their relative accuracy:
        sigmoid(-50) is about 1.93e-22, not 0.
    """
    z = np.asarray(z, dtype=float)
    small = np.exp(-np.abs(z))
    return np.where(z >= 0, 1, small) / (1 + small)


@checked(**_LOGISTIC)
def logistic_loss(theta: Vector, X: Matrix, y: Vector, lam: float = 0.0) -> float:
    """Return the mean of ln(1 + exp(-(2y - 1) theta . x)), plus (lam / 2) |theta|^2.

    Args:
        theta: (d,). Every entry is penalised.
        X: (n, d). theta . x may be as large as 1,000 of either sign, and the loss stays finite.
        y: (n,) labels, each 0 or 1.
        lam: the strength of the penalty.
    """
    margins = (2 * y - 1) * (X @ theta)
    return np.logaddexp(0, -margins).mean() + lam / 2 * (theta @ theta)


@checked(**_LOGISTIC)
def logistic_gradient(theta: Vector, X: Matrix, y: Vector, lam: float = 0.0) -> Vector:
    """Return the gradient of `logistic_loss` with respect to theta.

    Args:
        theta: (d,). Every entry is penalised.
        X: (n, d).
        y: (n,) labels, each 0 or 1.
        lam: the strength of the penalty.

    Returns:
        (d,).
    """
    return X.T @ (sigmoid(X @ theta) - y) / len(X) + lam * theta


@checked(X=independent_columns, y=BINARY)
def logistic_irls(X: Matrix, y: Vector) -> Vector:
    """Return the theta that minimises the unpenalised logistic loss, by Newton's method (IRLS).

    Start from theta = 0, and go on until a step moves no score theta . x by 1e-8 or more.

    Args:
        X: (n, d), with independent columns. No column of ones is added.
        y: (n,) labels, each 0 or 1. In every checked case the classes overlap, so the minimum
            exists, and full Newton steps reach it in fewer than 30.

    Returns:
        (d,).
    """
    theta = np.zeros(X.shape[1])
    for _ in range(30):
        p = sigmoid(X @ theta)
        hessian = X.T @ ((p * (1 - p))[:, None] * X) / len(X)
        step = np.linalg.solve(hessian, logistic_gradient(theta, X, y))
        if np.abs(X @ step).max() < 1e-8:
            return theta - step
        # Far from the minimum, a full step can overshoot.
        ceiling = logistic_loss(theta, X, y) + 1e-12
        while logistic_loss(theta - step, X, y) > ceiling:
            step = step / 2
        theta = theta - step
    raise ValueError("the weights keep growing: a hyperplane separates the classes")


@checked(k=POSITIVE_COUNT, labels=Index("n"))
def one_hot(labels: Indices, k: int) -> Matrix:
    """Return the one-hot encoding of the labels.

    Args:
        labels: (n,) integers from 0 to k - 1. Some classes may never appear.
        k: the number of classes.

    Returns:
        (n, k) floats. Row i is 1 in column labels[i], and 0 elsewhere.
    """
    if labels.max() >= k:
        raise ValueError(f"labels holds {labels.max()}, but must stay below k = {k}")
    return (labels[:, None] == np.arange(k)).astype(float)


def softmax(z: Array) -> Array:
    """Return exp(z) / sum(exp(z)), along the last axis.

    Args:
        z: (k,) scores, or (n, k) with one row of scores for each point. Scores may be as large
            as 1,000 of either sign, and different rows may be of very different sizes.

    Returns:
        The same shape as z. Each row sums to 1.
    """
    z = np.asarray(z, dtype=float)
    weights = np.exp(z - z.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


@checked(**_SOFTMAX)
def softmax_loss(theta: Matrix, X: Matrix, y: Indices, lam: float = 0.0) -> float:
    """Return the mean of -ln p(y | x), plus (lam / 2) times the sum of theta's squared entries.

    Args:
        theta: (d, k). The class probabilities of x are softmax(x @ theta).
        X: (n, d). Scores may differ by 1,000, where p(y | x) rounds to 0 but the loss is finite.
        y: (n,) integer labels from 0 to k - 1.
        lam: the strength of the penalty, which covers all k columns.
    """
    scores = X @ theta
    scores = scores - scores.max(axis=1, keepdims=True)
    losses = np.log(np.exp(scores).sum(axis=1)) - scores[np.arange(len(X)), y]
    return losses.mean() + lam / 2 * (theta**2).sum()


@checked(**_SOFTMAX)
def softmax_gradient(theta: Matrix, X: Matrix, y: Indices, lam: float = 0.0) -> Matrix:
    """Return the gradient of `softmax_loss` with respect to theta.

    Args:
        theta: (d, k).
        X: (n, d).
        y: (n,) integer labels from 0 to k - 1. Some classes may never appear.
        lam: the strength of the penalty, which covers all k columns.

    Returns:
        (d, k).
    """
    errors = softmax(X @ theta) - one_hot(y, theta.shape[1])
    return X.T @ errors / len(X) + lam * theta


@checked(X="n d", y=Index("n"), k=POSITIVE_COUNT, lam=POSITIVE)
def fit_softmax(X: Matrix, y: Indices, k: int, lam: float) -> Matrix:
    """Return the (d, k) theta that minimises `softmax_loss`, for lam > 0, by L-BFGS."""
    from scipy.optimize import minimize

    # The gradient checks the same arguments, so the loss need not.
    loss = inspect.unwrap(softmax_loss)

    def loss_and_gradient(flat: "Vector") -> "tuple[float, Vector]":
        theta = flat.reshape(-1, k)
        gradient = softmax_gradient(theta, X, y, lam)
        return loss(theta, X, y, lam), gradient.ravel()

    start = np.zeros(X.shape[1] * k)
    options = {"gtol": 1e-9, "ftol": 1e-15}
    found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options)
    return found.x.reshape(-1, k)


@checked(theta="d k")
def zero_last_column(theta: Matrix) -> Matrix:
    """Return the softmax weights that give the same probabilities with a last column of zeros."""
    return theta - theta[:, -1:]


@checked(X="n d", y=Index("n"), k=POSITIVE_COUNT)
def least_squares_classifier(X: Matrix, y: Indices, k: int) -> Matrix:
    """Return the (d, k) weights that fit one-hot targets by least squares.

    Predict the class with the largest entry of x @ weights. The entries are not probabilities.
    """
    return least_squares_outputs(X, one_hot(y, k))


@checked(X="n d", y=Index("n"))
def class_statistics(X: Matrix, y: Indices) -> tuple[Matrix, Matrix]:
    """Return the class means (k, d) and the within-class scatter (d, d), a sum over all points."""
    if not np.bincount(y).all():
        raise ValueError("every class from 0 to the largest label needs at least one point")
    means = np.array([X[y == label].mean(axis=0) for label in range(y.max() + 1)])
    deviations = X - means[y]
    return means, deviations.T @ deviations


@checked(X="n d", y=BINARY)
def fisher_direction(X: Matrix, y: Vector) -> Vector:
    """Return a w that maximises Fisher's ratio, (w . (m_1 - m_0))^2 / (w S_W w).

    S_W is the within-class scatter: the sum, over all points, of (x - m)(x - m)^T, where m is
    the mean of the point's own class. It is invertible in every checked case.

    Args:
        X: (n, d).
        y: (n,) labels, each 0 or 1. Both classes appear, in unequal numbers.

    Returns:
        (d,), of any length, but signed so that class 1 has the larger projected mean.
    """
    if y.min() == y.max():
        raise ValueError("y must hold both classes")
    mean_0, mean_1 = X[y == 0].mean(axis=0), X[y == 1].mean(axis=0)
    deviations = X - np.where(y[:, None] == 1, mean_1, mean_0)
    return np.linalg.solve(deviations.T @ deviations, mean_1 - mean_0)


@checked(X="n d", w="d", y=BINARY)
def fisher_ratio(w: Vector, X: Matrix, y: Vector) -> float:
    """Return the squared gap between the projected class means, over the projected scatter."""
    if y.min() == y.max():
        raise ValueError("y must hold both classes")
    means, scatter = class_statistics(X, y)
    return (w @ (means[1] - means[0])) ** 2 / (w @ scatter @ w)


@checked(X="n d", y=Index("n"))
def fit_gaussian_classes(X: Matrix, y: Indices) -> tuple[Vector, Matrix, Matrix]:
    """Return the maximum-likelihood fit of Gaussian classes that share one covariance.

    Args:
        X: (n, d).
        y: (n,) integer labels. Every class from 0 to k - 1 appears, where k = max(y) + 1.

    Returns:
        (priors, means, cov): each class's share of the points (k,), its mean (k, d), and the
        within-class scatter divided by n, (d, d).
    """
    counts = np.bincount(y)
    if not counts.all():
        raise ValueError("every class from 0 to the largest label needs at least one point")
    means = one_hot(y, len(counts)).T @ X / counts[:, None]
    deviations = X - means[y]
    return counts / len(X), means, deviations.T @ deviations / len(X)


@checked(X="n d", priors=Reals("k", low=0), means="k d", cov="d d")
def gaussian_class_posterior(X: Matrix, priors: Vector, means: Matrix, cov: Matrix) -> Matrix:
    """Return p(class | x) by Bayes' rule, when class j is Gaussian with mean means[j].

    Args:
        X: (n, d). Some points are so far from every mean that all their densities round to 0.
        priors: (k,) positive class probabilities.
        means: (k, d).
        cov: (d, d), the positive definite covariance of every class.

    Returns:
        (n, k). Each row sums to 1.
    """
    weights = np.linalg.solve(cov, means.T)
    offsets = np.log(priors) - (means.T * weights).sum(axis=0) / 2
    return softmax(X @ weights + offsets)

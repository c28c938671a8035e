"""Generalised linear models with canonical links.

p(y | x) belongs to an exponential family, and the link g ties its *mean* to the score:
g(E[y | x]) = theta . x. The Gaussian family has variance 1, which does not affect theta.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reference.arguments import Matrix, Rule, Vector, checked, independent_columns, one_of
from reference.classification import sigmoid
from reference.libraries import on_first_use

gammaln = on_first_use("scipy.special:gammaln")
logit = on_first_use("scipy.special:logit")

Elementwise = Callable[[Vector], Vector]


@dataclass(frozen=True)
class Family:
    """ln p(y | score) = y * score - log_partition(score) + log_base(y).

    The mean and the variance of y are the first two derivatives of `log_partition`.
    """

    link: Elementwise
    mean: Elementwise
    variance: Elementwise
    log_partition: Elementwise
    log_base: Elementwise
    allows: Elementwise


FAMILIES = {
    "gaussian": Family(
        link=np.asarray,
        mean=np.asarray,
        variance=np.ones_like,
        log_partition=lambda score: score**2 / 2,
        log_base=lambda y: -(y**2 + np.log(2 * np.pi)) / 2,
        allows=np.isfinite,
    ),
    "bernoulli": Family(
        link=logit,
        mean=sigmoid,
        variance=lambda score: sigmoid(score) * sigmoid(-score),
        log_partition=lambda score: np.logaddexp(0, score),
        log_base=np.zeros_like,
        allows=lambda y: (y == 0) | (y == 1),
    ),
    "poisson": Family(
        link=np.log,
        mean=np.exp,
        variance=np.exp,
        log_partition=np.exp,
        log_base=lambda y: -gammaln(y + 1),
        allows=lambda y: (y >= 0) & (y == np.round(y)),
    ),
}

_DATA: dict[str, str | Rule] = {"X": "n d", "y": "n"}


@checked(X="n d", theta="d")
def glm_predict(theta: Vector, X: Matrix, family: str) -> Vector:
    """Return E[y | x] for each row, (n,)."""
    return _family(family).mean(X @ theta)


@checked(**_DATA, theta="d")
def glm_loss(theta: Vector, X: Matrix, y: Vector, family: str) -> float:
    """Return the mean of -ln p(y | x), with all its constants."""
    model, scores = _family(family, y), X @ theta
    return np.mean(model.log_partition(scores) - y * scores - model.log_base(y))


@checked(**_DATA, theta="d")
def glm_gradient(theta: Vector, X: Matrix, y: Vector, family: str) -> Vector:
    """Return the gradient of `glm_loss`. In every family it is the mean of x (E[y | x] - y)."""
    return X.T @ (_family(family, y).mean(X @ theta) - y) / len(X)


@checked(X=independent_columns, y="n")
def fit_glm(X: Matrix, y: Vector, family: str) -> Vector:
    """Return the maximum-likelihood theta (d,), by iteratively reweighted least squares.

    `family` is "gaussian", "bernoulli" or "poisson". The columns of X must be independent.
    """
    model = _family(family, y)

    def loss(theta: Vector) -> float:
        scores = X @ theta
        with np.errstate(over="ignore"):
            return np.mean(model.log_partition(scores) - y * scores)

    theta = np.zeros(X.shape[1])
    for _ in range(30):
        scores = X @ theta
        hessian = X.T @ (model.variance(scores)[:, None] * X)
        step = np.linalg.solve(hessian, X.T @ (y - model.mean(scores)))
        if np.abs(X @ step).max() < 1e-8 * max(1, np.abs(scores).max()):
            return theta + step
        # Far from the optimum a full step can overshoot, as it does for large counts.
        theta = damped_step(loss, theta, step)
    raise ValueError("the weights keep growing: the likelihood has no maximum on these data")


def damped_step(
    loss: Callable[[Vector], float], point: Vector, step: Vector, rounding: float = 1e-12
) -> Vector:
    """Return point + step, halving the step until the loss rises by no more than `rounding`.

    That allowance is relative to 1 + |loss|.
    """
    current = loss(point)
    while loss(point + step) > current + rounding * (1 + abs(current)):
        step = step / 2
    return point + step


def _family(name: str, y: Vector | None = None) -> Family:
    one_of(*FAMILIES)("family", name, {})
    if y is not None and not FAMILIES[name].allows(y).all():
        raise ValueError(f"y holds a value that the {name} family cannot produce")
    return FAMILIES[name]

"""Homework 11: the wrong implementations that are too long to stand beside their hints."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from reference import bayesian_optimisation as bo
from reference import gaussian_processes as gp
from reference.arguments import Indices, Matrix, Vector
from reference.kernels import rbf_gram
from reference.partitioned_gaussian import gaussian_conditional

REPEATS = "candidates evaluated twice"
NOISY = "a reading's spread for the function's"
STALE = "the best value never updated"
ALWAYS_EI = "the choice of acquisition ignored"
CENTRED = "the values centred"
POSITION = "a position among the remaining candidates"
SEARCH_FAULTS = {
    REPEATS: "Choose only among the candidates that have not been evaluated yet.",
    NOISY: "We want a large f, not a lucky reading: leave the noise out of the prediction.",
    STALE: "Improvement is measured from the best of all the values so far, the new ones too.",
    ALWAYS_EI: "`acquisition` names one of three rules.",
    CENTRED: "That is common in practice, but here the prior mean stays at zero.",
    POSITION: "Once candidates are removed, a position in the rest is not a row of `candidates`.",
}


def conditional_with_reduction(
    mean: Vector, cov: Matrix, observed: Indices, values: Vector, share: float
) -> tuple[Vector, Matrix]:
    centre, spread = gaussian_conditional(mean, cov, observed, values)
    prior = np.delete(np.delete(cov, observed, axis=0), observed, axis=1)
    return centre, prior - share * (prior - spread)


def lower_factor(K: Matrix, jitter: float) -> Matrix:
    return np.linalg.cholesky(K + jitter * np.eye(len(K)))


def predict_with_spread(
    spread: Callable[[Vector, float], Vector],
    X: Matrix,
    y: Vector,
    X_new: Matrix,
    width: float,
    noise_var: float,
    noisy: bool = False,
) -> tuple[Vector, Vector]:
    mean, sd = gp.gp_predict(X, y, X_new, width, noise_var)
    return mean, spread(sd, noise_var * noisy)


def predict_with_default_cross_width(
    X: Matrix, y: Vector, X_new: Matrix, width: float, noise_var: float, noisy: bool = False
) -> tuple[Vector, Vector]:
    K_cross = rbf_gram(X_new, X)
    weights = np.linalg.solve(rbf_gram(X, X, width) + noise_var * np.eye(len(X)), K_cross.T).T
    variances = np.maximum(1 - np.sum(weights * K_cross, axis=1), 0)
    return weights @ y, np.sqrt(variances + noise_var * noisy)


def evidence_with(
    K: Matrix, y: Vector, noise_var: float, complexity: float = 0.5, constant: float = 0.5
) -> float:
    C = K + noise_var * np.eye(len(y))
    misfit, log_det = y @ np.linalg.solve(C, y), np.linalg.slogdet(C)[1]
    return -misfit / 2 - complexity * log_det - constant * len(y) * np.log(2 * np.pi)


def evidence_from_determinant(K: Matrix, y: Vector, noise_var: float) -> float:
    determinant = np.linalg.det(K + noise_var * np.eye(len(y)))
    return evidence_with(K, y, noise_var, complexity=0) - np.log(determinant) / 2


def grid_scores(X: Matrix, y: Vector, widths: Vector, noise_vars: Vector) -> Matrix:
    grams = (rbf_gram(X, X, width) for width in widths)
    return np.array([[evidence_with(K, y, v) for v in noise_vars] for K in grams])


def choose_by(
    pick: Callable[[Matrix], Any], X: Matrix, y: Vector, widths: Vector, noise_vars: Vector
) -> tuple[float, float]:
    row, column = divmod(pick(grid_scores(X, y, widths, noise_vars)), len(noise_vars))
    return widths[row], noise_vars[column]


def best_on_diagonal(scores: Matrix) -> Any:
    return np.where(np.eye(*scores.shape), scores, -np.inf).argmax()


def improvement_with_bare_exponential(mean: Vector, sd: Vector, best: float) -> Vector:
    gain = (mean - best) * bo.probability_of_improvement(mean, sd, best)
    return gain + np.sqrt(2 * np.pi) * (bo.expected_improvement(mean, sd, best) - gain)


def search_steps(
    objective: Callable[[Vector], float],
    candidates: Matrix,
    first: Indices,
    steps: int,
    width: float,
    noise_var: float,
    acquisition: str = "ei",
    fault: str = "",
) -> Iterator[Vector]:
    """Yield every candidate's score at each step of a search with this fault, or with none."""
    tried = list(first)
    values = [objective(candidates[index]) for index in tried]
    for _ in range(steps):
        y = np.array(values) - (np.mean(values) if fault == CENTRED else 0)
        mean, sd = gp.gp_predict(candidates[tried], y, candidates, width, noise_var, fault == NOISY)
        best = y[: len(first)].max() if fault == STALE else y.max()
        if acquisition == "ei" or fault == ALWAYS_EI:
            scores = bo.expected_improvement(mean, sd, best)
        elif acquisition == "pi":
            scores = bo.probability_of_improvement(mean, sd, best)
        else:
            scores = bo.upper_confidence_bound(mean, sd)
        if fault != REPEATS:
            scores[tried] = -np.inf
        if fault == POSITION:
            scores = np.delete(scores, tried)
        yield scores
        tried.append(scores.argmax())
        values.append(objective(candidates[tried[-1]]))


def search(
    objective: Callable[[Vector], float],
    candidates: Matrix,
    first: Indices,
    *args: Any,
    **kwargs: Any,
) -> tuple[Indices, Vector]:
    steps = search_steps(objective, candidates, first, *args, **kwargs)
    tried = np.array([*first, *(scores.argmax() for scores in steps)])
    return tried, np.array([objective(point) for point in candidates[tried]])

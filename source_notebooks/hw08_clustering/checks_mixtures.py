"""The inputs, comparison and known mistakes of the Gaussian mixture exercises."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.special import softmax, xlogy

from autograder.authoring import Exercise, Mistake
from autograder.runtime.comparisons import Close, Parts
from reference import mixtures
from reference.arguments import Matrix, Vector
from reference.clustering import squared_distances
from reference.mixtures import (
    Fit,
    Mixture,
    bic,
    e_step,
    em,
    log_joint_density,
    m_step,
    mixture_log_likelihood,
)

Case = dict[str, Any]

# (n, d, k) all differ, so that a mixed-up axis shows.
SIZES = [(3, 1, 2), (4, 2, 3), (5, 3, 2), (6, 2, 1), (7, 1, 3), (8, 2, 4), (9, 4, 3), (12, 3, 5)]
SIZES += [(20, 5, 4), (50, 2, 6)]


def mixture_case(rng: Generator, n: int, d: int, k: int, spread: float = 1.5) -> Case:
    """Draw overlapping components of unequal weights: equal ones would hide a missing weight."""
    counts = rng.choice(np.arange(2, 12), k, replace=False)
    weights = (counts / counts.sum()).round(2)
    weights[0] += 1 - weights.sum()
    means = rng.normal(1, spread, (k, d)).round(1)
    variances = rng.choice([0.5, 0.7, 1.4, 1.8, 2.5, 3.0, 4.0], k, replace=False)
    X = mixtures.sample_mixture(weights, means, variances, n, rng)[0].round(1 if n < 10 else 3)
    return {"X": X, "weights": weights, "means": means, "variances": variances}


def near_points(rng: Generator) -> Iterator[Case]:
    return (mixture_case(rng, *size) for size in SIZES)


def near_and_far_points(rng: Generator) -> Iterator[Case]:
    yield from near_points(rng)
    for size in ((4, 2, 3), (6, 3, 2)):
        case = mixture_case(rng, *size)
        case["X"][1] += 90
        yield case


def soft_labels(rng: Generator) -> Iterator[Case]:
    def case(n: int, d: int, k: int) -> Case:
        resp = (1 + rng.multinomial(20 - k, rng.dirichlet(np.ones(k), n))) / 20
        return {"X": rng.normal(2, 3, (n, d)).round(1), "resp": resp}

    yield from (case(*size) for size in SIZES)
    yield case(7, 3, 2) | {"resp": np.eye(2)[rng.permutation([0, 0, 1, 1, 1, 1, 1])]}
    # Variances this small show anything that is added to them.
    small = case(10, 2, 3)
    yield small | {"X": small["X"] / 100}


def em_runs(rng: Generator) -> Iterator[Case]:
    def case(n: int, d: int, k: int, **steps: int) -> Case:
        while True:
            drawn: Case = mixture_case(rng, n, d, k) | steps
            drawn["means"] = (drawn["means"] + rng.normal(0, 1, (k, d))).round(1)
            try:
                weights, _, variances, history = em(**drawn)
            except ValueError:
                continue  # A component collapsed.
            moving = len(history) == 1 or history[-1] - history[-2] > 1e-4
            if moving and variances.min() > 0.1 and weights.min() > 0.03:
                return drawn

    yield case(4, 1, 2, steps=1)
    yield case(5, 2, 3, steps=0)
    yield case(6, 3, 1, steps=1)
    yield case(7, 3, 2, steps=1)
    yield case(8, 1, 2, steps=2)
    yield case(12, 2, 3, steps=2)
    yield case(15, 4, 2, steps=3)
    yield case(24, 2, 4, steps=4)
    yield case(30, 3, 2, steps=6)
    yield case(25, 1, 2)
    yield case(22, 1, 2, steps=23)


def normaliser(X: Matrix, variances: Vector) -> Vector:
    return X.shape[1] / 2 * np.log(2 * np.pi * variances)


def equal(weights: Vector) -> Vector:
    return np.full(len(weights), 1 / len(weights))


def log_of_densities(X: Matrix, *mixture: Any) -> Matrix:
    return np.log(np.exp(log_joint_density(X, *mixture)))


def soft_label_score(X: Matrix, weights: Vector, means: Matrix, variances: Vector) -> float:
    resp = e_step(X, weights, means, variances)
    return xlogy(resp, weights * resp).sum()


def q_after_e_step(X: Matrix, *mixture: Any) -> float:
    return mixtures.expected_log_likelihood(X, e_step(X, *mixture), *mixture)


def ratio_of_raw_densities(X: Matrix, *mixture: Any) -> Matrix:
    joint = np.exp(log_joint_density(X, *mixture))
    return joint / joint.sum(axis=1, keepdims=True)


def with_weights(weights_of: Callable[[Matrix], Any]) -> Callable[[Matrix, Matrix], Mixture]:
    return lambda X, resp: (weights_of(resp), *m_step(X, resp)[1:])


def with_variances(change: Callable[..., Any]) -> Callable[[Matrix, Matrix], Mixture]:
    def step(X: Matrix, resp: Matrix) -> Mixture:
        weights, means, variances = m_step(X, resp)
        return weights, means, change(X, resp, variances)

    return step


def small_sample_correction(X: Matrix, resp: Matrix, variances: Vector) -> Vector:
    counts = resp.sum(axis=0)
    return variances * counts / (counts - (resp**2).sum(axis=0) / counts)


def unweighted_spread(X: Matrix, resp: Matrix, variances: Vector) -> Vector:
    return squared_distances(X, m_step(X, resp)[1]).sum(axis=0) / (X.shape[1] * resp.sum(axis=0))


def em_with(
    score: Callable[..., float] = mixture_log_likelihood, keep_weights: bool = False
) -> Callable[..., Fit]:
    def run(X: Matrix, weights: Vector, means: Matrix, variances: Vector, steps: int = 20) -> Fit:
        history = [score(X, weights, means, variances)]
        for _ in range(steps):
            updated, means, variances = m_step(X, e_step(X, weights, means, variances))
            weights = weights if keep_weights else updated
            history.append(score(X, weights, means, variances))
        return weights, means, variances, np.array(history)

    return run


def em_with_history(change: Callable[[Vector], Vector]) -> Callable[..., Fit]:
    def run(*args: Any, **kwargs: Any) -> Fit:
        weights, means, variances, history = em(*args, **kwargs)
        return weights, means, variances, change(history)

    return run


def bic_with(
    loss: Callable[[float, int], float] = lambda nll, n: nll,
    free: Callable[[int, int], int] = mixtures.parameter_count,
) -> Callable[..., float]:
    def score(X: Matrix, weights: Vector, means: Matrix, variances: Vector) -> float:
        nll = -mixture_log_likelihood(X, weights, means, variances)
        return loss(nll, len(X)) + free(*means.shape) / 2 * np.log(len(X))

    return score


NO_WEIGHTS = "the mixing weights left out"
PRIOR = "A component's weight is its prior probability, and multiplies its density."
UNDERFLOW = "underflow"
STAY_IN_LOGS = (
    "Far from every mean, all the densities round to 0. Subtract each row's largest logarithm "
    "before you exponentiate."
)
NO_DENSITY = "a score made from the soft labels"
ROW_SUMS = (
    "Soft labels have lost the densities' size. The likelihood of a point is its row's sum "
    "before normalising."
)
Q_FOR_LIKELIHOOD = "the expected complete log-likelihood"
SUM_INSIDE = "That is Q, which the M-step maximises. In ln p(x), the sum is inside the logarithm."
DEVIATIONS = "variances read as standard deviations"
ALREADY_SQUARED = "`variances` already holds sigma squared."

EXERCISES = [
    Exercise(
        log_joint_density,
        inputs=near_and_far_points,
        points=2,
        mistakes=[
            Mistake(
                NO_WEIGHTS,
                lambda X, weights, *rest: log_joint_density(X, weights, *rest) - np.log(weights),
                PRIOR,
            ),
            Mistake(
                "the normaliser's exponent has the wrong sign",
                lambda X, weights, means, variances: (
                    log_joint_density(X, weights, means, variances) + 2 * normaliser(X, variances)
                ),
                "A wider Gaussian is lower, so its variance divides the density.",
            ),
            Mistake(
                "the one-dimensional normaliser",
                lambda X, weights, means, variances: (
                    np.log(weights / np.sqrt(2 * np.pi * variances))
                    - squared_distances(X, means) / (2 * variances)
                ),
                "Each of the d coordinates brings its own normalising factor.",
            ),
            Mistake(
                DEVIATIONS,
                lambda X, weights, means, variances: log_joint_density(
                    X, weights, means, variances**2
                ),
                ALREADY_SQUARED,
            ),
            Mistake(
                UNDERFLOW,
                log_of_densities,
                "Far from the mean, the density rounds to 0. Take its logarithm on paper instead.",
            ),
            Mistake(
                "multiplying by the variance",
                lambda X, weights, means, variances: (
                    np.log(weights)
                    - normaliser(X, variances)
                    - squared_distances(X, means) / 2 * variances
                ),
                "`a / 2 * v` multiplies by v. Put the whole denominator in brackets.",
            ),
        ],
    ),
    Exercise(
        mixture_log_likelihood,
        inputs=near_and_far_points,
        points=2,
        mistakes=[
            Mistake(NO_DENSITY, soft_label_score, ROW_SUMS),
            Mistake(Q_FOR_LIKELIHOOD, q_after_e_step, SUM_INSIDE),
            Mistake(
                UNDERFLOW,
                lambda *case: np.log(np.exp(log_joint_density(*case)).sum(axis=1)).sum(),
                STAY_IN_LOGS,
            ),
            Mistake(
                "a mean for a sum",
                lambda X, *mixture: mixture_log_likelihood(X, *mixture) / len(X),
                "Independent points multiply their probabilities, so their logarithms add.",
            ),
            Mistake(
                "the negative log-likelihood",
                lambda *case: -mixture_log_likelihood(*case),
                "This function is not a loss: a better fit gives a higher value.",
            ),
            Mistake(
                "the largest term not added back",
                lambda *case: (
                    mixture_log_likelihood(*case) - log_joint_density(*case).max(axis=1).sum()
                ),
                "What you take out of each row before exp must be added again after the logarithm.",
            ),
        ],
    ),
    Exercise(
        e_step,
        inputs=near_and_far_points,
        points=2,
        mistakes=[
            Mistake(NO_WEIGHTS, lambda X, weights, *rest: e_step(X, equal(weights), *rest), PRIOR),
            Mistake(UNDERFLOW, ratio_of_raw_densities, STAY_IN_LOGS),
            Mistake(
                "normalised over the points",
                lambda *case: softmax(log_joint_density(*case), axis=0),
                "Each point is shared out among the components. Check your axis.",
            ),
            Mistake(
                "the normalising constants dropped",
                lambda X, weights, means, variances: softmax(
                    np.log(weights) - squared_distances(X, means) / (2 * variances), axis=1
                ),
                "The constants depend on the variances, which differ, so they do not cancel.",
            ),
            Mistake(
                DEVIATIONS,
                lambda X, weights, means, variances: e_step(X, weights, means, variances**2),
                ALREADY_SQUARED,
            ),
            Mistake(
                "logarithms normalised as if they were densities",
                lambda *case: (
                    log_joint_density(*case) / log_joint_density(*case).sum(axis=1)[:, None]
                ),
                "Bayes' rule divides densities. In logarithms, subtract the row's log-sum-exp, "
                "and then exponentiate.",
            ),
        ],
    ),
    Exercise(
        m_step,
        inputs=soft_labels,
        points=3,
        compare=Parts(dict.fromkeys(("weights", "means", "variances"), Close())),
        mistakes=[
            Mistake(
                "soft labels for weights",
                with_weights(lambda resp: resp[:, -1] / len(resp)),
                "A component has one weight: its effective number of points, as a share of n.",
            ),
            Mistake(
                "weights that are never updated",
                with_weights(lambda resp: equal(resp[0])),
                "The weights come back as they began. Is the new value stored in the array that "
                "you return, or only under a local name?",
            ),
            Mistake(
                "counts for weights",
                with_weights(lambda resp: resp.sum(axis=0)),
                "The effective counts add up to n, and the weights to 1.",
            ),
            Mistake(
                "a small-sample correction",
                with_variances(small_sample_correction),
                "Maximum likelihood divides by the effective count itself. `np.cov` does not, "
                "unless told.",
            ),
            Mistake(
                "full covariances in a spherical model",
                with_variances(lambda X, resp, _: mixtures.full_m_step(X, resp)[2]),
                "A spherical component has one variance, shared by all its coordinates.",
            ),
            Mistake(
                "no division by d",
                with_variances(lambda X, resp, variances: variances * X.shape[1]),
                "A squared distance adds up d coordinates, and the variance is that of one.",
            ),
            Mistake(
                "standard deviations for variances",
                with_variances(lambda X, resp, variances: np.sqrt(variances)),
                "Return sigma squared.",
            ),
            Mistake(
                "squared distances not weighted",
                with_variances(unweighted_spread),
                "A point counts in a component's variance only as much as its soft label says.",
            ),
        ],
    ),
    Exercise(
        em,
        inputs=em_runs,
        points=2,
        keeps_arguments=True,
        compare=Parts(dict.fromkeys(("weights", "means", "variances", "history"), Close())),
        mistakes=[
            Mistake(
                "weights that are never updated",
                em_with(keep_weights=True),
                "The next E-step must see all three new parameters. Are the new weights left "
                "under another name?",
            ),
            Mistake(NO_DENSITY, em_with(soft_label_score), ROW_SUMS),
            Mistake(Q_FOR_LIKELIHOOD, em_with(q_after_e_step), SUM_INSIDE),
            Mistake(
                "the starting mixture not scored",
                em_with_history(lambda history: history[1:]),
                "The history begins before the first step.",
            ),
            Mistake(
                "the final mixture not scored",
                em_with_history(lambda history: history[:-1]),
                "The history ends after the last M-step.",
            ),
            Mistake(
                "each mixture scored before its update",
                em_with_history(lambda history: np.append(history[0], history[:-1])),
                "The history has its first entry twice. Score each step's mixture after the "
                "M-step.",
            ),
        ],
    ),
    Exercise(
        bic,
        inputs=near_points,
        points=1,
        mistakes=[
            Mistake(
                "the average loss for the total",
                bic_with(loss=lambda nll, n: nll / n),
                "With an average, the penalty would outweigh any amount of data.",
            ),
            Mistake(
                "the log-likelihood not negated",
                bic_with(loss=lambda nll, n: -nll),
                "Lower is better, so a better fit must lower the score.",
            ),
            Mistake(
                "every weight counted as free",
                bic_with(free=lambda k, d: k * (d + 2)),
                "The weights sum to 1, so the last is fixed by the others.",
            ),
            Mistake(
                "parameters counted for full covariances",
                bic_with(free=lambda k, d: mixtures.parameter_count(k, d, "full")),
                "A spherical component has just one variance.",
            ),
            Mistake(
                "twice the course's BIC",
                lambda *case: 2 * bic(*case),
                "Some libraries double it. Here the negative log-likelihood counts once.",
            ),
        ],
    ),
]

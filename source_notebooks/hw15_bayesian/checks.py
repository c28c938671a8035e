"""Homework 15: the comparison and known mistakes of each exercise."""

from functools import partial

import numpy as np

from autograder.authoring import Exercise, Mistake
from autograder.runtime.comparisons import Close, Parts
from reference import bayesian, density, rvm, svm
from reference.arguments import Matrix, Vector
from reference.bayesian import (
    equivalent_kernel,
    laplace_approximation,
    log_evidence,
    posterior_update,
    predictive,
    weight_posterior,
)
from reference.classification import sigmoid
from reference.density import gaussian_kde, knn_density, parzen_density

from . import inputs

Belief = tuple[Vector, Matrix]


def distances(queries: Matrix, X: Matrix, order: float = 2) -> Matrix:
    return np.linalg.norm(queries[:, None] - X, order, axis=2)


def window(inside: Matrix, X: Matrix, h: float) -> Vector:
    return inside.mean(axis=1) / h ** X.shape[1]


def faulty_knn(queries: Matrix, X: Matrix, k: int, *, fault: str) -> Vector:
    n, d = X.shape
    radii = np.sort(distances(queries, X))[:, k if fault == "next" else k - 1]
    unit = 2**d if fault == "cube" else density.unit_ball_volume(d)
    return k / (n * unit * radii ** (2 * d if fault == "squared" else d))


def posterior_precision(Phi: Matrix, y: Vector, alpha: float, beta: float) -> Belief:
    mean, cov = weight_posterior(Phi, y, alpha, beta)
    return mean, np.linalg.inv(cov)


def mean_without_beta(Phi: Matrix, y: Vector, alpha: float, beta: float) -> Belief:
    mean, cov = weight_posterior(Phi, y, alpha, beta)
    return mean / beta, cov


def alpha_everywhere(Phi: Matrix, y: Vector, alpha: float, beta: float) -> Belief:
    cov = np.linalg.inv(alpha + beta * Phi.T @ Phi)
    return beta * cov @ Phi.T @ y, cov


def update_by_inner_product(
    mean: Vector, cov: Matrix, phi: Vector, target: float, beta: float
) -> Belief:
    new = np.linalg.inv(np.linalg.inv(cov) + beta * (phi @ phi))
    return new @ (np.linalg.solve(cov, mean) + beta * phi * target), new


def update_without_old_precision(
    mean: Vector, cov: Matrix, phi: Vector, target: float, beta: float
) -> Belief:
    _, new = posterior_update(mean, cov, phi, target, beta)
    return new @ (mean + beta * phi * target), new


def update_with_new_precision(
    mean: Vector, cov: Matrix, phi: Vector, target: float, beta: float
) -> Belief:
    _, new = posterior_update(mean, cov, phi, target, beta)
    return mean + beta * target * new @ phi, new


def faulty_evidence(Phi: Matrix, y: Vector, alpha: float, beta: float, *, fault: str) -> float:
    mean, cov = weight_posterior(Phi, y, alpha, beta)
    log_det, miss = np.linalg.slogdet(cov)[1], np.linalg.norm(y - Phi @ mean)
    changes = {
        "constant": len(y) * np.log(2 * np.pi) / 2,
        "prior": alpha * (mean @ mean) / 2,
        "sign": -log_det,
        "norm": beta * (miss**2 - miss) / 2,
        "overflow": (np.log(np.linalg.det(cov)) - log_det) / 2,
    }
    return log_evidence(Phi, y, alpha, beta) + changes[fault]


def faulty_laplace(log_peak: float, hessian: Matrix, *, fault: str) -> tuple[Matrix, float]:
    cov, log_integral = laplace_approximation(log_peak, hessian)
    if fault == "determinant":
        log_integral -= np.linalg.slogdet(cov)[1]
    if fault == "root":
        log_integral += np.linalg.slogdet(cov)[1] / 2
    if fault == "dimension":
        log_integral -= (len(cov) - 1) * np.log(2 * np.pi) / 2
    return {"sign": -cov, "precision": -hessian}.get(fault, cov), log_integral


def faulty_logistic(
    Phi: Matrix, y: Vector, alpha: float, *, fault: str
) -> tuple[Vector, Matrix, float]:
    n, d = Phi.shape
    share = 1 / n if fault == "mean" else 1

    def precision(w: Vector) -> Matrix:
        p = sigmoid(Phi @ w)
        return alpha * np.eye(d) + share * (Phi.T * p * (1 - p)) @ Phi

    w = np.zeros(d)
    for _ in range(1 if fault == "one step" else 12):
        w = w + np.linalg.solve(precision(w), share * Phi.T @ (y - sigmoid(Phi @ w)) - alpha * w)
    log_peak = -share * np.logaddexp(0, (1 - 2 * y) * (Phi @ w)).sum()
    log_peak -= 0 if fault == "prior" else alpha * (w @ w) / 2
    log_peak += 0 if fault in ("prior", "constant") else d * np.log(alpha / (2 * np.pi)) / 2
    cov, evidence = laplace_approximation(log_peak, -precision(w))
    return w, -cov if fault == "sign" else cov, evidence


def faulty_rvm(
    Phi: Matrix, y: Vector, alphas: Vector, beta: float, *, fault: str
) -> tuple[Vector, float]:
    mean, cov = weight_posterior(Phi, y, alphas, beta)
    variances = 1 / np.linalg.inv(cov).diagonal() if fault == "diagonal" else cov.diagonal()
    determined = 1 - alphas * variances
    used = {"none used": 0, "all used": len(alphas)}.get(fault, determined.sum())
    updated = determined / (mean if fault == "unsquared" else mean**2)
    n = len(alphas) if fault == "weights" else len(y)
    error = np.sum((y - Phi @ mean) ** 2)
    return updated, (n - used) / (np.sqrt(error) if fault == "norm" else error)


DENSITY = Close(atol=1e-14)
BELIEF = Parts({"mean": Close(), "cov": Close()})
# Any sound stopping rule for Newton's method gets this close.
CONVERGED = Close(rtol=1e-5, atol=1e-5)
SQUARE_THE_NORM = "`np.linalg.norm` gives a length. The formula needs the sum of squared errors."
BETA_AS_VARIANCE = "beta taken for a variance"
BETA_IS_PRECISION = "beta is a precision: the variance of the noise is its reciprocal."

GIVEN = [density.unit_ball_volume, rvm.fit_rvm, svm.svr, svm._ascend_pairs]

EXERCISES = [
    Exercise(
        parzen_density,
        inputs=inputs.cubes,
        points=1,
        compare=DENSITY,
        mistakes=[
            Mistake(
                "the side taken for a radius",
                lambda queries, X, h: window(distances(queries, X, np.inf) <= h, X, h),
                "A cube of side h reaches only half of that from its centre.",
            ),
            Mistake(
                "a ball for a cube",
                lambda queries, X, h: window(distances(queries, X) <= h / 2, X, h),
                "A point is in the cube if it is close enough along every axis separately.",
            ),
            Mistake(
                "the surface left out",
                lambda queries, X, h: window(distances(queries, X, np.inf) < h / 2, X, h),
                "A point exactly on the surface of the cube counts.",
            ),
            Mistake(
                "a length for a volume",
                lambda queries, X, h: parzen_density(queries, X, h) * h ** (X.shape[1] - 1),
                "The volume of the cube depends on the number of dimensions.",
            ),
        ],
    ),
    Exercise(
        gaussian_kde,
        inputs=inputs.bandwidths,
        points=2,
        compare=DENSITY,
        mistakes=[
            Mistake(
                "h taken for a variance",
                lambda queries, X, h: gaussian_kde(queries, X, np.sqrt(h)),
                "h is a standard deviation.",
            ),
            Mistake(
                "the one-dimensional normaliser",
                lambda queries, X, h: (
                    gaussian_kde(queries, X, h) * (2 * np.pi * h**2) ** ((X.shape[1] - 1) / 2)
                ),
                "A Gaussian in d dimensions is a product of d one-dimensional ones.",
            ),
            Mistake(
                "a sum for a mean",
                lambda queries, X, h: len(X) * gaussian_kde(queries, X, h),
                "Each Gaussian integrates to 1, and so must the whole estimate.",
            ),
            Mistake(
                "multiplied by h² in the exponent",
                lambda queries, X, h: gaussian_kde(queries, X, 1 / h) / h ** (2 * X.shape[1]),
                "`a / 2 * h**2` multiplies by h². Put the whole denominator in brackets.",
            ),
        ],
    ),
    Exercise(
        knn_density,
        inputs=inputs.neighbourhoods,
        points=2,
        compare=DENSITY,
        mistakes=[
            Mistake(
                "one neighbour too far",
                partial(faulty_knn, fault="next"),
                "k counts from 1, but the sorted distances are indexed from 0.",
            ),
            Mistake(
                "a cube for a ball",
                partial(faulty_knn, fault="cube"),
                "The neighbourhood is a ball. `unit_ball_volume` gives its volume at radius 1.",
            ),
            Mistake(
                "a squared distance for the radius",
                partial(faulty_knn, fault="squared"),
                "Squared distances sort in the same order, but the volume needs the distance.",
            ),
        ],
    ),
    Exercise(
        weight_posterior,
        inputs=inputs.posteriors,
        points=2,
        compare=BELIEF,
        mistakes=[
            Mistake(
                "the precision returned",
                posterior_precision,
                "It is the precisions that add. The covariance is the inverse of their sum.",
            ),
            Mistake(
                "beta missing from the mean",
                mean_without_beta,
                "The noise precision weights the data in the mean too, not only in the covariance.",
            ),
            Mistake(
                BETA_AS_VARIANCE,
                lambda Phi, y, alpha, beta: weight_posterior(Phi, y, alpha, 1 / beta),
                BETA_IS_PRECISION,
            ),
            Mistake(
                "alpha added to every entry",
                alpha_everywhere,
                "The weights are independent in the prior, so its precision matrix is diagonal.",
            ),
        ],
    ),
    Exercise(
        posterior_update,
        inputs=inputs.updates,
        points=2,
        compare=BELIEF,
        mistakes=[
            Mistake(
                "the old mean forgotten",
                lambda mean, *rest: posterior_update(0 * mean, *rest),
                "The old posterior is the new prior, and its mean is no longer 0.",
            ),
            Mistake(
                "the old mean not weighted",
                update_without_old_precision,
                "Each source of information is weighted by its precision, the old belief included.",
            ),
            Mistake(
                "an inner product for an outer one",
                update_by_inner_product,
                "For a 1-D array, `phi @ phi.T` is one number. The precision gains a matrix.",
            ),
            Mistake(
                BETA_AS_VARIANCE,
                lambda mean, cov, phi, target, beta: posterior_update(
                    mean, cov, phi, target, 1 / beta
                ),
                BETA_IS_PRECISION,
            ),
            Mistake(
                "the old mean weighted by the new precision",
                update_with_new_precision,
                "The old mean is weighted by the precision from before this observation.",
            ),
        ],
    ),
    Exercise(
        predictive,
        inputs=lambda rng: inputs.only(inputs.problems(rng), "Phi", "mean", "cov", "beta"),
        points=2,
        compare=Parts({"means": Close(), "variances": Close()}),
        mistakes=[
            Mistake(
                "the noise left out",
                lambda Phi, mean, cov, beta: predictive(Phi, mean, cov, np.inf),
                "Even if the weights were known exactly, a new target would be uncertain.",
            ),
            Mistake(
                BETA_AS_VARIANCE,
                lambda Phi, mean, cov, beta: predictive(Phi, mean, cov, 1 / beta),
                BETA_IS_PRECISION,
            ),
            Mistake(
                "correlations between weights ignored",
                lambda Phi, mean, cov, beta: predictive(Phi, mean, np.diag(cov.diagonal()), beta),
                "The variance of a sum of weights needs the whole covariance, not its diagonal.",
            ),
            Mistake(
                "standard deviations for variances",
                lambda Phi, mean, *rest: (Phi @ mean, np.sqrt(predictive(Phi, mean, *rest)[1])),
                "The second value holds variances. Take no square root.",
            ),
            Mistake(
                "the whole covariance returned",
                lambda Phi, mean, cov, beta: (Phi @ mean, 1 / beta + Phi @ cov @ Phi.T),
                "Each point needs only its own variance, not its covariance with the others.",
            ),
        ],
    ),
    Exercise(
        equivalent_kernel,
        inputs=lambda rng: inputs.only(inputs.problems(rng), "Phi_new", "Phi", "alpha", "beta"),
        points=1,
        mistakes=[
            Mistake(
                "the factor beta left out",
                lambda *arguments: equivalent_kernel(*arguments) / arguments[-1],
                "Put the whole formula for the posterior mean into the prediction.",
            ),
            Mistake(
                "the covariance taken from the new points",
                lambda new, Phi, alpha, beta: equivalent_kernel(Phi, new, alpha, beta).T,
                "The posterior depends on the training points alone.",
            ),
            Mistake(
                "the prior covariance used",
                lambda new, Phi, alpha, beta: beta / alpha * new @ Phi.T,
                "The kernel is built from the covariance of the weights after seeing the data.",
            ),
            Mistake(
                "the precision for the covariance",
                lambda new, Phi, alpha, beta: (
                    beta * new @ (alpha * Phi.T + beta * Phi.T @ Phi @ Phi.T)
                ),
                "The formula gives the inverse of S. The kernel needs S itself.",
            ),
        ],
    ),
    Exercise(
        log_evidence,
        inputs=inputs.evidences,
        points=2,
        mistakes=[
            Mistake(
                "the constant dropped",
                partial(faulty_evidence, fault="constant"),
                "Each of the n Gaussian targets brings a factor with 2π in it.",
            ),
            Mistake(
                "the prior's penalty left out",
                partial(faulty_evidence, fault="prior"),
                "The best weights pay for their length as well as for their errors.",
            ),
            Mistake(
                "the determinant's sign flipped",
                partial(faulty_evidence, fault="sign"),
                "A narrower posterior lowers the evidence. Is your matrix the covariance?",
            ),
            Mistake(
                "a determinant out of range",
                partial(faulty_evidence, fault="overflow"),
                "The determinant is beyond a float, but its logarithm is not. See `slogdet`.",
            ),
            Mistake(
                "the residuals' norm not squared",
                partial(faulty_evidence, fault="norm"),
                SQUARE_THE_NORM,
            ),
        ],
    ),
    Exercise(
        laplace_approximation,
        inputs=inputs.peaks,
        points=2,
        compare=Parts({"cov": Close(), "log_integral": Close()}),
        mistakes=[
            Mistake(
                "the Hessian's sign kept",
                partial(faulty_laplace, fault="sign"),
                "ln f curves downwards at its mode, but a variance is positive.",
            ),
            Mistake(
                "the precision returned",
                partial(faulty_laplace, fault="precision"),
                "Sharp curvature means a narrow Gaussian, so the curvature is its precision.",
            ),
            Mistake(
                "the determinant's sign flipped",
                partial(faulty_laplace, fault="determinant"),
                "At the same height, a wider peak has the larger integral.",
            ),
            Mistake(
                "the one-dimensional constant",
                partial(faulty_laplace, fault="dimension"),
                "Each of the d dimensions brings its own factor with 2π in it.",
            ),
            Mistake(
                "the determinant's root left out",
                partial(faulty_laplace, fault="root"),
                "A width is the square root of a variance, so the log determinant is halved.",
            ),
        ],
    ),
    Exercise(
        bayesian.bayesian_logistic,
        inputs=inputs.labelled,
        points=3,
        compare=Parts({"mean": CONVERGED, "cov": CONVERGED, "log_evidence": CONVERGED}),
        mistakes=[
            Mistake(
                "a mean for a sum",
                partial(faulty_logistic, fault="mean"),
                "A likelihood is a product over the points, so its logarithm is not divided by n.",
            ),
            Mistake(
                "a single Newton step",
                partial(faulty_logistic, fault="one step"),
                "The log posterior is not quadratic, so one step does not reach the mode.",
            ),
            Mistake(
                "the prior left out of the evidence",
                partial(faulty_logistic, fault="prior"),
                "The evidence is the integral of the likelihood times the prior.",
            ),
            Mistake(
                "the prior not normalised",
                partial(faulty_logistic, fault="constant"),
                "The prior's constant does not move the mode, but it is part of the evidence.",
            ),
            Mistake(
                "the covariance negated",
                partial(faulty_logistic, fault="sign"),
                "A is already minus the Hessian of ln f. `laplace_approximation` takes the Hessian.",
            ),
        ],
    ),
    Exercise(
        bayesian.logistic_predictive,
        inputs=lambda rng: inputs.only(inputs.problems(rng), "Phi", "mean", "cov"),
        points=1,
        mistakes=[
            Mistake(
                "the mode plugged in",
                lambda Phi, mean, cov: sigmoid(Phi @ mean),
                "Doubt about the weights should pull the probability towards one half.",
            ),
            Mistake(
                "the square root left out",
                lambda Phi, mean, cov: sigmoid(
                    Phi @ mean / (1 + np.pi * np.diag(Phi @ cov @ Phi.T) / 8)
                ),
                "The score is divided by a standard deviation, not by a variance.",
            ),
            Mistake(
                "correlations between weights ignored",
                lambda Phi, mean, cov: bayesian.logistic_predictive(
                    Phi, mean, np.diag(cov.diagonal())
                ),
                "The variance of the score needs the whole covariance, not its diagonal.",
            ),
        ],
    ),
    Exercise(
        rvm.rvm_step,
        inputs=inputs.relevances,
        points=2,
        compare=Parts({"alphas": Close(), "beta": Close()}),
        mistakes=[
            Mistake(
                "the maximum-likelihood noise",
                partial(faulty_rvm, fault="none used"),
                "Some of the n degrees of freedom have been spent on the weights.",
            ),
            Mistake(
                "every weight counted in full",
                partial(faulty_rvm, fault="all used"),
                "A weight uses up a degree of freedom only as far as the data determine it.",
            ),
            Mistake(
                "the precision's diagonal inverted",
                partial(faulty_rvm, fault="diagonal"),
                "A weight's variance is on the diagonal of the whole inverse.",
            ),
            Mistake(
                "the mean not squared",
                partial(faulty_rvm, fault="unsquared"),
                "A precision is positive, whatever the sign of the weight.",
            ),
            Mistake(
                "the residuals' norm not squared",
                partial(faulty_rvm, fault="norm"),
                SQUARE_THE_NORM,
            ),
            Mistake(
                "weights counted for points",
                partial(faulty_rvm, fault="weights"),
                "The noise is estimated from the n targets, and n is the number of rows of Phi.",
            ),
        ],
    ),
]

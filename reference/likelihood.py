"""Maximum likelihood for bags of words and spherical Gaussians, and the classifiers it gives.

A document is a row of word counts. Logarithms are natural: likelihoods are in nats.
"""

import numpy as np

from reference.arguments import (
    NON_NEGATIVE,
    POSITIVE,
    POSITIVE_COUNT,
    Index,
    Indices,
    Matrix,
    Reals,
    Vector,
    checked,
    distribution,
)
from reference.libraries import on_first_use

gammaln = on_first_use("scipy.special:gammaln")
xlogy = on_first_use("scipy.special:xlogy")

_COUNTS = Reals("n W", low=0)


@checked(samples=Index("n"), n_values=POSITIVE_COUNT)
def empirical_distribution(samples: Indices, n_values: int) -> Vector:
    """Return the share of the samples that equals each of 0, 1, ..., n_values - 1."""
    if samples.max() >= n_values:
        raise ValueError(f"samples holds {samples.max()}, but must stay below {n_values}")
    return np.bincount(samples, minlength=n_values) / len(samples)


@checked(counts=Index("n W"), theta=distribution("W"))
def multinomial_log_pmf(counts: Matrix, theta: Vector) -> Vector:
    """Return ln p(counts | theta) for each row, (n,), counting every order of its words."""
    orders = gammaln(counts.sum(axis=1) + 1) - gammaln(counts + 1).sum(axis=1)
    return orders + xlogy(counts, theta).sum(axis=1)


@checked(counts=_COUNTS, theta=distribution("W"))
def multinomial_nll(counts: Matrix, theta: Vector) -> float:
    """Return the average negative log-likelihood of a word, in nats, over all the documents."""
    if not counts.any():
        raise ValueError("counts holds no words")
    return -xlogy(counts.sum(axis=0), theta).sum() / counts.sum()


@checked(counts=_COUNTS, smoothing=NON_NEGATIVE)
def multinomial_mle(counts: Matrix, smoothing: float = 0) -> Vector:
    """Return the word probabilities that make all the documents together most likely.

    Args:
        counts: (n, W). counts[i, w] is how often word w occurs in document i. Documents differ
            in length. In the checks at least one word occurs.
        smoothing: a number to add to each word's total count, once, before estimating.
            0 gives the maximum-likelihood estimate.

    Returns:
        (W,) probabilities that sum to 1.
    """
    totals = counts.sum(axis=0) + smoothing
    if not totals.any():
        raise ValueError("counts holds no words")
    return totals / totals.sum()


@checked(X="n d")
def spherical_gaussian_mle(X: Matrix) -> tuple[Vector, float]:
    """Return the maximum-likelihood mean and variance of the model N(mean, variance * I).

    Args:
        X: (n, d), one point a row.

    Returns:
        (mean, variance): a (d,) vector, and one number shared by all d coordinates.
    """
    mean = X.mean(axis=0)
    return mean, ((X - mean) ** 2).sum() / X.size


@checked(X="n d", mean="d", variance=POSITIVE)
def spherical_gaussian_nll(X: Matrix, mean: Vector, variance: float) -> float:
    """Return the average negative log-likelihood of the points under N(mean, variance * I).

    Args:
        X: (n, d), one point a row. A point may lie so far out that its density rounds to 0.
        mean: (d,).
        variance: the variance of each coordinate, positive.

    Returns:
        One number, in nats: averaged over the n points, with the normalising constant included.
    """
    n, d = X.shape
    return d / 2 * np.log(2 * np.pi * variance) + ((X - mean) ** 2).sum() / (2 * n * variance)


@checked(counts=_COUNTS, theta_pos=distribution("W"), theta_neg=distribution("W"))
def multinomial_log_ratio(counts: Matrix, theta_pos: Vector, theta_neg: Vector) -> Vector:
    """Return ln p(document | theta_pos) - ln p(document | theta_neg) for each document.

    Args:
        counts: (n, W). counts[i, w] is how often word w occurs in document i. A document may
            be so long that its likelihood rounds to 0.
        theta_pos: (W,) word probabilities of the positive class. In the checks none is 0.
        theta_neg: (W,) the same for the negative class.

    Returns:
        (n,) in nats, with no class prior. A positive entry favours the positive class.
    """
    positive = xlogy(counts, theta_pos).sum(axis=1)
    negative = xlogy(counts, theta_neg).sum(axis=1)
    if (np.isinf(positive) & np.isinf(negative)).any():
        raise ValueError("a document is impossible in both classes: smooth the estimates")
    return positive - negative


@checked(mean_pos="d", mean_neg="d", variance=POSITIVE)
def gaussian_ratio_classifier(
    mean_pos: Vector, mean_neg: Vector, variance: float
) -> tuple[Vector, float]:
    """Return the linear classifier that compares two spherical Gaussians of equal variance.

    Args:
        mean_pos: (d,) mean of the positive class.
        mean_neg: (d,) mean of the negative class.
        variance: the variance of each coordinate, in both classes.

    Returns:
        (theta, theta_0): a (d,) vector and a number, such that for every x
        ln p(x | positive) - ln p(x | negative) = x @ theta - theta_0. Note the minus sign.
    """
    theta = (mean_pos - mean_neg) / variance
    return theta, theta @ (mean_pos + mean_neg) / 2

"""Gaussian likelihoods of MA and ARMA models, and their maximisation.

The model is that of `reference.arma`, with Tsay's minus sign on theta. Logarithms are natural.
A conditional likelihood takes the shocks before the data to be 0; the exact one averages over them.
"""

from typing import NamedTuple

import numpy as np

from reference.arguments import COUNT, POSITIVE, Matrix, Vector, checked
from reference.arma import ar_mean, arma_autocovariance, ma_acf, ma_variance
from reference.libraries import on_first_use
from reference.time_series import durbin_levinson, sample_acf

cholesky_banded = on_first_use("scipy.linalg:cholesky_banded")
dtbtrs = on_first_use("scipy.linalg.lapack:dtbtrs")


class ArmaFit(NamedTuple):
    """Estimated parameters, and the log-likelihood that they reach."""

    phi0: float
    phi: Vector
    theta: Vector
    sigma2: float
    log_likelihood: float


@checked(theta="q?", series="n")
def ma_shocks(c0: float, theta: Vector, series: Vector) -> Vector:
    """Return the shocks that produced a series under an MA(q) model.

    The model is r[t] = c0 + a[t] - theta[0] a[t-1] - ... - theta[q-1] a[t-q], and every shock
    before time 0 counts as 0.

    Args:
        c0: the constant term.
        theta: (q,), lag 1 first. It may be empty.
        series: (n,), earliest first. n may be smaller than q.

    Returns:
        (n,), the shocks a[0], ..., a[n-1].
    """
    shocks = series - c0
    for t in range(len(shocks)):
        newest_first = shocks[:t][::-1][: len(theta)]
        shocks[t] += theta[:t] @ newest_first
    return shocks


@checked(theta="q?", sigma2=POSITIVE, series="n")
def ma_log_likelihood(c0: float, theta: Vector, sigma2: float, series: Vector) -> float:
    """Return the conditional log-likelihood of an MA(q) model with Gaussian shocks.

    It is the log-density of all n shocks that `ma_shocks` recovers, each N(0, sigma2).

    Args:
        c0: the constant term.
        theta: (q,), lag 1 first. It may be empty.
        sigma2: the variance of a shock, not its standard deviation.
        series: (n,), earliest first. n may be 1,000, where the density itself rounds to 0.

    Returns:
        The natural logarithm: a total, not a mean, with every constant kept.
    """
    shocks = ma_shocks(c0, theta, series)
    return -0.5 * np.sum(np.log(2 * np.pi * sigma2) + shocks**2 / sigma2)


@checked(phi="p?", theta="q?", series="n")
def arma_shocks(phi0: float, phi: Vector, theta: Vector, series: Vector) -> Vector:
    """Return the shocks a[p], ..., a[n-1], given the first p values and no earlier shocks."""
    if len(series) <= len(phi):
        raise ValueError("the series must be longer than phi")
    moving_average = np.convolve(series, [1, *-phi], mode="valid") - phi0
    bands = np.outer([1, *-theta], np.ones(len(moving_average)))
    return _forward_substitute(bands, moving_average)


@checked(sigma2=POSITIVE)
def conditional_log_likelihood(
    phi0: float, phi: Vector, theta: Vector, sigma2: float, series: Vector
) -> float:
    """Return ln p(series[p:] | series[:p]), with the shocks before time p taken to be 0."""
    return _log_density(arma_shocks(phi0, phi, theta, series), 0.0, sigma2)


@checked(phi="p?", theta="q?", sigma2=POSITIVE, series="n")
def exact_log_likelihood(
    phi0: float, phi: Vector, theta: Vector, sigma2: float, series: Vector
) -> float:
    """Return ln p(series) under a stationary ARMA model, in time linear in its length."""
    if len(series) <= len(phi):
        raise ValueError("the series must be longer than phi")
    return _log_density(*_whiten(series - ar_mean(phi0, phi), phi, theta), sigma2)


@checked(series="n", p=COUNT, q=COUNT)
def fit_arma(series: Vector, p: int, q: int, exact: bool = False) -> ArmaFit:
    """Fit a stationary and invertible ARMA(p, q) model by maximum likelihood; p = 0 gives MA(q).

    The search starts from the Yule-Walker AR(p) fit, and finds a local maximum of the
    conditional likelihood, or of the exact one if asked.
    """
    from scipy.optimize import least_squares

    if len(series) < 2 * p + q + 2:
        raise ValueError("fitting ARMA(p, q) needs at least 2p + q + 2 values")
    partials = durbin_levinson(sample_acf(series, p))[1][1:]
    centre, spread = series.mean(), series.std()

    def model(free: Vector) -> tuple[float, Vector, Vector]:
        return centre + spread * free[0], _stable(free[1 : p + 1]), _stable(free[p + 1 :])

    def whitened(free: Vector) -> tuple[Vector, float]:
        mean, phi, theta = model(free)
        if exact:
            return _whiten(series - mean, phi, theta)
        return arma_shocks(0, phi, theta, series - mean), 0.0

    def residuals(free: Vector) -> Vector:
        # With sigma2 at its best value, the likelihood falls as this sum of squares rises.
        shocks, log_scale = whitened(free)
        return shocks / spread * np.exp(log_scale / len(shocks))

    limits = np.array([np.inf] + [0.999] * (p + q))
    start = np.clip([0, *partials, *np.zeros(q)], -limits, limits)
    best = least_squares(residuals, start, bounds=(-limits, limits), ftol=1e-12).x
    mean, phi, theta = model(best)
    shocks, log_scale = whitened(best)
    sigma2 = np.mean(shocks**2)
    fitness = _log_density(shocks, log_scale, sigma2)
    return ArmaFit(mean * (1 - phi.sum()), phi, theta, sigma2, fitness)


def _stable(partials: Vector) -> Vector:
    """Return the AR coefficients with this partial ACF. Inside (-1, 1), they are stationary."""
    phi = partials[:0]
    for last in partials:
        phi = np.append(phi - last * phi[::-1], last)
    return phi


def _whiten(centred: Vector, phi: Vector, theta: Vector) -> tuple[Vector, float]:
    """Return uncorrelated shocks of variance sigma2, and ln det of the map from them to the data.

    Ansley's method: applying the AR filter from time p on leaves a banded covariance matrix.
    """
    n, p = len(centred), len(phi)
    width = max(p, len(theta))
    filtered = np.append(centred[:p], np.convolve(centred, [1, *-phi], mode="valid"))
    bands = np.outer(ma_variance(theta, 1) * ma_acf(theta, width), np.ones(n))
    gamma = arma_autocovariance(phi, theta, 1, width)
    for s in range(width + 1):
        bands[s, :p] = gamma[s] - phi @ gamma[np.abs(s - np.arange(1, p + 1))]
        bands[s, : max(p - s, 0)] = gamma[s]
    factor = cholesky_banded(bands, lower=True)
    return _forward_substitute(factor, filtered), np.log(factor[0]).sum()


def _forward_substitute(bands: Matrix, target: Vector) -> Vector:
    """Solve L x = target, where L is lower triangular and bands[s, t] = L[t + s, t]."""
    return dtbtrs(bands, target[:, None], uplo="L")[0][:, 0]


def _log_density(shocks: Vector, log_scale: float, sigma2: float) -> float:
    return -0.5 * np.sum(np.log(2 * np.pi * sigma2) + shocks**2 / sigma2) - log_scale

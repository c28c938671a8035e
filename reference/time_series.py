"""What a series says about itself: autocorrelations, AR fits by regression, and tests of them.

The conventions are those of Tsay, Analysis of Financial Time Series, chapter 2.
A series is a vector, earliest value first. Entry s of a correlogram belongs to lag s.
"""

import numpy as np

from reference.arguments import COUNT, POSITIVE_COUNT, Matrix, Scalar, Vector, checked, jointly
from reference.libraries import on_first_use

chdtrc = on_first_use("scipy.special:chdtrc")
fdtrc = on_first_use("scipy.special:fdtrc")

_LEVEL = Scalar("strictly between 0 and 1", lambda x: 0 < x < 1)


def _has_an_acf(series: Vector, max_lag: int) -> None:
    if max_lag >= len(series) or np.ptp(series) == 0:
        raise ValueError("the series must vary, and be longer than max_lag")


def _long_enough_to_fit(series: Vector, p: int) -> None:
    if len(series) < 2 * p + 2:
        raise ValueError("fitting AR(p) needs at least 2p + 2 values")


@checked(series="n", max_lag=COUNT)
@jointly(_has_an_acf)
def sample_acf(series: Vector, max_lag: int) -> Vector:
    """Return the sample autocorrelations at lags 0, 1, ..., max_lag.

    Subtract the mean of the whole series. At lag s, sum the n - s products of deviations that
    lie s steps apart, and divide by the sum of all n squared deviations.

    Args:
        series: (n,), earliest first. It is not constant.
        max_lag: from 0 to n - 1.

    Returns:
        (max_lag + 1,). Entry s belongs to lag s, so entry 0 is 1.
    """
    n = len(series)
    deviations = series - series.mean()
    sums = np.array([deviations[s:] @ deviations[: n - s] for s in range(max_lag + 1)])
    return sums / sums[0]


@checked(series="n", p=COUNT)
@jointly(_long_enough_to_fit)
def fit_ar(series: Vector, p: int) -> tuple[float, Vector, float]:
    """Fit r[t] = phi0 + phi[0] r[t-1] + ... + phi[p-1] r[t-p] + a[t] by least squares.

    There is one equation for each of t = p, ..., n - 1: the first p values are only predictors.

    Args:
        series: (n,), earliest first, with n at least 2p + 2.
        p: the order, 0 or more.

    Returns:
        (phi0, phi, sigma2). phi has shape (p,), with the coefficient of lag 1 first. sigma2 is
        the sum of the squared residuals divided by their number, n - p.
    """
    n = len(series)
    lagged = [series[p - lag : n - lag] for lag in range(1, p + 1)]
    design = np.column_stack([np.ones(n - p), *lagged])
    coefficients = np.linalg.lstsq(design, series[p:])[0]
    residuals = series[p:] - design @ coefficients
    return coefficients[0], coefficients[1:], np.mean(residuals**2)


@checked(series="n", max_lag=COUNT)
def partial_acf(series: Vector, max_lag: int) -> Vector:
    """Return the sample partial autocorrelations at lags 0, 1, ..., max_lag.

    The value at lag s is the last coefficient, that of r[t-s], in the least-squares AR(s) fit
    that `fit_ar` makes to the whole series.

    Args:
        series: (n,), earliest first, with n at least 2 max_lag + 2.
        max_lag: 0 or more.

    Returns:
        (max_lag + 1,). Entry s belongs to lag s, and entry 0 is 1.
    """
    last = [fit_ar(series, s)[1][-1] for s in range(1, max_lag + 1)]
    return np.array([1.0, *last])


@checked(acf="m")
def durbin_levinson(acf: Vector) -> tuple[Vector, Vector]:
    """Solve the Yule-Walker equations of every order up to p, from the ACF at lags 0 to p.

    Returns:
        (phi, pacf): the AR(p) coefficients (p,), and the partial ACF at lags 0 to p.
    """
    if acf[0] != 1:
        raise ValueError("acf must start with 1, at lag 0")
    phi, pacf = acf[:0], [acf[0]]
    for s in range(1, len(acf)):
        unexplained = 1 - phi @ acf[1:s]
        covariance = acf[s] - phi[::-1] @ acf[1:s]
        if abs(covariance) >= unexplained:
            raise ValueError(f"no stationary series with noise has this ACF up to lag {s}")
        pacf.append(covariance / unexplained)
        phi = np.append(phi - pacf[-1] * phi[::-1], pacf[-1])
    return phi, np.array(pacf)


@checked(series="n", max_lag=POSITIVE_COUNT, fitted=COUNT)
def ljung_box(series: Vector, max_lag: int, fitted: int = 0) -> tuple[float, float]:
    """Test whether a series is white noise, from its autocorrelations at lags 1 to max_lag.

    Args:
        series: (n,), a series or the residuals of a model.
        max_lag: how many lags to pool.
        fitted: for residuals, the number of AR and MA coefficients that were estimated.

    Returns:
        (Q, p-value). A small p-value says that the series is not white noise.
    """
    if fitted >= max_lag:
        raise ValueError("max_lag must exceed the number of fitted coefficients")
    n, lags = len(series), np.arange(1, max_lag + 1)
    Q = n * (n + 2) * np.sum(np.square(sample_acf(series, max_lag)[1:]) / (n - lags))
    return Q, chdtrc(max_lag - fitted, Q)


@checked(series="n", small=COUNT, large=POSITIVE_COUNT)
def partial_f_test(series: Vector, small: int, large: int) -> tuple[float, float]:
    """Test whether AR(large) fits better than AR(small), with both predicting series[large:].

    Returns:
        (F, p-value). A small p-value says that the extra lags matter.
    """
    if small >= large:
        raise ValueError("the larger order must exceed the smaller")
    full = fit_ar(series, large)[2]
    restricted = fit_ar(series[large - small :], small)[2]
    extra, spare = large - small, len(series) - 2 * large - 1
    F = max(restricted - full, 0.0) / extra / (full / spare)
    return F, fdtrc(extra, spare, F)


@checked(series="n", max_order=COUNT, level=_LEVEL)
def order_by_f_test(series: Vector, max_order: int, level: float = 0.05) -> int:
    """Return the highest AR order whose last lag passes the partial F-test, or 0 if none does."""
    orders = range(max_order, 0, -1)
    return next((p for p in orders if partial_f_test(series, p - 1, p)[1] < level), 0)


@checked(series="n", max_order=COUNT)
def order_criteria(series: Vector, max_order: int) -> Matrix:
    """Return Tsay's AIC (row 0) and BIC (row 1) for the AR orders 0 to max_order.

    Every order predicts the same m = n - max_order values. The criteria are ln sigma2 + 2p/m
    and ln sigma2 + p ln(m)/m, and the best order is the column with the lowest value.
    """
    _long_enough_to_fit(series, max_order)
    m, orders = len(series) - max_order, np.arange(max_order + 1)
    misfit = np.log([fit_ar(series[max_order - p :], p)[2] for p in range(max_order + 1)])
    return misfit + np.outer([2, np.log(m)], orders) / m

"""ARMA models with known parameters: simulation, stationarity, moments and forecasts.

The model is Tsay's, with a minus sign on every moving-average term:

    r[t] = phi0 + phi[0] r[t-1] + ... + phi[p-1] r[t-p]
                + a[t] - theta[0] a[t-1] - ... - theta[q-1] a[t-q]

The shocks a[t] are white noise with mean 0 and variance sigma2. statsmodels and R add the
moving-average terms instead, so their coefficients are -theta.
"""

import numpy as np

from reference.arguments import COUNT, POSITIVE, POSITIVE_COUNT, Array, Vector, checked, jointly


def _stationary(phi: Vector) -> None:
    if not is_stationary(phi):
        raise ValueError("only a stationary model has a constant mean, variance and ACF")


def _enough_values(phi: Vector, series: Vector) -> None:
    if len(series) < len(phi):
        raise ValueError("an AR(p) forecast needs at least p values")


def _enough_shocks(theta: Vector, shocks: Vector) -> None:
    if len(shocks) < len(theta):
        raise ValueError("an MA(q) forecast needs at least q shocks")


@checked(phi="p?", theta="q?", shocks="n")
def simulate_arma(phi0: float, phi: Vector, theta: Vector, shocks: Vector) -> Vector:
    """Return the series that an ARMA(p, q) model makes from the given shocks a[0], a[1], ...

        r[t] = phi0 + phi[0] r[t-1] + ... + phi[p-1] r[t-p]
                    + a[t] - theta[0] a[t-1] - ... - theta[q-1] a[t-q]

    Before time 0, every r and every a counts as 0.

    Args:
        phi0: the constant term.
        phi: (p,), lag 1 first. It may be empty.
        theta: (q,), lag 1 first. It may be empty.
        shocks: (n,), already scaled. n may be smaller than p or q.

    Returns:
        (n,), the values r[0], ..., r[n-1].
    """
    series = phi0 + np.convolve(shocks, [1, *-theta])[: len(shocks)]
    for t in range(len(series)):
        newest_first = series[:t][::-1][: len(phi)]
        series[t] += phi[:t] @ newest_first
    return series


@checked(phi="p?")
def characteristic_roots(phi: Vector) -> Array:
    """Return the complex roots of 1 - phi[0] z - ... - phi[p-1] z**p, nearest to 0 first."""
    roots = np.roots([*-phi[::-1].astype(float), 1]).astype(complex)
    return roots[np.argsort(np.abs(roots), kind="stable")]


@checked(phi="p?")
def is_stationary(phi: Vector) -> bool:
    """Return whether the AR model with these coefficients is weakly stationary.

    It is when every root of 1 - phi[0] z - ... - phi[p-1] z**p, real or complex, lies strictly
    outside the unit circle. To allow for rounding, a root whose modulus is within 1e-6 of 1
    counts as on the circle.

    Args:
        phi: (p,), lag 1 first. It may be empty, or hold zeros.

    Returns:
        True or False. With no roots at all, True.
    """
    roots = np.roots([*-phi[::-1], 1.0])
    return bool(np.all(np.abs(roots) > 1 + 1e-6))


def cycle_lengths(phi: Vector) -> Vector:
    """Return the period of the damped cycle that each complex pair of roots gives the ACF."""
    roots = characteristic_roots(phi)
    return 2 * np.pi / np.angle(roots[roots.imag > 0])


@checked(phi="p?")
@jointly(_stationary)
def ar_mean(phi0: float, phi: Vector) -> float:
    """Return the mean of the stationary model r[t] = phi0 + phi[0] r[t-1] + ... + a[t].

    Args:
        phi0: the constant term.
        phi: (p,), lag 1 first. It may be empty. Every checked model is stationary.
    """
    return phi0 / (1 - phi.sum())


@checked(phi="p?", max_lag=COUNT)
@jointly(_stationary)
def ar_acf(phi: Vector, max_lag: int) -> Vector:
    """Return the exact autocorrelations of a stationary AR(p) model at lags 0 to max_lag.

    They obey the Yule-Walker equations: rho[0] = 1, and for every s from 1 on,
    rho[s] = phi[0] rho[|s-1|] + ... + phi[p-1] rho[|s-p|].

    Args:
        phi: (p,), lag 1 first. It may be empty. Every checked model is stationary.
        max_lag: 0 or more. It may be smaller than p.

    Returns:
        (max_lag + 1,). Entry s belongs to lag s.
    """
    p = len(phi)
    equations = np.eye(p + 1)
    for s in range(1, p + 1):
        for lag, coefficient in enumerate(phi, start=1):
            equations[s, abs(s - lag)] -= coefficient
    rho = list(np.linalg.solve(equations, np.eye(p + 1)[0]))
    while len(rho) <= max_lag:
        rho.append(phi @ rho[: -p - 1 : -1])
    return np.array(rho[: max_lag + 1])


@checked(phi="p?", sigma2=POSITIVE)
def ar_variance(phi: Vector, sigma2: float) -> float:
    """Return Var(r[t]) for a stationary AR(p) model.

    Args:
        phi: (p,), lag 1 first. It may be empty. Every checked model is stationary.
        sigma2: the variance of a shock, not its standard deviation.
    """
    return sigma2 / (1 - phi @ ar_acf(phi, len(phi))[1:])


@checked(theta="q?", sigma2=POSITIVE)
def ma_variance(theta: Vector, sigma2: float) -> float:
    """Return Var(r[t]) for r[t] = c0 + a[t] - theta[0] a[t-1] - ... - theta[q-1] a[t-q].

    Args:
        theta: (q,), lag 1 first. It may be empty.
        sigma2: the variance of a shock, not its standard deviation.
    """
    return sigma2 * (1 + theta @ theta)


@checked(theta="q?", max_lag=COUNT)
def ma_acf(theta: Vector, max_lag: int) -> Vector:
    """Return the exact autocorrelations of an MA(q) model at lags 0 to max_lag.

    The model is r[t] = c0 + a[t] - theta[0] a[t-1] - ... - theta[q-1] a[t-q].

    Args:
        theta: (q,), lag 1 first. It may be empty.
        max_lag: 0 or more. It may be smaller or larger than q.

    Returns:
        (max_lag + 1,). Entry s belongs to lag s, so entry 0 is 1.
    """
    weights = np.array([1, *-theta])
    overlaps = [weights[s:] @ weights[: len(weights[s:])] for s in range(max_lag + 1)]
    return np.array(overlaps) / overlaps[0]


@checked(phi="p?", theta="q?", count=POSITIVE_COUNT)
def psi_weights(phi: Vector, theta: Vector, count: int) -> Vector:
    """Return the first weights of r[t] = mean + psi[0] a[t] + psi[1] a[t-1] + ...

    psi[j] is how much a shock of size 1 moves the series j steps later. The model is that of
    `simulate_arma`, with its minus signs on theta. It need not be stationary.

    Args:
        phi: (p,), lag 1 first. It may be empty.
        theta: (q,), lag 1 first. It may be empty.
        count: how many weights, at least 1.

    Returns:
        (count,), starting with psi[0] = 1.
    """
    impulse = np.zeros(count, dtype=phi.dtype)
    impulse[0] = 1
    return simulate_arma(0, phi, theta, impulse)


@checked(phi="p?", theta="q?", sigma2=POSITIVE, max_lag=COUNT)
def arma_autocovariance(phi: Vector, theta: Vector, sigma2: float, max_lag: int) -> Vector:
    """Return Cov(r[t], r[t-s]) of a stationary ARMA model for s = 0, ..., max_lag.

    The series is a moving average of a pure AR series, so its autocovariance is that of the AR
    series, smoothed by that of the moving average.
    """
    q = len(theta)
    both_sides = np.abs(np.arange(-q, max_lag + q + 1))
    autoregression = ar_variance(phi, sigma2) * ar_acf(phi, max_lag + q)
    smoother = ma_variance(theta, 1) * ma_acf(theta, q)[both_sides[: 2 * q + 1]]
    return np.convolve(autoregression[both_sides], smoother, mode="valid")


@checked(phi="p?", series="n", horizon=POSITIVE_COUNT)
@jointly(_enough_values)
def ar_forecast(phi0: float, phi: Vector, series: Vector, horizon: int) -> Vector:
    """Return the expected next values of r[t] = phi0 + phi[0] r[t-1] + ... + a[t].

    Args:
        phi0: the constant term.
        phi: (p,), lag 1 first. It may be empty, and need not be stationary.
        series: (n,), the values so far, earliest first. n is at least p.
        horizon: how many steps to look ahead, at least 1.

    Returns:
        (horizon,), the forecasts of r[n], r[n+1], ...
    """
    values = list(series)
    for _ in range(horizon):
        values.append(phi0 + phi @ values[: -len(phi) - 1 : -1])
    return np.array(values[len(series) :])


@checked(theta="q?", shocks="n", horizon=POSITIVE_COUNT)
@jointly(_enough_shocks)
def ma_forecast(c0: float, theta: Vector, shocks: Vector, horizon: int) -> Vector:
    """Return the expected next values of r[t] = c0 + a[t] - theta[0] a[t-1] - ...

    Args:
        c0: the constant term.
        theta: (q,), lag 1 first. It may be empty.
        shocks: (n,), the shocks a[0], ..., a[n-1] so far. n is at least q.
        horizon: how many steps to look ahead, at least 1. It may exceed q.

    Returns:
        (horizon,), the forecasts of r[n], r[n+1], ...
    """
    newest_first = shocks[::-1]
    return np.array([c0 - theta[h:] @ newest_first[: len(theta[h:])] for h in range(horizon)])


@checked(phi="p?", theta="q?", series="n", shocks="m", horizon=POSITIVE_COUNT)
def arma_forecast(
    phi0: float, phi: Vector, theta: Vector, series: Vector, shocks: Vector, horizon: int
) -> Vector:
    """Return the next `horizon` expected values. `series` and `shocks` end at the same time."""
    echoes = ma_forecast(0, theta, shocks, horizon)
    return ar_forecast(phi0, phi, series, horizon) + simulate_arma(0, phi, theta[:0], echoes)


@checked(phi="p?", theta="q?", sigma2=POSITIVE, horizon=POSITIVE_COUNT)
def forecast_variance(phi: Vector, theta: Vector, sigma2: float, horizon: int) -> Vector:
    """Return the variances of the forecast errors 1, 2, ..., horizon steps ahead.

    The model is that of `simulate_arma`. Its parameters and all past shocks count as known.

    Args:
        phi: (p,), lag 1 first. It may be empty, and need not be stationary.
        theta: (q,), lag 1 first. It may be empty.
        sigma2: the variance of a shock, not its standard deviation.
        horizon: at least 1.

    Returns:
        (horizon,). Entry 0 belongs to the forecast one step ahead.
    """
    return sigma2 * np.cumsum(psi_weights(phi, theta, horizon) ** 2)

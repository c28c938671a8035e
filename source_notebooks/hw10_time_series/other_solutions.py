"""Right solutions in another style, written from the stubs alone."""

import math
from typing import Any

import numpy as np
from scipy.linalg import solve_discrete_lyapunov
from scipy.signal import lfilter


def sample_acf(series: Any, max_lag: Any) -> Any:
    power = np.abs(np.fft.rfft(series - np.mean(series), 2 * len(series))) ** 2
    sums = np.fft.irfft(power)
    return list(sums[: max_lag + 1] / sums[0])


def simulate_arma(phi0: Any, phi: Any, theta: Any, shocks: Any) -> Any:
    drive = phi0 + np.convolve(shocks, np.r_[1, -theta])[: len(shocks)]
    return lfilter([1.0], np.r_[1, -phi], drive)


def companion(phi: Any) -> Any:
    # One spare row and column, so that an empty phi needs no case of its own.
    matrix = np.eye(len(phi) + 1, k=-1)
    matrix[0, :-1] = phi
    return matrix


def is_stationary(phi: Any) -> Any:
    return np.abs(np.linalg.eigvals(companion(phi))).max() < 1 / (1 + 1e-6)


def ar_mean(phi0: Any, phi: Any) -> Any:
    return phi0 / math.fsum([1, *-phi])


def state_covariance(phi: Any) -> Any:
    return solve_discrete_lyapunov(companion(phi), np.diag([1.0] + [0.0] * len(phi)))


def ar_acf(phi: Any, max_lag: Any) -> Any:
    cov = state_covariance(phi)
    return [
        (np.linalg.matrix_power(companion(phi), s) @ cov)[0, 0] / cov[0, 0]
        for s in range(max_lag + 1)
    ]


def ar_variance(phi: Any, sigma2: Any) -> Any:
    return sigma2 * state_covariance(phi)[0, 0]


def ma_variance(theta: Any, sigma2: Any) -> Any:
    return sigma2 * math.hypot(1, *theta) ** 2


def ma_acf(theta: Any, max_lag: Any) -> Any:
    w = [1, *-theta]
    return [
        sum(a * b for a, b in zip(w, w[s:], strict=False)) / ma_variance(theta, 1)
        for s in range(max_lag + 1)
    ]


def fit_ar(series: Any, p: Any) -> Any:
    design = np.array([[*series[t - p : t], 1.0] for t in range(p, len(series))])
    fit = np.linalg.solve(design.T @ design, design.T @ series[p:])
    return fit[-1], list(fit[:-1][::-1]), np.var(series[p:] - design @ fit)


def partial_acf(series: Any, max_lag: Any) -> Any:
    return [fit_ar(series, s)[1][-1] if s else 1 for s in range(max_lag + 1)]


def ma_shocks(c0: Any, theta: Any, series: Any) -> Any:
    return lfilter([1.0], np.r_[1, -theta], series - c0).tolist()


def ma_log_likelihood(c0: Any, theta: Any, sigma2: Any, series: Any) -> Any:
    return sum(
        -math.log(math.tau * sigma2) / 2 - a * a / (2 * sigma2)
        for a in ma_shocks(c0, theta, series)
    )


def ar_forecast(phi0: Any, phi: Any, series: Any, horizon: Any) -> Any:
    latest_first = list(series)[::-1]
    for _ in range(horizon):
        latest_first.insert(0, phi0 + sum(c * r for c, r in zip(phi, latest_first, strict=False)))
    return latest_first[:horizon][::-1]


def ma_forecast(c0: Any, theta: Any, shocks: Any, horizon: Any) -> Any:
    return simulate_arma(c0, np.array([]), theta, np.r_[shocks, np.zeros(horizon)])[-horizon:]


def psi_weights(phi: Any, theta: Any, count: Any) -> Any:
    psi = [1.0]
    for j in range(1, count):
        carried = sum(c * earlier for c, earlier in zip(phi, reversed(psi), strict=False))
        psi.append(carried - (theta[j - 1] if j <= len(theta) else 0))
    return psi


def forecast_variance(phi: Any, theta: Any, sigma2: Any, horizon: Any) -> Any:
    return [sigma2 * sum(w * w for w in psi_weights(phi, theta, h)) for h in range(1, horizon + 1)]

from fractions import Fraction

import numpy as np
import pytest
from scipy.signal import lfilter
from statsmodels.tsa.arima.model import ARIMA
from statsmodels.tsa.arima_process import ArmaProcess, arma2ma, arma_acf, arma_acovf

from reference import arma

MODELS = [
    ([], []),
    ([-0.7], []),
    ([], [0.5, -0.4]),
    ([0.9, -0.5], [0.3]),
    ([0.3, 0.0, -0.4], [-0.6, 0.2, 0.1, 0.2]),
]
each_model = pytest.mark.parametrize(("phi", "theta"), MODELS)


def polynomial(coefficients):
    return np.r_[1, -np.array(coefficients)]


@each_model
@pytest.mark.parametrize("n", [1, 2, 40])
def test_simulation_matches_a_linear_filter(phi, theta, n):
    shocks = np.random.default_rng(n).standard_normal(n)
    drift = lfilter([1], polynomial(phi), np.full(n, 1.5))
    expected = drift + lfilter(polynomial(theta), polynomial(phi), shocks)
    np.testing.assert_allclose(arma.simulate_arma(1.5, phi, theta, shocks), expected)


def test_stationarity_matches_statsmodels():
    rng = np.random.default_rng(0)
    models = [rng.uniform(-1, 1, rng.integers(1, 5)) for _ in range(100)]
    verdicts = [arma.is_stationary(phi) for phi in models]
    assert verdicts == [ArmaProcess(polynomial(phi)).isstationary for phi in models]
    assert 20 < sum(verdicts) < 80


@pytest.mark.parametrize("phi", [[1], [-1], [0.7, 0.3], [1, -1], [2, -1], [0, 0, 1]])
def test_a_root_on_the_circle_is_not_stationary(phi):
    assert not arma.is_stationary(phi)


def test_tsay_gnp_business_cycle():
    """Tsay, Analysis of Financial Time Series, 3rd edition, section 2.4."""
    phi = [0.348, 0.1793, -0.1423]
    roots = arma.characteristic_roots(phi)
    np.testing.assert_allclose(np.abs(roots), [1.913308, 1.913308, 1.920152], atol=0.002)
    assert roots[0].real == pytest.approx(1.590253, abs=0.002)
    np.testing.assert_allclose(arma.cycle_lengths(phi), [10.65638], atol=0.002)


@each_model
@pytest.mark.parametrize("max_lag", [0, 1, 7])
def test_moments_match_statsmodels(phi, theta, max_lag):
    ar, ma, lags = polynomial(phi), polynomial(theta), max_lag + 1
    for ours, theirs in [
        (arma.ar_acf(phi, max_lag), arma_acf(ar, [1], lags)),
        (arma.ma_acf(theta, max_lag), arma_acf([1], ma, lags)),
        (arma.ar_variance(phi, 2.5), arma_acovf(ar, [1], 1, 2.5)[0]),
        (arma.ma_variance(theta, 2.5), arma_acovf([1], ma, 1, 2.5)[0]),
        (arma.arma_autocovariance(phi, theta, 2.5, max_lag), arma_acovf(ar, ma, lags, 2.5)),
        (arma.psi_weights(phi, theta, lags), arma2ma(ar, ma, lags)),
    ]:
        np.testing.assert_allclose(ours, theirs, atol=1e-12, strict=True)


@each_model
def test_forecasts_match_statsmodels(phi, theta):
    # Long enough for the Kalman filter to forget that it never saw the first shocks.
    shocks = np.random.default_rng(1).standard_normal(600)
    series = arma.simulate_arma(1.5, phi, theta, shocks)
    model = ARIMA(series, order=(len(phi), 0, len(theta)))
    parameters = [arma.ar_mean(1.5, phi), *phi, *polynomial(theta)[1:], 2.5]
    oracle = model.filter(parameters, cov_type="none").get_forecast(6)
    forecasts = [arma.arma_forecast(1.5, phi, theta, series, shocks, 6)]
    if not theta:
        forecasts.append(arma.ar_forecast(1.5, phi, series, 6))
    if not phi:
        forecasts.append(arma.ma_forecast(1.5, theta, shocks, 6))
    for forecast in forecasts:
        np.testing.assert_allclose(forecast, oracle.predicted_mean, atol=1e-7)
    np.testing.assert_allclose(arma.forecast_variance(phi, theta, 2.5, 6), oracle.var_pred_mean)


@each_model
def test_distant_forecasts_know_only_the_mean_and_variance(phi, theta):
    far = arma.arma_forecast(1.5, phi, theta, [4, -2, 7], [1, 2, -1, 3], 300)[-1]
    assert far == pytest.approx(arma.ar_mean(1.5, phi))
    variance = arma.arma_autocovariance(phi, theta, 2, 0)[0]
    assert arma.forecast_variance(phi, theta, 2, 300)[-1] == pytest.approx(variance)


def test_fractions_stay_exact():
    weights, none = np.array([Fraction(1, 2), Fraction(2, 5)]), np.array([], dtype=object)
    assert arma.ma_variance(weights, 1) == Fraction(141, 100)
    assert list(arma.ma_acf(weights, 3)) == [1, Fraction(-10, 47), Fraction(-40, 141), 0]
    assert arma.ar_mean(Fraction(1, 3), weights) == Fraction(10, 3)
    assert arma.forecast_variance(weights, none, 1, 3)[-1] == Fraction(669, 400)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (arma.ar_mean, (1, [1.0]), "stationary"),
        (arma.ar_acf, ([0.8, 0.5], 3), "stationary"),
        (arma.ar_variance, ([0.5], 0), "positive"),
        (arma.ma_acf, ([0.5], -1), "whole number"),
        (arma.ar_forecast, (0, [0.5, 0.2], [1.0], 2), "at least p"),
        (arma.ma_forecast, (0, [0.5, 0.2], [1.0], 2), "at least q"),
        (arma.simulate_arma, (0, 0.5, [], [1.0]), "shape"),
    ],
)
def test_bad_arguments(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)

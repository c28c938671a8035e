import numpy as np
import pytest
from scipy.linalg import toeplitz
from scipy.stats import multivariate_normal
from statsmodels.tsa.ar_model import AutoReg
from statsmodels.tsa.arima.model import ARIMA

from reference import arma_likelihood
from reference.arma import ar_mean, simulate_arma

SHOCKS = np.random.default_rng(0).standard_normal(150)


@pytest.mark.parametrize("n", [1, 2, 30])
def test_ma_shocks_undo_the_simulation(n):
    theta = [0.5, -0.3, 0.2]
    series = simulate_arma(2, [], theta, SHOCKS[:n])
    np.testing.assert_allclose(arma_likelihood.ma_shocks(2, theta, series), SHOCKS[:n])
    np.testing.assert_allclose(arma_likelihood.arma_shocks(2, [], theta, series), SHOCKS[:n])


def test_arma_shocks_undo_the_simulation():
    shocks = np.r_[0, 0, SHOCKS]
    series = simulate_arma(2, [0.9, -0.5], [0.4], shocks)
    np.testing.assert_allclose(arma_likelihood.arma_shocks(2, [0.9, -0.5], [0.4], series), SHOCKS)


def test_the_conditional_ma_likelihood_is_a_multivariate_gaussian():
    series, theta = SHOCKS[:6], [0.5, -0.3]
    mixing = np.tril(toeplitz([1, -0.5, 0.3, 0, 0, 0]))
    expected = multivariate_normal(np.full(6, 2), 1.7 * mixing @ mixing.T).logpdf(series)
    assert arma_likelihood.ma_log_likelihood(2, theta, 1.7, series) == pytest.approx(expected)
    general = arma_likelihood.conditional_log_likelihood(2, [], theta, 1.7, series)
    assert general == pytest.approx(expected)


@pytest.mark.parametrize(
    ("phi", "theta"),
    [
        ([], []),
        ([], [0.6]),
        ([0.9, -0.5], []),
        ([0.3, 0.1, -0.4], [0.5]),
        ([0.5], [0.2, -0.3, 0.1]),
    ],
)
def test_the_exact_likelihood_matches_statsmodels(phi, theta):
    series = SHOCKS[:25]
    parameters = np.r_[ar_mean(0.4, phi), phi, -np.array(theta), 1.7]
    expected = ARIMA(series, order=(len(phi), 0, len(theta))).loglike(parameters)
    ours = arma_likelihood.exact_log_likelihood(0.4, phi, theta, 1.7, series)
    assert ours == pytest.approx(expected)


@pytest.mark.parametrize(("phi", "theta"), [([], [0.6]), ([0.7], [-0.4])])
def test_the_exact_fit_matches_statsmodels_with_theta_negated(phi, theta):
    series = simulate_arma(2, phi, theta, SHOCKS)[20:]
    fit = arma_likelihood.fit_arma(series, len(phi), len(theta), exact=True)
    oracle = ARIMA(series, order=(len(phi), 0, len(theta))).fit(cov_type="none")
    ours = [ar_mean(fit.phi0, fit.phi), *fit.phi, *-fit.theta, fit.sigma2]
    np.testing.assert_allclose(ours, oracle.params, atol=1e-3)
    assert fit.log_likelihood == pytest.approx(oracle.llf)


def test_the_conditional_ar_fit_is_the_regression():
    series = simulate_arma(2, [0.9, -0.5], [], SHOCKS)
    fit, oracle = arma_likelihood.fit_arma(series, 2, 0), AutoReg(series, 2).fit()
    np.testing.assert_allclose([fit.phi0, *fit.phi], oracle.params, atol=1e-5)
    assert fit.log_likelihood == pytest.approx(oracle.llf)


def test_no_nearby_model_beats_the_conditional_ma_fit():
    series = simulate_arma(2, [], [0.5, -0.3], SHOCKS)
    fit = arma_likelihood.fit_arma(series, 0, 2)
    for step in 0.01 * np.r_[np.eye(4), -np.eye(4)]:
        c0, *theta, sigma2 = np.r_[fit.phi0, fit.theta, fit.sigma2] + step
        assert arma_likelihood.ma_log_likelihood(c0, theta, sigma2, series) < fit.log_likelihood


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (arma_likelihood.ma_log_likelihood, (0, [0.5], -1, [1, 2]), "positive"),
        (arma_likelihood.arma_shocks, (0, [0.5], [], [1]), "longer than phi"),
        (arma_likelihood.exact_log_likelihood, (0, [1.2], [], 1, [1, 2]), "stationary"),
        (arma_likelihood.fit_arma, ([1, 3, 2], 1, 1), "at least"),
    ],
)
def test_bad_arguments(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)

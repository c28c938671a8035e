from fractions import Fraction

import numpy as np
import pytest
from statsmodels.api import OLS
from statsmodels.stats.diagnostic import acorr_ljungbox
from statsmodels.tsa.ar_model import AutoReg
from statsmodels.tsa.arima_process import arma_generate_sample
from statsmodels.tsa.stattools import acf, levinson_durbin, pacf

from reference import time_series


@pytest.fixture(params=range(3))
def series(request):
    rng = np.random.default_rng(request.param)
    return 3 + arma_generate_sample([1, -0.9, 0.5], [1], 300, distrvs=rng.standard_normal)


def test_sample_acf_matches_statsmodels(series):
    np.testing.assert_allclose(time_series.sample_acf(series, 20), acf(series, nlags=20))


def test_sample_acf_is_exact_on_fractions():
    ramp = np.array([Fraction(k) for k in range(1, 6)])
    assert list(time_series.sample_acf(ramp, 2)) == [1, Fraction(2, 5), Fraction(-1, 10)]


def test_all_the_sample_autocorrelations_sum_to_minus_a_half(series):
    assert time_series.sample_acf(series, len(series) - 1)[1:].sum() == pytest.approx(-0.5)


@pytest.mark.parametrize("p", [0, 1, 4])
def test_fit_ar_matches_statsmodels(series, p):
    phi0, phi, sigma2 = time_series.fit_ar(series, p)
    oracle = AutoReg(series, p).fit()
    np.testing.assert_allclose([phi0, *phi, sigma2], [*oracle.params, oracle.sigma2])


def test_partial_acf_matches_statsmodels(series):
    np.testing.assert_allclose(time_series.partial_acf(series, 6), pacf(series, 6, method="ols"))


def test_durbin_levinson_matches_statsmodels(series):
    phi, partials = time_series.durbin_levinson(acf(series, nlags=5))
    _, expected_phi, expected_partials, *_ = levinson_durbin(series, nlags=5)
    np.testing.assert_allclose(phi, expected_phi)
    np.testing.assert_allclose(partials, expected_partials)


def test_ljung_box_matches_statsmodels():
    noise = np.random.default_rng(0).standard_normal(80)
    expected = acorr_ljungbox(noise, lags=[8], model_df=2).iloc[0]
    np.testing.assert_allclose(time_series.ljung_box(noise, 8, fitted=2), expected)


def regression(series, p, skipped):
    rows = [[1, *series[t - p : t]] for t in range(skipped, len(series))]
    return OLS(series[skipped:], np.array(rows)).fit()


def test_partial_f_test_matches_statsmodels(series):
    expected = regression(series, 5, 5).compare_f_test(regression(series, 2, 5))
    np.testing.assert_allclose(time_series.partial_f_test(series, 2, 5), expected[:2])


def test_order_criteria_differ_from_statsmodels_by_scale_and_shift(series):
    fits = [regression(series, p, 4) for p in range(5)]
    expected = np.array([[fit.aic for fit in fits], [fit.bic for fit in fits]]) / (len(series) - 4)
    np.testing.assert_allclose(np.diff(time_series.order_criteria(series, 4)), np.diff(expected))


def test_the_true_order_is_found(series):
    assert time_series.order_by_f_test(series, 6, level=0.001) == 2
    assert time_series.order_criteria(series, 6)[1].argmin() == 2
    noise = np.random.default_rng(0).standard_normal(200)
    assert time_series.order_by_f_test(noise, 4, level=0.001) == 0


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (time_series.sample_acf, ([2, 2, 2], 1), "must vary"),
        (time_series.sample_acf, ([1, 2, 3], 3), "longer than max_lag"),
        (time_series.sample_acf, ([[1, 2], [3, 4]], 1), "shape"),
        (time_series.fit_ar, ([1, 3, 2, 5, 4], 2), "at least 2p"),
        (time_series.durbin_levinson, ([2, 1],), "start with 1"),
        (time_series.durbin_levinson, ([1, 0.9, 0],), "no stationary series"),
        (time_series.ljung_box, ([1, 3, 2, 5], 2, 2), "must exceed"),
        (time_series.partial_f_test, ([1, 3, 2, 5], 1, 1), "must exceed"),
        (time_series.order_criteria, ([1, 3, 2, 5], 2), "at least"),
    ],
)
def test_bad_arguments(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)

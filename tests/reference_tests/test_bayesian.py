import numpy as np
import pytest
from scipy import special, stats
from sklearn.gaussian_process import GaussianProcessClassifier, GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, DotProduct
from sklearn.linear_model import BayesianRidge

from reference import bayesian, regression

ALPHA, BETA = 2.0, 4.0
LINEAR_KERNEL = ConstantKernel(1 / ALPHA, "fixed") * DotProduct(0, "fixed")


def data(seed, n=25, d=3):
    rng = np.random.default_rng(seed)
    Phi = rng.normal(size=(n, d))
    return Phi, Phi @ rng.normal(size=d) + rng.normal(size=n), rng.normal(size=(4, d))


@pytest.mark.parametrize(("n", "d"), [(25, 3), (4, 7)])
def test_linear_regression_matches_a_gaussian_process(n, d):
    Phi, y, new = data(0, n, d)
    process = GaussianProcessRegressor(LINEAR_KERNEL, alpha=1 / BETA, optimizer=None).fit(Phi, y)
    expected, std = process.predict(new, return_std=True)
    mean, cov = bayesian.weight_posterior(Phi, y, ALPHA, BETA)
    means, variances = bayesian.predictive(new, mean, cov, BETA)
    np.testing.assert_allclose(means, expected)
    np.testing.assert_allclose(variances, std**2 + 1 / BETA)
    np.testing.assert_allclose(bayesian.equivalent_kernel(new, Phi, ALPHA, BETA) @ y, expected)
    evidence = bayesian.log_evidence(Phi, y, ALPHA, BETA)
    assert evidence == pytest.approx(process.log_marginal_likelihood_value_)
    np.testing.assert_allclose(mean, regression.ridge(Phi, y, ALPHA / (n * BETA)))


@pytest.mark.parametrize("seed", range(3))
def test_sequential_updates_reach_the_batch_posterior(seed):
    Phi, y, _ = data(seed)
    alphas = np.array([0.5, 2, 7])
    belief = bayesian.weight_posterior(Phi[:0], y[:0], alphas, BETA)
    np.testing.assert_allclose(belief[1], np.diag(1 / alphas))
    for phi, target in zip(Phi, y, strict=True):
        belief = bayesian.posterior_update(*belief, phi, target, BETA)
    for got, expected in zip(belief, bayesian.weight_posterior(Phi, y, alphas, BETA), strict=True):
        np.testing.assert_allclose(got, expected)


def test_maximise_evidence_matches_scikit_learn():
    Phi, y, _ = data(1)
    flat = {"alpha_1": 0, "alpha_2": 0, "lambda_1": 0, "lambda_2": 0}
    model = BayesianRidge(fit_intercept=False, tol=1e-13, **flat).fit(Phi, y)
    assert bayesian.maximise_evidence(Phi, y) == pytest.approx((model.lambda_, model.alpha_))


@pytest.mark.filterwarnings("error")
def test_maximise_evidence_stops_when_a_precision_runs_away():
    alpha, beta = bayesian.maximise_evidence(np.ones((4, 1)), [1, -1, 1, -0.9])
    assert alpha > 1e9 and beta == pytest.approx(4 / 3.81)
    Phi, _, _ = data(2)
    assert bayesian.maximise_evidence(Phi, Phi @ [1, 2, 3])[1] > 1e9


def test_model_posterior_does_not_underflow():
    logs = np.log([1, 3, 4]) - 5000
    np.testing.assert_allclose(bayesian.model_posterior(logs), [1 / 8, 3 / 8, 1 / 2])
    np.testing.assert_allclose(bayesian.model_posterior(logs, [0.75, 0.25, 0]), [0.5, 0.5, 0])


def test_laplace_is_exact_for_a_gaussian():
    cov = np.array([[2, 0.6], [0.6, 0.5]])
    peak = stats.multivariate_normal(cov=cov).logpdf([0, 0]) + np.log(7)
    found, log_integral = bayesian.laplace_approximation(peak, -np.linalg.inv(cov))
    np.testing.assert_allclose(found, cov)
    assert log_integral == pytest.approx(np.log(7))


def test_laplace_gives_stirlings_formula():
    _, log_factorial = bayesian.laplace_approximation(20 * np.log(20) - 20, [[-1 / 20]])
    assert log_factorial == pytest.approx(special.gammaln(21) - 1 / 240, abs=1e-6)


def test_bayesian_logistic_matches_a_gaussian_process_classifier():
    Phi, scores, new = data(3)
    y = scores > 0
    process = GaussianProcessClassifier(LINEAR_KERNEL, optimizer=None).fit(Phi, y)
    mean, cov, evidence = bayesian.bayesian_logistic(Phi, y, ALPHA)
    means, variances = process.latent_mean_and_variance(new)
    np.testing.assert_allclose(new @ mean, means, atol=1e-6)
    np.testing.assert_allclose(np.diag(new @ cov @ new.T), variances, atol=1e-6)
    assert evidence == pytest.approx(process.log_marginal_likelihood_value_)


def test_bayesian_logistic_converges_where_full_newton_steps_overshoot():
    Phi = np.array([[1, 13, 11], [1, 26, 66], [1, -279, -2], [1, 1, 0], [1, 2, 2]])
    y = np.array([0, 0, 1, 0, 1])
    mode, _, _ = bayesian.bayesian_logistic(Phi, y, 0.01)
    np.testing.assert_allclose(Phi.T @ (y - special.expit(Phi @ mode)), 0.01 * mode, atol=1e-9)


def test_probit_approximation_is_close_to_the_integral():
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    for x in (-1.0, 0.5, 2.0):
        exact = weights @ special.expit(x * (1.5 + np.sqrt(2) * nodes)) / weights.sum()
        assert bayesian.logistic_predictive([[x]], [1.5], [[2]]) == pytest.approx(exact, abs=6e-3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda Phi, y: bayesian.weight_posterior(Phi, y, 0, 1), "alpha must be positive"),
        (lambda Phi, y: bayesian.weight_posterior(Phi, y, [1, 2], 1), "d = 3"),
        (lambda Phi, y: bayesian.log_evidence(Phi, y, 1, -1), "beta must be"),
        (lambda Phi, y: bayesian.maximise_evidence(Phi, 0 * y), "orthogonal"),
        (lambda Phi, y: bayesian.bayesian_logistic(Phi, y, 1), "only the labels"),
        (lambda Phi, y: bayesian.laplace_approximation(0, np.eye(2)), "negative definite"),
        (lambda Phi, y: bayesian.model_posterior([0, 1], [0, 0]), "all be zero"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call(*data(0)[:2])

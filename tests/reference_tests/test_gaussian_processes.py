import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, DotProduct, WhiteKernel

from reference import gaussian_processes as gp
from reference.gaussian import gaussian_log_density
from reference.kernels import rbf_gram


@pytest.fixture(params=[1, 2])
def data(request):
    rng = np.random.default_rng(request.param)
    X = rng.uniform(-3, 3, size=(25, request.param))
    y = 1 + np.sin(2 * X[:, 0]) + 0.5 * X[:, -1] + 0.2 * rng.normal(size=25)
    return X, y, rng.normal(size=(4, request.param))


def oracle(X, y, kernel, noise_var=0.0):
    return GaussianProcessRegressor(kernel, alpha=noise_var, optimizer=None).fit(X, y)


def bishop(theta):
    linear = ConstantKernel(theta[3]) * DotProduct(0, "fixed")
    return ConstantKernel(theta[0]) * RBF(theta[1] ** -0.5) + ConstantKernel(theta[2]) + linear


def test_prior_samples_have_the_priors_covariance(data):
    K = rbf_gram(data[0], data[0], 3)
    factor = gp.prior_samples(K, np.eye(25), 1e-3).T
    assert_allclose(factor @ factor.T, K + 1e-3 * np.eye(25))
    assert not np.triu(factor, 1).any()


def test_posterior_matches_scikit_learn(data):
    X, y, Z = data
    mean, cov = oracle(X, y, RBF(0.7), 0.1).predict(Z, return_cov=True)
    K, K_cross, K_new = rbf_gram(X, X, 0.7), rbf_gram(Z, X, 0.7), rbf_gram(Z, Z, 0.7)
    assert_allclose(gp.posterior_mean(K, K_cross, y, 0.1), mean)
    assert_allclose(gp.posterior_covariance(K, K_cross, K_new, 0.1), cov)
    assert_allclose(gp.gp_predict(X, y, Z, 0.7, 0.1), [mean, np.sqrt(cov.diagonal())])


def test_only_a_new_reading_includes_the_noise(data):
    X, y, Z = data
    expected = oracle(X, y, RBF(0.7) + WhiteKernel(0.1)).predict(Z, return_std=True)
    assert_allclose(gp.gp_predict(X, y, Z, 0.7, 0.1, noisy=True), expected)


def test_variance_at_a_training_point_is_zero_only_without_noise():
    assert_allclose(gp.gp_predict([[0]], [1], [[0]], 1, 0.25)[1] ** 2, 0.2)
    X = np.arange(6.0)[:, None]
    assert_allclose(gp.gp_predict(X, X[:, 0], X, 1, 0), [X[:, 0], np.zeros(6)], atol=1e-7)


def test_marginal_likelihood_and_its_gradient(data):
    X, y, _ = data
    kernel = 2 * RBF(0.7) + WhiteKernel(0.1)
    value, gradient = oracle(X, y, kernel).log_marginal_likelihood(kernel.theta, True)
    C, derivatives = kernel(X, eval_gradient=True)
    assert_allclose(gp.log_marginal_likelihood(2 * rbf_gram(X, X, 0.7), y, 0.1), value)
    assert_allclose(gaussian_log_density([y], 0 * y, C), value)
    assert_allclose(gp.log_marginal_gradient(C, derivatives.T, y), gradient)


def test_grid_search_matches_scikit_learn(data):
    X, y, _ = data
    widths, noise_vars = [3, 0.2, 1], [0.05, 2, 0.001, 0.4]
    scores = {
        (w, v): oracle(X, y, RBF(w), v).log_marginal_likelihood_value_
        for w in widths
        for v in noise_vars
    }
    assert gp.choose_hyperparameters(X, y, widths, noise_vars) == max(scores, key=scores.get)


def test_four_parameter_kernel(data):
    X, _, Z = data
    assert_allclose(gp.four_parameter_gram(X, Z, [2, 4, 3, 0.5]), bishop([2, 4, 3, 0.5])(X, Z))
    assert_allclose(gp.four_parameter_gram(X, Z, [2, 0, 3, 0]), 5)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_type_two_maximum_likelihood_climbs_as_high_as_scikit_learn(data):
    X, y, _ = data
    theta, noise_var, height = gp.fit_hyperparameters(X, y, [[1, 1e-4, 1, 1, 5], [1, 1, 1, 1, 0.1]])
    fitted = GaussianProcessRegressor(bishop([1, 1, 1, 1]) + WhiteKernel(0.1), alpha=0).fit(X, y)
    assert height > fitted.log_marginal_likelihood_value_ - 1e-3
    assert_allclose(height, oracle(X, y, bishop(theta), noise_var).log_marginal_likelihood_value_)


@pytest.mark.parametrize(
    ("function", "args", "message"),
    [
        (gp.prior_samples, (np.eye(2), np.ones((2, 3))), "draws"),
        (gp.posterior_mean, (np.eye(2), np.eye(2), [1, 2], -1), "noise_var"),
        (gp.log_marginal_likelihood, (np.ones((2, 2)), [1, 2], 0), "positive definite"),
        (gp.four_parameter_gram, ([[1]], [[1]], [1, 1, 1]), "4 numbers"),
        (gp.fit_hyperparameters, ([[1]], [1], [[1, 1, 1, 1, 0]]), "5 positive"),
    ],
)
def test_bad_arguments(function, args, message):
    with pytest.raises(ValueError, match=message):
        function(*args)

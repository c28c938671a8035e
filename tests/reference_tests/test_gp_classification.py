import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, roots_hermitenorm
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF

from reference import gp_classification as gpc
from reference.kernels import rbf_gram

METHODS = [gpc.laplace, gpc.variational, gpc.expectation_propagation]


def exact_posterior(K, y):
    """Return the mean, variance and log evidence by quadrature over all of f."""
    nodes, weights = roots_hermitenorm(50)
    grid = np.indices([50] * len(y)).reshape(len(y), -1).T
    f = nodes[grid] @ np.linalg.cholesky(K).T
    mass = (weights[grid] / weights.sum() * expit((2 * np.array(y) - 1) * f)).prod(axis=1)
    mean = mass @ f / mass.sum()
    return mean, mass @ (f - mean) ** 2 / mass.sum(), np.log(mass.sum())


def summary(method, K, y):
    precision, shift, log_evidence = method(K, y)
    return *gpc.latent_predict(K, precision, shift, K, K.diagonal()), log_evidence


@pytest.mark.parametrize("scale", [1, 30, 3000])
def test_laplace_matches_scikit_learn(scale):
    rng = np.random.default_rng(scale)
    X, Z = rng.normal(size=(20, 2)), rng.normal(size=(5, 2))
    y = (X[:, 0] + rng.normal(size=20) > 0).astype(int)
    fitted = GaussianProcessClassifier(scale * RBF(1), optimizer=None).fit(X, y)
    K = scale * rbf_gram(X, X)
    precision, shift, log_evidence = gpc.laplace(K, y)
    latent = gpc.latent_predict(K, precision, shift, scale * rbf_gram(Z, X), np.full(5, scale))
    assert_allclose(latent, fitted.latent_mean_and_variance(Z), rtol=1e-5)
    assert_allclose(log_evidence, fitted.log_marginal_likelihood_value_, rtol=1e-6)
    assert_allclose(gpc.class_probability(*latent), fitted.predict_proba(Z)[:, 1], atol=0.02)


@pytest.mark.parametrize("y", [[1, 0, 1], [1, 1, 0], [0, 0, 0]])
def test_against_the_exact_posterior(y):
    X = [[0], [0.8], [2]]
    K = 3 * rbf_gram(X, X)
    exact = np.hstack(exact_posterior(K, y))
    laplace, bound, propagated = (np.hstack(summary(method, K, y)) for method in METHODS)
    assert_allclose(propagated, exact, atol=0.01)
    assert abs(propagated - exact).max() < abs(laplace - exact).max()
    assert exact[-1] - 0.3 < bound[-1] < exact[-1]
    assert_allclose(bound[:3], exact[:3], atol=0.25)


def test_propagation_is_exact_for_independent_points():
    K = np.diag([0.5, 3.0])
    found = summary(gpc.expectation_propagation, K, [1, 0])
    assert_allclose(np.hstack(found), np.hstack(exact_posterior(K, [1, 0])), rtol=1e-7)


def test_variational_bound_is_the_tightest_of_its_family():
    f, xi = np.linspace(-15, 15, 301)[:, None], np.linspace(1, 2.5, 1501)
    below = expit(xi) * np.exp((f - xi) / 2 - (expit(xi) - 0.5) / (2 * xi) * (f**2 - xi**2))
    masses = (below * np.exp(-(f**2) / 8)).sum(axis=0) * 0.1 / np.sqrt(8 * np.pi)
    assert_allclose(gpc.variational([[4]], [1]).log_evidence, np.log(masses.max()), atol=1e-7)


@pytest.mark.parametrize("method", METHODS)
def test_contradictory_labels_at_one_point_cancel(method):
    mean, variance, _ = summary(method, np.ones((2, 2)), [0, 1])
    assert_allclose(mean, 0, atol=1e-6)
    assert (variance < 1).all()


@pytest.mark.parametrize("method", METHODS)
def test_bad_arguments(method):
    with pytest.raises(ValueError, match="labels"):
        method(np.eye(2), [-1, 1])
    with pytest.raises(RuntimeError, match="did not"):
        method(np.eye(2), [0, 1], max_steps=1)

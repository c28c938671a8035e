import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from reference import gaussian


def random_gaussian(rng, d):
    root = rng.normal(size=(d, d))
    return rng.normal(size=d), root @ root.T + np.eye(d)


@pytest.mark.parametrize("d", [1, 2, 5])
def test_log_density_matches_scipy(d):
    rng = np.random.default_rng(d)
    mean, cov = random_gaussian(rng, d)
    X = 30 * rng.normal(size=(7, d))
    expected = stats.multivariate_normal(mean, cov).logpdf(X)
    assert_allclose(gaussian.gaussian_log_density(X, mean, cov), expected)


def test_log_density_survives_a_determinant_that_underflows():
    result = gaussian.gaussian_log_density(np.zeros((1, 80)), np.zeros(80), 1e-6 * np.eye(80))
    assert_allclose(result, [80 * stats.norm(scale=1e-3).logpdf(0)])


def test_samples_and_their_images_have_the_stated_moments():
    rng = np.random.default_rng(0)
    mean, cov = random_gaussian(rng, 3)
    # These six points have mean 0 and covariance I exactly.
    noise = np.sqrt(3) * np.vstack([np.eye(3), -np.eye(3)])
    X = gaussian.sample_gaussian(noise, mean, cov)
    assert_allclose(X.mean(axis=0), mean)
    assert_allclose(np.cov(X.T, ddof=0), cov)

    A, shift = rng.normal(size=(2, 3)), rng.normal(size=2)
    Y = np.array([A @ x + shift for x in X])
    new_mean, new_cov = gaussian.transform_gaussian(A, shift, mean, cov)
    assert_allclose(new_mean, Y.mean(axis=0))
    assert_allclose(new_cov, np.cov(Y.T, ddof=0))


def test_whitening_precision_is_that_of_the_unwhitened_variable():
    precision = gaussian.whitening_precision([[1, 0], [-2, 1]])
    assert_allclose(np.linalg.inv(precision), [[1, 2], [2, 5]])


@pytest.mark.parametrize(
    ("cov", "message"),
    [([[1, 2], [2, 1]], "positive definite"), ([[2, 1], [0, 2]], "symmetric"), ([[1]], "shape")],
)
def test_a_bad_covariance_is_refused(cov, message):
    with pytest.raises(ValueError, match=message):
        gaussian.gaussian_log_density([[0, 0]], [0, 0], cov)

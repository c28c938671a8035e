from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.metrics import pairwise
from statsmodels.nonparametric.kernel_regression import KernelReg

from reference import kernels


@pytest.fixture(params=[1, 2, 4])
def points(request):
    rng = np.random.default_rng(request.param)
    return rng.normal(size=(7, request.param)), rng.normal(size=(5, request.param))


def test_gram_matrices_match_scikit_learn(points):
    assert_allclose(kernels.linear_gram(*points), pairwise.linear_kernel(*points))
    cubic = pairwise.polynomial_kernel(*points, degree=3, gamma=1, coef0=1)
    assert_allclose(kernels.polynomial_gram(*points, 3), cubic)
    assert_allclose(kernels.rbf_gram(*points), pairwise.rbf_kernel(*points, gamma=0.5))
    assert_allclose(kernels.rbf_gram(*points, 0.5), pairwise.rbf_kernel(*points, gamma=2))


def test_rbf_is_accurate_far_from_the_origin(points):
    X, Z = (part + 1e8 for part in points)
    assert_allclose(kernels.rbf_gram(X, Z), np.exp(-cdist(X, Z, "sqeuclidean") / 2), atol=1e-12)


def test_power_series_kernel_is_the_product_of_its_features():
    x, z = np.array([[0.5], [-0.7]]), np.array([[0.2], [0.6], [0.0]])
    powers = np.arange(200)
    assert_allclose(kernels.power_series_gram(x, z), x**powers @ (z**powers).T)


def test_quadratic_features_give_the_quadratic_kernel(points):
    left, right = map(kernels.quadratic_features, points)
    assert_allclose(left @ right.T, pairwise.polynomial_kernel(*points, degree=2, gamma=1, coef0=1))


def test_quadratic_features_come_in_the_stated_order():
    squares = kernels.quadratic_features([[2, 3, 5]])[0] ** 2
    assert_allclose(squares, [1, 8, 18, 50, 72, 200, 450, 16, 81, 625])


@pytest.mark.parametrize(
    ("K", "valid"),
    [
        ([[1, -1], [-1, 1]], True),
        ([[0]], True),
        ([[1, 2], [2, 1]], False),
        ([[2, 1], [0, 2]], False),
        ([[-1, 0], [0, -1]], False),
    ],
)
def test_positive_semidefinite(K, valid):
    assert kernels.is_positive_semidefinite(K) is valid


def test_built_kernels_have_the_features_that_theory_gives_them(points):
    X, Z = points
    phi, psi = map(kernels.quadratic_features, points)
    pair = kernels.linear_gram, kernels.polynomial_gram
    assert_allclose(kernels.kernel_sum(*pair)(X, Z), np.hstack([X, phi]) @ np.hstack([Z, psi]).T)
    products = np.einsum("ia,ib,ja,jb->ij", X, phi, Z, psi)
    assert_allclose(kernels.kernel_product(*pair)(X, Z), products)
    assert_allclose(kernels.kernel_multiple(pair[0], 4)(X, Z), (2 * X) @ (2 * Z).T)
    scales = np.outer(*(np.exp(-(part**2).sum(axis=1) / 2) for part in points))
    assert_allclose(scales * kernels.kernel_exponential(pair[0])(X, Z), kernels.rbf_gram(X, Z))


def test_a_kernel_built_from_kernels_is_valid(points):
    narrow = kernels.kernel_exponential(partial(kernels.rbf_gram, width=0.3))
    built = kernels.kernel_product(narrow, kernels.kernel_sum(kernels.linear_gram, narrow))
    assert kernels.is_positive_semidefinite(built(points[0], points[0]))


def test_feature_distances(points):
    X, phi = points[0], kernels.quadratic_features(points[0])
    distances = kernels.squared_feature_distances(kernels.polynomial_gram(X, X))
    assert_allclose(distances, cdist(phi, phi, "sqeuclidean"), atol=1e-10)


def test_kernel_ridge_matches_scikit_learn_and_primal_ridge(points):
    X, y = points[0], np.arange(7.0)
    fitted = KernelRidge(alpha=7 * 0.3, kernel="rbf", gamma=0.5).fit(X, y)
    assert_allclose(kernels.kernel_ridge(kernels.rbf_gram(X, X), y, 0.3), fitted.dual_coef_)
    theta = Ridge(alpha=7 * 0.3, fit_intercept=False).fit(X, y).coef_
    assert_allclose(kernels.kernel_ridge(X @ X.T, y, 0.3) @ X, theta)


def test_nadaraya_watson_matches_statsmodels(points):
    (X, Z), y = points, np.arange(7.0)
    d = X.shape[1]
    expected, _ = KernelReg(y, X, "c" * d, reg_type="lc", bw=[0.8] * d, rng=0).fit(Z)
    assert_allclose(kernels.nadaraya_watson(X, y, Z, 0.8), expected)


def test_nadaraya_watson_far_away_gives_the_nearest_target():
    assert_allclose(kernels.nadaraya_watson([[0], [1]], [3, 5], [[-500], [500]]), [3, 5])


@pytest.mark.parametrize(
    ("function", "args", "message"),
    [
        (kernels.linear_gram, ([[1, 2]], [[1]]), "Z must have shape"),
        (kernels.polynomial_gram, ([[1]], [[1]], 1.5), "degree"),
        (kernels.rbf_gram, ([[1]], [[1]], 0), "width"),
        (kernels.power_series_gram, ([[1]], [[0]]), "converges"),
        (kernels.is_positive_semidefinite, ([[1, 2]],), "shape"),
        (kernels.kernel_multiple, (kernels.linear_gram, -1), "factor"),
        (kernels.kernel_ridge, ([[1]], [1], 0), "lam"),
    ],
)
def test_bad_arguments(function, args, message):
    with pytest.raises(ValueError, match=message):
        function(*args)

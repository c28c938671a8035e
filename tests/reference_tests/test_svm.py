import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime
from sklearn.metrics import hinge_loss
from sklearn.svm import SVC, SVR, NuSVC, NuSVR

from reference import svm
from reference.kernels import polynomial_gram, rbf_gram


@pytest.fixture(params=range(3))
def data(request):
    rng = np.random.default_rng(request.param)
    y = rng.permutation(np.repeat([-1.0, 1.0], [11, 14]))
    return rng.normal(size=(25, 2)) + 0.8 * y[:, None] + 0.5, y


def multipliers(fitted, n):
    signed = np.zeros(n)
    signed[fitted.support_] = fitted.dual_coef_[0]
    return signed


def test_primal_matches_scikit_learn_and_finite_differences(data):
    X, y = data
    theta, offset = np.array([0.6, -0.8]), 0.3
    loss = hinge_loss(y, X @ theta + offset)
    assert_allclose(svm.slacks(X, y, theta, offset).mean(), loss)
    assert_allclose(svm.hinge_objective(X, y, theta, offset, 0.4), loss + 0.2)
    numeric = approx_fprime([*theta, offset], lambda w: svm.hinge_objective(X, y, w[:2], w[2], 0.4))
    assert_allclose(np.append(*svm.hinge_subgradient(X, y, theta, offset, 0.4)), numeric, atol=1e-6)


def test_a_point_at_the_kink_does_not_pull():
    assert_array_equal(np.append(*svm.hinge_subgradient([[2]], [1], [1], -1, 0)), [0, 0])


@pytest.mark.parametrize("C", [0.002, 0.5, 20])
@pytest.mark.parametrize("linear", [True, False])
def test_both_solvers_match_libsvm(data, C, linear):
    X, y = data
    K = X @ X.T if linear else rbf_gram(X, X)
    fitted = SVC(C=C, kernel="precomputed", tol=1e-10).fit(K, y)
    alpha = svm.solve_dual(K, y, C)
    for found, offset in [(alpha, svm.svm_offset(K, y, alpha, C)), svm.smo(K, y, C)]:
        # libsvm caches the kernel in single precision.
        assert_allclose(found * y, multipliers(fitted, 25), atol=1e-3 * C)
        assert_allclose(svm.svm_scores(K, y, found, offset), fitted.decision_function(K), atol=1e-4)


def test_offset_without_a_boundary_vector_is_libsvms_midpoint():
    X, y = np.array([[-3.0], [-1], [0.5], [2]]), np.array([-1, -1, 1, 1])
    fitted = SVC(C=0.01, kernel="linear").fit(X, y)
    alpha, offset = svm.smo(X @ X.T, y, 0.01)
    assert_array_equal(svm.margin_places(alpha, 0.01), [2, 2, 2, 2])
    assert_allclose([offset, svm.svm_offset(X @ X.T, y, alpha, 0.01)], fitted.intercept_[0])


def test_optimum_satisfies_kkt_and_closes_the_gap(data):
    X, y = data
    K, lam = X @ X.T, 0.05
    C = 1 / (25 * lam)
    alpha, offset = svm.smo(K, y, C)
    assert max(svm.kkt_residuals(K, y, alpha, offset, C)) < 1e-7
    assert abs(svm.duality_gap(K, y, alpha, offset, C)) < 1e-7
    theta = svm.primal_weights(X, y, alpha)
    primal = svm.hinge_objective(X, y, theta, offset, lam)
    assert_allclose(primal, lam * svm.dual_objective(K, y, alpha))
    z, places = y * (X @ theta + offset), svm.margin_places(alpha, C)
    assert_array_equal(places, 1 + np.sign(np.round(1 - z, 6)))
    assert svm.duality_gap(K, y, alpha / 2, offset, C) > 0.1


def test_each_kkt_residual_measures_its_own_condition():
    residuals = svm.kkt_residuals(np.eye(2), [1, -1], [3, 0.25], 0, 2)
    assert residuals == (1, 2.75, 3 * 2, 1.75 * 0.75)


def test_xor_example():
    """Haykin, Neural Networks: the XOR problem, in the chapter on support vector machines."""
    X, y = [[-1, -1], [-1, 1], [1, -1], [1, 1]], [-1, 1, 1, -1]
    K = polynomial_gram(X, X)
    alpha, offset = svm.hard_margin(K, y)
    assert_allclose([*alpha, offset], [0.125] * 4 + [0], atol=1e-8)
    assert_allclose(svm.dual_objective(K, y, alpha), 0.25)


def test_hard_margin_is_the_gap_between_the_classes():
    X, y = np.array([[0.0, 0], [3, 4], [-2, -1], [7, 5]]), [-1, 1, -1, 1]
    alpha, offset = svm.hard_margin(X @ X.T, y)
    assert_allclose([svm.margin_width(svm.primal_weights(X, y, alpha)), offset], [5, -1])
    assert svm.margin_width([0, 0]) == np.inf


@pytest.mark.parametrize("nu", [0.3, 0.7])
def test_nu_svm_matches_libsvm_and_brackets_nu(data, nu):
    X, y = data
    K = rbf_gram(X, X)
    alpha, offset, rho = svm.nu_svm(K, y, nu)
    scores = svm.svm_scores(K, y, alpha, offset) / rho
    fitted = NuSVC(nu=nu, kernel="precomputed", tol=1e-10).fit(K, y)
    assert_allclose(scores, fitted.decision_function(K), atol=1e-4)
    assert (y * scores < 1 - 1e-5).mean() <= nu <= (alpha > 0).mean()


def test_svr_matches_libsvm_and_ignores_points_in_the_tube(data):
    X, _ = data
    K, y = rbf_gram(X, X), np.sin(X[:, 0]) + X[:, 1]
    a, offset = svm.svr(K, y, 2, 0.2)
    fitted = SVR(C=2, epsilon=0.2, kernel="precomputed", tol=1e-10).fit(K, y)
    assert_allclose(K @ a + offset, fitted.predict(K), atol=1e-5)
    assert_array_equal(np.flatnonzero(a), fitted.support_)
    losses = svm.epsilon_insensitive_loss(y, K @ a + offset, 0.2)
    assert_allclose(a @ K @ a / 2 + 2 * losses.sum(), y @ a - 0.2 * abs(a).sum() - a @ K @ a / 2)


def test_smo_says_when_it_runs_out_of_steps(data):
    with pytest.raises(RuntimeError, match="did not converge"):
        svm.smo(data[0] @ data[0].T, data[1], 1, max_steps=2)


@pytest.mark.parametrize(
    ("function", "args", "message"),
    [
        (svm.hinge_objective, ([[1]], [0], [1], 0, 1), "labels"),
        (svm.solve_dual, (np.eye(2), [1, 1], 1), "both classes"),
        (svm.smo, (np.eye(2), [1, -1], np.inf), "finite"),
        (svm.hard_margin, (np.outer([1, 2, 3], [1, 2, 3]), [1, -1, 1]), "not separable"),
        (svm.nu_svm, (np.eye(3), [1, 1, -1], 0.7), "at most twice"),
        (svm.svr, (np.eye(2), [1, 2], 1, -1), "epsilon"),
        (svm.svm_scores, (np.eye(2), [1, -1], [1], 0), "shape"),
    ],
)
def test_bad_arguments(function, args, message):
    with pytest.raises(ValueError, match=message):
        function(*args)


@pytest.mark.parametrize(("C", "size"), [(0.01, 3), (1, 1), (10, 5), (10, 100)])
def test_chunking_matches_scikit_learn(C, size):
    rng = np.random.default_rng(size)
    X = rng.normal(size=(60, 3))
    y = np.sign(X[:, 0] + 0.4 * rng.normal(size=60))
    K = np.exp(-((X[:, None] - X) ** 2).sum(axis=2) / 4)
    alpha, offset = svm.chunking(K, y, C, size)
    oracle = SVC(C=C, kernel="precomputed", tol=1e-10).fit(K, y)
    assert_allclose(svm.svm_scores(K, y, alpha, offset), oracle.decision_function(K), atol=1e-4)


@pytest.mark.parametrize(("C", "nu"), [(0.5, 0.23), (3, 0.61)])
def test_nu_svr_matches_scikit_learn_and_svr_at_its_own_epsilon(C, nu):
    rng = np.random.default_rng(0)
    x = rng.uniform(-3, 3, 30)
    y, K = np.sin(x) + 0.3 * rng.normal(size=30), np.exp(-((x[:, None] - x) ** 2))
    coefficients, offset, epsilon = svm.nu_svr(K, y, C, nu)
    fit = K @ coefficients + offset
    oracle = NuSVR(C=C, nu=nu, kernel="precomputed", tol=1e-10).fit(K, y)
    assert_allclose(fit, oracle.predict(K), atol=1e-4)
    assert_allclose(svm.svr(K, y, C, epsilon)[0], coefficients, atol=1e-5)
    assert np.mean(abs(y - fit) > epsilon + 1e-6) <= nu <= np.mean(abs(coefficients) > 1e-9)

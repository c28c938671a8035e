from fractions import Fraction

import numpy as np
import pytest
from scipy import optimize, stats
from sklearn import linear_model, metrics

from reference import regression


def data(seed, n=30, d=4):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d)) * rng.uniform(0.5, 2, d) + 0.3
    return X, X @ rng.normal(size=d) + rng.normal(size=n)


def test_empirical_risk_matches_scikit_learn():
    y, guess = np.random.default_rng(0).integers(-2, 3, size=(2, 40))
    risk = regression.empirical_risk
    assert risk(y, guess) == pytest.approx(metrics.mean_squared_error(y, guess) / 2)
    assert risk(y, guess, "absolute") == pytest.approx(metrics.mean_absolute_error(y, guess))
    assert risk(y, guess, "zero_one") == pytest.approx(metrics.zero_one_loss(y, guess))


def test_least_squares_gives_the_shortest_solution_when_columns_repeat():
    X, y = data(0)
    X = np.column_stack([X, X[:, 0]])
    np.testing.assert_allclose(regression.least_squares(X, y), np.linalg.pinv(X) @ y)
    np.testing.assert_allclose(regression.ridge(X, y, 0), np.linalg.pinv(X) @ y)


def test_several_outputs_match_scikit_learn():
    X, y = data(1)
    Y = np.column_stack([y, y**2])
    expected = linear_model.LinearRegression(fit_intercept=False).fit(X, Y).coef_.T
    np.testing.assert_allclose(regression.least_squares_outputs(X, Y), expected)
    np.testing.assert_allclose(regression.least_squares(X, y), expected[:, 0])


def test_line_through_anscombes_first_data_set():
    # Anscombe (1973), Graphs in Statistical Analysis: y = 3 + x / 2.
    x = [10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5]
    y = [8.04, 6.95, 7.58, 8.81, 8.33, 9.96, 7.24, 4.26, 10.84, 4.82, 5.68]
    assert regression.fit_line(x, y) == pytest.approx((3, 0.5), abs=5e-4)


def test_fractions_stay_exact():
    x, y = np.array([0, 1, 3]) * Fraction(1), np.array([1, 0, 2]) * Fraction(1)
    assert regression.fit_line(x, y) == (Fraction(3, 7), Fraction(3, 7))
    assert regression.empirical_risk(y, x) == Fraction(1, 2)
    gradient = regression.ridge_gradient(x[1:2], x[:, None], y, Fraction(1, 7))
    assert gradient[0] == Fraction(31, 21)


def test_gaussian_nll_and_its_best_precision():
    X, y = data(2)
    theta = regression.least_squares(X, y)
    expected = -stats.norm.logpdf(y, X @ theta, 0.5).mean()
    assert regression.gaussian_nll(theta, X, y, 4) == pytest.approx(expected)
    _, scale = stats.norm.fit(y - X @ theta, floc=0)
    assert regression.noise_precision(theta, X, y) == pytest.approx(scale**-2)
    assert regression.noise_precision(theta, X, X @ theta) == np.inf


@pytest.mark.parametrize(("n", "d"), [(30, 4), (5, 9)])
def test_ridge_matches_scikit_learn(n, d):
    X, y = data(3, n, d)
    expected = linear_model.Ridge(alpha=n * 0.3, fit_intercept=False).fit(X, y).coef_
    np.testing.assert_allclose(regression.ridge(X, y, 0.3), expected)


@pytest.mark.parametrize("seed", range(3))
def test_ridge_gradient_matches_finite_differences_and_vanishes_at_the_optimum(seed):
    X, y = data(seed)
    theta = np.arange(4.0)
    numeric = optimize.approx_fprime(theta, regression.ridge_objective, 1e-7, X, y, 0.3)
    np.testing.assert_allclose(regression.ridge_gradient(theta, X, y, 0.3), numeric, atol=1e-5)
    best = regression.ridge(X, y, 0.3)
    np.testing.assert_allclose(regression.ridge_gradient(best, X, y, 0.3), 0, atol=1e-12)


def test_gradient_descent_follows_the_closed_form():
    X, y = data(4)
    start, best = np.ones(4), regression.ridge(X, y, 0.2)
    contraction = np.eye(4) - 0.1 * (X.T @ X / len(X) + 0.2 * np.eye(4))
    expected = [best + np.linalg.matrix_power(contraction, t) @ (start - best) for t in range(8)]
    np.testing.assert_allclose(regression.gradient_descent(start, X, y, 0.2, 0.1, 7), expected)


def test_sgd_epoch_matches_scikit_learn():
    X, y = data(5)
    order = np.random.default_rng(0).permutation(len(X))
    model = linear_model.SGDRegressor(
        alpha=0.2, learning_rate="constant", eta0=0.01, fit_intercept=False, shuffle=False
    ).partial_fit(X[order], y[order])
    theta = regression.sgd_epoch(np.zeros(4), X, y, 0.2, 0.01, order)
    np.testing.assert_allclose(theta, model.coef_)


def test_one_oversized_batch_is_a_step_of_gradient_descent():
    X, y = data(6)
    theta = regression.sgd_epoch(np.ones(4), X, y, 0.2, 0.1, np.arange(30), batch_size=50)
    np.testing.assert_allclose(theta, regression.gradient_descent(np.ones(4), X, y, 0.2, 0.1, 1)[1])


def test_multi_start_finds_the_deeper_well_and_ignores_a_diverging_run():
    well = np.polynomial.Polynomial([0, 0.5, -2, 0, 1])
    slope = well.deriv()
    best = regression.multi_start(lambda x: well(x[0]), slope, [[50], [1.5], [-0.5]], 0.05, 200)
    assert best[0] == pytest.approx(slope.roots().min())
    with pytest.raises(ValueError, match="diverged"):
        regression.multi_start(lambda x: well(x[0]), slope, [[50]], 0.05, 200)


def test_soft_threshold():
    assert regression.soft_threshold([-3, -1, 0.5, 2.5], 1).tolist() == [-2, 0, 0, 1.5]


@pytest.mark.parametrize(("n", "d", "lam"), [(30, 4, 0.5), (30, 6, 0.01), (8, 12, 0.3), (9, 3, 99)])
def test_lasso_matches_scikit_learn(n, d, lam):
    X, y = data(7, n, d)
    X[:, 1] = 0
    model = linear_model.Lasso(alpha=lam, fit_intercept=False, tol=1e-13, max_iter=10**5).fit(X, y)
    theta = regression.lasso(X, y, lam)
    np.testing.assert_allclose(theta, model.coef_, atol=1e-7)
    np.testing.assert_array_equal(theta == 0, model.coef_ == 0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X, y: regression.least_squares(X, y[1:]), "n = 30"),
        (lambda X, y: regression.ridge(X, y, -1), "lam must be"),
        (lambda X, y: regression.empirical_risk(y, y, "hinge"), "loss must be"),
        (lambda X, y: regression.fit_line([2, 2], [0, 1]), "two different"),
        (lambda X, y: regression.sgd_epoch(X[0], X, y, 0, 0.1, [30]), "below n"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call(*data(0))

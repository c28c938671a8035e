import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge

from reference import factorisation


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    observed = rng.random((6, 5)) < 0.7
    observed[0] = False
    return rng.normal(size=(6, 5)), observed, rng.normal(size=(5, 2))


def test_objective_and_rmse_of_a_small_example():
    arguments = [[3, 99], [0, 1]], [[True, False], [True, True]], [[1], [2]], [[1], [-1]]
    assert factorisation.factorisation_objective(*arguments, 2) == (4 + 4 + 9) / 2 + (5 + 2)
    assert_allclose(factorisation.rating_rmse(*arguments), np.sqrt(17 / 3))


def test_a_half_step_is_one_ridge_regression_for_each_user(problem):
    X, observed, items = problem
    users = factorisation.als_half_step(X, observed, items, 0.7)
    assert not users[0].any()
    for user, ratings, seen in zip(users[1:], X[1:], observed[1:], strict=True):
        assert_allclose(user, Ridge(0.7, fit_intercept=False).fit(items[seen], ratings[seen]).coef_)
    assert_allclose(
        factorisation.rank_one_half_step(X, observed, items[:, 0], 0.7),
        factorisation.als_half_step(X, observed, items[:, :1], 0.7)[:, 0],
    )


def test_every_sweep_lowers_the_objective(problem):
    X, observed, _ = problem
    fits = [factorisation.alternating_least_squares(*problem, 0.3, n) for n in range(1, 9)]
    losses = [factorisation.factorisation_objective(X, observed, *fit, 0.3) for fit in fits]
    assert (np.diff(losses) < 0).all()


def test_with_every_rating_observed_als_shrinks_the_singular_values(problem):
    X, _, items = problem
    U, s, Vt = np.linalg.svd(X)
    users, items = factorisation.alternating_least_squares(X, np.ones_like(X), items, 0.5, 300)
    assert_allclose(users @ items.T, U[:, :2] * (s[:2] - 0.5) @ Vt[:2], atol=1e-8)


def test_validation_finds_the_true_rank():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 2)) @ rng.normal(size=(2, 30)) + 0.5 * rng.normal(size=(40, 30))
    train = rng.random(X.shape) < 0.7
    start = rng.normal(size=(30, 6))
    rank, lam, errors = factorisation.choose_rank_and_penalty(
        X, train, ~train, start, [1, 2, 6], [50, 0.5]
    )
    assert (rank, lam, errors.shape) == (2, 0.5, (3, 2))


def test_recommendations_go_by_inner_product_not_by_distance():
    items = [[1, 0], [5, 5], [9, 0], [-1, 0]]
    assert factorisation.recommend([1, 0], items, [0, 0, 1, 0], 2).tolist() == [1, 0]


def test_bad_arguments_are_refused(problem):
    X, observed, items = problem
    with pytest.raises(ValueError, match="shape"):
        factorisation.als_half_step(X, observed, items.T, 1)
    with pytest.raises(ValueError, match="positive"):
        factorisation.als_half_step(X, observed, items, 0)
    with pytest.raises(ValueError, match="both"):
        factorisation.choose_rank_and_penalty(X, observed, observed, items, [1], [1])
    with pytest.raises(ValueError, match="ranks from 1 to 2"):
        factorisation.choose_rank_and_penalty(X, observed, ~observed, items, [3], [1])

import itertools

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_score

from reference import model_selection, regression


def data(seed, n=24, d=5):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    return X, X[:, 1] - 2 * X[:, 3] + rng.normal(size=n)


def test_split_rows_uses_each_row_once():
    order = np.random.default_rng(0).permutation(20)
    parts = model_selection.split_rows(order, validation=0.25, test=0.1)
    assert [len(part) for part in parts] == [13, 5, 2]
    np.testing.assert_array_equal(np.concatenate(parts), order)


def test_cross_validate_matches_scikit_learn():
    X, y = data(0)
    lams = [3, 0.05, 0.5]
    folds = PredefinedSplit(np.arange(24) % 4)
    models = [Ridge(alpha=18 * lam, fit_intercept=False) for lam in lams]
    scores = [cross_val_score(m, X, y, cv=folds, scoring="neg_mean_squared_error") for m in models]
    expected = -np.mean(scores, axis=1) / 2
    best, errors = model_selection.cross_validate(X, y, lams, k=4)
    np.testing.assert_allclose(errors, expected)
    assert best == lams[expected.argmin()]


@pytest.mark.parametrize("seed", range(3))
def test_bias_variance_and_noise_add_up_to_the_squared_error(seed):
    rng = np.random.default_rng(seed)
    predictions, targets = rng.normal(size=(6, 4)), rng.normal(1, 2, size=(5, 4))
    parts = model_selection.bias_variance(predictions, targets.mean(axis=0), targets)
    assert sum(parts) == pytest.approx(np.mean((predictions[:, None] - targets) ** 2))
    assert parts[1:] == pytest.approx((predictions.var(axis=0).mean(), targets.var(axis=0).mean()))


def test_early_stopping_returns_the_best_point_of_the_path():
    (X, y), (X_held, y_held) = data(1, 14, 12), data(2, 40, 12)
    path = regression.gradient_descent(np.zeros(12), X, y, 0, 0.1, 300)
    best = ((path @ X_held.T - y_held) ** 2).mean(axis=1).argmin()
    theta, steps = model_selection.early_stopping(X, y, X_held, y_held, 0.1)
    assert 0 < steps == best < 290
    np.testing.assert_allclose(theta, path[best])


@pytest.mark.parametrize("size", [1, 2, 3])
def test_best_subset_matches_brute_force(size):
    X, y = data(3)
    subsets = list(itertools.combinations(range(5), size))
    errors = [np.linalg.lstsq(X[:, subset], y)[1][0] for subset in subsets]
    chosen, theta = model_selection.best_subset(X, y, size)
    assert tuple(chosen) == subsets[np.argmin(errors)]
    assert np.sum((y - X @ theta) ** 2) == pytest.approx(min(errors))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X, y: model_selection.cross_validate(X, y, [1], k=1), "between 2"),
        (lambda X, y: model_selection.cross_validate(X, y, [1], k=25), "between 2"),
        (lambda X, y: model_selection.split_rows(range(10), 0.5, 0.5), "no rows"),
        (lambda X, y: model_selection.best_subset(X, y, 6), "at most"),
        (lambda X, y: model_selection.best_subset(np.tile(X, 10), y, 20), "too many"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call(*data(0))

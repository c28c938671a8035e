import numpy as np
import pytest
from scipy import optimize, special
from sklearn import linear_model, metrics
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from reference import classification


def data(seed, k=2, n=60, d=3):
    rng = np.random.default_rng(seed)
    y = rng.integers(k, size=n)
    return rng.normal(size=(n, d)) + 0.6 * rng.normal(size=(k, d))[y], y


@pytest.mark.parametrize("epochs", [1, 7])
def test_perceptron_matches_scikit_learn(epochs):
    X, y = data(0)
    model = linear_model.Perceptron(fit_intercept=False, shuffle=False, tol=None, max_iter=epochs)
    theta, _ = classification.perceptron(X, 2 * y - 1, epochs)
    np.testing.assert_allclose(theta, model.fit(X, y).coef_[0])
    np.testing.assert_array_equal(classification.linear_predict(X, theta), model.predict(X))
    stepwise = np.zeros(3)
    for x, label in list(zip(X, 2 * y - 1, strict=True)) * epochs:
        stepwise = classification.perceptron_update(stepwise, x, label)
    np.testing.assert_allclose(stepwise, theta)


def test_perceptron_stops_on_and_but_never_on_xor():
    X = np.array([[1, 0, 0], [1, 0, 1], [1, 1, 0], [1, 1, 1]])
    theta, updates = classification.perceptron(X, [-1, -1, -1, 1], 10**9)
    assert classification.linear_predict(X, theta).tolist() == [0, 0, 0, 1]
    assert updates <= 3 * (theta @ theta) / np.abs(X @ theta).min() ** 2  # Novikoff's bound
    assert classification.perceptron(X, [-1, 1, 1, -1], 50)[1] == 200


def test_signed_distance_leads_back_to_the_hyperplane():
    X, _ = data(1)
    theta = np.array([2.0, -1.0, 2.0])
    feet = X - np.outer(classification.signed_distance(X, theta, 1.5), theta / 3)
    np.testing.assert_allclose(feet @ theta, -1.5)


@pytest.mark.filterwarnings("error")
def test_sigmoid_and_softmax_match_scipy_at_the_extremes():
    z = np.array([[-1000, -50, -1], [0, 40, 1000], [-1000, -1001, -999]])
    np.testing.assert_allclose(classification.sigmoid(z), special.expit(z))
    np.testing.assert_allclose(classification.softmax(z), special.softmax(z, axis=1))
    np.testing.assert_allclose(classification.softmax(z[2]), special.softmax(z[2]))


def test_one_hot_keeps_a_column_for_an_absent_class():
    np.testing.assert_array_equal(classification.one_hot([2, 0, 2], 4), np.eye(4)[[2, 0, 2]])


def test_logistic_loss_and_gradient():
    X, y = data(2)
    theta = np.array([0.5, -1, 2])
    expected = metrics.log_loss(y, special.expit(X @ theta)) + 0.15 * 5.25
    assert classification.logistic_loss(theta, X, y, 0.3) == pytest.approx(expected)
    numeric = optimize.approx_fprime(theta, classification.logistic_loss, 1e-7, X, y, 0.3)
    gradient = classification.logistic_gradient(theta, X, y, 0.3)
    np.testing.assert_allclose(gradient, numeric, atol=1e-6)
    assert classification.logistic_loss([1000], [[1]], [0]) == 1000


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_logistic_irls_matches_scikit_learn_in_any_units(scale):
    X, y = data(3)
    model = linear_model.LogisticRegression(
        C=np.inf, fit_intercept=False, solver="newton-cholesky", tol=1e-12
    )
    theta = classification.logistic_irls(X * scale, y)
    np.testing.assert_allclose(theta * scale, model.fit(X, y).coef_[0])


def test_logistic_irls_converges_where_full_newton_steps_overshoot():
    X = np.array([[1, 13, 11], [1, 26, 66], [1, -279, -2], [1, 1, 0], [1, 2, 2]])
    y = np.array([0, 0, 1, 0, 1])
    theta = classification.logistic_irls(X, y)
    np.testing.assert_allclose(X.T @ (special.expit(X @ theta) - y), 0, atol=1e-9)


@pytest.mark.parametrize("seed", range(10))
def test_logistic_irls_refuses_separable_classes(seed):
    X, _ = data(seed, n=4 + 5 * seed)
    with pytest.raises(ValueError, match="separates"):
        classification.logistic_irls(X, X @ [1, -2, 0.5] > 0)


def test_softmax_loss_and_gradient():
    X, y = data(4, k=4)
    theta = np.random.default_rng(0).normal(size=(3, 4))
    expected = metrics.log_loss(y, special.softmax(X @ theta, axis=1)) + 0.15 * np.sum(theta**2)
    assert classification.softmax_loss(theta, X, y, 0.3) == pytest.approx(expected)
    numeric = optimize.approx_fprime(
        theta.ravel(), lambda flat: classification.softmax_loss(flat.reshape(3, 4), X, y, 0.3)
    )
    gradient = classification.softmax_gradient(theta, X, y, 0.3)
    np.testing.assert_allclose(gradient.ravel(), numeric, atol=1e-6)
    assert classification.softmax_loss([[1000, -1000]], [[1]], [1]) == 2000


def test_fit_softmax_matches_scikit_learn_and_survives_zeroing_the_last_column():
    X, y = data(5, k=4)
    model = linear_model.LogisticRegression(
        C=1 / (60 * 0.1), fit_intercept=False, solver="newton-cholesky", tol=1e-12
    ).fit(X, y)
    theta = classification.fit_softmax(X, y, 4, 0.1)
    np.testing.assert_allclose(theta, model.coef_.T, atol=1e-6)
    zeroed = classification.zero_last_column(theta)
    assert not zeroed[:, -1].any()
    np.testing.assert_allclose(special.softmax(X @ zeroed, 1), model.predict_proba(X), atol=1e-6)


def test_least_squares_classifier_matches_scikit_learn():
    X, y = data(6, k=3)
    design = np.column_stack([np.ones(60), X])
    scores = design @ classification.least_squares_classifier(design, y, 3)
    expected = linear_model.RidgeClassifier(alpha=0).fit(X, y).decision_function(X)
    np.testing.assert_allclose(2 * scores - 1, expected)


def test_fisher_direction_matches_scikit_learn_and_maximises_the_ratio():
    X, y = data(7)
    expected = LinearDiscriminantAnalysis(solver="lsqr").fit(X, y).coef_[0]
    w = classification.fisher_direction(X, y)
    np.testing.assert_allclose(len(X) * w, expected)
    groups = [X[y == label] @ w for label in (0, 1)]
    ratio = (groups[1].mean() - groups[0].mean()) ** 2 / sum(len(g) * g.var() for g in groups)
    assert classification.fisher_ratio(w, X, y) == pytest.approx(ratio)
    for other in np.random.default_rng(0).normal(size=(20, 3)):
        assert classification.fisher_ratio(other, X, y) < ratio


def test_gaussian_classifier_matches_scikit_learn():
    X, y = data(8, k=4)
    model = LinearDiscriminantAnalysis(solver="lsqr").fit(X, y)
    priors, means, cov = classification.fit_gaussian_classes(X, y)
    np.testing.assert_allclose(cov, model.covariance_)
    np.testing.assert_allclose(classification.class_statistics(X, y)[1], 60 * model.covariance_)
    posterior = classification.gaussian_class_posterior(X, priors, means, cov)
    np.testing.assert_allclose(posterior, model.predict_proba(X))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X, y: classification.perceptron(X, y), "only the labels"),
        (lambda X, y: classification.logistic_irls(X, 2 * y - 1), "only the labels"),
        (lambda X, y: classification.logistic_irls(X[:, [0, 0]], y), "dependent"),
        (lambda X, y: classification.one_hot([0, 3], 3), "below k"),
        (lambda X, y: classification.softmax_loss(np.ones((3, 2)), X, y + 1), "below k"),
        (lambda X, y: classification.fisher_direction(X, 0 * y), "both classes"),
        (lambda X, y: classification.fit_gaussian_classes(X, 2 * y), "every class"),
        (lambda X, y: classification.signed_distance(X, np.zeros(3)), "no hyperplane"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call(*data(0))

import numpy as np
import pytest
from scipy import stats
from scipy.stats import multivariate_normal
from sklearn.linear_model import ARDRegression

from reference import bases, bayesian, rvm


def sinc_problem():
    rng = np.random.default_rng(0)
    x = np.linspace(-3, 3, 30)
    Phi = np.column_stack([bases.gaussian_basis(x, x, 0.6), np.ones(30)])
    return Phi, np.sinc(x) + 0.1 * rng.normal(size=30)


@pytest.mark.parametrize("steps", [1, 5, 100])
def test_regression_matches_scikit_learn_step_for_step(steps):
    Phi, y = sinc_problem()
    flat = {"alpha_1": 0, "alpha_2": 0, "lambda_1": 0, "lambda_2": 0}
    model = ARDRegression(max_iter=steps, tol=0, threshold_lambda=1e4, fit_intercept=False, **flat)
    with np.errstate(divide="ignore", invalid="ignore"):
        model.fit(Phi, y)
    kept, mean, _, beta = rvm.fit_rvm(Phi, y, max_steps=steps, limit=1e4)
    np.testing.assert_array_equal(kept, np.flatnonzero(model.coef_))
    np.testing.assert_allclose(mean, model.coef_[kept], atol=1e-6)
    assert beta == pytest.approx(model.alpha_)


def test_steps_raise_the_evidence():
    Phi, y = sinc_problem()
    alphas, beta, history = np.ones(31), 1.0, []
    for _ in range(6):
        history.append(
            stats.multivariate_normal.logpdf(y, cov=Phi / alphas @ Phi.T + np.eye(30) / beta)
        )
        alphas, beta = rvm.rvm_step(Phi, y, alphas, beta)
    assert (np.diff(history) > 0).all()


def test_classifier_is_sparse_accurate_and_at_its_fixed_point():
    rng = np.random.default_rng(1)
    x = rng.uniform(-3, 3, 60)
    y = np.abs(x + 0.3 * rng.normal(size=60)) < 1.5
    Phi = np.column_stack([bases.gaussian_basis(x, x[:12], 1), np.ones(60)])
    kept, mean, cov = rvm.fit_rvm_classifier(Phi, y, max_steps=3000)
    assert len(kept) <= 5
    assert np.mean((bayesian.logistic_predictive(Phi[:, kept], mean, cov) > 0.5) == y) > 0.85
    # At a fixed point, each prior variance equals the weight's posterior second moment.
    again, _, _ = bayesian.bayesian_logistic(Phi[:, kept], y, 1 / (mean**2 + cov.diagonal()))
    np.testing.assert_allclose(again, mean, rtol=1e-4)


@pytest.mark.filterwarnings("error")
def test_useless_columns_all_go_and_prediction_still_works():
    Phi = np.ones((4, 1))
    kept, mean, cov, beta = rvm.fit_rvm(Phi, [2, -2, 2, -2])
    assert len(kept) == 0
    assert bayesian.predictive(Phi[:, kept], mean, cov, beta)[1].tolist() == [4] * 4
    kept, mean, cov = rvm.fit_rvm_classifier(Phi, [0, 1, 0, 1])
    assert bayesian.logistic_predictive(Phi[:, kept], mean, cov).tolist() == [0.5] * 4


def test_bad_arguments():
    with pytest.raises(ValueError, match="constant"):
        rvm.fit_rvm(np.eye(2), [1, 1])
    with pytest.raises(ValueError, match="alphas must be positive"):
        rvm.rvm_step(np.eye(2), [1, 2], [1, 0], 1)


def test_em_raises_the_evidence_and_stops_where_re_estimation_does():
    rng = np.random.default_rng(0)
    Phi = rng.normal(size=(25, 3))
    y = Phi @ [2, -1, 0.7] + 0.5 * rng.normal(size=25)
    alphas, beta, evidences = np.array([30, 0.1, 5]), 0.2, []
    for _ in range(40):
        cov = (Phi / alphas) @ Phi.T + np.eye(25) / beta
        evidences.append(multivariate_normal(cov=cov).logpdf(y))
        alphas, beta = rvm.rvm_em_step(Phi, y, alphas, beta)
    assert np.diff(evidences).min() > -1e-10 and evidences[-1] > evidences[0] + 10
    np.testing.assert_allclose(np.hstack(rvm.rvm_step(Phi, y, alphas, beta)), [*alphas, beta])

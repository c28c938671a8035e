import numpy as np
import pytest
from scipy import optimize, stats
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM

from reference import glm

ORACLES = {
    "gaussian": (families.Gaussian, stats.norm),
    "bernoulli": (families.Binomial, stats.bernoulli),
    "poisson": (families.Poisson, stats.poisson),
}


@pytest.mark.parametrize("family", ORACLES)
def test_fit_loss_and_gradient_match_statsmodels_and_scipy(family):
    rng = np.random.default_rng(0)
    oracle, distribution = ORACLES[family]
    X = np.column_stack([np.ones(80), rng.normal(size=(80, 2))])
    truth = np.array([0.4, -0.8, 0.5])
    means = oracle().link.inverse(X @ truth)
    y = distribution.rvs(means, random_state=rng)

    expected = GLM(y, X, family=oracle()).fit(tol=1e-13).params
    np.testing.assert_allclose(glm.fit_glm(X, y, family), expected)
    np.testing.assert_allclose(glm.glm_predict(truth, X, family), means)
    np.testing.assert_allclose(glm.FAMILIES[family].link(means), X @ truth)
    log_p = distribution.logpdf if family == "gaussian" else distribution.logpmf
    assert glm.glm_loss(truth, X, y, family) == pytest.approx(-log_p(y, means).mean())
    numeric = optimize.approx_fprime(truth, glm.glm_loss, 1e-7, X, y, family)
    np.testing.assert_allclose(glm.glm_gradient(truth, X, y, family), numeric, atol=1e-6)


@pytest.mark.filterwarnings("error")
def test_large_counts_do_not_overflow():
    theta = glm.fit_glm([[1, 0], [1, 0], [1, 1]], [9e5, 11e5, 2e6], "poisson")
    np.testing.assert_allclose(theta, np.log([1e6, 2]))


@pytest.mark.parametrize(
    ("y", "family", "message"),
    [
        ([0, 1], "gamma", "family must be"),
        ([0, 2], "bernoulli", "cannot produce"),
        ([0.5, 2], "poisson", "cannot produce"),
        ([0, 1], "bernoulli", "no maximum"),
    ],
)
def test_bad_arguments(y, family, message):
    with pytest.raises(ValueError, match=message):
        glm.fit_glm([[-1], [1]], y, family)


def test_damped_step_halves_only_until_the_loss_stops_rising():
    assert glm.damped_step(abs, 1.0, -1.5) == -0.5
    assert glm.damped_step(abs, 1.0, -12.0) == -0.5

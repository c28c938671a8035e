"""The Laplace approximation is exact for the linearised network, which is a Gaussian process."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import DotProduct

from reference import bayesian_neural
from reference.two_layer import run_network, weight_jacobian

WIDTHS = (1, 3, 1)
rng = np.random.default_rng(0)
X = rng.uniform(-2, 2, size=(60, 1))
T = np.sin(2 * X) + rng.normal(scale=0.2, size=X.shape)
START = rng.normal(size=10)


def linearised(w, alpha, beta):
    G = weight_jacobian(w, WIDTHS, X)[:, 0]
    targets = (T - run_network(w, WIDTHS, X)[1])[:, 0] + G @ w
    model = GaussianProcessRegressor(DotProduct(0, "fixed"), alpha=1 / beta, optimizer=None)
    return model.fit(G / np.sqrt(alpha), targets)


def test_evidence_and_predictive_match_the_gaussian_process():
    w = bayesian_neural.map_weights(START, WIDTHS, X, T, 0.5, 20)
    process = linearised(w, 0.5, 20)
    evidence = bayesian_neural.log_evidence(w, WIDTHS, X, T, 0.5, 20)
    assert evidence == pytest.approx(process.log_marginal_likelihood_value_)
    X_new = [[0.3], [4]]
    mean, variance = bayesian_neural.laplace_predictive(w, WIDTHS, X, 0.5, 20, X_new)
    _, std = process.predict(weight_jacobian(w, WIDTHS, X_new)[:, 0] / 0.5**0.5, return_std=True)
    assert_allclose(variance[:, 0], std**2 + 1 / 20)
    assert mean[0, 0] == pytest.approx(np.sin(0.6), abs=0.15)


def test_reestimation_ends_at_a_maximum_of_the_evidence():
    w, alpha, beta = bayesian_neural.fit_by_evidence(START, WIDTHS, X, T, 0.5, 20, rounds=6)
    best = linearised(w, alpha, beta).log_marginal_likelihood_value_
    for a, b in [(1.05, 1), (0.95, 1), (1, 1.05), (1, 0.95)]:
        assert linearised(w, a * alpha, b * beta).log_marginal_likelihood_value_ < best
    assert beta**-0.5 == pytest.approx(0.2, rel=0.25)


def test_bad_arguments():
    with pytest.raises(ValueError, match="beta must be a positive"):
        bayesian_neural.log_evidence(START, WIDTHS, X, T, 1, 0)
    with pytest.raises(ValueError, match="infinite"):
        bayesian_neural.reestimate_precisions(0 * START, WIDTHS, X, T, 1, 1)


def test_the_posterior_precision_adds_the_prior_to_the_weighted_jacobian():
    rng = np.random.default_rng(0)
    network = rng.normal(size=13), (2, 3, 1), rng.normal(size=(5, 2))
    G = weight_jacobian(*network)[:, 0]
    assert_allclose(
        bayesian_neural.posterior_precision(*network, 0.3, 7), 0.3 * np.eye(13) + 7 * G.T @ G
    )

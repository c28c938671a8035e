from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import rel_entr
from scipy.stats import multivariate_normal
from sklearn.mixture import GaussianMixture

from reference import mixtures

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

FAITHFUL = Path(__file__).parents[2] / "source_notebooks/hw08_clustering/data/faithful.csv"
TRUTH = np.array([0.5, 0.3, 0.2]), np.array([[0, 0], [7, 1], [2, 8.0]]), np.array([1, 0.3, 2])
START = np.array([0.2, 0.45, 0.35]), np.array([[1, 1], [4, 0], [3, 5.0]]), np.array([2, 3, 4.0])
X = mixtures.sample_mixture(*TRUTH, 150, np.random.default_rng(0))[0]


def oracle(covariance, precisions, steps):
    start = {"weights_init": START[0], "means_init": START[1], "precisions_init": precisions}
    return GaussianMixture(
        3, covariance_type=covariance, reg_covar=0, tol=0, max_iter=steps, random_state=0, **start
    ).fit(X)


def test_log_joint_matches_scipy():
    wanted = [
        np.log(w) + multivariate_normal(m, v).logpdf(X) for w, m, v in zip(*START, strict=True)
    ]
    assert_allclose(mixtures.log_joint_density(X, *START), np.transpose(wanted))


@pytest.mark.parametrize("steps", [1, 6])
def test_spherical_em_matches_scikit_learn(steps):
    wanted = oracle("spherical", 1 / START[2], steps)
    *fitted, history = mixtures.em(X, *START, steps)
    assert_allclose(fitted[0], wanted.weights_)
    assert_allclose(fitted[1], wanted.means_)
    assert_allclose(fitted[2], wanted.covariances_)
    assert_allclose(mixtures.e_step(X, *fitted), wanted.predict_proba(X), atol=1e-12)
    assert len(history) == steps + 1 and (np.diff(history) > 0).all()
    assert history[-1] == pytest.approx(len(X) * wanted.score(X))
    assert mixtures.bic(X, *fitted) == pytest.approx(wanted.bic(X) / 2)


@pytest.mark.parametrize("shared", [False, True])
def test_full_em_matches_scikit_learn(shared):
    cov = np.array([[3, 1], [1, 2.0]])
    precision = np.linalg.inv(cov)
    wanted = oracle("tied", precision, 4) if shared else oracle("full", [precision] * 3, 4)
    *fitted, history = mixtures.full_em(X, *START[:2], [cov] * 3, 4, tol=0, shared=shared)
    assert_allclose(fitted[1], wanted.means_)
    assert_allclose(fitted[2], np.broadcast_to(wanted.covariances_, (3, 2, 2)))
    assert_allclose(mixtures.full_e_step(X, *fitted), wanted.predict_proba(X), atol=1e-12)
    assert_allclose([history[-1], mixtures.full_log_likelihood(X, *fitted)], 150 * wanted.score(X))


def test_old_faithful_matches_mixtools():
    # Benaglia, Chauveau, Hunter and Young, the mixtools vignette: waiting times, one variance.
    waiting = np.loadtxt(FAITHFUL, delimiter=",", skiprows=1)[:, [1]]
    start = [0.5, 0.5], [[55], [80]], [[[25]], [[25]]]
    weights, means, covs, history = mixtures.full_em(waiting, *start, shared=True)
    assert_allclose(weights, [0.36085, 0.63915], atol=5e-4)
    assert_allclose(means.ravel(), [54.61364, 80.09031], atol=5e-4)
    assert_allclose(np.sqrt(covs.ravel()), 5.86909, atol=5e-4)
    assert history[-1] == pytest.approx(-1034.002, abs=5e-4)


@pytest.mark.parametrize(
    ("ours", "theirs"), [("spherical", "spherical"), ("diagonal", "diag"), ("full", "full")]
)
def test_parameter_count_matches_scikit_learn(ours, theirs):
    data = np.random.default_rng(1).normal(size=(40, 4))
    fit = GaussianMixture(3, covariance_type=theirs, max_iter=1, random_state=0).fit(data)
    free = (fit.bic(data) + 2 * 40 * fit.score(data)) / np.log(40)
    assert mixtures.parameter_count(3, 4, ours) == pytest.approx(free)


def test_a_far_point_and_a_zero_weight_are_safe():
    far, means = [[40, 40]], [[0, 0], [2, 2]]
    assert_allclose(mixtures.e_step(far, [0.5, 0.5], means, [1, 1]), [[np.exp(-156), 1]])
    assert_allclose(mixtures.e_step(far, [1, 0], means, [1, 1]), [[1, 0]])
    wanted = -1600 - np.log(2 * np.pi)
    assert mixtures.mixture_log_likelihood(far, [1, 0], means, [1, 1]) == pytest.approx(wanted)
    assert mixtures.lower_bound(far, [[1, 0]], [1, 0], means, [1, 1]) == pytest.approx(wanted)


@pytest.mark.parametrize("seed", range(3))
def test_the_bound_falls_short_by_the_kl_divergence(seed):
    resp = np.random.default_rng(seed).dirichlet([1, 1, 1], len(X))
    gap = mixtures.mixture_log_likelihood(X, *START) - mixtures.lower_bound(X, resp, *START)
    assert gap == pytest.approx(rel_entr(resp, mixtures.e_step(X, *START)).sum())


def test_the_m_step_maximises_q():
    rng, resp = np.random.default_rng(2), mixtures.e_step(X, *START)
    best = mixtures.m_step(X, resp)
    top = mixtures.expected_log_likelihood(X, resp, *best)
    for _ in range(20):
        weights, means, variances = (part * rng.normal(1, 0.002, part.shape) for part in best)
        nearby = weights / weights.sum(), means, variances
        assert mixtures.expected_log_likelihood(X, resp, *nearby) < top


def test_hard_labels_are_exact():
    x = np.array([[0], [1], [9], [2], [5], [10]]) * Fraction(1)
    _, means, variances = mixtures.hard_label_mle(x, [0, 0, 1, 0, 0, 1])
    assert means.ravel().tolist() == [2, Fraction(19, 2)]
    assert variances.tolist() == [Fraction(7, 2), Fraction(1, 4)]


def test_hard_labels_recover_the_mixture_that_was_sampled():
    sample = mixtures.sample_mixture(*TRUTH, 20_000, np.random.default_rng(3))
    for fitted, true in zip(mixtures.hard_label_mle(*sample), TRUTH, strict=True):
        assert_allclose(fitted, true, atol=0.06)


def test_bic_chooses_the_true_number_of_components():
    k, scores = mixtures.choose_components(X, 4, np.random.default_rng(4))
    assert k == 3
    assert scores[2] == pytest.approx(oracle("spherical", 1 / START[2], 50).bic(X) / 2, abs=1e-3)


def test_fit_mixture_survives_a_lone_outlier():
    data = np.vstack([X[:30], [500, 500]])
    *_, variances, history = mixtures.fit_mixture(data, 2, np.random.default_rng(5))
    assert variances.min() == pytest.approx(1e-6 * data.var(axis=0).mean())
    assert np.isfinite(history).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mixtures.e_step(X, [0.5, 0.4, 0.4], *START[1:]), "sum to 1"),
        (lambda: mixtures.e_step(X, *START[:2], [1, 0, 1]), "positive"),
        (lambda: mixtures.e_step(X[:, :1], *START), "d = 1"),
        (lambda: mixtures.m_step([[0], [1]], [[1, 0], [1, 0]]), "no points"),
        (lambda: mixtures.m_step([[0], [1]], [[1, 1], [1, 0]]), "sum to 1 over its last axis"),
        (lambda: mixtures.em([[0], [1], [900]], [0.5, 0.5], [[0], [900]], [1, 1]), "collapsed"),
        (lambda: mixtures.full_e_step([[0, 0]], [1], [[0, 0]], [np.ones((2, 2))]), "definite"),
        (lambda: mixtures.parameter_count(2, 2, "round"), "covariance must be"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_steps_with_full_covariances_match_scipy_and_numpy():
    resp = mixtures.e_step(X, *START)
    fitted = mixtures.full_m_step(X, resp)
    assert_allclose(fitted[2], [np.cov(X.T, aweights=r, bias=True) for r in resp.T])
    wanted = [
        np.log(w) + multivariate_normal(m, c).logpdf(X) for w, m, c in zip(*fitted, strict=True)
    ]
    assert_allclose(mixtures.full_log_joint_density(X, *fitted).T, wanted)

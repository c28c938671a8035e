import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax
from scipy.stats import multivariate_normal, norm

from reference import mixture_density as mdn
from reference.two_layer import run_network

rng = np.random.default_rng(0)
scores, T = rng.normal(scale=0.6, size=(4, 15)), rng.normal(size=(4, 3))


def test_the_likelihood_matches_scipy():
    densities = [
        softmax(row[:3])
        @ [
            multivariate_normal.pdf(t, row[6 + 3 * j : 9 + 3 * j], np.exp(2 * row[3 + j]))
            for j in range(3)
        ]
        for row, t in zip(scores, T, strict=True)
    ]
    assert mdn.mdn_nll(scores, T, 3) == pytest.approx(-np.log(densities).sum())
    assert mdn.mdn_nll([[0, 0, 0]], [[100]], 1) == pytest.approx(-norm.logpdf(100))


def test_the_gradient_matches_finite_differences():
    moves = 1e-6 * np.eye(scores.size).reshape(-1, *scores.shape)
    numerical = [
        (mdn.mdn_nll(scores + h, T, 3) - mdn.mdn_nll(scores - h, T, 3)) / 2e-6 for h in moves
    ]
    assert_allclose(mdn.mdn_gradient(scores, T, 3).ravel(), numerical, atol=1e-7)


def test_moments_match_integration():
    mixing, means, sigmas = mdn.mdn_outputs(scores, 3)
    mean, variance = mdn.mdn_moments(mixing, means, sigmas)
    t = np.linspace(-30, 30, 3001)
    mass = norm.pdf(t[:, None], means[1, :, 2], sigmas[1]) @ mixing[1] * 0.02
    assert [mean[1, 2], variance[1, 2]] == pytest.approx([mass @ t, mass @ t**2 - (mass @ t) ** 2])


def test_training_finds_both_branches():
    rng = np.random.default_rng(1)
    X = rng.uniform(1, 2, size=(200, 1))
    T = X * rng.choice([-1, 1], p=[0.3, 0.7], size=X.shape) + rng.normal(scale=0.1, size=X.shape)
    start = np.append(rng.normal(scale=0.3, size=20), [-1, 1])
    w = mdn.train_mdn(start, (1, 2, 6), X, T, 2, max_steps=60)
    mixing, means, _ = mdn.mdn_outputs(run_network(w, (1, 2, 6), [[1.5]])[1], 2)
    assert_allclose(np.sort(means.ravel()), [-1.5, 1.5], atol=0.1)
    assert mdn.mdn_mode(mixing, means)[0, 0] == pytest.approx(1.5, abs=0.1)


@pytest.mark.parametrize("K", [2, 5, 15])
def test_scores_must_fit_the_components(K):
    with pytest.raises(ValueError, match="scores a point"):
        mdn.mdn_nll(scores, T, K)


def test_the_log_joint_matches_scipy():
    found = mdn.mdn_log_joint([[0.2, 0.8]], [[[0, 1], [2, -1]]], [[0.5, 3]], [[1, 4]])
    densities = norm([0, 1], 0.5).pdf([1, 4]).prod(), norm([2, -1], 3).pdf([1, 4]).prod()
    assert_allclose(found, np.log([[0.2 * densities[0], 0.8 * densities[1]]]))


def test_the_gradient_of_a_whole_network_matches_finite_differences():
    rng = np.random.default_rng(0)
    w, X, T = rng.normal(0, 0.5, 30), rng.normal(size=(5, 1)), rng.normal(size=(5, 1))

    def error(w):
        return mdn.mdn_error(w, (1, 3, 6), X, T, 2)

    slopes = [(error(w + h)[0] - error(w - h)[0]) / 2e-6 for h in 1e-6 * np.eye(30)]
    assert_allclose(error(w)[1], slopes, atol=1e-6)

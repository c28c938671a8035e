import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm

from reference import network_regularisers as regularisers
from reference.two_layer import input_jacobian, pack, run_network, squared_error, unpack

WIDTHS = (2, 4, 3)
rng = np.random.default_rng(0)
w, X = rng.normal(size=27), rng.normal(size=(5, 2))
PRIOR = np.array([0.2, 0.7, 0.1]), np.array([-1, 0, 2]), np.array([0.5, 0.2, 1.5])


def differences(f):
    return [(f(w + h) - f(w - h)) / 2e-6 for h in 1e-6 * np.eye(len(w))]


def rotate(X, angle):
    return X @ [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]


def test_layer_decay_follows_rescaled_inputs_and_shifted_targets():
    W1, b1, W2, b2 = unpack(w, WIDTHS)
    penalty, gradient = regularisers.layer_decay(w, WIDTHS, [2, 5])
    assert penalty == pytest.approx(np.sum(W1**2) + 2.5 * np.sum(W2**2))
    moved = pack(W1 / 3, b1, W2, b2 + 7)
    assert regularisers.layer_decay(moved, WIDTHS, [18, 5])[0] == pytest.approx(penalty)
    numerical = differences(lambda w: regularisers.layer_decay(w, WIDTHS, [2, 5])[0])
    assert_allclose(gradient, numerical, atol=1e-7)


def test_small_augmentations_cost_the_tangent_penalty():
    tangents = regularisers.tangent_vectors(X, rotate)
    assert_allclose(tangents, X[:, ::-1] * [-1, 1])
    augmented = regularisers.augment(X, run_network(w, WIDTHS, X)[1], rotate, [-1e-4, 1e-4])
    penalty = regularisers.tangent_penalty(input_jacobian(w, WIDTHS, X), tangents)
    assert squared_error(w, WIDTHS, *augmented)[0] / 2e-8 == pytest.approx(penalty)


def test_tangent_gradient():
    tangents = X[::-1]
    numerical = differences(
        lambda w: regularisers.tangent_penalty(input_jacobian(w, WIDTHS, X), tangents)
    )
    assert_allclose(regularisers.tangent_gradient(w, WIDTHS, X, tangents), numerical, atol=1e-7)


def test_soft_sharing():
    def penalty(w):
        return -np.log(norm.pdf(w[:, None], *PRIOR[1:]) @ PRIOR[0]).sum()

    assert regularisers.soft_sharing_penalty(w, *PRIOR) == pytest.approx(penalty(w))
    assert_allclose(regularisers.soft_sharing_gradient(w, *PRIOR), differences(penalty), atol=1e-7)
    far = regularisers.soft_sharing_penalty([200], *PRIOR)
    assert far == pytest.approx(-np.log(0.1) - norm.logpdf(200, 2, 1.5))


def test_bad_arguments():
    with pytest.raises(ValueError, match="sigmas must be positive"):
        regularisers.soft_sharing_penalty(w, [1], [0], [0])
    with pytest.raises(ValueError, match="two layers"):
        regularisers.layer_decay(w, WIDTHS, [1])

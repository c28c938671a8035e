"""The two-layer network's first and second derivatives, against autograd."""

import autograd
import autograd.numpy as anp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from reference import hessians, two_layer

WIDTHS = (3, 4, 2)
rng = np.random.default_rng(0)
w, v, X, T = (rng.normal(size=shape) for shape in (26, 26, (5, 3), (5, 2)))


def outputs(w, X):
    return anp.tanh(X @ w[:12].reshape(3, 4) + w[12:16]) @ w[16:24].reshape(4, 2) + w[24:]


def error(w, T):
    return anp.sum((outputs(w, X) - T) ** 2) / 2


def test_first_derivatives():
    assert_allclose(two_layer.pack(*two_layer.unpack(w, WIDTHS)), w)
    value, gradient = two_layer.squared_error(w, WIDTHS, X, T)
    assert value == pytest.approx(error(w, T))
    assert_allclose(gradient, autograd.grad(error)(w, T))
    assert_allclose(two_layer.weight_jacobian(w, WIDTHS, X), autograd.jacobian(outputs)(w, X))
    by_input = [autograd.jacobian(outputs, 1)(w, x) for x in X]
    assert_allclose(two_layer.input_jacobian(w, WIDTHS, X), by_input)


def test_second_derivatives():
    H = autograd.hessian(error)(w, T)
    assert_allclose(hessians.exact_hessian(w, WIDTHS, X, T), H, atol=1e-12)
    assert_allclose(hessians.finite_difference_hessian(w, WIDTHS, X, T), H, atol=1e-7)
    assert_allclose(hessians.diagonal_hessian(w, WIDTHS, X, T), np.diag(H))
    assert_allclose(hessians.hessian_vector_product(w, WIDTHS, X, T, v), H @ v)


def test_the_outer_product_is_exact_at_a_perfect_fit():
    H = autograd.hessian(error)(w, outputs(w, X))
    assert_allclose(hessians.outer_product_hessian(w, WIDTHS, X), H, atol=1e-12)
    inverse = np.linalg.inv(H + 0.1 * np.eye(26))
    assert_allclose(hessians.inverse_hessian(w, WIDTHS, X, 0.1), inverse, atol=1e-11)


def test_bad_arguments():
    with pytest.raises(ValueError, match="p = 26"):
        two_layer.run_network(w[1:], WIDTHS, X)
    with pytest.raises(ValueError, match="inputs, hidden units, outputs"):
        two_layer.unpack(w, (3, 4))
    with pytest.raises(ValueError, match="alpha must be a positive"):
        hessians.inverse_hessian(w, WIDTHS, X, 0)


def test_a_woodbury_update_matches_a_fresh_inverse():
    H, b = np.array([[2.0, 1], [1, 3]]), np.array([1, -2])
    assert_allclose(
        hessians.woodbury_update(np.linalg.inv(H), b), np.linalg.inv(H + np.outer(b, b))
    )


def test_backpropagating_weights_the_jacobian_by_the_errors():
    rng = np.random.default_rng(0)
    network, errors = (
        (rng.normal(size=21), (2, 5, 1), rng.normal(size=(4, 2))),
        rng.normal(size=(4, 1)),
    )
    wanted = np.tensordot(errors, two_layer.weight_jacobian(*network))
    assert_allclose(two_layer.backpropagate(*network, errors), wanted)

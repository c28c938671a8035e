import autograd.numpy as anp
import numpy as np
import pytest
from autograd import elementwise_grad
from scipy.special import expit

from reference.activations import activate, activation_derivative, softplus, stable_tanh

ORACLES = {
    "sigmoid": lambda z: 1 / (1 + anp.exp(-z)),
    "tanh": anp.tanh,
    "softplus": lambda z: anp.logaddexp(0, z),
    "relu": lambda z: anp.where(z > 0, z, 0.0),
}


@pytest.mark.parametrize("name", ORACLES)
def test_values_and_derivatives_match_autograd(name):
    z = np.append(np.random.default_rng(0).normal(scale=3, size=23), 0).reshape(2, 3, 4)
    np.testing.assert_allclose(activate(z, name), ORACLES[name](z), atol=1e-15)
    np.testing.assert_allclose(
        activation_derivative(z, name), elementwise_grad(ORACLES[name])(z), atol=1e-15
    )


@pytest.mark.filterwarnings("error")
def test_extreme_inputs_keep_their_precision():
    z = np.array([-1000, -40, -1e-12, 1e-12, 40, 1000])
    np.testing.assert_allclose(stable_tanh(z), np.tanh(z), rtol=1e-14)
    np.testing.assert_allclose(softplus(z), np.logaddexp(0, z), rtol=1e-14)
    np.testing.assert_allclose(activation_derivative(z, "sigmoid"), expit(z) * expit(-z))


def test_bad_arguments():
    with pytest.raises(ValueError, match="must be one of"):
        activate(np.zeros(2), "ReLU")
    with pytest.raises(ValueError, match="NaN"):
        softplus([np.nan])

"""Activation functions and their derivatives. Each acts on every entry of an array."""

import numpy as np

from reference.arguments import Array, checked, one_of
from reference.classification import sigmoid

ACTIVATION = one_of("sigmoid", "tanh", "softplus", "relu")


@checked(z="...")
def stable_tanh(z: Array) -> Array:
    """Return tanh(z) = (e^z - e^-z) / (e^z + e^-z) for each entry of z.

    Args:
        z: an array of any shape. Entries may be as far out as -1000 and 1000, where e^z or
            e^-z overflows.

    Returns:
        An array of the same shape, with entries from -1 to 1.
    """
    shrunk = np.expm1(-2 * np.abs(z))
    return -np.sign(z) * shrunk / (2 + shrunk)


@checked(z="...")
def softplus(z: Array) -> Array:
    """Return ln(1 + e^z) for each entry of z.

    Args:
        z: an array of any shape. Entries may be as far out as -1000 and 1000, where e^-z or
            e^z overflows.

    Returns:
        An array of the same shape, with no infinite entry.
    """
    return np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))


@checked(z="...")
def relu(z: Array) -> Array:
    """Return max(0, z) for each entry of z.

    Args:
        z: an array of any shape.

    Returns:
        A new array of the same shape.
    """
    return np.maximum(z, 0)


@checked(activation=ACTIVATION)
def activate(z: Array, activation: str) -> Array:
    """Apply the function named "sigmoid", "tanh", "softplus" or "relu" to each entry of z."""
    functions = {"sigmoid": sigmoid, "tanh": stable_tanh, "softplus": softplus, "relu": relu}
    return functions[activation](z)


@checked(z="...", activation=ACTIVATION)
def activation_derivative(z: Array, activation: str) -> Array:
    """Return f'(z) for each entry of z, where f is the named activation function.

    Args:
        z: an array of any shape: the inputs of f, not its outputs. Entries may be as far out
            as -1000 and 1000.
        activation: "sigmoid", "tanh", "softplus" or "relu". ReLU has no derivative at exactly
            0: use 0 there.

    Returns:
        An array of the same shape.
    """
    if activation == "sigmoid":
        return sigmoid(z) * sigmoid(-z)
    if activation == "tanh":
        return 1 - stable_tanh(z) ** 2
    if activation == "softplus":
        return sigmoid(z)
    return np.where(z > 0, 1, 0).astype(z.dtype)

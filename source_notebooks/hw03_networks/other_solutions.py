"""Right solutions in another style, written from the stubs alone."""

import copy
import math
from typing import Any

import numpy as np


def sigmoid(z: Any) -> Any:
    return np.exp(np.minimum(z, 0)) / (1 + np.exp(-np.abs(z)))


def stable_tanh(z: Any) -> Any:
    small = np.exp(-2 * np.abs(z))
    return np.sign(z) * (1 - small) / (1 + small)


def softplus(z: Any) -> Any:
    values = [
        v + math.log(1 + math.exp(-v)) if v > 0 else math.log(1 + math.exp(v)) for v in z.flat
    ]
    return np.reshape(values, z.shape)


def relu(z: Any) -> Any:
    return (z + abs(z)) / 2


def activate(z: Any, activation: str) -> Any:
    functions = {"sigmoid": sigmoid, "tanh": stable_tanh, "softplus": softplus, "relu": relu}
    return functions[activation](z)


def activation_derivative(z: Any, activation: str) -> Any:
    if activation == "relu":
        return np.heaviside(z, 0)
    if activation == "softplus":
        return 1 - sigmoid(-z)
    stretch = 2 if activation == "tanh" else 1
    return stretch**2 * sigmoid(stretch * z) * sigmoid(-stretch * z)


def forward_pass(weights: Any, biases: Any, X: Any, activation: str) -> Any:
    z = np.array([weights[0].T @ row + biases[0] for row in X])
    if len(weights) == 1:
        return [[X], [z]]
    inputs, zs = forward_pass(weights[1:], biases[1:], activate(z, activation), activation)
    return [[X, *inputs], [z, *zs]]


def head_output(scores: Any, head: str) -> Any:
    if head == "softmax":
        return np.array([np.exp(row - np.logaddexp.reduce(row)) for row in scores])
    return sigmoid(scores) if head == "logistic" else scores


def head_loss(scores: Any, Y: Any, head: str) -> float:
    total = 0.0
    for s, y in zip(scores, Y, strict=True):
        if head == "squared":
            total += math.dist(s, y) ** 2 / 2
        elif head == "logistic":
            total += sum(softplus(s) - y * s)
        else:
            total += np.logaddexp.reduce(s) - s[np.argmax(y)]
    return total / len(Y)


def backprop_errors(weights: Any, zs: Any, output_error: Any, activation: str) -> Any:
    if len(weights) == 1:
        return [output_error]
    later = backprop_errors(weights[1:], zs[1:], output_error, activation)
    slopes = activation_derivative(zs[0], activation)
    return [np.einsum("jk,ik,ij->ij", weights[1], later[0], slopes), *later]


def layer_gradients(inputs: Any, deltas: Any) -> Any:
    for_weights = [
        sum(np.outer(a, d) for a, d in zip(layer, delta, strict=True)) / len(delta)
        for layer, delta in zip(inputs, deltas, strict=True)
    ]
    return tuple(for_weights), tuple(sum(delta) / len(delta) for delta in deltas)


def numerical_gradients(
    weights: Any, biases: Any, X: Any, Y: Any, activation: str, head: str, step: float = 1e-05
) -> Any:
    gradients = [[np.zeros(array.shape) for array in part] for part in (weights, biases)]
    for part, arrays in enumerate(gradients):
        for layer, array in enumerate(arrays):
            for place in range(array.size):
                for signed in (step, -step):
                    moved = copy.deepcopy([weights, biases])
                    moved[part][layer].flat[place] += signed
                    scores = forward_pass(moved[0], moved[1], X, activation)[1][-1]
                    array.flat[place] += head_loss(scores, Y, head) / (2 * signed)
    return gradients


def weight_decay(weights: Any, lam: float) -> Any:
    length = math.hypot(*(value for matrix in weights for value in matrix.flat))
    return lam * length**2 / 2, [(lam * matrix).tolist() for matrix in weights]


def training_step(
    weights: Any,
    biases: Any,
    X: Any,
    Y: Any,
    activation: str,
    head: str,
    rate: float,
    lam: float = 0,
) -> Any:
    new_weights = [(1 - rate * lam) * matrix for matrix in weights]
    new_biases = [np.array(vector, dtype=float) for vector in biases]
    for x, y in zip(X, Y, strict=True):
        inputs, zs = forward_pass(weights, biases, x[None], activation)
        deltas = backprop_errors(weights, zs, head_output(zs[-1], head) - y, activation)
        for layer, delta in enumerate(deltas):
            new_weights[layer] -= rate * np.outer(inputs[layer], delta) / len(X)
            new_biases[layer] -= rate * delta[0] / len(X)
    return new_weights, new_biases


def autoencoder_loss(
    X: Any, encoder: Any, code_bias: Any, output_bias: Any, activation: str, decoder: Any = None
) -> float:
    weights = [encoder, encoder.T if decoder is None else decoder]
    _, zs = forward_pass(weights, [code_bias, output_bias], X, activation)
    return head_loss(zs[-1], X, "squared")


def value_and_slopes(operation: str, a: float, b: float) -> Any:
    if operation in ("add", "sub"):
        sign = 1 if operation == "add" else -1
        return a + sign * b, [1, sign]
    if operation == "mul":
        return a * b, [b, a]
    if operation == "div":
        return a / b, [1 / b, -a / b**2]
    if operation == "square":
        return a * a, [2 * a]
    if operation == "relu":
        return max(a, 0), [float(a > 0)]
    if operation == "exp":
        return math.exp(a), [math.exp(a)]
    if operation == "log":
        return math.log(a), [1 / a]
    return math.tanh(a), [1 - math.tanh(a) ** 2]


def reverse_mode(inputs: Any, nodes: Any) -> Any:
    # The backward sweep is back substitution in (I - J)^T g = (0, ..., 0, 1).
    values = list(inputs)
    identity = np.eye(len(values) + len(nodes))
    system = identity.copy()
    for operation, parents in nodes:
        value, slopes = value_and_slopes(operation, values[parents[0]], values[parents[-1]])
        for parent, slope in zip(parents, slopes, strict=True):
            system[parent, len(values)] -= slope
        values.append(value)
    return np.linalg.solve(system, identity[-1]).tolist()

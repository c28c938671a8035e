"""Homework 3: the known mistakes that take more than a line."""

from collections.abc import Callable
from typing import Any

import numpy as np

from reference import autodiff, networks
from reference.activations import activate, activation_derivative
from reference.arguments import Array, Matrix, Vector
from reference.networks import Layers, Network

Function = Callable[..., Any]


def derivative_replaced(name: str, wrong: Function) -> Function:
    return lambda z, activation: (
        wrong(z) if activation == name else activation_derivative(z, activation)
    )


def derivative_from_output(z: Array, activation: str) -> Array:
    shortcuts = {"sigmoid": z * (1 - z), "tanh": 1 - z**2}
    return shortcuts.get(activation, activation_derivative(z, activation))


def activates_the_scores(weights: Layers, biases: Layers, X: Matrix, activation: str) -> Network:
    inputs, zs = networks.forward_pass(weights, biases, X, activation)
    return inputs, [*zs[:-1], activate(zs[-1], activation)]


def passes_on_z(weights: Layers, biases: Layers, X: Matrix, activation: str) -> Network:
    values = [X]
    for W, b in zip(weights, biases, strict=True):
        values.append(values[-1] @ W + b)
    return values[:-1], values[1:]


def lists_outputs(weights: Layers, biases: Layers, X: Matrix, activation: str) -> Network:
    inputs, zs = networks.forward_pass(weights, biases, X, activation)
    return [*inputs[1:], zs[-1]], zs


def lists_one_more(weights: Layers, biases: Layers, X: Matrix, activation: str) -> Network:
    inputs, zs = networks.forward_pass(weights, biases, X, activation)
    return [*inputs, activate(zs[-1], activation)], zs


def relu_in_place(weights: Layers, biases: Layers, X: Matrix, activation: str) -> Network:
    inputs, zs = networks.forward_pass(weights, biases, X, activation)
    return inputs, [*inputs[1:], zs[-1]] if activation == "relu" else zs


def normalised(weights: Matrix, axis: int | None = 1) -> Matrix:
    return weights / weights.sum(axis=axis, keepdims=True)


def softmax_replaced(wrong: Function) -> Function:
    return lambda scores, head: (
        wrong(scores) if head == "softmax" else networks.head_output(scores, head)
    )


def log_of_probabilities(scores: Matrix, Y: Matrix, head: str, guard: float = 0.0) -> float:
    if head == "squared":
        return networks.head_loss(scores, Y, head)
    p = networks.head_output(scores, head)
    terms = Y * np.log(p + guard) + ((1 - Y) * np.log(1 - p + guard) if head == "logistic" else 0)
    return -terms.sum() / len(Y)


def logistic_ones_only(scores: Matrix, Y: Matrix, head: str) -> float:
    if head != "logistic":
        return networks.head_loss(scores, Y, head)
    return np.sum(Y * np.logaddexp(0, -scores)) / len(Y)


def errors_by(rule: Function) -> Function:
    """Backpropagate with rule(later error, later weights, z, activation) as the step."""

    def errors(weights: Layers, zs: Layers, output_error: Matrix, activation: str) -> Layers:
        deltas = [output_error]
        for W, z in zip(weights[:0:-1], zs[-2::-1], strict=True):
            deltas.append(rule(deltas[-1], W, z, activation))
        return deltas[::-1]

    return errors


def derivative_at_the_output(
    weights: Layers, zs: Layers, output_error: Matrix, activation: str
) -> Layers:
    scaled = output_error * activation_derivative(zs[-1], activation)
    return networks.backprop_errors(weights, zs, scaled, activation)


def gradients_scaled(weights_by_n: bool, biases_by_n: bool) -> Function:
    def gradients(inputs: Layers, deltas: Layers) -> Network:
        (dW, db), n = networks.layer_gradients(inputs, deltas), len(inputs[0])
        return [g * n**weights_by_n for g in dW], [g * n**biases_by_n for g in db]

    return gradients


def divided_by_layers(inputs: Layers, deltas: Layers) -> Network:
    return scaled(networks.layer_gradients(inputs, deltas), len(inputs[0]) / len(inputs))


def multiplied_by_step(
    weights: Layers,
    biases: Layers,
    X: Matrix,
    Y: Matrix,
    activation: str,
    head: str,
    step: float = 1e-5,
) -> Network:
    estimates = networks.numerical_gradients(weights, biases, X, Y, activation, head, step)
    return scaled(estimates, step**2)


def scaled(gradients: Network, factor: float) -> Network:
    return [factor * g for g in gradients[0]], [factor * g for g in gradients[1]]


def differences_by(low: int, divisor: int, restore: bool = True) -> Function:
    """Estimate each gradient as (loss at +step - loss at low * step) / (divisor * step)."""

    def gradients(
        weights: Layers,
        biases: Layers,
        X: Matrix,
        Y: Matrix,
        activation: str,
        head: str,
        step: float = 1e-5,
    ) -> Network:
        def loss() -> float:
            _, zs = networks.forward_pass(weights, biases, X, activation)
            return networks.head_loss(zs[-1], Y, head)

        def estimate(array: Array) -> Array:
            gradient = np.empty_like(array)
            for index, original in np.ndenumerate(array.copy()):
                array[index] = original + step
                above = loss()
                array[index] = original + low * step
                gradient[index] = (above - loss()) / (divisor * step)
                if restore:
                    array[index] = original
            return gradient

        return [estimate(W) for W in weights], [estimate(b) for b in biases]

    return gradients


def step_by(update: Function, predict: Function = networks.head_output) -> Function:
    """Take a step in which update(W, b, dW, db, rate, lam) gives each layer's new (W, b)."""

    def step(
        weights: Layers,
        biases: Layers,
        X: Matrix,
        Y: Matrix,
        activation: str,
        head: str,
        rate: float,
        lam: float = 0,
    ) -> Network:
        inputs, zs = networks.forward_pass(weights, biases, X, activation)
        deltas = networks.backprop_errors(weights, zs, predict(zs[-1], head) - Y, activation)
        layers = zip(weights, biases, *networks.layer_gradients(inputs, deltas), strict=True)
        new = [update(*layer, rate, lam) for layer in layers]
        return [W for W, _ in new], [b for _, b in new]

    return step


def reconstruction_loss(last: bool = False, hidden: bool = True) -> Function:
    """The autoencoder's loss, with the activation applied where the flags say."""

    def loss(
        X: Matrix,
        encoder: Matrix,
        code_bias: Vector,
        output_bias: Vector,
        activation: str,
        decoder: Matrix | None = None,
    ) -> float:
        z = X @ encoder + code_bias
        code = activate(z, activation) if hidden else z
        output = code @ (encoder.T if decoder is None else decoder) + output_bias
        return networks.head_loss(activate(output, activation) if last else output, X, "squared")

    return loss


def sweep_by(combine: Function, backwards: bool = True, distinct: bool = False) -> Function:
    """Sweep a graph, setting a parent to combine(its total, the node's adjoint, the local rate)."""

    def sweep(inputs: Vector, nodes: list[autodiff.Node]) -> Vector:
        values = autodiff.graph_values(inputs, nodes)
        adjoints = np.eye(len(values))[-1]
        for i, (operation, parents) in list(enumerate(nodes, len(inputs)))[
            :: -1 if backwards else 1
        ]:
            rates = autodiff.local_derivatives(operation, [values[p] for p in parents])
            pairs = list(zip(parents, rates, strict=True))
            for parent, rate in dict(pairs).items() if distinct else pairs:
                adjoints[parent] = combine(adjoints[parent], adjoints[i], rate)
        return adjoints

    return sweep


def reads_node_number(inputs: Vector, nodes: list[autodiff.Node]) -> Vector:
    values = autodiff.graph_values(inputs, nodes)
    adjoints = np.eye(len(values))[-1]
    for i, (operation, parents) in reversed(list(enumerate(nodes))):
        rates = autodiff.local_derivatives(operation, [values[p] for p in parents])
        for parent, rate in zip(parents, rates, strict=True):
            adjoints[parent] += adjoints[i] * rate
    return adjoints

"""Automatic differentiation of a scalar computation graph.

Values 0 to m - 1 are the inputs. nodes[i] is (operation, parents) and computes value m + i from
earlier values. The last value is the output.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from reference.arguments import Index, Sizes, Vector, checked

Node = tuple[str, Sequence[int]]

_ARITY = {"add": 2, "sub": 2, "mul": 2, "div": 2} | dict.fromkeys(
    ("square", "relu", "exp", "log", "tanh"), 1
)


def _nodes(name: str, value: Any, sizes: Sizes) -> list[Node]:
    if len(value) == 0:
        raise ValueError(f"{name} is empty")
    nodes: list[Node] = []
    for i, (operation, parents) in enumerate(value):
        if operation not in _ARITY:
            raise ValueError(f"{name}[{i}] has the unknown operation {operation!r}")
        limits = {"arity": _ARITY[operation], "its own index": sizes["m"] + i}
        rule = Index("arity", below="its own index")
        nodes.append((operation, rule(f"the parents of {name}[{i}]", parents, limits).tolist()))
    return nodes


def apply_operation(operation: str, arguments: Sequence[float]) -> float:
    """Return the value of one node. Only the first four operations have a second argument."""
    a, b = arguments[0], arguments[-1]
    return {
        "add": lambda: a + b,
        "sub": lambda: a - b,
        "mul": lambda: a * b,
        "div": lambda: a / b,
        "square": lambda: a * a,
        "relu": lambda: max(a, 0),
        "exp": lambda: np.exp(a),
        "log": lambda: np.log(a),
        "tanh": lambda: np.tanh(a),
    }[operation]()


def local_derivatives(operation: str, arguments: Sequence[float]) -> list[float]:
    """Return the derivative of one node with respect to each of its arguments, in order."""
    a, b = arguments[0], arguments[-1]
    rules: dict = {
        "add": lambda: [1, 1],
        "sub": lambda: [1, -1],
        "mul": lambda: [b, a],
        "div": lambda: [1 / b, -a / b**2],
        "square": lambda: [2 * a],
        "relu": lambda: [1 if a > 0 else 0],
        "exp": lambda: [np.exp(a)],
        "log": lambda: [1 / a],
        "tanh": lambda: [1 - np.tanh(a) ** 2],
    }
    return rules[operation]()


@checked(inputs="m", nodes=_nodes)
def graph_values(inputs: Vector, nodes: Sequence[Node]) -> Vector:
    """Return every value of a computation graph: the m inputs, and then one for each node."""
    values = list(inputs)
    for operation, parents in nodes:
        values.append(apply_operation(operation, [values[p] for p in parents]))
    return np.array(values)


@checked(inputs="m", nodes=_nodes)
def reverse_mode(inputs: Vector, nodes: Sequence[Node]) -> Vector:
    """Return the derivative of a graph's output with respect to each of its values.

    Args:
        inputs: (m,), the values numbered 0 to m - 1.
        nodes: a list of N pairs (operation, parents), N >= 1. Node i computes value m + i by
            applying the operation to the earlier values whose numbers are in `parents`. The
            last node is the output. A value may be used many times, even twice by one node,
            or not at all.

    Returns:
        (m + N,), in the order of `graph_values`. The last entry is 1. A value that does not
        affect the output has 0.
    """
    values = graph_values(inputs, nodes)
    adjoints = np.zeros_like(values)
    adjoints[-1] = 1
    for i, (operation, parents) in reversed(list(enumerate(nodes, start=len(inputs)))):
        derivatives = local_derivatives(operation, [values[p] for p in parents])
        for parent, derivative in zip(parents, derivatives, strict=True):
            adjoints[parent] += adjoints[i] * derivative
    return adjoints


@checked(inputs="m", nodes=_nodes, direction="m")
def forward_mode(inputs: Vector, nodes: Sequence[Node], direction: Vector) -> Vector:
    """Return the rate of change of every value, (m + N,), as the inputs move along `direction`."""
    values, rates = graph_values(inputs, nodes), list(direction)
    for operation, parents in nodes:
        derivatives = local_derivatives(operation, [values[p] for p in parents])
        rates.append(sum(d * rates[p] for d, p in zip(derivatives, parents, strict=True)))
    return np.array(rates)

import numpy as np
import pytest

from reference.autodiff import (
    apply_operation,
    forward_mode,
    graph_values,
    local_derivatives,
    reverse_mode,
)

# ((x * x - y) / exp(y)) ** 2 + log(relu(x)) * tanh(y) + relu(y); z is unused.
NODES = [
    ("mul", (0, 0)),
    ("sub", (3, 1)),
    ("exp", (1,)),
    ("div", (4, 5)),
    ("square", (6,)),
    ("relu", (0,)),
    ("log", (8,)),
    ("tanh", (1,)),
    ("mul", (9, 10)),
    ("add", (7, 11)),
    ("relu", (1,)),
    ("add", (12, 13)),
]


def formula(x, y, z):
    return ((x * x - y) / np.exp(y)) ** 2 + np.log(x) * np.tanh(y) + max(y, 0)


@pytest.mark.parametrize("point", [(1.3, -0.4, 2), (0.2, 0.9, -1)])
def test_both_modes_match_finite_differences(point):
    assert graph_values(point, NODES)[-1] == pytest.approx(formula(*point))
    numerical = [(formula(*(point + h)) - formula(*(point - h))) / 2e-6 for h in 1e-6 * np.eye(3)]
    assert reverse_mode(point, NODES)[:3] == pytest.approx(numerical)
    assert [forward_mode(point, NODES, e)[-1] for e in np.eye(3)] == pytest.approx(numerical)


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ([], "empty"),
        ([("pow", (0, 1))], "unknown operation"),
        ([("add", (0,))], "arity = 2"),
        ([("add", (0, 2))], "below its own index"),
    ],
)
def test_bad_graphs(nodes, message):
    with pytest.raises(ValueError, match=message):
        reverse_mode([1, 2], nodes)


@pytest.mark.parametrize(
    "operation", ["add", "sub", "mul", "div", "square", "relu", "exp", "log", "tanh"]
)
def test_local_derivatives_match_finite_differences(operation):
    point = np.array([0.7, -1.3] if operation in ("add", "sub", "mul", "div") else [0.7])
    slopes = [
        (apply_operation(operation, point + h) - apply_operation(operation, point - h)) / 2e-6
        for h in 1e-6 * np.eye(len(point))
    ]
    assert local_derivatives(operation, point) == pytest.approx(slopes)

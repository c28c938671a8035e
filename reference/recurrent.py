"""Recurrent networks: the plain cell and the LSTM, with H hidden units and D inputs.

Every weight matrix acts on the concatenation [h, x], with h first, and has one bias.
"""

import numpy as np

from reference.arguments import POSITIVE_COUNT, Array, Matrix, Vector, checked, jointly
from reference.libraries import on_first_use

expit = on_first_use("scipy.special:expit")


def _acts_on_state_and_input(W: Array, b: Array, n_inputs: int) -> None:
    if W.shape[-1] != b.shape[-1] + n_inputs:
        wanted = f"H + D = {b.shape[-1]} + {n_inputs}"
        raise ValueError(f"W acts on [h, x], so it needs {wanted} columns, not {W.shape[-1]}")
    if W.ndim == 3 and len(W) != 4:
        raise ValueError(f"W must stack 4 matrices (three gates and the candidate), not {len(W)}")


def _fits_step(W: Array, b: Array, x: Vector) -> None:
    _acts_on_state_and_input(W, b, len(x))


def _fits_sequence(W: Array, b: Array, X: Matrix) -> None:
    _acts_on_state_and_input(W, b, X.shape[1])


@checked(h="H", x="D", W="H H+D", b="H")
@jointly(_fits_step)
def rnn_step(h: Vector, x: Vector, W: Matrix, b: Vector) -> Vector:
    """Return the next state of a plain recurrent network, tanh(W [h, x] + b).

    Args:
        h: (H,), the previous state.
        x: (D,), the input at this step.
        W: (H, H + D). It acts on h and x joined into one vector, with h first.
        b: (H,).

    Returns:
        (H,).
    """
    return np.tanh(W @ np.concatenate([h, x]) + b)


@checked(X="T D", W="H H+D", b="H", h0="H")
@jointly(_fits_sequence)
def rnn_sequence(X: Matrix, W: Matrix, b: Vector, h0: Vector | None = None) -> Matrix:
    """Return the state after each row of X, (T, H), starting from h0 or from zeros."""
    states = [np.zeros(len(b)) if h0 is None else h0]
    for x in X:
        states.append(np.tanh(W @ np.concatenate([states[-1], x]) + b))
    return np.array(states[1:])


@checked(h="H", x="D", W="4 H H+D", b="4 H")
@jointly(_fits_step)
def lstm_gates(h: Vector, x: Vector, W: Array, b: Matrix) -> Matrix:
    """Return the forget gate, input gate, candidate and output gate, as the rows of (4, H)."""
    scores = W @ np.concatenate([h, x]) + b
    gates = expit(scores)
    gates[2] = np.tanh(scores[2])
    return gates


@checked(h="H", c="H", x="D", W="4 H H+D", b="4 H")
@jointly(_fits_step)
def lstm_step(h: Vector, c: Vector, x: Vector, W: Array, b: Matrix) -> tuple[Vector, Vector]:
    """Return the output and the cell state of an LSTM after one input.

    The three gates use the sigmoid and the candidate uses tanh. With * element by element,
    new c = forget * c + input * candidate, and new h = output * tanh(new c).

    Args:
        h: (H,), the previous output.
        c: (H,), the previous cell state.
        x: (D,), the input at this step.
        W: (4, H, H + D). W[0], W[1], W[2] and W[3] belong to the forget gate, the input gate,
            the candidate and the output gate. Each acts on h and x joined, with h first.
        b: (4, H), the biases, in the same order.

    Returns:
        (new h, new c), each (H,).
    """
    forget, write, candidate, output = W @ np.concatenate([h, x]) + b
    cell = expit(forget) * c + expit(write) * np.tanh(candidate)
    return expit(output) * np.tanh(cell), cell


@checked(X="T D", W="4 H H+D", b="4 H", h0="H", c0="H")
@jointly(_fits_sequence)
def lstm_sequence(
    X: Matrix, W: Array, b: Matrix, h0: Vector | None = None, c0: Vector | None = None
) -> tuple[Matrix, Matrix]:
    """Run an LSTM over a sequence, with the same weights at every step.

    Args:
        X: (T, D). Row t is the input at step t. T is at least 1.
        W: (4, H, H + D), as in `lstm_step`.
        b: (4, H), as in `lstm_step`.
        h0: (H,), the output before the first step. None means zeros.
        c0: (H,), the cell state before the first step. None means zeros.

    Returns:
        (outputs, cells), each (T, H). Row t holds h or c just after reading X[t], so h0 and
        c0 are not included.
    """
    h = np.zeros_like(b[0]) if h0 is None else h0
    c = np.zeros_like(b[0]) if c0 is None else c0
    outputs, cells = [], []
    for x in X:
        h, c = lstm_step(h, c, x, W, b)
        outputs.append(h)
        cells.append(c)
    return np.array(outputs), np.array(cells)


@checked(n_inputs=POSITIVE_COUNT, n_hidden=POSITIVE_COUNT)
def rnn_parameter_count(n_inputs: int, n_hidden: int) -> int:
    """Return the weights and biases of a plain recurrent cell, for a sequence of any length."""
    return n_hidden * (n_hidden + n_inputs + 1)


def lstm_parameter_count(n_inputs: int, n_hidden: int) -> int:
    """Return the weights and biases of an LSTM. PyTorch keeps a second bias: 4H more."""
    return 4 * rnn_parameter_count(n_inputs, n_hidden)

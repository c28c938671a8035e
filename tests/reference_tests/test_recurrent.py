import numpy as np
import pytest
from onnx import helper
from onnx.reference import ReferenceEvaluator

from reference import recurrent

T, D, H = 6, 2, 3
RNG = np.random.default_rng(0)
X, W, B = RNG.normal(size=(T, D)), RNG.normal(size=(4, H, H + D)), RNG.normal(size=(4, H))
H0, C0 = RNG.normal(size=(2, H))


def run_onnx(operator, inputs, weights, bias, **initial):
    feeds = {
        "X": inputs[:, None],
        "W": weights[None, :, H:],
        "R": weights[None, :, :H],
        "B": np.concatenate([bias, 0 * bias])[None],
        **{name: state[None, None] for name, state in initial.items()},
    }
    node = helper.make_node(operator, ["X", "W", "R", "B", "", *initial], ["Y"], hidden_size=H)
    return ReferenceEvaluator(node).run(None, feeds)[0].reshape(-1, H)


def onnx_lstm(h0, c0):
    order = [1, 3, 0, 2]  # ONNX stacks input, output, forget, candidate.
    return run_onnx("LSTM", X, np.vstack(W[order]), B[order].ravel(), h0=h0, c0=c0)


def test_plain_network_matches_onnx():
    expected = run_onnx("RNN", X, W[0], B[0], h0=H0)
    np.testing.assert_allclose(recurrent.rnn_sequence(X, W[0], B[0], H0), expected)
    np.testing.assert_allclose(recurrent.rnn_step(H0, X[0], W[0], B[0]), expected[0])
    from_zeros = run_onnx("RNN", X, W[0], B[0], h0=0 * H0)
    np.testing.assert_allclose(recurrent.rnn_sequence(X, W[0], B[0]), from_zeros)


def test_lstm_matches_onnx():
    np.testing.assert_allclose(recurrent.lstm_sequence(X, W, B, H0, C0)[0], onnx_lstm(H0, C0))
    np.testing.assert_allclose(recurrent.lstm_sequence(X, W, B)[0], onnx_lstm(0 * H0, 0 * C0))


def test_gates_give_the_step():
    forget, write, candidate, output = recurrent.lstm_gates(H0, X[0], W, B)
    h, c = recurrent.lstm_step(H0, C0, X[0], W, B)
    np.testing.assert_allclose(c, forget * C0 + write * candidate)
    np.testing.assert_allclose([h, output * np.tanh(c)], [onnx_lstm(H0, C0)[0]] * 2)


def test_saturated_gates_hold_the_cell_state():
    bias = B + np.array([[1000], [-1000], [0], [0]])
    np.testing.assert_allclose(recurrent.lstm_sequence(X, W, bias, c0=C0)[1], [C0] * T)


def test_parameter_counts():
    assert recurrent.rnn_parameter_count(D, H) == W[0].size + B[0].size
    assert recurrent.lstm_parameter_count(D, H) == W.size + B.size


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: recurrent.rnn_step(H0, X[0], W[0, :, 1:], B[0]), r"H \+ D = 3 \+ 2"),
        (lambda: recurrent.lstm_step(H0, C0, X[0], W[:3], B[:3]), "4 matrices"),
        (lambda: recurrent.lstm_sequence(X, W, B, c0=X[0]), "with H = 3"),
        (lambda: recurrent.lstm_sequence(X[:0], W, B), "X is empty"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()

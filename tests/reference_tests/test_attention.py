import numpy as np
import pytest
from onnx import helper
from onnx.reference import ReferenceEvaluator

from reference.attention import gating_attention, scaled_attention

RNG = np.random.default_rng(0)
Q, K, V = RNG.normal(size=(2, 4)), RNG.normal(size=(5, 4)), RNG.normal(size=(5, 3))


def onnx_attention(queries, keys, values, **options):
    node = helper.make_node("Attention", ["Q", "K", "V"], ["Y"], **options)
    feeds = {"Q": queries[None, None], "K": keys[None, None], "V": values[None, None]}
    return ReferenceEvaluator(node).run(None, feeds)[0][0, 0]


def test_scaled_attention_matches_onnx():
    outputs, weights = scaled_attention(Q, K, V)
    np.testing.assert_allclose(outputs, onnx_attention(Q, K, V))
    np.testing.assert_allclose(weights, onnx_attention(Q, K, np.eye(5)))


def test_gating_attention_matches_onnx():
    expected = onnx_attention(Q[:1], K, np.diag(V[:, 0]), scale=1.0)[0]
    np.testing.assert_allclose(gating_attention(Q[0], K.T, V[:, 0]), expected)


def test_sigmoid_gates_act_on_each_key_alone():
    gated = gating_attention([np.log(3)], [[1, 0, -1]], [8, 8, 8], "sigmoid")
    np.testing.assert_allclose(gated, [6, 4, 2])


def test_the_order_of_the_pairs_does_not_matter():
    order = [3, 0, 4, 1, 2]
    shuffled, _ = scaled_attention(Q, K[order], V[order])
    np.testing.assert_allclose(shuffled, scaled_attention(Q, K, V)[0])


def test_huge_scores_look_up_the_best_key():
    np.testing.assert_allclose(scaled_attention(1e6 * Q, K, V)[0], V[(Q @ K.T).argmax(axis=1)])


def test_bad_arguments():
    with pytest.raises(ValueError, match="squash must be"):
        gating_attention(Q[0], K.T, V[:, 0], "tanh")
    with pytest.raises(ValueError, match="with d = 4"):
        gating_attention(Q[0], K, V[:, 0])
    with pytest.raises(ValueError, match="with n = 5"):
        scaled_attention(Q, K, V[1:])

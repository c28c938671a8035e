"""The fixed signatures, called by position and by name, with plain lists."""

import inspect

import numpy as np
import pytest
from numpy import log
from numpy.testing import assert_allclose

from reference import classification, convolution, hmm, information, mdp, mixtures, pca, regression

CHAIN = {"trans": [[0, 1], [0.5, 0.5]], "emit": [[1, 0], [0.5, 0.5]], "obs": [0, 1]}
MODEL = {"start": [0.5, 0.5], **CHAIN}
IMAGE = [[[1, 2, 3], [4, 5, 6]]]
# In state 0, action 0 pays 1 and ends half the time. Action 1 pays 3 and ends. State 1 is terminal.
WORLD = {"P": [[[0.5, 0.5], [0, 1]], [[0, 1], [0, 1]]], "R": [[1, 3], [0, 0]]}
LINE = {"X": [[1], [2]], "y": [1, 7]}
MIXTURE = {"weights": [0.9, 0.1], "means": [[0], [2]], "variances": [1, 1]}

WORKED_BY_HAND = [
    (hmm.forward, MODEL, [[0.5, 0.25], [0, 5 / 16]]),
    (hmm.backward, CHAIN, [[0.5, 0.25], [1, 1]]),
    (hmm.posterior, MODEL, [[0.8, 0.2], [0, 1]]),
    (hmm.log_likelihood, MODEL, log(5 / 16)),
    (hmm.viterbi, MODEL, [0, 1]),
    (hmm.baum_welch_step, MODEL, ([0.8, 0.2], [[0, 1], [0, 1]], [[1, 0], [1 / 6, 5 / 6]])),
    (
        convolution.conv2d,
        {"x": IMAGE, "filters": [[[[1, 0], [0, 10]]]], "stride": 2, "padding": 1},
        [[[10, 30], [0, 5]]],
    ),
    (convolution.max_pool, {"x": IMAGE, "size": 2, "stride": 1}, [[[5, 6]]]),
    (pca.svd, {"X": [[3, 4], [0, 0], [0, 0]]}, (None, [5, 0], None)),
    (pca.pca, {"X": [[1, 1], [4, 5]], "k": 1}, (None, None, [12.5])),
    (mdp.evaluate_policy, {**WORLD, "policy": [[1, 0], [1, 0]], "gamma": 1}, [2, 0]),
    (mdp.value_iteration, {**WORLD, "gamma": 1}, [3, 0]),
    (mixtures.e_step, {"X": [[1]], **MIXTURE}, [[0.9, 0.1]]),
    (mixtures.m_step, {"X": [[0], [1], [2], [5]], "resp": [[1]] * 4}, ([1], [[2]], [3.5])),
    (regression.least_squares, LINE, [3]),
    (regression.ridge, {**LINE, "lam": 5}, [1]),
    (classification.logistic_irls, {"X": [[1]] * 4, "y": [1, 1, 1, 0]}, [log(3)]),
    (information.kl_divergence, {"p": [1, 0], "q": [0.25, 0.75], "base": 2}, 2),
]


@pytest.mark.parametrize(
    ("function", "arguments", "wanted"),
    WORKED_BY_HAND,
    ids=[function.__name__ for function, _, _ in WORKED_BY_HAND],
)
def test_signature(function, arguments, wanted):
    assert list(inspect.signature(function).parameters)[: len(arguments)] == list(arguments)
    for found in (function(*arguments.values()), function(**arguments)):
        pairs = zip(found, wanted, strict=True) if isinstance(wanted, tuple) else [(found, wanted)]
        for part, expected in pairs:
            if expected is not None:
                assert np.shape(part) == np.shape(expected)
                assert_allclose(part, expected, atol=1e-9)

from fractions import Fraction

import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier, MLPRegressor

from reference import networks


def problem(head, widths=(4, 5, 2, 3), n=7, seed=0):
    rng = np.random.default_rng(seed)
    weights, biases = networks.initial_network(widths, "relu", rng)
    k = widths[-1]
    Y = {
        "squared": rng.normal(size=(n, k)),
        "logistic": rng.integers(2, size=(n, k)),
        "softmax": np.eye(k)[np.arange(n) % k],
    }[head]
    return weights, [rng.normal(size=b.shape) for b in biases], rng.normal(size=(n, widths[0])), Y


def assert_layers_close(ours, theirs, atol=1e-12):
    for mine, other in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(mine, other, atol=atol, rtol=0)


@pytest.mark.parametrize("head", ["squared", "logistic", "softmax"])
@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "relu"])
def test_a_step_matches_scikit_learn(head, activation):
    weights, biases, X, Y = problem(head)
    model = (MLPRegressor if head == "squared" else MLPClassifier)(
        hidden_layer_sizes=(5, 2),
        activation=activation.replace("sigmoid", "logistic"),
        solver="sgd",
        momentum=0,
        alpha=len(X) * 0.2,
        learning_rate_init=0.3,
    )
    targets = Y.argmax(axis=1) if head == "softmax" else Y
    model.partial_fit(X, targets, **({} if head == "squared" else {"classes": [0, 1, 2]}))
    model.coefs_, model.intercepts_ = [W.copy() for W in weights], [b.copy() for b in biases]
    scores = networks.forward_pass(weights, biases, X, activation)[1][-1]
    predict = model.predict if head == "squared" else model.predict_proba
    np.testing.assert_allclose(networks.head_output(scores, head), predict(X))

    model.partial_fit(X, targets)
    # scikit-learn reports the squared loss as a mean over the outputs too.
    loss = networks.head_loss(scores, Y, head) / (3 if head == "squared" else 1)
    assert loss + networks.weight_decay(weights, 0.2)[0] == pytest.approx(model.loss_)
    new = networks.training_step(weights, biases, X, Y, activation, head, 0.3, 0.2)
    assert_layers_close(new[0] + new[1], model.coefs_ + model.intercepts_)


@pytest.mark.parametrize("head", ["squared", "logistic", "softmax"])
@pytest.mark.parametrize("widths", [(3, 2), (2, 3, 1, 2)])
def test_backpropagation_matches_finite_differences(head, widths):
    weights, biases, X, Y = problem(head, widths)
    inputs, zs = networks.forward_pass(weights, biases, X, "softplus")
    error = networks.head_output(zs[-1], head) - Y
    dW, db = networks.layer_gradients(
        inputs, networks.backprop_errors(weights, zs, error, "softplus")
    )
    nW, nb = networks.numerical_gradients(weights, biases, X, Y, "softplus", head)
    assert_layers_close(dW + db, nW + nb, atol=1e-8)


def test_mazurs_step_by_step_example():
    """Mazur, A Step by Step Backpropagation Example: sigmoid outputs with a squared loss."""
    weights = [np.array([[0.15, 0.25], [0.2, 0.3]]), np.array([[0.4, 0.5], [0.45, 0.55]])]
    inputs, zs = networks.forward_pass(weights, [[0.35] * 2, [0.6] * 2], [[0.05, 0.1]], "sigmoid")
    output, target = networks.head_output(zs[-1], "logistic"), [[0.01, 0.99]]
    assert networks.head_loss(output, target, "squared") == pytest.approx(0.298371109)
    error = (output - target) * output * (1 - output)
    dW, _ = networks.layer_gradients(
        inputs, networks.backprop_errors(weights, zs, error, "sigmoid")
    )
    published = [
        [[0.149780716, 0.19956143], [0.24975114, 0.29950229]],
        [[0.35891648, 0.408666186], [0.51130127, 0.561370121]],
    ]
    assert_layers_close([(W - g / 2).T for W, g in zip(weights, dW, strict=True)], published, 1e-8)


def test_fractions_stay_exact():
    third = np.array([[Fraction(1, 3)]])
    weights, _ = networks.training_step(
        [third, third], [third[0], third[0]], third, third, "relu", "squared", Fraction(1, 2)
    )
    assert weights[1][0, 0] == Fraction(1, 3) - Fraction(4, 9) * Fraction(4, 27) / 2


@pytest.mark.parametrize("head", ["logistic", "softmax"])
def test_cross_entropy_survives_huge_scores(head):
    expected = 2000 if head == "softmax" else 1000 + 1000
    assert networks.head_loss([[1000, -1000]], [[0, 1]], head) == pytest.approx(expected)


def test_an_autoencoder_that_projects_loses_the_dropped_directions():
    X = np.random.default_rng(1).normal(size=(9, 4))
    _, s, Vt = np.linalg.svd(X, full_matrices=False)
    # A large bias keeps every ReLU on, and the output bias takes it off again.
    lift = np.full(2, 50.0)
    tied = networks.autoencoder_loss(X, Vt[:2].T, lift, -lift @ Vt[:2], "relu")
    untied = networks.autoencoder_loss(
        X, 2 * Vt[:2].T, lift, -lift @ Vt[:2] / 2, "relu", Vt[:2] / 2
    )
    assert [tied, untied] == pytest.approx([np.sum(s[2:] ** 2) / 18] * 2)


@pytest.mark.parametrize(("activation", "variance"), [("relu", 2 / 300), ("tanh", 2 / 400)])
def test_initial_weights(activation, variance):
    weights, biases = networks.initial_network([300, 100, 2], activation, np.random.default_rng(0))
    assert weights[0].var() == pytest.approx(variance, rel=0.03)
    assert networks.parameter_count([300, 100, 2]) == sum(a.size for a in weights + biases)


@pytest.mark.parametrize("batch_size", [None, 3])
def test_training_learns_xor(batch_size):
    rng = np.random.default_rng(0)
    X, Y = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]]), np.array([[0], [1], [1], [0]])
    start = networks.initial_network([2, 6, 1], "tanh", rng)
    weights, biases, losses = networks.train_network(
        *start, X, Y, "tanh", "logistic", 0.5, 100, batch_size=batch_size, rng=rng
    )
    assert np.array_equal(networks.forward_pass(weights, biases, X, "tanh")[1][-1] > 0, Y)
    assert losses[-1] < 0.1 < losses[0]


def test_bad_arguments():
    weights, biases, X, Y = problem("squared")
    with pytest.raises(ValueError, match=r"weights\[1\] must have shape"):
        networks.forward_pass([W.T for W in weights], biases, X, "relu")
    with pytest.raises(ValueError, match="biases has 2 layers, not 3"):
        networks.forward_pass(weights, biases[1:], X, "relu")
    with pytest.raises(ValueError, match="one array for each layer"):
        networks.weight_decay(weights[0], 1)
    with pytest.raises(ValueError, match="Y must have shape"):
        networks.training_step(weights, biases, X, Y[:, 0], "relu", "squared", 0.1)
    with pytest.raises(ValueError, match="at least the inputs and the outputs"):
        networks.parameter_count([3])

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from reference import information


def test_the_eight_state_example():
    # Bishop, Pattern Recognition and Machine Learning, section 1.6.
    p = [1 / 2, 1 / 4, 1 / 8, 1 / 16, 1 / 64, 1 / 64, 1 / 64, 1 / 64]
    lengths = information.huffman_code_lengths(p)
    assert information.shannon_entropy(p) == pytest.approx(2)
    assert information.shannon_entropy([1 / 8] * 8) == pytest.approx(3)
    assert lengths.tolist() == [1, 2, 3, 4, 6, 6, 6, 6]
    assert information.prefix_code(lengths)[:5] == ["0", "10", "110", "1110", "111100"]


@pytest.mark.parametrize("base", [2, np.e, 10])
@pytest.mark.parametrize("p", [[0.2, 0.5, 0.3], [0, 0.1, 0.9]])
@pytest.mark.parametrize("q", [[0.8, 0.1, 0.1], [0, 0.5, 0.5]])
def test_entropies_match_scipy(p, q, base):
    entropy, kl = stats.entropy(p, base=base), stats.entropy(p, q, base=base)
    assert_allclose(information.shannon_entropy(p, base), entropy)
    assert_allclose(information.kl_divergence(p, q, base), kl)
    assert_allclose(information.cross_entropy(p, q, base), entropy + kl)


def test_the_default_unit_is_the_bit():
    assert information.kl_divergence([1, 0], [0.5, 0.5]) == pytest.approx(1)
    assert information.cross_entropy([1, 0], [0.25, 0.75]) == pytest.approx(2)


def test_the_chain_rule_adds_up_to_the_joint_kl():
    p, q = np.random.default_rng(0).dirichlet(np.ones(12), 2).reshape(2, 3, 4)
    p[0] = 0
    p /= p.sum()
    marginal, conditional = information.kl_chain_rule(p, q)
    assert_allclose(marginal, stats.entropy(p.sum(axis=1), q.sum(axis=1), base=2))
    assert_allclose(marginal + conditional, stats.entropy(p.ravel(), q.ravel(), base=2))


def test_gaussian_kl_matches_quadrature():
    p = stats.multivariate_normal([0, 1], [[2, 1], [1, 3]])
    q = stats.multivariate_normal([1, -1], [[1, -0.5], [-0.5, 2]])
    # The log ratio is quadratic, so four points with the moments of p integrate it exactly.
    points = p.mean + np.sqrt(2) * np.vstack([np.eye(2), -np.eye(2)]) @ np.linalg.cholesky(p.cov).T
    nats = np.mean(p.logpdf(points) - q.logpdf(points))
    assert_allclose(information.gaussian_kl(p.mean, p.cov, q.mean, q.cov, np.e), nats)
    assert_allclose(information.gaussian_kl(p.mean, p.cov, q.mean, q.cov), nats / np.log(2))


def test_jensens_gap_is_the_variance_for_a_square_and_negative_for_a_logarithm():
    values, p = [0, 1, 2, 6], [0, 0.5, 0.3, 0.2]
    variance = stats.rv_discrete(values=(values, p)).var()
    assert_allclose(information.jensen_gap(np.square, values, p), variance)
    assert information.jensen_gap(np.log, values, p) < 0


def test_no_prefix_code_beats_huffman():
    possible = np.array(list(itertools.product(range(1, 5), repeat=5)))
    possible = possible[(0.5**possible).sum(axis=1) <= 1]
    for p in np.random.default_rng(0).dirichlet(np.ones(5), 30):
        lengths = information.huffman_code_lengths(p)
        assert_allclose(lengths @ p, (possible @ p).min())
        assert information.kraft_sum(lengths) == 1
        words = information.prefix_code(lengths)
        assert [len(word) for word in words] == lengths.tolist()
        assert not any(a.startswith(b) for a, b in itertools.permutations(words, 2))


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (information.shannon_entropy, ([0.5, 0.25],), "sum to 1"),
        (information.shannon_entropy, ([1], 1), "above 1"),
        (information.kl_divergence, ([1], [0.5, 0.5]), "shape"),
        (information.conditional_kl, ([[0.5], [0.5]], [[1], [0]]), "undefined"),
        (information.prefix_code, ([1, 1, 2],), "Kraft"),
    ],
)
def test_bad_arguments_are_refused(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.mixture import GaussianMixture
from sklearn.naive_bayes import MultinomialNB

from reference import information, likelihood


@pytest.mark.parametrize("smoothing", [0, 0.5])
def test_bag_of_words_matches_naive_bayes(smoothing):
    counts = np.random.default_rng(0).poisson(3, (12, 5))
    positive = np.arange(12) < 7
    oracle = MultinomialNB(alpha=smoothing, fit_prior=False).fit(counts, positive)
    neg, pos = (likelihood.multinomial_mle(counts[positive == y], smoothing) for y in (0, 1))
    assert_allclose(np.log([neg, pos]), oracle.feature_log_prob_)
    expected = oracle.predict_log_proba(counts) @ [-1, 1]
    assert_allclose(likelihood.multinomial_log_ratio(counts, pos, neg), expected)


def test_an_unseen_word_vetoes_a_class_only_when_it_occurs():
    ratios = likelihood.multinomial_log_ratio([[1, 0], [1, 1]], [1, 0], [0.5, 0.5])
    assert_allclose(ratios, [np.log(2), -np.inf])


def test_multinomial_pmf_matches_scipy():
    counts, theta = np.array([[2, 0, 3], [1, 0, 0]]), [0.3, 0, 0.7]
    expected = [stats.multinomial(row.sum(), theta).logpmf(row) for row in counts]
    assert_allclose(likelihood.multinomial_log_pmf(counts, theta), expected)


def test_the_nll_is_the_empirical_entropy_plus_the_kl_to_the_model():
    empirical = likelihood.empirical_distribution([0, 2, 2, 0, 2], 4)
    assert_allclose(empirical, [0.4, 0, 0.6, 0])
    theta = [0.1, 0.2, 0.3, 0.4]
    nats = stats.entropy(empirical) + information.kl_divergence(empirical, theta, np.e)
    assert_allclose(likelihood.multinomial_nll([[2, 0, 1, 0], [0, 0, 2, 0]], theta), nats)


def test_spherical_gaussian_matches_a_one_component_mixture():
    X = np.random.default_rng(0).normal(2, 3, (9, 4))
    oracle = GaussianMixture(covariance_type="spherical", reg_covar=0, init_params="random").fit(X)
    mean, variance = likelihood.spherical_gaussian_mle(X)
    assert_allclose(mean, oracle.means_[0])
    assert_allclose(variance, oracle.covariances_[0])
    assert_allclose(likelihood.spherical_gaussian_nll(X, mean, variance), -oracle.score(X))


def test_gaussian_classifier_is_the_difference_of_log_densities():
    pos, neg, *points = np.random.default_rng(0).normal(size=(8, 3))
    theta, theta_0 = likelihood.gaussian_ratio_classifier(pos, neg, 4)
    expected = (stats.norm(pos, 2).logpdf(points) - stats.norm(neg, 2).logpdf(points)).sum(axis=1)
    assert_allclose(points @ theta - theta_0, expected)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (likelihood.multinomial_mle, ([[0, 0]],), "no words"),
        (likelihood.multinomial_mle, ([[1, -1]],), "below 0"),
        (likelihood.multinomial_nll, ([[1, 1]], [0.5, 0.2]), "sum to 1"),
        (likelihood.multinomial_log_ratio, ([[1, 1]], [1, 0], [0, 1]), "both classes"),
        (likelihood.empirical_distribution, ([0, 3], 3), "below 3"),
        (likelihood.gaussian_ratio_classifier, ([0], [1], 0), "positive"),
    ],
)
def test_bad_arguments_are_refused(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)

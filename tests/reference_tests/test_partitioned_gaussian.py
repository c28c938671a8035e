from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import hilbert, invhilbert
from scipy.stats import multivariate_normal

from reference import partitioned_gaussian as pg


@pytest.fixture(params=range(3))
def gaussian(request):
    rng = np.random.default_rng(request.param)
    root = rng.normal(size=(5, 7))
    return rng.normal(size=5), root @ root.T, rng.normal(size=5)


def test_joint_is_marginal_times_conditional(gaussian):
    mean, cov, x = gaussian
    seen, rest = [3, 0], [1, 2, 4]
    marginal = multivariate_normal(*pg.gaussian_marginal(mean, cov, seen))
    conditional = multivariate_normal(*pg.gaussian_conditional(mean, cov, seen, x[seen]))
    joint = multivariate_normal(mean, cov).logpdf(x)
    assert_allclose(marginal.logpdf(x[seen]) + conditional.logpdf(x[rest]), joint)


def test_precision_and_covariance_forms_agree(gaussian):
    mean, cov, x = gaussian
    expected = pg.gaussian_conditional(mean, cov, [4, 1], x[:2])
    found = pg.conditional_from_precision(mean, np.linalg.inv(cov), [4, 1], x[:2])
    assert_allclose(np.vstack(found), np.vstack(expected))


def test_block_inverse_needs_no_symmetry(gaussian):
    M = gaussian[1] + np.triu(np.ones((5, 5)))
    blocks = M[:2, :2], M[:2, 2:], M[2:, :2], M[2:, 2:]
    assert_allclose(pg.block_inverse(*blocks), np.linalg.inv(M))
    assert_allclose(pg.schur_complement(*blocks), np.linalg.inv(np.linalg.inv(M)[:2, :2]))


def test_fractions_are_inverted_exactly():
    exact = np.array([[Fraction(1, i + j + 1) for j in range(9)] for i in range(9)])
    assert_allclose(exact.astype(float), hilbert(9))
    assert_array_equal(pg.inverse_by_blocks(exact), invhilbert(9, exact=True))


@pytest.mark.parametrize(
    ("function", "args", "message"),
    [
        (pg.gaussian_marginal, ([0, 0], np.eye(2), [2]), "below"),
        (pg.gaussian_conditional, ([0, 0, 0], np.eye(3), [1, 1], [0, 0]), "twice"),
        (pg.gaussian_conditional, ([0, 0], np.eye(2), [1], [0, 0]), "values"),
        (pg.gaussian_conditional, ([0, 0], [[1, 2], [2, 1]], [1], [0]), "positive definite"),
        (pg.inverse_by_blocks, (np.ones((2, 2), dtype=object),), "Singular"),
    ],
)
def test_bad_arguments(function, args, message):
    with pytest.raises(ValueError, match=message):
        function(*args)

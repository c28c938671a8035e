from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.preprocessing import StandardScaler

from reference import pca


def cloud(seed, n=30, d=5):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, d)) @ rng.normal(size=(d, d)) + rng.normal(0, 5, d)


def with_spectrum(rng, n, d, s):
    U = np.linalg.qr(rng.normal(size=(n, len(s))))[0]
    V = np.linalg.qr(rng.normal(size=(d, len(s))))[0]
    return (U * s) @ V.T


def assert_is_svd(X, atol):
    U, s, Vt = pca.svd(X)
    r = min(X.shape)
    assert (U.shape, s.shape, Vt.shape) == ((len(X), r), (r,), (r, X.shape[1]))
    assert (s >= 0).all() and (np.diff(s) <= 0).all()
    assert_allclose(U.T @ U, np.eye(r), atol=1e-13)
    assert_allclose(Vt @ Vt.T, np.eye(r), atol=1e-13)
    assert_allclose((U * s) @ Vt, X, rtol=0, atol=atol)
    assert_allclose(s, np.linalg.svd(X, compute_uv=False), rtol=0, atol=atol)


def test_standardise_matches_scikit_learn_up_to_the_divisor():
    X = cloud(0)
    assert_allclose(pca.standardise(X), StandardScaler().fit_transform(X) * np.sqrt(29 / 30))


def test_a_constant_column_becomes_zeros_though_its_mean_is_rounded():
    X = np.array([[0.1, 1], [0.1, 2], [0.1, 3]])
    assert X.mean(axis=0)[0] != 0.1
    assert_allclose(pca.standardise(X), [[0, -1], [0, 0], [0, 1]])


def test_covariance_matches_numpy_and_stays_exact():
    assert_allclose(pca.covariance_matrix(cloud(1)), np.cov(cloud(1).T))
    exact = np.array([[Fraction(0)], [Fraction(1)], [Fraction(2)], [Fraction(5)]])
    assert pca.covariance_matrix(exact).tolist() == [[Fraction(14, 3)]]


def test_power_iteration_follows_the_matrix_power():
    A, start = np.cov(cloud(2).T), np.arange(1.0, 6)
    for steps in (0, 1, 4):
        wanted = np.linalg.matrix_power(A, steps) @ start
        assert_allclose(pca.power_iteration(A, start, steps)[1], wanted / np.linalg.norm(wanted))


def test_deflation_finds_eigenpairs_by_magnitude():
    rng = np.random.default_rng(3)
    Q = np.linalg.qr(rng.normal(size=(4, 4)))[0]
    values, vectors = pca.leading_eigenpairs((Q * [-9, 5, 2, 1]) @ Q.T, rng.normal(size=(3, 4)))
    assert_allclose(values, [-9, 5, 2])
    assert_allclose(np.abs(vectors.T @ Q), np.eye(3, 4), atol=1e-12)


def test_svd_matches_strang():
    # Strang, Introduction to Linear Algebra, 5th edition, section 7.2.
    U, s, Vt = pca.svd([[3, 0], [4, 5]])
    signs = np.sign(Vt[:, 1])
    assert_allclose(s, np.sqrt([45, 5]))
    assert_allclose(U * signs, np.array([[1, -3], [3, 1]]) / np.sqrt(10))
    assert_allclose(Vt.T * signs, np.array([[1, -1], [1, 1]]) / np.sqrt(2))


@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (4, 1), (3, 3), (7, 4), (4, 7), (40, 25)])
def test_svd_at_every_rank_with_repeated_values(shape):
    rng = np.random.default_rng(shape)
    for rank in range(min(shape) + 1):
        assert_is_svd(with_spectrum(rng, *shape, rng.choice([0.5, 2, 7], rank)), atol=1e-12)


def test_svd_of_an_ill_conditioned_matrix_is_accurate_to_rounding():
    X = with_spectrum(np.random.default_rng(4), 20, 13, np.logspace(0, -12, 13))
    for scale in (1e-200, 1, 1e200):
        assert_is_svd(scale * X, atol=scale * 1e-13)
        assert_is_svd(scale * X.T, atol=scale * 1e-13)


def test_right_singular_vectors_separate_values_that_squaring_would_drown():
    X = with_spectrum(np.random.default_rng(4), 6, 3, [1, 1e-9, 1e-10])
    overlaps = np.linalg.svd(X)[2] @ pca.right_singular_vectors(X)
    assert_allclose(abs(overlaps), np.eye(3), atol=1e-5)


@pytest.mark.parametrize(("n", "d", "k"), [(30, 5, 2), (30, 5, 5), (6, 11, 4)])
def test_pca_and_its_uses_match_scikit_learn(n, d, k):
    X, new = cloud(5, n, d), cloud(6, 4, d)
    oracle = PCA(k).fit(X)
    directions, scores, variances = pca.pca(X, k)
    signs = np.sign((directions * oracle.components_.T).sum(axis=0))
    assert_allclose(directions * signs, oracle.components_.T, atol=1e-9)
    assert_allclose(scores * signs, oracle.transform(X), atol=1e-9)
    assert_allclose(variances, oracle.explained_variance_)
    assert_allclose(pca.explained_variance(X, k), oracle.explained_variance_ratio_)
    rebuilt = oracle.inverse_transform(oracle.transform(new))
    assert_allclose(pca.reconstruct(new, X.mean(axis=0), directions), rebuilt)
    assert_allclose(pca.whiten(X, k) * signs, PCA(k, whiten=True).fit_transform(X), atol=1e-8)


def test_components_needed():
    X = cloud(7)
    for fraction in (0.3, 0.8, 0.99):
        assert pca.components_needed(X, fraction) == PCA(fraction).fit(X).n_components_
    assert pca.components_needed(np.hstack([X, X]), 1) == 5


def test_low_rank_approximation_matches_a_truncated_svd():
    X = cloud(8)
    oracle = TruncatedSVD(2, algorithm="arpack", random_state=0).fit(X)
    assert_allclose(
        pca.low_rank_approximation(X, 2)[0], oracle.inverse_transform(oracle.transform(X))
    )
    for k in range(6):
        approximation, error = pca.low_rank_approximation(X, k)
        assert np.linalg.matrix_rank(approximation) == k
        assert error == pytest.approx(np.linalg.norm(X - approximation), abs=1e-9)


def test_zca_multiplies_by_the_inverse_square_root_of_the_covariance():
    X = cloud(9)
    values, vectors = np.linalg.eigh(np.cov(X.T))
    wanted = (X - X.mean(axis=0)) @ (vectors / np.sqrt(values)) @ vectors.T
    assert_allclose(pca.zca_whiten(X), wanted, atol=1e-8)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pca.svd([1, 2]), "shape"),
        (lambda: pca.svd([[np.nan]]), "NaN"),
        (lambda: pca.covariance_matrix([[1, 2]]), "at least 2 points"),
        (lambda: pca.pca(cloud(0), 6), "from 1 to 5"),
        (lambda: pca.pca(cloud(0), 1.5), "whole number"),
        (lambda: pca.low_rank_approximation(cloud(0), -1), "from 0 to 5"),
        (lambda: pca.explained_variance(np.ones((3, 2)), 1), "no variance"),
        (lambda: pca.components_needed(cloud(0), 0), "above 0"),
        (lambda: pca.power_iteration([[1, 2], [0, 1]], [1, 0]), "symmetric"),
        (lambda: pca.power_iteration([[1, 0], [0, 0]], [0, 1]), "is zero"),
        (lambda: pca.leading_eigenpairs(np.eye(2), np.ones((3, 2))), "only 2"),
        (lambda: pca.reconstruct(np.ones((3, 2)), [0, 0], np.ones((1, 2))), "directions"),
        (lambda: pca.whiten([[1, 2], [2, 4], [4, 8]], 2), "fewer than 2"),
        (lambda: pca.zca_whiten(cloud(0, 3, 5)), "more than 5"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()

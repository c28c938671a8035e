import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics.pairwise import rbf_kernel

from reference import bases

X = np.array([-1.5, 0.0, 0.4, 2.0])
CENTRES = np.array([-1.0, 0.3, 1.1])


@pytest.mark.parametrize("degree", [0, 1, 5])
def test_polynomial_basis_is_the_vandermonde_matrix(degree):
    expected = np.polynomial.polynomial.polyvander(X, degree)
    np.testing.assert_allclose(bases.polynomial_basis(X, degree), expected)


def test_gaussian_basis_matches_scikit_learn():
    expected = rbf_kernel(X[:, None], CENTRES[:, None], gamma=1 / (2 * 0.7**2))
    np.testing.assert_allclose(bases.gaussian_basis(X, CENTRES, 0.7), expected)


def test_sigmoid_basis_matches_scipy():
    expected = [[expit((x - centre) / 0.7) for centre in CENTRES] for x in X]
    np.testing.assert_allclose(bases.sigmoid_basis(X, CENTRES, 0.7), expected)


def test_fourier_basis_agrees_with_the_fft():
    y = np.random.default_rng(0).normal(size=9)
    products = y @ bases.fourier_basis(np.arange(9) / 3, harmonics=4, period=3)
    spectrum = np.fft.rfft(y)
    np.testing.assert_allclose(products[[0, 1, 3, 5, 7]], spectrum.real)
    np.testing.assert_allclose(products[2::2], -spectrum.imag[1:])


def test_haar_basis_on_four_cells():
    r = np.sqrt(2)
    expected = [[1, 1, r, 0], [1, 1, -r, 0], [1, -1, 0, r], [1, -1, 0, -r], [1, -1, 0, -r]]
    np.testing.assert_allclose(bases.haar_basis([0, 0.25, 0.5, 0.75, 1], 2), expected)


def test_haar_basis_is_orthonormal():
    design = bases.haar_basis(np.arange(64) / 64, 4)
    np.testing.assert_allclose(design.T @ design / 64, np.eye(16), atol=1e-12)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bases.polynomial_basis(X, -1), "degree must be"),
        (lambda: bases.polynomial_basis(X[:, None], 2), "shape"),
        (lambda: bases.gaussian_basis(X, CENTRES, 0), "width must be"),
        (lambda: bases.haar_basis([1.5], 2), "above 1"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()

import numpy as np
import pytest
from scipy.spatial import KDTree
from sklearn.neighbors import KernelDensity

from reference import density

BALLS = {1: 2, 2: np.pi, 3: 4 * np.pi / 3}


@pytest.mark.parametrize("d", BALLS)
def test_estimates_match_scikit_learn_and_scipy(d):
    rng = np.random.default_rng(d)
    X, queries = rng.normal(size=(50, d)), rng.normal(size=(7, d))
    expected = np.exp(KernelDensity(bandwidth=0.6).fit(X).score_samples(queries))
    np.testing.assert_allclose(density.gaussian_kde(queries, X, 0.6), expected)

    tree = KDTree(X)
    counts = tree.query_ball_point(queries, 0.75, p=np.inf, return_length=True)
    np.testing.assert_allclose(density.parzen_density(queries, X, 1.5), counts / (50 * 1.5**d))

    radii = tree.query(queries, 4)[0][:, -1]
    assert density.unit_ball_volume(d) == pytest.approx(BALLS[d])
    np.testing.assert_allclose(density.knn_density(queries, X, 4), 4 / (50 * BALLS[d] * radii**d))


@pytest.mark.parametrize("estimate", [density.gaussian_kde, density.parzen_density])
def test_kernel_estimates_integrate_to_one(estimate):
    grid = np.linspace(-8, 8, 16_001)
    X = np.random.default_rng(0).normal(size=(9, 1))
    assert np.trapezoid(estimate(grid[:, None], X, 0.5), grid) == pytest.approx(1, abs=1e-3)


def test_a_point_on_the_surface_of_the_cube_counts():
    assert density.parzen_density([[0]], [[1], [3]], 2) == [0.25]


def test_bad_arguments():
    with pytest.raises(ValueError, match="at most n"):
        density.knn_density([[0]], [[1], [3]], 3)
    with pytest.raises(ValueError, match="d = 1"):
        density.gaussian_kde([[0, 1]], [[1], [3]], 1)
    with pytest.raises(ValueError, match="h must be"):
        density.parzen_density([[0]], [[1], [3]], 0)

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from sklearn.cluster import DBSCAN
from sklearn.datasets import make_moons
from sklearn.manifold import spectral_embedding
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsClassifier

from reference import neighbours


def points(seed, n=50):
    return np.random.default_rng(seed).normal(size=(n, 2))


def together(labels):
    return labels[:, None] == labels


@pytest.mark.parametrize("linkage", ["single", "complete", "average"])
@pytest.mark.parametrize("seed", range(3))
def test_hierarchy_matches_scipy(seed, linkage):
    merges = neighbours.agglomerate(points(seed), linkage)
    assert_allclose(merges, hierarchy.linkage(points(seed), linkage))
    for k in (1, 4, 49):
        wanted = hierarchy.fcluster(merges, k, "maxclust")
        assert_array_equal(together(neighbours.cut_tree(merges, k)), together(wanted))


def test_hierarchy_of_one_point_and_of_repeated_points():
    assert neighbours.cut_tree(neighbours.agglomerate([[1.0]]), 1).tolist() == [0]
    merges = neighbours.agglomerate([[0], [5], [0], [5], [0]])
    assert merges[:, 2].tolist() == [0, 0, 0, 5]
    assert hierarchy.is_valid_linkage(merges)


def test_spectral_embedding_matches_scikit_learn():
    X = points(3)
    wanted = spectral_embedding(
        rbf_kernel(X, gamma=2), n_components=3, drop_first=False, random_state=0
    )
    assert_allclose(abs(neighbours.spectral_embedding(X, 3, width=0.5)), abs(wanted), atol=1e-8)


def test_spectral_clustering_separates_two_crescents():
    X, y = make_moons(120, noise=0.04, random_state=0)
    labels = neighbours.spectral_clustering(X, 2, np.random.default_rng(0), width=0.1)
    assert_array_equal(together(labels), together(y))


@pytest.mark.parametrize(("radius", "min_points"), [(0.3, 4), (0.25, 1), (0.4, 7), (0.01, 2)])
def test_dbscan_matches_scikit_learn(radius, min_points):
    X = points(4, 150)
    wanted = DBSCAN(radius, min_samples=min_points).fit_predict(X)
    assert_array_equal(neighbours.dbscan(X, radius, min_points), wanted)


@pytest.mark.parametrize("k", [1, 4, 50])
def test_knn_matches_scikit_learn(k):
    X, queries = points(5), points(6, 30)
    y = np.random.default_rng(7).choice([0, 3, 8], 50)
    wanted = KNeighborsClassifier(k).fit(X, y).predict(queries)
    assert_array_equal(neighbours.knn_classify(X, y, queries, k), wanted)


def test_the_earlier_of_two_equally_near_points_votes():
    assert neighbours.knn_classify([[1], [-1]], [1, 0], [[0]]).tolist() == [1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: neighbours.agglomerate(points(0), "nearest"), "linkage must be"),
        (lambda: neighbours.cut_tree([[0, 1, 1, 2]], 3), "2 points"),
        (lambda: neighbours.cut_tree([[0, 1]], 1), "4 columns"),
        (lambda: neighbours.spectral_embedding([[0], [1], [900]], 2), "larger width"),
        (lambda: neighbours.spectral_embedding([[0], [1]], 3), "2 points"),
        (lambda: neighbours.dbscan(points(0), 0), "radius"),
        (lambda: neighbours.knn_classify([[0]], [0], [[1]], 2), "only 1"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()

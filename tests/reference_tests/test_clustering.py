from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from reference import clustering


def points(seed, n=60, d=3):
    return np.random.default_rng(seed).normal(size=(n, d))


def test_distances_match_scipy():
    X, centres = points(0), points(1, 4)
    assert_allclose(clustering.squared_distances(X, centres), cdist(X, centres, "sqeuclidean"))
    assert_allclose(clustering.cosine_dissimilarity(X), cdist(X, X, "cosine"), atol=1e-14)


def test_one_step_is_exact_with_a_tie_and_an_empty_cluster():
    X = np.array([[0], [1], [3], [6]]) * Fraction(1)
    old = np.array([[1], [5], [50]]) * Fraction(1)
    labels = clustering.assign_clusters(X, old)
    new = clustering.update_centroids(X, labels, old)
    assert labels.tolist() == [0, 0, 0, 1]
    assert new.ravel().tolist() == [Fraction(4, 3), 6, 50]
    assert clustering.kmeans_loss(X, labels, new) == Fraction(14, 3)
    assert old.ravel().tolist() == [1, 5, 50]


@pytest.mark.parametrize("max_steps", [1, 2, 100])
@pytest.mark.parametrize("seed", range(3))
def test_kmeans_matches_scikit_learn(seed, max_steps):
    X = points(seed)
    oracle = KMeans(4, init=X[:4], n_init=1, tol=0, max_iter=max_steps).fit(X)
    centroids, labels, loss = clustering.kmeans(X, X[:4], max_steps)
    assert_allclose(centroids, oracle.cluster_centers_)
    assert_array_equal(labels, oracle.labels_)
    assert loss == pytest.approx(oracle.inertia_)


def test_neither_loss_ever_rises():
    X = points(3)
    D = clustering.cosine_dissimilarity(X)
    for run in (
        lambda steps: clustering.kmeans(X, X[:5], steps),
        lambda steps: clustering.k_medoids(D, range(5), steps),
    ):
        changes = np.diff([run(steps)[2] for steps in range(8)])
        assert changes[0] < 0 and (changes <= 1e-12).all()


def test_kmeans_plus_plus_chooses_in_proportion_to_squared_distance():
    X = [[0], [1], [3], [4]]
    evenly = (np.arange(26) + 0.5) / 26
    seconds = [clustering.kmeans_plus_plus(X, [0, u])[1] for u in evenly]
    assert np.bincount(seconds).tolist() == [0, 1, 9, 16]
    assert clustering.kmeans_plus_plus(X, [0.25, 0, 0, 0]).tolist() == [1, 0, 2, 3]
    assert clustering.kmeans_plus_plus(X, [0, 0.99, 0.49]).tolist() == [0, 3, 1]


def test_restarts_and_the_elbow_find_three_groups():
    X = points(4, 60, 2) + np.repeat([[0, 0], [9, 0], [4, 8]], 20, axis=0)
    losses = clustering.elbow_curve(X, 6, np.random.default_rng(0), restarts=4)
    assert losses[0] == pytest.approx(60 * X.var(axis=0).sum())
    assert losses[2] == pytest.approx(KMeans(3, n_init=3, random_state=0).fit(X).inertia_)
    assert clustering.elbow(losses) == 3


def test_restarts_keep_the_best_run():
    X, rng = points(5), np.random.default_rng(1)
    singles = [clustering.kmeans_restarts(X, 5, rng, 1)[2] for _ in range(6)]
    best = clustering.kmeans_restarts(X, 5, np.random.default_rng(1), 6)[2]
    assert best == min(singles) < max(singles)


@pytest.mark.parametrize("seed", range(4))
def test_k_medoids_ends_where_no_member_would_lead_better(seed):
    X = points(seed, 25)
    D = cdist(X, X, "cosine")
    medoids, labels, loss = clustering.k_medoids(D, [3, 1, 2])
    assert loss == pytest.approx(sum(min(D[i, m] for m in medoids) for i in range(25)))
    for z, medoid in enumerate(medoids):
        members = [i for i in range(25) if labels[i] == z]
        totals = {i: sum(D[i, j] for j in members) for i in members}
        assert totals[medoid] == pytest.approx(min(totals.values()))


def test_a_tied_medoid_is_the_earliest():
    x = np.array([[20], [0], [1], [30], [10]])
    assert clustering.update_medoids(abs(x - x.T), [1, 0, 0, 1, 0]).tolist() == [2, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: clustering.assign_clusters(points(0), np.ones((2, 4))), "d = 3"),
        (lambda: clustering.update_centroids([[1], [2]], [0, 2], [[0], [1]]), "below k"),
        (lambda: clustering.kmeans([[1]], [[1]], -1), "max_steps"),
        (lambda: clustering.kmeans_plus_plus([[1], [2]], [0.5, 1]), "below 1"),
        (lambda: clustering.kmeans_plus_plus([[1], [1]], [0.5, 0.5]), "distinct"),
        (lambda: clustering.cosine_dissimilarity([[0, 0], [1, 2]]), "row of zeros"),
        (lambda: clustering.update_medoids(np.ones((3, 3)), [0, 2, 2]), "empty cluster"),
        (lambda: clustering.k_medoids(np.ones((3, 3)), [1, 1]), "twice"),
        (lambda: clustering.elbow([3, 1]), "at least"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()

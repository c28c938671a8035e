"""Clustering around leaders: k-means and k-medoids.

Points are rows, and clusters count from 0. Ties go to the lowest index.
"""

from typing import Any

import numpy as np

from reference.arguments import (
    COUNT,
    POSITIVE_COUNT,
    Index,
    Indices,
    Matrix,
    Reals,
    Sizes,
    Vector,
    checked,
)

Clustering = tuple[Matrix, Indices, float]

_LABELS = Index("n", below="k")


def _draws(name: str, value: Any, sizes: Sizes) -> Vector:
    draws = Reals("k", low=0)(name, value, sizes)
    if (draws >= 1).any():
        raise ValueError(f"{name} must stay below 1")
    return draws


def _non_zero_rows(name: str, value: Any, sizes: Sizes) -> Matrix:
    X = Reals("n d")(name, value, sizes)
    if not X.any(axis=1).all():
        raise ValueError(f"{name} has a row of zeros, which has no direction")
    return X


def _every_cluster_used(name: str, value: Any, sizes: Sizes) -> Indices:
    labels = Index("n", below="n")(name, value, sizes)
    if not np.bincount(labels).all():
        raise ValueError(f"{name} skips a cluster, and an empty cluster has no medoid")
    return labels


def _medoids(name: str, value: Any, sizes: Sizes) -> Indices:
    medoids = Index("k", below="n")(name, value, sizes)
    if len(set(medoids)) < len(medoids):
        raise ValueError(f"{name} names a point twice")
    return medoids


@checked(X="n d", centres="k d")
def squared_distances(X: Matrix, centres: Matrix) -> Matrix:
    """Return the squared Euclidean distance from every point to every centre.

    Args:
        X: (n, d), one point a row.
        centres: (k, d), one centre a row.

    Returns:
        (n, k). Entry [i, z] is for point i and centre z.
    """
    gaps = (X - centre for centre in centres)
    return np.array([np.einsum("nd,nd->n", gap, gap) for gap in gaps]).T


@checked(X="n d", centroids="k d")
def assign_clusters(X: Matrix, centroids: Matrix) -> Indices:
    """Return the index of each point's nearest centroid, by Euclidean distance.

    Args:
        X: (n, d), one point a row.
        centroids: (k, d).

    Returns:
        (n,) integers from 0 to k - 1. A tie goes to the lowest index.
    """
    return squared_distances(X, centroids).argmin(axis=1)


@checked(X="n d", centroids="k d", labels=_LABELS)
def update_centroids(X: Matrix, labels: Indices, centroids: Matrix) -> Matrix:
    """Return the mean of each cluster's points.

    Args:
        X: (n, d), one point a row.
        labels: (n,) integers from 0 to k - 1: each point's cluster.
        centroids: (k, d), the old centroids. Do not change this array.

    Returns:
        (k, d). A cluster with no points keeps its old centroid.
    """
    updated = centroids.copy()
    for z in np.unique(labels):
        updated[z] = X[labels == z].mean(axis=0)
    return updated


@checked(X="n d", centroids="k d", labels=_LABELS)
def kmeans_loss(X: Matrix, labels: Indices, centroids: Matrix) -> float:
    """Return the sum, over the points, of the squared distance to the point's own centroid.

    Args:
        X: (n, d), one point a row.
        labels: (n,) integers from 0 to k - 1. A point's own centroid need not be its nearest.
        centroids: (k, d). They need not be the means of their clusters.

    Returns:
        The sum: it is neither averaged nor halved.
    """
    return ((X - centroids[labels]) ** 2).sum()


@checked(X="n d", centroids="k d", max_steps=COUNT)
def kmeans(X: Matrix, centroids: Matrix, max_steps: int = 100) -> Clustering:
    """Run k-means from the given centroids.

    One step assigns the points and then updates the centroids. Stop after `max_steps` steps, or
    sooner if a step changes nothing. A cluster with no points keeps its centroid.

    Args:
        X: (n, d), one point a row.
        centroids: (k, d), the starting centroids. Do not change this array.
        max_steps: 0 or more.

    Returns:
        (centroids, labels, loss). The labels, (n,), give each point's nearest centroid among those
        returned, even when the run is cut short. The loss is the summed squared distance to it.
    """
    labels = assign_clusters(X, centroids)
    for _ in range(max_steps):
        centroids = update_centroids(X, labels, centroids)
        previous, labels = labels, assign_clusters(X, centroids)
        if np.array_equal(labels, previous):
            break
    return centroids, labels, kmeans_loss(X, labels, centroids)


@checked(X="n d", draws=_draws)
def kmeans_plus_plus(X: Matrix, draws: Vector) -> Indices:
    """Choose k starting centroids among the points by k-means++, with one given draw for each.

    The first choice gives every point the same probability. Each later one gives a point a
    probability proportional to its squared distance from the nearest point chosen so far. A draw u
    picks the first point, in the order of X, whose cumulative probability is greater than u.

    Args:
        X: (n, d), with at least k distinct rows.
        draws: (k,) numbers with 0 <= u < 1. Use no other randomness.

    Returns:
        (k,) row indices into X, in the order chosen.
    """
    chosen = [int(draws[0] * len(X))]
    nearest = np.full(len(X), np.inf)
    for u in draws[1:]:
        nearest = np.minimum(nearest, ((X - X[chosen[-1]]) ** 2).sum(axis=1))
        if not nearest.any():
            raise ValueError("X has fewer distinct points than there are draws")
        running = nearest.cumsum()
        chosen.append(int(np.argmax(running / running[-1] > u)))
    return np.array(chosen)


@checked(X="n d", k=POSITIVE_COUNT, restarts=POSITIVE_COUNT)
def kmeans_restarts(X: Matrix, k: int, rng: np.random.Generator, restarts: int = 10) -> Clustering:
    """Return the (centroids, labels, loss) with the lowest loss of several k-means++ runs."""
    runs = (kmeans(X, X[kmeans_plus_plus(X, draws)]) for draws in rng.random((restarts, k)))
    return min(runs, key=lambda run: run[2])


@checked(X="n d", max_k=POSITIVE_COUNT, restarts=POSITIVE_COUNT)
def elbow_curve(X: Matrix, max_k: int, rng: np.random.Generator, restarts: int = 10) -> Vector:
    """Return the lowest k-means loss found for each k from 1 to max_k, (max_k,)."""
    return np.array([kmeans_restarts(X, k, rng, restarts)[2] for k in range(1, max_k + 1)])


@checked(losses="m")
def elbow(losses: Vector) -> int:
    """Return the k whose loss, losses[k - 1], lies furthest below the chord from end to end."""
    if len(losses) < 3:
        raise ValueError("an elbow needs the losses for at least k = 1, 2 and 3")
    return int(np.argmax(np.linspace(losses[0], losses[-1], len(losses)) - losses)) + 1


@checked(X=_non_zero_rows)
def cosine_dissimilarity(X: Matrix) -> Matrix:
    """Return 1 minus the cosine of the angle between every two rows of X.

    Args:
        X: (n, d), with no row of zeros. Do not centre it.

    Returns:
        (n, n), from 0 for the same direction to 2 for opposite directions.
    """
    unit = X / np.linalg.norm(X, axis=1, keepdims=True)
    return 1 - unit @ unit.T


@checked(D="n n", labels=_every_cluster_used)
def update_medoids(D: Matrix, labels: Indices) -> Indices:
    """Return each cluster's medoid: the member whose summed dissimilarity to the members is least.

    Args:
        D: (n, n) dissimilarities: symmetric, with zeros on the diagonal.
        labels: (n,) integers. Every cluster from 0 to k - 1 has at least one point.

    Returns:
        (k,) indices into all n points, cluster 0's first. A tie goes to the lowest index.
    """
    clusters = [np.flatnonzero(labels == z) for z in np.unique(labels)]
    return np.array([rows[D[np.ix_(rows, rows)].sum(axis=0).argmin()] for rows in clusters])


@checked(D="n n", medoids=_medoids, max_steps=COUNT)
def k_medoids(D: Matrix, medoids: Indices, max_steps: int = 100) -> tuple[Indices, Indices, float]:
    """Run k-medoids from the given medoids, under any dissimilarity, such as the cosine one.

    One step assigns each point to its least dissimilar medoid, and then updates all the medoids.
    Stop after `max_steps` steps, or sooner if a step changes nothing. The checks have no ties.

    Args:
        D: (n, n) dissimilarities: symmetric, with zeros on the diagonal.
        medoids: (k,) indices of the starting medoids, no two at dissimilarity 0. Do not change
            this array.
        max_steps: 0 or more.

    Returns:
        (medoids, labels, loss). labels[i], from 0 to k - 1, is the position in the returned medoids
        of the one least dissimilar to point i. The loss is the sum of those n dissimilarities.
    """
    for _ in range(max_steps):
        previous, medoids = medoids, update_medoids(D, D[:, medoids].argmin(axis=1))
        if np.array_equal(medoids, previous):
            break
    return medoids, D[:, medoids].argmin(axis=1), D[:, medoids].min(axis=1).sum()

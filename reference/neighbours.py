"""Methods that work from which points are near each other.

Hierarchical, spectral and density-based clustering need no leaders, so they can find clusters of
any shape. The k-nearest-neighbour classifier is supervised, and shares only a letter with k-means.
"""

import numpy as np

from reference.arguments import POSITIVE, POSITIVE_COUNT, Index, Indices, Matrix, checked, one_of
from reference.clustering import kmeans_restarts
from reference.libraries import on_first_use

cdist = on_first_use("scipy.spatial.distance:cdist")
eigh = on_first_use("scipy.linalg:eigh")

NOISE = -1

# The distance from every cluster to the union of two, from its distances (a, b) to those two
# and their sizes (p, q).
_LINKAGES = {
    "single": lambda a, b, p, q: np.minimum(a, b),
    "complete": lambda a, b, p, q: np.maximum(a, b),
    "average": lambda a, b, p, q: (p * a + q * b) / (p + q),
}


@checked(X="n d", linkage=one_of(*_LINKAGES))
def agglomerate(X: Matrix, linkage: str = "average") -> Matrix:
    """Merge the two nearest clusters again and again, starting from single points.

    Args:
        X: (n, d). Distances are Euclidean.
        linkage: "single", "complete" or "average": two clusters are as far apart as their nearest
            pair, their furthest pair, or their pairs on average.

    Returns:
        (n - 1, 4), as SciPy's `dendrogram` draws it. Row t holds the two clusters merged, their
        distance, and the size of their union, which is cluster n + t.
    """
    n = len(X)
    D = cdist(X, X)
    np.fill_diagonal(D, np.inf)
    names, sizes, nearest = np.arange(n), np.ones(n), D.argmin(axis=1)
    merges = np.empty((n - 1, 4))
    for t in range(n - 1):
        i = D[np.arange(n), nearest].argmin()
        j = nearest[i]
        merges[t] = *sorted(names[[i, j]]), D[i, j], sizes[i] + sizes[j]
        D[i] = D[:, i] = _LINKAGES[linkage](D[i], D[j], sizes[i], sizes[j])
        D[i, i] = D[j] = D[:, j] = np.inf
        names[i], sizes[i], sizes[j] = n + t, merges[t, 3], 0
        # A union is never nearer than both its parts, so other clusters keep their nearest.
        stale = (sizes > 0) & ((nearest == i) | (nearest == j))
        nearest[stale] = D[stale].argmin(axis=1)
    return merges


@checked(merges="m? columns", k=POSITIVE_COUNT)
def cut_tree(merges: Matrix, k: int) -> Indices:
    """Return labels (n,) for the k clusters left when the last k - 1 merges are undone."""
    n = len(merges) + 1
    if merges.shape[1] != 4:
        raise ValueError("merges must have the 4 columns that agglomerate returns")
    if k > n:
        raise ValueError(f"{n} points cannot make {k} clusters")
    top = np.arange(2 * n - k)
    for t in reversed(range(n - k)):
        top[merges[t, :2].astype(int)] = top[n + t]
    return np.unique(top[:n], return_inverse=True)[1]


@checked(X="n d", k=POSITIVE_COUNT, width=POSITIVE)
def spectral_embedding(X: Matrix, k: int, width: float = 1.0) -> Matrix:
    """Return new coordinates (n, k), in which well-connected points lie close together.

    The graph joins two different points with weight exp(-distance**2 / (2 width**2)). The columns
    solve (G - W) f = value * G f for the k smallest values, where G holds the degrees.
    """
    if k > len(X):
        raise ValueError(f"{len(X)} points cannot make {k} clusters")
    W = np.exp(-cdist(X, X, "sqeuclidean") / (2 * width**2))
    np.fill_diagonal(W, 0)
    degrees = W.sum(axis=1)
    if not degrees.all():
        raise ValueError("a point is joined to no other: use a larger width")
    scale = degrees[:, None] ** -0.5
    laplacian = np.eye(len(X)) - scale * W * scale.T
    return scale * eigh(laplacian, subset_by_index=(0, k - 1))[1]


def spectral_clustering(X: Matrix, k: int, rng: np.random.Generator, width: float = 1.0) -> Indices:
    """Return labels (n,) from k-means on the spectral embedding."""
    return kmeans_restarts(spectral_embedding(X, k, width), k, rng)[1]


@checked(X="n d", radius=POSITIVE, min_points=POSITIVE_COUNT)
def dbscan(X: Matrix, radius: float, min_points: int = 5) -> Indices:
    """Return labels (n,) by DBSCAN, with NOISE (-1) for points in no cluster.

    A core point has at least `min_points` points within `radius`, counting itself. A cluster is
    everything that can be reached through core points. Clusters are numbered by their first core
    point, and a point on the border of two joins the earlier.
    """
    near = cdist(X, X) <= radius
    core = near.sum(axis=1) >= min_points
    labels = np.full(len(X), NOISE)
    for seed in np.flatnonzero(core):
        if labels[seed] != NOISE:
            continue
        cluster, frontier = labels.max() + 1, np.array([seed])
        while len(frontier):
            reached = near[frontier].any(axis=0) & (labels == NOISE)
            labels[reached] = cluster
            frontier = np.flatnonzero(reached & core)
    return labels


@checked(X="n d", y=Index("n"), queries="m d", k=POSITIVE_COUNT)
def knn_classify(X: Matrix, y: Indices, queries: Matrix, k: int = 1) -> Indices:
    """Return the commonest class among each query's k nearest training points, (m,).

    Of equally near points the earlier counts, and a tied vote goes to the lowest class.
    """
    if k > len(X):
        raise ValueError(f"k is {k}, but there are only {len(X)} training points")
    classes, codes = np.unique(y, return_inverse=True)
    distances = cdist(queries, X, "sqeuclidean")
    reach = np.partition(distances, k - 1, axis=1)[:, [k - 1]]
    inside, on_edge = distances < reach, distances == reach
    voters = inside | (on_edge & (on_edge.cumsum(axis=1) <= k - inside.sum(axis=1, keepdims=True)))
    return classes[(voters @ np.eye(len(classes))[codes]).argmax(axis=1)]

"""Right solutions in another style, written from the stubs alone."""

import bisect
import itertools
import math
from typing import Any

import numpy as np


def squared_distances(X: Any, centres: Any) -> Any:
    X, centres = np.asarray(X), np.asarray(centres)
    return np.sum(X**2, axis=1)[:, None] - 2 * X @ centres.T + np.sum(centres**2, axis=1)


def assign_clusters(X: Any, centroids: Any) -> Any:
    return [int(np.argmin([np.linalg.norm(x - centroid) for centroid in centroids])) for x in X]


def update_centroids(X: Any, labels: Any, centroids: Any) -> Any:
    members: dict[int, list[Any]] = {}
    for x, label in zip(X, labels, strict=True):
        members.setdefault(label, []).append(x)
    return [
        sum(members[z]) / len(members[z]) if z in members else old
        for z, old in enumerate(centroids)
    ]


def kmeans_loss(X: Any, labels: Any, centroids: Any) -> Any:
    return sum(math.dist(x, centroids[label]) ** 2 for x, label in zip(X, labels, strict=True))


def kmeans(X: Any, centroids: Any, max_steps: Any = 100) -> Any:
    labels = assign_clusters(X, centroids)
    for _ in range(max_steps):
        centroids = update_centroids(X, labels, centroids)
        before, labels = labels, assign_clusters(X, centroids)
        if labels == before:
            break
    return centroids, labels, kmeans_loss(X, labels, centroids)


def kmeans_plus_plus(X: Any, draws: Any) -> Any:
    chosen = [int(draws[0] * len(X))]
    for u in draws[1:]:
        running = list(itertools.accumulate(min(sum((x - X[c]) ** 2) for c in chosen) for x in X))
        chosen.append(bisect.bisect_right(running, u * running[-1]))
    return chosen


def cosine_dissimilarity(X: Any) -> Any:
    # For unit vectors, 1 - cos is half the squared distance.
    directions = [x / math.hypot(*x) for x in X]
    return [[math.dist(a, b) ** 2 / 2 for b in directions] for a in directions]


def update_medoids(D: Any, labels: Any) -> Any:
    medoids = []
    for z in sorted(set(labels)):
        members = [i for i, label in enumerate(labels) if label == z]
        medoids.append(min((sum(D[i][j] for j in members), i) for i in members)[1])
    return medoids


def k_medoids(D: Any, medoids: Any, max_steps: Any = 100) -> Any:
    nearest = [min((row[m], z) for z, m in enumerate(medoids)) for row in D]
    labels = [z for _, z in nearest]
    moved = update_medoids(D, labels)
    if max_steps == 0 or moved == list(medoids):
        return list(medoids), labels, sum(cost for cost, _ in nearest)
    return k_medoids(D, moved, max_steps - 1)


def log_joint_density(X: Any, weights: Any, means: Any, variances: Any) -> Any:
    return [
        [
            math.log(weight)
            - len(x) * math.log(math.sqrt(math.tau * v))
            - math.dist(x, mean) ** 2 / (2 * v)
            for weight, mean, v in zip(weights, means, variances, strict=True)
        ]
        for x in X
    ]


def mixture_log_likelihood(X: Any, weights: Any, means: Any, variances: Any) -> Any:
    return math.fsum(np.logaddexp.reduce(log_joint_density(X, weights, means, variances), axis=1))


def e_step(X: Any, weights: Any, means: Any, variances: Any) -> Any:
    logs = np.array(log_joint_density(X, weights, means, variances))
    return np.exp(logs - np.logaddexp.reduce(logs, axis=1, keepdims=True)).tolist()


def m_step(X: Any, resp: Any) -> Any:
    weights, means, variances = [], [], []
    for shares in np.transpose(resp):
        weights.append(shares.mean())
        means.append(np.average(X, axis=0, weights=shares))
        variances.append(np.average(X**2, axis=0, weights=shares).mean() - np.mean(means[-1] ** 2))
    return weights, means, variances


def em(X: Any, weights: Any, means: Any, variances: Any, steps: Any = 20) -> Any:
    mixtures = [(weights, means, variances)]
    while len(mixtures) <= steps:
        mixtures.append(m_step(X, e_step(X, *mixtures[-1])))
    return [*mixtures[-1], [mixture_log_likelihood(X, *mixture) for mixture in mixtures]]


def bic(X: Any, weights: Any, means: Any, variances: Any) -> Any:
    free = np.size(means) + len(variances) + len(weights[1:])
    return free * math.log(math.sqrt(len(X))) - mixture_log_likelihood(X, weights, means, variances)

"""Homework 7: wrong implementations that are too long for a lambda."""

import numpy as np

from reference import factorisation, information, likelihood
from reference.arguments import Indices, Matrix, Vector


def averages_documents(counts: Matrix, smoothing: float = 0) -> Vector:
    smoothed = counts + smoothing
    return (smoothed / smoothed.sum(axis=1, keepdims=True)).mean(axis=0)


def ratio_of_products(counts: Matrix, theta_pos: Vector, theta_neg: Vector) -> Vector:
    return np.log((theta_pos**counts).prod(axis=1) / (theta_neg**counts).prod(axis=1))


def variance_times(X: Matrix, factor: float) -> tuple[Vector, float]:
    mean, variance = likelihood.spherical_gaussian_mle(X)
    return mean, factor * variance


def classifier_times(
    mean_pos: Vector, mean_neg: Vector, variance: float, factor: float
) -> tuple[Vector, float]:
    theta, theta_0 = likelihood.gaussian_ratio_classifier(mean_pos, mean_neg, variance)
    return theta, factor * theta_0


def kl_in_mixed_units(p: Vector, q: Vector, base: float = 2) -> float:
    return information.cross_entropy(p, q, np.e) - information.shannon_entropy(p, base)


def without_impossible_outcomes(p: Vector, q: Vector, base: float, over: Vector) -> float:
    kept = (p > 0) & (q > 0)
    return p[kept] @ np.log(over[kept] / q[kept]) / np.log(base)


def never_sorts_again(p: Vector) -> Indices:
    """Keep merging the newest group with the next symbol, however heavy the group has grown."""
    ranks = np.argsort(np.argsort(-p))
    return np.minimum(ranks + 1, len(p) - 1)


def merges_in_a_queue(p: Vector) -> Indices:
    groups, lengths = [[symbol] for symbol in np.argsort(p)], np.zeros(len(p), dtype=int)
    while len(groups) > 1:
        groups = [*groups[2:], groups[0] + groups[1]]
        lengths[groups[-1]] += 1
    return lengths


def penalty(users: Matrix, items: Matrix, lam: float) -> float:
    return lam * ((users**2).sum() + (items**2).sum()) / 2


def penalty_scaled_by_counts(X: Matrix, observed: Matrix, items: Matrix, lam: float) -> Matrix:
    rows = [
        factorisation.als_half_step(x[None], seen[None], items, lam * max(1, seen.sum()))[0]
        for x, seen in zip(X, observed, strict=True)
    ]
    return np.array(rows)


def penalty_on_every_entry(X: Matrix, observed: Matrix, items: Matrix, lam: float) -> Matrix:
    rows = [
        np.linalg.solve(lam + items[seen].T @ items[seen], x[seen] @ items[seen])
        for x, seen in zip(X, observed, strict=True)
    ]
    return np.array(rows)


def updates_both_at_once(
    X: Matrix, observed: Matrix, items: Matrix, lam: float, n_sweeps: int = 10
) -> tuple[Matrix, Matrix]:
    users = factorisation.als_half_step(X, observed, items, lam)
    for _ in range(n_sweeps):
        users, items = (
            factorisation.als_half_step(X, observed, items, lam),
            factorisation.als_half_step(X.T, observed.T, users, lam),
        )
    return users, items


def keeps_the_mask(
    X: Matrix, observed: Matrix, items: Matrix, lam: float, n_sweeps: int = 10
) -> tuple[Matrix, Matrix]:
    for _ in range(n_sweeps):
        users = factorisation.als_half_step(X, observed, items, lam)
        items = factorisation.als_half_step(X.T, observed, users, lam)
    return users, items

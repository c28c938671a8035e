"""Right solutions in another style, written from the stubs alone."""

import math
import statistics
from typing import Any

import numpy as np


def multinomial_mle(counts: Any, smoothing: Any = 0) -> Any:
    totals = [sum(column) + smoothing for column in zip(*counts, strict=True)]
    return [total / sum(totals) for total in totals]


def spherical_gaussian_nll(X: Any, mean: Any, variance: Any) -> Any:
    total = 0.0
    for x in X:
        for value, centre in zip(x, mean, strict=True):
            total += math.log(math.sqrt(2 * math.pi * variance)) + (value - centre) ** 2 / (
                2 * variance
            )
    return total / len(X)


def spherical_gaussian_mle(X: Any) -> Any:
    columns = np.transpose(X).tolist()
    return [
        [statistics.fmean(c) for c in columns],
        statistics.fmean(statistics.pvariance(c) for c in columns),
    ]


def multinomial_log_ratio(counts: Any, theta_pos: Any, theta_neg: Any) -> Any:
    return [
        sum(n * math.log(theta_pos[w]) for w, n in enumerate(document))
        - sum(n * math.log(theta_neg[w]) for w, n in enumerate(document))
        for document in counts
    ]


def gaussian_ratio_classifier(mean_pos: Any, mean_neg: Any, variance: Any) -> Any:
    theta = [(a - b) / variance for a, b in zip(mean_pos, mean_neg, strict=True)]
    return theta, np.dot(theta, (mean_pos + mean_neg) / 2)


def shannon_entropy(p: Any, base: Any = 2) -> Any:
    return sum(chance * math.log(1 / chance, base) for chance in p if chance > 0)


def huffman_code_lengths(p: Any) -> Any:
    groups = [(chance, {symbol: ""}) for symbol, chance in enumerate(p)]
    while len(groups) > 1:
        groups.sort(key=lambda group: -group[0])
        (a, left), (b, right) = groups.pop(), groups.pop()
        words = {s: "0" + word for s, word in left.items()} | {
            s: "1" + word for s, word in right.items()
        }
        groups.append((a + b, words))
    return [len(groups[0][1][symbol]) for symbol in range(len(p))]


def cross_entropy(p: Any, q: Any, base: Any = 2) -> Any:
    total = 0.0
    for true, model in zip(p, q, strict=True):
        if true > 0:
            if model == 0:
                return math.inf
            total -= true * math.log(model, base)
    return total


def kl_divergence(p: Any, q: Any, base: Any = 2) -> Any:
    return cross_entropy(p, q, base) - shannon_entropy(p, base)


def factorisation_objective(X: Any, observed: Any, users: Any, items: Any, lam: Any) -> Any:
    total = lam * (np.linalg.norm(users) ** 2 + np.linalg.norm(items) ** 2)
    for a, i in np.argwhere(observed):
        total += (X[a][i] - np.dot(users[a], items[i])) ** 2
    return total / 2


def als_half_step(X: Any, observed: Any, items: Any, lam: Any) -> Any:
    # Ridge regression is least squares with k extra rows.
    k = len(items[0])
    users = []
    for ratings, rated in zip(X, observed, strict=True):
        design = np.vstack([np.asarray(items)[rated], math.sqrt(lam) * np.eye(k)])
        users.append(
            np.linalg.lstsq(design, np.r_[ratings[rated], np.zeros(k)], rcond=None)[0].tolist()
        )
    return users


def alternating_least_squares(
    X: Any, observed: Any, items: Any, lam: Any, n_sweeps: Any = 10
) -> Any:
    users = als_half_step(X, observed, items, lam)
    items = als_half_step(X.T, observed.T, users, lam)
    return (
        [users, items]
        if n_sweeps == 1
        else alternating_least_squares(X, observed, items, lam, n_sweeps - 1)
    )

"""Homework 10: random models and series for the checks."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from reference import arma
from reference.arguments import Vector

Case = dict[str, Any]

# (p, q, length): pure and mixed models, and lengths on both sides of the orders.
SIZES = [(1, 0, 3), (0, 1, 4), (2, 0, 5), (0, 2, 6), (1, 2, 4), (2, 1, 6), (3, 2, 1), (3, 4, 2)]
SIZES += [(0, 0, 3), (2, 3, 9), (4, 1, 12), (3, 2, 40)]
# (order, length), for a model that is AR or MA alone.
ORDERS = [(1, 2), (1, 4), (2, 3), (2, 5), (0, 3), (3, 1), (4, 2), (3, 3), (3, 7), (2, 12), (5, 9)]
ORDERS += [(4, 30)]


def nonzero(rng: Generator, low: float, high: float, size: int | None = None) -> Any:
    return np.round(rng.choice([-1, 1], size) * rng.uniform(low, high, size), 2)


def nearest_root(phi: Vector) -> float:
    return np.abs(arma.characteristic_roots(phi)).min(initial=np.inf)


def coefficients(rng: Generator, order: int) -> Vector:
    """Draw a stationary phi, or an invertible theta. Order 4 has a gap, as seasonal models do."""
    while True:
        drawn = nonzero(rng, 0.1, 1.8 / (order + 1), order)
        if order == 4:
            drawn[1] = 0
        lopsided = len(set(np.abs(drawn))) == order and abs(drawn.sum()) > 0.04
        if order == 0 or (lopsided and nearest_root(drawn) > 1.1):
            return drawn


def constant(rng: Generator) -> float:
    return nonzero(rng, 0.5, 4)


def variance(rng: Generator) -> float:
    return round(rng.uniform(*((0.2, 0.8), (1.3, 4))[rng.integers(2)]), 2)


def noise(rng: Generator, n: int) -> Vector:
    return nonzero(rng, 0.1, 2.5, n)


def observed(rng: Generator, n: int) -> Vector:
    return arma.simulate_arma(
        constant(rng), coefficients(rng, 2), np.empty(0), noise(rng, n)
    ).round(2)


def series_and_lags(rng: Generator) -> Iterator[Case]:
    sizes = [(4, 1), (5, 2), (6, 3), (7, 0), (5, 4), (8, 2), (12, 5), (20, 19), (40, 6), (300, 12)]
    yield from ({"series": observed(rng, n), "max_lag": lag} for n, lag in sizes)
    yield {"series": rng.permutation([0, 1, 3, 4, 8, 13]), "max_lag": 2}


def series_and_orders(rng: Generator, name: str) -> Iterator[Case]:
    sizes = [(4, 1), (5, 0), (7, 1), (6, 2), (9, 2), (12, 3), (16, 2), (25, 4), (40, 3), (60, 5)]
    for n, p in [*sizes, (300, 6)]:
        while True:
            series = observed(rng, n)
            design = [[1, *series[t - p : t]] for t in range(p, n)]
            if np.linalg.cond(design) < 300:
                break
        yield {"series": series, name: p}


def simulations(rng: Generator) -> Iterator[Case]:
    for p, q, n in SIZES:
        phi, theta = coefficients(rng, p), coefficients(rng, q)
        yield {"phi0": constant(rng), "phi": phi, "theta": theta, "shocks": noise(rng, n)}


def candidate_models(rng: Generator) -> Iterator[Case]:
    """Yield as many stationary models as others, with those that defeat each rule of thumb."""
    size, share = round(rng.uniform(0.6, 0.9), 2), round(rng.uniform(0.1, 0.4), 2)
    stationary = [[], [0], [-size], [0.9999], [1.1 + share, -0.8], [size, 0], [0, -size]]
    stationary += [[-1.1 - share, -0.7], [0, 0, size]]
    others = [[1], [-1], [1 - 1e-9], [-1 - share], [share, 1 - share], [size, -1], [size, 0.55]]
    others += [[-size, 0.55], [share, -1.2]]
    yield from ({"phi": np.array(phi, dtype=float)} for phi in stationary + others)
    for p in (2, 2, 3, 3, 4, 5):
        for wanted in (True, False):
            while True:
                phi = nonzero(rng, 0.05, 1.0, p)
                if arma.is_stationary(phi) == wanted and abs(nearest_root(phi) - 1) > 0.02:
                    break
            yield {"phi": phi}


def ar_means(rng: Generator) -> Iterator[Case]:
    return ({"phi0": constant(rng), "phi": coefficients(rng, p)} for p, _ in ORDERS)


def with_variances(rng: Generator, name: str) -> Iterator[Case]:
    return ({name: coefficients(rng, order), "sigma2": variance(rng)} for order, _ in ORDERS)


def with_lags(rng: Generator, name: str) -> Iterator[Case]:
    return ({name: coefficients(rng, order), "max_lag": lag} for order, lag in [*ORDERS, (2, 0)])


def ma_series(rng: Generator) -> Iterator[Case]:
    for q, n in ORDERS:
        c0, theta = constant(rng), coefficients(rng, q)
        series = arma.simulate_arma(c0, np.empty(0), theta, noise(rng, n))
        yield {"c0": c0, "theta": theta, "series": series.round(2)}


def ma_likelihoods(rng: Generator) -> Iterator[Case]:
    long = {"c0": constant(rng), "theta": coefficients(rng, 2), "series": 3 * noise(rng, 1000)}
    return (case | {"sigma2": variance(rng)} for case in [*ma_series(rng), long])


def ar_histories(rng: Generator) -> Iterator[Case]:
    for index, (p, horizon) in enumerate(ORDERS):
        phi = np.array([1.0]) if horizon == 4 else coefficients(rng, p)
        series = 2 * noise(rng, max(1, p + index % 4))
        yield {"phi0": constant(rng), "phi": phi, "series": series, "horizon": horizon}


def ma_histories(rng: Generator) -> Iterator[Case]:
    for index, (q, horizon) in enumerate(ORDERS):
        theta, shocks = coefficients(rng, q), noise(rng, max(1, q + index % 4))
        yield {"c0": constant(rng), "theta": theta, "shocks": shocks, "horizon": horizon}


def models(rng: Generator, length: str) -> Iterator[Case]:
    for p, q, n in SIZES:
        yield {"phi": coefficients(rng, p), "theta": coefficients(rng, q), length: n}
    yield {"phi": np.array([1.0]), "theta": coefficients(rng, 1), length: 7}


def horizons(rng: Generator) -> Iterator[Case]:
    return (case | {"sigma2": variance(rng)} for case in models(rng, "horizon"))

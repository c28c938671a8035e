"""Homework 15: the cases of each exercise."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from reference import bayesian
from reference.arguments import Array, Matrix
from reference.classification import sigmoid

Case = dict[str, Any]

# (points, dimensions, queries)
SIZES = [(2, 1, 3), (3, 2, 1), (4, 1, 2), (5, 2, 3), (4, 3, 2), (6, 2, 4), (7, 4, 3), (9, 3, 5)]
SIZES += [(15, 1, 6), (40, 5, 7)]
WIDE = [(1, 3, 2), (3, 6, 4)]


def draw(rng: Generator, *shape: int, scale: float = 1.0) -> Array:
    return rng.normal(0.3, scale, shape).round(1)


def away_from_one(rng: Generator) -> float:
    """Return a width or a precision that differs clearly from its square and its reciprocal."""
    return round(rng.uniform(0.4, 0.8) if rng.random() < 0.4 else rng.uniform(1.4, 3.5), 2)


def covariance(rng: Generator, d: int) -> Matrix:
    factor = draw(rng, d, d, scale=0.7)
    return (factor @ factor.T + 0.3 * np.eye(d)).round(2)


def only(cases: Iterator[Case], *names: str) -> Iterator[Case]:
    return ({name: case[name] for name in names} for case in cases)


def cubes(rng: Generator) -> Iterator[Case]:
    # Quarters are exact in binary, so "on the surface" means the same to every program.
    for n, d, m in SIZES:
        X, h = rng.integers(-6, 7, (n, d)) / 4, float(rng.choice([0.5, 1.5, 2.5, 3.0]))
        queries = X[rng.integers(n, size=m)] + rng.integers(-2, 3, (m, d)) / 4
        queries[0] = X[0] + h / 2 * rng.choice([-1, 1], d)
        if m > 1:
            queries[1] = X[1] + h / 4
        if m > 2:
            queries[2] = X[0] - 0.75 * h * np.eye(d)[-1]
        yield {"queries": queries, "X": X, "h": h}


def bandwidths(rng: Generator) -> Iterator[Case]:
    for n, d, m in [*SIZES, (1, 2, 3)]:
        yield {"queries": draw(rng, m, d), "X": draw(rng, n, d), "h": away_from_one(rng)}


def neighbourhoods(rng: Generator) -> Iterator[Case]:
    for (n, d, m), k in zip(SIZES, [1, 2, 4, 1, 3, 2, 7, 4, 5, 9], strict=True):
        yield {"queries": (draw(rng, m, d) + 0.03).round(2), "X": draw(rng, n, d), "k": k}


def problem(rng: Generator, n: int, d: int, m: int) -> Case:
    Phi, alpha, beta = draw(rng, n, d), away_from_one(rng), away_from_one(rng)
    while abs(alpha - beta) < 0.2:
        beta = away_from_one(rng)
    return {
        "Phi": Phi,
        "Phi_new": draw(rng, m, d),
        "y": (Phi @ draw(rng, d, scale=2) + draw(rng, n)).round(1),
        "alpha": alpha,
        "alphas": np.array([away_from_one(rng) for _ in range(d)]),
        "beta": beta,
        "mean": draw(rng, d, scale=2),
        "cov": covariance(rng, d),
    }


def problems(rng: Generator) -> Iterator[Case]:
    return (problem(rng, *size) for size in SIZES + WIDE)


def posteriors(rng: Generator) -> Iterator[Case]:
    for index, case in enumerate(problems(rng)):
        alpha = case["alphas"] if index % 3 == 0 else case["alpha"]
        yield {"Phi": case["Phi"], "y": case["y"], "alpha": alpha, "beta": case["beta"]}


def updates(rng: Generator) -> Iterator[Case]:
    for case in only(problems(rng), "mean", "cov", "beta"):
        yield case | {"phi": draw(rng, len(case["mean"])), "target": float(draw(rng, scale=3))}


def evidences(rng: Generator) -> Iterator[Case]:
    yield from only(problems(rng), "Phi", "y", "alpha", "beta")
    # The posterior precision has a determinant above 1e360.
    yield {"Phi": draw(rng, 6, 60, scale=200), "y": draw(rng, 6, scale=2), "alpha": 1e6, "beta": 2}


def peaks(rng: Generator) -> Iterator[Case]:
    for d in (1, 1, 2, 2, 2, 3, 3, 4, 5, 7):
        yield {"log_peak": float(draw(rng, scale=4)), "hessian": -covariance(rng, d)}
    yield {"log_peak": -900.0 - int(rng.integers(99)), "hessian": -covariance(rng, 2)}


def labelled(rng: Generator) -> Iterator[Case]:
    for index, case in enumerate(problems(rng)):
        scores = case["Phi"] @ case["mean"]
        separable = index % 4 == 1
        y = scores > 0 if separable else rng.random(len(scores)) < sigmoid(scores)
        yield {"Phi": case["Phi"], "y": y.astype(int), "alpha": case["alpha"]}
    # Newton's method overshoots once here and needs ten steps, so a loop that gives up early shows.
    # The far points have the label 0, where a plain ln(1 - p) stays finite.
    Phi = np.array([[29.0, -14], [-22, -5], [0, 1], [1, 0], [4, 3]])
    order, signs = rng.permutation(5), rng.choice([-1, 1], 2)
    yield {"Phi": Phi[order] * signs, "y": np.array([0, 0, 1, 0, 1])[order], "alpha": 0.1}


def relevances(rng: Generator) -> Iterator[Case]:
    for size in [*SIZES, WIDE[1]]:
        while True:
            case = problem(rng, *size)
            case = {name: case[name] for name in ("Phi", "y", "alphas", "beta")}
            mean, _ = bayesian.weight_posterior(*case.values())
            if np.abs(mean).min() > 0.05:
                break
        yield case

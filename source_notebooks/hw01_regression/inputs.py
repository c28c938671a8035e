"""Homework 1: the cases of each exercise."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from reference import model_selection, regression
from reference.arguments import Array, Matrix, Vector

Case = dict[str, Any]

TALL = [(2, 1), (3, 2), (4, 2), (5, 3), (6, 1), (7, 4), (9, 2), (12, 5), (20, 3), (40, 6)]
WIDE = [(2, 3), (4, 7)]


def draw(rng: Generator, *shape: int, scale: float = 2.0) -> Array:
    return rng.normal(0.3, scale, shape).round(1)


def uniform(rng: Generator, low: float, high: float) -> float:
    return round(rng.uniform(low, high), 2)


def data(rng: Generator, n: int, d: int) -> Case:
    """Return well-conditioned columns of unequal sizes, and noisy targets with an offset."""
    while True:
        X = (draw(rng, n, d, scale=1) * rng.uniform(0.6, 2, d)).round(1)
        values = np.linalg.svd(X, compute_uv=False)
        if values[-1] > max(0.5, values[0] / 6):
            return {"X": X, "y": (X @ draw(rng, d) + 1 + draw(rng, n)).round(1)}


def predictions(rng: Generator) -> Iterator[Case]:
    for loss in (None, "squared", "absolute", "zero_one"):
        for n in (3, 7, 25):
            y = draw(rng, n)
            errors = rng.choice([-2.5, -1.5, -0.25, 0.5, 3.0], n)
            errors[:3] = rng.permutation([0.0, -float(rng.integers(2, 5)), 0.25])
            case = {"y": y, "predictions": y + errors}
            yield case if loss is None else case | {"loss": loss}


def powers(rng: Generator) -> Iterator[Case]:
    for n, degree in [(2, 2), (3, 1), (1, 3), (4, 0), (2, 4), (5, 2), (3, 6), (7, 3), (30, 9)]:
        yield {"x": draw(rng, n), "degree": degree}
    yield {"x": np.array([0.0, -1.0, uniform(rng, 2, 3)]), "degree": 5}


def bumps(rng: Generator) -> Iterator[Case]:
    for n, m in [(1, 2), (2, 1), (2, 3), (3, 2), (3, 3), (4, 2), (5, 3), (2, 6), (9, 4), (30, 7)]:
        width = uniform(rng, 1.2, 1.9) if n % 2 else uniform(rng, 0.55, 0.9)
        yield {"x": draw(rng, n, scale=1), "centres": draw(rng, m, scale=1), "width": width}


def tall_data(rng: Generator) -> Iterator[Case]:
    return (data(rng, n, d) for n, d in [*TALL, (3, 3), (150, 8)])


def penalised_data(rng: Generator) -> Iterator[Case]:
    for n, d in TALL + WIDE:
        yield data(rng, n, d) | {"lam": {9: 0.0, 12: 1.0}.get(n, uniform(rng, 0.1, 2.5))}


def penalised_points(rng: Generator) -> Iterator[Case]:
    return (case | {"theta": draw(rng, case["X"].shape[1])} for case in penalised_data(rng))


def descents(rng: Generator) -> Iterator[Case]:
    counts = [1, 2, 3, 0, 5, 4, 10, 7, 40, 15, 2, 6]
    for case, steps in zip(penalised_points(rng), counts, strict=True):
        yield case | {"rate": uniform(rng, 0.01, 0.06), "steps": steps}


def epochs(rng: Generator) -> Iterator[Case]:
    # None leaves the default. Most sizes leave a short last batch, and 10 exceeds n.
    sizes = [None, 2, None, 2, 3, 10, 4, 1, 6, 16, 1, 3]
    for case, size in zip(penalised_points(rng), sizes, strict=True):
        order = np.arange(len(case["y"]))
        while (np.diff(order) > 0).all():
            order = rng.permutation(order)
        case |= {"rate": uniform(rng, 0.01, 0.05), "order": order}
        yield case if size is None else case | {"batch_size": size}


def thresholds(rng: Generator) -> Iterator[Case]:
    t = uniform(rng, 0.5, 1.5)
    for number in (t + uniform(rng, 1, 2), -t - uniform(rng, 1, 2), t / 2):
        yield {"z": number, "threshold": t}
    yield {"z": np.array([-t, 0.0, t, -3 * t]), "threshold": t}
    yield {"z": draw(rng, 3), "threshold": 0.0}
    for shape in [(4,), (5,), (7,), (2, 3), (20,), (4, 5)]:
        z = draw(rng, *shape)
        z.flat[:3] = rng.permutation([-2.5, 0.2, 3.1])
        yield {"z": z, "threshold": uniform(rng, 0.4, 2)}


def lasso_sweeps(X: Matrix, y: Vector, lam: float, count: int) -> Vector:
    theta, sizes = np.zeros(X.shape[1]), (X**2).mean(axis=0)
    for _ in range(count):
        for j, size in enumerate(sizes):
            pull = X[:, j] @ (y - X @ theta) / len(X) + size * theta[j]
            theta[j] = np.sign(pull) * max(abs(pull) - lam, 0) / size
    return theta


def sparse_problems(rng: Generator) -> Iterator[Case]:
    # Each penalty is a share of the smallest one that makes every weight 0.
    shares = [0.4, 0.1, 0.5, 0.2, 1.3, 0.05, 0.0, 0.3, 0.1, 0.15, 0.3]
    for (n, d), share in zip([*TALL, (4, 6)], shares, strict=True):
        while True:
            case = data(rng, n, d)
            largest = np.abs(case["X"].T @ case["y"]).max() / n
            case["lam"] = round(float(share * largest), 2)
            if largest > 1 and case["X"].any(axis=0).all() and converges_quickly(case):
                break
        yield case


def converges_quickly(case: Case) -> bool:
    return np.allclose(lasso_sweeps(**case, count=80), regression.lasso(**case), atol=1e-7)


def validations(rng: Generator) -> Iterator[Case]:
    sizes = [(4, 1, 2), (5, 2, 2), (6, 2, 3), (5, 1, 5), (7, 3, 3), (11, 2, None), (10, 4, 4)]
    sizes += [(8, 9, 3), (14, 3, 4), (23, 5, None), (32, 4, 7)]
    for n, d, k in sizes:
        while True:
            lams = rng.choice([0.02, 0.1, 0.3, 0.7, 1.5, 4.0], rng.integers(2, 5), replace=False)
            case: Case = data(rng, n, d) | {"lams": lams} | ({} if k is None else {"k": k})
            errors = np.sort(model_selection.cross_validate(**case)[1])
            if errors[1] - errors[0] > 1e-3:
                break
        yield case


def ensembles(rng: Generator) -> Iterator[Case]:
    sizes = [(2, 1, 3), (3, 2, 1), (2, 3, 4), (4, 2, 3), (3, 5, 2), (5, 4, 2), (2, 6, 5)]
    for m, n, r in [*sizes, (6, 3, 8), (10, 7, 4), (30, 12, 9)]:
        truth = draw(rng, n)
        yield {
            "predictions": (truth + draw(rng, n) + draw(rng, m, n, scale=1)).round(1),
            "truth": truth,
            "targets": (truth + draw(rng, r, n, scale=0.7)).round(1),
        }

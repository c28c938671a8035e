r"""
A bad start can leave k-means stuck far from the best clustering. **k-means++** makes that
unlikely. It picks the first centroid uniformly from the points, and each later one with probability

$$p_i = \frac{D_i^2}{\sum_j D_j^2},$$

where $D_i$ is the distance from point $i$ to the nearest centroid chosen so far.

To pick with given probabilities, lay them end to end along $[0, 1)$ and see where a uniform draw $u$
lands. The probabilities $(0.2, 0, 0.5, 0.3)$ have the cumulative sums $(0.2, 0.2, 0.7, 1)$, so $u = 0.6$
picks index 2, the first whose sum is greater than $u$. The draws are handed to you, so that every right
program makes the same choices.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from autograder.authoring import Arguments, Exercise, Mistake
from autograder.runtime.comparisons import Exact
from reference.arguments import Indices, Matrix, Vector
from reference.clustering import kmeans_plus_plus, squared_distances

from ..inputs import SIZES, points, until


def seedings(rng: Generator) -> Iterator[Arguments]:
    def clear(X: Matrix, draws: Vector) -> bool:
        if len(np.unique(X, axis=0)) < len(X):
            return False
        return np.array_equal(kmeans_plus_plus(X, draws - 1e-6), kmeans_plus_plus(X, draws + 1e-6))

    def case(n: int, d: int, k: int) -> Arguments:
        return until(
            lambda: {"X": points(rng, n, d), "draws": rng.integers(1, 100, k) / 100}, clear
        )

    yield from (case(*size) for size in [*SIZES, (5, 2, 5), (30, 3, 7), (40, 2, 9), (45, 4, 8)])
    # A point that is already chosen has probability 0, so even a draw of 0 passes over it.
    yield {"X": rng.permutation(12).reshape(6, 2).astype(float), "draws": np.zeros(3)}


def seeded_by(
    weigh: Callable[[Matrix], Vector], side: Any = "right"
) -> Callable[[Matrix, Vector], Indices]:
    """Return k-means++ with other weights, made from the squared distances to those chosen."""

    def choose(X: Matrix, draws: Vector) -> Indices:
        chosen = [int(draws[0] * len(X))]
        for u in draws[1:]:
            running = weigh(squared_distances(X, X[chosen])).cumsum()
            chosen.append(int(np.searchsorted(running / running[-1], u, side)))
        return np.array(chosen)

    return choose


EXERCISE = Exercise(
    kmeans_plus_plus,
    inputs=seedings,
    points=2,
    needs=["kmeans_iteration"],
    compare=Exact(),
    mistakes=[
        Mistake(
            "distances not squared",
            seeded_by(lambda squares: np.sqrt(squares.min(axis=1))),
            "A point twice as far away is four times as likely.",
            share=0.65,
        ),
        Mistake(
            "only the latest centroid counted",
            seeded_by(lambda squares: squares[:, -1]),
            "A point should be far from all those chosen so far, so take its nearest.",
            share=0.5,
        ),
        Mistake(
            "distances added up",
            seeded_by(lambda squares: squares.sum(axis=1)),
            "Only the nearest chosen point counts. A sum could pick the same point twice.",
            share=0.5,
        ),
        Mistake(
            "always the furthest point",
            seeded_by(lambda squares: squares.min(axis=1) == squares.min(axis=1).max()),
            "Far points are likelier, not certain. Each draw decides one choice.",
            share=0.3,
        ),
        Mistake(
            "a point of probability 0 chosen",
            seeded_by(lambda squares: squares.min(axis=1), side="left"),
            "The cumulative probability must be greater than the draw, not equal to it.",
            share=0.85,
        ),
        Mistake(
            "squared distances squared again",
            seeded_by(lambda squares: squares.min(axis=1) ** 2),
            "`squared_distances` has already squared them.",
            share=0.65,
        ),
    ],
)

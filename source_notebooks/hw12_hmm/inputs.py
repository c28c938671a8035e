"""Inputs that several exercises share."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from autograder.authoring import Arguments
from autograder.authoring.helpers import without
from autograder.runtime.comparisons import Close
from reference import hmm
from reference.arguments import Matrix

# (K, M, T): states, symbols and steps all differ, so that a mixed-up axis shows.
SIZES = [(2, 3, 2), (2, 4, 3), (3, 2, 4), (3, 4, 5), (2, 5, 7), (4, 3, 6), (5, 2, 9), (3, 6, 20)]
SPARSE_SIZES = [(3, 4, 8), (4, 5, 12), (4, 3, 60)]
# A path's probability can be 1e-50, so only a relative tolerance means anything.
RELATIVE = Close(rtol=1e-6, atol=0.0)


def distributions(rng: Generator, rows: int, size: int, zeros: bool = False) -> Matrix:
    weights = rng.integers(1, 20, (rows, size)).astype(float)
    if zeros:
        weights[np.arange(rows), (np.arange(rows) + 1) % size] = 0
    rounded = hmm.normalise_rows(weights).round(2)
    rounded[np.arange(rows), rounded.argmax(axis=1)] += 1 - rounded.sum(axis=1)
    return rounded


def sampled(rng: Generator, K: int, M: int, T: int, zeros: bool = False) -> Arguments:
    start, trans = distributions(rng, 1, K)[0], distributions(rng, K, K, zeros)
    emit = distributions(rng, K, M, zeros)
    if T > 100:
        # A sticky chain has one best path; a jumpy one soon has ties.
        trans = 0.25 * trans + 0.75 * np.eye(K)
    states, obs = hmm.sample(start, trans, emit, T, rng)
    return {"start": start, "trans": trans, "emit": emit, "states": states, "obs": obs}


def with_paths(rng: Generator, shortest: int = 1) -> Iterator[Arguments]:
    yield from (sampled(rng, *size) for size in SIZES)
    yield from (sampled(rng, *size, zeros=True) for size in SPARSE_SIZES)
    yield sampled(rng, 4, 5, shortest)


def sequences(rng: Generator) -> Iterator[Arguments]:
    return without(with_paths(rng), "states")


def sequences_with_a_move(rng: Generator) -> Iterator[Arguments]:
    """Zeros can rule a state out at every step, and the M step would then divide 0 by 0."""
    for case in without(with_paths(rng, shortest=2), "states"):
        (K, M), T = case["emit"].shape, len(case["obs"])
        while not hmm.posterior(**case)[:-1].any(axis=0).all():
            case = sampled(rng, K, M, T, zeros=True)
            del case["states"]
        yield case

"""Homework 7: drawing friendly totals, and writing sums out in full."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.random import Generator

from autograder.questions import paren
from reference.arguments import Vector


def plus(terms: Iterable[Any], decimals: int | None = None) -> str:
    return " + ".join(paren(term, decimals) for term in terms)


def dot(left: Iterable[Any], right: Iterable[Any], decimals: int | None = None) -> str:
    pairs = zip(left, right, strict=True)
    return " + ".join(rf"{paren(a)} \cdot {paren(b, decimals)}" for a, b in pairs)


def shares(rng: Generator, size: int, total: int) -> Vector:
    """Draw positive whole numbers with this total."""
    cuts = np.sort(rng.choice(np.arange(1, total), size - 1, replace=False))
    return np.diff([0, *cuts, total])

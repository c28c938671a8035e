"""Entropy, divergences and codes.

Every function with a `base` answers in bits unless told otherwise; base=np.e gives nats.
The first argument is the true distribution: the one that the average is taken under.
"""

import heapq
import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from reference.arguments import (
    Index,
    Indices,
    Matrix,
    Rule,
    Scalar,
    Vector,
    checked,
    distribution,
    positive_definite,
)
from reference.libraries import on_first_use

solve_triangular = on_first_use("scipy.linalg:solve_triangular")

_BASE = Scalar("a number above 1", lambda base: 1 < base < math.inf)


def _real_distribution(axes: str) -> Rule:
    """Fractions become floats, since their logarithms are needed."""
    return lambda name, value, sizes: distribution(axes)(name, value, sizes).astype(float)


_VECTOR, _TABLE = _real_distribution("K"), _real_distribution("X Z")


@checked(p=_VECTOR, base=_BASE)
def shannon_entropy(p: Vector, base: float = 2) -> float:
    """Return the entropy H(p) = -sum of p log p.

    Args:
        p: (K,) probabilities that sum to 1. An outcome with p = 0 contributes 0.
        base: the base of the logarithm. 2 gives bits, and np.e gives nats.

    Returns:
        One number, zero or more.
    """
    possible = p[p > 0]
    return possible @ -np.log(possible) / np.log(base)


@checked(p=_VECTOR, q=_VECTOR, base=_BASE)
def cross_entropy(p: Vector, q: Vector, base: float = 2) -> float:
    """Return the cross-entropy H(p, q) = -sum of p log q.

    Args:
        p: (K,) the true distribution. An outcome with p = 0 contributes 0, whatever its q.
        q: (K,) the model's distribution.
        base: the base of the logarithm. 2 gives bits, and np.e gives nats.

    Returns:
        One number. It is np.inf if some outcome has p > 0 and q = 0.
    """
    possible = p > 0
    if (q[possible] == 0).any():
        return np.inf
    return p[possible] @ -np.log(q[possible]) / np.log(base)


@checked(p=_VECTOR, q=_VECTOR, base=_BASE)
def kl_divergence(p: Vector, q: Vector, base: float = 2) -> float:
    """Return the Kullback-Leibler divergence KL(p || q) = sum of p log(p / q).

    Args:
        p: (K,) the true distribution. An outcome with p = 0 contributes 0, whatever its q.
        q: (K,) the model's distribution.
        base: the base of the logarithm. 2 gives bits, and np.e gives nats.

    Returns:
        One number. It is np.inf if some outcome has p > 0 and q = 0.
    """
    possible = p > 0
    p, q = p[possible], q[possible]
    if (q == 0).any():
        return np.inf
    return p @ (np.log(p) - np.log(q)) / np.log(base)


@checked(p=_TABLE, q=_TABLE, base=_BASE)
def conditional_kl(p: Matrix, q: Matrix, base: float = 2) -> float:
    """Return KL(p(z | x) || q(z | x)) averaged under p(x), from joint tables indexed [x, z]."""
    total = 0.0
    for p_row, q_row in zip(p, q, strict=True):
        if p_row.any():
            if not q_row.any():
                raise ValueError("q(z | x) is undefined at an x that p allows")
            total += p_row.sum() * kl_divergence(p_row / p_row.sum(), q_row / q_row.sum(), base)
    return total


@checked(p=_TABLE, q=_TABLE, base=_BASE)
def kl_chain_rule(p: Matrix, q: Matrix, base: float = 2) -> tuple[float, float]:
    """Split the KL of two joint tables [x, z] into two parts: that of x, and that of z given x."""
    return kl_divergence(p.sum(axis=1), q.sum(axis=1), base), conditional_kl(p, q, base)


@checked(mean_p="d", cov_p=positive_definite, mean_q="d", cov_q=positive_definite, base=_BASE)
def gaussian_kl(
    mean_p: Vector, cov_p: Matrix, mean_q: Vector, cov_q: Matrix, base: float = 2
) -> float:
    """Return KL(N(mean_p, cov_p) || N(mean_q, cov_q)), in bits unless `base` says otherwise."""
    root_q = np.linalg.cholesky(cov_q)
    spread = solve_triangular(root_q, np.linalg.cholesky(cov_p), lower=True)
    shift = solve_triangular(root_q, mean_p - mean_q, lower=True)
    nats = ((spread**2).sum() + shift @ shift - len(shift)) / 2 - np.log(spread.diagonal()).sum()
    return nats / np.log(base)


@checked(values="K", p=distribution("K"))
def jensen_gap(f: Callable[[Any], Any], values: Vector, p: Vector) -> float:
    """Return E f(X) - f(E X), where X is values[k] with probability p[k].

    The gap is zero or more when f is convex, and zero or less when it is concave.
    """
    return sum(weight * f(x) for x, weight in zip(values, p, strict=True) if weight) - f(p @ values)


@checked(p=distribution("K"))
def huffman_code_lengths(p: Vector) -> Indices:
    """Return the length, in bits, of each symbol's word in a binary Huffman code.

    Args:
        p: (K,) positive probabilities that sum to 1, in no particular order. K is at least 2
            in the checks, and however you break ties the lengths come out the same.

    Returns:
        (K,) whole numbers, in the order of p.
    """
    lengths = np.zeros(len(p), dtype=int)
    groups = [(weight, [symbol]) for symbol, weight in enumerate(p)]
    heapq.heapify(groups)
    while len(groups) > 1:
        (first, left), (second, right) = heapq.heappop(groups), heapq.heappop(groups)
        lengths[left + right] += 1
        heapq.heappush(groups, (first + second, left + right))
    return lengths


@checked(lengths=Index("K"))
def kraft_sum(lengths: Indices) -> Fraction:
    """Return the sum of 2**-length. A prefix code has these lengths only if it is 1 or less."""
    return sum((Fraction(1, 2**length) for length in lengths.tolist()), Fraction(0))


@checked(lengths=Index("K"))
def prefix_code(lengths: Indices) -> list[str]:
    """Return binary words with these lengths, none of which begins another."""
    if kraft_sum(lengths) > 1:
        raise ValueError("no prefix code has words this short: their Kraft sum is above 1")
    words = [""] * len(lengths)
    used = Fraction(0)
    for symbol in np.argsort(lengths, kind="stable"):
        size = 2 ** int(lengths[symbol])
        words[symbol] = f"{size + int(used * size):b}"[1:]
        used += Fraction(1, size)
    return words

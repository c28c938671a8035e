"""A ReLU network as a piecewise-linear function: its pieces, and how many there can be."""

import math

import numpy as np

from reference.arguments import COUNT, POSITIVE_COUNT, Indices, Matrix, Vector, checked
from reference.networks import Layers, forward_pass


@checked(units=COUNT, dimension=POSITIVE_COUNT)
def max_regions(units: int, dimension: int) -> int:
    """Return the most regions into which one layer of ReLU units can cut the input space.

    This is the sum of C(units, j) for j up to `dimension`: 2**units only if units <= dimension.
    """
    return sum(math.comb(units, j) for j in range(dimension + 1))


@checked(W="d m", b="m")
def count_regions(W: Matrix, b: Vector) -> int:
    """Return the number of regions into which the hyperplanes x @ W[:, j] + b[j] = 0 cut space.

    Parallel, repeated and concurrent hyperplanes are allowed, to within about 1e-9. Each new
    hyperplane splits as many regions as the earlier ones cut it into.
    """
    lengths = np.linalg.norm(W.astype(float), axis=0)
    planes = np.vstack([W, b]).astype(float)[:, lengths > 1e-9] / lengths[lengths > 1e-9]
    regions = 1
    for j, plane in enumerate(planes.T):
        earlier, normal = planes[:, :j], plane[:-1]
        if any(np.allclose(plane, sign * old, 0, 1e-9) for old in earlier.T for sign in (1, -1)):
            continue
        if len(normal) == 1 or j == 0:
            regions += 1
            continue
        within = np.linalg.svd(normal[None])[2][1:]
        origin = -plane[-1] * normal
        regions += count_regions(within @ earlier[:-1], origin @ earlier[:-1] + earlier[-1])
    return regions


def region_labels(weights: Layers, biases: Layers, X: Matrix) -> Indices:
    """Return (n,) labels from 0. Points share one when they switch on the same hidden units."""
    _, zs = forward_pass(weights, biases, X, "relu")
    if len(zs) == 1:
        return np.zeros(len(X), dtype=int)
    return np.unique(np.hstack(zs[:-1]) > 0, axis=0, return_inverse=True)[1].ravel()


@checked(w="m", b="m", v="m")
def linear_pieces(w: Vector, b: Vector, v: Vector, c: float) -> tuple[Vector, Vector, Vector]:
    """Return the pieces of f(x) = sum_j v[j] relu(w[j] x + b[j]) + c, from left to right.

    Returns:
        (kinks, slopes, intercepts). There is one more piece than kinks. A point where the
        changes of slope cancel is not a kink.
    """
    on_at_left = (w < 0) | ((w == 0) & (b > 0))
    slopes, intercepts = [np.sum(v * w * on_at_left)], [np.sum(v * b * on_at_left) + c]
    switches, bends = -b[w != 0] / w[w != 0], (v * np.abs(w))[w != 0]
    kinks = []
    for x in np.unique(switches):
        bend = bends[switches == x].sum()
        if bend != 0:
            kinks.append(x)
            slopes.append(slopes[-1] + bend)
            intercepts.append(intercepts[-1] - bend * x)
    return np.array(kinks), np.array(slopes), np.array(intercepts)


@checked(knots="m", heights="m")
def interpolating_network(knots: Vector, heights: Vector) -> tuple[Layers, Layers]:
    """Return a 1-m-1 ReLU network that joins the points with lines, and is level outside them.

    Finer knots approximate any continuous function on an interval as closely as one likes.
    """
    if (np.diff(knots) <= 0).any():
        raise ValueError("knots must be strictly increasing")
    bends = np.diff(np.diff(heights) / np.diff(knots), prepend=0, append=0)
    return [np.ones_like(knots)[None], bends[:, None]], [-knots, heights[:1]]

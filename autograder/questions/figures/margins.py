"""Named points of two classes on squared paper, with a classifier's margin if one is given."""

from collections.abc import Sequence

import numpy as np

from autograder.questions.figures.svg import figure, point, text
from autograder.runtime.comparisons.base import Array

_PIXELS = np.array([26, -26])


def labelled_points(
    points: Array, names: Sequence[str], filled: Array, margin: tuple[Array, float] | None = None
) -> str:
    """Draw (n, 2) points, filled or hollow. `margin` is (weights, offset) of a linear score."""
    points = np.asarray(points, dtype=float)
    low = np.floor(np.minimum(points.min(axis=0), 0)).astype(int) - 1
    high = np.ceil(np.maximum(points.max(axis=0), 0)).astype(int) + 1
    (left, bottom), (right, top) = low * _PIXELS, high * _PIXELS
    shapes = []
    for x in range(low[0], high[0] + 1):
        shapes.append(_rule(f"M{x * _PIXELS[0]},{top} V{bottom}", axis=x == 0))
        shapes.append(text(x * _PIXELS[0], bottom + 12, str(x).replace("-", "−"), 11))
    for y in range(low[1], high[1] + 1):
        shapes.append(_rule(f"M{left},{y * _PIXELS[1]} H{right}", axis=y == 0))
        shapes.append(text(left - 6, y * _PIXELS[1], str(y).replace("-", "−"), 11, anchor="end"))
    if margin:
        for score in (-1, 0, 1):
            ends = _crossings(margin[0].astype(float), float(margin[1]) - score, low, high)
            dashes = ' stroke-dasharray="5 4"' if score else ""
            shapes.append(f'<polyline points="{" ".join(map(point, ends * _PIXELS))}"{dashes}/>')
    for (x, y), name, solid in zip(points * _PIXELS, names, filled, strict=True):
        fill = ' fill="currentColor"' if solid else ""
        shapes += [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="5"{fill}/>', text(x + 11, y - 11, name)]
    places = "; ".join(
        f"{name}, {'filled' if solid else 'hollow'}, at ({x:g}, {y:g})"
        for (x, y), name, solid in zip(points, names, filled, strict=True)
    )
    box = (left - 26, top - 8, right - left + 36, bottom - top + 30)
    return figure(shapes, box, f"Points{' and their margin' if margin else ''}: {places}.")


def _rule(path: str, axis: bool) -> str:
    return f'<path d="{path}" stroke-width="1" stroke-opacity="{0.55 if axis else 0.15}"/>'


def _crossings(weights: Array, offset: float, low: Array, high: Array) -> Array:
    """Return where the line weights . x + offset = 0 meets the edges of the box."""
    found = []
    for fixed, free in ((0, 1), (1, 0)):
        for edge in (low[fixed], high[fixed]) if weights[free] else ():
            other = -(offset + weights[fixed] * edge) / weights[free]
            if low[free] - 1e-9 <= other <= high[free] + 1e-9:
                found.append((other, edge) if fixed else (edge, other))
    return np.unique(np.reshape(found, (-1, 2)).round(6), axis=0)

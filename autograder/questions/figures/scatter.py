"""Named points on squared paper."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from autograder.questions.figures.svg import figure, text

CELL = 28
_LABEL_OFFSETS = 0.5 * np.array([[1, -1], [-1, -1], [-1, 1], [1, 1]])


def scatter(dots: Mapping[str, Any], crosses: Mapping[str, Any]) -> str:
    """Draw points as dots, and others (such as centroids) as crosses. Each is a name and (x, y)."""
    places = {name: np.asarray(xy, dtype=float) for name, xy in {**dots, **crosses}.items()}
    corners = np.array(list(places.values()))
    left, bottom = np.floor(corners.min(axis=0)).astype(int) - 1
    right, top = np.ceil(corners.max(axis=0)).astype(int) + 1
    width, height = CELL * (right - left), CELL * (top - bottom)
    # A dot's own label sits above it, to the right.
    taken = np.vstack([corners, *(places[name] + 0.35 for name in dots)])

    def clearance(spot: Any) -> float:
        return np.linalg.norm(taken - spot, axis=1).min().round(6)

    shapes = []
    for x in range(left, right + 1):
        shapes.append(f'<path d="M{CELL * (x - left)},0v{height}" stroke-opacity=".15"/>')
        shapes.append(text(CELL * (x - left), height + 12, str(x).replace("-", "−"), 11))
    for y in range(bottom, top + 1):
        shapes.append(f'<path d="M0,{CELL * (top - y)}h{width}" stroke-opacity=".15"/>')
        shapes.append(text(-7, CELL * (top - y), str(y).replace("-", "−"), 11, "end"))
    for name, (x, y) in places.items():
        across, down = CELL * (x - left), CELL * (top - y)
        if name in dots:
            shapes.append(
                f'<circle cx="{across:.1f}" cy="{down:.1f}" r="3.5" fill="currentColor"/>'
            )
            shapes.append(text(across + 10, down - 10, name, 13))
        else:
            shapes.append(f'<path d="M{across - 6:.1f},{down - 6:.1f}l12,12m0,-12l-12,12"/>')
            dx, dy = max(_LABEL_OFFSETS, key=lambda offset: clearance((x, y) + offset))
            shapes.append(text(across + CELL * dx, down - CELL * dy, name, 13))
    description = "; ".join(f"{name} at ({x:.3g}, {y:.3g})" for name, (x, y) in places.items())
    return figure(shapes, (-26, -8, width + 38, height + 30), f"Points on a grid: {description}.")

"""Stem plots of numbers between -1 and 1, such as autocorrelations."""

from collections.abc import Sequence

from autograder.questions.figures.svg import figure, text

_STEP = 38
_UNIT = 70


def stems(values: Sequence[float], title: str, axis: str = "lag") -> str:
    """Draw values at positions 1, 2, ..., each labelled to two decimals."""
    labels = [f"{value:z.2f}".replace("-", "−") for value in values]
    width = _STEP * (len(values) + 0.5)
    top = -_UNIT * max(0, *values) - 42
    bottom = -_UNIT * min(0, *values) + 32
    shapes = [f'<path d="M0,0 H{width}"/>', text(width / 2, top + 8, title)]
    shapes.append(text(-6, bottom, axis, 12, anchor="start"))
    for position, (value, label) in enumerate(zip(values, labels, strict=True), start=1):
        x, y = _STEP * position, -_UNIT * value
        shapes += [
            f'<path d="M{x},0 V{y:.1f}" stroke-width="3"/>',
            f'<circle cx="{x}" cy="{y:.1f}" r="2.5" fill="currentColor"/>',
            text(x, y + (13 if label.startswith("−") else -13), label, 11),
            text(x, bottom, str(position), 12),
        ]
    description = f"{title}, from {axis} 1 on: {', '.join(labels)}."
    return figure(shapes, (-10, top, width + 16, bottom - top + 10), description)

"""Tables of squares: images, filters and gridworlds."""

from collections.abc import Collection, Mapping
from typing import Any

from autograder.questions.figures.svg import SHADE, figure, text


def grids(
    tables: Mapping[str, Any],
    shaded: Mapping[str, Collection[tuple[int, int]]] | None = None,
    cell: int = 34,
) -> str:
    """Draw titled tables side by side. `shaded` lists the (row, column) squares to fill in each."""
    shapes, descriptions = [], []
    left, height = 0.0, 0
    for title, values in tables.items():
        rows = [[str(value) for value in row] for row in values]
        filled = (shaded or {}).get(title, ())
        width = max(cell * len(rows[0]), 7.5 * len(title))
        start = left + (width - cell * len(rows[0])) / 2
        shapes.append(text(left + width / 2, -13, title, 13))
        for i, row in enumerate(rows):
            for j, content in enumerate(row):
                x, y, fill = start + j * cell, i * cell, SHADE if (i, j) in filled else ""
                shapes.append(f'<rect x="{x}" y="{y}" width="{cell}" height="{cell}" {fill}/>')
                shapes.append(text(x + cell / 2, y + cell / 2, content.replace("-", "−")))
        spelt = "; ".join(" ".join(x.replace("\n", "/") or "." for x in row) for row in rows)
        descriptions.append(f"{title}, row by row: {spelt}.")
        left, height = left + width + 26, max(height, cell * len(rows))
    return figure(shapes, (-3, -26, left - 20, height + 30), " ".join(descriptions))

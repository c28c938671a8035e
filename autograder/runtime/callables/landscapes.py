"""Black-box objectives with several peaks, for searches that see only their values."""

from dataclasses import dataclass

import numpy as np

from autograder.runtime.comparisons.base import Array


@dataclass(frozen=True)
class Hills:
    """A sum of bumps, one at each row of `centres`. A negative height makes a hollow."""

    centres: Array
    heights: Array
    radius: float

    def __call__(self, point: Array) -> float:
        """Return the height at one point, (d,)."""
        if np.shape(point) != self.centres.shape[1:]:
            wanted = self.centres.shape[1:]
            raise ValueError(f"the objective takes one point, {wanted}, not {np.shape(point)}")
        squared = ((self.centres - point) ** 2).sum(axis=1) / self.radius**2
        return float(self.heights @ (1 + squared) ** -2)

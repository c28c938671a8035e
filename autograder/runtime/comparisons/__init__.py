"""Ways to compare an answer with the expected one. Students can read them all."""

from autograder.runtime.comparisons.base import Comparison, Difference
from autograder.runtime.comparisons.symmetries import (
    SameSubspace,
    UpToPermutation,
    UpToRelabelling,
    UpToScale,
    UpToSign,
)
from autograder.runtime.comparisons.values import Close, Exact, Parts, SameSet

__all__ = [
    "Close",
    "Comparison",
    "Difference",
    "Exact",
    "Parts",
    "SameSet",
    "SameSubspace",
    "UpToPermutation",
    "UpToRelabelling",
    "UpToScale",
    "UpToSign",
]

"""Comparisons for answers that are fixed only up to sign, scale, order or basis."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.runtime.comparisons.base import (
    Arguments,
    Array,
    Comparison,
    Difference,
    matching_arrays,
    matching_parts,
)
from autograder.runtime.comparisons.values import Close


@dataclass(frozen=True)
class UpToSign(Comparison):
    """A vector may be negated. In a matrix each column may (`axis=0`), or each row (`axis=1`)."""

    axis: int = 0
    close: Close = Close(atol=1e-7)

    def require(self, yours: Any, expected: Any, arguments: Arguments) -> None:
        a, b = matching_arrays(yours, expected)
        signs = np.where((a * b).sum(axis=self.axis, keepdims=True) < 0, -1.0, 1.0)
        self.close.require_arrays(a, b * signs)


@dataclass(frozen=True)
class UpToScale(Comparison):
    """Any non-zero multiple is right; with `positive`, only one that points the same way."""

    positive: bool = False
    close: Close = Close(atol=1e-7)

    def require(self, yours: Any, expected: Any, arguments: Arguments) -> None:
        a, b = matching_arrays(yours, expected)
        if not a.any():
            raise Difference("Yours is all zeros, which has no direction.", a, b)
        a, b = a / np.abs(a).max(), b / np.abs(b).max()
        sign = -1.0 if (a * b).sum() < 0 and not self.positive else 1.0
        if difference := self.close.difference(a, sign * b, arguments):
            raise difference.within("the direction, scaled so that its largest entry has size 1")


@dataclass(frozen=True)
class UpToPermutation(Comparison):
    """The rows may come in any order. In a tuple of arrays, all must share that order."""

    close: Close = Close()

    def require(self, yours: Any, expected: Any, arguments: Arguments) -> None:
        if isinstance(expected, tuple):
            pairs = list(map(matching_arrays, matching_parts(yours, len(expected)), expected))
        else:
            pairs = [matching_arrays(yours, expected)]
        a, b = (np.column_stack(_flat_rows(side)) for side in zip(*pairs, strict=True))
        unused = list(range(len(b)))
        order = []
        for row in a:
            order.append(unused.pop(int(np.abs(b[unused] - row).sum(axis=1).argmin())))
        for mine, target in pairs:
            self.close.require_arrays(mine, target[order])


@dataclass(frozen=True)
class UpToRelabelling(Comparison):
    """Labels (n,) that group the points in the same way, whatever each group is called."""

    def require(self, yours: Any, expected: Any, arguments: Arguments) -> None:
        a, b = matching_arrays(yours, expected)
        disagree = (a[:, None] == a) != (b[:, None] == b)
        if disagree.any():
            i, j = np.argwhere(disagree)[0]
            verb = "be in the same group" if b[i] == b[j] else "be in different groups"
            raise Difference(f"Points {i} and {j} should {verb}.", a, b)


@dataclass(frozen=True)
class SameSubspace(Comparison):
    """The columns span the same subspace; with `orthonormal`, they must be such a basis of it."""

    orthonormal: bool = True
    close: Close = Close(atol=1e-7)

    def require(self, yours: Any, expected: Any, arguments: Arguments) -> None:
        a, b = matching_arrays(yours, expected)
        if not np.isfinite(b).all():
            raise Difference("There is no subspace to compare with.")
        if self.orthonormal and not self.close.agree(a.T @ a, np.eye(a.shape[1])).all():
            raise Difference("Your columns are not unit vectors at right angles.", a, b)
        if not self.close.agree(a @ np.linalg.pinv(a), b @ np.linalg.pinv(b)).all():
            raise Difference("Your columns span another subspace than the expected ones.", a, b)


def _flat_rows(arrays: Any) -> list[Array]:
    return [array.reshape(len(array), -1) for array in arrays]

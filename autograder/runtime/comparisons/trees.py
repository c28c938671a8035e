"""Comparisons for search trees, whose nodes are named by the moves that lead to them."""

from dataclasses import dataclass
from typing import Any

from autograder.runtime.comparisons.base import Arguments, Comparison, Difference, brief, real_array
from autograder.runtime.comparisons.values import Close, Parts


@dataclass(frozen=True)
class SamePath(Comparison):
    """The same moves in the same order, in any kind of sequence."""

    def require(self, yours: Any, expected: Any, arguments: Arguments) -> None:
        moves = real_array(yours)
        if moves.ndim != 1:
            raise Difference(f"Yours is {brief(yours)}, expected a tuple of moves.")
        if moves.tolist() != list(expected):
            shown = tuple(int(move) if move.is_integer() else move for move in moves[:12].tolist())
            raise Difference(f"Yours is {shown}, expected {tuple(expected)}.")


@dataclass(frozen=True)
class SameTree(Comparison):
    """A dict from paths to (wins, visits). The difference nearest to the root is reported."""

    def require(self, yours: Any, expected: Any, arguments: Arguments) -> None:
        if not isinstance(yours, dict):
            raise Difference(f"Yours is {brief(yours)}, expected a dict from paths to pairs.")
        statistics = Parts({"wins": Close(), "visits": Close()})
        for path in sorted(expected, key=lambda path: (len(path), path)):
            if path not in yours:
                raise Difference(f"Yours lacks the node {path}.")
            if difference := statistics.difference(yours[path], expected[path], arguments):
                raise Difference(f"At the node {path}: {difference.message}")
        for path in yours:
            if path not in expected:
                shown = repr(path)[:60]
                raise Difference(f"Yours should not hold the node {shown}.")

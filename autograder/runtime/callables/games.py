"""Games in which two players move in turn.

`moves` lists the legal moves in increasing order, and is empty once the game is over. `result`
scores a finished game for the player who moved last: 1 for a win, 0.5 for a draw, 0 for a loss.
"""

import functools
from dataclasses import dataclass

_LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


@dataclass(frozen=True)
class Nim:
    """A state is a number of stones, and a move takes 1 to `most` of them."""

    most: int = 3
    last_stone_wins: bool = True

    def moves(self, state: int) -> list[int]:
        return list(range(1, min(state, self.most) + 1))

    def play(self, state: int, move: int) -> int:
        if not 1 <= move <= min(state, self.most):
            raise ValueError(f"{move} is not a legal move with {state} stones left")
        return state - move

    def result(self, state: int) -> float:
        if state:
            raise ValueError(f"the game is not over: {state} stones are left")
        return float(self.last_stone_wins)


@dataclass(frozen=True)
class NoughtsAndCrosses:
    """A state is nine characters, "X", "O" or ".", row by row. A move is a square, from 0 to 8.

    X moves first.
    """

    def moves(self, state: str) -> list[int]:
        return list(_open_squares(state))

    def play(self, state: str, move: int) -> str:
        if move not in _open_squares(state):
            raise ValueError(f"{move} is not a legal move in {state!r}")
        mark = "X" if state.count(".") % 2 else "O"
        return state[:move] + mark + state[move + 1 :]

    def result(self, state: str) -> float:
        if _open_squares(state):
            raise ValueError(f"the game is not over in {state!r}")
        return 1.0 if _has_a_line(state) else 0.5


def _has_a_line(board: str) -> bool:
    return any(board[a] == board[b] == board[c] != "." for a, b, c in _LINES)


@functools.cache
def _open_squares(board: str) -> tuple[int, ...]:
    return () if _has_a_line(board) else tuple(i for i in range(9) if board[i] == ".")

"""Minimax and Monte-Carlo tree search, for games in which two players move in turn.

A result is 1 for a win, 1/2 for a draw and 0 for a loss, so the opponent's is 1 minus it.
A node is named by its path, the tuple of moves that leads to it; the root is (). A tree is a
dict from paths to (wins, visits), where wins totals the results of the player who moved into
the node. That is the player who chooses it, so every level of the search takes a maximum.
"""

import functools
from collections.abc import Hashable, Sequence
from typing import Any, Protocol

import numpy as np

from reference.arguments import (
    NON_NEGATIVE,
    POSITIVE_COUNT,
    UNIT_INTERVAL,
    Indices,
    Matrix,
    Reals,
    Vector,
    checked,
)

Path = tuple[int, ...]
Tree = dict[Path, tuple[float, int]]

_BELOW_ONE = 1 - 2**-53


class Game(Protocol):
    """The rules of a finite game. A state is any hashable value."""

    def moves(self, state: Any) -> Sequence[int]:
        """Return the legal moves in increasing order: none once the game is over."""

    def play(self, state: Any, move: int) -> Any:
        """Return the state after a move."""

    def result(self, state: Any) -> float:
        """Return the result of a finished game, for the player who made the last move."""


def minimax(game: Game, state: Hashable) -> dict[int, float]:
    """Return each legal move's result, for the player who makes it, if both then play perfectly."""

    @functools.cache
    def worth(reached: Hashable) -> float:
        replies = [worth(game.play(reached, move)) for move in game.moves(reached)]
        return 1 - max(replies) if replies else game.result(reached)

    return {move: worth(game.play(state, move)) for move in game.moves(state)}


@checked(
    wins=Reals("m", low=0), visits=Reals("m", low=1), parent_visits=POSITIVE_COUNT, c=NON_NEGATIVE
)
def uct_scores(wins: Vector, visits: Indices, parent_visits: int, c: float = 2**0.5) -> Vector:
    """Return each child's score, wins / visits + c * sqrt(ln(parent_visits) / visits).

    Args:
        wins: (m,), each child's total result.
        visits: (m,), each child's number of visits, at least 1.
        parent_visits: the parent's own count. It may exceed the sum of its children's.
        c: the exploration constant, 0 or more.

    Returns:
        (m,).
    """
    return np.divide(wins, visits) + c * np.sqrt(np.log(parent_visits) / visits)


@checked(c=NON_NEGATIVE)
def select_path(game: Game, state: Hashable, tree: Tree, c: float = 2**0.5) -> Path:
    """Return the path to the node where the next rollout starts.

    Begin at the root. If the game is over at the current node, stop there. If some legal move
    has no node in the tree yet, make the lowest such move and stop at that new node. Otherwise
    step to the child with the highest `uct_scores`, the lowest move on a tie, and repeat.

    Args:
        game: the rules, with game.moves(state) and game.play(state, move).
        state: the state at the root.
        tree: {path: (wins, visits)}, including the root, (). Leave it unchanged.
        c: the exploration constant, 0 or more.

    Returns:
        A tuple of moves. It is () if the game is already over at the root.
    """
    path: tuple[int, ...] = ()
    while moves := game.moves(state):
        children = [(*path, move) for move in moves]
        for child in children:
            if child not in tree:
                return child
        wins, visits = np.array([tree[child] for child in children]).T
        path = children[uct_scores(wins, visits, tree[path][1], c).argmax()]
        state = game.play(state, path[-1])
    return path


@checked(draws=Reals("L?", 0, _BELOW_ONE))
def rollout(game: Game, state: Hashable, draws: Vector) -> float:
    """Finish the game at random, and return the result for the player who moved into `state`.

    Move i of the rollout, counting from 0, is moves[floor(draws[i] * len(moves))], where moves
    is the list of legal moves at that point.

    Args:
        game: the rules. game.result(state) scores a finished game for whoever moved last.
        state: where to start. The game may already be over.
        draws: uniform draws from [0, 1), at least one for each move that will be needed.

    Returns:
        1, 0.5 or 0. The player who moved into `state` is not the one who moves next.
    """
    played = 0
    while moves := game.moves(state):
        if played == len(draws):
            raise ValueError("the draws ran out before the game ended")
        state = game.play(state, moves[int(draws[played] * len(moves))])
        played += 1
    return 1 - game.result(state) if played % 2 else game.result(state)


@checked(result=UNIT_INTERVAL)
def back_up(tree: Tree, path: Path, result: float) -> Tree:
    """Return the new statistics of the nodes on a path, after one rollout from its end.

    Every node on the path, the root included, gains one visit. Its wins grow by the result of
    the player who moved into it: `result` at the last node, 1 - result at its parent, and so on.

    Args:
        tree: {path: (wins, visits)}. The last node may be missing, and then counts as (0, 0).
            Leave the tree unchanged.
        path: a tuple of moves, possibly empty.
        result: 1, 0.5 or 0, for the player who moved into the last node.

    Returns:
        A new dict {path: (wins, visits)} of only those len(path) + 1 nodes.
    """
    updates = {}
    for depth in reversed(range(len(path) + 1)):
        wins, visits = tree.get(path[:depth], (0, 0))
        updates[path[:depth]] = (wins + result, visits + 1)
        result = 1 - result
    return updates


@checked(draws=Reals("N L?", 0, _BELOW_ONE), c=NON_NEGATIVE)
def mcts(game: Game, state: Hashable, draws: Matrix, c: float = 2**0.5) -> Tree:
    """Run N iterations of Monte-Carlo tree search, and return the tree.

    The tree starts as {(): (0, 0)}. Iteration i finds a node with `select_path`, makes a
    `rollout` from that node's state with draws[i], and records the result with `back_up`.

    Args:
        game: the rules.
        state: the state at the root.
        draws: (N, L) uniform draws from [0, 1), where L is enough for any rollout.
        c: the exploration constant, 0 or more.

    Returns:
        {path: (wins, visits)}, for the root and every node that was added.
    """
    tree: dict[tuple[int, ...], tuple[float, int]] = {(): (0, 0)}
    for row in draws:
        path = select_path(game, state, tree, c)
        reached = state
        for move in path:
            reached = game.play(reached, move)
        tree.update(back_up(tree, path, rollout(game, reached, row)))
    return tree


def most_visited_move(tree: Tree) -> int:
    """Return the move to play after a search: the root's most visited, the lowest on a tie."""
    visits = {path[0]: count for path, (_, count) in tree.items() if len(path) == 1}
    if not visits:
        raise ValueError("the search has tried no move")
    return max(sorted(visits), key=lambda move: visits[move])

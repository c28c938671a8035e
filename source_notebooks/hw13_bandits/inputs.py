"""Inputs that several exercises share."""

from typing import Any

import numpy as np
from numpy.random import Generator

from autograder.authoring import Arguments
from autograder.runtime.callables.games import Nim, NoughtsAndCrosses
from autograder.runtime.comparisons import Close, Exact, Parts
from reference import tree_search
from reference.arguments import Matrix, Vector
from reference.tree_search import Game, Tree

# (steps, arms)
RUNS = [(3, 2), (2, 4), (5, 3), (7, 2), (9, 4), (12, 3), (16, 5), (25, 3), (40, 6), (60, 4)]
RUNS += [(90, 5), (300, 10)]
# (game, open squares or stones, iterations)
SEARCHES: list[tuple[Game, int, int]] = [
    (Nim(2), 4, 1),
    (Nim(2), 5, 2),
    (Nim(3), 6, 4),
    (NoughtsAndCrosses(), 4, 7),
    (Nim(2, last_stone_wins=False), 7, 9),
    (Nim(2), 3, 14),
    (NoughtsAndCrosses(), 5, 20),
    (Nim(3), 9, 30),
    (NoughtsAndCrosses(), 4, 40),
    (Nim(3, last_stone_wins=False), 10, 50),
    (NoughtsAndCrosses(), 6, 70),
    (NoughtsAndCrosses(), 9, 90),
]


def uniform(rng: Generator, *shape: int) -> Any:
    """Draw from [0, 1). A last digit of 1 keeps draw * m clear of whole numbers for small m."""
    return (10 * rng.integers(1000, size=shape or None) + 1) / 10_000


def distinct_values(rng: Generator, size: int) -> Vector:
    return rng.choice(np.arange(-30, 31), size, replace=False) / 10


def with_tie(rng: Generator, values: Vector, tied: int) -> Vector:
    values[rng.choice(len(values), tied, replace=False)] = values.max() + 1
    return values


def with_constant(case: Arguments, index: int) -> Arguments:
    """Leave c at its default in every other case."""
    return case if index % 2 == 0 else case | {"c": (0.5, 3.0, 0.2, 2.0)[index // 2 % 4]}


def payout_table(rng: Generator, steps: int, arms: int) -> Matrix:
    # Unrounded, so that no two means tie in one order of summation and differ in another.
    return rng.normal(rng.normal(0, 0.5, arms), 1, (steps, arms))


def position(rng: Generator, game: Game, size: int) -> int | str:
    """Return a pile of `size` stones, or an unfinished board with `size` open squares."""
    if isinstance(game, Nim):
        return size
    board = "." * 9
    while board.count(".") > size:
        board = game.play(board, int(rng.choice(game.moves(board))))
        if board.count(".") and not game.moves(board):
            board = "." * 9
    return board


def grown_tree(rng: Generator, game: Game, state: int | str, iterations: int) -> Tree:
    """Return a consistent tree with coin flips for results, which spreads the statistics."""
    tree: Tree = {(): (0, 0)}
    for _ in range(iterations):
        path = tree_search.select_path(game, state, tree, 1.0)
        tree |= tree_search.back_up(tree, path, float(rng.choice([0, 0, 0.5, 1, 1])))
    return tree


SAME_RUN = Parts({"arms": Exact(), "values": Close()})

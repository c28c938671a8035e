"""Homework 13: bandits, positions and search trees for the checks."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from autograder.runtime.callables.games import Nim, NoughtsAndCrosses
from reference import bandits, tree_search
from reference.arguments import Matrix, Vector
from reference.tree_search import Game, Tree

Case = dict[str, Any]

# (steps, arms)
RUNS = [(3, 2), (2, 4), (5, 3), (7, 2), (9, 4), (12, 3), (16, 5), (25, 3), (40, 6), (60, 4)]
RUNS += [(150, 5), (300, 10)]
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


def with_constant(case: Case, index: int) -> Case:
    """Leave c at its default in every other case."""
    return case if index % 2 == 0 else case | {"c": (0.5, 3.0, 0.2, 2.0)[index // 2 % 4]}


def mean_updates(rng: Generator) -> Iterator[Case]:
    for count in (1, 2, 0, 3, 4, 0, 7, 9, 30, 999):
        estimate, reward = distinct_values(rng, 2).tolist()
        yield {"estimate": estimate, "count": count, "reward": reward}


def reward_streams(rng: Generator) -> Iterator[Case]:
    sizes = [(1, 0.1), (2, 0.25), (3, 0.5), (3, 0.2), (4, 1.0), (5, 0.9), (8, 0.3), (20, 0.05)]
    for n, step_size in sizes:
        initial, *rewards = distinct_values(rng, n + 1).tolist()
        yield {"initial": initial, "rewards": np.array(rewards), "step_size": step_size}
    yield {"initial": 5, "rewards": rng.integers(2, size=6), "step_size": 0.4}
    yield {"initial": 0.0, "rewards": rng.normal(size=200).round(2), "step_size": 0.1}


def policies(rng: Generator) -> Iterator[Case]:
    sizes = [(2, 1, 0.1), (3, 1, 0.3), (3, 2, 0.15), (4, 1, 0.0), (4, 1, 0.8), (4, 4, 0.2)]
    sizes += [(5, 3, 0.25), (5, 1, 1.0), (6, 2, 0.0), (10, 1, 0.1), (1, 1, 0.4)]
    for K, tied, epsilon in sizes:
        yield {"values": with_tie(rng, distinct_values(rng, K), tied), "epsilon": epsilon}
    yield {"values": rng.permutation([-2.0, -0.5, -0.5000001]), "epsilon": 0.06}


def policy_draws(rng: Generator) -> Iterator[Case]:
    for index in range(26):
        K, explores = 3 + index % 7, index % 2 == 0
        values = with_tie(rng, distinct_values(rng, K), (1, 3, 2)[index % 3])
        coin, epsilon = sorted(rng.choice(np.arange(1, 20), 2, False) / 20, reverse=not explores)
        yield {"values": values, "epsilon": epsilon, "coin": coin, "pick": uniform(rng)}
    for epsilon, coin, pick in [
        (0.0, 0.0, 0.1),
        (0.25, 0.25, 0.95),
        (1.0, 0.99, 0.99),
        (0.5, 0, 0),
    ]:
        values = np.array([-3.0, -1.0, -0.5, -0.5000001, -2.0])
        yield {"values": values, "epsilon": epsilon, "coin": float(coin), "pick": float(pick)}


def ucb_positions(rng: Generator) -> Iterator[Case]:
    for index in range(24):
        K = 2 + index % 5
        counts = rng.choice(np.arange(1, 2 * K + 3), K, replace=False)
        case = with_constant({"values": rng.random(K).round(2), "counts": counts}, index)
        # Two arms are brought close, so that any change to the bonus can swap them.
        scores = bandits.ucb_scores(**case)
        pair = [counts.argmax(), counts.argmin()][:: 1 if index % 4 < 2 else -1]
        case["values"][pair] += (scores.max() + np.array([0.012, 0.01]) - scores[pair]).round(4)
        yield case | {"values": case["values"].round(4)}
    for tried in ([4, 0, 2], [3, 1, 0, 0], [0, 0, 0], [5, 2, 7, 0, 1]):
        yield {"values": np.sort(distinct_values(rng, len(tried)))[::-1], "counts": np.array(tried)}
    yield {"values": np.array([0.1, 0.6, 0.2, 0.6]), "counts": np.array([5, 3, 4, 3])}
    yield {"values": np.array([2.0, 0.0, 0.0]), "counts": np.array([3, 2, 0]), "c": 0.0}
    yield {"values": np.array([-0.7, -0.4, -0.3]), "counts": np.array([1, 2, 9]), "c": 0.0}


def payout_table(rng: Generator, steps: int, arms: int) -> Matrix:
    # Unrounded, so that no two means tie in one order of summation and differ in another.
    return rng.normal(rng.normal(0, 0.5, arms), 1, (steps, arms))


def greedy_runs(rng: Generator) -> Iterator[Case]:
    settings: list[Case] = [{}, {"initial": 5}, {"step_size": 0.3}, {}]
    settings += [{"initial": 2.5, "step_size": 0.1}, {"initial": -1.5}]
    for index, (steps, arms) in enumerate(RUNS):
        yield {
            "payouts": payout_table(rng, steps, arms),
            "epsilon": (0.3, 0.1, 0.5, 0.2, 0.0)[index % 5],
            "coins": uniform(rng, steps),
            "picks": uniform(rng, steps),
        } | settings[index % 6]


def ucb_runs(rng: Generator) -> Iterator[Case]:
    for index, (steps, arms) in enumerate(RUNS):
        yield with_constant({"payouts": payout_table(rng, steps, arms)}, index)


def histories(rng: Generator) -> Iterator[Case]:
    for index, (steps, K) in enumerate([(1, 3), *RUNS]):
        means = distinct_values(rng, K)
        playable = np.argsort(means)[:-1] if index % 3 == 0 else np.arange(K)
        yield {"means": means, "arms": rng.choice(playable, steps)}


def siblings(rng: Generator) -> Iterator[Case]:
    for index, m in enumerate((2, 2, 3, 3, 1, 4, 4, 5, 7, 9)):
        visits = rng.choice(np.arange(1, 6 * m + 1), m, replace=False) + (m == 1)
        parent_visits = int(visits.sum()) + (index % 3 > 0)
        case = {"wins": rng.integers(2 * visits + 1) / 2, "visits": visits}
        yield with_constant(case | {"parent_visits": parent_visits}, index)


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


def searches(rng: Generator) -> Iterator[Case]:
    for index, (game, size, iterations) in enumerate(SEARCHES):
        state, draws = position(rng, game, size), uniform(rng, iterations, size)
        yield with_constant({"game": game, "state": state, "draws": draws}, index)


def grown_tree(rng: Generator, game: Game, state: int | str, iterations: int) -> Tree:
    """Return a consistent tree with coin flips for results, which spreads the statistics."""
    tree: Tree = {(): (0, 0)}
    for _ in range(iterations):
        path = tree_search.select_path(game, state, tree, 1.0)
        tree |= tree_search.back_up(tree, path, float(rng.choice([0, 0, 0.5, 1, 1])))
    return tree


def selections(rng: Generator) -> Iterator[Case]:
    for index, (game, size, iterations) in enumerate(SEARCHES[:-2] + SEARCHES[3:8]):
        state = position(rng, game, size)
        tree = grown_tree(rng, game, state, iterations)
        yield with_constant({"game": game, "state": state, "tree": tree}, index)
    # Each of these has one trap: no move yet, a finished game, a tie, or a close call.
    game = Nim(2)
    yield {"game": game, "state": 5, "tree": {(): (0, 0)}}
    yield {"game": game, "state": 0, "tree": {(): (1.0, 1)}}
    yield {"game": game, "state": 2, "tree": {(): (1.0, 2), (1,): (0.0, 1), (2,): (1.0, 1)}}
    yield {"game": game, "state": 6, "tree": {(): (0.0, 2), (1,): (1.0, 1), (2,): (1.0, 1)}}
    for favoured in (0, 1):
        for c in (None, 0.6):
            case = {"game": Nim(2), "state": int(rng.integers(5, 9))}
            case["tree"] = close_call(rng, favoured, 2**0.5 if c is None else c)
            yield case if c is None else case | {"c": c}


def close_call(rng: Generator, favoured: int, c: float) -> Tree:
    """Return a tree in which the choice below move 1 changes if that node's count is off by one."""
    while True:
        visits = np.sort(rng.integers(1, 13, 2))
        wins, parent = rng.integers(2 * visits + 1) / 2, int(visits.sum()) + 1
        scores = [
            tree_search.uct_scores(wins, visits, n, c) for n in (parent, parent - 1 + 2 * favoured)
        ]
        if [s.argmax() for s in scores] == [favoured, 1 - favoured]:
            break
    below: Tree = {(1, k + 1): (float(wins[k]), int(visits[k])) for k in range(2)}
    return {(): (40.0, parent + 40), (1,): (parent - wins.sum(), parent), (2,): (0.0, 40)} | below


def rollouts(rng: Generator) -> Iterator[Case]:
    for game, size, _ in SEARCHES * 3:
        yield {"game": game, "state": position(rng, game, size), "draws": uniform(rng, size)}
    for rules, over in [(Nim(), 0), (Nim(2, False), 0), (NoughtsAndCrosses(), "XXXOO....")]:
        yield {"game": rules, "state": over, "draws": uniform(rng, 2)}
    yield {"game": NoughtsAndCrosses(), "state": "XOXXOOOX.", "draws": uniform(rng, 1)}


def backups(rng: Generator) -> Iterator[Case]:
    for index, (game, size, iterations) in enumerate(SEARCHES[:-2]):
        state = position(rng, game, size)
        tree = grown_tree(rng, game, state, iterations)
        path = max(tree, key=len) if index % 4 == 3 else tree_search.select_path(game, state, tree)
        yield {"tree": tree, "path": path, "result": (1.0, 0.0, 1.0, 0.0, 0.5)[index % 5]}
    yield {"tree": {(): (0, 0)}, "path": (1,), "result": 1.0}
    yield {"tree": {(): (2.0, 2)}, "path": (), "result": 1.0}

"""Right solutions in another style, written from the stubs alone."""

import math
from itertools import accumulate
from typing import Any


def incremental_mean(estimate: float, count: int, reward: float) -> float:
    return (estimate * count + reward) / (count + 1)


def constant_step_estimates(initial: float, rewards: Any, step_size: float) -> Any:
    keep = 1 - step_size
    return [
        keep ** (i + 1) * initial
        + sum(step_size * keep ** (i - j) * rewards[j] for j in range(i + 1))
        for i in range(len(rewards))
    ]


def epsilon_greedy_probabilities(values: Any, epsilon: float) -> Any:
    top = max(values)
    share = (1 - epsilon) / list(values).count(top)
    return [epsilon / len(values) + (share if value == top else 0) for value in values]


def epsilon_greedy_choice(values: Any, epsilon: float, coin: float, pick: float) -> int:
    arms = [i for i, value in enumerate(values) if coin < epsilon or value == max(values)]
    return arms[int(pick * len(arms))]


def run_epsilon_greedy(
    payouts: Any,
    epsilon: float,
    coins: Any,
    picks: Any,
    initial: float = 0.0,
    step_size: float | None = None,
) -> Any:
    values = [initial] * len(payouts[0])
    history: list[list[float]] = [[] for _ in values]
    arms = []
    for row, coin, pick in zip(payouts, coins, picks, strict=True):
        arm = epsilon_greedy_choice(values, epsilon, coin, pick)
        arms.append(arm)
        history[arm].append(row[arm])
        if step_size is None:
            values[arm] = sum(history[arm]) / len(history[arm])
        else:
            values[arm] = (1 - step_size) * values[arm] + step_size * row[arm]
    return arms, values


def ucb1_choice(values: Any, counts: Any, c: float = 2**0.5) -> int:
    bounds = [
        value + math.sqrt(c * c * math.log(sum(counts)) / count) if count else math.inf
        for value, count in zip(values, counts, strict=True)
    ]
    return bounds.index(max(bounds))


def run_ucb1(payouts: Any, c: float = 2**0.5) -> Any:
    K = len(payouts[0])
    totals, counts, values, arms = [0.0] * K, [0] * K, [0.0] * K, []
    for row in payouts:
        arm = ucb1_choice(values, counts, c)
        arms.append(arm)
        totals[arm] += row[arm]
        counts[arm] += 1
        values[arm] = totals[arm] / counts[arm]
    return arms, values


def cumulative_regret(means: Any, arms: Any) -> Any:
    earned = accumulate(means[arm] for arm in arms)
    return [t * max(means) - total for t, total in enumerate(earned, 1)]


def uct_scores(wins: Any, visits: Any, parent_visits: int, c: float = 2**0.5) -> Any:
    return [
        (w + c * math.sqrt(n * math.log(parent_visits))) / n
        for w, n in zip(wins, visits, strict=True)
    ]


def _descend(game: Any, state: Any, tree: Any, c: float, path: Any) -> Any:
    moves = game.moves(state)
    if not moves:
        return path
    for move in moves:
        if (*path, move) not in tree:
            return (*path, move)
    wins, visits = zip(*(tree[(*path, move)] for move in moves), strict=True)
    scores = uct_scores(wins, visits, tree[path][1], c)
    move = moves[scores.index(max(scores))]
    return _descend(game, game.play(state, move), tree, c, (*path, move))


def select_path(game: Any, state: Any, tree: Any, c: float = 2**0.5) -> Any:
    return _descend(game, state, tree, c, ())


def rollout(game: Any, state: Any, draws: Any) -> Any:
    moves = game.moves(state)
    if not moves:
        return game.result(state)
    return 1 - rollout(game, game.play(state, moves[int(draws[0] * len(moves))]), draws[1:])


def back_up(tree: Any, path: Any, result: float) -> Any:
    updated = {}
    for depth in range(len(path) + 1):
        wins, visits = tree.get(path[:depth], (0, 0))
        gain = 1 - result if (len(path) - depth) % 2 else result
        updated[path[:depth]] = [wins + gain, visits + 1]
    return updated


def mcts(game: Any, state: Any, draws: Any, c: float = 2**0.5) -> Any:
    tree: Any = {(): (0, 0)}
    states = {(): state}
    for row in draws:
        path = select_path(game, state, tree, c)
        if path not in states:
            states[path] = game.play(states[path[:-1]], path[-1])
        tree = tree | back_up(tree, path, rollout(game, states[path], row))
    return tree

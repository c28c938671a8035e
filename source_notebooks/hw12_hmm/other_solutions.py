"""Right solutions in another style, written from the stubs alone."""

import math
from typing import Any

import numpy as np


def _log(values: Any) -> Any:
    with np.errstate(divide="ignore"):
        return np.log(np.asarray(values, dtype=float))


def _log_forward(start: Any, trans: Any, emit: Any, obs: Any) -> Any:
    moves, symbols = _log(trans), _log(emit)
    rows = [_log(start) + symbols[:, obs[0]]]
    for symbol in obs[1:]:
        rows.append(np.logaddexp.reduce(rows[-1][:, None] + moves, axis=0) + symbols[:, symbol])
    return np.array(rows)


def chain_probability(start: Any, trans: Any, states: Any) -> Any:
    return start[states[0]] * math.prod(
        trans[states[t - 1]][states[t]] for t in range(1, len(states))
    )


def joint_probability(start: Any, trans: Any, emit: Any, states: Any, obs: Any) -> Any:
    total, row = 0.0, start
    for state, symbol in zip(states, obs, strict=True):
        total += _log(row[state]) + _log(emit[state][symbol])
        row = trans[state]
    return math.exp(total)


def forward(start: Any, trans: Any, emit: Any, obs: Any) -> Any:
    return np.exp(_log_forward(start, trans, emit, obs)).tolist()


def backward(trans: Any, emit: Any, obs: Any) -> Any:
    states = range(len(trans))
    rows = [[1 for _ in states]]
    for symbol in reversed(obs[1:]):
        rows.insert(
            0, [sum(trans[i][j] * emit[j][symbol] * rows[0][j] for j in states) for i in states]
        )
    return rows


def posterior(start: Any, trans: Any, emit: Any, obs: Any) -> Any:
    """Smooth the filtered beliefs from the end, with no beta table."""
    logs = _log_forward(start, trans, emit, obs)
    beliefs = np.exp(logs - np.logaddexp.reduce(logs, axis=1, keepdims=True))
    for t in reversed(range(len(obs) - 1)):
        ahead = beliefs[t] @ trans
        beliefs[t] *= trans @ (beliefs[t + 1] / np.where(ahead > 0, ahead, 1))
    return beliefs


def log_likelihood(start: Any, trans: Any, emit: Any, obs: Any) -> Any:
    return float(np.logaddexp.reduce(_log_forward(start, trans, emit, obs)[-1]))


def viterbi(start: Any, trans: Any, emit: Any, obs: Any) -> Any:
    """Find each state's least cost to go, and then walk forwards."""
    moves, symbols = -_log(trans), -_log(emit)
    costs = [symbols[:, obs[-1]]]
    for symbol in reversed(obs[:-1]):
        costs.append(symbols[:, symbol] + (moves + costs[-1]).min(axis=1))
    path, entry = [], -_log(start)
    for cost in reversed(costs):
        path.append(int(np.argmin(entry + cost)))
        entry = moves[path[-1]]
    return path


def pair_posterior(start: Any, trans: Any, emit: Any, obs: Any) -> Any:
    alpha, beta = forward(start, trans, emit, obs), backward(trans, emit, obs)
    xi = np.zeros((len(obs) - 1, len(start), len(start)))
    for t, i, j in np.ndindex(xi.shape):
        xi[t, i, j] = alpha[t][i] * trans[i][j] * emit[j][obs[t + 1]] * beta[t + 1][j]
    return [table / table.sum() for table in xi]


def baum_welch_step(start: Any, trans: Any, emit: Any, obs: Any) -> Any:
    gamma = posterior(start, trans, emit, obs)
    moves = np.sum(pair_posterior(start, trans, emit, obs), axis=0)
    symbols = np.zeros(np.shape(emit))
    for belief, symbol in zip(gamma, obs, strict=True):
        symbols[:, symbol] += belief
    return [list(gamma[0]), [row / sum(row) for row in moves], [row / sum(row) for row in symbols]]

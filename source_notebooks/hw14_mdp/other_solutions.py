"""Right solutions in another style, written from the stubs alone."""

import math
from typing import Any

import numpy as np


def discounted_return(rewards: Any, gamma: float) -> Any:
    total = 0
    for reward in reversed(rewards):
        total = reward + gamma * total
    return total


def q_from_v(P: Any, R: Any, v: Any, gamma: float) -> Any:
    return [
        [R[s][a] + gamma * math.fsum(P[s][a] * v) for a in range(len(R[s]))] for s in range(len(R))
    ]


def bellman_backup(P: Any, R: Any, policy: Any, v: Any, gamma: float) -> Any:
    return [math.fsum(policy[s] * row) for s, row in enumerate(q_from_v(P, R, v, gamma))]


def evaluate_policy(P: Any, R: Any, policy: Any, gamma: float) -> Any:
    """Replace each terminal state's equation with v(s) = 0."""
    system, rewards = np.eye(len(R)), np.zeros(len(R))
    for s in range(len(R)):
        if R[s].any() or np.delete(P[s], s, axis=1).any():
            system[s] -= gamma * policy[s] @ P[s]
            rewards[s] = policy[s] @ R[s]
    return list(np.linalg.inv(system) @ rewards)


def iterative_evaluation(
    P: Any, R: Any, policy: Any, gamma: float, sweeps: int, tol: float = 0
) -> Any:
    """Add up the expected reward of each step, which is what a sweep changes."""
    moves = np.array([policy[s] @ P[s] for s in range(len(R))])
    v, change = np.zeros(len(R)), (policy * R).sum(axis=1)
    for _ in range(sweeps):
        v += change
        if all(-tol < entry < tol for entry in change):
            break
        change = gamma * moves @ change
    return v


def greedy_policy(q: Any, tol: float = 1e-9) -> Any:
    best = [[max(row) - value <= tol for value in row] for row in q]
    return [[1 / sum(row) if chosen else 0 for chosen in row] for row in best]


def policy_iteration(P: Any, R: Any, gamma: float) -> Any:
    seen, policy = [], [[1 / len(row)] * len(row) for row in R]
    while policy not in seen:
        seen.append(policy)
        v = evaluate_policy(P, R, np.array(policy), gamma)
        policy = greedy_policy(q_from_v(P, R, v, gamma))
    return policy, v


def optimality_backup(P: Any, R: Any, v: Any, gamma: float) -> Any:
    return [max(row) for row in q_from_v(P, R, v, gamma)]


def value_iteration(
    P: Any, R: Any, gamma: float, tol: float = 1e-10, max_sweeps: int = 100000
) -> Any:
    """Sweep in place, which has the same limit."""
    v = np.zeros(len(R))
    for _ in range(max_sweeps):
        before = v.copy()
        for s in range(len(R)):
            v[s] = max(R[s] + gamma * P[s] @ v)
        if max(abs(v - before)) < tol:
            return v.tolist()
    raise ValueError("The values did not converge.")

"""Homework 14: wrong implementations that are too long to write in place."""

from collections.abc import Callable

import numpy as np

from reference import mdp
from reference.arguments import Array, Matrix, Vector


def uniform(R: Matrix) -> Matrix:
    return np.full(R.shape, 1 / R.shape[1])


def likeliest(policy: Matrix) -> Matrix:
    return mdp.deterministic_policy(policy.argmax(axis=1), policy.shape[1])


def backup_in_place(P: Array, R: Matrix, policy: Matrix, v: Vector, gamma: float) -> Vector:
    v = v.copy()
    for s in range(len(v)):
        v[s] = policy[s] @ (R[s] + gamma * P[s] @ v)
    return v


def optimality_in_place(P: Array, R: Matrix, v: Vector, gamma: float) -> Vector:
    v = v.copy()
    for s in range(len(v)):
        v[s] = max(R[s] + gamma * P[s] @ v)
    return v


def solve_with_terminals(P: Array, R: Matrix, policy: Matrix, gamma: float) -> Vector:
    return np.linalg.solve(*mdp.bellman_system(P, R, policy, gamma))


def solve_by_pseudoinverse(P: Array, R: Matrix, policy: Matrix, gamma: float) -> Vector:
    M, r = mdp.bellman_system(P, R, policy, gamma)
    return np.linalg.pinv(M, rcond=1e-12) @ r


def solve_changed(change: Callable[[Matrix], Matrix]) -> Callable[..., Vector]:
    """Return an evaluation that solves `change` of the right matrix of the live states."""

    def evaluate(P: Array, R: Matrix, policy: Matrix, gamma: float) -> Vector:
        M, r = mdp.bellman_system(P, R, policy, gamma)
        live, v = ~mdp.terminal_states(P, R), np.zeros(len(P))
        v[live] = np.linalg.solve(change(M[np.ix_(live, live)]), r[live])
        return v

    return evaluate


def sweeping(
    backup: Callable[..., Vector] = mdp.bellman_backup,
    change: Callable[[Vector], float] = lambda steps: np.abs(steps).max(),
    keeps_last: bool = True,
) -> Callable[..., Vector]:
    def evaluate(
        P: Array, R: Matrix, policy: Matrix, gamma: float, sweeps: int, tol: float = 0
    ) -> Vector:
        v = np.zeros(len(P))
        for _ in range(sweeps):
            previous, v = v, backup(P, R, policy, v, gamma)
            if change(v - previous) < tol:
                return v if keeps_last else previous
        return v

    return evaluate


def greedy_by_isclose(q: Matrix, tol: float = 1e-9) -> Matrix:
    best = np.isclose(q, q.max(axis=1, keepdims=True), atol=tol)
    return best / best.sum(axis=1, keepdims=True)


def returns_first_values(P: Array, R: Matrix, gamma: float) -> tuple[Matrix, Vector]:
    v = mdp.evaluate_policy(P, R, uniform(R), gamma)
    return mdp.policy_from_v(P, R, v, gamma), v


def compares_truth_values(P: Array, R: Matrix, gamma: float) -> tuple[Matrix, Vector]:
    policy = uniform(R)
    while True:
        v = mdp.evaluate_policy(P, R, policy, gamma)
        previous, policy = policy, mdp.policy_from_v(P, R, v, gamma)
        if policy.all() == previous.all():
            return policy, v


def improves_once(P: Array, R: Matrix, gamma: float) -> tuple[Matrix, Vector]:
    policy = mdp.greedy_policy(mdp.q_from_policy(P, R, uniform(R), gamma))
    return policy, mdp.evaluate_policy(P, R, policy, gamma)


def improves_on_rewards(P: Array, R: Matrix, gamma: float) -> tuple[Matrix, Vector]:
    policy = mdp.greedy_policy(R)
    return policy, mdp.evaluate_policy(P, R, policy, gamma)


def breaks_ties(P: Array, R: Matrix, gamma: float) -> tuple[Matrix, Vector]:
    policy, v = mdp.policy_iteration(P, R, gamma)
    return likeliest(policy), v


def iterating(
    start: float = 0, change: Callable[[Vector], float] = lambda steps: np.abs(steps).max()
) -> Callable[..., Vector]:
    def iterate(P: Array, R: Matrix, gamma: float) -> Vector:
        v = np.full(len(P), start)
        while True:
            previous, v = v, (R + gamma * (P @ v)).max(axis=1)
            if change(v - previous) < 1e-8:
                return v

    return iterate

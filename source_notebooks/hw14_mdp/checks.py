"""Homework 14: the inputs, comparison and known mistakes of each exercise."""

import numpy as np

from autograder.authoring import Exercise, Mistake
from autograder.runtime.comparisons import Close, Parts
from reference import mdp
from reference.gridworld import gridworld

from . import inputs, mistakes

# Any sound stopping rule gets this near to the limit.
CONVERGED = Close(rtol=1e-5, atol=1e-5)

NO_DISCOUNT = "γ left out"
DISCOUNT_THE_FUTURE = "The next state's value lies one step ahead, so it is discounted."
REWARD_DISCOUNTED = "the reward discounted too"
ONLY_THE_FUTURE = "The immediate reward counts in full. Only what follows it is discounted."
IN_PLACE = "values updated in place"
OLD_VALUES = "Later states are seeing this sweep's new values. Write into a separate array."
POLICY_IGNORED = "actions averaged evenly"
WEIGH_ACTIONS = "Each action counts as often as the policy chooses it."
MAXIMUM = "a maximum for an expectation"
FOLLOW_THE_POLICY = "This is the value of following the given policy, not of acting best."
AVERAGE = "an average for a maximum"
ACT_BEST = "An optimal agent takes the best action. Only the outcome is left to chance."
SIGNED_CHANGE = "a change measured with its sign"
FALLING = "A value that is falling has not converged. Look at the size of each change."
ONE_SWEEP = "a stop after one sweep"
COMPARE_FIRST = "Measure the change before the new values replace the old, or it is always 0."

GIVEN = [mdp.terminal_states, gridworld]

EXERCISES = [
    Exercise(
        mdp.discounted_return,
        inputs=inputs.episodes,
        points=1,
        mistakes=[
            Mistake(
                "γ not raised to a power",
                lambda rewards, gamma: rewards[:1].sum() + gamma * rewards[1:].sum(),
                "Each further step into the future costs one more factor of γ.",
            ),
            Mistake(
                "the first reward discounted",
                lambda rewards, gamma: gamma * mdp.discounted_return(rewards, gamma),
                "The powers of γ start at 0.",
            ),
            Mistake(
                "time running backwards",
                lambda rewards, gamma: mdp.discounted_return(rewards[::-1], gamma),
                "The last reward is discounted most. A running total must start from the end.",
            ),
        ],
    ),
    Exercise(
        mdp.q_from_v,
        inputs=inputs.with_values,
        points=1,
        mistakes=[
            Mistake(NO_DISCOUNT, lambda P, R, v, gamma: R + P @ v, DISCOUNT_THE_FUTURE),
            Mistake(REWARD_DISCOUNTED, lambda P, R, v, gamma: gamma * (R + P @ v), ONLY_THE_FUTURE),
            Mistake(
                "the value of the state that you leave",
                lambda P, R, v, gamma: R + gamma * v[:, None],
                "What follows the reward is the value of the state that you arrive in.",
            ),
            Mistake(
                "transposed transitions",
                lambda P, R, v, gamma: R + gamma * (P.transpose(2, 1, 0) @ v),
                "The next state is the last index of P. Sum over that one.",
            ),
        ],
    ),
    Exercise(
        mdp.bellman_backup,
        inputs=inputs.with_policies_and_values,
        points=2,
        mistakes=[
            Mistake(
                MAXIMUM,
                lambda P, R, policy, v, gamma: mdp.optimality_backup(P, R, v, gamma),
                FOLLOW_THE_POLICY,
            ),
            Mistake(
                POLICY_IGNORED,
                lambda P, R, policy, v, gamma: mdp.q_from_v(P, R, v, gamma).mean(axis=1),
                WEIGH_ACTIONS,
            ),
            Mistake(
                NO_DISCOUNT,
                lambda P, R, policy, v, gamma: mdp.bellman_backup(P, R, policy, v, 1),
                DISCOUNT_THE_FUTURE,
            ),
            Mistake(IN_PLACE, mistakes.backup_in_place, OLD_VALUES),
            Mistake(
                "a weighted sum averaged again",
                lambda P, R, policy, v, gamma: (
                    mdp.bellman_backup(P, R, policy, v, gamma) / R.shape[1]
                ),
                "The policy's probabilities add up to 1, so the weighted sum is already the "
                "average.",
            ),
            Mistake(
                "the reward added for every next state",
                lambda P, R, policy, v, gamma: mdp.bellman_backup(P, len(P) * R, policy, v, gamma),
                "An action's reward counts once. Keep it outside the sum over the next states.",
            ),
        ],
    ),
    Exercise(
        mdp.evaluate_policy,
        inputs=inputs.with_policies,
        points=3,
        compare=CONVERGED,
        mistakes=[
            Mistake(
                "terminal states left in the system",
                mistakes.solve_with_terminals,
                "When γ is 1, a terminal state's equation says only v = v. You know its value.",
            ),
            Mistake(
                "transposed transitions",
                mistakes.solve_changed(np.transpose),
                "Row s of the system holds the probabilities of leaving s, not of entering it.",
            ),
            Mistake(
                "a sign kept across the equals sign",
                mistakes.solve_changed(lambda M: 2 * np.eye(len(M)) - M),
                "The discounted next values change sign when they move to the left-hand side.",
            ),
            Mistake(
                POLICY_IGNORED,
                lambda P, R, policy, gamma: mdp.evaluate_policy(P, R, mistakes.uniform(R), gamma),
                WEIGH_ACTIONS,
            ),
            Mistake(
                "only the likeliest action used",
                lambda P, R, policy, gamma: mdp.evaluate_policy(
                    P, R, mistakes.likeliest(policy), gamma
                ),
                "The policy may be random: average over all the actions that it might take.",
            ),
            Mistake(
                "a pseudoinverse for the singular system",
                mistakes.solve_by_pseudoinverse,
                "When γ is 1 the system has many solutions, and least squares picks the shortest. "
                "You want the one in which terminal states are worth 0.",
            ),
        ],
    ),
    Exercise(
        mdp.iterative_evaluation,
        inputs=inputs.with_sweeps,
        points=2,
        mistakes=[
            Mistake(IN_PLACE, mistakes.sweeping(backup=mistakes.backup_in_place), OLD_VALUES),
            Mistake(
                "one sweep too many",
                lambda P, R, policy, gamma, sweeps, tol=0: mdp.iterative_evaluation(
                    P, R, policy, gamma, sweeps + 1, tol
                ),
                "The values start at 0. After one sweep they are the expected immediate rewards.",
            ),
            Mistake(
                "`tol` ignored",
                mistakes.sweeping(change=lambda steps: np.inf),
                "Stop as soon as a sweep changes every value by less than `tol`.",
            ),
            Mistake(SIGNED_CHANGE, mistakes.sweeping(change=np.max), FALLING),
            Mistake(
                "the last sweep thrown away",
                mistakes.sweeping(keeps_last=False),
                "When you stop early, return the newest values, not the ones before them.",
            ),
            Mistake(ONE_SWEEP, mistakes.sweeping(change=lambda steps: 0), COMPARE_FIRST),
        ],
    ),
    Exercise(
        mdp.greedy_policy,
        inputs=inputs.action_values,
        points=1,
        mistakes=[
            Mistake(
                "only the first best action",
                lambda q, tol=0: mistakes.likeliest(q),
                "An argmax finds one best action. Tied actions share the probability.",
            ),
            Mistake(
                "ties not normalised",
                lambda *args: mdp.greedy_policy(*args) > 0,
                "Each row is a distribution, so tied actions cannot all have probability 1.",
            ),
            Mistake(
                "ties tested exactly",
                lambda q, tol=0: mdp.greedy_policy(q, 0),
                "An action that falls short by no more than `tol` is also best.",
            ),
            Mistake(
                "a maximum over the states",
                lambda q, *args: mdp.greedy_policy(q.T, *args).T,
                "Each state chooses among its own actions. Check your axis.",
            ),
            Mistake(
                "a relative tolerance as well",
                mistakes.greedy_by_isclose,
                "`np.isclose` also allows a relative difference of 1e-5 unless told not to.",
            ),
        ],
    ),
    Exercise(
        mdp.policy_iteration,
        inputs=inputs.with_clear_optimum,
        points=2,
        compare=Parts({"policy": Close(), "v": CONVERGED}),
        mistakes=[
            Mistake(
                "only one improvement",
                mistakes.improves_once,
                "The improved policy has new values, which may show a better one still.",
            ),
            Mistake(
                "greed for the immediate reward",
                mistakes.improves_on_rewards,
                "Improve on the action values, which count the future too.",
            ),
            Mistake(
                "only the first best action",
                mistakes.breaks_ties,
                "Tied actions share the probability, as in `greedy_policy`.",
            ),
            Mistake(
                "a stop after the first evaluation",
                mistakes.returns_first_values,
                "These are the values of the starting policy. Go round again until the policy "
                "repeats.",
            ),
            Mistake(
                "policies compared by their truth values",
                mistakes.compares_truth_values,
                "`a.all() == b.all()` compares two booleans. Compare the policies entry by entry.",
            ),
        ],
    ),
    Exercise(
        mdp.optimality_backup,
        inputs=inputs.with_values,
        points=1,
        mistakes=[
            Mistake(AVERAGE, lambda *args: mdp.q_from_v(*args).mean(axis=1), ACT_BEST),
            Mistake(
                "a maximum that starts at 0",
                lambda *args: mdp.optimality_backup(*args).clip(min=0),
                "Every action of a state may have a negative value.",
            ),
            Mistake(
                "the best action for its value",
                lambda *args: mdp.q_from_v(*args).argmax(axis=1),
                "The backup is what the best action is worth, not which one it is.",
            ),
            Mistake(
                NO_DISCOUNT,
                lambda P, R, v, gamma: mdp.optimality_backup(P, R, v, 1),
                DISCOUNT_THE_FUTURE,
            ),
            Mistake(IN_PLACE, mistakes.optimality_in_place, OLD_VALUES),
        ],
    ),
    Exercise(
        mdp.value_iteration,
        inputs=lambda rng: [*inputs.models(rng), inputs.corridor(rng), inputs.long_way_round(rng)],
        points=2,
        compare=CONVERGED,
        mistakes=[
            Mistake(
                AVERAGE,
                lambda P, R, gamma: mdp.evaluate_policy(P, R, mistakes.uniform(R), gamma),
                ACT_BEST,
            ),
            Mistake(ONE_SWEEP, lambda P, R, gamma: R.max(axis=1), COMPARE_FIRST),
            Mistake(SIGNED_CHANGE, mistakes.iterating(change=np.max), FALLING),
            Mistake(
                "terminal states started away from 0",
                mistakes.iterating(start=1),
                "When γ is 1, a terminal state keeps whatever value it starts with.",
            ),
            Mistake(
                REWARD_DISCOUNTED,
                lambda P, R, gamma: gamma * mdp.policy_iteration(P, R, gamma)[1],
                ONLY_THE_FUTURE,
            ),
            Mistake(
                "one array for the old and new values",
                lambda P, R, gamma: mistakes.optimality_in_place(P, R, np.zeros(len(P)), gamma),
                "`old = v` makes no copy. The two never seem to differ, so the first sweep is the "
                "last.",
            ),
        ],
    ),
]

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from autograder.authoring import Arguments, Exercise, Mistake, with_arguments
from reference import bandits

from ..inputs import distinct_values


def reward_streams(rng: Generator) -> Iterator[Arguments]:
    sizes = [(1, 0.1), (2, 0.25), (3, 0.5), (3, 0.2), (4, 1.0), (5, 0.9), (8, 0.3), (20, 0.05)]
    for n, step_size in sizes:
        initial, *rewards = distinct_values(rng, n + 1).tolist()
        yield {"initial": initial, "rewards": np.array(rewards), "step_size": step_size}
    yield {"initial": 5, "rewards": rng.integers(2, size=6), "step_size": 0.4}
    yield {"initial": 0.0, "rewards": rng.normal(size=120).round(2), "step_size": 0.1}


EXERCISE = Exercise(
    bandits.constant_step_estimates,
    inputs=reward_streams,
    points=1,
    needs=["action_value_updates"],
    mistakes=[
        Mistake(
            "the two weights swapped",
            with_arguments(step_size=lambda step_size: 1 - step_size),
            "The step size is the weight of the new reward, not of the old estimate.",
            share=0.6,
        ),
        Mistake(
            "recorded before the update",
            lambda right, initial: np.append(initial, right[:-1]),
            "Entry i has already seen rewards[i].",
            share=0.7,
        ),
        Mistake(
            "every step starts from the initial value",
            lambda initial, rewards, step_size: initial + step_size * (rewards - initial),
            "Each update starts from the estimate that the last one left.",
            share=0.4,
        ),
        Mistake(
            "estimates stored as integers",
            lambda right, rewards: right.astype(rewards.dtype),
            "Rewards may be whole numbers, and an array made like them drops the fractions.",
            share=0.75,
        ),
    ],
)

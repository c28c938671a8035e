r"""
EM takes the two steps in turn. For any soft labels, $Q$ plus their entropy is a lower bound on $\ell$.
The E-step raises the bound as far as it will go, and the M-step pushes it higher still, so $\ell$ never falls.
That is also your best test: if your history ever drops, there is a bug.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from autograder.authoring import Arguments, Exercise, Mistake
from autograder.runtime.comparisons import Close, Parts
from reference.arguments import Matrix, Vector
from reference.mixtures import Fit, e_step, em, m_step, mixture_log_likelihood

from .. import mistakes
from ..inputs import mixture_case


def em_runs(rng: Generator) -> Iterator[Arguments]:
    def case(n: int, d: int, k: int, **steps: int) -> Arguments:
        while True:
            drawn: Arguments = mixture_case(rng, n, d, k) | steps
            drawn["means"] = (drawn["means"] + rng.normal(0, 1, (k, d))).round(1)
            try:
                weights, _, variances, history = em(**drawn)
            except ValueError:
                continue  # A component collapsed.
            moving = len(history) == 1 or history[-1] - history[-2] > 1e-4
            if moving and variances.min() > 0.1 and weights.min() > 0.03:
                return drawn

    yield case(4, 1, 2, steps=1)
    yield case(5, 2, 3, steps=0)
    yield case(6, 3, 1, steps=1)
    yield case(7, 3, 2, steps=1)
    yield case(8, 1, 2, steps=2)
    yield case(12, 2, 3, steps=2)
    yield case(15, 4, 2, steps=3)
    yield case(24, 2, 4, steps=4)
    yield case(30, 3, 2, steps=6)
    # These two test the number of steps, so they need few points.
    yield case(11, 1, 2)
    yield case(10, 1, 2, steps=23)


def em_with(
    score: Callable[..., float] = mixture_log_likelihood, keep_weights: bool = False
) -> Callable[..., Fit]:
    def run(X: Matrix, weights: Vector, means: Matrix, variances: Vector, steps: int = 20) -> Fit:
        history = [score(X, weights, means, variances)]
        for _ in range(steps):
            updated, means, variances = m_step(X, e_step(X, weights, means, variances))
            weights = weights if keep_weights else updated
            history.append(score(X, weights, means, variances))
        return weights, means, variances, np.array(history)

    return run


def em_with_history(change: Callable[[Vector], Vector]) -> Callable[..., Fit]:
    def run(*args: Any, **kwargs: Any) -> Fit:
        weights, means, variances, history = em(*args, **kwargs)
        return weights, means, variances, change(history)

    return run


EXERCISE = Exercise(
    em,
    inputs=em_runs,
    points=2,
    needs=["mixture_m_step"],
    keeps_arguments=True,
    compare=Parts(dict.fromkeys(("weights", "means", "variances", "history"), Close())),
    mistakes=[
        Mistake(
            "weights that are never updated",
            em_with(keep_weights=True),
            "The next E-step must see all three new parameters. Are the new weights left "
            "under another name?",
            share=0.55,
        ),
        Mistake(
            mistakes.NO_DENSITY, em_with(mistakes.soft_label_score), mistakes.ROW_SUMS, share=0.55
        ),
        Mistake(
            mistakes.Q_FOR_LIKELIHOOD,
            em_with(mistakes.q_after_e_step),
            mistakes.SUM_INSIDE,
            share=0.6,
        ),
        Mistake(
            "the starting mixture not scored",
            em_with_history(lambda history: history[1:]),
            "The history begins before the first step.",
            share=0.8,
        ),
        Mistake(
            "the final mixture not scored",
            em_with_history(lambda history: history[:-1]),
            "The history ends after the last M-step.",
            share=0.75,
        ),
        Mistake(
            "each mixture scored before its update",
            em_with_history(lambda history: np.append(history[0], history[:-1])),
            "The history has its first entry twice. Score each step's mixture after the M-step.",
            share=0.7,
        ),
    ],
)

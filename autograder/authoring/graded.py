"""The cases that a course's secret gives an exercise."""

import itertools

from autograder.authoring.content import Homework, derive_seed
from autograder.runtime.cases import Suite
from autograder.runtime.judge import judge, local_call

_MOST_DRAWS = 3


def graded_suite(homework: Homework, name: str, secret: str) -> Suite:
    """Return the cases, drawn again if they cost other_solutions.py a mark.

    One draw in hundreds may break a promise of the docstring, and would fail a class's right answers.
    If every draw fails, the fault is not chance. The first then stands, and the audit reports it.
    """
    exercise = homework.exercises[name]
    first = exercise.suite(derive_seed(secret, "cases"))
    # A second model would take as long to train as all the rest of a release.
    if first.score or not (others := homework.other_solutions(name)):
        return first
    later = (exercise.suite(derive_seed(secret, "cases", n)) for n in range(1, _MOST_DRAWS))
    draws = itertools.chain([first], later)
    return next((suite for suite in draws if judge(suite, local_call(others)).right), first)

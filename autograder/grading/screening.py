"""The few public cases that tell, before any graded one is sent, which functions need feedback."""

import dataclasses
from collections.abc import Iterable

from autograder.grading.calls import RemoteFunction, is_stop
from autograder.grading.verdicts import Answer
from autograder.runtime.cases import Suite
from autograder.runtime.judge import difference_of

# A case so many times the size of the middling one costs a class more than it spares the few who fail it.
_MOST_GROWTH = 15


def _with_cases(suite: Suite, indices: Iterable[int]) -> Suite:
    return dataclasses.replace(suite, cases=[suite.cases[index] for index in indices], free=0)


class Screen:
    """A middling case, and the smallest that shows each known mistake which no other one does.

    A mistake that only a very large case shows, such as an underflow, is left to the graded cases.
    """

    def __init__(self, public: Suite) -> None:
        def shows(index: int, mistake: int) -> bool:
            case = public.cases[index]
            return difference_of(public, case, case.mistaken[mistake]) is not None

        everything = range(len(public.cases))
        chosen = {0, middle := len(everything) // 2}
        largest = _MOST_GROWTH * len(public.cases[middle].request)
        small = [index for index in everything if len(public.cases[index].request) <= largest]
        # An exercise that is marked by a score names its mistakes, but holds no outputs of theirs.
        for mistake in range(len(public.cases[0].mistaken)):
            if not any(shows(index, mistake) for index in chosen):
                chosen.add(next((index for index in small if shows(index, mistake)), 0))
        self.indices = sorted(chosen)
        self.suite = _with_cases(public, self.indices)
        # The cases up to a failing one hold the smallest that fails.
        self.up_to = [_with_cases(public, range(index + 1)) for index in self.indices]


def all_answers(
    function: RemoteFunction, suite: Suite, most_stops: int, known: dict[int, Answer]
) -> list[Answer]:
    """Call the function on the cases that are not `known`, as far as the first that was stopped."""
    stopped = (index for index, answer in known.items() if is_stop(answer))
    end = min(stopped, default=len(suite.cases))
    if rest := [index for index in range(end) if index not in known]:
        answers = function.call(_with_cases(suite, rest), most_stops=most_stops)
        known = known | dict(zip(rest, answers, strict=True))
    return [known[min(index, end)] for index in range(len(suite.cases))]

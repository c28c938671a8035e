"""Running `grade` for many students at once."""

import functools
from collections.abc import Callable
from concurrent.futures import Future
from typing import ParamSpec, Protocol, TypeVar

from autograder.grading.plan import Plan
from autograder.grading.submission import grade
from autograder.model.attempt import Attempt, Student
from autograder.model.result import Result
from autograder.parallel import Pool
from autograder.sandbox.guards import Guards
from autograder.sandbox.launchers import Launcher

P = ParamSpec("P")
T = TypeVar("T")


class Workers(Protocol):
    """Anything that hands back `concurrent.futures` futures. `width` is how many run at once."""

    width: int
    guards: set[Guards]

    def submit(
        self, attempt: Attempt, student: Student, lines_later: bool = False
    ) -> Future[Result]: ...
    def close(self) -> None: ...


def pool_for(launcher: Launcher, function: Callable[P, T], jobs: int | None) -> Pool[P, T]:
    """The users that a launcher lends to its children are taken back by one process."""
    return Pool(function, jobs, forked=not launcher.guards().own_user)


class LocalWorkers:
    """Each worker judges one child at a time. They all share the launcher's warm parent."""

    def __init__(self, plan: Plan, launcher: Launcher, jobs: int | None) -> None:
        self.guards = {launcher.guards()}
        self._pool = pool_for(launcher, functools.partial(grade, plan, launcher=launcher), jobs)
        self.width = self._pool.width

    def submit(
        self, attempt: Attempt, student: Student, lines_later: bool = False
    ) -> Future[Result]:
        return self._pool.submit(attempt, student, lines_later=lines_later)

    def close(self) -> None:
        self._pool.close()

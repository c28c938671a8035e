"""Running `grade` for many students at once."""

import functools
from concurrent.futures import Future
from typing import Protocol

from autograder.grading.plan import Plan
from autograder.grading.submission import grade
from autograder.model.attempt import Attempt, Student
from autograder.model.result import Result
from autograder.parallel import Pool
from autograder.sandbox.guards import Guards
from autograder.sandbox.launchers import Launcher


class Workers(Protocol):
    """Anything that hands back `concurrent.futures` futures. `width` is how many run at once."""

    width: int
    guards: set[Guards]

    def submit(
        self, attempt: Attempt, student: Student, lines_later: bool = False
    ) -> Future[Result]: ...
    def close(self) -> None: ...


class LocalWorkers:
    """Each worker judges one child at a time. They all share the launcher's warm parent."""

    def __init__(
        self, plan: Plan, launcher: Launcher, jobs: int | None, students: int, forked: bool = True
    ) -> None:
        self.guards = {guards := launcher.guards()}
        # The users that a launcher lends to its children must be taken back by one process.
        forked = forked and not guards.own_user
        self._pool = Pool(functools.partial(grade, plan, launcher=launcher), jobs, students, forked)
        self.width = self._pool.width

    def submit(
        self, attempt: Attempt, student: Student, lines_later: bool = False
    ) -> Future[Result]:
        return self._pool.submit(attempt, student, lines_later=lines_later)

    def close(self) -> None:
        self._pool.close()

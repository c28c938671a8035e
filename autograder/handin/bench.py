"""All that is kept ready to run one homework's student code."""

import contextlib
import logging
from concurrent.futures import ThreadPoolExecutor

from autograder.course.drawing import draw_student
from autograder.course.folder import Course
from autograder.course.grader import Grader
from autograder.course.profiles import make_profile
from autograder.course.record import Record
from autograder.grading.figures import Easel
from autograder.grading.workers import LocalWorkers, Workers
from autograder.handin.calls import Grading
from autograder.lms.journal import finish_journal
from autograder.parallel import thread_count
from autograder.sandbox.launchers import open_launcher

_MOST_FOR_EACH_PLACE = 3


class Bench:
    """A warm parent and its workers, for one release under one set of limits.

    `width` submissions keep the cores busy, and up to `most` may run if the others are slow.
    """

    def __init__(self, course: Course, name: str, grading: Grading) -> None:
        self._settings = course.limits, course.settings.sandbox
        with contextlib.ExitStack() as opened:
            launcher = open_launcher(make_profile(course, name, grading.confined))
            opened.callback(launcher.close)
            with course.lock(name):
                finish_journal(course, name)
                self.grader = Grader(course, name, launcher)
            self.grader.preflight()
            self.workers: Workers
            if grading.scheduler is None:
                self.width = thread_count()
                # Threads cost nothing while they wait, and a server mostly waits.
                plan, most = self.grader.plan, self.most
                self.workers = LocalWorkers(plan, launcher, most, most, forked=False)
            else:
                from autograder.grading.cluster import DaskWorkers

                self.workers = DaskWorkers(self.grader.plan, launcher.profile, grading.scheduler)
                self.width = self.workers.width + 1
            opened.callback(self.workers.close)
            self._easel, self._drawing = Easel(launcher), ThreadPoolExecutor(1)
            self._to_draw: set[str] = set()
            opened.callback(self._drawing.shutdown, wait=False, cancel_futures=True)
            self.close = opened.pop_all().close

    @property
    def most(self) -> int:
        return _MOST_FOR_EACH_PLACE * self.width

    def serves(self, course: Course, current: Record) -> bool:
        ours, newest = self.grader.record.release, current.release
        return (
            self._settings == (course.limits, course.settings.sandbox)
            and self.grader.record.assignment.notebooks == current.assignment.notebooks
            and (ours.number, ours.items) == (newest.number, newest.items)
            and (not ours.plain or ours.notebooks == newest.notebooks)
        )

    def draw(self, student: str) -> None:
        """Add the experiments' figures to a student's result, in the background."""
        if student not in self._to_draw:
            self._to_draw.add(student)
            self._drawing.submit(self._draw, student)

    def _draw(self, student: str) -> None:
        grader, record = self.grader, self.grader.record
        try:
            standing = record.standings(student).get(student)
            if standing and (drawn := draw_student(grader, standing, self._easel)):
                # Uploads go on while it is drawn, so the result may be another by now.
                with grader.course.lock(grader.name):
                    latest = record.standings(student).get(student)
                    if latest and latest.result == standing.result:
                        grader.store_detail(latest, *drawn)
        except Exception as error:
            logging.getLogger("sml").warning("%s's experiments were not drawn: %s", student, error)
        finally:
            self._to_draw.discard(student)

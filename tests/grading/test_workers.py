"""A class is judged in several processes, which changes no result and leaves nothing behind."""

import contextlib
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

from autograder.course.folder import Course
from autograder.course.record import Record
from tests.support import ENVIRONMENT, TOY, auto_marks

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


def start(folder, jobs, on_interrupt=signal.default_int_handler):
    command = ["sml", "grade", TOY, "--jobs", str(jobs)]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    # The command inherits whether Ctrl-C is ignored, as it is when the tests run in the background.
    before = signal.signal(signal.SIGINT, on_interrupt)
    try:
        return subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, text=True, **pipes)
    finally:
        signal.signal(signal.SIGINT, before)


def finish(folder, jobs):
    with start(folder, jobs) as process:
        assert process.communicate()[1] == "" and process.returncode == 0


def results(folder):
    record = Record(Course(folder), TOY)
    return {who: (s.result, record.detail(s)) for who, s in record.standings().items()}


def once_busy(process):
    """Return the command's workers and all its processes, once a student's has started."""
    command = psutil.Process(process.pid)
    # Its children are the warm parent and two workers.
    while not any(child.children() for child in command.children()) or len(command.children()) < 3:
        assert process.poll() is None
        time.sleep(0.01)
    workers = [child for child in command.children() if child.cmdline() == command.cmdline()]
    return workers, command.children(recursive=True)


def have_ended(processes):
    def runs(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 30
    while any(map(runs, processes)):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


@pytest.fixture
def slow_class(toy):
    for student in "abcdef":
        answers = toy.answers(student)
        answers["centre"] = f"import time\ntime.sleep(0.4)\n{answers['centre']}"
        toy.submit(student, toy.notebook(answers))
    return toy.course.root


def test_forked_workers_give_the_results_of_one_process(toy, tmp_path):
    toy.submit_class(12, troublesome=False)
    alone = shutil.copytree(toy.course.root, tmp_path / "alone")
    finish(alone, jobs=1)
    finish(toy.course.root, jobs=3)
    assert len(results(alone)) == 12 and results(toy.course.root) == results(alone)


def test_a_killed_worker_costs_no_student_a_mark(slow_class):
    with start(slow_class, jobs=2) as process:
        workers, everyone = once_busy(process)
        workers[0].kill()
        assert "one of the grader's processes was killed" in process.communicate()[1]
    assert process.returncode == 2 and have_ended(everyone)
    assert not any(result.unreadable for result, _ in results(slow_class).values())
    finish(slow_class, jobs=2)
    assert [marks["check_centre"] for marks in auto_marks(slow_class).values()] == [1] * 6


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_command(slow_class, sent):
    with start(slow_class, jobs=2) as process:
        workers, everyone = once_busy(process)
        # A terminal's Ctrl-C reaches the workers too.
        for target in [process, *workers] if sent == signal.SIGINT else [process]:
            target.send_signal(sent)
        assert process.communicate()[1] == ""
    assert len(workers) == 2 and have_ended(everyone)


def test_a_background_command_that_ignores_ctrl_c_grades_on(slow_class):
    with start(slow_class, jobs=2, on_interrupt=signal.SIG_IGN) as process:
        for target in [process, *once_busy(process)[0]]:
            target.send_signal(signal.SIGINT)
        assert process.communicate()[1] == "" and process.returncode == 0
    assert [marks["check_centre"] for marks in auto_marks(slow_class).values()] == [1] * 6

"""The queue: kills, crashes, slow work, new releases, and the process that works through it."""

import contextlib
import json
import re
import threading
import time

import psutil
import pytest

from autograder.grading import workers
from autograder.handin import bench, shelving, station
from autograder.handin.calls import Call, Grading, GradingProcess
from autograder.handin.service import Service
from autograder.sandbox.launchers import NoConfinement
from tests.handin.classroom import NOTEBOOK, WRONG_CENTRE, Classroom, text_of
from tests.support import TOY, cell, plain, read_json, replace_in, run, standings


class Killed(BaseException):
    pass


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def open_station(room):
    return contextlib.closing(station.Station(lambda: room.served.site.course, TOY, Grading()))


def is_graded(room, student):
    return all(upload.graded for upload in room.uploads(student))


@pytest.mark.parametrize("counts", ["latest", "best"])
@pytest.mark.parametrize(
    ("module", "step"),
    [(shelving, "make_moves"), (shelving, "save_receipts"), (shelving, "update_upload")]
    + [(station, "finished_result"), (station, "finish_upload")],
)
def test_a_kill_at_any_step_loses_nothing(room, monkeypatch, module, step, counts):
    def kill(*_, **__):
        raise Killed

    room.configure(f'[hand_in]\ncounts = "{counts}"\n')
    room.hand_in("ada", centre=WRONG_CENTRE)
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(module, step, kill)
        room.hand_in("ada")
    assert room.exported("ada") in ("", "15")
    room.grade()
    assert room.exported("ada") == "15" and is_graded(room, "ada")
    assert len(list((room.desk.root / "attempts" / "ada" / TOY).iterdir())) == 1


def test_a_fault_of_the_graders_holds_one_mark_and_no_other(room, monkeypatch):
    def grade(plan, attempt, student, launcher, real=workers.grade, **how):
        return 1 / 0 if student.ids[0] == "ada" else real(plan, attempt, student, launcher, **how)

    with monkeypatch.context() as patch:
        patch.setattr(workers, "grade", grade)
        room.hand_in("ada", graded=False)
        room.hand_in("bob")
    assert (room.exported("ada"), room.exported("bob")) == ("", "15")
    assert "Held for staff" in room.page("ada") and "0 / 7" not in room.page("ada")
    room.desk.sml("grade", TOY)
    assert "Code 7 / 7" in room.page("ada")


def test_work_that_kills_the_grader_each_time_is_held_and_blocks_nobody(room, monkeypatch):
    def grade(plan, attempt, student, launcher, real=workers.grade, **how):
        if student.ids[0] == "ada":
            raise Killed
        return real(plan, attempt, student, launcher, **how)

    monkeypatch.setattr(workers, "grade", grade)
    for student in ("ada", "bob", "cy"):
        room.hand_in(student, graded=False)
    deaths = 0
    while not all(is_graded(room, who) for who in ("ada", "bob", "cy")):
        with open_station(room) as one:
            try:
                while one.step():
                    one.stirred.wait(1)
            except Killed:
                one.close(blameless=False)
                deaths += 1
    assert deaths == station.MAX_TRIES
    assert [room.exported(who) for who in ("ada", "bob", "cy")] == ["", "15", "15"]
    assert "cut short" in room.page("ada")


def test_slow_work_lets_others_past(room, monkeypatch):
    release = threading.Event()

    def grade(plan, attempt, student, launcher, real=workers.grade, **how):
        if student.ids[0] != "quick":
            release.wait(60)
        return real(plan, attempt, student, launcher, **how)

    monkeypatch.setattr(workers, "grade", grade)
    monkeypatch.setattr(bench, "thread_count", lambda: 1)
    monkeypatch.setattr(station, "SLOW_SECONDS", 0.05)
    for student in ("slow", "quick"):
        room.hand_in(student, graded=False)
    with open_station(room) as one:
        until(lambda: one.step() and is_graded(room, "quick"))
        assert not is_graded(room, "slow")
        release.set()
        until(lambda: not one.step())


@pytest.mark.slow
def test_a_new_release_is_picked_up_even_by_work_that_is_running(room):
    room.hand_in("ada", graded=False)
    with open_station(room) as one:
        one.step()
        replace_in(room.desk.root / "source_notebooks" / TOY / "checks.py", "points=4", "points=5")
        room.desk.sml("release", TOY)
        until(lambda: not one.step())
    assert room.exported("ada") == "16" and "Code 8 / 8" in room.page("ada")


def test_with_no_confinement_uploads_are_kept_and_nothing_is_run(room, monkeypatch):
    def refuse(profile):
        assert profile.confined
        raise NoConfinement("this is a test")

    with monkeypatch.context() as patch:
        patch.setattr(bench, "open_launcher", refuse)
        room.hand_in("ada", graded=False)
        with contextlib.closing(Service(room.served.site.course, Grading())):
            until(lambda: room.client("ada").get(f"{room.address}/status").json["delayed"])
    assert f"ada/{TOY}.ipynb" in room.desk.submitted() and not standings(room.desk.root)
    assert "--no-sandbox" in text_of(room.client("tom", "ta").get(f"/staff/uploads/{TOY}"))
    with contextlib.closing(Service(room.served.site.course, Grading())):
        until(lambda: is_graded(room, "ada"))
    assert room.exported("ada") == "15"


@pytest.mark.slow
def test_the_grading_process_is_started_again_if_it_dies(room):
    def graders():
        children = psutil.Process().children()
        return [
            c for c in children if c.status() != "zombie" and "handin" in "".join(c.cmdline()[1:])
        ]

    with contextlib.closing(GradingProcess(room.served.site.course, Grading())) as process:
        room.served.site.call_grader = process.call
        process.call(Call(TOY, expecting=True))
        room.hand_in("ada", graded=False)
        until(lambda: is_graded(room, "ada"))
        graders()[0].kill()
        room.hand_in("bob", graded=False)
        until(lambda: is_graded(room, "bob"))
    assert (room.exported("ada"), room.exported("bob")) == ("15", "15")
    assert not graders()


def test_a_folder_that_cannot_be_written_holds_up_only_its_own_student(room):
    (room.desk.root / "submitted").mkdir(exist_ok=True)
    (room.desk.root / "submitted" / "ada").write_text("A file is in the way.")
    for student in ("ada", "bob"):
        room.hand_in(student, graded=False)
    with contextlib.closing(Service(room.served.site.course, Grading())):
        until(lambda: is_graded(room, "bob"))
    assert "submitted/ada" in text_of(room.client("tom", "ta").get(f"/staff/uploads/{TOY}"))
    assert (room.exported("ada"), room.exported("bob")) == ("", "15")
    (room.desk.root / "submitted" / "ada").unlink()
    room.desk.sml("grade", TOY)
    assert room.exported("ada") == "15"


def test_the_experiments_are_drawn_once_the_feedback_may_be_read(room):
    room.configure('[hand_in]\nshow_marks = "at_once"\n')
    room.hand_in("ada")
    assert "not been run yet" in room.page("ada", "/feedback")
    with contextlib.closing(Service(room.served.site.course, Grading())) as service:
        room.served.site.call_grader = service.answer
        until(lambda: "not been run yet" not in room.page("ada", "/feedback"))
    assert re.search(r"data: \d", room.page("ada", "/feedback"))


@pytest.mark.slow
def test_commands_run_while_uploads_come_and_are_graded(room):
    def hand_in_all():
        for student in students:
            for work in attempts[student]:
                statuses.append(room.send(student, {NOTEBOOK: work}).status_code)

    students, statuses = [f"s{number}" for number in range(6)], []
    attempts = {s: [room.desk.work(s, centre=WRONG_CENTRE), room.desk.work(s)] for s in students}
    for student in students:
        room.client(student)
    download = room.desk.zip({f"zed/{NOTEBOOK}": room.desk.work("zed")})
    room.desk.sml("collect", TOY, download)
    with contextlib.closing(Service(room.served.site.course, Grading())) as service:
        room.served.site.call_grader = service.answer
        (sender := threading.Thread(target=hand_in_all)).start()
        while sender.is_alive() or not all(is_graded(room, student) for student in students):
            room.desk.sml("collect", TOY, download)
            assert {row[TOY] for row in room.desk.export()[0].values()} <= {"", "14", "15"}
            room.desk.sml("grade", TOY)
    assert statuses == [303] * 12
    assert [row[TOY] for row in room.desk.export()[0].values()] == ["15"] * 7


@pytest.mark.slow
def test_a_plain_assignment_that_is_generated_again_is_picked_up(tmp_path, open_desk):
    cells = [plain.answer("f", "def f():", "return 1"), plain.check("test", "assert f() == 1")]
    folder = tmp_path / "plain"
    plain.make_course(folder, {"p1": cells})
    room = Classroom(open_desk(folder), "ps1")
    work = read_json(folder / "release/ps1/p1.ipynb")
    cell(work, "f")["source"] = "def f():\n    return 1"
    with contextlib.closing(Service(room.served.site.course, Grading())):
        for student in ("ada", "bob"):
            room.send(student, {"p1.ipynb": json.dumps(work)})
            until(lambda who=student: is_graded(room, who))
        replace_in(folder / "source/ps1/p1.ipynb", '"points": 1', '"points": 3')
        run(folder, "nbgrader", "generate_assignment", "ps1", "--force")
        room.send("cy", {"p1.ipynb": json.dumps(work)})
        until(lambda: is_graded(room, "cy"))
    assert [room.exported(who) for who in ("ada", "bob", "cy")] == ["", "", "3"]
    assert "will be graded again" in room.page("ada") and "Code 3 / 3" in room.page("cy")

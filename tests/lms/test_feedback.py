import contextlib
import json
import os
import re
import socket
import subprocess
import sys
import time
import urllib.request
import zipfile

import nbformat
import pytest
from nbgrader.api import Gradebook
from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import default

from tests.support import TOY, plain

NB = f"{TOY}.ipynb"


def test_the_zip_is_named_as_each_lms_takes_it_back(graded):
    graded.mark("0037", 1, "Say <why>.")
    graded.sml(
        "collect", TOY, graded.zip({f"Eve Sim_88_assignsubmission_file/{NB}": graded.work("eve")})
    )
    graded.sml("grade", TOY)
    graded.sml("collect", TOY, graded.zip({f"simada_1_99_{NB}": "a later attempt"}))
    assert "is run: 0017" in graded.sml("feedback", TOY)
    with zipfile.ZipFile(f"uploads/{TOY}-feedback.zip") as archive:
        files = {name: archive.read(name).decode() for name in archive.namelist()}
    assert list(files) == [
        "simbob_LATE_2_12_feedback.ipynb",
        "simcy_3_13_feedback.ipynb",
        "simdee_4_14_feedback.ipynb",
        f"Eve Sim_88_assignsubmission_file_/{TOY}-feedback.html",
    ]
    bob, cy, dee, eve = files.values()
    nbformat.validate(json.loads(cy))
    assert "marked LATE by Canvas" in bob and "Not graded" in dee and "15 / 17" in eve
    assert "16 / 17" in cy and "Say &lt;why&gt;." in cy and "quokka" not in cy


def test_a_class_that_waits_for_marks_by_hand_is_counted_and_not_listed(graded):
    assert "marking by hand is unfinished: 0037\n" in graded.sml("feedback", TOY)
    for number in range(10):
        work = graded.work(f"extra{number}", written_why="Because.")
        graded.write(f"course/submitted/extra{number}/{TOY}/{NB}", work)
    graded.sml("grade", TOY)
    said = graded.sml("feedback", TOY)
    assert "The pages of 11 students say" in said and "is unfinished:" not in said


def test_nbgraders_exchange_works_beside_work_from_elsewhere(graded, tmp_path):
    exchange, home = tmp_path / "exchange", tmp_path / "home"

    def nbgrader(step, folder, student="*"):
        """Run what the command of that name runs, without importing nbgrader each time."""
        where = CourseDirectory(
            root=str(folder), course_id="course", assignment_id=TOY, student_id=student
        )
        with contextlib.chdir(folder):
            step(
                coursedir=where,
                authenticator=Authenticator(),
                root=str(exchange),
                cache=str(tmp_path / "cache"),
            ).start()

    (exchange / "course/inbound").mkdir(parents=True)
    graded.write(f"exchange/course/outbound/{TOY}/{NB}", "{}")
    graded.write(f"home/{TOY}/{NB}", graded.work("hub"))
    graded.write(f"course/submitted/by_hand/{TOY}/{NB}", graded.work("by_hand"))
    nbgrader(default.ExchangeSubmit, home, "hub")
    nbgrader(default.ExchangeCollect, graded.root)
    graded.sml("grade", TOY)
    graded.sml("feedback", TOY)
    nbgrader(default.ExchangeReleaseFeedback, graded.root)
    assert len(list((exchange / "course/feedback").iterdir())) == 6
    nbgrader(default.ExchangeFetchFeedback, home)
    (page,) = home.glob(f"{TOY}/feedback/*/*.html")
    assert "Feedback for hub" in page.read_text("utf-8")


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        return holder.getsockname()[1]


@pytest.mark.slow
def test_formgrader_opens_with_no_environment_active_and_its_marks_are_exported(graded, tmp_path):
    command = [sys.executable, "-c", "from autograder.cli import main; main()", "formgrader", TOY]
    server = subprocess.Popen(
        [*command, "--no-browser", "--port", str(_free_port())],
        env={"PATH": os.defpath, "HOME": str(tmp_path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    try:
        pattern = rf"(http://127\.0\.0\.1:\d+)/formgrader/gradebook/{TOY}\?token=(\w+)"
        address, token = next(
            m for line in server.stdout if (m := re.search(pattern, line))
        ).groups()
        # Jupyter prints its address a moment before it listens.
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", int(address.rpartition(":")[2]))) == 0:
                    break
            time.sleep(0.1)
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        )
        # As in a browser, only the first page has the token.
        opener.open(f"{address}/formgrader/gradebook/{TOY}?token={token}", timeout=120).close()

        def call(path, body=None):
            headers = {"Authorization": f"token {token}"} if body else {}
            data = body and json.dumps(body).encode()
            request = urllib.request.Request(
                f"{address}/formgrader/api/{path}", data, headers, method="PUT" if body else "GET"
            )
            with opener.open(request, timeout=120) as response:
                return json.load(response)

        (cy,) = (s for s in call(f"submitted_notebooks/{TOY}/{TOY}") if s["student"] == "0037")
        (grade,) = (g for g in call(f"grades?submission_id={cy['id']}") if g["needs_manual_grade"])
        call(f"grade/{grade['id']}", {"manual_score": 0.5})
    finally:
        server.terminate()
        server.communicate(timeout=120)
    assert graded.export()[0]["0037"][TOY] == "15.5"


@pytest.mark.slow
def test_a_plain_course_keeps_its_late_plugin(tmp_path, open_desk):
    cells = [plain.answer("f", "def f():", "return 1"), plain.check("t", "assert f() == 1", 3)]
    plain.make_course(tmp_path, {"p": cells}, "c.LateSubmissionPlugin.penalty_method = 'zero'")
    desk = open_desk(tmp_path)
    assert "sml collect ps1" in desk.sml("status")
    for student, day in (("ada", 1), ("bob", 3)):
        stamp = {"timestamp.txt": f"2027-02-0{day} 10:00:00 UTC"}
        plain.hand_in(tmp_path, student, {"f": "def f():\n    return 1"}, files=stamp)
    desk.sml("grade", "ps1")
    for due, marks in (("2027-02-02", ["3", "0"]), ("2027-02-04", ["3", "3"])):
        with Gradebook("sqlite:///gradebook.db") as gradebook:
            gradebook.update_or_create_assignment("ps1", duedate=due)
        assert [row["ps1"] for row in desk.export()[0].values()] == marks

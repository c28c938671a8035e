"""What real nbgrader courses do, and submissions that could stall or stop a class."""

import contextlib
import importlib.util
import io
import json
import os
import subprocess
import sys
import zipfile
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest

from autograder.cli import main
from autograder.course.folder import Course
from autograder.course.profiles import make_profile
from autograder.grading.exercises import Checks, Examiner, open_session
from autograder.grading.intake import find_notebooks, read_folder
from autograder.grading.plan import Plan
from autograder.grading.session import Session, Workspace
from autograder.grading.submission import grade
from autograder.grading.tests_in_place import score_test
from autograder.model.attempt import Attempt, Student
from autograder.model.cells import ReleaseCell, ReleasedNotebook
from autograder.model.release import Item, Kind, Release
from autograder.notebooks.reading import Slot, Unreadable
from autograder.runtime import codec
from autograder.runtime.checker import normal_id
from autograder.runtime.comparisons import Close
from autograder.runtime.fields.number import NumberField
from autograder.runtime.forms import read_answer
from autograder.sandbox.launchers import open_launcher
from autograder.sandbox.profile import Limits, Profile
from tests.support import auto_marks, code, standings
from tests.support.plain import answer, check, hand_in, hidden, make_course

pytestmark = pytest.mark.xdist_group("habits")

LIMITS = Limits(cell_seconds=0.3, notebook_seconds=0.3, file_count=20)


@pytest.fixture(scope="module")
def launcher():
    with contextlib.closing(open_launcher(Profile(subprocesses=True))) as launcher:
        yield launcher


@pytest.fixture(scope="module")
def strict():
    with contextlib.closing(open_launcher(Profile(LIMITS))) as launcher:
        yield launcher


def run_cells(launcher, *sources, files=None):
    slots = [Slot("code", source) for source in sources]
    with contextlib.closing(Workspace(launcher, files or {})) as workspace:
        session = Session(workspace, slots, list(range(len(slots))), interrupting=True)
        with contextlib.closing(session):
            session.run_cells()
    return session


def passes(session, position):
    return score_test(session.runs.get(position), 1, False) == 1


def notebook(*sources):
    return json.dumps({"cells": [code(source) for source in sources]}).encode()


def release(name, *sources):
    """The last cell is a test."""
    cells = [ReleaseCell("code", source) for source in sources[:-1]]
    test = ReleaseCell("code", sources[-1], "", "t", master=sources[-1], locked=True, points=1)
    return ReleasedNotebook(name, [*cells, test], {})


HABITS = {
    "pool": ["import multiprocessing as m\nwith m.Pool(2) as p: assert p.map(abs, [-1]) == [1]"],
    "shared_value": [
        "import multiprocessing as m\nv = m.Value('i', 0)\ndef work(): v.value = 3\n"
        "p = m.Process(target=work); p.start(); p.join()\nassert v.value == 3"
    ],
    "manager": [
        "import multiprocessing as m\nwith m.Manager() as manager:\n    d = manager.dict()\n"
        "    p = m.Process(target=d.update, args=[{1: 2}]); p.start(); p.join()\n"
        "    assert dict(d) == {1: 2}"
    ],
    "shared_memory": [
        "import multiprocessing as m\nfrom multiprocessing.shared_memory import SharedMemory\n"
        "block = SharedMemory('b', create=True, size=9)\n"
        "def work(): mine = SharedMemory('b'); mine.buf[0] = 3\n"
        "p = m.Process(target=work); p.start(); p.join()\nassert block.buf[0] == 3; block.unlink()"
    ],
    "a_worker_sends_an_open_file_as_a_data_loader_does": [
        "import multiprocessing as m, multiprocessing.reduction as r, os, tempfile\n"
        "def work(_):\n    with tempfile.TemporaryFile(buffering=0) as file:\n"
        "        file.write(b'batch')\n        return r.DupFd(file.fileno())\n"
        "with m.Pool(1) as p: assert os.pread(p.apply(work, [0]).detach(), 9, 0) == b'batch'"
    ],
    "spawn": [
        "import multiprocessing as m\n"
        "with m.get_context('spawn').Pool(1) as p: assert p.map(abs, [-1]) == [1]"
    ],
    "joblib": ["import joblib as j\nassert j.Parallel(2)([j.delayed(abs)(-1)]) == [1]"],
    "thread_pools": ["import threadpoolctl\nassert threadpoolctl.threadpool_info()"],
    "pytest": [
        "%%writefile test_a.py\ndef test(): pass",
        "import sys\nout = !{sys.executable} -m pytest -q test_a.py\nassert '1 passed' in out.s",
    ],
    "script": ["out = !./tool.sh\nassert out == ['ok']"],
    "after_a_complaint": ["import os\nos.system('echo wrong >&2')", "os.system('echo right');"],
    "file_lock": ["import fcntl\nfcntl.flock(open('tool.sh'), fcntl.LOCK_EX)"],
    "user": ["import getpass\nassert getpass.getuser()"],
    "store": ["x = 1\n%store x\ndel x\n%store -r x\nassert x == 1"],
    "autosave": ["%autosave 0"],
    "signs_of_a_notebook": [
        "import sys\nassert get_ipython().kernel and 'ipykernel.zmqshell' in sys.modules\n"
        "assert type(get_ipython()).__name__ == 'ZMQInteractiveShell'"
    ],
    "input": [
        "import builtins\nbuiltins.input = 1",
        "try: input()\nexcept NotImplementedError: 1;",
    ],
    "standard_library_first": ["import colorsys\nassert colorsys.rgb_to_hsv"],
    "odd_number": ["import numpy\nnumpy.timedelta64(1, 'D')"],
}


@pytest.mark.parametrize("habit", HABITS)
def test_it_works_as_in_jupyter(launcher, habit):
    files = {"tool.sh": b"#!/bin/sh\necho ok", "colorsys.py": b""}
    session = run_cells(launcher, *HABITS[habit], files=files)
    assert passes(session, len(HABITS[habit]) - 1), session.runs


@pytest.mark.parametrize(
    "cells",
    [
        ["get_ipython().showtraceback = lambda *a, **k: None", "assert False"],
        ["import sys", "print('x' * 200_000); print('wrong', file=sys.stderr)"],
        ["import os", "os.system('echo wrong >&2');"],
        ["", "open('/proc/self/environ')"],
        ["import os", "open(f'/proc/{os.getppid()}/maps')"],
    ],
)
def test_a_failure_is_seen(launcher, cells):
    assert not passes(run_cells(launcher, *cells), 1)


@pytest.mark.parametrize(
    ("source", "file"),
    [
        ("import numpy as np; np.linalg.inv(np.zeros((2, 2)))", '"numpy/linalg/'),
        ("import numpy as np; np.mean([]);", "numpy/_core/"),
        ("from numpy import nothing", "(numpy/__init__.py)"),
        ("import json; json.loads('')", '"json/decoder.py"'),
    ],
)
def test_errors_and_warnings_name_a_librarys_file_but_not_where_it_is(launcher, source, file):
    run = run_cells(launcher, source).runs[0]
    assert file in "".join(output.text for output in run.outputs)
    assert sys.prefix not in repr(run) and sys.base_prefix not in repr(run)


def test_an_error_of_a_private_class_goes_by_its_public_one(launcher):
    source = "class _Unfinished(SyntaxError): pass\nraise _Unfinished()"
    assert run_cells(launcher, source).runs[0].error == "SyntaxError"


def test_a_cell_that_is_out_of_time_keeps_what_it_defined(strict):
    swallows = "x = 1\ntry:\n    while True: pass\nexcept KeyboardInterrupt: pass"
    session = run_cells(strict, swallows, "assert x == 1")
    assert [passes(session, i) for i in (0, 1)] == [False, True]
    assert "time limit" in session.notes[0].text


def test_many_slow_cells_cannot_hold_up_the_class(strict):
    session = run_cells(strict, "import time", *["time.sleep(0.15)"] * 1000)
    assert passes(session, 0) and len(session.runs) < 200
    assert any("not run further" in note.text for note in session.notes)


def test_given_files_do_not_count_as_written(strict):
    files = {f"data/{i}": b"" for i in range(30)}
    writes = "for i in range(30): open(str(i), 'w').close()"
    session = run_cells(strict, "pass", writes, files=files)
    assert [passes(session, i) for i in (0, 1)] == [True, False]


def test_a_restart_finds_the_files_as_the_notebook_first_did(launcher):
    first = ["open('kept', 'w').close()", "pass"]
    second = ["import os\nos.mkdir('out')\nready = True", "assert ready and os.path.exists('kept')"]
    files = {"a.ipynb": notebook(*first), "b.ipynb": notebook(*second, "os._exit(0)")}
    test = Item(Kind.TEST, "t", "t", "b", "t", "", 1)
    notebooks = [release("a", *first), release("b", *second)]
    plan = Plan([Release(homework="ps1", number=1, notebooks=notebooks, items=[test])])
    assert grade(plan, Attempt(files), Student(("s",)), launcher).items[test.id].score == 1


def test_a_huge_result_is_not_decoded(launcher, toy):
    suite = toy.homework.exercises["centre"].suite(1)
    answer = ReleaseCell("code", "", "", "centre", answer=True)
    test = ReleaseCell("code", "", "", "check_centre", {"sml": {"role": "check"}})
    slots = [Slot("code", "def centre(X): return [[]] * 60_000", answer), Slot("code", "", test)]
    with contextlib.closing(open_session(Workspace(launcher, {}), slots)) as session:
        judged = Examiner(session, slots, Checks({"centre": suite}, [])).judge_all()["centre"]
    assert judged.fraction == 0 and "far larger" in judged.message.text


def test_values_that_would_swell_in_the_judge_are_refused():
    wide = ["x" * 10**6, *[0] * 100_000]
    assert "numbers are expected" in Close().difference(wide, np.ones(3), {}).message
    with pytest.raises(codec.CodecError):
        codec.loads(codec.dumps(np.empty((9999, 9999, 0))))


def test_long_runs_of_spaces_or_accents_are_no_trouble():
    for shape in ((3,), (3, 3)):
        assert read_answer(
            [NumberField("a", "a", shape)], {"a": "1]" + " " * 10**6 + "2"}
        ).unreadable
    assert len(normal_id("a" + "\u0301\u0316" * 10**6)) <= 500


def test_odd_files_are_read_or_refused(tmp_path):
    releases = [release("p", "x = 1", "assert x")]
    old = {"worksheets": [{"cells": [{"cell_type": "code", "input": "x = 1"}]}]}
    for files in ({"p.ipynb": json.dumps(old).encode()}, {"r\udce9p.ipynb": notebook("x = 1")}):
        found = find_notebooks(files, releases, Limits())
        assert found.notebooks["p"].cells[0].source == "x = 1"
        assert all(note.text.isascii() for note in found.notes)
    assert find_notebooks(
        {"s.ipynb": notebook("1")}, [ReleasedNotebook("s", [], {})], Limits()
    ).notebooks

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("p.ipynb", notebook("x = 1"))
    assert "unusual" in find_notebooks({"a.zip": packed.getvalue()}, releases, Limits()).problems[0]

    tmp_path.joinpath(*"a" * 150).mkdir(parents=True)
    with pytest.raises(Unreadable, match="nested"):
        read_folder(tmp_path, [], Limits())


@pytest.mark.slow
def test_a_course_with_shared_data_variables_and_an_old_configuration(tmp_path, monkeypatch):
    from nbgrader.api import Gradebook

    folder, shared, work = tmp_path / "course", tmp_path / "shared", tmp_path / "work"
    for path in (folder / "data/x.csv", shared / "y.csv", work / "solved.ipynb"):
        path.parent.mkdir(parents=True)
        path.write_text("3")
        path.chmod(0o644)
        path.parent.chmod(0o755)
    closed = [str(work), str(folder), str(folder / "gradebook.db"), "../../../source", "/etc"]
    cells = [
        code(f"import os\nclosed = {closed!r}\nos.getenv('API_TOKEN')"),
        code("del os") | {"metadata": {"tags": ["skip-execution"]}},
        check("beside", "assert open('../../../data/x.csv').read() == '3'"),
        check("absolute", f"n = 'y'\nassert open(f'{shared}/{{n}}.csv').read() == '3'"),
        check("variables", "assert os.environ['MODE'] == 'exam' and 'API_TOKEN' not in os.environ"),
    ]
    make_course(folder, {"p": cells}, "c.NbGrader.submitted_directory = 'inbox'")
    hand_in(folder, "one", {}, submitted="inbox")
    with Gradebook(f"sqlite:///{folder}/gradebook.db") as gradebook:
        gradebook.add_student("one")
        gradebook.add_submission("ps1", "one", timestamp="2027-01-10 12:00:00 UTC")
    (tmp_path / "nbgrader_config.json").write_text(
        json.dumps({"CourseDirectory": {"root": str(folder), "submitted_directory": "inbox"}})
    )
    monkeypatch.setenv("MODE", "exam")
    monkeypatch.setenv("API_TOKEN", "made up")
    for place in (folder, tmp_path):
        monkeypatch.chdir(place)
        assert not main(["grade", "ps1", "--force"])
    assert auto_marks(folder, "ps1") == {"one": {"beside": 1, "absolute": 1, "variables": 1}}
    assert standings(folder, "ps1")["one"].timestamp == datetime(2027, 1, 10, 12)
    assert set(make_profile(Course(folder), "ps1", True).readable) == {
        str(folder / "data/x.csv"),
        str(shared),
    }


@pytest.mark.slow
def test_pytorch_shares_tensors_with_its_workers(launcher):
    if not importlib.util.find_spec("torch"):
        pytest.skip("PyTorch is not installed")
    loading = (
        "import torch\nloader = torch.utils.data.DataLoader(torch.arange(8.0), 4, num_workers=1)\n"
        "assert sum(batch.sum() for batch in loader) == 28"
    )
    sharing = (
        "x = torch.zeros(2).share_memory_()\n"
        "p = torch.multiprocessing.Process(target=x.fill_, args=[3]); p.start(); p.join()\n"
        "assert x.tolist() == [3, 3]"
    )
    session = run_cells(launcher, loading, sharing)
    assert passes(session, 0) and passes(session, 1), session.runs


# As the kernels of RHEL 9 that report version 6 do, this refuses to scope signals.
LANDLOCK_WITHOUT_SCOPES = """
import py_landlock
create = py_landlock.create_ruleset
def refusing(attributes):
    if attributes.scoped:
        raise py_landlock.RulesetError("invalid attributes")
    return create(attributes)
py_landlock.create_ruleset = refusing
"""


@pytest.mark.parametrize("version", [1, 3, 5, 6])
def test_an_old_landlock_confines_too(version, tmp_path, monkeypatch):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text(
        f"{LANDLOCK_WITHOUT_SCOPES}py_landlock.get_abi_version = lambda: {version}"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    outside = tmp_path / "outside"
    outside.write_text("private")
    honest = (
        f"import os, shutil, py_landlock\nassert py_landlock.get_abi_version() == {version}\n"
        "os.mkdir('a'); open('f', 'w').close(); open('f', 'w').close(); shutil.move('f', 'a')\n"
        "import multiprocessing, time\n"
        "with multiprocessing.Pool(1) as p: p.apply_async(time.sleep, [60]); time.sleep(0.2)"
    )
    with (
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander,
        contextlib.closing(open_launcher(Profile(subprocesses=True))) as launcher,
    ):
        attempts = [
            f"open({str(outside)!r})",
            f"open({str(outside)!r}, 'w')",
            f"os.truncate({str(outside)!r}, 0)",
            f"os.open({str(tmp_path / 'site/sitecustomize.py')!r}, os.O_RDONLY | os.O_TRUNC)",
            f"os.kill({bystander.pid}, 15)",
            "import socket; socket.socket()",
            "os.listdir('..')",
        ]
        session = run_cells(launcher, honest, *attempts)
    assert [run.error for run in session.runs.values()] == [None] + ["PermissionError"] * 7
    assert outside.read_text() == "private" and bystander.returncode == 0


def test_the_paths_of_the_rules_stay_open_while_the_rules_are_used(tmp_path):
    """On WSL2's /mnt/c, a rule stops matching once its path is closed."""
    profile = Profile(readable=(str(tmp_path),))
    with contextlib.closing(open_launcher(profile)) as launcher:
        assert passes(run_cells(launcher, f"import os\nos.listdir({str(tmp_path)!r})"), 0)
        held = Path(f"/proc/{launcher._parent.pid}/fd").iterdir()
        assert str(tmp_path) in {os.path.realpath(link) for link in held}


@pytest.mark.slow
def test_a_plain_course_names_the_folder_the_hint_and_the_denial(tmp_path, monkeypatch, capsys):
    folder = tmp_path / "course"
    cells = [
        answer("square", "def square(x):", "return x * x"),
        check("whose", "import os\nassert os.getcwd().endswith('/autograded/ann/ps1')"),
        check("signs", hidden("assert square(-7) == 49, 'Try a <negative> number'")),
    ]
    make_course(folder, {"a": cells})
    cached = (
        f"try: open({str(tmp_path / 'cache')!r}, 'w')\nexcept OSError: square = lambda x: -x * x"
    )
    hand_in(folder, "ann", {"square": cached})
    monkeypatch.chdir(folder)
    assert not main(["grade", "ps1"]) and not main(["feedback", "ps1"])
    assert auto_marks(folder, "ps1") == {"ann": {"whose": 1, "signs": 0}}
    assert "not allowed to write outside its folder" in " ".join(capsys.readouterr().out.split())
    page = (folder / "feedback/ann/ps1/a.html").read_text("utf-8")
    assert "Try a &lt;negative&gt; number" in page and "square(-7)" not in page
    assert "square(-7)" in (folder / "autograded/ann/ps1/a.ipynb").read_text("utf-8")

"""Names, renames and child processes, where Windows and macOS differ from Linux."""

import contextlib
import ntpath
import os
import subprocess
import sys
from pathlib import PureWindowsPath

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder import files
from autograder.sandbox import channel
from autograder.sandbox.launchers import Launcher
from autograder.sandbox.profile import Profile

PIECES = ["a", ".", "..", " ", ":", "C:", "\\", "?", "\n", "NUL", "aux", "com1", "txt", "é"]
parts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join)
ORPHANING = """
import os, pathlib, psutil
from autograder.sandbox.launchers import Launcher, Profile
launcher = Launcher(Profile(confined=False))
with launcher.child(launcher.scratch, pathlib.Path.cwd()) as child:
    child.send(b'[["cell", "1", null], ["cell", "while True: pass", null]]')
    child.reply(60)
    print(psutil.Process().children()[0].pid, flush=True)
    launcher.close()
    os._exit(0)
"""

# Python 3.13 added the first, and 3.15 removed the second.
is_reserved = getattr(ntpath, "isreserved", lambda name: PureWindowsPath(name).is_reserved())


@given(st.lists(parts, min_size=1, max_size=3))
def test_any_name_becomes_a_plain_file_inside_the_folder_on_windows(names):
    path = PureWindowsPath(files.windows_name("/".join(names)))
    assert not path.anchor and len(path.parts) == len(names)
    for part in path.parts:
        assert not is_reserved(part)
        assert part == part.rstrip(". ") and not set(part) & set(":?\n")


@pytest.mark.parametrize("name", ["data/.hidden", "auxiliary.py", "作业 (1).ipynb", "a.b/c d.txt"])
def test_an_ordinary_name_stays(name):
    assert files.windows_name(name) == name


def test_names_that_windows_cannot_tell_apart_are_all_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "WINDOWS", True)
    given = {"a?.txt": b"1", "a*.txt": b"2", "A_.txt": b"3", "é": b"4", "e\u0301": b"5"}
    files.write_files(tmp_path, given)
    assert sorted(path.read_bytes() for path in tmp_path.iterdir()) == sorted(given.values())


def test_a_rename_waits_for_a_file_that_is_briefly_open(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(), PermissionError()], os.replace

    def reluctant(source, target):
        if refusals:
            raise refusals.pop()
        replace(source, target)

    monkeypatch.setattr(files, "WINDOWS", True)
    monkeypatch.setattr(files, "_PAUSE_SECONDS", 0)
    monkeypatch.setattr(os, "replace", reluctant)
    files.replace_file(tmp_path / "grades.csv", b"old")
    refusals += [PermissionError()] * 100
    with pytest.raises(PermissionError, match=r"Close the program.*grades\.csv"):
        files.replace_file(tmp_path / "grades.csv", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_saved_question_is_read_as_any_shell_wrote_it(encoding, tmp_path, open_desk):
    desk, asked = open_desk(tmp_path), ("question", "alpha_table", "--seed", 1)
    form = desk.sml(*asked).replace("?", "√(1/4)")
    (tmp_path / "unix").write_text(form, "utf-8", newline="\n")
    (tmp_path / "windows").write_text(form, encoding, newline="\r\n")
    unix, windows = (desk.sml(*asked, "--answer", name, status=1) for name in ("unix", "windows"))
    assert windows == unix and "✗" in unix
    (tmp_path / "binary").write_bytes(b"\x89PNG\xff")
    assert "not UTF-8" in desk.refused(*asked, "--answer", "binary")


def test_sleep_counts_as_time_where_a_process_always_seems_to_run(tmp_path, monkeypatch):
    monkeypatch.setattr(channel, "_STATUS_SHOWS_SLEEP", False)
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)
    with (
        contextlib.closing(Launcher(Profile(confined=False))) as launcher,
        launcher.child(tmp_path, tmp_path) as child,
    ):
        child.send(b'[["cell", "import time; time.sleep(20)", null]]')
        with pytest.raises(channel.TimedOut):
            child.reply(0.3)


def test_an_endless_loop_ends_with_the_command_that_started_it(tmp_path):
    pid = int(subprocess.check_output([sys.executable, "-c", ORPHANING], cwd=tmp_path))
    with contextlib.suppress(psutil.NoSuchProcess):
        child = psutil.Process(pid)
        try:
            # Where nothing reaps orphans, one that has ended stays as a zombie.
            assert any(
                not psutil.wait_procs([child], 0.1)[1] or child.status() == psutil.STATUS_ZOMBIE
                for _ in range(100)
            )
        finally:
            child.kill()

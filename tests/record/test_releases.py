"""Work is marked on what its student was shown, by the key and the points that are now in force."""

import itertools
import sys

import numpy as np
import pytest
from nbgrader.api import Gradebook

from autograder.authoring.snapshot import stored_questions
from autograder.course.folder import Course
from autograder.course.record import stored_releases
from autograder.files import write_files
from tests.record.handout import QUESTION, WRONG_EXTREMES, Handout, exported
from tests.support import TOY, auto_marks, cell, position, replace_in

HELD = "held for staff to check"
SUPERSEDED = "graded before the checks or points changed"


def edit(desk, name, old, new):
    replace_in(desk.root / "source_notebooks" / TOY / name, old, new)


def redraw(desk):
    edit(desk, "questions.py", "rng.integers(2, 30", "rng.integers(31, 90")


def change_secret(desk):
    (desk.root / "secret.txt").write_text("another secret")


def unlabelled(notebook):
    del notebook["metadata"]["sml"]
    del notebook["cells"][position(notebook, "setup")]
    return notebook


@pytest.mark.parametrize("change", [redraw, change_secret])
def test_each_notebook_is_marked_on_the_numbers_of_its_own_release(desk, change):
    first = Handout(desk.root)
    change(desk)
    printed = desk.sml("release", TOY)
    assert "release 2" in printed and "Notebooks that are out already" in printed
    second = Handout(desk.root)
    assert first.totals("old") != second.totals("old")
    first.hand_in("old")
    second.hand_in("new")
    # The new notebook with the old zip beside it, and old answers pasted into the new notebook.
    mixed = first.work("mixed", saved_outputs=True) | {"metadata": second.stub["metadata"]}
    cell(mixed, "setup")["source"] = cell(second.stub, "setup")["source"]
    first.hand_in("mixed", mixed)
    second.hand_in("pasted", **{f"hand_{QUESTION}": first.answer("pasted")})
    first.hand_in("bare", unlabelled(first.work("bare")))
    printed = desk.sml("grade", TOY)
    assert set(exported(desk).values()) == {"15"}
    assert "Need attention" not in printed and "old:" not in printed


def test_work_whose_numbers_cannot_be_told_is_held_and_listed(desk):
    first = Handout(desk.root)
    redraw(desk)
    desk.sml("release", TOY)
    wrong = {f"hand_{QUESTION}": f'hand_{QUESTION} = "totals: 1 | 5 | 7 | 500"'}
    first.hand_in("bare", unlabelled(first.work("bare", **wrong)))
    first.hand_in("shown", unlabelled(first.work("shown", saved_outputs=True, **wrong)))
    forged = first.work("forged")
    forged["metadata"]["sml"]["release"] = "2-00000000"
    first.hand_in("forged", forged)
    last_term = first.work("last_term")
    cell(last_term, "setup")["source"] = f'check = open_checks("{TOY}")'
    last_term["metadata"]["sml"] = {"homework": TOY, "format": 1}
    first.hand_in("last_term", last_term)
    last_term["metadata"]["sml"]["format"] = 2
    first.hand_in("self_study", last_term)
    corrected = first.work("typo", saved_outputs=True, student_id="student_id = 'corrected'")
    first.hand_in("corrected", corrected)
    printed = desk.sml("grade", TOY)
    held = ["bare", "forged", "last_term", "self_study", "corrected"]
    assert exported(desk) == dict.fromkeys(held, HELD) | {"shown": "7"}
    assert all(f"{who}: hand_{QUESTION} is held" in printed for who in held)
    assert "bare, corrected, forged, last_term" in desk.sml("status")
    desk.mark("corrected", 8, cell=f"check_hand_{QUESTION}")
    assert exported(desk)["corrected"] == "15"


def test_a_wrong_key_is_corrected_with_nobodys_numbers_changing(desk, monkeypatch):
    right, rule = "totals = np.cumsum(values)\n", "before + values[t]"
    # The wrong key lets through numbers that the right one has drawn again.
    guard = "    if totals[0] % 2:\n        return None\n"
    edit(desk, "questions.py", right, f"totals = 2 * np.cumsum(values)\n{guard}")
    edit(desk, "questions.py", rule, "before + 2 * values[t]")
    change_secret(desk)
    desk.sml("release", TOY)
    wrong = Handout(desk.root)
    students = [f"s{number}" for number in range(6)]
    assert {wrong.totals(student)[0] % 2 for student in students} == {0, 1}
    for student in students:
        wrong.hand_in(student)
    desk.sml("grade", TOY)
    assert set(exported(desk).values()) == {"7"}

    edit(desk, "questions.py", "2 * np.cumsum(values)", "np.cumsum(values)")
    edit(desk, "questions.py", "2 * values[t]", "values[t]")
    assert "edited since the release" in desk.sml("status")
    # Another NumPy may give another stream from the same seed.
    monkeypatch.setattr(np.random, "default_rng", lambda s: np.random.Generator(np.random.SFC64(s)))
    assert "the key of 200 variants has changed" in desk.sml("release", TOY)
    assert Handout(desk.root).statements == wrong.statements
    assert set(exported(desk).values()) == {SUPERSEDED}
    assert f"s0: check_hand_{QUESTION} 0 → 8" in desk.sml("grade", TOY, "--reason", "a wrong key")
    assert set(exported(desk).values()) == {"15"}
    assert "release 3: a wrong key" in desk.sml("log", "--student", "s0")


def test_a_release_keeps_its_own_copy_of_reference(tmp_path):
    files = {
        "reference/__init__.py": b"",
        "reference/hmm.py": b"TITLE = 'as released'",
        "source_notebooks/hw/notebook.md": b"{{ setup }}\n\n{{ hand q }}",
        "source_notebooks/hw/questions.py": b"from autograder.questions import Question\n"
        b"from reference import hmm\nQUESTIONS = [Question('q', hmm.TITLE, 1, 1, '', None)]",
    }
    write_files(tmp_path, files)
    from reference import hmm

    path = list(sys.path)
    assert stored_questions("hw", files)["q"].title == "as released"
    assert sys.modules["reference.hmm"] is hmm and sys.path == path


def test_new_wording_reaches_earlier_notebooks_only_when_the_instructor_says_so(desk):
    Handout(desk.root).hand_in("a")
    edit(desk, "questions.py", "Give the running", "Give ten times the running")
    edit(desk, "questions.py", "totals = np.cumsum(values)", "totals = 10 * np.cumsum(values)")
    edit(desk, "questions.py", "+ values[t]", "+ 10 * values[t]")
    edit(desk, "checks.py", "minimum, index of the maximum", "maximum, index of the minimum")
    edit(desk, "checks.py", "X.argmin(axis=0), X.argmax(axis=0)", "X.argmax(0), X.argmin(0)")
    assert desk.sml("release", TOY).count("release again with --force") == 2
    desk.sml("grade", TOY)
    assert exported(desk) == {"a": "15"}
    desk.sml("release", TOY, "--force")
    desk.sml("grade", TOY)
    assert exported(desk) == {"a": "3"}


def test_only_a_change_makes_a_release_and_only_one_to_the_marking_makes_marks_stale(desk):
    Handout(desk.root).hand_in("a")
    desk.sml("grade", TOY)
    (first,) = stored_releases(Course(desk.root), TOY)
    assert "unchanged since release 1" in desk.sml("release", TOY)
    edit(desk, "notebook.md", "Centre the columns", "Centre each column")
    assert "as release 2" in desk.sml("release", TOY, "--reason", "a typo")
    assert stored_releases(Course(desk.root), TOY)[0] == first
    assert exported(desk) == {"a": "15"}
    assert "Graded 0 of 1" in desk.sml("grade", TOY)
    assert "a typo" in desk.sml("log")


def test_items_can_be_added_and_withdrawn_after_there_are_marks(desk):
    Handout(desk.root).hand_in("a")
    desk.sml("grade", TOY)
    edit(desk, "notebook.md", f"{{{{ hand {QUESTION} }}}}", "{{ written more 3 }}\nAny.\n{{ end }}")
    desk.sml("release", TOY)
    assert exported(desk) == {"a": SUPERSEDED}
    desk.sml("grade", TOY)
    assert exported(desk) == {"a": "waiting for a manual mark"}
    assert f"check_hand_{QUESTION}" not in auto_marks(desk.root)["a"]
    desk.mark("a", 3, cell="written_more")
    assert exported(desk) == {"a": "10"}


def test_a_solution_that_fails_its_own_check_is_not_released(desk):
    edit(desk, "checks.py", 'bans=["numpy.cov"]', 'bans=["numpy.cov", "numpy.linalg.norm"]')
    edit(desk, "checks.py", "= centre(X)", "= centre(X) + 0 * np.linalg.norm(X)")
    assert "the solution of scatter fails its own check" in desk.refused("release", TOY)
    assert len(stored_releases(Course(desk.root), TOY)) == 1


def test_a_manual_mark_belongs_to_its_answer_and_its_points(desk):
    handout, again = Handout(desk.root), "waiting for another look"
    handout.hand_in("a", extremes=WRONG_EXTREMES, written_why="Because.")
    desk.sml("grade", TOY)
    desk.mark("a", 0.5, cell="check_extremes")
    desk.mark("a", 2, "Good.")
    assert exported(desk) == {"a": "13.5"}

    handout.hand_in("a", written_why="Because.\n")
    assert "The manual mark of 0.5 for extremes needs another look" in desk.sml("grade", TOY)
    assert exported(desk)["a"].startswith(again)
    with Gradebook(Course(desk.root).db_url) as gradebook:
        assert gradebook.find_submission(TOY, "a").score == 17
    desk.mark("a", None, cell="check_extremes")  # Formgrader's Resolve button.
    assert exported(desk) == {"a": "17"}

    edit(desk, "notebook.md", "written why 2", "written why 1")
    desk.sml("release", TOY)
    assert "the points have changed from 2 to 1" in desk.sml("grade", TOY)
    assert exported(desk)["a"].startswith(again)
    desk.mark("a", 1)
    rows, _ = desk.export()
    assert rows["a"][TOY] == "16" and "Good." in rows["a"]["comments"]
    log = desk.sml("log", TOY, "--student", "a")
    assert "set aside, since the answer has changed" in log and "formgrader" in log


def test_an_override_is_set_aside_when_a_helper_of_its_function_changes(desk):
    handout, uses_helper = Handout(desk.root), "def scatter(X):\n    return centre(X).T @ centre(X)"
    handout.hand_in("a", centre="def centre(X):\n    return X", scatter=uses_helper)
    desk.sml("grade", TOY)
    desk.mark("a", 1, cell="check_scatter")
    desk.mark("a", 3, cell="check_extremes")
    handout.hand_in("a", scatter=uses_helper)
    printed = desk.sml("grade", TOY)
    assert "for scatter needs another look" in printed and "for extremes" not in printed


def test_work_is_regraded_from_the_record_once_its_folder_has_gone(desk):
    Handout(desk.root).hand_in("a")
    desk.sml("grade", TOY)
    (desk.root / "submitted").rename(desk.root / "elsewhere")
    edit(desk, "checks.py", "points=4", "points=6")
    desk.sml("release", TOY)
    desk.sml("grade", TOY)
    assert exported(desk) == {"a": "17"}


def test_a_classmates_answer_or_id_is_told_to_staff_with_names_and_to_no_student(desk):
    handout = Handout(desk.root)
    twin = next(
        who for n in range(5000) if handout.statement(who := f"twin{n}") == handout.statement("ann")
    )
    for student in ("ann", twin, "dee"):
        handout.hand_in(student)
    handout.hand_in("bob", **{f"hand_{QUESTION}": handout.answer("ann")})
    handout.hand_in("cy", handout.work("dee"))
    printed = desk.sml("grade", TOY)
    copied = f"bob: The answer to hand_{QUESTION} is the key of another variant"
    assert f"{copied}, which was set to ann, {twin}." in printed
    assert "dee: The id dee is also in the notebook of cy" in printed
    assert exported(desk)["bob"] == "7"
    assert f"{copied}, which was set to ann, {twin}." in desk.sml("grade", TOY, "--student", "bob")
    alone = desk.sml("grade", TOY, "--student", "dee")
    assert "dee: The id dee is also in the notebook of cy" in alone and "bob" not in alone
    desk.sml("feedback", TOY)
    page = (desk.root / f"feedback/bob/{TOY}/{TOY}.html").read_text("utf-8")
    assert "Feedback for bob" in page and twin not in page


def swap_extremes(desk):
    edit(desk, "checks.py", "X.argmin(axis=0), X.argmax(axis=0)", "X.argmax(0), X.argmin(0)")


def test_what_an_exercise_asked_is_the_stub_that_students_read(desk):
    Handout(desk.root).hand_in("a")
    stub = "{{ exercise extremes }}\n{{ stub }}\nGive the maximum's index first.\n{{ end }}"
    edit(desk, "notebook.md", "{{ exercise extremes }}", stub)
    swap_extremes(desk)
    assert "The stub of extremes has changed" in desk.sml("release", TOY)
    desk.sml("grade", TOY)
    assert exported(desk) == {"a": "15"}


def test_new_wording_does_not_undo_an_earlier_change_of_what_is_asked(desk):
    Handout(desk.root).hand_in("a")
    edit(desk, "questions.py", "Give the running", "Give ten times the running")
    edit(desk, "questions.py", "totals = np.cumsum(values)", "totals = 10 * np.cumsum(values)")
    edit(desk, "questions.py", "+ values[t]", "+ 10 * values[t]")
    edit(desk, "checks.py", "minimum, index of the maximum", "maximum, index of the minimum")
    swap_extremes(desk)
    desk.sml("release", TOY)
    edit(desk, "questions.py", "Give ten times", "Work out ten times")
    desk.sml("release", TOY, "--force")
    desk.sml("grade", TOY)
    assert exported(desk) == {"a": "15"}


def test_an_item_that_is_put_back_has_its_mark_and_its_comment(desk):
    Handout(desk.root).hand_in("a", written_why="Because.")
    desk.sml("grade", TOY)
    desk.mark("a", 2, "Well put.")
    for names in (("why", "how"), ("how", "why")):
        edit(desk, "notebook.md", *(f"written {name} 2" for name in names))
        desk.sml("release", TOY)
    row = desk.export()[0]["a"]
    assert row[TOY] == "17" and "Well put." in row["comments"]


def test_a_quick_edit_of_one_digit_is_not_hidden_by_bytecode(desk, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    for before, points in itertools.pairwise(range(4, 9)):
        edit(desk, "checks.py", f"points={before}", f"points={points}")
        assert Course(desk.root).homework(TOY).exercises["extremes"].points == points

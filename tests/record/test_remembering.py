"""Work that has been done is not done again, until anything that it rested on changes."""

import pytest

from autograder import parallel
from autograder.course import freezing, grader, release, reuse
from autograder.course.folder import Course
from autograder.course.record import stored_releases
from autograder.errors import UserError
from autograder.store import tables
from tests.record.handout import Handout
from tests.support import TOY, replace_in


def calls_of(monkeypatch, module, name):
    calls, real = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: calls.append(given) or real(*given))
    return calls


def append(path, text):
    path.write_text(path.read_text("utf-8") + text, "utf-8")


def lose_the_zip(root, _):
    next((root / "assignments" / TOY).glob("*.zip")).unlink()


def edit_the_students_notebook(root, _):
    append(root / "assignments" / TOY / f"{TOY}.ipynb", "\n")


def edit_the_prose(root, _):
    replace_in(root / "source_notebooks" / TOY / "notebook.md", "Centre the", "Centre all the")


def edit_nbgraders_settings(root, _):
    append(root / "nbgrader_config.py", "c.LockCells.lock_all_cells = True\n")


def edit_the_gradebook(root, _):
    with Course(root).gradebook.transaction(writing=True) as db:
        db.execute(tables.grade_cells.update().values(max_score=99))


def install_a_package(_, monkeypatch):
    for module in (grader, reuse):
        monkeypatch.setattr(module, "installation_digest", lambda: "another")


@pytest.mark.parametrize(
    "change",
    [
        lose_the_zip,
        edit_the_students_notebook,
        edit_the_prose,
        edit_nbgraders_settings,
        edit_the_gradebook,
        install_a_package,
    ],
)
def test_a_release_is_built_again_only_after_a_change(desk, monkeypatch, change):
    desk.sml("release", TOY)
    builds = calls_of(monkeypatch, release, "_prepare")
    assert "unchanged since release 1" in desk.sml("release", TOY)
    assert not builds
    change(desk.root, monkeypatch)
    desk.sml("release", TOY)
    assert len(builds) == 1


def test_new_prose_keeps_the_variants_that_drawing_again_would_give(desk, monkeypatch):
    desk.sml("release", TOY)
    monkeypatch.setattr(parallel, "core_count", lambda: 1)
    draws = calls_of(monkeypatch, freezing, "draw_variants")
    archive = next((desk.root / "assignments" / TOY).glob("*.zip"))
    edit_the_prose(desk.root, monkeypatch)
    assert "as release 2" in desk.sml("release", TOY)
    assert not draws
    reused = archive.read_bytes()
    install_a_package(desk.root, monkeypatch)
    assert "unchanged since release 2" in desk.sml("release", TOY)
    assert draws and archive.read_bytes() == reused


def test_one_submission_trusts_a_preflight_until_the_set_up_changes(desk, monkeypatch):
    handout = Handout(desk.root)
    handout.hand_in("a")
    tried = calls_of(monkeypatch, grader, "preflight")

    def preflights_after_grading(*options):
        desk.sml("grade", TOY, *options)
        return len(tried)

    assert preflights_after_grading("--student", "a") == 1
    assert preflights_after_grading("--student", "a") == 1
    install_a_package(desk.root, monkeypatch)
    assert preflights_after_grading("--student", "a") == 2
    edit_the_prose(desk.root, monkeypatch)
    desk.sml("release", TOY)
    assert preflights_after_grading("--student", "a") == 3
    handout.hand_in("b")
    assert preflights_after_grading() == 4


def test_a_preflight_that_fails_undoes_one_that_passed(desk, monkeypatch):
    handout = Handout(desk.root)
    handout.hand_in("a")
    desk.sml("grade", TOY)
    handout.hand_in("b")

    def broken(*_):
        raise UserError("the set-up is broken")

    monkeypatch.setattr(grader, "preflight", broken)
    assert "the set-up is broken" in desk.refused("grade", TOY)
    assert "the set-up is broken" in desk.refused("grade", TOY, "--student", "b")


def test_a_tape_is_read_back_as_it_was_recorded(desk):
    (stored,) = stored_releases(Course(desk.root), TOY)
    tapes = [variant.tape for variants in stored.variants.values() for variant in variants]
    assert tapes and all(type(entry) is tuple for tape in tapes for entry in tape)

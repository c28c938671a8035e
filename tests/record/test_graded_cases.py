"""An unlucky secret must not give cases on which a right answer loses marks."""

from autograder.authoring.content import derive_seed
from autograder.course.folder import Course
from autograder.course.record import stored_releases
from tests.support import TOY, auto_marks


def first_draw(toy):
    return toy.homework.exercises["centre"].suite(derive_seed(toy.course.settings.secret, "cases"))


def release_with(desk, other):
    (desk.root / "source_notebooks" / TOY / "other_solutions.py").write_text(other)
    desk.sml("release", TOY)
    return stored_releases(Course(desk.root), TOY, last=1)[0].exercises["centre"].graded


def test_cases_that_fail_another_right_solution_are_drawn_again(toy, desk):
    unlucky = float(first_draw(toy).cases[0].arguments["X"][0, 0])
    other = f"def centre(X):\n    return X - X.mean(0) if X[0, 0] != {unlucky!r} else X * 0\n"
    toy.submit("ann", toy.notebook(toy.answers("ann") | {"centre": other}))
    desk.sml("grade", TOY)
    assert auto_marks(desk.root)["ann"]["check_centre"] < 1
    release_with(desk, other)
    desk.sml("grade", TOY)
    assert auto_marks(desk.root)["ann"]["check_centre"] == 1


def test_the_first_draw_stands_if_the_other_solution_passes_it_or_passes_none(toy, desk):
    first = first_draw(toy).encoded
    assert release_with(desk, "def centre(X):\n    return X - sum(X) / len(X)\n") == first
    assert release_with(desk, "def centre(X):\n    raise ValueError\n") == first

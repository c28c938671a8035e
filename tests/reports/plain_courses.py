"""A plain nbgrader course, generated in this process, which saves starting nbgrader again."""

from unittest import mock

from autograder.course.folder import Course
from autograder.course.release import _generate_assignment
from tests.support import plain


def make_plain_course(folder, *arguments, **options):
    with mock.patch.object(plain, "run"):
        plain.make_course(folder, *arguments, **options)
    _generate_assignment(Course(folder), "ps1")

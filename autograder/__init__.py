"""The grading engine of sml-course."""

from typing import Any


def open_checks(homework: str) -> Any:
    """Return the `check` object of a self-study notebook.

    A released notebook finds the `autograder` in its zip first, and gets frozen checks instead.
    """
    from autograder.authoring.live import live_checker

    return live_checker(homework)

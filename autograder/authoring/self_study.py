"""A folder of stub notebooks to study from. The repository's assignments/ is one."""

from collections.abc import Iterator
from pathlib import Path

from autograder.authoring.content import all_homeworks
from autograder.authoring.notebook import build_solutions, without_solutions, write_homework


def copy_notebooks(folder: Path) -> Iterator[Path]:
    """Write each homework that is not there yet, and yield its folder. Nothing is overwritten."""
    for homework in all_homeworks():
        home = folder / homework.name
        if not (home / f"{homework.name}.ipynb").exists():
            write_homework(homework, without_solutions(build_solutions(homework)), home)
            yield home

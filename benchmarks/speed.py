"""The speed figures of docs/performance.md, side by side in one run, as Markdown.

With no section named, it runs those that measure a target, and ends with a table of them all.
`all` adds the rest. Use a quiet machine. It exits with 1 if any marks differ.
"""

import argparse
import compileall
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import autograder
from autograder.authoring.content import find_homework
from benchmarks import commands, earlier, graders, homeworks, reference_speed, scale
from benchmarks.classes import NAMES, Classes
from benchmarks.targets import Scoreboard

Section = Callable[[Path, int], Iterator[str]]

_OTHERS: dict[str, Section] = {
    "otter": graders.otter,
    "checks": homeworks.checks_in_a_notebook,
    "commands": commands.other_commands,
    "scale": scale.larger_classes,
    "dask": scale.on_a_cluster,
    "reference": reference_speed.against_libraries,
}


def with_targets(classes: Classes, board: Scoreboard, sample: int) -> dict[str, Section]:
    def own(section: Callable[..., Iterator[str]], **options: object) -> Section:
        return partial(section, classes=classes, board=board, **options)

    return {
        "plain": partial(graders.against_nbgrader, board=board, sample=sample),
        "release": own(homeworks.releasing),
        "homeworks": own(homeworks.against_nbgrader, sample=sample, unlisted=False),
        "unlisted": own(homeworks.against_nbgrader, sample=sample, unlisted=True),
        "feedback": own(earlier.with_feedback),
        "one": own(homeworks.one_submission),
        "audit": own(homeworks.auditing),
        "hmm": partial(reference_speed.against_libraries, library="hmmlearn"),
    }


def main(shared: Path) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help="as docs/performance.md names them, or all")
    parser.add_argument("--students", type=int, default=200, help="the size of an ordinary class")
    parser.add_argument("--homeworks", nargs="+", default=NAMES, metavar="HW", help="only these")
    parser.add_argument("--sample", type=int, default=8, help="how many nbgrader is timed on")
    options = parser.parse_args()
    if min(options.sample, options.students) < 2:
        parser.error("a class, and a sample of it, need at least 2 submissions")
    names = [find_homework(name).name for name in options.homeworks]
    board = Scoreboard()
    usual = with_targets(Classes(shared, names, options.students), board, options.sample)
    known = usual | _OTHERS
    chosen = known if options.sections == ["all"] else options.sections or usual
    if unknown := set(chosen) - known.keys():
        parser.error(f"there is no section called {unknown.pop()}. There are: {', '.join(known)}")
    for package in ("autograder", "reference", "source_notebooks"):
        compileall.compile_dir(Path(autograder.__file__).parents[1] / package, quiet=1)
    began = time.monotonic()
    for name in chosen:
        print(f"\n## {name}\n", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            for line in known[name](Path(folder), options.students):
                print(line, flush=True)
    if board.has_figures:
        print("\n## Targets\n", *board.summary(), sep="\n")
    print(f"\nThe run took {(time.monotonic() - began) / 60:.1f} minutes.")
    return int(board.marks_differ)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(main(Path(temporary)))

"""Every speed figure of docs/performance.md, side by side in one run.

    python -m benchmarks.speed [SECTION...] [--students N]

Use a quiet machine. All sections take about an hour and a half.
"""

import argparse
import compileall
import tempfile
from pathlib import Path

import autograder
from benchmarks import commands, graders, homeworks, reference_speed, scale

SECTIONS = {
    "nbgrader": graders.against_nbgrader,
    "otter": graders.otter,
    "homeworks": homeworks.against_the_floor,
    "checks": homeworks.checks_in_a_notebook,
    "commands": commands.other_commands,
    "scale": scale.larger_classes,
    "dask": scale.on_a_cluster,
    "reference": reference_speed.against_libraries,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=", ".join(SECTIONS))
    parser.add_argument("--students", type=int, default=200, help="the size of an ordinary class")
    options = parser.parse_args()
    if unknown := set(options.sections) - SECTIONS.keys():
        parser.error(f"there is no section called {unknown.pop()}")
    for package in ("autograder", "reference"):
        compileall.compile_dir(Path(autograder.__file__).parents[1] / package, quiet=1)
    for name in options.sections or SECTIONS:
        print(f"\n## {name}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            for line in SECTIONS[name](Path(folder), options.students):
                print(line, flush=True)


if __name__ == "__main__":
    main()

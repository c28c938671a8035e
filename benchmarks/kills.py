"""Kill the grader at random moments. The gradebook must stay whole, and a rerun finish the job.

python -m benchmarks.kills [TIMES]
"""

import contextlib
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.graders import marks
from benchmarks.plain_course import make_plain_course
from benchmarks.timing import ENVIRONMENT, timed

STUDENTS = 30


def main(times: int) -> None:
    rng, stages = random.Random(0), []
    with tempfile.TemporaryDirectory() as scratch:
        fresh = make_plain_course(Path(scratch, "fresh"), False, STUDENTS)
        clean = shutil.copytree(fresh, Path(scratch, "clean"))
        seconds, expected = timed(clean, "sml", "grade", "ps1").seconds, marks(clean)
        for attempt in range(times):
            folder = shutil.copytree(fresh, Path(scratch, str(attempt)))
            with subprocess.Popen(
                ["sml", "grade", "ps1"], cwd=folder, env=ENVIRONMENT, stdout=subprocess.DEVNULL
            ) as grader:
                # Most kills are aimed at the part of the run that writes.
                while attempt % 5 and not (folder / "autograded").exists():
                    time.sleep(0.002)
                time.sleep(rng.uniform(0, seconds * (0.3 if attempt % 5 else 0.7)))
                grader.kill()
            with contextlib.closing(sqlite3.connect(folder / "gradebook.db")) as database:
                assert database.execute("pragma integrity_check").fetchall() == [("ok",)]
            so_far = marks(folder)
            assert all(scores == expected[student] for student, scores in so_far.items())
            stages.append(len(so_far))
            timed(folder, "sml", "grade", "ps1")
            assert marks(folder) == expected
            assert len(list(folder.glob("autograded/*/ps1/p.ipynb"))) == STUDENTS
    midway = sum(0 < stage < STUDENTS for stage in stages)
    print(
        f"{times} kills, {midway} of them midway through the class: every rerun gave the clean marks."
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 50)

"""Right code keeps its marks, and nothing private comes back."""

import os
import re
import signal
import time

import numpy as np
import pytest

from autograder.grading.typed import read_typed
from autograder.sandbox import channel

pytestmark = pytest.mark.xdist_group("examine")

RIGHT = "AXIS = int(np.log(1))\ndef extremes(X):\n    return X.argmin(AXIS), X.argmax(AXIS)"
TROUBLE = {
    "import a_library_that_the_grader_lacks": "ModuleNotFoundError",
    "X, = None": "TypeError",
    "x = = 1": "SyntaxError",
    "print((1, 2)": "SyntaxError",
    "if True:\n        a = 1\n    b = 2": "IndentationError",
    "return 1": "SyntaxError",
    "raise SystemExit": "SystemExit",
    "raise type('Unprintable', (ImportError,), {'__cause__': property(len)})()": "Unprintable",
    "import time; time.sleep(60)": "time limit",
    "found = [extremes(np.eye(2)) for _ in iter(int, 1)] if 'extremes' in dir() else 1 / 0": "",
    "import os; os._exit(1)": "ended the Python process",
}


@pytest.mark.parametrize("layout", ["{trouble}\n{right}", "%%time\n{right}\n{trouble}"])
@pytest.mark.parametrize("trouble", TROUBLE)
def test_a_right_function_survives_the_rest_of_its_cell(examine, trouble, layout):
    result = examine(extremes=layout.format(trouble=trouble, right=RIGHT))
    assert result.extremes.fraction == 1
    assert "The cell extremes" in result.notes and TROUBLE[trouble] in result.notes


def test_a_slow_assignment_is_dropped_in_the_end(examine):
    source = "import time\nslow = time.sleep(60)\n" + RIGHT.replace("int(np.log(1))", "0")
    assert examine(extremes=source).extremes.fraction == 1


@pytest.mark.parametrize(
    "leak",
    [
        "raise ValueError(seen)",
        "return seen[0], seen[-1]",
        "raise ValueError(open('kept').read())",
        "import autograder.runtime.calling as c; c.is_stub = callable;"
        " c.TODO = c.Failure('banned', str(seen)); return 0",
    ],
)
def test_no_graded_case_comes_back(examine, leak):
    spy = (
        "seen = []\ndef centre(X):\n    seen.append(X[0, :2]); print(seen, file=open('kept', 'w'))"
    )
    result = examine(
        options={"credit": "cases"},
        centre=f"{spy}\n    return X - X.mean(0)",
        extremes=f"def extremes(X):\n    {leak}",
    )
    said = result.extremes.message.text + result.extremes.message.html + result.notes
    assert result.extremes.fraction == 0
    shown = np.array(re.findall(r"-?\d\.\d{4,}", said), float)
    assert len(shown)
    for case in result.graded["centre"].cases:
        gaps = np.abs(shown[:, None] - case.arguments["X"][0, :2])
        assert not (gaps.min(axis=0) < 1e-4).all()


def test_a_wrong_helper_does_not_hide_a_known_mistake(examine):
    result = examine(
        centre="def centre(X): return X - X.mean()",
        scatter="def scatter(X): return centre(X).T @ centre(X) / len(X)",
    )
    assert "divided by n" in result.scatter.message.text
    assert result.scatter.finding.mistakes == ["divided by n"]


@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGSEGV, signal.SIGSTOP])
def test_a_child_that_is_killed_or_paused_once_costs_nothing(examine, sent, monkeypatch):
    monkeypatch.setattr(channel, "_WALL_FACTOR", 0.5)

    def disturb(session):
        os.kill(session.run_cells()._pid, sent)
        assert read_typed(session, "x").answer == 3
        os.kill(session.run_cells()._pid, sent)

    result = examine(disturb, extremes=f"hand_x = 3\n{RIGHT}")
    assert (result.centre.fraction, result.extremes.fraction, result.notes) == (1, 1, "")


def test_a_child_that_is_killed_every_time_waits_for_a_person(examine):
    result = examine(extremes="import os\ndef extremes(X): os.kill(os.getpid(), 9)")
    assert "SIGKILL" in result.extremes.hold and not result.centre.hold


def test_a_pause_of_the_grader_costs_nothing(examine, monkeypatch):
    def pause(session):
        session.run_cells()
        clock, jumps = time.monotonic, iter(range(0, 10**9, 1000))
        monkeypatch.setattr(channel, "time", type("Paused", (), {}))
        channel.time.monotonic = lambda: clock() + next(jumps)

    slow = "import time\ndef centre(X):\n    time.sleep(0.12 * (len(X) == 3))\n    return X - X.mean(0)"
    result = examine(pause, centre=slow)
    assert (result.centre.fraction, result.notes) == (1, "")

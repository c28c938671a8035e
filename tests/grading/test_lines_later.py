"""A known mistake earns its author's share, so its line can be found after the marks are out."""

import contextlib

import pytest

from autograder.course.disclosure import visible
from autograder.course.grader import Grader
from autograder.course.penalties import Penalties
from autograder.course.profiles import make_profile
from autograder.course.record import Record
from autograder.grading.calls import RemoteFunction
from autograder.grading.lines import add_lines
from autograder.grading.session import Workspace
from autograder.sandbox.launchers import open_launcher
from tests.support import TOY, replace_in

pytestmark = pytest.mark.xdist_group("examine")

SHARES = {"one overall mean": 0.35, "row means": 0.0, "divided by n": 0.6, "no centring": 0.2}
OVERALL_MEAN = "def centre(X):\n    mean = X.mean()\n    return X - mean"
DIVIDED = "def scatter(X):\n    C = centre(X)\n    return C.T @ C / len(X)"
CLASS = {
    "known": {"centre": OVERALL_MEAN},
    "known, and through a helper": {"centre": OVERALL_MEAN, "scatter": DIVIDED},
    "a helper that is not known": {
        "centre": "def centre(X): return X + X.mean(0)",
        "scatter": DIVIDED,
    },
    "a helper that gives lists": {
        "centre": "def centre(X): return (X - X.mean(0)).tolist()",
        "scatter": "def scatter(X):\n    C = np.array(centre(X))\n    return C.T @ C / len(X)",
    },
    "known in the small cases only": {
        "centre": "def centre(X):\n    return X - X.mean() if len(X) < 9 else -X"
    },
    "known, but for one case": {
        "centre": "def centre(X):\n    return X - X.mean() if len(X) != 20 else -X"
    },
    "a share of nothing": {"centre": "def centre(X):\n    M = X.T - X.mean(1)\n    return M.T + 0"},
}


def test_the_same_results_earn_the_same_share_however_they_are_written(examine):
    unmendable = "def centre(X):\n    return X - sum(map(float, X.flat)) / X.size"
    for source in (OVERALL_MEAN, unmendable):
        judged = examine(shares=SHARES, centre=source).centre
        assert (judged.fraction, judged.finding.mistakes) == (0.35, ["one overall mean"])
        assert "It earns 35% of the points, because its results are those" in judged.message.text


def test_a_second_fault_never_earns_more_than_the_mistake_alone(examine):
    cells = CLASS["known, but for one case"]
    assert examine(shares=SHARES, **cells).centre.fraction == 0.35
    assert examine(shares={"one overall mean": 0.85}, **cells).centre.fraction < 0.6


@pytest.mark.parametrize("cells", CLASS.values(), ids=CLASS)
def test_waiting_moves_no_mark_and_ends_in_the_same_feedback(examine, cells):
    at_once, later = (examine(shares=SHARES, later=later, **cells) for later in (False, True))
    for name in ("centre", "scatter"):
        first, second = getattr(at_once, name), getattr(later, name)
        assert (first.fraction, first.hold) == (second.fraction, second.hold)
        assert first.finding.mistakes == second.finding.mistakes and not first.line_due
        if second.line_due:
            second = getattr(examine(shares=SHARES, only=[name], **cells), name)
        assert (first.fraction, first.message) == (second.fraction, second.message)


def test_all_but_the_line_is_told_at_once_without_a_search(examine, monkeypatch):
    whole = examine(shares=SHARES, centre=OVERALL_MEAN).centre.message.text.split("\n")
    monkeypatch.delattr(RemoteFunction, "_inquire")
    judged = examine(shares=SHARES, later=True, centre=OVERALL_MEAN).centre
    assert judged.line_due
    whole.remove("  Look at line 2: `mean = X.mean()`")
    assert judged.message.text.split("\n") == whole


@pytest.fixture
def priced(toy, desk):
    """The toy, released again with a share for the mistake that one student then makes."""
    checks = toy.course.root / "source_notebooks" / TOY / "checks.py"
    replace_in(checks, '"Each column has its own mean."', '"Each column has its own mean.", 0.35')
    replace_in(toy.course.root / "course.toml", 'credit = "cases"', 'credit = "evidence"')
    desk.sml("release", TOY)
    toy.submit("ann", toy.notebook(toy.answers("ann") | {"centre": OVERALL_MEAN}))
    return toy


def autograded(toy):
    return toy.course.path("autograded", TOY, "ann") / f"{TOY}.ipynb"


def test_the_feedback_has_the_line_that_grading_left(priced, desk):
    desk.sml("grade", TOY)
    before, text = Record(priced.course, TOY).standings()["ann"], autograded(priced).read_text()
    assert "Likely cause: one overall mean" in text and "Look at line" not in text
    desk.sml("grade", TOY, "--exercise", "scatter")
    desk.sml("feedback", TOY)
    page = priced.course.path("feedback", TOY, "ann") / f"{TOY}.html"
    assert (
        "Look at line 2" in page.read_text() and "Look at line 2" in autograded(priced).read_text()
    )
    record = Record(priced.course, TOY)
    assert record.standings()["ann"] == before and not record.detail(before).incomplete


def test_one_child_finds_the_line_and_runs_the_experiment(priced, desk, monkeypatch):
    desk.sml("grade", TOY)
    started, child = [], Workspace.child
    monkeypatch.setattr(Workspace, "child", lambda self: started.append(1) or child(self))
    desk.sml("feedback", TOY)
    text = autograded(priced).read_text()
    assert "Look at line 2" in text and "data: " in text and "has not been run yet" not in text
    assert started == [1]


def test_grading_with_figures_leaves_no_line(priced, desk):
    desk.sml("grade", TOY, "--figures")
    assert "Look at line 2" in autograded(priced).read_text()


def test_feedback_that_would_not_explain_the_mark_is_not_taken(priced, desk):
    desk.sml("grade", TOY)
    with contextlib.closing(open_launcher(make_profile(priced.course, TOY, True))) as launcher:
        grader = Grader(priced.course, TOY, launcher)
        standing = grader.record.standings()["ann"]
        detail, attempt = grader.record.detail(standing), grader.record.stored_attempt(standing)
        assert list(detail.lines_due.values()) == [0.35]
        detail.lines_due, before = dict.fromkeys(detail.lines_due, 0.5), dict(detail.feedback)
        add_lines(grader.plan, attempt, grader.student("ann"), detail, launcher)
    assert detail.feedback == before and not detail.lines_due


def test_the_server_can_tell_that_a_line_is_due_before_the_close(priced, desk):
    desk.sml("grade", TOY)
    record = Record(priced.course, TOY)
    standing = record.standings()["ann"]
    standing.result.detail = record.detail(standing)
    shown = visible(record.release, standing, Penalties(priced.course), disclosed=False)
    assert shown.standing.result.detail.lines_due

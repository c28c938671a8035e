import base64
import contextlib
import io
import json

import nbformat
import numpy as np
import pytest
from PIL import Image

from autograder.authoring.notebook import build_solutions, notebook_json, without_solutions
from autograder.course.record import Record
from autograder.grading import figures
from autograder.grading.exercises import open_session
from autograder.grading.intake import read_folder
from autograder.grading.session import Session, Workspace
from autograder.model.attempt import Student
from autograder.model.result import RunCell
from autograder.notebooks.reading import Slot, parse_notebook, release_from_stub
from autograder.notebooks.repair import repair
from autograder.plugins.formgrader import ForMarkers
from autograder.sandbox.launchers import open_launcher
from autograder.sandbox.profile import Limits, Profile
from autograder.sandbox.sketches import SKETCH
from tests.support import TOY, auto_marks
from tests.support.homeworks import each_homework

SETUP = "import numpy as np\nimport matplotlib.pyplot as plt"
EXPERIMENT = """
print("before")
fig, (left, right) = plt.subplots(1, 2, figsize=(2, 1))
values = f(np.arange(1.0, 5.0))
left.plot(values)
values[:] = 0
right.axis("off")
plt.show()
print("after")
"""
SQUARE = "def f(x):\n    return x * x"


@pytest.fixture(scope="module")
def easel():
    with contextlib.closing(open_launcher(Profile(Limits(), ("matplotlib.pyplot",)))) as launcher:
        yield figures.Easel(launcher)


@pytest.fixture(scope="module")
def own_launcher():
    with contextlib.closing(open_launcher(Profile(inert_checks=True))) as launcher:
        yield launcher


def drawn(easel, own, experiment=EXPERIMENT):
    cells = [RunCell("code", SETUP), RunCell("code", own), RunCell("code", experiment)]
    cells[2].undrawn = True
    return figures.run_experiments(cells, {}, Student(("s",)), easel)[2].outputs


def run_in_place(easel, own, experiment=EXPERIMENT):
    """A change of style that shows in no picture makes the cell draw for itself."""
    return drawn(easel, f"plt.rcParams['keymap.quit'] = []\n{own}", experiment)


def pixels(output):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(output.image))))


def test_a_sketch_shows_what_the_cell_itself_would(easel):
    outputs = drawn(easel, SQUARE)
    assert [output.kind for output in outputs] == ["stdout", "display", "stdout"]
    assert outputs == run_in_place(easel, SQUARE)
    assert pixels(outputs[1]).std() > 0


@pytest.mark.parametrize(
    "experiment",
    [
        "plt.plot([0, 1])\nplt.gca().set(xlim=(0.1, 0.7), ylim=(-0.3, 0.3))\nplt.show()",
        "plt.plot([1 + 1e-10 * n for n in range(4)])\nplt.show()",
        "plt.plot(1000.001 + np.arange(4) / 8)\nplt.show()",
        "plt.plot(1 + 1e-10 * np.arange(4))\nplt.show()",
    ],
)
def test_rounding_changes_no_axis(easel, experiment):
    assert drawn(easel, SQUARE, experiment) == run_in_place(easel, SQUARE, experiment)


def test_the_same_values_are_drawn_once_and_others_anew(easel):
    first = drawn(easel, SQUARE)[1]
    assert drawn(easel, "def f(x):\n    return x**2 * (1 + 1e-15)")[1] is first
    assert drawn(easel, "def f(x):\n    return x**2 + 1e-7")[1] is first
    assert drawn(easel, "def f(x):\n    return x**3")[1].image != first.image


def test_a_list_shares_the_picture_of_an_equal_array(easel):
    experiment = "plt.plot(f(np.arange(3.0)))\nplt.show()"
    listed = drawn(easel, "def f(x):\n    return [v * v for v in x.tolist()]", experiment)
    assert listed[0] is drawn(easel, SQUARE, experiment)[0]


def test_colours_taken_from_a_colour_map_share_a_picture_too(easel):
    experiment = """
mixed = np.full((2, 2), 0.5) @ np.array(plt.cm.tab10.colors[:2])
plt.scatter([0, 1], f(np.arange(2.0)), c=mixed)
plt.scatter([1, 0], [0, 1], c=plt.get_cmap("viridis")([0.2, 0.9]) * 0.9)
plt.imshow(np.eye(2), cmap=plt.colormaps["gray"].with_extremes(bad="red"))
plt.contour(np.eye(2), cmap=plt.cm.coolwarm)
plt.show()
"""
    (first,) = drawn(easel, SQUARE, experiment)
    assert drawn(easel, "def f(x):\n    return x**2", experiment)[0] is first
    assert [first] == run_in_place(easel, SQUARE, experiment)


@pytest.mark.slow
@each_homework
def test_every_figure_of_the_course_can_be_drawn_once_for_a_class(own_launcher, homework):
    solutions = build_solutions(homework)
    solved, stub = (
        parse_notebook(notebook_json(n).encode(), Limits())
        for n in (solutions, without_solutions(solutions))
    )
    slots, _ = repair(solved, release_from_stub(homework.name, stub), in_place=False)
    data = {f"data/{n}": held for n, held in read_folder(homework.folder / "data", []).items()}
    with (
        contextlib.closing(Workspace(own_launcher, data)) as workspace,
        contextlib.closing(open_session(workspace, slots, "sketched")) as session,
    ):
        session.run_cells()
    pictures = [o for run in session.runs.values() for o in run.outputs if o.image_type]
    assert {picture.image_type for picture in pictures} == {SKETCH}
    easel = figures.Easel(own_launcher)
    for picture in pictures:
        assert [output.image_type for output in easel.outputs(picture.image)] == ["image/png"]


def test_what_one_student_does_to_matplotlib_reaches_no_other(easel):
    right = "def f(x):\n    return x + 7"
    meddling = "plt.Axes.plot = lambda self, *a: self.set_title('mine')\n"
    drawn(easel, meddling + right)
    assert drawn(easel, right) == run_in_place(easel, right)


@pytest.mark.parametrize(
    "experiment",
    [
        "(line,) = plt.plot([1, 2])\nplt.show()",
        "plt.plot([1, 2])\nprint(plt.gca().get_xlim()[1] + 1)",
        "plt.plot([1, 2], [1, 2, 3])\nprint('not reached')",
        "plt.rc('lines', linewidth=9)\nplt.plot([1])\nplt.show()\nplt.plot([1, 2])\nplt.show()",
    ],
)
def test_a_cell_that_cannot_be_sketched_draws_for_itself(easel, experiment):
    outputs = drawn(easel, SQUARE, experiment)
    assert outputs and outputs == run_in_place(easel, SQUARE, experiment)


@pytest.mark.parametrize(
    "ending, kinds", [("plt.show()", [SKETCH]), ("print(len(plt.gca().lines))", ["", "image/png"])]
)
def test_a_session_that_cannot_sketch_starts_again_and_counts_nothing_twice(easel, ending, kinds):
    sources = [f"{SETUP}\nruns = []", f"runs.append(1)\nplt.plot([1])\n{ending}", "len(runs)"]
    slots = [Slot("code", source) for source in sources]
    with (
        contextlib.closing(Workspace(easel.launcher, {})) as workspace,
        contextlib.closing(
            Session(workspace, slots, [0, 1, 2], sketched=frozenset([1]))
        ) as session,
    ):
        session.run_cells()
    assert [output.image_type for output in session.runs[1].outputs] == kinds
    assert session.runs[2].number == "1.0"


@pytest.mark.parametrize(
    "own",
    [
        "plt.figure(figsize=(1, 1))",
        "def draw(): plt.close()\ndraw()",
        "eval('plt').close()",
        "from matplotlib import pyplot\nassert pyplot is globals()['plt']",
    ],
)
def test_code_that_needs_pyplot_has_it_during_marking(toy, desk, own):
    answers = toy.answers("ann")
    answers["centre"] = answers["centre"].replace("return", "needs_pyplot()\n    return", 1)
    body = "".join(f"\n    {line}" for line in own.splitlines())
    answers["centre"] += f"\n\ndef needs_pyplot():{body}"
    toy.submit("ann", toy.notebook(answers))
    desk.sml("grade", TOY)
    assert auto_marks(toy.course.root)["ann"]["check_centre"] == 1


def autograded(toy, student="ann"):
    return toy.course.path("autograded", TOY, student) / f"{TOY}.ipynb"


def has_run(text):
    return "data: " in text and "has not been run yet" not in text


def test_marks_come_first_and_the_feedback_draws_without_moving_them(toy, desk):
    toy.submit("ann", toy.notebook(toy.answers("ann")))
    desk.sml("grade", TOY)
    before = Record(toy.course, TOY).standings()["ann"]
    assert not has_run(autograded(toy).read_text())
    desk.sml("feedback", TOY)
    assert has_run((toy.course.path("feedback", TOY, "ann") / f"{TOY}.html").read_text())
    assert has_run(autograded(toy).read_text())
    assert Record(toy.course, TOY).standings()["ann"] == before


def test_formgrader_draws_the_submission_that_it_shows(toy, desk):
    for student in ("ann", "bob"):
        toy.submit(student, toy.notebook(toy.answers(student)))
    desk.sml("grade", TOY)
    where = {"submission_id": "1", "assignment_id": TOY, "notebook_id": TOY, "student": "ann"}
    shown, _ = ForMarkers().preprocess(nbformat.read(autograded(toy), 4), where)
    assert has_run(json.dumps(shown))
    assert not has_run(autograded(toy, "bob").read_text())


@pytest.mark.parametrize("option", ["--figures", "--no-sandbox"])
def test_grading_can_draw_too(toy, desk, option):
    toy.submit("ann", toy.notebook(toy.answers("ann")))
    desk.sml("grade", TOY, option)
    assert has_run(autograded(toy).read_text())

from types import SimpleNamespace

import pytest

from autograder.authoring.content import all_homeworks
from autograder.authoring.notebook import build_solutions
from autograder.course.profiles import foresee_imports
from autograder.model.cells import ReleaseCell
from autograder.notebooks.experiments import setup_without_pyplot, spare_experiments
from autograder.notebooks.reading import Slot
from tests.support import TOY

GIVEN = "noise = np.random.default_rng(0)\n\ndef jitter(x):\n    return x + noise.normal()"
EXPERIMENT = """
from scipy.stats import norm
X = np.ones(3)
if check.ready("f"):
    fitted = f(jitter(X))
    plt.plot(fitted)
"""


def is_spare(own, experiment=EXPERIMENT):
    slots = [
        Slot("code", GIVEN, ReleaseCell("code", GIVEN)),
        Slot("code", experiment, ReleaseCell("code", EXPERIMENT)),
        Slot("code", own),
    ]
    spare = spare_experiments(slots, [0, 1, 2])
    assert spare.places <= {1}
    return bool(spare.places) and not spare.share_state


@pytest.mark.parametrize(
    "own",
    [
        "def f(X):\n    fitted = X + 1\n    return [norm for norm in fitted]",
        "def f(model):\n    model.eval()\n    return list(model.modules())",
        "TINY = 1e-9\ndef f(x):\n    return np.linalg.norm(x) + TINY",
        "TINY, SIZES = -(10**-9), (2, 3)\ndef f(x):\n    return x * SIZES[0] + TINY",
        "def f(x):\n    return x\ntrial = np.ones(2)\nprint(f(trial))",
    ],
)
def test_an_unchanged_experiment_is_left_out(own):
    assert is_spare(own)


@pytest.mark.parametrize(
    "own",
    [
        "def f(x):\n    return norm.cdf(x)",
        "import scipy\ndef f(x):\n    return scipy.stats.norm.cdf(x)",
        "def f(x):\n    return x + len(X)",
        "def f(x):\n    return (lambda: fitted)()",
        "def f(x, n=len(X)):\n    return x",
        "class A:\n    X = X",
        "X += 1",
        "def f(x):\n    return globals()['X']",
        "def f(x):\n    return eval('X')",
        "def f(x):\n    return sys.modules['__main__'].X",
        "from __main__ import X as data",
        "def f(x):\n    return jitter(x)",
        "seen = []\ndef f(x):\n    seen.append(x)\n    return seen[0]",
        "def f(x):\n    global last\n    last = x",
        "from helpers import *",
        "%run helpers.py",
        "def f(:",
    ],
)
def test_it_is_run_if_the_students_code_may_need_it(own):
    assert not is_spare(own)


def test_an_edited_experiment_is_run():
    assert not is_spare("", EXPERIMENT + "def f(x):\n    return x")


@pytest.mark.slow
@pytest.mark.parametrize("homework", all_homeworks(), ids=lambda homework: homework.name)
def test_the_solutions_need_no_experiment(homework):
    slots = []
    for cell in build_solutions(homework)["cells"]:
        source = "".join(cell["source"])
        released = ReleaseCell("code", source, metadata=cell["metadata"])
        if cell["cell_type"] == "code" and released.role not in ("check", "show"):
            released.source = "" if released.role == "exercise" else source
            slots.append(Slot("code", source, released))
    guarded = {place for place, slot in enumerate(slots) if "check.ready(" in slot.source}
    assert guarded and spare_experiments(slots, list(range(len(slots)))).places == guarded


@pytest.mark.parametrize(
    "own, is_left_out",
    [
        ("import math\nfrom scipy import linalg\nfrom autograder.runtime import callables", True),
        ("def f(x):\n    plt.plot(x)", False),
        ("import pandas", False),
        ("globals()['plt']", False),
        ("%matplotlib inline", False),
    ],
)
def test_pyplot_is_left_out_only_if_no_cell_could_miss_it(own, is_left_out):
    setup = "import matplotlib.pyplot as plt\nimport numpy as np"
    released = ReleaseCell("code", setup, metadata={"sml": {"role": "setup"}})
    sources = setup_without_pyplot([Slot("code", setup, released), Slot("code", own)], [0, 1])
    assert sources == ({0: "\nimport numpy as np"} if is_left_out else {})


def test_scipy_is_foreseen_from_imports_and_not_from_prose(toy):
    cells = {
        "centre": "from scipy.linalg import solve\nimport scipy.special",
        "written_why": "scipy.stats",
    }
    toy.submit("ann", toy.notebook(cells))
    expected = []
    foresee_imports(SimpleNamespace(expect=expected.append), toy.course, TOY, None)
    assert expected == ["scipy.linalg\nscipy.special"]

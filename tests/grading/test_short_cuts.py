"""The examiner's short cuts change no mark and no feedback."""

import ast
import contextlib
import dataclasses
import dis
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from IPython.core.inputtransformer2 import TransformerManager

from autograder.authoring import Mistake
from autograder.authoring.content import Homework
from autograder.grading.screening import Screen
from autograder.grading.session import Session, Workspace
from autograder.grading.verdicts import verdict_from
from autograder.notebooks.reading import Slot
from autograder.runtime import codec
from autograder.runtime.callables.games import Nim
from autograder.runtime.calling import CHANGED, invoke
from autograder.runtime.cases import Case
from autograder.runtime.cells import nodes_in, parse
from autograder.runtime.comparisons import Close
from autograder.runtime.comparisons.base import raised_by
from autograder.runtime.faults.widening import may_lack_precision, widen
from autograder.runtime.reach import _globals_read, _with_inner
from autograder.sandbox.shell import _Transformer
from tests.support import ROOT, TOY

pytestmark = pytest.mark.xdist_group("examine")

RIGHT_CENTRE = "def centre(X): return X - X.mean(0)"
WRONG_CENTRE = "def centre(X): return X"
WAITS_FOR_CENTRE = """def scatter(X):
    while abs(centre(X).mean()) > 1e-9:
        pass
    return {sign}centre(X).T @ centre(X)"""


@pytest.fixture(scope="module")
def public():
    return Homework(ROOT / "tests/support" / TOY).exercises["centre"].suite(0)


def test_a_screen_is_short_and_shows_every_known_mistake(public):
    screen = Screen(public)
    assert len(screen.indices) <= 3
    for index in range(len(public.mistakes)):
        answers = [codec.dumps(case.mistaken[index]).encode() for case in screen.suite.cases]
        assert not verdict_from(screen.suite, answers).right


def test_mistakes_with_no_outputs_need_no_case(public):
    cases = [dataclasses.replace(case, mistaken=[]) for case in public.cases[:1]]
    assert Screen(dataclasses.replace(public, cases=cases)).indices == [0]


def test_a_very_large_case_stays_out_of_the_screen_and_still_names_its_mistake():
    exercise = Homework(ROOT / "tests/support" / TOY).exercises["centre"]

    def matrices(rng):
        yield from exercise.inputs(rng)
        yield {"X": rng.normal(size=(900, 7)) + 1}

    late = Mistake("the first rows", lambda X: X - X[:100].mean(0), "Use every row.")
    suite = dataclasses.replace(exercise, inputs=matrices, mistakes=[late]).suite(0)
    assert len(suite.cases) - 1 not in Screen(suite).indices
    answers = [codec.dumps(case.mistaken[0]).encode() for case in suite.cases]
    assert verdict_from(suite, answers).mistake[0] == "the first rows"


def test_a_function_wrong_with_either_helper_keeps_what_it_earns_with_its_own(examine):
    public = Homework(ROOT / "tests/support" / TOY).exercises["scatter"].suite(0)
    # It makes up for its own helper, but not in the public cases or the one with 30 rows.
    corners = [float(case.arguments["X"][0, 0]) for case in public.cases]
    source = f"""def scatter(X):
    C = centre(X) - X.mean(0) * (len(X) < 30 and X[0, 0] not in {corners})
    return C.T @ C + (X[0, 0] in {corners})"""
    result = examine(options={"credit": "cases"}, centre=WRONG_CENTRE, scatter=source)
    free = result.graded["scatter"].free
    assert result.scatter.fraction == pytest.approx((9 - free) / (10 - free))


def test_a_function_whose_helper_is_missing_is_marked_with_the_solutions(examine):
    judged = examine(centre="").scatter
    assert judged.fraction == 1 and "Marked with a working `centre`" in judged.message.text


def test_a_fault_beyond_the_screen_gets_its_example_and_its_line(examine):
    source = "def centre(X):\n    if len(X) == 20:\n        X = -X\n    return X - X.mean(0)"
    judged = examine(centre=source).centre
    assert "9 of 10 cases pass" in judged.message.text
    assert "Smallest failing case: X (20, 6)" in judged.message.text
    assert set(judged.finding.lines) <= {2, 3} and judged.finding.lines


def test_the_late_public_cases_run_in_a_child_that_saw_no_graded_one(examine):
    spy = """seen = []
def centre(X):
    seen.append(float(X[0, 0])); print(seen[-1], file=open('kept', 'a'))
    if len(X) == 4:
        raise ValueError(seen[:4], open('kept').read()[:80])
    return X - X.mean(0)"""
    result = examine(options={"credit": "cases"}, centre=spy)
    shown = np.array(re.findall(r"-?\d\.\d{9,}", result.centre.message.text), float)
    graded = [case.arguments["X"][0, 0] for case in result.graded["centre"].cases]
    assert len(shown) == 4 and np.abs(shown[:, None] - graded).min() > 1e-8


def test_a_loop_that_a_wrong_helper_keeps_going_is_not_waited_for(examine):
    result = examine(centre=WRONG_CENTRE, scatter=WAITS_FOR_CENTRE.format(sign=""))
    assert (result.scatter.fraction, result.notes) == (1, "")
    assert "Marked with a working `centre`" in result.scatter.message.text


def test_it_gets_its_whole_time_if_the_solution_does_not_settle_it(examine):
    result = examine(centre=WRONG_CENTRE, scatter=WAITS_FOR_CENTRE.format(sign="-"))
    assert 0.5 < result.scatter.fraction < 1 and result.scatter.finding.lines == [4]
    assert "time limit of 0.3 seconds" in result.notes


def test_a_slow_function_that_is_right_only_with_its_own_helper_keeps_its_marks(examine):
    slow = """import time
def scatter(X):
    time.sleep(0.17 * (len(X) == 3))
    C = centre(X) - X.mean(0)
    return C.T @ C"""
    result = examine(centre=WRONG_CENTRE, scatter=slow)
    assert (result.scatter.fraction, result.notes) == (1, "")
    assert "working" not in result.scatter.message.text


def test_a_right_helper_that_gives_lists_costs_its_caller_nothing(examine):
    lists = "def centre(X): return (X - X.mean(0)).tolist()"
    result = examine(centre=lists)
    assert (result.centre.fraction, result.scatter.fraction) == (1, 1)
    assert "cannot use a list" in result.scatter.message.text
    own_slip = "def scatter(X):\n    C = np.array(centre(X))\n    return -C.T @ C"
    judged = examine(centre=lists, scatter=own_slip).scatter
    assert judged.finding.lines == [3] and "Smallest failing case" in judged.message.text


def test_a_kept_verdict_is_not_changed_by_its_user(public):
    answers = [codec.dumps(case.mistaken[0]).encode() for case in public.cases]
    verdict_from(public, answers).failed_helpers = ["another"]
    again = verdict_from(public, answers)
    assert again.mistake[0] == "one overall mean" and not again.failed_helpers
    assert verdict_from(public, [b"[1", *answers[1:]]).failure.kind == "raised"


numbers = st.sampled_from(
    [
        0.0,
        1.0,
        1 + 1e-7,
        1 + 1e-5,
        1e-10,
        -1.0,
        np.inf,
        -np.inf,
        np.nan,
        0,
        1,
        10**7,
        10**7 + 1,
        True,
        False,
    ]
)
forms = st.sampled_from(
    [
        lambda x: x,
        np.array,
        np.atleast_1d,
        np.atleast_2d,
        lambda x: np.full(2, x),
        lambda x: np.full(0, x),
    ]
)


@given(numbers, numbers, forms, forms, st.sampled_from([0.0, 1e-9]))
@settings(max_examples=1500, derandomize=True)
def test_the_quick_comparison_agrees_with_the_full_one(yours, expected, form, wanted, atol):
    close, pair = Close(atol=atol), (form(yours), wanted(expected))
    with np.errstate(all="ignore"):
        full = raised_by(close._require_in_full, *pair, {})
    quick = close.difference(*pair, {})
    assert (quick and quick.message) == (full and full.message)


def test_a_difference_in_a_tuple_is_explained_when_it_is_read():
    close, expected = Close(), (np.ones(2), 2.0)
    assert "another order" in close.difference(expected[::-1], expected, {}).message
    wrong = close.difference((np.array([1.0, 3.0]), 2.0), expected, {})
    assert wrong.message.startswith("In ") and wrong.wrong.tolist() == [False, True]


def test_an_argument_beside_a_record_is_still_watched_for_changes():
    request = Case({"game": Nim(2), "tree": {(): 1}}, 2, [], []).request
    changes = [
        lambda tree: None,
        lambda tree: tree.clear(),
        lambda tree: tree.update(f=lambda: request),
    ]
    outcomes = [
        invoke({"f": lambda game, tree, c=c: c(tree)}, "f", request, (), True) for c in changes
    ]
    assert outcomes == ["null", CHANGED, CHANGED]


@pytest.mark.parametrize(
    "cell",
    [
        *("x = 5 % 2\ny = x != 1", "%time 1", "if 1:\n    !ls", "a = !ls", "a = \\\n  %pwd"),
        *("len?", "?len", "x = 1\n/print 1", ",print a", ";print a", '"""\n%d\n"""', "a=%pwd"),
        "x = 1\r%pwd",
    ],
)
def test_a_cell_is_read_as_ipython_reads_it(cell):
    assert _Transformer().transform_cell(cell) == TransformerManager().transform_cell(cell)


@pytest.mark.parametrize("text", ["1e-9", "1.E-7", "0.000001", ".000_001", "np.float32", "'<f4'"])
def test_whatever_can_be_widened_is_looked_at(text):
    assert widen(parse(f"y = x + {text}")) and may_lack_precision(text)


def test_nodes_come_in_the_order_of_the_standard_walk():
    tree = parse((ROOT / "autograder/runtime/codec.py").read_text("utf-8"))
    assert nodes_in(tree) == list(ast.walk(tree))


def test_running_the_cells_again_uses_none_of_the_students_time(examine):
    spent = []

    def restart_twice(session):
        for _ in range(2):
            session.run_cells()
            spent.append(session.time_spent())
            session.restart()
            spent.append(session.time_spent())

    examine(restart_twice, extremes="import time; time.sleep(0.22)")
    assert spent[0] > 0 and spent[2] > 0 and spent[1] == spent[3] == 0


def test_a_forgotten_argument_is_found(examine):
    source = "def scatter(X):\n    C = X - X.sum(0) / len(X)\n    return product(C)"
    helper = "def product(first, second): return first.T @ second"
    judged = examine(centre=f"{RIGHT_CENTRE}\n{helper}", scatter=source).scatter
    assert judged.finding.lines == [3] and "lacks an argument" in judged.finding.cause


def test_the_globals_of_a_function_are_those_that_the_disassembler_finds():
    many = " + ".join(f"name{number}.part{number}" for number in range(700))
    sources = [f"def f(): return {many}\nclass C: x = {many}"]
    sources += [path.read_text("utf-8") for path in (ROOT / "reference").glob("*.py")]
    for source in sources:
        code = compile(source, "cell", "exec")
        steps = [step for inner in _with_inner(code) for step in dis.get_instructions(inner)]
        loads = {s.argval for s in steps if s.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
        assert _globals_read(code) == loads


@pytest.mark.parametrize(
    "cell",
    [
        "def f(x=print('once')):\n    return 1 / 0",
        "def f(x=print('once'), y=missing):\n    return 1",
        "import math\nfrom os import path as p\n\n# note\ndef f(\n    x=1\n):\n    return math.sqrt(-x)\n",
        "def f():\n    x = %precision 3\n    raise KeyError(x)",
        "def f():\n    return g(\n",
        "\n\ndef f():\n    return [][0]",
        "import no_such_module\ndef f():\n    return {}[1]",
        "from __future__ import annotations\ndef f(x: missing = 1):\n    return x()",
        '# yours\nf = r"""\n\\frac{1}{2} "a" ?\n%x\n"""\n',
        'f = """a"""\nprint("""b""")',
        "def f(): return 1 is 1",
        "import math  # for sqrt\ndef f():\n    return math.sqrt(-1)",
        '# Your id\nf = "s001"',
        "f = 'a'; 'shown'",
        "import sys\nf = open_checks = print\nf('once')\ncheck = open_checks('hw')",
        "import sys\nprint('once')\ncheck = open_checks('hw')",
    ],
)
def test_a_cell_of_definitions_runs_as_ipython_would_run_it(hasty_launcher, cell):
    def outputs(*sources):
        slots = [Slot("code", source) for source in sources]
        with (
            contextlib.closing(Workspace(hasty_launcher, {})) as workspace,
            contextlib.closing(Session(workspace, slots, list(range(len(slots))))) as session,
        ):
            session.run_cells()
        return re.sub(r"-[0-9a-f]{12}>", "", repr(list(session.runs.values())[1:]))

    # IPython alone can apply a transformer, even one that changes nothing.
    slow = "import ast; get_ipython().ast_transformers.append(ast.NodeTransformer())"
    later = "f() if callable(f) else f", "def g(x: missing): pass", "len(In)"
    assert outputs("pass", cell, *later) == outputs(slow, cell, *later)

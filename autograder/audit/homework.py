"""The whole audit of one homework."""

import contextlib
import functools
import secrets
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from autograder.audit.definitions import audit_definitions
from autograder.audit.exercises import audit_exercise
from autograder.audit.notebooks import RunNotebooks
from autograder.audit.questions import audit_question, raw_latex
from autograder.audit.release import Withheld, audit_release, audit_statements, withheld
from autograder.audit.scores import audit_scored
from autograder.authoring.content import Homework, derive_seed
from autograder.authoring.exercise import PUBLIC_SEED
from autograder.authoring.freeze import checks_zip
from autograder.authoring.graded import graded_suite
from autograder.authoring.notebook import (
    Notebook,
    build_solutions,
    notebook_json,
    without_solutions,
)
from autograder.authoring.scored import ScoredExercise
from autograder.files import Files
from autograder.markup import to_html
from autograder.runtime.cases import Suite
from autograder.runtime.checker import VARIANTS
from autograder.runtime.frozen import zip_name
from autograder.sandbox.launchers import Launcher, open_launcher
from autograder.sandbox.profile import Profile

_CONCEPT_SEEDS = 3


def audit_homework(
    homework: Homework,
    seeds: int,
    question_seeds: int,
    secret: str = "",
    released: Files | None = None,
) -> Iterator[str]:
    """Run the whole audit in this process, and yield its faults."""
    with contextlib.closing(audit_launcher()) as launcher:
        for step in audit_steps(homework, launcher, seeds, question_seeds, secret, released):
            yield from step()


def audit_launcher() -> Launcher:
    """Return what runs the instructor's own notebooks, ready for forks of this process to use."""
    launcher = open_launcher(Profile(confined=False, inert_checks=True))
    launcher.guards()
    return launcher


def audit_steps(
    homework: Homework,
    launcher: Launcher,
    seeds: int,
    question_seeds: int,
    secret: str = "",
    released: Files | None = None,
) -> list[Callable[[], list[str]]]:
    """Return the audit as steps that can run side by side. Each returns the faults that it finds.

    In a course, the audit also covers its own graded cases, and the `released` folder.
    """

    def faults_of(audit: Callable[..., Iterator[str]], *arguments: object) -> list[str]:
        with homework.locating_errors():
            return list(audit(homework, *arguments))

    with homework.locating_errors():
        names = list(homework.questions | homework.concepts)
    handout = _Handout(homework, secret, released)
    return [
        functools.partial(faults_of, _audit_notebook, launcher, seeds, handout),
        *(
            functools.partial(faults_of, _audit_question, name, question_seeds, handout)
            for name in names
        ),
    ]


@dataclass
class _Handout:
    """What students get: the `released` files, or else what a first release would hold."""

    homework: Homework
    secret: str
    released: Files | None

    @functools.cached_property
    def seeds(self) -> Sequence[int]:
        """Those of its variants. Outside a course any will do, so they are the audit's own."""
        if not self.secret:
            return range(VARIANTS)
        return [derive_seed(self.secret, "variant", index) for index in range(VARIANTS)]

    @functools.cached_property
    def withheld(self) -> Withheld:
        return withheld(self.homework, self.secret, self.seeds[0])


def _audit_notebook(
    homework: Homework, launcher: Launcher, seeds: int, handout: _Handout
) -> Iterator[str]:
    """These share a step, and so a process, since both need the public cases."""
    solutions = build_solutions(homework, handout.secret)
    yield from _audit_code(homework, solutions, launcher, seeds, handout.secret)
    yield from _audit_handout(homework, solutions, handout)


def _audit_code(
    homework: Homework, solutions: Notebook, launcher: Launcher, seeds: int, secret: str
) -> Iterator[str]:
    yield from audit_definitions(homework)
    failed: set[str] = set()
    with RunNotebooks(homework, solutions, launcher) as notebooks:
        yield from notebooks.audit_cells()
        for seed in [*range(seeds), *([derive_seed(secret, "cases")] if secret else [])]:
            label = f"seed {seed}" if seed < seeds else "the graded cases"
            suites = {
                name: _suite(homework, name, seed)
                if seed < seeds
                else graded_suite(homework, name, secret)
                for name in homework.exercises
                if name not in failed
            }
            for name, suite in suites.items():
                faults = list(audit_exercise(suite, homework.other_solutions(name)))
                if isinstance(exercise := homework.exercises[name], ScoredExercise):
                    faults += audit_scored(exercise, suite, seed)
                for fault in faults:
                    failed.add(name)
                    yield f"{name}, {label}: {fault}"
            for fault in notebooks.audit_marks(suites):
                failed.add(fault.split()[0])
                yield f"{label}: {fault}"


def _suite(homework: Homework, name: str, seed: int) -> Suite:
    exercise = homework.exercises[name]
    return exercise.public_suite if seed == PUBLIC_SEED else exercise.suite(seed)


def _audit_question(homework: Homework, name: str, seeds: int, handout: _Handout) -> Iterator[str]:
    question = (homework.questions | homework.concepts)[name]
    homes = {d.name: homework.home_of(d.words[0]) for d in homework.directives("hand")}
    count = _CONCEPT_SEEDS if question.kind == "concept" else seeds
    working = getattr(homes.get(name, homework).module("other_workings"), name, None)
    draw = functools.cache(question.variant)
    variants = list(map(draw, range(count)))
    for fault in audit_question(question, variants, name in homework.hand, working):
        yield f"{name}: {fault}"
    if name in homework.hand and not handout.released:
        for fault in audit_statements(question, list(map(draw, handout.seeds)), handout.withheld):
            yield f"{name}: {fault}"


def _audit_handout(homework: Homework, solutions: Notebook, handout: _Handout) -> Iterator[str]:
    for cell in solutions["cells"]:
        if cell["cell_type"] == "markdown":
            yield from (f"notebook.md: {fault}" for fault in raw_latex(to_html(cell["source"])))

    secret, released = handout.secret, handout.released
    if not released:
        # Each question's own step searches its statements.
        secret, stub = secret or secrets.token_hex(16), without_solutions(solutions)
        released = {
            "stub.ipynb": notebook_json(stub).encode(),
            zip_name(homework.name): checks_zip(homework, stub, {}),
        }
    yield from audit_release(homework, released, secret)

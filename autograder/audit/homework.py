"""The whole audit of one homework."""

from collections.abc import Iterator

from autograder.audit.exercises import audit_exercise
from autograder.audit.questions import audit_question, raw_latex
from autograder.authoring.content import Homework
from autograder.authoring.notebook import Notebook, build_solutions
from autograder.authoring.sources import import_lines
from autograder.markup import to_html
from autograder.runtime.calling import Namespace

_CONCEPT_SEEDS = 3


def audit_homework(homework: Homework, seeds: int, question_seeds: int) -> Iterator[str]:
    solutions = build_solutions(homework)
    right = {"the solution": _solved(solutions)}
    others = homework.module("other_solutions")
    for name, exercise in homework.exercises.items():
        styles = right | ({"other_solutions.py": vars(others)} if hasattr(others, name) else {})
        for seed in range(seeds):
            if faults := list(audit_exercise(exercise, exercise.suite(seed), styles)):
                yield from (f"{name}, seed {seed}: {fault}" for fault in faults)
                break
    for name, question in (homework.questions | homework.concepts).items():
        count = question_seeds if question.kind == "hand" else _CONCEPT_SEEDS
        yield from (f"{name}: {f}" for f in audit_question(question, count, name in homework.hand))
    for cell in solutions["cells"]:
        if cell["cell_type"] == "markdown":
            yield from (f"notebook.md: {fault}" for fault in raw_latex(to_html(cell["source"])))


def _solved(solutions: Notebook) -> Namespace:
    namespace: Namespace = {}
    for cell in solutions["cells"]:
        if cell["cell_type"] == "code":
            defines = cell["metadata"].get("sml", {}).get("role") in ("given", "exercise")
            exec(cell["source"] if defines else "\n".join(import_lines(cell["source"])), namespace)
    return namespace

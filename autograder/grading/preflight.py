"""Grading the instructor's own solution first, so that a broken set-up writes no marks."""

from collections.abc import Iterator

from autograder.errors import UserError
from autograder.grading.submission import GradedNotebook, Plan
from autograder.grading.tests_in_place import gives_verdict, score_test

_ADVICE = {
    "ModuleNotFoundError": "Install the package beside sml-course",
    "ImportError": "Install the package beside sml-course",
    "PermissionError": "The sandbox denies this: see `[sandbox]` in docs/security.md",
    "URLError": "The sandbox has no network: put the file in the assignment's folder",
    "ConnectionError": "The sandbox has no network: put the file in the assignment's folder",
    "FileNotFoundError": "Only the assignment's own folder is there: see `[sandbox]` in docs/security.md",
    "MemoryError": "Raise `memory_mb` under `[limits]` in course.toml",
    "Stopped": "Raise the limit under `[limits]` in course.toml",
}


def learn_from_solution(plan: Plan, solved: dict[str, GradedNotebook]) -> Iterator[str]:
    """Note which tests end in a verdict, and yield a warning for each that the solution fails.

    Raises if the failure is the set-up's fault. A plain course may simply ship no solutions.
    """
    for name, graded in solved.items():
        cause = None
        for position, slot in enumerate(graded.slots):
            run, cell = graded.runs.get(position), slot.release
            if run and run.error and cause is None:
                text = "".join(output.text for output in run.outputs if output.kind == "error")
                denied = "Permission denied" in text or "Operation not permitted" in text
                if advice := _ADVICE.get("PermissionError" if denied else run.error):
                    cause = f"{text.strip().splitlines()[-1][:200].rstrip('.')}. {advice}"
            if not (cell and cell.is_test and cell.points):
                continue
            if plan.checks is None:
                verdict = run is not None and gives_verdict(run, cell.points)
                plan.verdicts.update([(name, cell.grade_id)] * verdict)
                score = score_test(run, cell.points, verdict, plan.ignored_stderr)
            else:
                score = graded.record.findings[cell.grade_id].score or 0.0
            if score < cell.points * (1 - 1e-6):
                failure = f"the instructor's own solution fails {cell.grade_id} in {name}.ipynb"
                if plan.checks:
                    cause = (
                        cause
                        or " ".join(slot.outputs[0]["data"]["text/plain"].split())
                        + f" If the content has changed, run `sml release {name}`"
                    )
                if cause:
                    raise UserError(f"no marks were written, because {failure}: {cause}")
                yield failure

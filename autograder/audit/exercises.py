"""An exercise is sharp (it catches and names each known mistake) and fair (other methods pass)."""

from collections.abc import Iterator

from autograder.authoring import Exercise
from autograder.runtime.calling import Namespace
from autograder.runtime.cases import Failure, Suite
from autograder.runtime.display import describe
from autograder.runtime.judge import judge, local_call

MIN_CASES = 8
MIN_MISTAKES = 2


def audit_exercise(exercise: Exercise, suite: Suite, right: dict[str, Namespace]) -> Iterator[str]:
    """Audit one seed's cases. `right` holds named sets of solutions that must get full marks."""
    if len(suite.cases) < MIN_CASES:
        yield f"it has {len(suite.cases)} cases, fewer than {MIN_CASES}"
    if len(exercise.mistakes) < MIN_MISTAKES:
        yield f"it has fewer than {MIN_MISTAKES} known mistakes"
    for label, namespace in right.items():
        verdict = judge(suite, local_call(namespace))
        if not verdict.right:
            yield f"{label} loses marks: {describe(verdict).text}"
    for index, mistake in enumerate(suite.mistakes):
        outcomes = [case.mistaken[index] for case in suite.cases]
        verdict = judge(suite, lambda _, outcomes=outcomes: outcomes)  # type: ignore[misc]
        if all(isinstance(outcome, Failure) for outcome in outcomes):
            yield f"the mistake '{mistake[0]}' raises {outcomes[0].message} on every case"
        elif verdict.right:
            yield f"the mistake '{mistake[0]}' gets full marks"
        elif verdict.mistake != mistake:
            found = f"'{verdict.mistake[0]}'" if verdict.mistake else "nothing"
            yield f"the mistake '{mistake[0]}' is diagnosed as {found}"

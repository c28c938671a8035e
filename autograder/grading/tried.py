"""A function with the evidence on it, and what that tells its author and the staff."""

import dataclasses
import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.grading.calls import RemoteFunction, is_stop
from autograder.runtime.cases import Failure
from autograder.runtime.display import Message, describe
from autograder.runtime.faults.diagnosis import Diagnosis, Evidence
from autograder.runtime.judge import Verdict


@dataclass
class Tried:
    """Unless it is `shown`, the evidence lacks some of the public cases, or what watching finds.

    It is `exemplified` if it has the smallest failing one all the same.
    With `for_lists`, a helper was replaced because of the form of its results alone.
    If it is `deferred`, its verdict is that of the public cases until a graded one is needed.
    """

    function: RemoteFunction
    evidence: Evidence
    shown: bool = False
    exemplified: bool = False
    for_lists: bool = False
    deferred: bool = False

    @property
    def verdict(self) -> Verdict:
        return self.evidence.verdict


def lacks_arrays(tried: Tried) -> bool:
    def lacks(yours: Any, expected: Any) -> bool:
        if isinstance(expected, tuple | list) and isinstance(yours, tuple | list):
            return any(map(lacks, yours, expected))
        return isinstance(expected, np.ndarray) and isinstance(yours, tuple | list)

    verdict, cases = tried.verdict, tried.evidence.suite.cases
    return verdict.right and lacks(verdict.outcomes[-1], cases[-1].accepted[0])


def feedback_on(tried: Tried, diagnosis: Diagnosis, reason: str) -> Message:
    """Count the graded cases, but show a public one, and none once a solution has been seen."""
    verdict, example, before = tried.verdict, tried.evidence.example, []
    shown = dataclasses.replace(verdict, case=example.case, difference=example.difference)
    shown.failure = next(filter(is_stop, verdict.outcomes), verdict.failure)
    if tried.function.solved:
        helpers = " and ".join(f"`{helper}`" for helper in tried.function.solved)
        why = (
            "since this function cannot use a list where the docstring asks for an array"
            if tried.for_lists
            else "so that one mistake counts once"
        )
        before = [f"Marked with a working {helpers} in place of yours, {why}."]
        shown.case = None
    elif example.right and not verdict.right:
        before = [
            "It passes the notebook's own cases but not the graded ones, which have other values."
        ]
    if verdict.right:
        shown.case = None
    return describe(shown, diagnosis, before=before, after=[reason] if reason else [])


def signature_of(tried: Tried) -> str:
    """Return what is the same for students whose own code gives the same wrong values."""
    verdict = tried.verdict
    values = [outcome for outcome in verdict.outcomes if not isinstance(outcome, Failure)]
    if verdict.right or verdict.failed_helpers or tried.function.solved or not values:
        return ""
    return hashlib.sha256(repr(_rounded(values)).encode()).hexdigest()[:12]


def _rounded(value: Any) -> Any:
    """Keep about five digits, so that the same wrong method gives the same signature."""
    if isinstance(value, list | tuple):
        return [_rounded(item) for item in value[:100]]
    if isinstance(value, np.ndarray | int | float):
        return [f"{x:z.4e}" for x in np.asarray(value).real.flat[:50].astype(float)]
    return sorted(map(repr, value)) if isinstance(value, set) else repr(value)[:200]

"""Judging a notebook's functions from outside its process."""

import dataclasses
import functools
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal

from autograder.grading.calls import (
    MAX_STOPS_AN_EXERCISE,
    RemoteFunction,
    definitions_in,
    is_stop,
    never_returns,
)
from autograder.grading.screening import Screen, all_answers
from autograder.grading.session import Session, Workspace
from autograder.grading.tried import Tried, feedback_on, lacks_arrays, signature_of
from autograder.grading.verdicts import Answer, verdict_from
from autograder.model.result import ItemResult
from autograder.notebooks.experiments import setup_without_pyplot, spare_experiments
from autograder.notebooks.reading import Slot
from autograder.runtime.calling import TODO
from autograder.runtime.cases import Suite
from autograder.runtime.cells import imported_names
from autograder.runtime.credit import Credit, authors_share, credit, deserves_a_look
from autograder.runtime.credit_rule import CreditRule
from autograder.runtime.display import Message
from autograder.runtime.faults.diagnosis import Diagnosis, Evidence, diagnose, known_mistake
from autograder.runtime.subject import verdict_on

_NO_MODULE = "ModuleNotFoundError"
# Giving up on a call means running the cells again, which only pays if they are this quick.
_QUICK_SECONDS = 1.0
_WAITING = "A person will decide its mark."


@dataclass
class Checks:
    """A homework's checks as data. Feedback takes its examples from the `public` cases only.

    `solutions[name]` is the source that defines that exercise, given all those before it.
    """

    suites: dict[str, Suite]
    hand: list[str]
    public: dict[str, Suite] = field(default_factory=dict)
    solutions: dict[str, str] = field(default_factory=dict)
    credit: CreditRule = "evidence"

    @functools.cached_property
    def screens(self) -> dict[str, Screen]:
        return {name: Screen(suite) for name, suite in self.public.items()}


@dataclass
class Judged:
    """One exercise. `hold`, if not empty, says why a person must decide the mark.

    With `line_due`, the message names a known mistake, whose line has not been looked for.
    """

    fraction: float
    message: Message
    finding: ItemResult
    hold: str = ""
    line_due: bool = False


def is_run(kind: str, role: str, untouched: bool) -> bool:
    """Every code cell is run but the checks, and the stubs, which could only undo an answer."""
    stub = role in ("exercise", "hand", "id") and untouched
    return kind == "code" and role not in ("check", "show") and not stub


def open_session(
    workspace: Workspace,
    slots: list[Slot],
    figures: Literal["drawn", "sketched", "later"] = "drawn",
) -> Session:
    """Unless their `figures` are to be drawn, the experiments that no mark needs are flagged.

    For "later" those are left out, or else only sketched.
    """
    snapshots, chosen = {}, []
    for position, slot in enumerate(slots):
        role = slot.release.role if slot.release else ""
        if role in ("check", "show"):
            snapshots[position] = slot.grade_id
        elif is_run(slot.kind, role, slot.untouched):
            chosen.append(position)
    if figures == "drawn":
        return Session(workspace, slots, chosen, snapshots)
    spare = spare_experiments(slots, chosen)
    for position in spare.places:
        slots[position].undrawn = True
    if spare.share_state or figures == "sketched":
        once = frozenset() if spare.share_state else spare.places
        return Session(workspace, slots, chosen, snapshots, sketched=spare.places, once=once)
    chosen = [position for position in chosen if position not in spare.places]
    return Session(workspace, slots, chosen, snapshots, sources=setup_without_pyplot(slots, chosen))


def _labels(name: str) -> tuple[str, str]:
    """Return the snapshots at which a function may be judged."""
    return f"check_{name}", "end"


class Examiner:
    """Judges in three rounds, so that nothing private can come back in a message.

    First come the public cases, whose values and errors may be shown. Then come the graded cases,
    and last the solutions, each after its own exercise is settled. Nothing that the child writes
    in those two rounds is ever shown.

    The first round is short for a function that passes its screen, and for one that leans on a
    wrong helper or on one that gives lists for arrays. If feedback turns out to need more of it,
    that is done in a new child. One that fails in public with a wrong helper gets the graded cases
    with that helper only if it fails with the solution's too.

    With `lines_later`, the code is not searched or watched where that could not move the mark.
    """

    def __init__(
        self, session: Session, slots: list[Slot], checks: Checks, lines_later: bool = False
    ) -> None:
        self.session, self.slots, self.checks = session, slots, checks
        self._lines_later = lines_later
        self._definitions = definitions_in(slots)
        self._wanted: Collection[str] = checks.suites
        self._unlike: list[str] = []  # The exercises that are right, but give lists for arrays.

    def judge_all(self) -> dict[str, Judged]:
        return self._judge(list(self.checks.suites))

    def judge_only(self, names: Collection[str]) -> dict[str, Judged]:
        """Judge some exercises as `judge_all` would, which needs the verdicts on their helpers."""
        self._wanted, needed = names, set(names)
        for name in reversed(self.checks.suites):
            for label in _labels(name) if name in needed else ():
                (function := self._function(name, label)).look()
                needed.update(function.view.uses)
                if not function.view.rebound:
                    break
        return self._judge([name for name in self.checks.suites if name in needed])

    def _judge(self, names: list[str]) -> dict[str, Judged]:
        public: dict[str, list[Tried]] = {}
        for name in names:
            suspects = [n for n, views in public.items() if not any(v.verdict.right for v in views)]
            public[name] = self._try_public(name, suspects)
            self._unlike += [name] if lacks_arrays(public[name][0]) else []
        graded: dict[str, Tried] = {}
        failed: list[str] = []
        for name, views in public.items():
            views[0].deferred = self._leans_on(failed, views)
            graded[name] = tried = views[0] if views[0].deferred else self._try_graded(views)
            if tried.verdict.attempted and not tried.verdict.right:
                tried.verdict.failed_helpers = [n for n in failed if n in tried.function.view.uses]
            failed += [] if tried.verdict.right else [name]
        self._unlike = [name for name, tried in graded.items() if lacks_arrays(tried)]
        unexcused = (t for t in graded.values() if not self._unlike_helpers(t.function))
        if unexplained := list(filter(self._lacks_evidence, unexcused)):
            self.session.restart()
            for tried in unexplained:
                self._complete(tried)
        return {name: self._settle(graded[name]) for name in names if name in self._wanted}

    def _function(self, name: str, label: str, solved: Sequence[str] = ()) -> RemoteFunction:
        names = list(self.checks.solutions)
        count = max(map(names.index, solved)) + 1 if solved else 0
        source = "\n".join(self.checks.solutions[other] for other in names[:count])
        return RemoteFunction(
            self.session, self.slots, self._definitions, name, label, solved, source
        )

    def _try_public(self, name: str, suspects: list[str] | None) -> list[Tried]:
        """Try the function as its check cell saw it and, if it changed later, as it ended.

        `suspects` are the earlier exercises that seem wrong. With None, no short cut is taken.
        """
        views = []
        for label in _labels(name):
            views.append(self._screened(function := self._function(name, label), suspects))
            if not function.view.rebound:
                break
        return views

    def _screened(self, function: RemoteFunction, suspects: list[str] | None) -> Tried:
        if suspects is None or not (screen := self.checks.screens.get(function.name)):
            return Tried(function, self._public_evidence(function, {}), shown=True)
        if suspects and self.checks.solutions and self.session.time_of_cells < _QUICK_SECONDS:
            function.look()
            # A wrong helper can keep a right loop from ending, and the solution's may settle it.
            function.hasty = any(suspect in function.view.uses for suspect in suspects)
        answers = function.call(screen.suite, most_stops=1)
        example, suite = verdict_from(screen.suite, answers), self.checks.suites[function.name]
        if example.right or function.put_off or function.name not in self._wanted:
            return Tried(function, Evidence(screen.suite, example, suite, example))
        known = dict(zip(screen.indices, answers, strict=True))
        priced = self._lines_later and example.mistake and example.mistake[0] in suite.shares
        brief = function.hasty or priced or self._unlike_helpers(function)
        if brief and not any(map(is_stop, answers)):
            smallest = screen.up_to[example.failing[0]]
            example = verdict_from(smallest, all_answers(function, smallest, 1, known))
            return Tried(function, Evidence(smallest, example, suite, example), exemplified=True)
        evidence = self._public_evidence(function, known)
        return Tried(function, evidence, shown=not function.hasty, exemplified=True)

    def _complete(self, tried: Tried) -> None:
        tried.function.hasty = False
        evidence = self._public_evidence(tried.function, {})
        tried.evidence, tried.shown = dataclasses.replace(evidence, verdict=tried.verdict), True

    def _lacks_evidence(self, tried: Tried) -> bool:
        """One that fails through a helper is not watched, and one that is put off starts afresh."""
        function = tried.function
        if tried.verdict.right or tried.shown or function.put_off:
            return False
        needs_no_more = tried.verdict.failed_helpers or self._line_can_wait(tried)
        return function.name in self._wanted and not (tried.exemplified and needs_no_more)

    def _line_can_wait(self, tried: Tried) -> bool:
        """With a share of 0, it is the code that tells whether a person should look."""
        return self._lines_later and bool(authors_share(tried.evidence.suite, tried.verdict))

    def _public_evidence(self, function: RemoteFunction, known: dict[int, Answer]) -> Evidence:
        suite = self.checks.suites[function.name]
        public = self.checks.public.get(function.name, suite)
        stops = MAX_STOPS_AN_EXERCISE if public is suite else 1
        answers = all_answers(function, public, stops, known)
        example = verdict_on(function, public, verdict_from(public, answers))
        evidence = Evidence(public, example, suite, example)
        if example.attempted and example.failing and not (function.hasty or function.solved):
            evidence.sighting = function.watch(public, example.failing)
        return evidence

    def _leans_on(self, failed: list[str], views: list[Tried]) -> bool:
        """Tell whether a function fails in public with a wrong helper, so the solution's goes first.

        A helper that the notebook lacks could not be taken away again afterwards.
        """
        verdict, view = views[0].verdict, views[0].function.view
        helpers = set(failed).intersection(view.uses)
        wrong = len(views) == 1 and verdict.attempted and not verdict.right
        return bool(
            wrong and self.checks.solutions and helpers and helpers.isdisjoint(view.undefined)
        )

    def _try_graded(self, views: list[Tried]) -> Tried:
        """Return the view that does best."""
        for tried in views:
            evidence = tried.evidence
            hopeless = tried.function.put_off or never_returns(evidence.example.outcomes)
            if evidence.suite is not evidence.public and not hopeless:
                evidence.verdict = verdict_on(tried.function, evidence.suite)
            if tried.verdict.right:
                return tried
        best = max(views, key=lambda tried: (tried.verdict.fraction, tried.verdict.attempted))
        return next((tried for tried in views if tried.function.put_off), best)

    def _retried(self, own: Tried) -> Tried | None:
        """Try a function with the solutions in place of its wrong helpers, if it has any."""
        name, helpers = own.function.name, own.verdict.failed_helpers
        if not (helpers and self.checks.solutions):
            return None
        function = self._function(name, own.function.label, helpers)
        retry = self._try_graded([self._screened(function, suspects=[])])
        if self._lacks_evidence(retry):
            self._complete(retry)
        return retry

    def _unlike_helpers(self, function: RemoteFunction) -> list[str]:
        earlier = self._solvable_before(function.name)
        return [name for name in earlier if name in self._unlike and name in function.view.uses]

    def _solvable_before(self, name: str) -> list[str]:
        names = list(self.checks.solutions)
        return names[: names.index(name)] if name in names else []

    def _excused(self, own: Tried) -> Tried | None:
        """A right helper that gives lists for arrays must not cost more than a wrong one would."""
        name, verdict, helpers = own.function.name, own.verdict, self._unlike_helpers(own.function)
        if verdict.right or verdict.mistake_is_exact or not (verdict.attempted and helpers):
            return None
        if never_returns(verdict.outcomes) and not own.function.put_off:
            return None
        solved = [
            n for n in self._solvable_before(name) if n in (*helpers, *verdict.failed_helpers)
        ]
        function, suite = self._function(name, own.function.label, solved), own.evidence.suite
        if not (retried := verdict_on(function, suite)).right:
            return None
        return Tried(function, Evidence(suite, retried, suite, retried), for_lists=True)

    def _settle(self, own: Tried) -> Judged:
        name, retry = own.function.name, self._retried(own)
        if not (retry and retry.verdict.right):
            if own.deferred:
                helpers = own.verdict.failed_helpers
                self._try_graded([own])
                own.verdict.failed_helpers = [] if own.verdict.right else helpers
            retry = self._excused(own) or retry
        if retry and retry.verdict.right:
            tried, explained, (diagnosis, earned) = retry, retry, self._assess(retry)
        else:
            if own.function.put_off:
                helpers = own.verdict.failed_helpers
                self.session.restart()
                own = self._try_graded(self._try_public(name, suspects=None))
                own.verdict.failed_helpers = [] if own.verdict.right else helpers
            elif self._lacks_evidence(own):  # The lists of a helper were not the cause after all.
                self.session.restart()
                self._complete(own)
            tried, explained, (diagnosis, earned) = own, own, self._assess(own)
            if retry and not own.verdict.right:
                explained, (diagnosis, second_credit) = retry, self._assess(retry)
                if second_credit > earned:
                    tried, earned = retry, second_credit
        if not tried.verdict.right and tried.verdict.failure != TODO:
            self.session.note_denials()
            for denial in own.function.denied[:1]:
                self.session.note_denial(f"A call of {name}", denial)
        hold = self._doubt(tried, diagnosis, earned)
        # The class's mistakes are counted alike, whether or not their lines were looked for.
        priced = authors_share(explained.evidence.suite, explained.verdict) is not None
        mistake = known_mistake(explained.verdict).mistake if priced else diagnosis.mistake
        finding = ItemResult(
            mistakes=[mistake] if mistake else [],
            signature="" if mistake else signature_of(tried),
            cause=diagnosis.cause,
            lines=list(diagnosis.lines),
            reason="" if not self.checks.public else _WAITING if hold else earned.sentence,
        )
        message = feedback_on(tried, diagnosis, finding.reason)
        return Judged(earned.fraction, message, finding, hold, self._line_can_wait(explained))

    def _assess(self, tried: Tried) -> tuple[Diagnosis, Credit]:
        if self._line_can_wait(tried):
            diagnosis = known_mistake(tried.verdict)
        else:
            diagnosis = diagnose(tried.function, tried.evidence)
        return diagnosis, credit(self.checks.credit, tried.evidence.suite, tried.verdict, diagnosis)

    def _doubt(self, tried: Tried, diagnosis: Diagnosis, earned: Credit) -> str:
        """Return why a person must decide the mark, if one must."""
        verdict = tried.verdict
        if verdict.right or verdict.failure == TODO:
            return ""
        if self.session.doubt:
            return self.session.doubt
        if self._lacks_a_library(tried):
            return "The code needs a library that the grader does not have."
        unmarked = self.checks.credit == "evidence" and not earned.fraction
        if unmarked and deserves_a_look(verdict, diagnosis):
            return "This is a real attempt, but the checks found nothing in it to give marks for."
        return ""

    def _lacks_a_library(self, tried: Tried) -> bool:
        """Tell whether a call failed on an import, or on a name that a failed import would give."""
        failure = tried.evidence.example.failure
        if not failure or failure.kind != "raised":
            return False
        if _NO_MODULE in failure.message:
            return "reference" not in failure.message  # The solutions are kept away on purpose.
        failed = (at for at, run in self.session.runs.items() if run.error == _NO_MODULE)
        imported = {name for at in failed for name in imported_names(self.slots[at].source)}
        return not imported.isdisjoint(tried.function.view.undefined)

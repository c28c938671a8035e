"""Calling one of a notebook's functions in its child, and reading replies that cannot be trusted."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from autograder.grading.session import Command, Session, decode
from autograder.grading.verdicts import Answer, verdict_from
from autograder.model.result import Note
from autograder.notebooks.reading import Slot
from autograder.runtime import codec
from autograder.runtime.bans import UNWATCHED
from autograder.runtime.calling import CHANGED, TODO, banned
from autograder.runtime.cases import Case, Failure, Suite
from autograder.runtime.cells import functions_in
from autograder.runtime.faults.events import Event, Sighting
from autograder.runtime.faults.kinds import Kind
from autograder.runtime.faults.program import Edit, Splice
from autograder.runtime.faults.search import Repair
from autograder.runtime.judge import Verdict
from autograder.sandbox.channel import Stopped, TimedOut
from autograder.sandbox.denials import Denial
from autograder.sandbox.profile import MB

MAX_STOPS_AN_EXERCISE = 3
# Any reply may be this large, and a larger one only in proportion to the right answer.
_ANY_BYTES, _ANY_ITEMS, _PROPORTION = 2 * MB, 20_000, 20
_INQUIRY_SECONDS, _HASTY_SECONDS = 30, 0.04
_OUT_OF_MEMORY = ("It raised MemoryError", "It raised numpy._core._exceptions._ArrayMemoryError")


class View(msgspec.Struct):
    """The names that a function uses, and whether a later cell gives any of them a new meaning.

    `undefined` are the names that it uses and the notebook lacks.
    """

    uses: list[str]
    rebound: bool
    undefined: list[str] = []


class _Closing(msgspec.Struct):
    denied: list[Denial]


@dataclass
class RemoteFunction:
    """A function as it stood at the snapshot `label`, with solutions for the `solved` exercises.

    `places` is what `definitions_in` finds, and `solutions` the source that defines the solved ones.
    While it is `hasty`, its calls get only a moment. If they need more it is `put_off`, and its
    answers then mean nothing.
    """

    session: Session
    slots: list[Slot]
    places: dict[str, list[int]]
    name: str
    label: str
    solved: Sequence[str] = ()
    solutions: str = ""

    def __post_init__(self) -> None:
        self.view = View([], False)
        self.denied: list[Denial] = []
        self.hasty = self.put_off = False

    def uses(self) -> list[str]:
        return self.view.uses

    def cell_of(self, name: str) -> str:
        """The last definition before the snapshot counts, or else the last of all."""
        if name in self.solved:
            return ""
        if not (places := self.places.get(name)):
            return ""
        snapshot = self._position_of(self.label)
        return self.slots[([p for p in places if p < snapshot] or places)[-1]].source

    def search(self, suite: Suite, steps: int) -> list[Repair]:
        claims = self._inquire(
            "search", suite, steps, list[list[tuple[str, int, tuple[Splice, ...]]]]
        )
        kinds = Kind.__members__
        return [
            tuple(Edit(kinds[kind], line, splices) for kind, line, splices in edits)
            for edits in claims or ()
            if all(kind in kinds for kind, _, _ in edits)
        ]

    def watch(self, suite: Suite, failing: list[int]) -> Sighting | None:
        claim = self._inquire("watch", suite, failing, tuple[str, tuple[int, ...], bool] | None)
        known = claim and claim[0] in Event.__members__
        return Sighting(Event[claim[0]], *claim[1:]) if known else None

    def _inquire(self, verb: str, suite: Suite, detail: Any, kind: Any) -> Any:
        """Its steps are counted in the child. The time limit only stands behind that count."""
        command = verb, self.name, self.cell_of(self.name), suite.encoded, detail
        while True:
            try:
                (reply,) = self._ask([command], _INQUIRY_SECONDS)
                return decode(reply, kind) if len(reply) < _ANY_BYTES else None
            except Stopped as stop:
                if self.session.discard(stop):
                    return None

    def judge(self, suite: Suite, definitions: str = "") -> Verdict:
        return verdict_from(suite, self.call(suite, definitions))

    def call(
        self, suite: Suite, definitions: str = "", most_stops: int = MAX_STOPS_AN_EXERCISE
    ) -> list[Answer]:
        """Return the answer to each case."""
        answers: list[Answer] = []
        stops, patient = 0, self.session.limits.call_seconds
        seconds = min(patient, _HASTY_SECONDS) if self.hasty else patient
        rules = suite.bans, suite.keeps_arguments, suite.memory_mb
        while True:
            calls = [("call", self.name, c.request, *rules) for c in suite.cases[len(answers) :]]
            began = None
            try:
                for reply in self._ask(calls, seconds, definitions):
                    answers.append(self._answer(reply, suite, suite.cases[len(answers)]))
                    began = self.session.time_spent() if began is None else began
                    if seconds < patient and self.session.time_spent() > began + 2 * seconds:
                        raise TimedOut("was slow on each case")
                return answers
            except Stopped as stop:
                failure = Failure("stopped", f"A call {stop}.")
                if isinstance(stop, TimedOut) and seconds < patient:
                    self.session.restart()
                    self.put_off = True
                    return [failure] * len(suite.cases)
                if not self.session.discard(stop):
                    answers.clear()
                    continue
                if not (self.solved or definitions):
                    self.session.notes.append(Note(f"A call of {self.name} {stop}.", True))
                if len(answers) == len(suite.cases):
                    answers.clear()  # There were more replies than calls, so none can be trusted.
                answers.append(failure)
                stops += 1
                if never_returns(answers) or definitions or stops == most_stops:
                    return (answers + [failure] * len(suite.cases))[: len(suite.cases)]

    def look(self) -> None:
        """Learn what the function uses, without calling it."""
        try:
            list(self._ask([], self.session.limits.call_seconds))
        except Stopped as stop:
            self.session.discard(stop)

    def _ask(
        self, commands: Sequence[Command], seconds: float, definitions: str = ""
    ) -> Iterator[bytes]:
        """The closing reply shows that no stray reply is left for the next function to answer for."""
        view = ("view", self.name, self.label, self.solved, self.solutions, definitions)
        replies = self.session.ask([view, *commands, ("denied",)], seconds)
        self.view = decode(next(replies), View)
        yield from itertools.islice(replies, len(commands))
        self.denied += decode(next(replies), _Closing).denied

    def _answer(self, reply: bytes, suite: Suite, case: Case) -> Answer:
        """Only a "raised" failure keeps the child's words. All others are put in our own."""
        if not reply.startswith(b"!"):
            if oversized(reply, case.accepted):
                return Failure("raised", "Its result is far larger than the right answer.")
            return reply
        failure = Failure(*decode(reply[1:], tuple[str, str]))
        if failure.kind == "missing":
            return self._why_missing()
        if failure in (TODO, CHANGED, *map(banned, (*suite.bans, UNWATCHED))):
            return failure
        if failure.message.startswith(_OUT_OF_MEMORY):
            self.session.note_memory()
        return Failure("raised", failure.message[:600])

    def _position_of(self, grade_id: str) -> int:
        places = (position for position, slot in enumerate(self.slots) if slot.grade_id == grade_id)
        return next(places, len(self.slots))

    def _why_missing(self) -> Failure:
        position = self._position_of(self.name)
        run, slot = self.session.runs.get(position), self.slots[position]
        if run and run.error:
            texts = (output.text for output in run.outputs if output.kind == "error")
            cause = next(texts, run.error).strip().rpartition("\n")[2][:300]
            kind = "stopped" if run.stopped else "missing"
            return Failure(kind, f"`{self.name}` is not defined. {cause}")
        if slot.untouched and not slot.absent:
            return TODO
        return Failure("missing", f"`{self.name}` is not defined, or is not a function.")


def definitions_in(slots: list[Slot]) -> dict[str, list[int]]:
    """Return where the student defines each function."""
    found: dict[str, list[int]] = {}
    for position, slot in enumerate(slots):
        if slot.kind == "code" and not slot.untouched:
            for name in functions_in(slot.source):
                found.setdefault(name, []).append(position)
    return found


def never_returns(outcomes: list[Any]) -> bool:
    """A function that was stopped before it ever returned a value will not start now."""
    return all(isinstance(x, Failure) for x in outcomes) and any(map(is_stop, outcomes))


def is_stop(outcome: Any) -> bool:
    return isinstance(outcome, Failure) and outcome.kind == "stopped"


def oversized(reply: bytes, accepted: list[Any]) -> bool:
    """Tell without decoding, which would cost the judge time and memory that no limit counts."""
    if len(reply) <= _ANY_ITEMS:
        return False
    room = _PROPORTION * len(codec.dumps(accepted))
    items = reply.count(b",") + reply.count(b"[")
    return len(reply) > _ANY_BYTES + room or items > _ANY_ITEMS + room

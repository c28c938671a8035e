"""One notebook in a child. After a crash or a time-out, it starts again without the culprit."""

import collections
import contextlib
import os
import posixpath
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec

from autograder.files import Files, link_or_copy, write_files
from autograder.grading.intake import read_folder
from autograder.model.cells import DEFINITION
from autograder.model.result import Note
from autograder.notebooks.reading import Slot, Unreadable
from autograder.sandbox.channel import Channel, Crashed, Disturbed, Exceeded, Stopped, TimedOut
from autograder.sandbox.cleanup import remove_folder
from autograder.sandbox.denials import Denial
from autograder.sandbox.launchers import Launcher
from autograder.sandbox.profile import MB
from autograder.sandbox.statements import Extent

Command = Sequence[Any]
Reply = TypeVar("Reply")

MAX_STOPS = 40
# How often a step is tried again, at no cost, after each kind of stop.
_RETRIES = {Crashed: 1, Disturbed: 3}
_SECONDS_WHEN_SPENT = 2.0
_OVERTIME_SECONDS = 120
_ESSENTIAL_OUTPUT = 2000
_DATA_SET = 4 * MB
# These only look at the notebook's names, so its files need no count after them.
_PASSIVE = ("view", "denied", "read")
_PROGRAMS = (b"#!", b"\x7fELF")


class Output(msgspec.Struct, array_like=True):
    kind: Literal["stdout", "stderr", "warning", "display", "result", "error"]
    text: str
    image_type: Literal["", "image/png", "image/jpeg", "image/svg+xml", "application/x-sketch"] = ""
    image: str = ""


class CellRun(msgspec.Struct):
    """`number` is the cell's value if that is a real number or a boolean. `stopped` is ours to set.

    If an error ended the cell, `line` is where in the cell, and `message` is what it said.
    """

    outputs: list[Output]
    cut: bool = False
    error: str | None = None
    number: str | None = None
    stopped: bool = False
    line: int | None = None
    message: str = ""
    denied: list[Denial] = []
    unsketchable: bool = False


def decode(reply: bytes, kind: type[Reply]) -> Reply:
    try:
        return msgspec.json.decode(reply, type=kind)
    except (msgspec.MsgspecError, ValueError, RecursionError):
        raise Stopped("wrote into the grader's own channel") from None


class Workspace:
    """A submission's private folder. It is written only while fresh, so no link is ever followed."""

    def __init__(self, launcher: Launcher, files: Files, student: str = "") -> None:
        self.launcher, self._files, self._student = launcher, files, student
        self._fill()

    @contextlib.contextmanager
    def child(self) -> Iterator[Channel]:
        with self.launcher.child(self.folder, self._home) as channel:
            if self.launcher.limits_files:
                entries = len(self._files) + len(set(map(posixpath.dirname, self._files)))
                entries += len(self._home.relative_to(self.folder).parts)
                channel.watch(self.folder, sum(map(len, self._files.values())), entries)
            yield channel

    def renew(self) -> None:
        self.close()
        self._fill()

    def keep(self) -> None:
        """Between notebooks, make the files that were written part of what `renew` restores."""
        profile, guards = self.launcher.profile, self.launcher.guards()
        if (guards.own_user and not guards.seccomp) or self._home.resolve() != self._home:
            return  # A process may be left, or a link may lead the judge elsewhere.
        with contextlib.suppress(Unreadable, OSError):
            data_sets = {name for name, data in self._files.items() if len(data) > _DATA_SET}
            self._files = self._files | read_folder(self._home, [], profile.limits, data_sets)

    def close(self) -> None:
        remove_folder(self.folder)

    def _fill(self) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=self.launcher.scratch))
        profile = self.launcher.profile
        self._home = self.folder / profile.home_of(self._student)
        write_files(self._home, self._files)
        for name, data in self._files.items() if profile.subprocesses else ():
            if data.startswith(_PROGRAMS) and os.path.isfile(self._home / name):
                (self._home / name).chmod(0o755)
        for place, target in profile.links:
            link_or_copy(Path(target), self.folder / place)


class Session:
    """Runs the chosen slots. `snapshots` names the namespace as it stands at some slots.

    With `interrupting`, a cell that is out of time keeps what it has done so far, as in Jupyter.
    Without it, each statement stands alone: one that fails or hangs costs the others nothing.
    The `sketched` cells give sketches in place of figures, unless one of them cannot.
    `sources` are run in place of some slots' own. Later children go without the cells run `once`.
    `time_of_cells` is how long the cells took when they last ran.
    `doubt` is set once a step has been given up that the student's code may not have stopped.
    """

    def __init__(
        self,
        workspace: Workspace,
        slots: list[Slot],
        chosen: list[int],
        snapshots: dict[int, str] | None = None,
        interrupting: bool = False,
        sketched: frozenset[int] = frozenset(),
        sources: dict[int, str] | None = None,
        once: frozenset[int] = frozenset(),
    ) -> None:
        self._sources = {position: slots[position].source for position in chosen} | (sources or {})
        self._interrupting, self._sketched, self._once = interrupting, sketched, once
        self._overrun: TimedOut | None = None
        self._abandoned = ""
        self.doubt = ""
        self._workspace, self._slots = workspace, slots
        self._extents = dict.fromkeys(chosen, Extent.EVERYTHING)
        self._running: Command = ()
        self._retried: collections.Counter[tuple[type, str]] = collections.Counter()
        self._snapshots = (snapshots or {}) | {len(slots): "end"}
        self.limits = workspace.launcher.profile.limits
        self.runs: dict[int, CellRun] = {}
        self.notes: list[Note] = []
        self._children = contextlib.ExitStack()
        self._channel: Channel | None = None
        self._spent, self._stops = 0.0, 0
        self.time_of_cells = self._forgiven = 0.0
        self._one_at_a_time = self._reported = False
        self._output_left = self.limits.output_mb * MB
        workspace.launcher.expect("\n".join(self._sources.values()))

    def close(self) -> None:
        self._children.close()

    def run_cells(self) -> Channel | None:
        """Make sure that a child has run the cells. Return None if the notebook was given up."""
        while self._channel is None and not self._abandoned:
            self._channel = self._children.enter_context(self._workspace.child())
            steps = list(self._steps())
            replies = self._replies([command for _, command in steps], self.limits.cell_seconds)
            runs, running = {}, None
            try:
                for position, command in steps:
                    running = position if command[0] == "cell" else running
                    reply = next(replies)
                    if self._overrun:
                        runs[position] = self._cut_short(position, self._overrun, "went on")
                    elif command[0] == "cell" and not self._reported:
                        runs[position] = self._capped(decode(reply, CellRun), len(reply))
            except Stopped as stop:
                self._output_left = self.limits.output_mb * MB
                if self.discard(stop) and running is not None:
                    self._run_less_of(running, stop)
                if not self._abandoned:
                    continue
            self.time_of_cells = self._channel.spent if self._channel else 0.0
            if self._sketched and self._channel and any(run.unsketchable for run in runs.values()):
                self._sketched, self._output_left = frozenset(), self.limits.output_mb * MB
                self.restart()
                continue
            # Only the first whole run is reported: a later child may have seen a solution.
            if not self._reported and not self._interrupting:
                self._note_errors(runs)
            self.runs, self._reported = runs | self.runs, True
            self._extents |= dict.fromkeys(self._once, Extent.NOTHING)
        return self._channel

    def ask(self, commands: list[Command], seconds: float) -> Iterator[bytes]:
        """Yield each command's reply. After `Stopped`, the caller must `discard` the child."""
        if not self.run_cells():
            raise Stopped(f"was not reached, since the notebook {self._abandoned}")
        yield from self._replies(commands, seconds)

    def restart(self) -> None:
        """End the child, so that the next knows nothing that this one was sent.

        The cells must run again for the grader's sake, so up to a notebook's time that is free.
        """
        if self._channel:
            free = min(self.time_of_cells, self.limits.notebook_seconds - self._forgiven)
            self._forgiven += free
            self._spent += self._channel.spent - free
        self._channel = None
        self._children.close()
        self._workspace.renew()

    def discard(self, stop: Stopped) -> bool:
        """End the child. Return whether the step that was running is known to be at fault.

        Files, memory and processes are measured now and then, so an earlier step may have used
        them up. From then on, the steps go one at a time with a measurement after each.
        """
        spent, self._channel = self._channel.spent if self._channel else 0, None
        self._children.close()
        attempt = type(stop), repr(self._running)
        if (
            self._retried[attempt] < _RETRIES.get(type(stop), 0)
            and self._retried.total() < MAX_STOPS
        ):
            self._retried[attempt] += 1
            self._workspace.renew()
            return False
        if isinstance(stop, Disturbed):
            self.doubt = f"The notebook's process {stop} each time that it was tried."
        self._spent += spent
        self._stops += 1
        at_fault = self._one_at_a_time or not isinstance(stop, Exceeded)
        self._one_at_a_time |= isinstance(stop, Exceeded)
        if self._abandoned:
            return True
        # The cells will run again, and must not find the files that they wrote the last time.
        self._workspace.renew()
        if self._stops == MAX_STOPS:
            self._abandoned = f"was stopped {MAX_STOPS} times"
        elif self._past_overtime():
            self._abandoned = f"ran far past the limit of {self.limits.notebook_seconds:g} seconds"
        if self._abandoned:
            self.doubt = f"The notebook {self._abandoned}, and was not run further."
            self.notes.append(Note(self.doubt, True))
        return at_fault

    def note_memory(self) -> None:
        self.notes.append(
            Note(
                f"The code asked for more than the limit of {self.limits.memory_mb} MB of memory.",
                True,
            )
        )

    def note_denials(self, until: int | None = None) -> None:
        """A mark was lost: tell staff what was denied to the cells up to this one, or to any."""
        lacks_package = any(run.error == "ModuleNotFoundError" for run in self.runs.values())
        for position, run in sorted(self.runs.items()):
            denied = [d for d in run.denied if d is not Denial.INSTALL or lacks_package]
            if denied and (until is None or position <= until):
                self.note_denial(self._name(position), denied[0])

    def note_denial(self, subject: str, denial: Denial) -> None:
        text = f"{subject} was not allowed to {denial}. That may have cost marks."
        self.notes.append(Note(text, True))

    def _steps(self) -> Iterator[tuple[int, Command]]:
        for position in range(len(self._slots) + 1):
            if extent := self._extents.get(position):
                how = None if self._interrupting else int(extent), position in self._sketched
                yield position, ("cell", self._sources[position], *how)
            if position in self._snapshots:
                yield position, ("snapshot", self._snapshots[position])

    def _replies(self, commands: list[Command], seconds: float) -> Iterator[bytes]:
        channel = self._channel
        assert channel
        for batch in [[command] for command in commands] if self._one_at_a_time else [commands]:
            channel.send(msgspec.json.encode(batch))
            for left in reversed(range(len(batch))):
                self._running = batch[-1 - left]
                if self._past_overtime():
                    raise Stopped("came after the whole notebook's time was spent")
                try:
                    reply, self._overrun = channel.reply(self._allowed(seconds)), None
                except TimedOut as stop:
                    if not (self._interrupting and self._running[0] == "cell"):
                        raise
                    reply, self._overrun = channel.interrupt(stop), stop
                if not left and (self._one_at_a_time or any(c[0] not in _PASSIVE for c in batch)):
                    channel.check_use(thoroughly=self._one_at_a_time)
                yield reply

    def _run_less_of(self, position: int, stop: Stopped) -> None:
        extent = self._extents[position]
        if extent is Extent.EVERYTHING:
            sequel = "ran without it" if self._interrupting else "ran with only its definitions"
            self.runs[position] = self._cut_short(position, stop, sequel)
        self._extents[position] = Extent(0 if self._interrupting else max(extent - 1, 0))

    def _note_errors(self, runs: dict[int, CellRun]) -> None:
        """Tell staff of an error beside a definition, which Jupyter may have treated otherwise."""
        for position, run in runs.items():
            if run.error and DEFINITION.search(self._slots[position].source):
                problem = f"{self._name(position)} has a statement that fails ({run.error})."
                self.notes.append(Note(f"{problem} Its other statements were run."))

    def _cut_short(self, position: int, stop: Stopped, sequel: str) -> CellRun:
        self.notes.append(Note(f"{self._name(position)} {stop}. The rest {sequel}.", True))
        return CellRun([Output("error", f"This cell {stop}.")], error="Stopped", stopped=True)

    def time_spent(self) -> float:
        return self._spent + (self._channel.spent if self._channel else 0)

    def _past_overtime(self) -> bool:
        limit = self.limits.notebook_seconds
        return self.time_spent() > limit + min(_OVERTIME_SECONDS, 4 * limit)

    def _allowed(self, seconds: float) -> float:
        """Once the whole notebook's time is spent, each step still gets a moment."""
        in_time = self.time_spent() < self.limits.notebook_seconds
        return seconds if in_time else min(seconds, _SECONDS_WHEN_SPENT)

    def _capped(self, run: CellRun, size: int) -> CellRun:
        self._output_left -= size
        if self._output_left < 0 and size > _ESSENTIAL_OUTPUT:
            essential = [o for o in run.outputs if o.kind in ("error", "result", "stderr")][:5]
            run.outputs, run.cut = (
                [Output(o.kind, o.text[-_ESSENTIAL_OUTPUT:]) for o in essential],
                True,
            )
        run.stopped, run.message = False, run.message[:_ESSENTIAL_OUTPUT]
        run.error, run.number = run.error and run.error[:200], run.number and run.number[:200]
        if run.cut:
            self.notes.append(
                Note("Some output was over the limit, and was cut. That costs no marks.")
            )
        if run.error == "MemoryError":
            self.note_memory()
        return run

    def _name(self, position: int) -> str:
        slot = self._slots[position]
        first_line = slot.source.strip().partition("\n")[0][:40]
        return (
            f"The cell {slot.grade_id}" if slot.grade_id else f"The cell that starts `{first_line}`"
        )

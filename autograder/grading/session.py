"""One notebook in a child. After a crash or a time-out, it starts again without the culprit."""

import contextlib
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec

from autograder.course.records import Note
from autograder.grading.intake import Files, write_files
from autograder.grading.notebooks import Slot
from autograder.sandbox.channel import Channel, Exceeded, Stopped
from autograder.sandbox.cleanup import remove_folder
from autograder.sandbox.launchers import Launcher
from autograder.sandbox.profile import MB

Command = Sequence[Any]
Reply = TypeVar("Reply")

MAX_STOPS = 40
_SECONDS_WHEN_SPENT = 2.0
_ESSENTIAL_OUTPUT = 2000


class Output(msgspec.Struct, array_like=True):
    kind: Literal["stdout", "stderr", "warning", "display", "result", "error"]
    text: str
    image_type: Literal["", "image/png", "image/jpeg", "image/svg+xml"] = ""
    image: str = ""


class CellRun(msgspec.Struct):
    """`number` is the cell's value if that is a real number or a boolean. `stopped` is ours to set."""

    outputs: list[Output]
    cut: bool = False
    error: str | None = None
    number: str | None = None
    stopped: bool = False


def decode(reply: bytes, kind: type[Reply]) -> Reply:
    try:
        return msgspec.json.decode(reply, type=kind)
    except (msgspec.MsgspecError, ValueError, RecursionError):
        raise Stopped("wrote into the grader's own channel") from None


class Workspace:
    """A submission's private folder. It is written only while fresh, so no link is ever followed."""

    def __init__(self, launcher: Launcher, files: Files) -> None:
        self.launcher, self._files = launcher, files
        self._fill()

    def renew(self) -> None:
        self.close()
        self._fill()

    def close(self) -> None:
        remove_folder(self.folder)

    def _fill(self) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=self.launcher.scratch))
        write_files(self.folder, self._files)


class Session:
    """Runs the chosen slots. `snapshots` names the namespace as it stands at some slots."""

    def __init__(
        self,
        workspace: Workspace,
        slots: list[Slot],
        chosen: list[int],
        snapshots: dict[int, str] | None = None,
    ) -> None:
        self._workspace, self._slots, self._chosen = workspace, slots, set(chosen)
        self._snapshots = (snapshots or {}) | {len(slots): "end"}
        self.limits = workspace.launcher.profile.limits
        self.runs: dict[int, CellRun] = {}
        self.notes: list[Note] = []
        self._children = contextlib.ExitStack()
        self._channel: Channel | None = None
        self._spent, self._stops = 0.0, 0
        self._one_at_a_time = self._reported = False
        self._output_left = self.limits.output_mb * MB

    def close(self) -> None:
        self._children.close()

    def run_cells(self) -> Channel | None:
        """Make sure that a child has run the cells. Return None if it was stopped too often."""
        while self._channel is None and self._stops < MAX_STOPS:
            child = self._workspace.launcher.child(self._workspace.folder)
            self._channel = self._children.enter_context(child)
            steps = list(self._steps())
            replies = self._replies([command for _, command in steps], self.limits.cell_seconds)
            runs, running = {}, None
            try:
                for position, command in steps:
                    running = position if command[0] == "cell" else running
                    reply = next(replies)
                    if command[0] == "cell" and not self._reported:
                        runs[position] = self._capped(decode(reply, CellRun), len(reply))
            except Stopped as stop:
                self._output_left = self.limits.output_mb * MB
                if self.discard(stop) and running is not None:
                    self._drop(running, stop)
                if self._stops < MAX_STOPS:
                    continue
            # Only the first whole run is reported: a later child may have seen a solution.
            self.runs, self._reported = runs | self.runs, True
        return self._channel

    def ask(self, commands: list[Command], seconds: float) -> Iterator[bytes]:
        """Yield each command's reply. After `Stopped`, the caller must `discard` the child."""
        if not self.run_cells():
            raise Stopped(f"was not reached, since the notebook was stopped {MAX_STOPS} times")
        yield from self._replies(commands, seconds)

    def discard(self, stop: Stopped) -> bool:
        """End the child. Return whether the step that was running is known to be at fault.

        Files, memory and processes are measured now and then, so an earlier step may have used
        them up. From then on, the steps go one at a time with a measurement after each.
        """
        self._spent += self._channel.spent if self._channel else 0
        self._channel = None
        self._stops += 1
        self._children.close()
        at_fault = self._one_at_a_time or not isinstance(stop, Exceeded)
        if isinstance(stop, Exceeded):
            self._one_at_a_time = True
            self._workspace.renew()
        if self._stops == MAX_STOPS:
            self.notes.append(
                Note(f"The notebook was stopped {MAX_STOPS} times, and was not run further.", True)
            )
        return at_fault

    def note_memory(self) -> None:
        self.notes.append(
            Note(
                f"The code asked for more than the limit of {self.limits.memory_mb} MB of memory.",
                True,
            )
        )

    def _steps(self) -> Iterator[tuple[int, Command]]:
        for position in range(len(self._slots) + 1):
            if position in self._chosen:
                yield position, ("cell", self._slots[position].source)
            if position in self._snapshots:
                yield position, ("snapshot", self._snapshots[position])

    def _replies(self, commands: list[Command], seconds: float) -> Iterator[bytes]:
        channel = self._channel
        assert channel
        for batch in [[command] for command in commands] if self._one_at_a_time else [commands]:
            channel.send(msgspec.json.encode(batch))
            for left in reversed(range(len(batch))):
                reply = channel.reply(self._allowed(seconds))
                if not left:
                    channel.check_use(thoroughly=self._one_at_a_time)
                yield reply

    def _drop(self, position: int, stop: Stopped) -> None:
        self._chosen.discard(position)
        error = Output("error", f"This cell {stop}.")
        self.runs[position] = CellRun([error], error="Stopped", stopped=True)
        self.notes.append(Note(f"{self._name(position)} {stop}. The rest ran without it.", True))

    def _allowed(self, seconds: float) -> float:
        """Once the whole notebook's time is spent, each step still gets a moment."""
        spent = self._spent + (self._channel.spent if self._channel else 0)
        return (
            seconds if spent < self.limits.notebook_seconds else min(seconds, _SECONDS_WHEN_SPENT)
        )

    def _capped(self, run: CellRun, size: int) -> CellRun:
        self._output_left -= size
        if self._output_left < 0 and size > _ESSENTIAL_OUTPUT:
            essential = [o for o in run.outputs if o.kind in ("error", "result", "stderr")][:5]
            run.outputs, run.cut = (
                [Output(o.kind, o.text[-_ESSENTIAL_OUTPUT:]) for o in essential],
                True,
            )
        run.stopped = False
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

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
from autograder.sandbox.channel import Channel, FilesExceeded, Stopped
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
        self._output_left = self.limits.output_mb * MB

    def close(self) -> None:
        self._children.close()

    def run_cells(self) -> Channel | None:
        """Make sure that a child has run the cells. Return None if it was stopped too often."""
        while self._channel is None and self._stops < MAX_STOPS:
            channel = self._channel = self._children.enter_context(
                self._workspace.launcher.child(self._workspace.folder)
            )
            steps: list[tuple[int, Command]] = []
            for position in range(len(self._slots) + 1):
                if position in self._chosen:
                    steps.append((position, ("cell", self._slots[position].source)))
                if position in self._snapshots:
                    steps.append((position, ("snapshot", self._snapshots[position])))
            channel.send(msgspec.json.encode([command for _, command in steps]))
            running = None
            try:
                for position, command in steps:
                    running = position if command[0] == "cell" else running
                    reply = channel.reply(self._allowed(self.limits.cell_seconds))
                    if command[0] == "cell" and position not in self.runs:
                        self._keep(position, decode(reply, CellRun), len(reply))
            except Stopped as stop:
                self.discard(stop)
                if running is not None:
                    self._chosen.discard(running)
                    self.runs[running] = CellRun(
                        [Output("error", f"This cell {stop}.")], error="Stopped", stopped=True
                    )
                    self.notes.append(
                        Note(f"{self._name(running)} {stop}. The rest was run without it.", True)
                    )
        return self._channel

    def ask(self, commands: list[Command], seconds: float) -> Iterator[bytes]:
        """Yield each command's reply. After `Stopped`, the caller must `discard` the child."""
        if not (channel := self.run_cells()):
            raise Stopped(f"was not reached, since the notebook was stopped {MAX_STOPS} times")
        channel.send(msgspec.json.encode(commands))
        for _ in commands:
            yield channel.reply(self._allowed(seconds))

    def discard(self, stop: Stopped) -> None:
        self._spent += self._channel.spent if self._channel else 0
        self._channel = None
        self._stops += 1
        self._children.close()
        if isinstance(stop, FilesExceeded):
            self._workspace.renew()
        if self._stops == MAX_STOPS:
            self.notes.append(
                Note(f"The notebook was stopped {MAX_STOPS} times, and was not run further.", True)
            )

    def note_memory(self) -> None:
        self.notes.append(
            Note(
                f"The code asked for more than the limit of {self.limits.memory_mb} MB of memory.",
                True,
            )
        )

    def _allowed(self, seconds: float) -> float:
        """Once the whole notebook's time is spent, each step still gets a moment."""
        spent = self._spent + (self._channel.spent if self._channel else 0)
        return (
            seconds if spent < self.limits.notebook_seconds else min(seconds, _SECONDS_WHEN_SPENT)
        )

    def _keep(self, position: int, run: CellRun, size: int) -> None:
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
        self.runs[position] = run

    def _name(self, position: int) -> str:
        slot = self._slots[position]
        first_line = slot.source.strip().partition("\n")[0][:40]
        return (
            f"The cell {slot.grade_id}" if slot.grade_id else f"The cell that starts `{first_line}`"
        )

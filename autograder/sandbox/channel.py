"""The judge's end of the line to a child: send commands, read replies, and enforce the limits."""

import contextlib
import os
import signal
import socket
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from autograder.errors import UserError
from autograder.sandbox.cleanup import exit_status
from autograder.sandbox.profile import MB, Limits

ID_BYTES = 4
_TICK = 0.1
_WALL_FACTOR = 30
_START_SECONDS = 120
_GRACE_SECONDS = 0.5
_NOT_ASLEEP = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP, psutil.STATUS_STOPPED)
# Windows and macOS call a process "running" even while it sleeps.
_STATUS_SHOWS_SLEEP = psutil.LINUX
_SENT_FROM_OUTSIDE = ("SIGKILL", "SIGTERM", "SIGHUP")


class Stopped(Exception):
    """The child is of no more use. The message ends the sentence "It ..."."""


class Exceeded(Stopped):
    """Too many files or processes, or too much memory: things that outlast the step at fault."""


class TimedOut(Stopped):
    """The step is still running."""


class Crashed(Stopped):
    """The process is gone, and the step may or may not be why."""


class Disturbed(Stopped):
    """The machine killed, paused or starved the process. The step is probably not why."""


class Channel:
    """Time is CPU time plus time spent asleep, so that a busy or paused machine changes no mark."""

    def __init__(self, connection: socket.socket, pid: int, limits: Limits) -> None:
        self._connection, self._pid, self._limits = connection, pid, limits
        self._too_many_files: Callable[[], bool] = lambda: False
        self._buffer = bytearray()
        self._unsent = memoryview(b"")
        self._last_look = time.monotonic()
        self._cpu = self.spent = 0.0
        self._watched = 0.0  # Wall time, less any pause of the judge itself.
        try:
            greeting = self.reply(_START_SECONDS).decode()
        except Stopped as stop:
            greeting = f"it {stop}"
        if greeting != "ready":
            raise UserError(f"a process for the notebook could not start: {greeting}")

    def watch(self, folder: Path, size: int, count: int) -> None:
        """Limit what is written in a folder, beyond the bytes and entries that it was given."""
        size, count = size + self._limits.files_mb * MB, count + self._limits.file_count
        self._too_many_files = lambda: _holds_more(folder, size, count)

    def send(self, batch: bytes) -> None:
        """Queue one line. It goes out under the limits, in case the child is not reading."""
        self._unsent = memoryview(batch + b"\n")

    def reply(self, seconds: float) -> bytes:
        """Return the next reply, or raise `Stopped`."""
        began, searched = self._watched, 0
        spent_before = None
        if (tick := min(_TICK, seconds / 2)) != self._connection.gettimeout():
            self._connection.settimeout(tick)
        while (end := self._buffer.find(b"\n", searched)) < 0:
            searched = len(self._buffer)
            if searched > 2 * self._limits.reply_mb * MB:
                raise Stopped(f"sent more than the limit of {self._limits.reply_mb} MB at once")
            self._exchange()
            if (now := time.monotonic()) - self._last_look >= tick:
                self._look(now)
                spent_before = self.spent if spent_before is None else spent_before
                if self._buffer.find(b"\n", searched) >= 0:
                    continue  # While the judge was paused, later steps may have spent time too.
                if self.spent - spent_before > seconds:
                    raise TimedOut(f"ran past the time limit of {seconds:g} seconds")
                if self._watched - began > _WALL_FACTOR * max(seconds, 2):
                    raise Disturbed("was paused, or was given no time to run")
        line = bytes(self._buffer[:end])
        del self._buffer[: end + 1]
        return line

    def interrupt(self, stop: TimedOut) -> bytes:
        """Press Jupyter's stop button. Return the cell's reply, or raise if it will not stop."""
        if os.name != "posix":
            raise stop
        try:
            os.kill(self._pid, signal.SIGINT)
            return self.reply(_GRACE_SECONDS)
        except (Stopped, ProcessLookupError):
            raise stop from None

    def check_use(self, thoroughly: bool) -> None:
        """Measure now, so that a step is stopped whether or not a tick happened to fall on it."""
        if thoroughly:
            self._look(time.monotonic())
        else:
            self._check_files()

    def _exchange(self) -> None:
        try:
            if self._unsent:
                self._unsent = self._unsent[self._connection.send(self._unsent) :]
            elif data := self._connection.recv(1 << 16):
                self._buffer += data
            else:
                raise self._ended()
        except TimeoutError:
            return
        except ConnectionError:
            raise self._ended() from None

    def _ended(self) -> Stopped:
        """Linux keeps the exit status of a child until its parent asks for it."""
        with contextlib.suppress(OSError, ValueError):
            name = psutil.LINUX and signal.Signals(os.WTERMSIG(exit_status(self._pid))).name
            if name in _SENT_FROM_OUTSIDE:
                return Disturbed(f"was killed ({name})")
        return Crashed("ended the Python process (a crash, or a call to exit)")

    def _look(self, now: float) -> None:
        """Measure the child's family, which is slow enough to be done once a tick only."""
        limits, cpu, memory, awake = self._limits, 0.0, 0, False
        try:
            leader = psutil.Process(self._pid)
            family = (
                [leader, *leader.children(recursive=True)] if self._has_children() else [leader]
            )
        except psutil.Error:
            raise self._ended() from None
        if len(family) > limits.processes:
            raise Exceeded(f"started more than the limit of {limits.processes} processes")
        for process in family:
            try:
                with process.oneshot():
                    cpu += sum(process.cpu_times()[:4])
                    memory = max(memory, process.memory_info().rss)
                    awake |= process.status() in _NOT_ASLEEP
            except psutil.Error:
                continue
        if not _STATUS_SHOWS_SLEEP:
            awake = cpu > self._cpu
        elapsed = min(now - self._last_look, 2 * _TICK)
        self.spent += max(cpu - self._cpu, 0 if awake else elapsed)
        self._watched += elapsed
        self._cpu, self._last_look = cpu, now
        # The kernel's own limit comes first; this one catches shared mappings.
        if memory > (limits.memory_mb + 1024) * MB:
            raise Exceeded(f"used more than the limit of {limits.memory_mb} MB of memory")
        self._check_files()

    def _check_files(self) -> None:
        limits = self._limits
        if self._too_many_files():
            raise Exceeded(
                f"wrote more than the limit of {limits.files_mb} MB or {limits.file_count:,} files"
            )

    def _has_children(self) -> bool:
        """Ask Linux directly where it can say, since psutil would scan every process."""
        lists = list(Path(f"/proc/{self._pid}/task").glob("*/children")) if psutil.LINUX else []
        try:
            return not lists or any(path.read_bytes() for path in lists)
        except OSError:
            return True


def _holds_more(folder: Path, most_bytes: int, most_entries: int) -> bool:
    size = count = 0
    pending = [str(folder)]
    while pending:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    size, count = size + entry.stat(follow_symlinks=False).st_size, count + 1
                    if size >= most_bytes or count > most_entries:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return True  # A folder that cannot be listed could hide anything.
    return False

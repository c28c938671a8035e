"""Noticing a ruled-out shortcut, under whatever name it was imported."""

import dis
import functools
import sys
from types import CodeType, FrameType
from typing import Any

import numpy as np

_TOOLS = ("numpy", "scipy")
_LOOKUPS = ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")


@functools.lru_cache(maxsize=256)
def _instructions(code: CodeType) -> list[dis.Instruction]:
    return list(dis.get_instructions(code))


class Watch:
    """Watches one call. A ban is a package, a module or a function, as in "numpy.linalg.svd".

    Only the student's own calls count: `matrix_rank` may use `svd` inside.
    """

    def __init__(self, bans: tuple[str, ...]) -> None:
        self.bans = [ban for ban in bans if ban.partition(".")[0] in sys.modules]
        self.used: str | None = None
        self._libraries = {ban.partition(".")[0] for ban in self.bans}.union(_TOOLS)
        self._seen: set[Any] = set()

    def __enter__(self) -> "Watch":
        self._previous = sys.getprofile()
        if self.bans:
            sys.setprofile(self._on_event)
        return self

    def __exit__(self, kind: Any, *details: Any) -> None:
        if self.bans:
            if kind is None and sys.getprofile() != self._on_event:
                self.used = "sys.setprofile"
            sys.setprofile(self._previous)

    def _on_event(self, frame: FrameType, event: str, arg: Any) -> None:
        if event != "call" or frame.f_code in self._seen:
            return
        if not self._in_library(frame):
            ban = self._banned_ufunc(frame)
        elif (ban := self._ban_on(frame)) and not self._called_by_student(frame):
            return
        self._seen.add(frame.f_code)
        self.used = self.used or ban

    def _in_library(self, frame: FrameType) -> bool:
        return str(frame.f_globals.get("__name__")).partition(".")[0] in self._libraries

    def _ban_on(self, frame: FrameType) -> str | None:
        module, function = f"{frame.f_globals.get('__name__')}.", frame.f_code.co_name
        if function == "<module>":
            return None
        for ban in self.bans:
            home, _, name = ban.rpartition(".")
            if module.startswith(f"{ban}.") or (module.startswith(f"{home}.") and name == function):
                return ban
        return None

    def _called_by_student(self, frame: FrameType) -> bool:
        """Look through decorators, which unlike a library's functions have no global name."""
        caller = frame.f_back
        while caller is not None and self._in_library(caller):
            name = caller.f_code.co_name
            if name in caller.f_globals or name == "<module>":
                return False
            caller = caller.f_back
        return caller is None or not caller.f_code.co_filename.startswith("<frozen ")

    def _banned_ufunc(self, frame: FrameType) -> str | None:
        """A ufunc runs no Python, so find it among the names that the function uses."""
        for ban in self.bans:
            home, _, name = ban.rpartition(".")
            target = getattr(sys.modules.get(home), "__dict__", {}).get(name)
            if isinstance(target, np.ufunc) and any(
                name == step.argval
                if step.opname in _LOOKUPS
                else step.opname == "LOAD_GLOBAL" and frame.f_globals.get(step.argval) is target
                for step in _instructions(frame.f_code)
            ):
                return ban
        return None

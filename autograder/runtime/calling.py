"""Calling a student's function on one case. Every route goes through `invoke`."""

import contextlib
import dis
import functools
import io
import sys
import traceback
import warnings
from types import FunctionType
from typing import Any

from autograder.runtime import codec
from autograder.runtime.bans import Watch, loaded
from autograder.runtime.carried import CannotCarry
from autograder.runtime.cases import Failure
from autograder.runtime.comparisons import Close, Difference
from autograder.runtime.memory import PeakMemory
from autograder.runtime.objects import LiveCall

Namespace = dict[str, Any]
TODO = Failure("todo", "Not written yet.")
CHANGED = Failure("raised", "It changes an argument, which the docstring forbids. Work on a copy.")


class Discard(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


def invoke(
    namespace: Namespace,
    name: str,
    request: str,
    bans: tuple[str, ...],
    keeps_arguments: bool,
    memory_mb: float | None = None,
) -> str | Failure:
    """Return the encoded result of calling `name` on fresh arguments, or why there is none."""
    function = namespace.get(name)
    if not callable(function):
        found = "is not defined. Did its cell run?" if function is None else "is not a function."
        return Failure("missing", f"`{name}` {found}")
    if is_stub(function):
        return TODO
    try:
        call, returned = live_call(request), False
    except (
        Exception
    ) as error:  # Its library is missing, or the notebook has changed how that works.
        return Failure("raised", f"Making its arguments {_explain(error, function)}")
    watch, memory, modules = Watch(bans, function), PeakMemory(memory_mb), len(sys.modules)
    try:
        with contextlib.redirect_stdout(Discard()), warnings.catch_warnings(), call.seeded():
            warnings.simplefilter("ignore")
            with memory, watch:
                value = function(*call.args, **call.kwargs)
            changed = keeps_arguments and differ([call.args, call.kwargs], request)
            returned = True
            result = codec.dumps(call.observed(value))
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        if watch.used:
            return banned(watch.used)
        if returned and isinstance(error, Difference):
            return Failure("raised", error.message)
        lead = "When the check used your result, it" if returned and call.is_observed else "It"
        return Failure("raised", f"{lead} {_explain(error, function)}")
    # A library that the call itself imported ran unwatched, or took memory of its own.
    if len(loaded(bans)) > len(watch.bans) or (memory.exceeded and len(sys.modules) > modules):
        return invoke(namespace, name, request, bans, keeps_arguments, memory_mb)
    if watch.used:
        return banned(watch.used)
    if memory.exceeded:
        advice = "Look for a large array that the docstring says not to form."
        return Failure("raised", f"It holds more than {memory_mb:g} MB at once. {advice}")
    return CHANGED if changed else result


def live_call(request: str) -> LiveCall:
    return LiveCall(*codec.loads(request, records=True))


def banned(shortcut: str) -> Failure:
    return Failure("banned", f"It uses `{shortcut}`, which this exercise rules out.")


def differ(arguments: list[Any], request: str) -> bool:
    """Allow for rounding: a finite difference may nudge an entry, and then nudge it back."""
    if '{"record":' in request and '{"carried":' not in request:
        with contextlib.suppress(CannotCarry):  # The call has put its own code among them.
            if codec.dumps(arguments, records=True) == request:
                return False
    if (after := codec.dumps(arguments)) == request or after == (before := _as_plain_data(request)):
        return False
    return Close(1e-12, 1e-12).difference(codec.loads(after), codec.loads(before), {}) is not None


@functools.lru_cache(maxsize=32)
def _as_plain_data(request: str) -> str:
    call = live_call(request)
    return codec.dumps([call.args, call.kwargs])


def is_stub(function: Any) -> bool:
    """Tell whether the first thing that the function does is to raise NotImplementedError."""
    if type(function) is not FunctionType:
        return False
    if function.__code__.co_names[:1] != ("NotImplementedError",):
        return False
    steps = (op for op in dis.get_instructions(function) if op.opname not in ("RESUME", "NOP"))
    return next(steps).argval == "NotImplementedError"


def error_lines(error: BaseException) -> list[str]:
    """Return the end of a traceback.

    Python's search for a hint can itself fail: 3.15 lists folders that the sandbox may have closed.
    """
    try:
        return traceback.format_exception_only(error)
    except Exception:
        return [f"{type(error).__name__}: {BaseException.__str__(error)}\n"]


def _explain(error: BaseException, function: Any) -> str:
    summary = error_lines(error)[-1].strip()[:300]
    home = getattr(function, "__globals__", None)
    own = [step for step in traceback.walk_tb(error.__traceback__) if step[0].f_globals is home]
    if not own:
        return f"raised {summary}"
    place = traceback.StackSummary.extract(iter(own[-1:]))[0]
    line = f": `{place.line[:120]}`" if place.line else "."
    return f"raised {summary}, in `{place.name}` at line {place.lineno}{line}"

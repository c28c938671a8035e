"""Sharing independent jobs among the cores, where a process can safely be forked."""

import contextlib
import functools
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from typing import Any, Generic, ParamSpec, TypeVar

from autograder.sandbox.scheduling import take_turns

P = ParamSpec("P")
T = TypeVar("T")

# In a worker, the jobs that it inherited. They hold a course's own code, which cannot be pickled.
_jobs: list[Callable[..., Any]] = []


@contextlib.contextmanager
def in_parallel(
    jobs: Sequence[Callable[[], T]], longest: Collection[int] = ()
) -> Iterator[Iterator[T]]:
    """Start the jobs, and yield their results in order. A job must be safe to run twice.

    One that fails in a worker is run again here, so that its error comes with its traceback.
    Without workers, each job is run when its result is asked for.
    Those at the positions `longest` start first, so that none is left to run alone at the end.
    """
    if (workers := min(len(jobs), core_count())) < 2 or not can_fork():
        yield (job() for job in jobs)
        return
    pool = _forked(workers, jobs)
    try:
        order = sorted(range(len(jobs)), key=lambda index: index not in longest)
        started = {index: pool.submit(_run, index) for index in order}
        futures = [started[index] for index in range(len(jobs))]
        yield (
            job() if future.exception() else future.result()
            for job, future in zip(jobs, futures, strict=True)
        )
    finally:
        pool.shutdown(cancel_futures=True)


class Pool(Generic[P, T]):
    """Calls one function for many arguments at once: in forks, or in threads where those are unsafe.

    A fork inherits the function with all that it holds, so only arguments and results are pickled.
    No more workers start than there will be `calls`.
    """

    def __init__(
        self, function: Callable[P, T], width: int | None, calls: int, forked: bool = True
    ) -> None:
        forked = forked and can_fork()
        self.width = max(min(width or (core_count() if forked else thread_count()), calls), 1)
        self._function, self._forked = function, forked and self.width > 1
        self._pool: Executor = (
            _forked(self.width, [function]) if self._forked else ThreadPoolExecutor(self.width)
        )

    def submit(self, *arguments: P.args, **options: P.kwargs) -> Future[T]:
        function = functools.partial(_run, 0) if self._forked else self._function
        return self._pool.submit(function, *arguments, **options)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)


def core_count() -> int:
    """Return how many cores this process may run on."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def thread_count() -> int:
    """One more than the cores keeps them busy while a child waits for its thread."""
    return core_count() + 1


def can_fork() -> bool:
    """Forking is unsafe beside other threads, and beside the system libraries of macOS."""
    return sys.platform == "linux" and threading.active_count() == 1


def _forked(width: int, jobs: Sequence[Callable[..., Any]]) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(width, multiprocessing.get_context("fork"), _start, (jobs,))


def _start(jobs: Sequence[Callable[..., Any]]) -> None:
    gc.freeze()  # Looking through what was inherited would copy every page of it.
    _jobs[:] = jobs
    take_turns()
    _on_interrupt(signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _on_interrupt(handler: signal.Handlers | Callable[..., Any]) -> None:
    """A command that ignores Ctrl-C, as one in a script's background does, keeps its workers."""
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, handler)


def _end_with_parent() -> None:
    """A worker that outlived a killed command would keep its locks."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(index: int, /, *arguments: Any, **options: Any) -> Any:
    # On Ctrl-C a job unwinds first, so that it ends any process of its own.
    _on_interrupt(signal.default_int_handler)
    try:
        return _jobs[index](*arguments, **options)
    except KeyboardInterrupt:
        os._exit(1)
    finally:
        _on_interrupt(signal.SIG_DFL)

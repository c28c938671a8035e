"""Locks for multiprocessing without /dev/shm, through which two students could reach each other."""

import _multiprocessing
import ctypes
import mmap
import multiprocessing.heap
import multiprocessing.synchronize
from typing import Any

_SemLock = _multiprocessing.SemLock
_pages: list[mmap.mmap] = []


def use_unnamed_semaphores() -> None:
    """Put each semaphore in memory that only forks share. Shared arrays go to the own folder."""
    _multiprocessing.SemLock = _unnamed
    multiprocessing.heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
    if multiprocessing.get_all_start_methods()[0] != "fork":
        multiprocessing.set_start_method("fork", force=True)


def _unnamed(kind: int, value: int, maximum: int, name: str, unlink: bool) -> Any:
    _pages.append(mmap.mmap(-1, mmap.PAGESIZE))
    address = ctypes.addressof(ctypes.c_char.from_buffer(_pages[-1]))
    if ctypes.CDLL(None).sem_init(ctypes.c_void_p(address), 1, value):
        raise OSError(f"a semaphore cannot start at {value}")
    return _SemLock._rebuild(address, kind, maximum, None)

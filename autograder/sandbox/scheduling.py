"""How the processes that grade share the cores."""

import contextlib
import os
import sys


def take_turns(pid: int = 0) -> None:
    """Have a process, or else this thread, wait for a core on waking rather than seize one.

    A judge and its child would otherwise interrupt each other at every reply. Forks inherit this.
    """
    if sys.platform == "linux":
        with contextlib.suppress(OSError):  # Some containers refuse, which only costs time.
            os.sched_setscheduler(pid, os.SCHED_BATCH, os.sched_param(0))

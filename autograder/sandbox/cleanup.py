"""Ending a child and removing its folder, whatever it left there."""

import contextlib
import os
import shutil
import signal
import subprocess
from pathlib import Path


def kill_group(pid: int) -> None:
    """Kill a forked child and all that it started. It may not have made its group yet."""
    for target in (-pid, pid):
        with contextlib.suppress(ProcessLookupError):
            os.kill(target, signal.SIGKILL)


def remove_folder(folder: Path) -> None:
    with contextlib.suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    if os.name == "posix" and folder.exists():
        # Folders nested past Python's stack, or made unreadable. Neither tool follows links.
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, "--", folder], capture_output=True)

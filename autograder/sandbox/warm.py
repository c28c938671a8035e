"""The warm parent: import the libraries once, then fork a child for each notebook.

Children inherit its memory, so it never holds a solution, a case, a secret or a submission.
"""

import gc
import os
import pickle
import socket
import sys
import tempfile
from pathlib import Path

from autograder.errors import UserError
from autograder.runtime.records import record_types
from autograder.sandbox import child
from autograder.sandbox.channel import ID_BYTES
from autograder.sandbox.cleanup import kill_group, remove_folder
from autograder.sandbox.confine import Confinement
from autograder.sandbox.denials import Denials
from autograder.sandbox.profile import PYPLOT, Profile
from autograder.sandbox.rehearsal import rehearse
from autograder.sandbox.shell import Shell, make_shell

_FIRST_PLOT = """
import matplotlib.pyplot as plt
figure, (left, right) = plt.subplots(1, 2)
left.plot([0, 1], [0, 1], "o-", label="$x^2$")
left.legend()
left.scatter([0], [1])
left.set_title("a")  # Each size of text looks its font up anew.
left.text(0, 0, "a", size=8)
right.imshow([[0, 1], [1, 0]])
plt.show()
"""
# An optimiser's first step imports as much again as PyTorch itself. No gradient is taken here,
# because autograd may start threads, which a fork would lose.
_FIRST_STEP = """
import torch
torch.optim.Adam([torch.zeros(1, requires_grad=True)]).step()
"""
_FIRST_USES = {PYPLOT: _FIRST_PLOT, "torch": _FIRST_STEP}


def _use_once(shell: Shell, modules: list[str]) -> None:
    """A library's first use loads much that every child would load again."""
    for name in modules:
        if name in _FIRST_USES and name in sys.modules:
            shell.run(_FIRST_USES[name])
            if name == PYPLOT:
                from autograder.sandbox.plotting import quicken_figures

                quicken_figures(shell)


def _settle(shell: Shell) -> None:
    """Empty the namespace, and spare IPython and the children a search of all that is loaded."""
    gc.freeze()
    shell.reset(new_session=True)
    gc.freeze()


def warm_up(profile: Profile) -> Shell:
    shell = make_shell(profile)
    record_types()
    # Marking our own homeworks seldom draws, so there the launcher says when a plot is coming.
    later = ("matplotlib",) if profile.inert_checks else ()
    modules = [name for name in profile.preload if not name.startswith(later)]
    # NumPy imports the last three when it first opens a file.
    child.preload(["numpy.random", "numpy.testing", *modules, "bz2", "gzip", "lzma"])
    _use_once(shell, ["torch"] if profile.inert_checks else list(_FIRST_USES))
    for source in ("1", "1 / 0"):
        shell.run(source)
    if profile.inert_checks:
        rehearse(shell, profile)
    child.prepare(profile)
    _settle(shell)
    gc.enable()
    return shell


def main(control: socket.socket, profile: Profile, scratch: Path) -> None:
    """Fork on each request, until the grader hangs up or dies. Then leave nothing behind."""
    children: set[int] = set()
    ended: set[int] = set()
    expected: set[str] = set()
    try:
        shell = warm_up(profile)
        try:
            confinement = Confinement(profile, scratch)
        except Exception as error:
            control.send(pickle.dumps(str(error) if isinstance(error, UserError) else repr(error)))
            while control.recv(8192):
                pass  # Hanging up on a request that is unread would lose that answer.
            return
        control.send(pickle.dumps(confinement.guards))
        while True:
            message, descriptors, _, _ = socket.recv_fds(control, 8192, 1)
            if not message:
                return
            if not (descriptors or message.isdigit()):
                if (module := message.decode()) not in expected:
                    expected.add(module)
                    child.preload([module])
                    _use_once(shell, [module])
                    _settle(shell)
                    confinement.measure()
            elif not descriptors:
                # Until it is reaped a child keeps its id, so the judge never kills a stranger.
                children.discard(int(message))
                ended = {
                    pid for pid in (*ended, int(message)) if not os.waitpid(pid, os.WNOHANG)[0]
                }
            elif pid := os.fork():
                children.add(pid)
                os.close(descriptors[0])
            else:
                _become_child(descriptors[0], confinement, shell, *pickle.loads(message))
    except ConnectionError:
        return
    finally:
        for pid in children:
            kill_group(pid)
        remove_folder(scratch)


def _become_child(
    channel: int, confinement: Confinement, shell: Shell, folder: Path, home: Path
) -> None:
    try:
        connection = socket.socket(fileno=channel)
        connection.sendall(os.getpid().to_bytes(ID_BYTES))
        try:
            confinement.enter(folder, home, channel)
        except Exception as error:
            connection.sendall(f"{type(error).__name__}: {error}\n".encode())
            return
        tempfile.tempdir = None
        shell.store_in(folder / ".ipython")
        shell.denials = Denials()  # The parent's is shared with every other child.
        if confinement.profile.confined:
            shell.denials.watch(str(folder), confinement.profile.subprocesses)
            confinement.imitate_landlock(folder)
        connection.sendall(b"ready\n")
        child.serve(connection, shell, confinement.profile)
    finally:
        os._exit(0)

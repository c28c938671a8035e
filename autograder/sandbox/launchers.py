"""Starting children: forked from a warm parent on Linux, or spawned afresh anywhere."""

import contextlib
import os
import pickle
import re
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from autograder.errors import UserError
from autograder.sandbox.channel import ID_BYTES, Channel
from autograder.sandbox.cleanup import kill_family, kill_group, remove_folder
from autograder.sandbox.guards import Guards
from autograder.sandbox.profile import PYPLOT, Profile
from autograder.sandbox.scheduling import take_turns

_PASSED = ["PATH", "HOME", "LANG", "LC_ALL", "TZ", "LD_LIBRARY_PATH", "PYTHONPATH", "SYSTEMROOT"]
_PASSED += ("USERPROFILE", "APPDATA", "PYTHONUSERBASE", "XDG_CACHE_HOME", "MPLCONFIGDIR")
_PASSED += ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONDONTWRITEBYTECODE")
_PASSED += ("USER", "LOGNAME")
if sys.platform == "win32":
    _PASSED += ("TEMP", "TMP", "LOCALAPPDATA", "WINDIR", "SYSTEMDRIVE", "COMSPEC", "PATHEXT")
_FIXED = {
    **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MALLOC_ARENA_MAX": "2",
    "PYTEST_ADDOPTS": "-p no:sml",  # Our plugin is among the files that a child cannot read.
    "JOBLIB_MULTIPROCESSING": "0",  # `n_jobs` then gives the same result with no new process.
}
# A pattern that starts with its letters is searched for many times faster.
_PLOTS = re.compile(r"p(?:lotlib|(?<!\wp)(?:lt|yplot)\.)")
_PART_OF_SCIPY = re.compile(
    r"scipy(?:\.| import )(cluster|fft|integrate|interpolate|linalg|ndimage|optimize|signal"
    r"|sparse|spatial|special|stats)\b"
)


class NoConfinement(UserError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"student code cannot be confined here: {cause}. To run it with all your own rights"
            " instead, add --no-sandbox"
        )
        self.cause = cause

    def __reduce__(self) -> tuple[type, tuple[str]]:
        """A worker of a cluster sends it back pickled."""
        return NoConfinement, (self.cause,)


class Launcher:
    """Spawns a fresh, unconfined interpreter for each child."""

    limits_files = False

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.scratch = Path(tempfile.mkdtemp(prefix="sml-")).resolve()

    @contextlib.contextmanager
    def child(self, folder: Path, home: Path) -> Iterator[Channel]:
        """Start a child that owns `folder`, and works in `home` within it."""
        ours, theirs = socket.socketpair()
        with ours, self._interpreter(theirs, home, scratch=None) as process:
            try:
                yield Channel(ours, process.pid, self.profile.limits)
            finally:
                kill_family(process)

    def guards(self) -> Guards:
        """Return what confines the children, or raise `NoConfinement`."""
        return Guards()

    def expect(self, code: str) -> None:
        """Get ready for the imports of some code that is about to run."""

    def close(self) -> None:
        remove_folder(self.scratch)

    def _interpreter(
        self, end: socket.socket, folder: Path, scratch: Path | None
    ) -> subprocess.Popen:
        """Start the sandbox's entry, with none of the grader's tokens in its environment."""
        passed = {name: os.environ[name] for name in _PASSED if name in os.environ}
        environment = {"USER": "student"} | passed | dict(self.profile.variables) | _FIXED
        environment["IPYTHONDIR"] = str(self.scratch / "ipython")
        python, flags = sys.executable, 0
        if sys.platform == "win32":
            # In a virtual environment, python.exe starts a second process, which could not take
            # the socket. So start that one directly, as multiprocessing does.
            python, environment["__PYVENV_LAUNCHER__"] = sys._base_executable, sys.executable
            flags = subprocess.CREATE_NEW_PROCESS_GROUP  # Ctrl+C is for us, and not for a cell.
        with end:
            process = subprocess.Popen(
                [python, "-P", "-m", "autograder.sandbox"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=None if scratch else subprocess.DEVNULL,
                cwd=folder,
                env=environment,
                pass_fds=() if sys.platform == "win32" else (end.fileno(),),
                start_new_session=True,
                creationflags=flags,
            )
            if sys.platform == "win32":
                handle = end.share(process.pid)
            else:
                handle = end.fileno()
            assert process.stdin
            with process.stdin:
                process.stdin.write(pickle.dumps((self.profile, scratch, handle)))
        return process


class WarmLauncher(Launcher):
    """Forks children from one warm parent, which warms up while the caller goes on.

    Once it has given its `guards`, a fork of this process may ask it for children too.
    """

    limits_files = True

    def __init__(self, profile: Profile) -> None:
        from autograder.sandbox.users import Users

        super().__init__(profile)
        self._users = Users()
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._parent = self._interpreter(theirs, self.scratch, self.scratch)
        take_turns(self._parent.pid)
        self._lock = threading.Lock()
        self._greeting: Guards | str | None = None
        self._expected: set[str] = set()

    @contextlib.contextmanager
    def child(self, folder: Path, home: Path) -> Iterator[Channel]:
        if self.guards().own_user:
            self._users.hand_over(folder)
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                self._tell(pickle.dumps((folder, home)), theirs.fileno())
            # A child says this before all else, so its parent need not know who asked for it.
            pid = int.from_bytes(_received(ours, ID_BYTES))
            try:
                yield Channel(ours, pid, self.profile.limits)
            finally:
                kill_group(pid)
                # If the parent died, the child died with it, and that was not the student's doing.
                self._tell(b"%d" % pid)

    def guards(self) -> Guards:
        with self._lock:
            return self._greet()

    def expect(self, code: str) -> None:
        """Do once what each child would take up to a second over: import SciPy, or first plot."""
        if not self.profile.inert_checks:
            return
        wanted = {f"scipy.{part}" for part in _PART_OF_SCIPY.findall(code)}
        wanted |= {PYPLOT} if _PLOTS.search(code) else set()
        for module in sorted(wanted - self._expected):
            self._expected.add(module)
            with contextlib.suppress(UserError):  # Asking for a child will say why it has gone.
                self._tell(module.encode())

    def close(self) -> None:
        with self._control, contextlib.suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)  # Our workers hold it too.
        self._parent.wait()
        super().close()
        self._users.close()

    def _greet(self) -> Guards:
        if self._greeting is None:
            self._greeting = pickle.loads(_received(self._control, 1 << 18))
        if not isinstance(self._greeting, Guards):
            raise NoConfinement(str(self._greeting))
        return self._greeting

    def _tell(self, message: bytes, *descriptors: int) -> None:
        try:
            socket.send_fds(self._control, [message], descriptors)
        except OSError:
            raise _parent_lost() from None


def _received(connection: socket.socket, most: int) -> bytes:
    with contextlib.suppress(ConnectionError):
        if said := connection.recv(most):
            return said
    raise _parent_lost()


def _parent_lost() -> UserError:
    return UserError("the grader's helper process ended early. Run the command again")


def open_launcher(profile: Profile) -> Launcher:
    if sys.platform == "linux":
        return WarmLauncher(profile)
    if profile.confined:
        raise NoConfinement(f"that needs Linux, and this is {sys.platform}")
    return Launcher(profile)

"""Turning a fresh fork into a confined child, before any student code or thread starts."""

import ctypes
import os
import resource
import signal
from pathlib import Path

from autograder.errors import UserError
from autograder.sandbox import users
from autograder.sandbox.guards import Guards
from autograder.sandbox.profile import MB, Profile

_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE, _PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 1, 4, 36, 38
_CAPABILITY_VERSION = 0x20080522
# Workers need more: PyTorch keeps a file open for each tensor that they share.
_OPEN_FILES, _OPEN_FILES_WITH_WORKERS = 256, 1024


def _strongest_guards(profile: Profile, libc: ctypes.CDLL) -> Guards:
    from autograder.sandbox.files import working_abi

    root = os.geteuid() == 0
    if lack := _lack_of_seccomp(libc):
        if root and profile.disposable:
            return Guards(own_user=True)
        raise UserError(lack)
    if not ((abi := working_abi()) or root):
        raise UserError(
            "Landlock is missing. Use Linux 5.13 or newer with Landlock enabled, or run as root"
        )
    return Guards(abi, seccomp=True, own_user=root and (profile.disposable or not abi))


def _lack_of_seccomp(libc: ctypes.CDLL) -> str:
    try:
        from autograder.sandbox.syscalls import kernel_filters
    except (ImportError, OSError, RuntimeError) as error:
        return f"libseccomp cannot be loaded ({error}). Install it"
    return "" if kernel_filters(libc) else "this kernel takes no seccomp filter"


class Confinement:
    """Raises at construction where the kernel, the libraries or the permissions cannot confine."""

    def __init__(self, profile: Profile, scratch: Path) -> None:
        self.profile = profile
        self.libc = ctypes.CDLL(None, use_errno=True)
        self.guards = _strongest_guards(profile, self.libc) if profile.confined else Guards()
        self.kept: list[int] = []
        if self.guards.own_user:
            self._prepare_users(scratch)
        if profile.confined:
            self._prepare_rules(scratch)
        self.limits = {
            resource.RLIMIT_FSIZE: profile.limits.files_mb * MB,
            resource.RLIMIT_NOFILE: _OPEN_FILES_WITH_WORKERS
            if profile.subprocesses
            else _OPEN_FILES,
            resource.RLIMIT_CORE: 0,
        }
        self.measure()

    def measure(self) -> None:
        """Call this after an import, since what a child inherits does not count as its memory."""
        held = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        self.limits[resource.RLIMIT_DATA] = held + self.profile.limits.memory_mb * MB

    def _prepare_users(self, scratch: Path) -> None:
        from autograder.sandbox.permissions import require_closed, require_open

        scratch.chmod(0o711)
        try:
            users.require_rights()
            if not self.guards.landlock:
                require_closed(self.profile)
            require_open(self.profile, scratch)
        except UserError as error:
            reason = "" if self.guards.landlock else "Landlock is missing, so "
            raise UserError(f"{reason}it has to run as another user, but {error}") from None

    def _prepare_rules(self, scratch: Path) -> None:
        from autograder.sandbox import workers
        from autograder.sandbox.files import SCOPED_ABI, FileRules
        from autograder.sandbox.imitation import Imitation

        landlock = self.guards.landlock
        if landlock:
            # The rules keep a descriptor open for each path.
            most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
            self.files = FileRules(self.profile, scratch, landlock)
            self.kept = [self.files.shared]
        else:
            self.imitation = Imitation(self.profile, scratch)
        # A user can signal only its own processes.
        scoped = landlock >= SCOPED_ABI or self.guards.own_user
        if self.guards.seccomp:
            from autograder.sandbox.syscalls import SyscallRules

            self.syscalls = SyscallRules(self.profile.subprocesses, scoped, bool(landlock))
        workers.use_stand_ins(can_signal=scoped)

    def enter(self, folder: Path, home: Path, channel: int) -> None:
        os.setsid()
        if self.guards.landlock:
            self.files.close_inherited()
        # Point inherited descriptors at nothing rather than close them: an object of the
        # parent's may still own the number, and would close whichever file took it next.
        for name in os.listdir("/proc/self/fd"):
            if (descriptor := int(name)) > 2 and descriptor not in (channel, *self.kept):
                os.dup2(0, descriptor, inheritable=False)
        os.dup2(1, 2)
        os.environ.update(dict.fromkeys(("HOME", "TMPDIR"), str(folder)))
        for name in ("XDG_CACHE_HOME", "MPLCONFIGDIR"):
            os.environ.pop(name, None)  # They are out of reach now, and libraries would complain.
        os.chdir(home)
        for kind, value in self.limits.items():
            hard = resource.getrlimit(kind)[1]
            resource.setrlimit(kind, (value if hard < 0 else min(value, hard),) * 2)
        if self.profile.confined:
            self.libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        if self.guards.landlock:
            self.files.apply(folder)
        if self.guards.own_user:
            users.become_owner(folder)
            # A change of user closes a process's /proc even to its own workers.
            self.libc.prctl(_PR_SET_DUMPABLE, 1, 0, 0, 0)
        self.libc.prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0)
        self.libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        if self.profile.confined:
            header, nothing = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
            if self.libc.capset(header, nothing):
                raise OSError(ctypes.get_errno(), "capabilities could not be dropped")
        if self.guards.seccomp:
            self.syscalls.apply(self.libc)

    def imitate_landlock(self, folder: Path) -> None:
        """Call this after the denials are watched: a hook that raises hides the event from later ones."""
        if not self.guards.landlock:
            self.imitation.start(folder)

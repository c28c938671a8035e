"""The files of a download, zip or folder, without those that it would be unsafe to take."""

import contextlib
import functools
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from autograder.errors import UserError
from autograder.sandbox.profile import MB

MAX_MB, MAX_FILES, MAX_DEPTH = 10_000, 200_000, 20
DAMAGED = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError)
_MAX_NAME_BYTES, _MAX_PATH_BYTES = 255, 1000
_CLUTTER = re.compile(
    r"__MACOSX|\._.*|\.DS_Store|Thumbs\.db|desktop\.ini|\.ipynb_checkpoints|__pycache__|\.git|\.venv"
)


@dataclass(frozen=True)
class File:
    """`saved` is the zip's own date for it, as a number such as 20270201235900, or 0."""

    path: str
    size: int
    read: Callable[[], bytes]
    saved: int = 0


@dataclass
class Download:
    """`left_out` gives the reason for each file that is not collected, by its path."""

    name: str
    files: dict[str, File] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    size: int = 0

    def add(self, file: File, regular: bool) -> None:
        parts = file.path.split("/")
        self.size += file.size
        if self.size > MAX_MB * MB or len(self.files) + len(self.left_out) >= MAX_FILES:
            raise UserError(
                f"{self.name} is over the limit of {MAX_MB:,} MB or {MAX_FILES:,} files, unpacked"
            )
        lengths = [len(os.fsencode(part)) for part in parts]
        if ".." in parts or not parts[0] or re.match(r"[A-Za-z]:(/|$)", file.path):
            self.left_out[file.path] = "refused, since it points outside the folder"
        elif not regular:
            self.left_out[file.path] = "refused, since it is a link or a device"
        elif (
            len(parts) > MAX_DEPTH
            or max(lengths) > _MAX_NAME_BYTES
            or sum(lengths) > _MAX_PATH_BYTES
        ):
            self.left_out[file.path] = "refused, since its path is too long or too deep"
        elif re.search("[\ud800-\udfff]", file.path):
            self.left_out[file.path] = "its name is not UTF-8, so rename it"
        elif file.path in self.files:
            self.left_out[file.path] = "the zip has two files of this name, and the first was taken"
        elif not any(map(_CLUTTER.fullmatch, parts)):
            self.files[file.path] = file


@contextlib.contextmanager
def open_download(path: Path) -> Iterator[Download]:
    download = Download(path.name)
    if path.is_dir():
        _add_folder(download, path)
        yield download
        return
    if path.suffix == ".ipynb" and path.exists():
        raise UserError(
            f"{path.name} is one notebook. Put it in a folder, named with the student's id as in "
            "late/1004711.ipynb, and collect that folder"
        )
    try:
        archive = zipfile.ZipFile(path, metadata_encoding="utf-8")
    except (zipfile.BadZipFile, NotImplementedError):
        raise UserError(
            f"{path.name} is neither a folder nor a whole zip. Download it again"
        ) from None
    except UnicodeError:
        raise UserError(
            f"the names in {path.name} are not UTF-8. Unzip it, and collect the folder"
        ) from None
    with archive:
        for entry in archive.infolist():
            name = re.sub(r"/(\.?/)+", "/", entry.filename.replace("\\", "/")).removeprefix("./")
            if name and not name.endswith(("/", "/.")):
                read = functools.partial(_read_entry, archive, entry)
                saved = int("{}{:02}{:02}{:02}{:02}{:02}".format(*entry.date_time))
                regular = stat.S_IFMT(entry.external_attr >> 16) in (0, stat.S_IFREG)
                download.add(File(name, entry.file_size, read, saved), regular)
        yield download


def _read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # Python unpacks the other methods with no bound, whatever size the entry claims.
        raise zipfile.BadZipFile("it is compressed by an unusual method")
    with archive.open(entry) as member:
        return member.read(entry.file_size + 1)


def _add_folder(download: Download, root: Path) -> None:
    def unreadable(error: OSError) -> None:
        download.left_out[os.path.relpath(error.filename, root)] = f"{error.strerror}"

    for directory, folders, names in os.walk(root, onerror=unreadable):
        links = [name for name in folders if Path(directory, name).is_symlink()]
        folders[:] = sorted(name for name in folders if not _CLUTTER.fullmatch(name))
        for name in sorted(names + links):
            path = Path(directory, name)
            status = path.lstat()
            file = File(path.relative_to(root).as_posix(), status.st_size, path.read_bytes)
            download.add(file, stat.S_ISREG(status.st_mode))

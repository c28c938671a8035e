"""The checks of a graded release: public cases and statements, read from the release's zip."""

import functools
import zipfile
from pathlib import Path
from typing import Any

from autograder.runtime import codec
from autograder.runtime.cases import Suite
from autograder.runtime.checker import Checker, confirm_readable
from autograder.runtime.display import Message, card

FORMAT = 1


def zip_name(homework: str) -> str:
    return f"{homework}_checks.zip"


class FrozenChecks:
    """Reads data from the zip, and runs none of its code."""

    graded = True

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        self.read = functools.cache(self._read)
        index = self.read("index")
        self.exercises: list[str] = index["exercises"]
        self.hand: list[str] = list(index["digests"])

    def _read(self, entry: str) -> Any:
        with zipfile.ZipFile(self._path) as archive:
            return codec.loads(archive.read(f"checks/{entry}.json"), records=True)

    def suite(self, name: str) -> Suite:
        return self.read(f"exercises/{name}")

    def statement(self, name: str, variant: int) -> Message:
        return Message(*self.read(f"statements/{name}")[variant])

    def respond(self, name: str, variant: int, answer: Any) -> tuple[bool, Message]:
        return confirm_readable(name, self.read(f"forms/{name}")[variant], answer)

    def solution(self, name: str, variant: int) -> Message:
        return card("○ A graded homework holds no solutions.", [])


def open_checks(homework: str) -> Checker:
    """Return the `check` object of a released notebook, whose zip is in the working folder."""
    return Checker(FrozenChecks(Path(zip_name(homework))))

"""Collecting what a cell prints and displays, under the limits."""

import base64
import io
import os
import tempfile
from typing import Any

from autograder.sandbox.profile import MB, Limits

IMAGE_TYPES = ("image/png", "image/jpeg", "image/svg+xml")
_MAX_OUTPUTS = 500


class Outputs:
    """One cell's outputs, as [kind, text, image type, image] lists."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self.start()

    def start(self) -> None:
        self.items: list[list[str]] = []
        self.cut = self._complained = False
        self._text_left = self._limits.cell_output_chars
        self._images_left = self._limits.reply_mb * MB // 2

    def add(self, kind: str, text: str, image_type: str = "", image: str = "") -> None:
        if kind not in ("error", "result"):
            if self._text_left <= 0 or len(self.items) >= _MAX_OUTPUTS:
                self.cut = True
                # Text on stderr fails a plain test, however much was printed before it.
                if kind == "stderr" and not self._complained:
                    self._complained = True
                    self.items.append([kind, text[:200].encode(errors="replace").decode(), "", ""])
                return
            self.cut |= len(text) > self._text_left or len(image) > self._images_left
            text = text[: self._text_left]
        if len(image) > self._images_left:
            image_type = image = ""
        self._text_left -= len(text)
        self._images_left -= len(image)
        text = text[: self._limits.cell_output_chars].encode(errors="replace").decode()
        if kind in ("stdout", "stderr") and self.items and self.items[-1][0] == kind:
            self.items[-1][1] += text
        else:
            self.items.append([kind, text, image_type, image])

    def add_bundle(self, kind: str, bundle: dict[str, Any]) -> None:
        """Keep the text and one image. HTML and scripts would run in a marker's browser."""
        image_type = next((name for name in IMAGE_TYPES if name in bundle), "")
        image = bundle.get(image_type, "")
        if image_type == "image/svg+xml" and isinstance(image, str):
            image = image.encode()
        if isinstance(image, bytes):
            image = base64.b64encode(image).decode()
        text = bundle.get("text/markdown") or bundle.get("text/plain", "")
        self.add(kind, str(text), image_type, "".join(str(image).split()))


class ProgramOutput:
    """Catches what other programs print, which a Jupyter kernel also shows in the cell."""

    def __init__(self, limits: Limits) -> None:
        self._most = limits.cell_output_chars + 1
        self._files = {}
        for descriptor, name in enumerate(("stdout", "stderr"), start=1):
            self._files[name] = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
            os.dup2(self._files[name].fileno(), descriptor)

    def move_to(self, outputs: Outputs) -> None:
        for name, file in self._files.items():
            file.seek(0)
            if data := file.read(self._most):
                outputs.add(name, data.decode(errors="replace"))
                file.truncate(0)
                file.seek(0)


class Stream(io.TextIOBase):
    """Stands in for sys.stdout or sys.stderr."""

    encoding = "utf-8"

    def __init__(self, outputs: Outputs, name: str) -> None:
        self._outputs, self.name = outputs, name

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if text:
            self._outputs.add(self.name, text)
        return len(text)

    def fileno(self) -> int:
        return 1 if self.name == "stdout" else 2

    def close(self) -> None:
        """Stay open for the cells that follow."""

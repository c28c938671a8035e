"""An IPython shell that behaves as a Jupyter kernel would, with no kernel around it."""

import numbers
import subprocess
import sys
import traceback
import warnings
from typing import Any

import numpy as np
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from autograder.sandbox.outputs import IMAGE_TYPES, Outputs, Stream
from autograder.sandbox.profile import INSTALLER, Profile

_TRACEBACK_FRAMES = 8


class _Publisher(DisplayPublisher):
    shell: "Shell"

    def publish(self, data: dict[str, Any], *details: Any, **options: Any) -> None:
        self.shell.outputs.add_bundle("display", data)

    def clear_output(self, wait: bool = False) -> None:
        items = self.shell.outputs.items
        self.shell.outputs.start()
        self.shell.outputs.items += [item for item in items if item[0] == "error"]


class _ResultHook(DisplayHook):
    shell: "Shell"

    def write_output_prompt(self) -> None:
        """A notebook has no Out[n] prompt in its text."""

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        self.shell.outputs.add_bundle("result", format_dict)

    def finish_displayhook(self) -> None:
        self._is_active = False


class Shell(InteractiveShell):
    outputs: Outputs
    subprocesses = False
    error: str | None = None

    def run(self, source: str) -> dict[str, Any]:
        """Run a cell, and return what the judge's `CellRun` holds."""
        self.outputs.start()
        self.error = None
        self.attach_streams()
        value = self.run_cell(source, store_history=True).result
        value = value[()] if type(value) is np.ndarray and value.ndim == 0 else value
        number = None
        if type(value) in (bool, np.bool_):
            number = repr(bool(value))
        elif isinstance(value, numbers.Real) and not abs(value) > 1e300:  # type: ignore[operator]
            number = repr(float(value))
        outputs = self.outputs
        return {"outputs": outputs.items, "cut": outputs.cut, "error": self.error, "number": number}

    def attach_streams(self) -> None:
        if sys.stdout is sys.__stdout__:
            sys.stdout, sys.stderr = Stream(self.outputs, "stdout"), Stream(self.outputs, "stderr")
        warnings.showwarning = self._show_warning

    def _show_warning(
        self, message: Any, category: Any, filename: str, lineno: int, *_: Any, **__: Any
    ) -> None:
        self.outputs.add("warning", warnings.formatwarning(message, category, filename, lineno))

    def showtraceback(self, exc_tuple: Any = None, *details: Any, **options: Any) -> None:
        """Use the standard library's traceback: IPython's takes longer than most notebooks."""
        error = (exc_tuple or sys.exc_info())[1]
        if error is None:
            return
        own = [
            s
            for s in traceback.walk_tb(error.__traceback__)
            if "IPython" not in s[0].f_code.co_filename
        ]
        frames = traceback.StackSummary.extract(iter(own[-_TRACEBACK_FRAMES:])).format()
        self.error = type(error).__name__
        self.outputs.add("error", "".join([*frames, *traceback.format_exception_only(error)]))

    def showsyntaxerror(self, *details: Any, **options: Any) -> None:
        self.showtraceback()

    def showindentationerror(self) -> None:
        self.showtraceback()

    def show_usage_error(self, error: Exception) -> None:
        self.showtraceback((type(error), error, None))

    def enable_gui(self, gui: Any = None) -> None:
        """There is no event loop to join."""

    def enable_matplotlib(self, gui: Any = None) -> Any:
        return super().enable_matplotlib("inline")

    def ask_exit(self) -> None:
        """`exit()` ends nothing: the later cells still count."""

    def system(self, cmd: str) -> None:
        print(self._command(cmd), end="")

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        text = self._command(cmd, depth)
        return SList(text.splitlines()) if split else text

    def _command(self, command: str, depth: int = 0) -> str:
        if INSTALLER.search(command) or not self.subprocesses:
            self.outputs.add("warning", f"The grader did not run this shell command: {command}\n")
            return ""
        done = subprocess.run(
            self.var_expand(command, depth=depth + 2),
            shell=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
        self.user_ns["_exit_code"] = done.returncode
        return done.stdout


def make_shell(profile: Profile) -> Shell:
    config = Config()
    config.HistoryManager.enabled = False
    config.InlineBackend.print_figure_kwargs = {"bbox_inches": "tight"}
    shell = Shell.instance(
        config=config,
        display_pub_class=_Publisher,
        displayhook_class=_ResultHook,
        display_page=True,
    )
    shell.outputs, shell.subprocesses = Outputs(profile.limits), profile.subprocesses
    assert shell.display_formatter
    shell.display_formatter.active_types = ["text/plain", "text/markdown", *IMAGE_TYPES]
    shell.attach_streams()
    return shell

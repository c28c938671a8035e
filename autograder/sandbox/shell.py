"""An IPython shell that behaves as a Jupyter kernel would, with no kernel around it."""

import ast
import builtins
import getpass
import numbers
import os
import re
import signal
import subprocess
import sys
import time
import traceback
import types
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import StdinNotImplementedError
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import ExecutionResult, InteractiveShell
from IPython.utils.text import SList
from traitlets import Instance
from traitlets.config import Config

from autograder.runtime.calling import error_lines
from autograder.runtime.cells import valid_part
from autograder.sandbox.denials import Denial, Denials
from autograder.sandbox.outputs import IMAGE_TYPES, Outputs, ProgramOutput, Stream
from autograder.sandbox.profile import INSTALLER, Profile
from autograder.sandbox.statements import Extent, chosen_statements, only_defines

_TRACEBACK_FRAMES = 8
_MESSAGE_CHARS = 600
# The longer comes first, since installed packages may be inside the standard library's folder.
_LIBRARY_FOLDERS = [
    f"{folder}{os.sep}" for folder in (Path(np.__file__).parents[1], Path(os.__file__).parent)
]
_MAY_BE_MAGIC = re.compile(r"(?m)\?|^[^\S\n]*[!%,;/]|=[^\S\n]*[!%]|\r|\f")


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


class _Transformer(TransformerManager):
    def do_token_transforms(self, lines: list[str]) -> list[str]:
        """Splitting a cell into tokens costs more than running most, and plain Python needs none."""
        if not _MAY_BE_MAGIC.search("".join(lines)):
            return lines
        return super().do_token_transforms(lines)


class Shell(InteractiveShell):
    input_transformer_manager = Instance(_Transformer, ())
    outputs: Outputs
    denials: Denials
    subprocesses = False
    program_output: ProgramOutput | None = None
    error: str | None = None
    kernel = types.SimpleNamespace()  # Libraries take it as the sign of a notebook.
    patience = 1.0
    _began: float | None = None
    _extent: Extent | None = None

    def run(self, source: str, extent: Extent | None = None) -> dict[str, Any]:
        """Run a cell, and return what the judge's `CellRun` holds.

        In Jupyter an error ends the cell. With an `extent`, it ends only its own statement.
        """
        self.outputs.start()
        self.error, self._extent = None, extent
        if (
            extent is not None and "%%time" in source
        ):  # This magic would run the whole cell as one statement.
            source = re.sub(r"\A(\s*)%%time[ \t]*\n", r"\1\n", source)
        self.attach_streams()
        builtins.input = getpass.getpass = _no_input
        signal.signal(signal.SIGINT, self._interrupt)
        self._began = time.monotonic()
        result = self._define(source) or self.run_cell(source, store_history=True)
        if extent is not None and isinstance(result.error_before_exec, SyntaxError):
            self.run_cell(self._without_syntax_errors(source))
        self._began = None
        if self.program_output:
            self.program_output.move_to(self.outputs)
        error = (
            result.error_in_exec if result.error_before_exec is None else result.error_before_exec
        )
        ending = {} if error is None else _place_and_words(error)
        if error is not None:
            if self.error is None:  # The notebook has switched tracebacks off.
                Shell.showtraceback(self, (type(error), error, None))
            error.__traceback__ = None  # Its frames may hold all the memory that there is.
        for kind, text, *_ in self.outputs.items:
            if kind in ("error", "stderr", "warning"):
                self.denials.add_if_told_of(text)
        return ending | {
            "outputs": self.outputs.items,
            "cut": self.outputs.cut,
            "error": self.error,
            "number": _number(result.result),
            "denied": self.denials.take(),
        }

    def _define(self, source: str) -> ExecutionResult | None:
        """Run a cell that only defines, in a third of IPython's time. Leave any trouble to IPython."""
        if not (source and only_defines(source) and self.history_manager) or self.ast_transformers:
            return None
        source = source if source.endswith("\n") else f"{source}\n"
        try:
            name = self.compile.cache(source, self.execution_count)
            exec(self.compile(source, name, "exec"), self.user_ns)
        except BaseException:
            self.outputs.start()
            return None
        self.history_manager.store_inputs(self.execution_count, source)
        self.execution_count += 1
        return ExecutionResult(None)

    def _without_syntax_errors(self, source: str) -> str:
        try:
            return valid_part(self.transform_cell(source))
        except SyntaxError:  # IPython gives up on an indent that matches no outer one.
            return valid_part(source)

    def should_run_async(self, raw_cell: str, **details: Any) -> bool:
        """IPython finds out by compiling the whole cell once more."""
        may_wait = "await" in raw_cell or "async" in raw_cell
        return may_wait and super().should_run_async(raw_cell, **details)

    async def run_ast_nodes(
        self,
        nodelist: list[ast.stmt],
        cell_name: str,
        interactivity: str = "last_expr",
        compiler: Any = compile,
        result: Any = None,
    ) -> bool:
        if self._extent is None:
            return await super().run_ast_nodes(nodelist, cell_name, interactivity, compiler, result)
        own = [
            name
            for name, value in self.user_ns.items()
            if type(value) is types.FunctionType and value.__globals__ is self.user_ns
        ]
        failed = False
        for node in chosen_statements(nodelist, self._extent, own):
            shown = interactivity if node is nodelist[-1] else "none"
            if await super().run_ast_nodes([node], cell_name, shown, compiler, result):
                failed = True
                if result is not None and result.error_in_exec is not None:
                    result.error_in_exec.__traceback__ = None
        return failed

    def _interrupt(self, *_: Any) -> None:
        """A signal that finds a young cell was meant for the last, which ended just in time."""
        if self._began is not None and time.monotonic() - self._began > self.patience:
            raise KeyboardInterrupt

    def has_trait(self, name: str) -> bool:
        return name == "kernel" or super().has_trait(name)

    def store_in(self, folder: Path) -> None:
        """Give `%store` a place that a confined child can write. It is made on first use."""

        def store(line: str) -> Any:
            from IPython.extensions.storemagic import StoreMagics

            self.db = type(self.db)(folder)  # The class has moved between versions of IPython.
            return StoreMagics(self).store(line)

        self.register_magic_function(store, "line", "store")

    def attach_streams(self) -> None:
        if sys.stdout is sys.__stdout__:
            sys.stdout, sys.stderr = Stream(self.outputs, "stdout"), Stream(self.outputs, "stderr")
        warnings.showwarning = self._show_warning

    def _show_warning(
        self, message: Any, category: Any, filename: str, lineno: int, *_: Any, **__: Any
    ) -> None:
        text = warnings.formatwarning(message, category, filename, lineno)
        self.outputs.add("warning", _without_library_folders(text))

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
        # From Python 3.13, an unclosed bracket can raise a private kind of SyntaxError.
        names = (kind.__name__ for kind in type(error).__mro__)
        self.error = self.error or next(name for name in names if not name.startswith("_"))
        text = "".join([*frames, *error_lines(error)])
        self.outputs.add("error", _without_library_folders(text))

    def _format_exception_for_storage(self, exception: Any, *_: Any, **__: Any) -> dict[str, Any]:
        """IPython would build its slow traceback after all, for a history that is not kept."""
        return {"ename": type(exception).__name__, "evalue": "", "traceback": []}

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
            self.denials.add(Denial.INSTALL if INSTALLER.search(command) else Denial.PROCESS)
            return ""
        done = subprocess.run(
            self.var_expand(command, depth=depth + 2),
            shell=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
        self.user_ns["_exit_code"] = done.returncode
        self.denials.add_if_told_of(done.stdout)
        return done.stdout


class ZMQInteractiveShell(Shell):
    """The name by which code tells a notebook from a terminal."""


def _no_input(prompt: object = "", stream: object = None) -> str:
    raise StdinNotImplementedError("nobody can type an answer while a notebook is graded")


def _without_library_folders(text: str) -> str:
    """Where the grader is installed tells a student nothing, and may name the instructor's home."""
    for folder in _LIBRARY_FOLDERS:
        text = text.replace(folder, "")
    return text


def _place_and_words(error: BaseException) -> dict[str, Any]:
    """Return the last of the cell's own lines that the error passed, and what the error says."""
    steps = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)]
    own = [(file, line) for file, line in steps if "IPython" not in file]
    lines = [line for file, line in own if file == own[0][0]]
    said = _without_library_folders("".join(error_lines(error)))
    words = said.partition(": ")[2].strip()
    return {
        "line": lines[-1] if lines else None,
        "message": words[:_MESSAGE_CHARS].encode(errors="replace").decode(),
    }


def _number(value: Any) -> str | None:
    value = value[()] if type(value) is np.ndarray and value.ndim == 0 else value
    if type(value) in (bool, np.bool_):
        return repr(bool(value))
    try:
        return repr(float(value)) if isinstance(value, numbers.Real) else None
    except (TypeError, ValueError, OverflowError):
        return None


def make_shell(profile: Profile) -> Shell:
    config = Config()
    config.HistoryManager.enabled = False
    config.InlineBackend.print_figure_kwargs = {"bbox_inches": "tight"}
    # tqdm looks for this module. The real one would cost more to import than most notebooks.
    stand_in = types.ModuleType("ipykernel.zmqshell")
    vars(stand_in)["ZMQInteractiveShell"] = ZMQInteractiveShell
    sys.modules.setdefault(stand_in.__name__, stand_in)
    shell = ZMQInteractiveShell.instance(
        config=config,
        display_pub_class=_Publisher,
        displayhook_class=_ResultHook,
        display_page=True,
    )
    shell.outputs, shell.subprocesses = Outputs(profile.limits), profile.subprocesses
    shell.denials = Denials()
    assert shell.db is not None  # A confined child could not make its folder.
    shell.patience = min(profile.limits.cell_seconds / 2, shell.patience)
    for name in ("autosave", "clear"):
        shell.register_magic_function(lambda line: None, "line", name)
    assert shell.display_formatter
    shell.display_formatter.active_types = ["text/plain", "text/markdown", *IMAGE_TYPES]
    shell.attach_streams()
    return shell

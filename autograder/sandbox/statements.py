"""What a cell's statements are: which to run after a hang or a crash, and whether they only define."""

import ast
import enum
import re
from collections.abc import Collection

from autograder.runtime.cells import names_in

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)

_OTHER_STATEMENT = re.compile(r"(?m)\A\s|^(?![\s#)]|def |\Z|(?:import|from) [\w., ]+(?:#.*)?$)")
_TYPED_TEXT = re.compile(
    r"""(?:#.*\n)*+\w+ = (?:r?"{3}(?:[^"]++|"(?!""))*+"{3}|"[^"\\\n]*"|'[^'\\\n]*')\s*"""
)
_SET_UP = re.compile(r"import sys\n(?:.*\n)*check = open_checks\([^;\n]*\)\s*")


class Extent(enum.IntEnum):
    """How much of a cell is run. A cell that has to be stopped goes down by one."""

    NOTHING = 0
    DEFINITIONS = 1  # Functions, classes, imports, and assignments that call nothing.
    WITHOUT_TRIALS = 2  # Also what the functions need, and assignments that call libraries only.
    EVERYTHING = 3


def chosen_statements(
    statements: list[ast.stmt], extent: Extent, own_functions: Collection[str]
) -> list[ast.stmt]:
    """`own_functions` are those that earlier cells defined. A call of one is taken for a trial."""
    if extent is Extent.EVERYTHING:
        return statements
    functions = [node for node in statements if isinstance(node, ast.FunctionDef)]
    own = {*own_functions, *(function.name for function in functions)}
    needed = own.union(*map(_globals_read, functions))

    def is_kept(statement: ast.stmt) -> bool:
        nodes = list(ast.walk(statement))
        assigns = isinstance(statement, ast.Assign | ast.AnnAssign)
        if extent is Extent.DEFINITIONS:
            calls = any(isinstance(node, ast.Call) for node in nodes)
            return isinstance(statement, _DEFINITIONS) or (assigns and not calls)
        if isinstance(statement, _DEFINITIONS) or names_in(statement, ast.Store) & needed:
            return True
        defines = assigns or any(isinstance(node, _DEFINITIONS) for node in nodes)
        return defines and not names_in(statement) & own

    return list(filter(is_kept, statements))


def _globals_read(function: ast.FunctionDef) -> set[str]:
    parameters = {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
    return names_in(function) - names_in(function, ast.Store) - parameters


def only_defines(source: str) -> bool:
    """Tell whether a cell shows no value and can be run twice.

    Such are functions with their imports, a typed answer or id, and a homework's set-up.
    """
    if not _OTHER_STATEMENT.search(source):
        return True
    return bool(_TYPED_TEXT.fullmatch(source) or _SET_UP.fullmatch(source))

"""Which of a notebook's experiments and imports no mark can depend on. In doubt, all are run."""

import ast
import builtins
import functools
import symtable
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.notebooks.reading import Slot
from autograder.runtime.cells import nodes_in, parse

# With any of these, code can reach a name, or a file, that it does not spell out.
_INDIRECT_NAMES = frozenset(
    "In Out _ __ ___ __builtins__ __import__ dir eval exec get_ipython globals locals open "  # noqa: SIM905
    "sys vars".split()
)
_INDIRECT_ATTRIBUTES = frozenset(("__dict__", "__globals__", "f_globals"))
_INDIRECT_PACKAGES = frozenset(("IPython", "__main__", "builtins", "importlib", "inspect", "sys"))
_PYPLOT_LINE = "import matplotlib.pyplot as plt\n"
_NEVER_DRAW = sys.stdlib_module_names | {"autograder", "numpy", "scipy"}
_MOST_CHARACTERS = 100_000
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
_UNCHANGING = (ast.Constant, ast.Tuple, ast.UnaryOp, ast.BinOp, ast.unaryop, ast.operator, ast.Load)


@dataclass(frozen=True)
class _Names:
    """A cell's dealings with the notebook's names.

    `variables` are the bound names whose values a call could change. `packages` are imported from.
    """

    bound: frozenset[str]
    variables: frozenset[str]
    packages: frozenset[str]
    read: frozenset[str]
    read_by_functions: frozenset[str]
    guarded: bool
    indirect: bool


@dataclass(frozen=True)
class Experiments:
    """The `places` of unchanged experiments whose names no other cell needs.

    With `share_state`, they must run all the same, since they may change a student's variable.
    """

    places: frozenset[int] = frozenset()
    share_state: bool = False


def spare_experiments(slots: list[Slot], running: list[int]) -> Experiments:
    """Find all the unchanged experiments, or none if other cells may need the names of any.

    An experiment is a cell of the instructor's with an `if check.ready(...)` block.
    """
    experiments, given, own = {}, [], []
    for position in running:
        slot = slots[position]
        names = _names(slot.source)
        if names is None:
            return Experiments()
        role = slot.release.role if slot.release else ""
        if role == "setup":
            continue
        if not (slot.untouched or (slot.release and slot.release.locked)):
            own.append(names)
        elif names.guarded and not role:
            experiments[position] = names
        else:
            given.append(names)
    made = {name for cell in experiments.values() for name in cell.bound | cell.packages}
    # An instructor's cell can be trusted to set a name of its own before it reads it.
    needs = [cell.read - cell.bound | cell.read_by_functions for cell in given]
    needs += [cell.read for cell in own]
    if any(cell.indirect for cell in own) or any(made & names for names in needs):
        return Experiments()
    return Experiments(frozenset(experiments), _shares_state(own, given, [*experiments.values()]))


def setup_without_pyplot(slots: list[Slot], running: list[int]) -> dict[int, str]:
    """Return the set-up less its import of pyplot, by its place, if no other cell could miss that."""
    setup = {}
    for position in running:
        slot = slots[position]
        if slot.release and slot.release.role == "setup":
            setup[position] = slot.source.replace(_PYPLOT_LINE, "\n")
        elif not (names := _names(slot.source)) or names.indirect or _may_draw(names):
            return {}
    return setup


def _may_draw(cell: _Names) -> bool:
    return "plt" in cell.read or not cell.packages <= _NEVER_DRAW


def _shares_state(own: list[_Names], given: list[_Names], experiments: list[_Names]) -> bool:
    """Tell whether the student's code reads a variable that an experiment could have changed."""
    cells = [*own, *given]
    read = {name for cell in own for name in cell.read}
    for _ in given:
        read.update(*(cell.read_by_functions for cell in given if cell.bound & read))
    exposed = {name for cell in cells for name in cell.read_by_functions}
    exposed.update(*(cell.read for cell in experiments))
    return any(cell.variables & read & exposed for cell in cells)


@functools.lru_cache(maxsize=512)
def _names(source: str) -> _Names | None:
    """Return None for a cell that is not plain Python, or that binds names without naming them."""
    if len(source) > _MOST_CHARACTERS:
        return None
    try:
        tree = parse(source)
        with warnings.catch_warnings(action="ignore"):
            table = symtable.symtable(source, "cell", "exec")
    except (SyntaxError, RecursionError):
        return None
    attributes: set[str] = set()
    packages: set[str] = set()
    for node in nodes_in(tree):
        if isinstance(node, ast.Attribute):
            attributes.add(node.attr)
        elif isinstance(node, ast.Global) or (isinstance(node, ast.alias) and node.name == "*"):
            return None
        elif isinstance(node, ast.Import):
            packages.update(alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not _takes_plain_builtins(node):
            packages.add((node.module or "").partition(".")[0])
    symbols = table.get_symbols()
    inner = frozenset(_globals_within(table))
    read = inner | {symbol.get_name() for symbol in symbols if symbol.is_referenced()}
    changing = [node for node in tree.body if not _is_fixed(node)]
    # `x += 1` and `del x` need x, though the table does not count them as reading it.
    nodes = [node for statement in changing for node in nodes_in(statement)]
    targets: list[ast.expr] = [node.target for node in nodes if isinstance(node, ast.AugAssign)]
    targets += [target for node in nodes if isinstance(node, ast.Delete) for target in node.targets]
    read |= {target.id for target in targets if isinstance(target, ast.Name)}
    bound = frozenset(s.get_name() for s in symbols if s.is_assigned() or s.is_imported())
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return _Names(
        bound=bound,
        variables=bound & stored,
        packages=frozenset(packages),
        read=read,
        read_by_functions=inner,
        guarded=any(map(_is_guard, tree.body)),
        indirect=bool(
            read & _INDIRECT_NAMES
            or attributes & _INDIRECT_ATTRIBUTES
            or packages & _INDIRECT_PACKAGES
        ),
    )


def _globals_within(table: symtable.SymbolTable) -> Iterator[str]:
    for scope in table.get_children():
        # A class's body reads the notebook's name until it has bound its own.
        is_class = isinstance(scope, symtable.Class)
        for symbol in scope.get_symbols():
            if symbol.is_global() or (is_class and symbol.is_referenced()):
                yield symbol.get_name()
        yield from _globals_within(scope)


def _takes_plain_builtins(node: ast.ImportFrom) -> bool:
    names = {alias.name for alias in node.names}
    return node.module == "builtins" and names <= vars(builtins).keys() - _INDIRECT_NAMES


def _is_fixed(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign):
        return all(isinstance(node, _UNCHANGING) for node in nodes_in(statement.value))
    return isinstance(statement, _DEFINITIONS)


def _is_guard(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(test=ast.Call(func=ast.Attribute(value=ast.Name(id="check"), attr="ready"))):
            return True
    return False

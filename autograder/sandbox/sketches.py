"""A sketch is the list of calls that a cell makes to pyplot, taken down without drawing anything.

The same sketch gives the same picture, so a class needs each drawn only once. A sketch is a
pickle that student code can forge, so only a fresh, confined child may ever open one.
"""

import base64
import gc
import importlib
import io
import operator
import pickle
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from autograder.sandbox.statements import Extent

if TYPE_CHECKING:
    from autograder.sandbox.shell import Shell

SKETCH = "application/x-sketch"
# Right functions differ in their last digits, which no picture shows. Values whose range is at
# least this share of their size keep so many digits, and those of a narrower range keep all.
_DIGITS_BY_RANGE = {1e-2: 6, 1e-4: 8}
_DIGITS_ALONE = 8
# These draw a list of numbers as they draw an array.
_PLOTS = frozenset(("plot", "semilogx", "semilogy", "loglog", "scatter", "step", "bar", "barh"))
# These draw nothing, and a cell may compute with what they give.
_LOOKED_UP = frozenset(("imread", "cm", "colormaps", "get_cmap"))


class Unsketchable(BaseException):
    """The cell needs an answer that only matplotlib itself can give."""


class Sketcher:
    """Runs a cell with a stand-in for `plt`. Each `show()` puts a sketch among its outputs."""

    def __init__(self, shell: "Shell") -> None:
        self._shell, self._failed, self._style = shell, False, style()
        self._pyplot = _Pyplot(self, 0)
        self._start()

    def run(self, source: str, extent: Extent | None) -> dict[str, Any]:
        """If the run is `unsketchable`, its outputs and its variables cannot be relied on."""
        names, real = self._shell.user_ns, sys.modules.get("matplotlib.pyplot")
        if not real or names.get("plt") is not real or style() != self._style:
            return self._shell.run(source, extent)
        names["plt"] = self._pyplot
        run = self._shell.run(source, extent)
        self.show()
        if names.get("plt") is self._pyplot:
            names["plt"] = real
        else:
            self._failed = True
        # Arithmetic on a stand-in fails with its class's name, and a library may draw by itself.
        told = any(_Part.__name__ in text for _, text, *_ in run["outputs"])
        drew = any(kind not in ("", SKETCH) for _, _, kind, _ in run["outputs"])
        return run | {"unsketchable": self._failed or told or drew}

    def note(self, function: Callable[..., Any], *arguments: Any, **options: Any) -> "_Part":
        """Take a step down at once, since the cell may go on to change its arrays."""
        try:
            self._pickler.dump((function, arguments, options))
        except Exception:
            self.give_up()
        self._pickler.parts.append(part := _Part(self, len(self._pickler.parts)))
        return part

    def show(self) -> None:
        if self._file.tell():
            sketch = base64.b64encode(self._file.getvalue()).decode()
            self._shell.outputs.add("display", "", SKETCH, sketch)
        self._start()

    def give_up(self) -> NoReturn:
        self._failed = True
        raise Unsketchable

    def _start(self) -> None:
        self._file = io.BytesIO()
        self._pickler = _Pickler(self._file, self._pyplot)


class _Part:
    """What a step will return, once it is drawn."""

    def __init__(self, sketcher: Sketcher, number: int) -> None:
        vars(self).update(sketcher=sketcher, step=number, plots=False)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # NumPy and IPython ask what an object can do.
            raise AttributeError(f"{_Part.__name__} has no {name}")
        part = self.sketcher.note(getattr, self, name)
        vars(part)["plots"] = name in _PLOTS
        return part

    def __getitem__(self, key: Any) -> Any:
        return self.sketcher.note(operator.getitem, self, key)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if self.plots:
            arguments = tuple(map(_as_array, arguments))
        return self.sketcher.note(operator.call, self, *arguments, **options)

    def _needs_value(self, *arguments: Any) -> Any:
        return self.sketcher.give_up()

    __setattr__ = __setitem__ = __iter__ = __len__ = __bool__ = __eq__ = _needs_value
    __repr__ = __format__ = __float__ = __index__ = __hash__ = _needs_value


class _Pyplot(_Part):
    def __getattr__(self, name: str) -> Any:
        if name in _LOOKED_UP:
            return getattr(sys.modules["matplotlib.pyplot"], name)
        return super().__getattr__(name)

    def show(self) -> None:
        self.sketcher.show()

    def subplot_mosaic(self, *arguments: Any, **options: Any) -> tuple[Any, Any]:
        made = self.__getattr__("subplot_mosaic")(*arguments, **options)
        return made[0], made[1]

    def subplots(self, nrows: int = 1, ncols: int = 1, **options: Any) -> tuple[Any, Any]:
        """Cells unpack the axes and loop over them, so these come in a real array."""
        made = self.__getattr__("subplots")(nrows, ncols, **options | {"squeeze": False})
        axes, grid = np.empty((nrows, ncols), object), made[1]
        for place in np.ndindex(nrows, ncols):
            axes[place] = grid[place]
        if options.get("squeeze", True):
            return made[0], axes.item() if axes.size == 1 else axes.squeeze()
        return made[0], axes


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, pyplot: _Part) -> None:
        super().__init__(file)
        self.fast = True  # With no memo, equal values give equal bytes.
        self.parts = [pyplot]

    def persistent_id(self, item: Any) -> Any:
        if isinstance(item, _Part):
            if self.parts[item.step] is not item:
                raise pickle.PicklingError("it is part of a figure that was shown")
            return item.step
        if type(item) in (float, np.float64):
            return float(_rounded(item)).hex()
        if type(item) is np.ndarray and item.dtype == np.float64:
            return item.shape, _rounded(item).tobytes()
        return None


class _Unpickler(pickle.Unpickler):
    parts: list[Any]

    def persistent_load(self, saved: Any) -> Any:
        if isinstance(saved, tuple):
            return np.frombuffer(saved[1]).reshape(saved[0]).copy()
        return float.fromhex(saved) if isinstance(saved, str) else self.parts[saved]


def _as_array(values: Any) -> Any:
    is_series = type(values) in (list, tuple) and {*map(type, values)} <= {float, np.float64}
    return np.array(values, float) if is_series else values


def _rounded(values: Any) -> Any:
    """Round in decimal, since an axis that ended just short of 0.3 would lose a tick."""
    with np.errstate(all="ignore"):
        sizes = np.abs(values)
        digits: int | None = _DIGITS_ALONE
        if sizes.size > 1 and np.isfinite(share := np.ptp(values) / sizes.max()):
            digits = next((n for least, n in _DIGITS_BY_RANGE.items() if share >= least), None)
        if digits is None:
            return values
        scale = 10.0 ** np.maximum(digits - np.ceil(np.log10(sizes)), 0)
        rounded = np.rint(values * scale) / scale
        return np.where(np.isfinite(rounded), rounded, values) + 0.0


def style() -> str:
    """Identify matplotlib's settings, which a sketch does not carry."""
    settings = getattr(sys.modules.get("matplotlib"), "rcParams", {})
    return repr(dict.values(settings))


def draw(sketch: str) -> None:
    """Make a sketch's calls. Raises if they change the style, which later figures would need."""
    gc.disable()  # The child ends with this figure, and all that it makes is in use until then.
    plt = importlib.import_module("matplotlib.pyplot")
    data, before = base64.b64decode(sketch), style()
    file, parts = io.BytesIO(data), [plt]
    while file.tell() < len(data):
        unpickler = _Unpickler(file)
        unpickler.parts = parts
        function, arguments, options = unpickler.load()
        parts.append(function(*arguments, **options))
    if style() != before:
        raise ValueError("the sketch changes the style")
    plt.show()

"""The closed table of dataclasses that may travel as data, by name and fields."""

import dataclasses
import functools
import importlib
import inspect
import pkgutil

_PACKAGES = ("autograder.runtime.comparisons", "autograder.runtime.callables")
_MODULES = ("autograder.runtime.cases", "autograder.runtime.forms")


@functools.cache
def record_types() -> dict[str, type]:
    """Return every dataclass that the runtime's own modules define, by name."""
    names = list(_MODULES)
    for package in _PACKAGES:
        path = importlib.import_module(package).__path__
        names += [f"{package}.{module.name}" for module in pkgutil.iter_modules(path)]
    table: dict[str, type] = {}
    for name in names:
        for _, value in inspect.getmembers(importlib.import_module(name), inspect.isclass):
            if value.__module__ == name and dataclasses.is_dataclass(value):
                if value.__name__ in table:
                    raise TypeError(f"two runtime classes are called {value.__name__}")
                table[value.__name__] = value
    return table

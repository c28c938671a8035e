"""Conditions that involve several arguments at once, which `checked` cannot express."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, cast

from reference.arguments import Function


def jointly(condition: Callable[..., None]) -> Callable[[Function], Function]:
    """Call `condition` first, with the arguments that it names. Place this below `checked`."""
    names = list(inspect.signature(condition).parameters)

    def decorate(function: Function) -> Function:
        parameters = inspect.signature(function).parameters
        defaults = {name: p.default for name, p in parameters.items() if p.default is not p.empty}

        @functools.wraps(function)
        def guarded(*args: Any, **kwargs: Any) -> Any:
            given = defaults | dict(zip(parameters, args, strict=False)) | kwargs
            # A missing argument is left for the call itself to report.
            if all(name in given for name in names):
                condition(*(given[name] for name in names))
            return function(*args, **kwargs)

        return cast(Function, guarded)

    return decorate

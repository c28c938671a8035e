"""Stand-ins for libraries, so that `reference` imports quickly, and without those of the labs.

Marking a hand computation seldom calls SciPy, whose import would add a fifth to one submission.
"""

import functools
import pkgutil
from typing import Any

Tensor = Any
Module = Any
Estimator = Any


class _OnFirstUse:
    def __init__(self, name: str) -> None:
        self._resolve = functools.cache(functools.partial(pkgutil.resolve_name, name))

    def __getattr__(self, attribute: str) -> Any:
        # `inspect` and `copy` ask everything for such names, which is not a use.
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        return getattr(self._resolve(), attribute)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._resolve()(*args, **kwargs)


def on_first_use(name: str) -> Any:
    """Return a module, class or function, such as "sklearn.svm:SVC", to be imported on first use."""
    return _OnFirstUse(name)

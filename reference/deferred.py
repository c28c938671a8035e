"""SciPy's functions under their own names, each imported when it is first called.

Marking a hand computation loads these topics but seldom calls SciPy, whose import would take a
fifth of the time for one submission.
"""

import functools
import importlib
from collections.abc import Callable
from typing import Any


def _deferred(module: str, name: str) -> Callable[..., Any]:
    load = functools.cache(lambda: getattr(importlib.import_module(module), name))

    def call(*args: Any, **kwargs: Any) -> Any:
        return load()(*args, **kwargs)

    call.__name__ = call.__qualname__ = name
    return call


cho_factor = _deferred("scipy.linalg", "cho_factor")
cho_solve = _deferred("scipy.linalg", "cho_solve")
cholesky_banded = _deferred("scipy.linalg", "cholesky_banded")
eigh = _deferred("scipy.linalg", "eigh")
solve_triangular = _deferred("scipy.linalg", "solve_triangular")
dtbtrs = _deferred("scipy.linalg.lapack", "dtbtrs")
cdist = _deferred("scipy.spatial.distance", "cdist")
chdtrc = _deferred("scipy.special", "chdtrc")
expit = _deferred("scipy.special", "expit")
fdtrc = _deferred("scipy.special", "fdtrc")
gammaln = _deferred("scipy.special", "gammaln")
logit = _deferred("scipy.special", "logit")
logsumexp = _deferred("scipy.special", "logsumexp")
ndtr = _deferred("scipy.special", "ndtr")
softmax = _deferred("scipy.special", "softmax")
xlogy = _deferred("scipy.special", "xlogy")

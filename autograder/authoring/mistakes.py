"""A known mistake, and the short ways to write one."""

import copy
import dataclasses
import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Function = Callable[..., Any]
RIGHT = "right"

signature_of = functools.lru_cache(maxsize=1024)(inspect.signature)


@dataclass(frozen=True)
class Mistake:
    """A wrong implementation. `name` ends "Likely cause: ..."; `hint` gives the idea, not code.

    `share` is the part of the points that it earns. Without one, the usual evidence decides.
    """

    name: str
    function: Function
    hint: str
    share: float | None = None

    def __post_init__(self) -> None:
        if self.share is not None and not 0 <= self.share < 1:
            raise ValueError(f"the share of '{self.name}' must be at least 0, and below 1")


@dataclass(frozen=True, eq=False)
class ShortForm:
    """A mistake that names only the arguments it needs, made callable as the solution is.

    It is `rule`, or without one the solution, called after `changes` are made to the arguments.
    """

    rule: Function | None
    changes: dict[str, Any]
    solution: Function | None = None

    @functools.cached_property
    def __signature__(self) -> inspect.Signature:
        assert self.solution
        return inspect.signature(self.solution)

    @functools.cached_property
    def wants_right(self) -> bool:
        rules = [self.rule] if self.rule else filter(is_rule, self.changes.values())
        named = any(RIGHT in signature_of(rule).parameters for rule in rules)
        return named and RIGHT not in self.__signature__.parameters

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        def solve() -> Any:
            assert self.solution
            copies = copy.deepcopy((args, kwargs))  # The solution may change its arguments.
            return self.solution(*copies[0], **copies[1])

        return self.given(solve, *args, **kwargs)

    def given(self, right: Callable[[], Any], /, *args: Any, **kwargs: Any) -> Any:
        """Make the mistake. `right` gives the solution's result for the same arguments."""
        assert self.solution
        call = self.__signature__.bind(*args, **kwargs)
        given = set(call.arguments)
        call.apply_defaults()

        def apply(rule: Function) -> Any:
            values = dict(call.arguments)
            wanted = signature_of(rule).parameters
            if RIGHT in wanted and RIGHT not in values:
                values[RIGHT] = right()
            # A rule's own default stands in for the solution's.
            names = [n for n, p in wanted.items() if n in given or p.default is p.empty]
            return rule(**{name: values[name] for name in names})

        if self.rule:
            return apply(self.rule)
        changed = {n: apply(new) if is_rule(new) else new for n, new in self.changes.items()}
        call.arguments.update(changed)
        return self.solution(*call.args, **call.kwargs)


def with_arguments(**changes: Any) -> Function:
    """The solution, called with other arguments. Each is a value, or a lambda that gives one."""
    return ShortForm(None, changes)


def is_rule(change: Any) -> bool:
    return inspect.isfunction(change)


def in_full(mistake: Mistake, solution: Function) -> Mistake:
    """Return the mistake with a function that takes the solution's arguments."""
    form, parameters = mistake.function, list(inspect.signature(solution).parameters)
    if isinstance(form, ShortForm):
        rules = [change for change in form.changes.values() if is_rule(change)]
        named = {*form.changes, *(n for rule in rules for n in inspect.signature(rule).parameters)}
        if unknown := named - {*parameters, RIGHT}:
            raise TypeError(
                f"the mistake '{mistake.name}' names {min(unknown)}, which is not a parameter of "
                f"{solution.__name__}"
            )
        form = ShortForm(form.rule, form.changes, solution)
    elif _is_short(form, parameters):
        form = ShortForm(form, {}, solution)
    return dataclasses.replace(mistake, function=form)


def _is_short(function: Function, parameters: list[str]) -> bool:
    """One that has every parameter, under whatever names, takes its arguments by position."""
    if not inspect.isfunction(function):
        return False
    own = inspect.signature(function).parameters
    if any(p.kind != p.POSITIONAL_OR_KEYWORD for p in own.values()):
        return False
    if RIGHT in own and RIGHT not in parameters:
        return own.keys() <= {*parameters, RIGHT}
    return len(own) < len(parameters) and list(own) == [n for n in parameters if n in own]

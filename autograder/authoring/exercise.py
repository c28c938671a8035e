"""An exercise as its author writes it, and the cases that it gives for a seed."""

import contextlib
import dataclasses
import functools
import math
import numbers
import pickle
import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.authoring.libraries import what_to_install, without_tensors
from autograder.authoring.mistakes import Function, Mistake, ShortForm, in_full, signature_of
from autograder.errors import UserError
from autograder.runtime import carried, codec
from autograder.runtime.calling import live_call
from autograder.runtime.cases import Case, Failure, Suite
from autograder.runtime.comparisons import Close, Comparison
from autograder.runtime.effortless import passed_without_work
from autograder.runtime.objects import Made, Staging, TensorData

Inputs = Callable[[np.random.Generator], Iterable[dict[str, Any]]]

PUBLIC_SEED = 0
READY_MADE = ("sklearn", "statsmodels", "hmmlearn", "networkx", "pgmpy", "mdptoolbox", "torch")
# The share of the search for a faulty line that a quick function of a library gets.
_BRIEF_SEARCH = 0.04


@dataclass(frozen=True)
class Exercise:
    """A function for students to write. docs/writing-exercises.md explains each field."""

    function: Function
    inputs: Inputs
    points: float = 1
    mistakes: Sequence[Mistake] = ()
    compare: Comparison = dataclasses.field(default_factory=Close)
    accept: Function | None = None
    bans: Sequence[str] = ()
    helpers: Sequence[Function] = ()
    keeps_arguments: bool = False
    memory_mb: float | None = None
    needs: Sequence[str] | None = None
    allows: Sequence[str] = ()
    observe: Function | None = None
    quick: bool = False
    # The prose that leads up to it, which is the docstring of its file.
    teaching: str = ""
    # The other solutions of its homework, which must not go out with a comparison or an input.
    withheld: Sequence[Function] = dataclasses.field(default=(), repr=False, compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.points, numbers.Real) or not 0 <= self.points < math.inf:
            raise ValueError(f"points must be a number, 0 or more, not {self.points!r}")
        for field in ("bans", "needs", "allows"):
            if isinstance(value := getattr(self, field), str):
                raise TypeError(f'{field} must be a list, as in ["{value}"]')
        if isinstance(self.compare, type):
            raise TypeError(f"compare needs its brackets, as in {self.compare.__name__}()")
        mistakes = [in_full(mistake, self.function) for mistake in self.mistakes]
        object.__setattr__(self, "mistakes", mistakes)

    @property
    def name(self) -> str:
        return self.function.__name__

    def arguments(self, seed: int) -> Iterator[dict[str, Any]]:
        """Yield each case's arguments for this seed."""
        if advice := what_to_install(self.allows):
            raise UserError(f"{self.name} {advice}")
        rng = np.random.default_rng([seed, zlib.crc32(self.name.encode())])
        drawn = self._inputs_for(seed)(rng)
        given = None
        for given in drawn or ():
            if not isinstance(given, dict):
                break
            yield given
        if not isinstance(given, dict):
            raise UserError(f"{self.name}: its inputs must yield a dict of arguments for each case")

    def suite(self, seed: int) -> Suite:
        """Return the cases for this seed, smallest first.

        Any seed but the public one gives a graded suite. Students hold the answers to the public
        cases, so a graded case that is also public earns nothing, though full marks need it.
        """
        drawn = self._public_cases if seed == PUBLIC_SEED else self.unanswered_cases(seed)
        cases = [self._answered(case) for case in drawn]
        if all(case.accepted[0] is None for case in cases):
            raise UserError(f"{self.name} returns None on every case. Is its `return` missing?")
        cases.sort(key=lambda case: _size(case.arguments))
        suite = self._suite_of(cases)
        effortless = passed_without_work(suite)
        if any(len(passed) == len(cases) for passed in effortless):
            raise UserError(f"{self.name}: a constant, or an argument itself, passes every case")
        public = set() if seed == PUBLIC_SEED else {case.request for case in self._public_cases}
        known = {index for index, case in enumerate(cases) if case.request in public}
        free = max(len(known | passed) for passed in effortless)
        # Inputs that ignore their generator leave no case to tell work by. The audit says so.
        if free == len(cases):
            free = max(map(len, effortless))
        return dataclasses.replace(suite, free=free)

    def mistaken(self, mistake: Mistake, case: Case, right: bytes = b"") -> Any:
        """Return a known mistake's outcome on one case. `right` may hold the solution's, pickled."""
        function = mistake.function
        if right and isinstance(function, ShortForm):
            function = functools.partial(function.given, lambda: pickle.loads(right))
        with warnings.catch_warnings(action="ignore"):
            try:
                return codec.as_data(live_call(case.request).outcome_of(function))
            except Exception as error:
                return Failure("raised", type(error).__name__)

    def _inputs_for(self, seed: int) -> Inputs:
        return self.inputs

    def _suite_of(self, cases: list[Case]) -> Suite:
        return Suite(
            self.name,
            self.points,
            self._as_received(self.compare),
            bans=(*self.bans, *(name for name in READY_MADE if name not in self.allows)),
            mistakes=[(mistake.name, mistake.hint) for mistake in self.mistakes],
            cases=cases,
            free=0,
            keeps_arguments=self.keeps_arguments,
            memory_mb=self.memory_mb,
            shares={m.name: m.share for m in self.mistakes if m.share is not None},
            search_share=1.0 if not self.allows else _BRIEF_SEARCH if self.quick else 0.0,
        )

    @functools.cached_property
    def public_suite(self) -> Suite:
        return self.suite(PUBLIC_SEED)

    @property
    def encoded_public_suite(self) -> str:
        return self.public_suite.encoded

    @functools.cached_property
    def _public_cases(self) -> list[Case]:
        return self.unanswered_cases(PUBLIC_SEED)

    def unanswered_cases(self, seed: int) -> list[Case]:
        return [self.unanswered(given) for given in self.arguments(seed)]

    def unanswered(self, given: dict[str, Any]) -> Case:
        """Return one case's arguments as students get them, with no outcomes yet."""
        parameters = signature_of(self.function).parameters
        names = list(parameters)
        observed = signature_of(self.observe).parameters if self.observe else ()
        if unknown := given.keys() - {*names, *observed}:
            raise UserError(f"{self.name} has no parameter called {unknown.pop()}")
        for name, parameter in parameters.items():
            gathers = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
            if name not in given and parameter.default is parameter.empty and not gathers:
                raise UserError(f"{self.name}: its inputs leave out {name}, which has no default")
        positional = next((i for i, name in enumerate(names) if name not in given), len(names))
        ordered = {name: given[name] for name in names if name in given}
        staging = None
        if self.allows or self.observe or any(isinstance(v, Made) for v in given.values()):
            extras = {name: value for name, value in given.items() if name not in names}
            staging = Staging(list(ordered), self.observe, without_tensors(extras))
        arguments, staging = self._as_received((without_tensors(ordered), staging))
        return Case(arguments, positional, [], [], staging)

    @functools.cached_property
    def _reuses_results(self) -> bool:
        """A pickled tensor would forget how it was computed."""
        forms = (m.function for m in self.mistakes if isinstance(m.function, ShortForm))
        return "torch" not in self.allows and any(form.wants_right for form in forms)

    def _answered(self, asked: Case) -> Case:
        case = dataclasses.replace(asked, accepted=[], mistaken=[])
        right = b""

        def solve(*args: Any, **kwargs: Any) -> Any:
            """Keep the result for the mistakes that start from it, which would each solve again."""
            nonlocal right
            result = self.function(*args, **kwargs)
            if self._reuses_results:
                with contextlib.suppress(Exception):  # They do, if it cannot be pickled.
                    right = pickle.dumps(result)
            return result

        accepted = [live_call(case.request).outcome_of(solve)]
        if self.accept:
            call = live_call(case.request)
            accepted += map(call.observed, self.accept(*call.args, **call.kwargs))
        case.accepted.extend(map(codec.as_data, accepted))
        case.mistaken.extend(self.mistaken(mistake, case, right) for mistake in self.mistakes)
        return case

    def _as_received(self, value: Any) -> Any:
        """Return a comparison or arguments as students and the grader will get them."""
        solutions = (self.function, *self.helpers, *self.withheld)
        for part in codec.parts_of(value):
            if isinstance(part, codec.Opaque):
                raise UserError(
                    f"{self.name}: {part.kind} cannot be sent to students. Make it a frozen "
                    "dataclass, or a function at the top of your file"
                )
            if not carried.is_carried(part):
                continue
            try:
                parcel = codec.parcel_of(part)
                if leaked := [f for f in parcel.originals if f in solutions]:
                    raise carried.CannotCarry(f"it uses {leaked[0].__name__}, which is a solution")
                for name in sorted(parcel.libraries):
                    if name.partition(".")[0] not in self.allows:
                        raise carried.CannotCarry(f"it imports {name}, which students do not have")
            except carried.CannotCarry as error:
                name = getattr(part, "__name__", type(part).__name__)
                raise UserError(f"{self.name}: {name} cannot go to students: {error}") from None
        return codec.loads(codec.dumps(value, records=True), records=True)


def _size(value: Any) -> int:
    if isinstance(value, Made):
        value = value.arguments
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple | set):
        return sum(map(_size, value))
    return np.size(value) if isinstance(value, np.ndarray | TensorData) else 1

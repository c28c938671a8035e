"""Turning a homework's live exercises and questions into the data that a release keeps."""

import contextlib
import functools
import inspect
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any, NamedTuple

import msgspec

from autograder.authoring.content import Homework, derive_seed
from autograder.authoring.freeze import (
    PackedVariant,
    PackedVariants,
    joined,
    pack_variant,
    statement_digest,
)
from autograder.authoring.graded import graded_suite
from autograder.authoring.sources import solution_sources, stub_sources
from autograder.errors import UserError
from autograder.files import digest, files_digest
from autograder.grading.hand import shown_digest
from autograder.model.release import FrozenExercise, FrozenVariant, Item, Kind, Posed, Release
from autograder.questions import Question, Variant, wording
from autograder.questions.replay import NotReplayable, Tape, record, replay
from autograder.runtime import codec
from autograder.runtime.checker import VARIANTS
from autograder.runtime.display import describe
from autograder.runtime.judge import judge, local_call

_CONTENT_MODULES = ("sml_content_", "reference")
_BATCH = 50


class Drawn(NamedTuple):
    """One variant for a release, and whether its key has changed since the last."""

    frozen: FrozenVariant
    packed: PackedVariant
    corrected: bool


@dataclass
class Drawing:
    """A question's variants for a release. `corrected` counts the keys that changed."""

    frozen: list[FrozenVariant]
    packed: PackedVariants
    corrected: int

    @classmethod
    def of(cls, drawn: Iterable[Drawn]) -> "Drawing":
        frozen, packed, corrected = zip(*drawn, strict=True)
        return cls(list(frozen), joined(packed), sum(corrected))


def freeze_exercises(
    homework: Homework,
    secret: str,
    notebook: dict[str, Any],
    earlier: list[Release],
    reworded: Collection[int],
) -> dict[str, FrozenExercise]:
    """Each also marks what was asked under its name by the releases numbered in `reworded`."""
    frozen = {}
    solutions, stubs = solution_sources(notebook), stub_sources(notebook)
    for name, exercise in homework.exercises.items():
        problem = exercise_problem(stubs.get(name, ""))
        before = {r.number: r.exercises[name] for r in earlier if name in r.exercises}
        same = (old for n, old in before.items() if n in reworded or old.problem == problem)
        frozen[name] = FrozenExercise(
            problem,
            _covered(problem, same),
            graded_suite(homework, name, secret).encoded,
            exercise.encoded_public_suite,
            solutions.get(name, ""),
        )
    return frozen


def exercise_problem(stub: str) -> str:
    return digest(stub.split())


def require_solutions_pass(homework: str, exercises: dict[str, FrozenExercise]) -> None:
    """Run the solutions as the notebook has them, which is not quite as their modules do."""
    namespace: dict[str, Any] = {"__name__": "__main__"}
    for name, frozen in exercises.items():
        try:
            exec(frozen.solution, namespace)
        except Exception as error:
            raise UserError(f"{homework}: the solution of {name} cannot run: {error!r}") from None
        for suite in (frozen.public, frozen.graded):
            verdict = judge(codec.loads(suite, records=True), local_call(namespace))
            if not verdict.right:
                said = " ".join(describe(verdict).text.split())
                raise UserError(f"{homework}: the solution of {name} fails its own check: {said}")


def batches(question: Question) -> list[range]:
    """Share out a question's variants, so that a slow one does not leave the other cores idle.

    Other kinds than hand computations have few models, which each process would work out afresh.
    """
    size = _BATCH if question.kind == "hand" else VARIANTS
    return [range(VARIANTS)[start : start + size] for start in range(0, VARIANTS, size)]


def draw_variants(
    question: Question, batch: range, secret: str, earlier: list[Release], reworded: Collection[int]
) -> list[Drawn]:
    """Keep the numbers of the last release wherever they give the same statement, or are `reworded`."""
    drawn = []
    setters = [release for release in earlier if question.name in release.variants]
    keeps = bool(setters) and setters[-1].seeding == digest(secret)
    for index in batch:
        before = [(r.variants[question.name][index], r.number in reworded) for r in setters]
        kept = _kept(question, *before[-1]) if keeps else None
        variant, tape = kept or record(question, derive_seed(secret, "variant", index))
        statement = wording.typed_statement(question, variant)
        frozen = freeze_variant(variant, tape, statement.text)
        same = [old for old, loosely in before if _is_same(old, frozen, loosely)]
        frozen.covers = _covered(frozen.problem, same)
        corrected = bool(same) and same[-1].key not in ("", frozen.key)
        drawn.append(Drawn(frozen, pack_variant(variant, statement), corrected))
    if not _kept(question, drawn[0].frozen, reworded=False):
        raise UserError(f"{question.name} must draw only from the generator that it is given")
    return drawn


def freeze_variant(variant: Variant, tape: Tape, shown: str) -> FrozenVariant:
    key = variant.key_text
    statement = statement_digest(variant)
    encoded = msgspec.Raw(msgspec.json.encode(tape))
    return FrozenVariant(_problem(variant, tape), [], statement, shown_digest(shown), key, encoded)


def own_items(release: Release, rules: dict[str, list[str]]) -> list[Item]:
    """Return the items of one of our own homeworks, in order. `marking_code` gives the `rules`."""
    (notebook,) = release.notebooks
    cells = [cell for cell in notebook.cells if cell.grade_id]
    # What a function's mark depends on besides its cases grows down the notebook.
    setting: list[object] = [files_digest(release.files), release.credit]
    setting += [cell.master for cell in cells if cell.role == "given"]
    items, answer = [], cells[0]
    names = {f"hand_{name}": name for name in (*release.variants, *rules)}
    for cell in cells:
        answer = cell if cell.answer else answer
        if cell.points is None:
            continue
        name = names.get(answer.grade_id, answer.grade_id)
        kind, basis = Kind.WRITTEN, digest()
        if answer.role == "exercise":
            frozen = release.exercises.get(name)
            setting.append(frozen and frozen.solution)
            kind, basis = Kind.EXERCISE, digest(setting, frozen and (frozen.graded, frozen.covers))
        elif answer.role == "hand":
            keys = [(v.problem, v.covers, v.key) for v in release.variants.get(name, ())]
            kind, basis = Kind.QUESTION, digest(keys, rules.get(name, []))
        place = (notebook.name, cell.grade_id, answer.grade_id)
        items.append(
            Item(kind, name, answer.grade_id, *place, cell.points, digest(basis, cell.points))
        )
    return items


def _problem(variant: Variant, tape: Tape) -> str:
    choices = [getattr(field, "texts", ()) for field in variant.fields]
    draws = [(check, kind, _Integers(x) if kind == "int64" else x) for check, kind, x in tape]
    return digest(variant.statement, variant.form, choices, draws)


@dataclass
class _Integers:
    """Gives their `repr` ten times as fast, since a question may draw thousands to pick from."""

    nested: Any

    def __repr__(self) -> str:
        return msgspec.json.encode(self.nested).decode().replace(",", ", ")


def _kept(question: Question, old: FrozenVariant, reworded: bool) -> tuple[Variant, Tape] | None:
    if (tape := old.tape) is not None:
        with contextlib.suppress(NotReplayable):
            variant = replay(question, tape)
            if reworded or _problem(variant, tape) == old.problem:
                return variant, tape
    return None


def _is_same(old: FrozenVariant, new: FrozenVariant, reworded: bool) -> bool:
    if old.tape is None:
        return reworded or old.statement == new.statement
    return old.problem == new.problem or (reworded and old.tape == new.tape)


def _covered(problem: str, same: Iterable[Posed]) -> list[str]:
    return sorted({key for old in same for key in (old.problem, *old.covers)} - {problem})


def marking_code(questions: dict[str, Question]) -> dict[str, list[str]]:
    """Return the code that marks each question: its modules, less the other questions in them."""
    source = functools.cache(_source)

    def rules(question: Question) -> Iterator[str]:
        others = [source(q.draw) for q in questions.values() if q is not question]
        for module in _modules(inspect.getmodule(question.draw), set()):
            text = source(module)
            for other in others:
                text = text.replace(other, "")
            yield text

    return {name: sorted(rules(question)) for name, question in questions.items()}


def _modules(module: ModuleType | None, seen: set[ModuleType]) -> Iterator[ModuleType]:
    if module and module not in seen and module.__name__.startswith(_CONTENT_MODULES):
        seen.add(module)
        yield module
        for value in list(vars(module).values()):
            yield from _modules(inspect.getmodule(value), seen)


def _source(thing: Any) -> str:
    try:
        return inspect.getsource(thing)
    except (OSError, TypeError):
        return ""

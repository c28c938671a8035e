"""What the grading commands print."""

from __future__ import annotations

import contextlib
import statistics
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from autograder.course.batch import Outcome
    from autograder.model.release import Release
    from autograder.model.standing import Standing

_MAX_LISTED = 60


def printable(text: str) -> str:
    """Keep a student's text from sending control codes to the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)


@contextlib.contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[], None]]:
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    # Redrawing by itself takes a thread, beside which no workers could be forked.
    bar = Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False)
    with bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.update(task, advance=1, refresh=True)


def print_outcome(
    outcome: Outcome, standings: list[Standing], release: Release, seconds: float
) -> None:
    unchanged = f"; {outcome.unchanged} had not changed" if outcome.unchanged else ""
    print(
        f"Graded {len(outcome.graded)} of {len(standings)} submissions in {seconds:.1f} s{unchanged}."
    )
    for sentence in outcome.confinement:
        print(sentence)
    if scores := [s.score for s in standings if not s.result.unreadable]:
        print(
            f"Median {statistics.median(scores):.4g} of {release.points:g},"
            f" from {min(scores):.4g} to {max(scores):.4g}."
        )
    if waiting := sum(s.waiting for s in standings if not s.result.unreadable):
        print(f"Waiting for a manual mark: {waiting}.")
    if outcome.by_older_engine:
        print(
            f"Another version of sml-course graded {outcome.by_older_engine} of them."
            " --force grades them again, and shows any mark that moves."
        )
    _print_list("Warning", outcome.warnings)
    moves: dict[str, list[str]] = {}
    for c in outcome.changes:
        kind = "" if c.kind == "automatic" else f" ({c.kind})"
        moves.setdefault(c.student, []).append(f"{c.cell}{kind} {_spell(c.old)} → {_spell(c.new)}")
    _print_list("Marks that moved", [f"{who}: {', '.join(moves[who])}" for who in sorted(moves)])
    notes = [(s.student, note) for s in standings for note in s.notes]
    graded = set(outcome.graded)
    _print_list(
        "Repaired", [f"{who}: {n.text}" for who, n in notes if not n.attention and who in graded]
    )
    attention = [f"{s.student}: {text}" for s in standings for text in s.attention]
    _print_list("Need attention", attention, everything=True)


def print_marks(standings: list[Standing], release: Release) -> None:
    print(f"\n{'Student':<10}{'Mark':>6} of {release.points:<5g}Mistakes recognised")
    for standing in standings[:_MAX_LISTED]:
        mistakes = "; ".join(
            dict.fromkeys(name for line in standing.lines for name in line.found.mistakes)
        )
        mistakes = mistakes if len(mistakes) < 72 else f"{mistakes[:70]}…"
        print(
            printable(
                f"{standing.student:<10}{standing.score:>6.1f}{'*' * standing.waiting:<9}{mistakes}"
            ).rstrip()
        )
    print("* has a written answer that waits for a manual mark\n")


def _spell(score: float | None) -> str:
    return "none" if score is None else f"{score:g}"


def _print_list(title: str, lines: list[str], everything: bool = False) -> None:
    shown = lines if everything else lines[:_MAX_LISTED]
    if lines:
        print(f"\n{title}:", *map(printable, shown), sep="\n  ")
    if len(shown) < len(lines):
        print(f"  and {len(lines) - len(shown)} more")

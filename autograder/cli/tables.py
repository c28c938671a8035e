"""What the grading commands print."""

import contextlib
import statistics
import sys
from collections.abc import Callable, Iterator

from autograder.course.gradebook import Assignment, Standing
from autograder.grading.batch import Outcome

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
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task(label, total=total)
        yield lambda: progress.advance(task)


def print_outcome(
    outcome: Outcome, standings: list[Standing], assignment: Assignment, seconds: float
) -> None:
    unchanged = f"; {outcome.unchanged} had not changed" if outcome.unchanged else ""
    print(
        f"Graded {len(outcome.graded)} of {len(standings)} submissions in {seconds:.1f} s{unchanged}."
    )
    if scores := [s.score for s in standings if not (s.record and s.record.unreadable)]:
        print(
            f"Median {statistics.median(scores):.4g} of {assignment.points:g},"
            f" from {min(scores):.4g} to {max(scores):.4g}."
        )
    if waiting := sum(s.waiting for s in standings if not (s.record and s.record.unreadable)):
        print(f"Waiting for a manual mark: {waiting}.")
    _print_list("Warning", outcome.warnings)
    moves: dict[str, list[str]] = {}
    for c in outcome.changes:
        moves.setdefault(c.student, []).append(f"{c.cell} {_spell(c.old)} → {_spell(c.new)}")
    _print_list("Marks that moved", [f"{who}: {', '.join(moves[who])}" for who in sorted(moves)])
    notes = [(s.student, note) for s in standings if s.record for note in s.record.notes]
    graded = set(outcome.graded)
    _print_list(
        "Repaired", [f"{who}: {n.text}" for who, n in notes if not n.attention and who in graded]
    )
    _print_list(
        "Need attention", [f"{who}: {n.text}" for who, n in notes if n.attention], everything=True
    )


def print_marks(standings: list[Standing], assignment: Assignment) -> None:
    print(f"\n{'Student':<10}{'Mark':>6} of {assignment.points:<5g}Mistakes recognised")
    for standing in standings[:_MAX_LISTED]:
        findings = (
            [f for n in standing.record.notebooks.values() for f in n.findings.values()]
            if standing.record
            else []
        )
        mistakes = "; ".join(
            dict.fromkeys(name for finding in findings for name in finding.mistakes)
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

"""Commands that run a term: collect, formgrader, export, status and log."""

import sys
from pathlib import Path
from typing import Any

from autograder.cli.shared import Options, add_command, current_course


def register(commands: Any) -> None:
    parser = add_command(commands, "export", export)
    parser.add_argument("--output", type=Path, metavar="FILE", help="default: grades.csv")


def export(options: Options) -> None:
    """write the grades"""
    from autograder.lms.export import chosen_homeworks, plain_table
    from autograder.lms.marks import Markbook
    from autograder.lms.sheets import csv_text

    book = Markbook(current_course())
    table = plain_table(book, chosen_homeworks(book, None))
    output = options.output or Path("grades.csv")
    output.write_text(csv_text(table.rows), "utf-8-sig", newline="")
    print(f"Wrote {output}")
    for (column, reason), students in table.blanks.items():
        print(f"Left blank in {column}, {reason}: {', '.join(students)}", file=sys.stdout)

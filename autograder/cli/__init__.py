"""The `sml` command: argument handling only. Each command imports what it needs when it runs."""

import argparse
import os
import sys
from collections.abc import Sequence

from autograder.cli import authoring
from autograder.errors import UserError


def main(arguments: Sequence[str] | None = None) -> int:
    # Our arrays are small, and BLAS threads would only fight the graders for the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    parser = argparse.ArgumentParser(prog="sml")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    authoring.register(commands)
    options = parser.parse_args(arguments)
    try:
        return options.run(options) or 0
    except UserError as error:
        print(f"sml: {error}", file=sys.stderr)
        return 2

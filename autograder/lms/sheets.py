"""Reading a CSV or xlsx sheet as people save it, and writing a CSV whose cells stay text."""

import csv
import io
import itertools
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.errors import UserError
from autograder.sandbox.profile import MB

MAX_MB, MAX_ROWS, MAX_COLUMNS = 20, 50_000, 1000
_HEADER_ROWS = 30
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)")

Row = list[str]


@dataclass
class Sheet:
    """`rows` are those below the header that hold anything, by line number, all of one width."""

    name: str
    header: Row
    rows: dict[int, Row]

    def column(self, *headings: str) -> int | None:
        """Return the column with the first of these headings that there is."""
        present = [heading_key(cell) for cell in self.header]
        return next((present.index(key) for key in headings if key in present), None)

    def error(self, line: int, problem: str) -> UserError:
        return UserError(f"{self.name}, row {line}: {problem}")


def heading_key(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def read_sheet(path: Path, is_heading: Callable[[str], bool]) -> Sheet:
    """Read a table whose header is the early row with the most cells that `is_heading` knows."""
    if path.stat().st_size > MAX_MB * MB:
        raise UserError(f"{path.name} is over the limit of {MAX_MB} MB")

    def promise(row: Row) -> tuple[int, int]:
        known = len({heading_key(cell) for cell in row if is_heading(cell)})
        return known, 0 if known else sum(bool(cell.strip()) for cell in row)

    best: tuple[tuple[int, int], int, Iterator[Row]] = ((0, 0), 0, iter(()))
    try:
        for table in _worksheets(path) if zipfile.is_zipfile(path) else _splittings(path):
            top = list(itertools.islice(table, _HEADER_ROWS))
            for line, row in enumerate(top):
                if promise(row) > best[0]:
                    best = (promise(row), line, itertools.chain(top[line:], table))
        rows = list(itertools.islice(best[2], MAX_ROWS + 2))
    except csv.Error as error:
        raise UserError(f"{path.name} cannot be read as CSV: {error}") from None
    if not rows:
        raise UserError(f"{path.name} is empty")
    header, *body = rows
    if len(body) > MAX_ROWS or len(header) > MAX_COLUMNS:
        raise UserError(
            f"{path.name} is over the limit of {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns"
        )
    sheet = Sheet(path.name, header, {})
    for line, row in enumerate(body, best[1] + 2):
        if "".join(row[len(header) :]).strip():
            raise sheet.error(line, "it has more cells than the header. Is a comma unquoted?")
        if "".join(row).strip() and row != header:
            sheet.rows[line] = (row + [""] * len(header))[: len(header)]
    return sheet


def read_number(text: str) -> float | None:
    """Return a number written with a decimal point or comma, or None if it is anything else."""
    text = unicodedata.normalize("NFKC", text).strip()
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def spell(score: float | None) -> str:
    return "" if score is None else f"{round(score, 2) + 0.0:.2f}".rstrip("0").rstrip(".")


def csv_text(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue()


def _inert(cell: str) -> str:
    """Put an apostrophe before whatever a spreadsheet would run as a formula."""
    start = unicodedata.normalize("NFKC", cell).lstrip()
    harmless = start == "-" or _NUMBER.fullmatch(start)
    cell = f"'{cell}" if start.startswith(("=", "+", "-", "@")) and not harmless else cell
    # Where the list separator is a semicolon, a spreadsheet starts a cell after each.
    return re.sub(r"(?<=[;\t])(?=[=+@-])", "'", cell)


def _splittings(path: Path) -> Iterator[Iterator[Row]]:
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise UserError(
            f'{path.name} is neither UTF-8 text nor xlsx. Save it as "CSV UTF-8" or xlsx'
        )
    for separator in ",;\t|":
        padded = bool(re.search(f'{re.escape(separator)} +"[^{separator}\n]', text))
        yield csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=padded)


def _worksheets(path: Path) -> Iterator[Iterator[Row]]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > 10 * MAX_MB * MB:
                raise UserError(f"{path.name} is over the limit of {10 * MAX_MB} MB, unpacked")
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(
                io.BytesIO(path.read_bytes()), read_only=True, data_only=True
            )
            tables = []
            for page in book.worksheets:
                page.reset_dimensions()
                if page.sheet_state == "visible":
                    rows = itertools.islice(page.iter_rows(), MAX_ROWS + _HEADER_ROWS + 2)
                    tables.append(
                        [[_shown(cell) for cell in row[: MAX_COLUMNS + 1]] for row in rows]
                    )
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError, TypeError):
        raise UserError(f"{path.name} cannot be read as xlsx. Save it as xlsx or CSV") from None
    for table in tables:
        width = max(map(len, table), default=0)
        yield (row + [""] * (width - len(row)) for row in table)


def _shown(cell: Any) -> str:
    """Return a cell as the spreadsheet shows it, where that matters: 00123 and 85%."""
    value, style = cell.value, cell.number_format or ""
    if not isinstance(value, int | float):
        return "" if value is None else str(value)
    if style.endswith("%"):
        return f"{value * 100:.10g}%"
    if value != int(value):
        return str(value)
    return str(int(value)).zfill(len(style) if re.fullmatch("0+", style) else 0)

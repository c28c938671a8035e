"""The SQLite file that holds a learner's attempts, review schedule and exams."""

import contextlib
import sqlite3
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import platformdirs

from autograder.errors import UserError

# Covers the tables and the JSON in them. Kept in SQLite's `user_version`.
FORMAT_VERSION = 1
FILE_NAME = "practice.sqlite3"

_TABLES = """
CREATE TABLE attempts (
    id INTEGER PRIMARY KEY, topic TEXT NOT NULL, question TEXT NOT NULL, seed TEXT NOT NULL,
    at REAL NOT NULL, fraction REAL NOT NULL, entries TEXT NOT NULL,
    gave_up INTEGER NOT NULL DEFAULT 0, UNIQUE (topic, question, seed));
CREATE INDEX attempts_by_time ON attempts (at, fraction);
CREATE TABLE slips (
    topic TEXT NOT NULL, name TEXT NOT NULL, hint TEXT NOT NULL, question TEXT NOT NULL,
    count INTEGER NOT NULL, at REAL NOT NULL, PRIMARY KEY (topic, name));
CREATE TABLE cards (
    topic TEXT NOT NULL, question TEXT NOT NULL, attempts INTEGER NOT NULL, score REAL NOT NULL,
    due REAL NOT NULL, schedule TEXT NOT NULL, PRIMARY KEY (topic, question));
CREATE TABLE exams (
    id INTEGER PRIMARY KEY, title TEXT NOT NULL, words TEXT NOT NULL, seed INTEGER NOT NULL,
    code TEXT NOT NULL, minutes INTEGER NOT NULL, points REAL NOT NULL, started REAL NOT NULL,
    finished REAL, earned REAL);
CREATE TABLE exam_questions (
    exam INTEGER NOT NULL REFERENCES exams, position INTEGER NOT NULL, record TEXT NOT NULL,
    PRIMARY KEY (exam, position))
"""


def default_folder() -> Path:
    return platformdirs.user_data_path("sml-course", appauthor=False)


class Store:
    """One connection, which the server's threads take in turn."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        self._lock = threading.RLock()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(
                self.path, isolation_level=None, check_same_thread=False
            )
            self._connection.row_factory = sqlite3.Row
            self._prepare()
        except (OSError, sqlite3.Error) as error:
            reason = getattr(error, "strerror", None) or error
            raise UserError(
                f"cannot keep progress in {self.path}: {reason}. Choose a folder with --data-dir"
            ) from None

    def run(self, sql: str, *parameters: Any) -> list[sqlite3.Row]:
        with self._lock:
            return self._connection.execute(sql, parameters).fetchall()

    def first(self, sql: str, *parameters: Any) -> sqlite3.Row | None:
        return next(iter(self.run(sql, *parameters)), None)

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Make all the changes inside, or none. An inner one joins the outer."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            self.run("BEGIN IMMEDIATE")
            with self._connection:
                yield

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _prepare(self) -> None:
        with self.transaction():
            version = self.run("PRAGMA user_version")[0][0]
            if version > FORMAT_VERSION:
                raise UserError(
                    f"{self.path} has format {version}, and this sml reads format"
                    f" {FORMAT_VERSION}. Upgrade sml-course, or choose a folder with --data-dir"
                )
            if version == 0:
                for statement in _TABLES.split(";"):
                    self.run(statement)
            # Written every time, so that a read-only file fails now and not in mid-exam.
            self.run(f"PRAGMA user_version = {FORMAT_VERSION}")
        # Every keystroke of an exam is a commit, which must not wait for the disk.
        self.run("PRAGMA journal_mode = WAL")
        self.run("PRAGMA synchronous = NORMAL")

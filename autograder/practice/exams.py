"""Sitting a timed exam: starting it, saving answers, keeping the clock, and handing it in."""

import itertools
from dataclasses import dataclass

import msgspec

from autograder.errors import UserError
from autograder.practice.attempts import record_attempt
from autograder.practice.bank import Bank
from autograder.practice.composing import Paper, paper_code
from autograder.practice.results import Result, format_problems, result_from_stored_key, result_of
from autograder.practice.sheets import Entries, Sheet, Solution, fingerprint, sheet_of, solution_of
from autograder.practice.store import Store

# Lets the last keystroke before the deadline arrive.
GRACE_SECONDS = 2


class ExamClosed(Exception):
    """The exam was handed in, or its time ran out."""


@dataclass(frozen=True)
class Exam:
    id: int
    title: str
    words: str
    seed: int
    code: str
    minutes: int
    points: float
    started: float
    finished: float | None
    earned: float | None

    @property
    def deadline(self) -> float:
        return self.started + 60 * self.minutes


class ExamQuestion(msgspec.Struct):
    """All that was shown, typed and marked. `seed` is text because it has 128 bits."""

    label: str
    seed: str
    sheet: Sheet
    solution: Solution
    entries: Entries = {}
    result: Result = msgspec.field(default_factory=Result)

    @property
    def answered(self) -> bool:
        return any(text.strip() for text in self.entries.values())

    @property
    def unreadable(self) -> dict[str, str]:
        return format_problems(self.sheet, self.entries)[0]

    @property
    def earned(self) -> float:
        return self.sheet.points * self.result.fraction


@dataclass(frozen=True)
class TopicMarks:
    name: str
    title: str
    questions: list[ExamQuestion]

    @property
    def points(self) -> float:
        return sum(question.sheet.points for question in self.questions)

    @property
    def earned(self) -> float:
        return sum(question.earned for question in self.questions)


def start_exam(store: Store, paper: Paper, now: float) -> int:
    items = next(paper.versions())
    questions = [
        ExamQuestion(
            item.label,
            str(item.seed),
            sheet_of(item.topic, item.question, item.variant),
            solution_of(item.variant),
        )
        for item in items
    ]
    with store.transaction():
        store.run(
            "INSERT INTO exams (title, words, seed, code, minutes, points, started)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(paper.title, " ".join(paper.words), paper.seed, paper_code(items)),
            *(paper.minutes, paper.points, now),
        )
        exam_id = store.run("SELECT last_insert_rowid()")[0][0]
        for position, question in enumerate(questions):
            _write(store, exam_id, position, question)
    return exam_id


def find_exam(store: Store, exam_id: int) -> Exam | None:
    row = store.first("SELECT * FROM exams WHERE id = ?", exam_id)
    return Exam(**row) if row else None


def running_exams(store: Store) -> list[Exam]:
    return [Exam(**row) for row in store.run("SELECT * FROM exams WHERE finished IS NULL")]


def finished_exams(store: Store) -> list[Exam]:
    rows = store.run("SELECT * FROM exams WHERE finished IS NOT NULL ORDER BY id DESC")
    return [Exam(**row) for row in rows]


def questions_of(store: Store, exam_id: int) -> list[ExamQuestion]:
    rows = store.run("SELECT record FROM exam_questions WHERE exam = ? ORDER BY position", exam_id)
    return [msgspec.json.decode(row["record"], type=ExamQuestion) for row in rows]


def save_answers(
    bank: Bank, store: Store, exam_id: int, changes: dict[int, Entries], now: float
) -> list[ExamQuestion]:
    """Merge changed entries, by question position, and return all the questions.

    Each is marked now, while the rules of the release that set it are still at hand.
    """
    with store.transaction():
        exam = find_exam(store, exam_id)
        if exam is None or exam.finished is not None or now > exam.deadline + GRACE_SECONDS:
            raise ExamClosed
        questions = questions_of(store, exam_id)
        for position, question in enumerate(questions):
            cells = {cell.name for cell in question.sheet.cells}
            typed = {name: x for name, x in changes.get(position, {}).items() if name in cells}
            if question.entries | typed != question.entries:
                question.entries |= typed
                question.result = _mark(bank, question)
                _write(store, exam_id, position, question)
    return questions


def hand_in(store: Store, exam_id: int, now: float) -> None:
    """Close the exam, once. A blank question says nothing about mastery, so it is no attempt."""
    with store.transaction():
        exam = find_exam(store, exam_id)
        if exam is None or exam.finished is not None:
            return
        finished = min(now, exam.deadline)
        questions = questions_of(store, exam_id)
        for q in questions:
            if q.answered:
                record_attempt(store, q.sheet, int(q.seed), q.entries, q.result, finished)
        earned = sum(question.earned for question in questions)
        store.run(
            "UPDATE exams SET finished = ?, earned = ? WHERE id = ?", finished, earned, exam_id
        )


def hand_in_overdue(store: Store, now: float) -> None:
    for exam in running_exams(store):
        if now > exam.deadline + GRACE_SECONDS:
            hand_in(store, exam.id, now)


def marks_by_topic(questions: list[ExamQuestion]) -> list[TopicMarks]:
    ordered = sorted(questions, key=lambda question: question.sheet.topic)
    groups = itertools.groupby(ordered, lambda q: (q.sheet.topic, q.sheet.topic_title))
    return [TopicMarks(name, title, list(group)) for (name, title), group in groups]


def to_study_next(questions: list[ExamQuestion], limit: int = 5) -> list[ExamQuestion]:
    """Return the question types that lost the most points, each once."""
    costliest: dict[tuple[str, str], ExamQuestion] = {}
    for question in sorted(questions, key=lambda q: q.earned - q.sheet.points):
        if question.result.fraction < 1:
            costliest.setdefault((question.sheet.topic, question.sheet.question), question)
    return list(costliest.values())[:limit]


def _mark(bank: Bank, stored: ExamQuestion) -> Result:
    question = bank.find(stored.sheet.topic, stored.sheet.question)
    try:
        variant = question.variant(int(stored.seed)) if question else None
    except UserError:
        variant = None
    if variant and fingerprint(variant) == stored.solution.fingerprint:
        return result_of(variant, stored.sheet, stored.entries)
    return result_from_stored_key(stored.sheet, stored.solution, stored.entries)


def _write(store: Store, exam_id: int, position: int, question: ExamQuestion) -> None:
    record = msgspec.json.encode(question).decode()
    store.run("INSERT OR REPLACE INTO exam_questions VALUES (?, ?, ?)", exam_id, position, record)

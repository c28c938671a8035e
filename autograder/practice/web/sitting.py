"""Timed exams. Until one is handed in, only its sheets and entries reach a template."""

import contextlib
import secrets

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from autograder.errors import UserError
from autograder.practice import composing, exams
from autograder.practice.bank import STANDARD_EXAMS
from autograder.practice.web.context import posted_entries, practice, render

pages = Blueprint("exam", __name__, url_prefix="/exams")
_ONE_EXAM = f"/<int(max={2**63 - 1}):exam_id>"


@pages.get("")
def choose(problem: str = "") -> str:
    bank = practice.bank
    return render(
        "exams.html",
        standard={exam: bank.covered_by(exam) for exam in STANDARD_EXAMS},
        topics=bank.stocked(),
        running=exams.running_exams(practice.store),
        finished=exams.finished_exams(practice.store),
        form=request.values,
        limits=composing,
        problem=problem,
    )


@pages.post("")
def start() -> ResponseReturnValue:
    kind = request.form.get("exam", "")
    words = [kind] if kind in STANDARD_EXAMS else request.form.getlist("topic")
    try:
        minutes = _whole_number("minutes", composing.STANDARD_MINUTES)
        seed = _whole_number("seed", secrets.randbelow(10**6))
        paper = composing.compose(practice.bank, words, minutes, seed)
        exam_id = exams.start_exam(practice.store, paper, practice.now())
    except UserError as problem:
        return choose(str(problem)), 422
    return redirect(url_for(".show", exam_id=exam_id), 303)


@pages.get(_ONE_EXAM)
def show(exam_id: int) -> str:
    exam, questions = _exam(exam_id), exams.questions_of(practice.store, exam_id)
    if exam.finished is None:
        asked = [(q.label, q.sheet, q.entries, q.unreadable) for q in questions]
        return render("sitting.html", exam=exam, asked=asked)
    return render(
        "marked.html",
        exam=exam,
        questions=questions,
        topics=exams.marks_by_topic(questions),
        to_study=exams.to_study_next(questions),
        bank=practice.bank,
    )


@pages.post(f"{_ONE_EXAM}/answers")
def save(exam_id: int) -> ResponseReturnValue:
    """Take the entries that changed. Answer with the clock and format problems, never a mark."""
    exam, changes, now = _exam(exam_id), posted_entries(), practice.now()
    try:
        questions = exams.save_answers(practice.bank, practice.store, exam_id, changes, now)
    except exams.ExamClosed:
        return {"closed": True}, 409
    unreadable = {
        position: question.unreadable
        for position, question in enumerate(questions)
        if position in changes
    }
    return {"seconds_left": exam.deadline - now, "unreadable": unreadable}


@pages.post(f"{_ONE_EXAM}/hand-in")
def hand_in(exam_id: int) -> ResponseReturnValue:
    _exam(exam_id)
    with contextlib.suppress(exams.ExamClosed):
        # Entries come with this form only from a browser that runs no scripts.
        exams.save_answers(practice.bank, practice.store, exam_id, posted_entries(), practice.now())
    exams.hand_in(practice.store, exam_id, practice.now())
    return redirect(url_for(".show", exam_id=exam_id), 303)


def _exam(exam_id: int) -> exams.Exam:
    return exams.find_exam(practice.store, exam_id) or abort(404, "There is no such exam.")


def _whole_number(name: str, default: int) -> int:
    try:
        return int(request.form.get(name, "").strip() or default)
    except ValueError:
        raise UserError(f"the {name} must be a whole number") from None

"""The pages that show where a learner stands: topics, the review queue and progress."""

from flask import Blueprint, abort

from autograder.practice import exams, progress
from autograder.practice.bank import STANDARD_EXAMS
from autograder.practice.web.context import practice, render

pages = Blueprint("overview", __name__)


@pages.get("/")
def home() -> str:
    bank, store = practice.bank, practice.store
    remaining = progress.mastery_by_topic(bank, store)
    groups = {
        f"For the {exam}": [
            remaining.pop(topic.name) for topic in bank.covered_by(exam) if topic.questions
        ]
        for exam in STANDARD_EXAMS
    }
    return render(
        "home.html",
        groups=groups | {"Further topics": list(remaining.values())},
        queue=progress.review_queue(bank, store, practice.now()),
        running=exams.running_exams(store),
    )


@pages.get("/topics/<topic>")
def topic(topic: str) -> str:
    mastery = progress.mastery_by_topic(practice.bank, practice.store).get(topic)
    return render("topic.html", mastery=mastery or abort(404, "There is no such topic."))


@pages.get("/review")
def review() -> str:
    bank, store, now = practice.bank, practice.store, practice.now()
    queue = progress.review_queue(bank, store, now)
    this_week = progress.review_queue(bank, store, now, days_ahead=7)
    return render("review.html", queue=queue, upcoming=this_week[len(queue) :])


@pages.get("/progress")
def summary() -> str:
    bank, store, now = practice.bank, practice.store, practice.now()
    return render(
        "progress.html",
        masteries=list(progress.mastery_by_topic(bank, store).values()),
        attempts=progress.attempt_count(store),
        days=progress.attempts_by_day(store, now),
        queue=progress.review_queue(bank, store, now),
        slips=progress.repeated_slips(store),
        finished=exams.finished_exams(store),
        bank=bank,
        path=store.path,
    )

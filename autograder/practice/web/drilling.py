"""Drills. A variant's address holds its seed, so a reload or a friend sees the same numbers.

The `within` parameter says what Next draws from: `review`, `hand`, `concept` or the whole topic.
"""

import secrets

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from autograder.practice import progress
from autograder.practice.attempts import find_attempt, record_attempt
from autograder.practice.results import format_problems, result_of
from autograder.practice.sheets import sheet_of, solution_of
from autograder.practice.web.context import posted_entries, practice, render
from autograder.questions import Question

pages = Blueprint("drill", __name__)


@pages.get("/review/next")
def next_review() -> ResponseReturnValue:
    if queue := progress.review_queue(practice.bank, practice.store, practice.now()):
        return _to_fresh_variant(queue[0].topic.name, queue[0].question.name, "review")
    return redirect(url_for("overview.review"))


@pages.get("/drill/<topic>")
def next_in_topic(topic: str) -> ResponseReturnValue:
    mastery = progress.mastery_by_topic(practice.bank, practice.store).get(topic)
    if mastery is None:
        abort(404, "There is no such topic.")
    within = request.args.get("within")
    standings = [s for s in mastery.standings if s.question.kind == within] or mastery.standings
    question = progress.next_to_drill(standings, request.args.get("after"))
    return _to_fresh_variant(topic, question.name, within)


@pages.get("/drill/<topic>/<name>")
def fresh(topic: str, name: str) -> ResponseReturnValue:
    _question(topic, name)
    return _to_fresh_variant(topic, name, request.args.get("within"))


@pages.route("/drill/<topic>/<name>/<int:seed>", methods=["GET", "POST"])
def variant(topic: str, name: str, seed: int) -> ResponseReturnValue:
    question, store = _question(topic, name), practice.store
    drawn = question.variant(seed)
    sheet = sheet_of(practice.bank.topics[topic], question, drawn)
    attempt, within = find_attempt(store, sheet, seed), request.args.get("within")
    here = url_for(".variant", topic=topic, name=name, seed=seed, within=within)
    page = {
        "question": question,
        "sheet": sheet,
        "attempt": attempt,
        "within": within,
        "here": here,
    }
    hinted = bool(request.form.get("hinted"))

    if request.method != "POST":
        entries = attempt.entries if attempt else {}
        return render(
            "drill.html",
            **page,
            entries=entries,
            unreadable=format_problems(sheet, entries)[0],
            result=result_of(drawn, sheet, entries) if attempt else None,
            solution=solution_of(drawn) if attempt else None,
        )

    posted = posted_entries().get(0, {})
    entries = {cell.name: posted.get(cell.name, "") for cell in sheet.cells}
    unreadable, blank = format_problems(sheet, entries)
    gave_up = "give_up" in request.form
    if (unreadable or blank) and not gave_up:
        problems = {"unreadable": unreadable, "blank": blank, "hinted": hinted}
        return render("drill.html", **page, **problems, entries=entries, result=None), 422
    result = result_of(drawn, sheet, entries)
    record_attempt(
        store, sheet, seed, entries, result, practice.now(), hinted=hinted, gave_up=gave_up
    )
    return redirect(f"{here}#verdict", 303)


def _question(topic: str, name: str) -> Question:
    return practice.bank.find(topic, name) or abort(404, "The course has no such question.")


def _to_fresh_variant(topic: str, name: str, within: str | None) -> ResponseReturnValue:
    seed = secrets.randbelow(10**9)
    return redirect(url_for(".variant", topic=topic, name=name, seed=seed, within=within))

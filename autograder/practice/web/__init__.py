"""The Flask app: routes and request guards only. The rules live in the package above."""

import mimetypes
import sqlite3
import time
from collections.abc import Callable

from flask import Flask, url_for
from werkzeug.exceptions import HTTPException

from autograder.errors import UserError
from autograder.practice.bank import Bank
from autograder.practice.exams import hand_in_overdue
from autograder.practice.store import Store
from autograder.practice.templating import STATIC, environment
from autograder.practice.web import drilling, guards, overview, sitting
from autograder.practice.web.context import Context, render


def create_app(bank: Bank, store: Store, clock: Callable[[], float] = time.time) -> Flask:
    # The Windows registry can call scripts plain text, which browsers then refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    app = Flask(__name__, static_folder=STATIC)
    app.config["MAX_CONTENT_LENGTH"] = 500_000
    app.extensions["practice"] = Context(bank, store, clock)
    app.before_request(guards.refuse_other_sites)
    app.before_request(lambda: hand_in_overdue(store, clock()))
    app.after_request(guards.add_headers)
    for module in (overview, drilling, sitting):
        app.register_blueprint(module.pages)
    app.register_error_handler(HTTPException, _http_error)
    for error in (UserError, sqlite3.OperationalError):
        app.register_error_handler(error, _failure)

    # Loaded now, so that a broken homework stops the command and no first page is slow.
    bank.stocked()
    templates = environment()
    templates.globals["url_for"] = url_for
    for name in templates.list_templates():
        templates.get_template(name)
    return app


def _http_error(error: HTTPException) -> tuple[str, int]:
    return render("error.html", heading=error.name, message=error.description), error.code or 500


def _failure(error: Exception) -> tuple[str, int]:
    return render("error.html", heading="That did not work", message=str(error)), 500

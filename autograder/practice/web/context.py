"""What every route needs: the bank, the store, the clock, templates and posted entries."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

from flask import current_app, request
from werkzeug.local import LocalProxy

from autograder.practice.bank import Bank
from autograder.practice.sheets import Entries
from autograder.practice.store import Store
from autograder.practice.templating import environment
from autograder.runtime.typed import MAX_LENGTH


@dataclass(frozen=True)
class Context:
    bank: Bank
    store: Store
    now: Callable[[], float]


practice = cast(Context, LocalProxy(lambda: current_app.extensions["practice"]))


def render(template: str, **values: Any) -> str:
    return environment().get_template(template).render(now=practice.now(), **values)


def posted_entries() -> dict[int, Entries]:
    """Return the form's entries by question position. An input is named like `3:alpha.2.0`."""
    entries: dict[int, Entries] = {}
    for name, values in request.form.lists():
        position, _, cell = name.partition(":")
        if cell and position.isdecimal() and len(position) < 5:
            # One character over the limit, so that the reader refuses it and does not mark a stub.
            text = ", ".join(filter(None, values))[: MAX_LENGTH + 1]
            entries.setdefault(int(position), {})[cell] = text
    return entries

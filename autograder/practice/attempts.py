"""Recording an attempt: its mark, its slips, and when its question type is next due."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime

from fsrs import Card, Rating, Scheduler

from autograder.practice.results import Result
from autograder.practice.sheets import Entries, Sheet
from autograder.practice.store import Store

# With no steps of minutes, every interval is whole days, which suits a daily queue.
_SCHEDULER = Scheduler(learning_steps=(), relearning_steps=(), enable_fuzzing=False)
_NEARLY_RIGHT = 0.75
_WEIGHT_OF_LATEST = 0.6


@dataclass(frozen=True)
class Attempt:
    """`fraction` is the first mark, which counts. `entries` are the latest, after corrections."""

    fraction: float
    entries: Entries
    gave_up: bool


def find_attempt(store: Store, sheet: Sheet, seed: int) -> Attempt | None:
    row = store.first(
        "SELECT * FROM attempts WHERE topic = ? AND question = ? AND seed = ?",
        *(sheet.topic, sheet.question, str(seed)),
    )
    if row is None:
        return None
    return Attempt(row["fraction"], json.loads(row["entries"]), bool(row["gave_up"]))


def record_attempt(
    store: Store,
    sheet: Sheet,
    seed: int,
    entries: Entries,
    result: Result,
    now: float,
    *,
    hinted: bool = False,
    gave_up: bool = False,
) -> None:
    """Keep the entries. Only the first answer to a variant counts towards progress."""
    with store.transaction():
        is_first = find_attempt(store, sheet, seed) is None
        store.run(
            "INSERT INTO attempts (topic, question, seed, at, fraction, entries, gave_up)"
            " VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (topic, question, seed)"
            " DO UPDATE SET entries = excluded.entries, gave_up = excluded.gave_up",
            *(sheet.topic, sheet.question, str(seed), now, result.fraction),
            *(json.dumps(entries), gave_up),
        )
        if not is_first:
            return
        _reschedule(store, sheet, result.fraction, hinted or gave_up, now)
        for slip in result.slips:
            store.run(
                "INSERT INTO slips VALUES (?, ?, ?, ?, 1, ?) ON CONFLICT (topic, name) DO UPDATE"
                " SET count = count + 1, hint = excluded.hint, question = excluded.question,"
                " at = excluded.at",
                *(sheet.topic, slip.name, slip.hint, sheet.question, now),
            )


def _reschedule(store: Store, sheet: Sheet, fraction: float, helped: bool, now: float) -> None:
    place = (sheet.topic, sheet.question)
    if row := store.first("SELECT * FROM cards WHERE topic = ? AND question = ?", *place):
        card, attempts = Card.from_dict(json.loads(row["schedule"])), row["attempts"] + 1
        score = _WEIGHT_OF_LATEST * fraction + (1 - _WEIGHT_OF_LATEST) * row["score"]
    else:
        card, attempts, score = Card(card_id=0), 1, fraction
    if fraction == 1 and not helped:
        rating = Rating.Good
    else:
        rating = Rating.Hard if fraction >= _NEARLY_RIGHT else Rating.Again
    card, _ = _SCHEDULER.review_card(card, rating, datetime.fromtimestamp(now, UTC))
    store.run(
        "INSERT OR REPLACE INTO cards VALUES (?, ?, ?, ?, ?, ?)",
        *(*place, attempts, score, card.due.timestamp(), json.dumps(card.to_dict())),
    )

"""What the stored attempts add up to: mastery, the review queue, slips and activity."""

import random
import sqlite3
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from autograder.practice.bank import Bank, Topic
from autograder.practice.store import Store
from autograder.questions import Question

_SLIPS_LISTED = 8
_DAYS_CHARTED = 28


@dataclass(frozen=True)
class Standing:
    """How a learner stands on one question type. `due` is None until it has been tried."""

    topic: Topic
    question: Question
    attempts: int = 0
    score: float = 0.0
    due: float | None = None


@dataclass(frozen=True)
class Mastery:
    topic: Topic
    standings: list[Standing]

    @property
    def fraction(self) -> float:
        """The share of the topic's points that recent marks suggest. Untried types earn none."""
        earned = sum(s.score * s.question.points for s in self.standings)
        return earned / sum(s.question.points for s in self.standings)

    @property
    def tried(self) -> int:
        return sum(standing.attempts > 0 for standing in self.standings)


def mastery_by_topic(bank: Bank, store: Store) -> dict[str, Mastery]:
    rows = store.run("SELECT topic, question, attempts, score, due FROM cards")
    cards = {(row[0], row[1]): row[2:] for row in rows}
    return {
        topic.name: Mastery(
            topic,
            [
                Standing(topic, question, *cards.get((topic.name, name), ()))
                for name, question in topic.questions.items()
            ],
        )
        for topic in bank.stocked()
    }


def review_queue(bank: Bank, store: Store, now: float, days_ahead: int = 0) -> list[Standing]:
    """Return the question types due by the end of the day, the longest overdue first."""
    rows = store.run(
        "SELECT topic, question, attempts, score, due FROM cards WHERE due < ? ORDER BY due",
        _midnight(date.fromtimestamp(now) + timedelta(days_ahead + 1)),
    )
    return [
        Standing(bank.topics[row["topic"]], question, *row[2:])
        for row in rows
        if (question := bank.find(row["topic"], row["question"]))
    ]


def next_to_drill(standings: list[Standing], after: str | None) -> Question:
    """Draw a type other than the last, favouring the untried and the weak."""
    others = [s for s in standings if s.question.name != after] or standings
    weights = [(1.1 - s.score) * s.question.points for s in others]
    return random.choices(others, weights)[0].question


def repeated_slips(store: Store) -> list[sqlite3.Row]:
    return store.run(
        "SELECT * FROM slips WHERE count > 1 ORDER BY count DESC, at DESC LIMIT ?", _SLIPS_LISTED
    )


def attempts_by_day(store: Store, now: float) -> dict[date, int]:
    days = [date.fromtimestamp(now) - timedelta(ago) for ago in reversed(range(_DAYS_CHARTED))]
    sql = "SELECT count(*) FROM attempts WHERE at >= ? AND at < ?"
    return {
        day: store.run(sql, _midnight(day), _midnight(day + timedelta(1)))[0][0] for day in days
    }


def attempt_count(store: Store) -> int:
    return store.run("SELECT count(*) FROM attempts")[0][0]


def _midnight(day: date) -> float:
    return datetime.combine(day, time.min).timestamp()

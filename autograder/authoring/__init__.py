"""Course content: how it is written, loaded, built into notebooks and audited."""

from autograder.authoring.exercise import Exercise, Mistake

__all__ = ["Exercise", "Mistake"]

"""Hand computations and concept questions, written once for notebooks, the app and paper."""

from autograder.questions.model import Question, Slip, Variant, question
from autograder.questions.parts import Part, any_multiple, any_of, choice, numbers, subset
from autograder.questions.writing import exact, paren, table, tex

__all__ = [
    "Part",
    "Question",
    "Slip",
    "Variant",
    "any_multiple",
    "any_of",
    "choice",
    "exact",
    "numbers",
    "paren",
    "question",
    "subset",
    "table",
    "tex",
]

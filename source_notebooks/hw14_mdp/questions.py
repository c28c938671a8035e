"""Homework 14 by hand."""

from . import questions_bellman, questions_grids

QUESTIONS = [*questions_bellman.QUESTIONS, *questions_grids.QUESTIONS]

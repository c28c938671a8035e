"""Homework 4 by hand."""

from . import questions_images, questions_sequences

QUESTIONS = [*questions_images.QUESTIONS, *questions_sequences.QUESTIONS]

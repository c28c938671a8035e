"""Homework 8: the exercises, in the order that the notebook sets them."""

from . import checks_clustering, checks_mixtures

EXERCISES = [*checks_clustering.EXERCISES, *checks_mixtures.EXERCISES]

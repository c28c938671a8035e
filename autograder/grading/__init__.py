"""Grading: finding and repairing a notebook, running it, marking it, and doing so for a class."""

"""Callable inputs, such as objectives and games: frozen dataclasses that travel as their fields.

Students can read these classes, so none may hold an exercise's answer.
"""

"""Figures for questions, as one line of SVG that takes the colour of the text around it.

Each carries a description with all that the picture shows, for terminals and screen readers.
"""

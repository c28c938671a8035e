"""A course folder: its settings, its nbgrader layout and gradebook, and its releases."""

"""Every algorithm of the course, as pure functions on NumPy and SciPy. One module a topic."""

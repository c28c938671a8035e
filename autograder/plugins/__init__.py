"""Where other programs call us: nbgrader and pytest."""

"""All that students receive. It imports the standard library and NumPy only."""

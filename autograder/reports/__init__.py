"""Pages for students and staff. Each is one file that works offline."""

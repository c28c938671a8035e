"""Running a notebook in another process: confined and forked from a warm parent, or spawned."""

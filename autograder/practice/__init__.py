"""Self-study: drills, timed exams and progress in a local web app, and papers to print."""

"""Many summaries at once: of several files, periods, methods or seeds, on any executor."""

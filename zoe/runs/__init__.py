"""The queue of runs, its worker, and what their results say."""

"""Changed cells, written back into the person's own files."""

"""What ZOE keeps on disk, and where."""

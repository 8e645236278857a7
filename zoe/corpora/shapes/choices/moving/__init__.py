"""What must change in the rows of a question when its options move."""

"""ZOE: low-bias inference, alignment, and the two-term objective."""

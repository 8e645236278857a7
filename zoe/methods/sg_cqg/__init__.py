"""SG-CQG (Do and others, 2023): what to ask, from a graph of the passage, and how to ask it."""

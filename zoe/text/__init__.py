"""Sentences, words and text metrics. Nothing here loads a model."""

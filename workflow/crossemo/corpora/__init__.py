"""Corpora as people have them, read into one manifest."""
